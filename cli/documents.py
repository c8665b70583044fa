"""Where a command that makes a whole report puts it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..reports.text import printable

if TYPE_CHECKING:
    from ..reports.blocks import Document

OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write to this .html or .md file. Without it, print Markdown."
    ),
]


def check_output(output: Path | None) -> None:
    from ..reports.document import check_destination

    if output is not None:
        check_destination(output)


def deliver(document: "Document", output: Path | None) -> None:
    """Writes the file and prints its path or, with no file, prints the report as Markdown."""
    from ..reports.document import render_markdown, write_document

    if output is None:
        sys.stdout.write(render_markdown(document))
    else:
        write_document(document, output.expanduser())
        print(printable(str(output)))
