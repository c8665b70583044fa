"""Loading reports into the store."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..reports.text import counted
from .options import DEFAULT_DB, DbOption, Given, with_tags
from .output import ingest_progress, remark
from .stores import open_store

if TYPE_CHECKING:
    from ..intake import IngestResult


@with_tags
def ingest(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Reports, folders or archives, or - for standard input."),
    ],
    tags: Given,
    repo: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A git repository: take sources from the commit each report names."),
    ] = None,
    tz: Annotated[
        str,
        typer.Option("--tz", metavar="ZONE", help="The zone of times that name none: Europe/Berlin, +05:30."),
    ] = "UTC",
    db: DbOption = DEFAULT_DB,
) -> None:
    """Load reports, and the test sources beside them.

    Reports of Playwright, Jest, Vitest and pytest, JUnit XML, CTRF, mochawesome, TRX and native reports
    are recognised by content. In a folder, other files are passed over.
    A report that is already in the store changes nothing, but gains sources if it had none.
    A bad report is named, the good ones are kept, and the exit code is 1.

    The heal logs of Automation Sandbox and Healenium are read too, and a longer copy adds only its new
    events. Give --family, so that a false heal counts against that family.

    So is a benchmark's score sheet, for truegreen compare. A corrected sheet replaces its earlier rows.

    A zip, .tar.gz or .gz is read like the folder or file that it unpacks to. A Playwright blob report
    and an Allure results folder are one report each.

    Give each run a folder of its own, with its report and a copy of the tests as they ran, or pass --repo.
    Without those sources, a weakened test cannot be seen.

    \b
    Example:
      truegreen ingest runs/ --agent healer --branch main
    """
    with open_store(db) as store, ingest_progress() as progress:
        result = store.ingest(*paths, repo=repo, tz=tz, progress=progress, **tags)
    report_ingestion(result)


def report_ingestion(result: "IngestResult") -> None:
    """Names what was refused and closes with the counts. Exits 1 if a report was refused, or none found."""
    for refusal in result.refused:
        remark(f"Refused {refusal}")
    for line in result.remarks:
        remark(line)
    if result.gained_sources:
        remark(f"{counted(result.gained_sources, 'known report')} gained test sources.")
    if result.without_sources:
        remark(
            f"{counted(result.without_sources, 'report')} had no test sources, so edits cannot be judged. "
            "Keep each run in its own folder with a copy of its tests."
        )
    found = result.read or result.known or result.sheets or result.heal_logs or result.refused
    if result.heals or result.known_heals or (result.heal_logs and not result.heal_recipes):
        remark(f"{counted(result.heals, 'new heal')}, {result.known_heals:,} already known.")
    if result.heal_recipes:
        remark(f"{counted(result.heal_recipes, 'ablation recipe')} read. Results come from the votes file.")
    if result.sheets:
        trials = f"{counted(result.trials, 'trial')} read, {result.known_trials:,} already known"
        remark(f"{counted(result.sheets, 'score sheet')}: {trials}.")
    if not found:
        remark("Error: no report found. `truegreen ingest --help` lists the formats that are read.")
    remark(
        f"{counted(result.read, 'report')} read, {result.known:,} already known, "
        f"{counted(result.passed_over, 'other file')} passed over, {len(result.refused):,} refused."
    )
    if result.refused or not found:
        raise typer.Exit(1)
