"""Opening and reading the store for a command."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from .options import Given
from .output import remark

if TYPE_CHECKING:
    import polars as pl

    from ..api import Store


def open_store(db: Path) -> "Store":
    from .. import api

    return api.open(db)


def read_views(db: Path, filters: Given, *views: str) -> "list[pl.DataFrame]":
    """The views as of one moment. Says so if they cover no attempt, lest that pass for good news."""
    with open_store(db) as store, store.reading(**filters) as database:
        if database.frame("SELECT 1 FROM attempts LIMIT 1").is_empty():
            asked = " ".join(f"--{name} {shlex.quote(value)}" for name, value in filters.items())
            remark(f"No attempt matches {asked}." if asked else "The store is empty: run truegreen ingest.")
        return [database.frame(f"FROM {view}") for view in views]
