"""The weekly reliability report."""

import sys
from typing import Annotated

import typer

from .documents import check_output, output_document
from .options import DEFAULT_DB, DbOption, GivenOptions, OutputOption, TzOption, with_filters
from .output import remark
from .stores import open_store


@with_filters
def weekly(
    filters: GivenOptions,
    week: Annotated[
        str | None,
        typer.Option(
            "--week",
            metavar="WEEK",
            help="An ISO week (2026-W10) or one of its days; else the latest with data.",
        ),
    ] = None,
    tz: TzOption = None,
    digest: Annotated[
        bool, typer.Option("--digest", help="Print only a few lines of Markdown, for a chat message.")
    ] = False,
    file: OutputOption = None,
    db: DbOption = DEFAULT_DB,
) -> None:
    """Write a week's reliability report, with what to act on.

    Weeks begin on Monday, in the zone of --tz. A week with no data is no error: its report says so. With
    no -o, Markdown is printed. With --digest and -o, the digest is printed and the whole report is
    written.

    \b
    Example:
      truegreen weekly -o weekly.html
      truegreen weekly --week 2026-W10 --tz Europe/Berlin -o weekly.md
      truegreen weekly --digest
    """
    from ..reports.render.blocks import Paragraph
    from ..reports.render.document import write_document
    from ..reports.weekly.chat import chat_digest

    check_output(file)
    with open_store(db) as store:
        document = store.weekly(week, tz or "UTC", **filters).document
    if digest:
        if file is not None:
            write_document(document, file.expanduser())
            remark(f"The whole report is in {file}.")
        sys.stdout.write(chat_digest(document))
        return
    output_document(document, file)
    # Whoever sends the file on should know what it opens with, above all if that is "no data".
    if file is not None and isinstance(opening := document.blocks[0], Paragraph):
        remark(opening.text)
