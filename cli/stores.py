"""Opening and reading the store for a command."""

import logging
import shlex
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from .options import GivenOptions
from .output import remark

if TYPE_CHECKING:
    import polars as pl

    from ..store.store import Store


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # A terminal that has hung up is no reason to lose an attempt.
            remark(record.getMessage())


_STDERR_HANDLER = _StderrHandler()
_NAMES_SUGGESTED = 3


def open_store(db: Path) -> "Store":
    """Open the store, and print a line to stderr whenever it waits for a lock."""
    from ..store.store import open as open_path

    lock_logger = logging.getLogger("truegreen.core.db.locking")
    lock_logger.setLevel(logging.INFO)
    lock_logger.addHandler(_STDERR_HANDLER)
    return open_path(db)


def read_views(db: Path, filters: GivenOptions, *views: str) -> "list[pl.DataFrame]":
    """Read the views from one state of the store.

    Warns if they cover no attempt, since empty output could be mistaken for good news.
    """
    with open_store(db) as store, store.reading(**filters) as database:
        is_empty = database.frame("SELECT 1 FROM attempts LIMIT 1").is_empty()
        has_trials = bool(database.rows("SELECT 1 FROM raw_trials LIMIT 1"))
        has_commits = bool(database.rows("SELECT 1 FROM raw_commits LIMIT 1"))
        frames = [database.frame(f"FROM {view}") for view in views]
    if is_empty and not (views == ("findings",) and frames[0].height):
        asked = " ".join(f"--{name} {shlex.quote(value)}" for name, value in filters.items())
        empty = "The store has no attempts, but trials: see `truegreen compare`."
        empty = empty if has_trials else "The store is empty: run `truegreen ingest`."
        if has_commits:
            empty = "The store has no attempts, but checked changes: see `truegreen postmortem`."
        remark(f"No attempt matches {asked}. {_suggest_filters(db, filters) or empty}" if asked else empty)
    return frames


def _suggest_filters(db: Path, filters: GivenOptions) -> str | None:
    """Return a hint for filters that match nothing, or None if the store has no attempt."""
    names = [name for name in filters if name not in ("since", "until")]
    lists = "".join(f", list(DISTINCT {name}) FILTER ({name} NOT NULL)" for name in names)
    period = "min(started_at)::DATE, max(started_at)::DATE"
    count, first, last, *values = open_store(db).sql(f"SELECT count(*), {period}{lists} FROM attempts").row(0)
    if not count:
        return None
    for name, known in zip(names, values, strict=True):
        if not known:
            return f"No attempt names its {name}: set it with --{name} on record or ingest."
        if filters[name] not in known:
            closest = get_close_matches(filters[name], known, _NAMES_SUGGESTED, cutoff=0)
            return f"The closest in the store: {', '.join(closest)}."
    return "Widen the filters" + (f": the attempts run from {first} to {last}." if first else ".")
