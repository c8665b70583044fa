"""The commands that print an analysis of the store."""

from typing import Annotated

import typer

from ..core.errors import UsageError
from .options import DEFAULT_DB, DbOption, Format, FormatOption, GivenOptions, PairsOption, with_filters
from .output import show_rows
from .stores import read_views


@with_filters
def summary(filters: GivenOptions, db: DbOption = DEFAULT_DB, output: FormatOption = Format.TABLE) -> None:
    """Show what was really fixed, and what only looks so.

    Gives repair convergence beside strict convergence, then each false green with the edit that made it
    pass and how the test was failing. A period is judged as it stood at its end. As json or csv, it is the
    one row of the overview view.

    \b
    Example:
      truegreen summary --since 2026-03-02 --agent healer
    """
    from ..reports.summary import JUDGED_FINDINGS, summary_blocks

    overview, *details = read_views(
        db,
        filters,
        "overview",
        "families",
        "findings",
        JUDGED_FINDINGS,
        "signature_counts",
    )
    show_rows(overview, output, lambda row: summary_blocks(row, *details))


@with_filters
def families(filters: GivenOptions, db: DbOption = DEFAULT_DB, output: FormatOption = Format.TABLE) -> None:
    """List each family with its outcome and repairs.

    A family is the unit being repaired: a spec file, unless the report or --family named it.

    \b
    Example:
      truegreen families --branch main --format csv
    """
    from ..reports.listings import family_blocks

    [rows] = read_views(db, filters, "families")
    show_rows(rows, output, family_blocks)


@with_filters
def signatures(
    filters: GivenOptions,
    pairs: PairsOption = False,
    causes: Annotated[bool, typer.Option("--causes", help="Show each signature's finer causes.")] = False,
    clusters: Annotated[bool, typer.Option("--clusters", help="Show each distinct failure.")] = False,
    transitions: Annotated[bool, typer.Option("--transitions", help="Show what followed what.")] = False,
    invented: Annotated[
        bool, typer.Option("--invented", help="Show invented selectors and methods.")
    ] = False,
    db: DbOption = DEFAULT_DB,
    output: FormatOption = Format.TABLE,
) -> None:
    """Count the attempts that show each kind of failure.

    An attempt can have several signatures, and counts once for each. --pairs shows which occur together.

    \b
    Example:
      truegreen signatures --model m-1
      truegreen signatures --pairs
    """
    from ..reports.failures import clearance_blocks, cluster_blocks
    from ..reports.listings import pair_blocks, signature_blocks

    choices = [
        (pairs, "signature_pairs", pair_blocks),
        (causes, "signature_causes", None),
        (clusters, "clusters", cluster_blocks),
        (transitions, "signature_transitions", None),
        (invented, "inventions", None),
    ]
    chosen = [(view, present) for wanted, view, present in choices if wanted]
    if len(chosen) > 1:
        raise UsageError("give one of --pairs, --causes, --clusters, --transitions and --invented at a time")
    if chosen:
        [(view, present)] = chosen
        show_rows(read_views(db, filters, view)[0], output, present)
    else:
        counts, *more = read_views(
            db, filters, "signature_counts", "signature_clearance", "signature_density"
        )
        show_rows(counts, output, lambda rows: [*signature_blocks(rows), *clearance_blocks(*more)])


@with_filters
def waste(filters: GivenOptions, db: DbOption = DEFAULT_DB, output: FormatOption = Format.TABLE) -> None:
    """Show where attempts, time and money went.

    Splits them into productive, repeated failure, environment and no artifact, and counts the failures of
    each pipeline stage.

    \b
    Example:
      truegreen waste --run nightly-118
    """
    from ..reports.failures import waste_blocks

    rows, stages = read_views(db, filters, "waste", "stages")
    show_rows(rows, output, lambda frame: waste_blocks(frame, stages))


@with_filters
def findings(
    filters: GivenOptions,
    vanished: Annotated[
        bool, typer.Option("--vanished", help="Show what became of each test that left the reports.")
    ] = False,
    db: DbOption = DEFAULT_DB,
    output: FormatOption = Format.TABLE,
) -> None:
    """List edits that weakened a test or need a look.

    Standing findings, those still in the tests, come first. The others are history.

    \b
    Example:
      truegreen findings --family cart
    """
    from ..reports.findings import finding_blocks
    from ..reports.listings import vanished_blocks

    [rows] = read_views(db, filters, "vanished_tests" if vanished else "findings")
    show_rows(rows, output, vanished_blocks if vanished else finding_blocks)


@with_filters
def repairs(filters: GivenOptions, db: DbOption = DEFAULT_DB, output: FormatOption = Format.TABLE) -> None:
    """List each repair with its strategy and the steps it changed.

    A repair is the edit between two attempts of an episode. One that only goes back to an earlier version
    is marked.

    \b
    Example:
      truegreen repairs --family cart
    """
    from ..reports.listings import repair_blocks

    rows, strategies = read_views(db, filters, "repairs", "strategies")
    show_rows(rows, output, lambda frame: repair_blocks(frame, strategies))
