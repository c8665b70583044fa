"""The weekly reliability report."""

from typing import Annotated

import typer

from .documents import OutputOption, check_output, deliver
from .options import DEFAULT_DB, DbOption, Given, with_filters
from .output import remark
from .stores import open_store


@with_filters
def weekly(
    filters: Given,
    week: Annotated[
        str | None,
        typer.Option(
            "--week",
            metavar="WEEK",
            help="An ISO week (2026-W10) or one of its days; else the latest with data.",
        ),
    ] = None,
    tz: Annotated[
        str, typer.Option("--tz", metavar="ZONE", help="Where weeks begin: Europe/Berlin, or +05:30.")
    ] = "UTC",
    output: OutputOption = None,
    db: DbOption = DEFAULT_DB,
) -> None:
    """Report on one week, against the last and a trailing baseline.

    A week with no data is no error: its report says so.

    \b
    Example:
      truegreen weekly -o weekly.html
      truegreen weekly --week 2026-W10 --tz Europe/Berlin -o weekly.md
    """
    from ..reports.blocks import Paragraph

    check_output(output)
    with open_store(db) as store:
        document = store.weekly(week, tz, **filters).document
    deliver(document, output)
    # Whoever sends the file on should know what it opens with, above all if that is "no data".
    if output is not None and isinstance(opening := document.blocks[0], Paragraph):
        remark(opening.text)
