"""Opening and reading the store for a command."""

import logging
import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .options import Given
from .output import remark

if TYPE_CHECKING:
    import polars as pl

    from ..api import Store


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # A terminal that has hung up is no reason to lose an attempt.
            remark(record.getMessage())


_REMARKS = _Remarks()


def open_store(db: Path) -> "Store":
    from .. import api

    waits = logging.getLogger("truegreen.core.locking")
    waits.setLevel(logging.INFO)
    waits.addHandler(_REMARKS)
    return api.open(db)


def read_views(db: Path, filters: Given, *views: str) -> "list[pl.DataFrame]":
    """The views as of one moment. Says so if they cover no attempt, lest that pass for good news."""
    with open_store(db) as store, store.reading(**filters) as database:
        is_empty = database.frame("SELECT 1 FROM attempts LIMIT 1").is_empty()
        frames = [database.frame(f"FROM {view}") for view in views]
    if is_empty:
        asked = " ".join(f"--{name} {shlex.quote(value)}" for name, value in filters.items())
        remark(f"No attempt matches {asked}." if asked else "The store is empty: run truegreen ingest.")
    return frames
