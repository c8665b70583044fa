"""The command that analyses locator heals."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from ..core.errors import UsageError
from .documents import check_output, output_document, warn_if_empty
from .options import (
    BY,
    DEFAULT_DB,
    DbOption,
    Format,
    FormatOption,
    GivenOptions,
    OutputOption,
    SweepOption,
    with_filters,
)
from .output import remark, show_blocks, show_rows
from .stores import open_store

if TYPE_CHECKING:
    from ..analysis.filters import Filters
    from ..analysis.heals.figures import HealFigures
    from ..reports.render.blocks import Block

_EMPTY_VIEW_REMARKS = {
    "heal_tiers": "No scenario has a mutation kind. For other heals, try --queue or --consensus.",
    "heal_sweep": "A sweep needs benchmark scenarios with a mutation kind and an accepted score.",
    "heal_queue": "No unreviewed heal is suspect. That does not make the unreviewed ones correct.",
}
_NO_VOTES = "No benchmark scenario has votes. A healing report names the winners only."


class Grouping(StrEnum):
    PROVIDER = "provider"
    POOL = "pool"


@with_filters
def heals(
    filters: GivenOptions,
    sweep: SweepOption = False,
    consensus: Annotated[bool, typer.Option("--consensus", help="Show how providers agreed.")] = False,
    by: Annotated[Grouping | None, BY] = None,
    queue: Annotated[bool, typer.Option("--queue", help="Show every suspect heal.")] = False,
    file: OutputOption = None,
    db: DbOption = DEFAULT_DB,
    output: FormatOption = Format.TABLE,
) -> None:
    """Say how often locator heals are wrong, and which to doubt.

    A benchmark gives outcomes by mutation kind, a threshold sweep and provider consensus. Real test runs
    give a queue of suspect heals, for review. json and csv hold one table: the mutation kinds, or what a
    flag picks. --sweep varies the healer's threshold, and --by splits the consensus.

    \b
    Example:
      truegreen heals -o heals.html
      truegreen heals --queue --since 2026-08-01
      truegreen heals --consensus --by provider --format csv
    """
    from ..analysis.heals.figures import HealFigures, consensus_view
    from ..reports.heals.page import heal_blocks, no_heals

    wanted = {"heal_sweep": sweep, consensus_view(by): consensus or by is not None, "heal_queue": queue}
    chosen = [view for view, given in wanted.items() if given]
    if len(chosen) > 1:
        raise UsageError("give one of --sweep, --consensus (or --by) and --queue at a time")
    check_output(file, output, one_part=bool(chosen))
    if file is not None:
        _write_report(file, db, filters)
        return
    view = chosen[0] if chosen else "heal_tiers"
    is_data = output in (Format.JSON, Format.CSV)
    with open_store(db).reading(**filters) as database:
        figures = HealFigures(database.frame)
        rows, blocks = figures.view(view), []
        if not figures.exist():
            remark(no_heals(cast("Filters", filters)))
        elif rows.is_empty() and (chosen or is_data):
            remark(_EMPTY_VIEW_REMARKS.get(view, _NO_VOTES))
        elif not is_data:
            blocks = list(_view_blocks(figures, view) if chosen else heal_blocks(figures))
    if is_data:
        show_rows(rows, output)
    elif blocks:
        show_blocks(blocks, output)


def _write_report(file: Path, db: Path, filters: GivenOptions) -> None:
    document = open_store(db).heal_report(**filters).document
    warn_if_empty(document)
    output_document(document, file)


def _view_blocks(figures: "HealFigures", view: str) -> "Iterable[Block]":
    from ..reports.heals import consensus, production, thresholds

    if view == "heal_sweep":
        return thresholds.sweep(figures)
    if view == "heal_queue":
        return [
            production.verdict(figures.row("heal_production")),
            *production.queue(figures.view(view), None),
        ]
    detail = {
        "heal_consensus_by_pool": consensus.by_pool,
        "heal_consensus_by_provider": consensus.by_provider,
    }
    return detail.get(view, consensus.consensus)(figures)
