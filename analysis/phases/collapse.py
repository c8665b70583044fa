"""A collapse: one track produces nothing runnable for far longer than any other ever did.

It is a single episode, which no test that counts episodes can find significant, so it has its own rule.
"""

from dataclasses import dataclass

import polars as pl

_LEAST_LENGTH = 50
_LEAST_LENGTH_IF_ONGOING = 20
_TIMES_THE_RIVALS = 10
_RIVALS = 5


@dataclass(frozen=True)
class Collapse:
    """`length` attempts in a row of one track, from the place `first` through `last`."""

    first: int
    last: int
    length: int
    longest_other: int
    is_ongoing: bool


def find_collapse(attempts: pl.DataFrame) -> Collapse | None:
    empty = attempts["no_artifact"]
    if empty.sum() < _LEAST_LENGTH_IF_ONGOING:
        return None
    streaks = (
        attempts.select("track", "place", "no_artifact")
        .with_columns(streak=(~pl.col("no_artifact")).cum_sum().over("track"))
        .filter("no_artifact")
        .group_by("track", "streak")
        .agg(first=pl.col("place").min(), last=pl.col("place").max(), length=pl.len())
        .sort("length", "first", descending=[True, False])
    )
    first, last, length = streaks.select("first", "last", "length").row(0)
    # Other tracks that fail alongside it, or just before or after, are part of the same collapse.
    while first > 0 and empty[first - 1]:
        first -= 1
    while last + 1 < len(empty) and empty[last + 1]:
        last += 1
    outside = (pl.col("last") < first) | (pl.col("first") > last)
    rivals = streaks.filter(outside)["length"].head(_RIVALS).to_list()
    is_ongoing = len(empty) - 1 - last <= length // 5
    least = _LEAST_LENGTH_IF_ONGOING if is_ongoing else _LEAST_LENGTH
    # Only repeats count against it: lone empty attempts are no sign that they come in streaks.
    if length < max(least, _TIMES_THE_RIVALS * (sum(rivals) - len(rivals))):
        return None
    return Collapse(first, last, length, max(rivals, default=0), is_ongoing)
