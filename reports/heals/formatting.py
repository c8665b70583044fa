"""Formats the figures and names of the heal reports."""

from collections.abc import Iterable

from ...analysis.view_reader import Row
from ..render.blocks import Figure
from ..render.format_values import interval, percent
from ..render.labels import distinct_labels

_RATE_COUNTS = {
    "precision": ("correct_heals", "accepted"),
    "recall": ("correct_heals", "surviving"),
    "review_rate": ("declined", "scenarios"),
    "false_heals_per_accepted": ("false_heals", "accepted"),
    "false_heals_per_removed": ("false_on_removed", "removed"),
    "false_heals_per_scenario": ("false_heals", "scenarios"),
    "failure_rate": ("failed", "asked"),
}
"""The numerator and denominator columns to show beside each rate of the heal views."""

_NAME_LENGTH = 80


def rate_cell(row: Row, rate: str) -> Figure:
    """Format one of a view's rates with its counts, as `17/42 (40%)`."""
    part, whole = _RATE_COUNTS[rate]
    return _cell(row[part], row[whole], row[rate])


def interval_cell(row: Row, rate: str) -> Figure:
    """Format a rate with its counts and its interval, as `17/42 (40%) [27–56%]`."""
    if row[rate] is None:
        return rate_cell(row, rate)
    return Figure(f"{rate_cell(row, rate)} {interval(row[f'{rate}_low'], row[f'{rate}_high'])}")


def share(part: int, whole: int) -> Figure:
    """Format a count as `17/42 (40%)`, where no view has a rate for it."""
    return _cell(part, whole, part / whole if whole else None)


def _cell(part: int, whole: int, rate: float | None) -> Figure:
    if rate is None:
        return Figure("n/a")
    bracketed = f"({percent(rate)})"
    return Figure(f"{part:,}/{whole:,} {bracketed:>6}")  # padded to line up on a terminal


def score(value: float) -> str:
    return f"{value:.3f}"


def score_range(low: float | None, high: float | None) -> str | None:
    if low is None or high is None:
        return None
    return score(low) if score(low) == score(high) else f"{score(low)} to {score(high)}"


def short_names(names: Iterable[str]) -> dict[str, str]:
    return distinct_labels(names, _NAME_LENGTH)
