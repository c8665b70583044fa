"""Labelling one message, with no store."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import TruegreenError, UsageError
from .options import Format, FormatOption
from .output import show_rows


def classify(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="The message; standard input by default.")
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Label a failure message, and show which rule fired on which text.

    Uses the built-in rules and those in truegreen.toml, and needs no store.

    \b
    Example:
      truegreen classify error.txt
      echo "page.goto: net::ERR_CONNECTION_REFUSED" | truegreen classify
    """
    from ..core.settings import load_settings
    from ..reports.failures import label_blocks, label_rows
    from ..signatures.failure.own_rules import classifier_for

    is_piped = file is None or str(file) == "-"
    if is_piped and sys.stdin.isatty():
        raise UsageError("give a file that holds the message, or pipe the message in")
    name = "standard input" if is_piped else file
    data = file.read_bytes() if file and not is_piped else sys.stdin.buffer.read()
    message = data.decode("utf-8-sig", "replace")
    if "\0" in message[:4]:
        raise TruegreenError(f"{name} is not UTF-8 text; save it as UTF-8")
    if not message.strip():
        raise TruegreenError(f"{name} is empty: there is no message to label")
    labels = classifier_for(load_settings()).classify(message)
    show_rows(label_rows(labels), output, lambda _: label_blocks(labels))
