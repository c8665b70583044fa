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
        has_trials = bool(database.rows("SELECT 1 FROM raw_trials LIMIT 1"))
        frames = [database.frame(f"FROM {view}") for view in views]
    if is_empty:
        asked = " ".join(f"--{name} {shlex.quote(value)}" for name, value in filters.items())
        empty = "The store has no attempts, but trials: see truegreen compare."
        empty = empty if has_trials else "The store is empty: run truegreen ingest."
        remark(f"No attempt matches {asked}." if asked else empty)
    return frames
