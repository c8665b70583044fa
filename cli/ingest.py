"""Loading reports into the store."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..reports.render.format_values import counted
from .options import DEFAULT_DB, ClusterOption, DbOption, GivenOptions, RepoOption, TzOption, with_tags
from .output import ingest_progress, remark
from .stores import open_store

if TYPE_CHECKING:
    from ..store.load import IngestResult

_SIMILAR_REMARKS_SHOWN = 3
_LIKE_REFUSALS_SHOWN = 5
_PLACES_NAMED = 20
_REFUSAL = re.compile(r"(.*?: (?:line|row|item) \d+(?=[:,] )|.*?(?=: ))[:,] (.*)", re.DOTALL)
_PARTICULARS = re.compile(r"""\d+|\(found .*?\)(?=;|$)|(?:^|(?<=: ))(?:'[^']*'|"[^"]*")""")


@with_tags
def ingest(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Reports, folders or archives, or - for standard input."),
    ],
    tags: GivenOptions,
    repo: RepoOption = None,
    tz: TzOption = None,
    cluster: ClusterOption = None,
    db: DbOption = DEFAULT_DB,
) -> None:
    """Load reports, their test sources, and agents' logs.

    Files are recognised by content: the JSON of Playwright, Jest, Vitest, pytest and Go, JUnit XML, CTRF,
    mochawesome, TRX, Allure results, Playwright blobs and native reports. So are the logs of coding agents
    such as Claude Code and Codex, score sheets, and the heal logs of Automation Sandbox and Healenium. Give
    heal logs --family, so that a false heal counts against it.
    A zip, .tar.gz or .gz is read like what it unpacks to. In a folder, other files are passed over.
    An export or another store is merged in, with its own tags and its reviews.

    Ingesting a report again changes nothing, but gives it sources if it had none. A bad report is named, the
    good ones are kept, and the exit code is 1. --tz is the zone of times that name none.

    A weakened test can be seen only with the sources as they ran. truegreen record captures them. Else give
    each run a folder of its own, with its report and a copy of the tests, or pass --repo to take them from
    the commit that each report names.

    \b
    Example:
      truegreen ingest runs/ --agent healer --branch main
      truegreen ingest artifacts.zip --repo .
    """
    with open_store(db) as store, ingest_progress() as progress:
        result = store.ingest(*paths, repo=repo, tz=tz or "UTC", progress=progress, cluster=cluster, **tags)
    report_ingestion(result)


def report_ingestion(result: "IngestResult") -> None:
    """Print the refusals, remarks and counts. Exit 1 if a report was refused, or none was found."""
    for refusal in _one_line_per_cause(result.refused):
        remark(f"Refused {refusal}")
    for line in _limit_similar(result.remarks):
        remark(line)
    if result.gained_sources:
        remark(f"{counted(result.gained_sources, 'known report')} gained test sources.")
    if result.without_sources:
        remark(
            f"{counted(result.without_sources, 'report')} had no test sources, so edits cannot be judged. "
            "Run the tests with `truegreen record -- COMMAND`, or keep each run in its own folder with a "
            "copy of its tests."
        )
    found = (
        result.read or result.known or result.sheets or result.heal_logs or result.merged or result.refused
    )
    if result.agent_logs or result.known_agent_logs:
        found = True
        remark(f"{counted(result.agent_logs, 'agent log')} read, {result.known_agent_logs:,} already known.")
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


def _one_line_per_cause(refusals: list[str]) -> Iterator[str]:
    """Yield each refusal, but one line for many with the same cause: the first, and where the others are."""
    by_cause = defaultdict(list)
    for refusal in refusals:
        parts = _REFUSAL.fullmatch(refusal)
        place, cause = parts.groups() if parts else (refusal, refusal)
        by_cause[_PARTICULARS.sub("", cause)].append((place, refusal))
    for alike in by_cause.values():
        if len(alike) <= _LIKE_REFUSALS_SHOWN:
            yield from (refusal for _, refusal in alike)
            continue
        (first, refusal), *others = alike
        same_file = first.rpartition(": ")[0] + ": "
        places = [place.removeprefix(same_file) for place, _ in others[:_PLACES_NAMED]]
        rest = ", ..." if len(others) > _PLACES_NAMED else ""
        yield f"{refusal} (and {len(others):,} more with this cause: {', '.join(places)}{rest})"


def _limit_similar(remarks: list[str]) -> Iterator[str]:
    """Yield the first few remarks of each kind, and a count of the rest.

    A thousand reports from one reporter may all cause the same remark.
    """
    similar = defaultdict(list)
    for line in remarks:
        first_words = re.findall(r"[^\W\d]+", line.split(": ", 1)[-1])[:4]
        similar[tuple(first_words)].append(line)
    for lines in similar.values():
        yield from lines[:_SIMILAR_REMARKS_SHOWN]
        if more := len(lines[_SIMILAR_REMARKS_SHOWN:]):
            yield f"And {counted(more, 'more remark')} like these."
