"""What the postmortem and the weekly report say about trials."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from .comparing import FLAGGED


@dataclass(frozen=True)
class Overrides:
    scores: pl.DataFrame
    types: pl.DataFrame
    flagged: pl.DataFrame
    undated: int
    has_dated: bool


def read_overrides(read: Callable[[str], pl.DataFrame]) -> Overrides | None:
    """Read the trials' figures; None if no trial passes the filters, within which `read` runs a query."""
    if (times := read("SELECT started_at FROM trials")).is_empty():
        return None
    return Overrides(
        read("FROM scorecard"),
        read("SELECT name AS agent, override_type, trials FROM trial_overrides WHERE grouped_by = 'agent'"),
        read(FLAGGED),
        times["started_at"].null_count(),
        times["started_at"].count() > 0,
    )
