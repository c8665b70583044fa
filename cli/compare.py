"""The command that sets agents or models side by side."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import UsageError
from ..reports.render.format_values import printable
from .documents import check_output, output_document
from .options import (
    BY,
    DEFAULT_DB,
    DbOption,
    Format,
    FormatOption,
    GivenOptions,
    OutputOption,
    PairsOption,
    filter_option,
    with_filters,
)
from .output import remark, show_blocks, show_rows
from .stores import open_store

_RERUNS = 3


class Grouping(StrEnum):
    AGENT = "agent"
    MODEL = "model"


def _name_option(flag: str, text: str) -> object:
    return typer.Option(flag, metavar="NAME", help=text)


@with_filters
def compare(
    filters: GivenOptions,
    by: Annotated[Grouping, BY] = Grouping.AGENT,
    classes: Annotated[
        bool, typer.Option("--classes", help="Show every figure for each failure class.")
    ] = False,
    pairs: PairsOption = False,
    attempts: Annotated[
        bool, typer.Option("--attempts", help="Compare on attempts, even where there are trials.")
    ] = False,
    file: OutputOption = None,
    template: Annotated[bool, typer.Option("--template", help="Write an empty score sheet.")] = False,
    agent: Annotated[list[str] | None, filter_option("agent")] = None,
    flow: Annotated[list[str] | None, _name_option("--flow", "With --template: the flows.")] = None,
    failure_class: Annotated[
        list[str] | None,
        _name_option("--failure-class", "With --template: the classes; else the usual five."),
    ] = None,
    reruns: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help=f"With --template: reruns of each; {_RERUNS} by default."),
    ] = None,
    db: DbOption = DEFAULT_DB,
    output: FormatOption = Format.TABLE,
) -> None:
    """Set agents or models side by side.

    With a score sheet ingested: overrides, recovery, steps changed, maintenance cost, transparency,
    reproducibility and artifacts, overall and for each failure class. With none: convergence, repairs, edit
    distance, rejected findings and cost, from their attempts. There is no ranking. Two agents are compared
    only on what both ran, and a difference within noise is called so.

    --template writes a CSV score sheet to fill in. There, --agent, --flow and --failure-class each take a
    list: repeat the flag, or part the names with commas.

    \b
    Example:
      truegreen compare --template --agent a,b --flow login,checkout -o scores.csv
      truegreen compare -o scorecard.html
      truegreen compare --by model --classes --format csv
    """
    if template:
        _output_template(
            _split_commas(agent), _split_commas(flow), _split_commas(failure_class), reruns or _RERUNS, file
        )
        return
    if flow or failure_class or reruns or len(agent or ()) > 1:
        raise UsageError("--flow, --failure-class, --reruns and a second --agent go with --template")
    if classes and pairs:
        raise UsageError("give --classes or --pairs, not both")
    check_output(file, output, one_part=classes or pairs)
    if agent:
        filters = {**filters, "agent": agent[0]}
    part = "classes" if classes else "pairs" if pairs else "scores"
    _show_comparison(db, filters, by.value, attempts, part, file, output)


def _show_comparison(
    db: Path, filters: GivenOptions, by: str, attempts: bool, part: str, file: Path | None, output: Format
) -> None:
    from ..analysis.scorecard.comparing import TrialComparison
    from ..reports.scorecard.formatting import differences
    from ..reports.scorecard.page import scorecard_blocks, scorecard_report
    from ..reports.scorecard.trials import class_blocks

    compared = open_store(db).comparison(by=by, attempts=attempts, **filters)
    on_trials = isinstance(compared, TrialComparison)
    if part == "classes" and not on_trials:
        raise UsageError("--classes needs trials: ingest a score sheet, and leave out --attempts")
    if file or (output is Format.MARKDOWN and part == "scores"):
        output_document(scorecard_report(compared, filters).document, file)  # type: ignore[arg-type]
    elif output in (Format.JSON, Format.CSV):
        show_rows(getattr(compared, part), output)
    elif part == "classes" and isinstance(compared, TrialComparison):
        show_blocks(class_blocks(compared), output)
    elif part == "pairs" and not compared.pairs.is_empty():
        units = ("cell", "cells") if on_trials else ("family", "families")
        show_blocks(differences(compared.pairs, *units, detailed=True), output)
    else:
        show_blocks(scorecard_blocks(compared, detailed=False), output)
        return
    if compared.scores.is_empty():
        remark(f"Nothing to compare: found no trial, and no attempt that names its {compared.by}.")


def _split_commas(given: list[str] | None) -> list[str]:
    return [name for names in given or () for name in names.split(",")]


def _output_template(
    agents: list[str], flows: list[str], classes: list[str], reruns: int, file: Path | None
) -> None:
    from ..core.trial_records import OUTCOMES, TRANSPARENCIES
    from ..reports.scorecard.template import sheet_template, write_template

    text = sheet_template(agents, flows, classes, reruns)
    if file is None:
        sys.stdout.write(text)
    else:
        write_template(text, file.expanduser())
        print(printable(str(file)))
    remark(
        f"Fill in outcome ({', '.join(OUTCOMES)}) and, if you score them, overrides (a count), "
        f"maintenance_cost (0 to 3) and transparency ({', '.join(TRANSPARENCIES)}). "
        "Then run `truegreen ingest` on it."
    )
