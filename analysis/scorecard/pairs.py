"""Compares two agents on just the cells, or families, that both ran."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import erfc, gcd, sqrt
from statistics import fmean

import polars as pl

from ..statistics import holm

ALPHA = 0.05
FEWEST_DIFFERENCES = 6
"""With fewer cells that differ, the test cannot reach ALPHA."""
_MOST_EXACT = 30
_MOST_SUMS = 1_000_000
"""Differences that could add up to more distinct sums are rounded, to bound the memory."""
_RESOLUTION = 60
"""Means of up to six reruns are whole numbers of sixtieths."""

_SCHEMA = {
    **dict.fromkeys(("a", "b", "failure_class", "metric"), pl.String),
    "shared": pl.Int64,
    **dict.fromkeys(("value_a", "value_b", "difference", "p"), pl.Float64),
}


def sign_flip_p(differences: Sequence[float]) -> float:
    """The two-sided p of the paired permutation test: how often swapping sides gives as large a total."""
    scaled = [value for each in differences if (value := round(each * _RESOLUTION))]
    observed = abs(sum(scaled))
    if len(scaled) > _MOST_EXACT:
        spread = sqrt(2 * sum(value * value for value in scaled))
        return erfc(max(0, observed - min(map(abs, scaled))) / spread)
    return _exact_p(scaled) if observed else 1.0


def _exact_p(scaled: list[int]) -> float:
    """Count the subsets whose sizes add up to no more than the lesser side's: each is as extreme, both ways.

    One integer holds how many subsets have each sum, in a field of bits for each, so a value costs one shift.
    """
    unit = max(gcd(*scaled), _lesser_side(scaled) // _MOST_SUMS)
    values = [round(value / unit) for value in scaled]
    most, width = _lesser_side(values), len(values) + 1
    ways, mask = 1, (1 << width * (most + 1)) - 1
    for size in sorted(map(abs, values)):
        if size <= most:
            ways = (ways + (ways << width * size)) & mask
    subsets = ways % ((1 << width) - 1)  # the sum of the fields
    return min(1.0, 2 * subsets / (1 << len(values)))


def _lesser_side(values: list[int]) -> int:
    return (sum(map(abs, values)) - abs(sum(values))) // 2


def compare_pairs(units: pl.DataFrame, metrics: Mapping[str, float]) -> pl.DataFrame:
    """Compare each pair of names on each metric, overall and within each failure class.

    `units` has a row for each `name`, `unit` and `failure_class`, and a column for each metric.

    `metrics` gives each one's scale. Values closer than a sixtieth of it may tie.
    """
    by_name: dict[str, dict[tuple[str, str | None], dict[str, float | None]]] = {}
    for row in units.iter_rows(named=True):
        by_name.setdefault(row["name"], {})[row["unit"], row["failure_class"]] = row
    rows = []
    for a, b in combinations(sorted(by_name), 2):
        shared = by_name[a].keys() & by_name[b].keys()
        for scope in (None, *sorted({kind for _, kind in shared if kind})):
            cells = [(by_name[a][key], by_name[b][key]) for key in shared if scope in (None, key[1])]
            for metric, scale in metrics.items():
                both = [(x, y) for left, right in cells for x in [left[metric]] for y in [right[metric]]]
                known = [(x, y) for x, y in both if x is not None and y is not None]
                figures: list[float | None] = [None] * 4
                if known:
                    mean_a, mean_b = (fmean(side) for side in zip(*known, strict=True))
                    figures = [
                        mean_a,
                        mean_b,
                        mean_a - mean_b,
                        sign_flip_p([(x - y) / scale for x, y in known]),
                    ]
                rows.append((a, b, scope, metric, len(known), *figures))
    return _with_verdicts(pl.DataFrame(rows, _SCHEMA, orient="row"))


def _with_verdicts(pairs: pl.DataFrame) -> pl.DataFrame:
    """Add each comparison's adjusted p and verdict.

    A metric's p is adjusted for the number of pairs and, within classes, for the number of classes.
    """
    groups: dict[tuple[str, bool], dict[int, float]] = {}
    for index, (metric, scope, p) in enumerate(pairs.select("metric", "failure_class", "p").iter_rows()):
        if p is not None:
            groups.setdefault((metric, scope is None), {})[index] = p
    adjusted: dict[int, float] = {}
    for group in groups.values():
        adjusted.update(zip(group, holm(list(group.values())), strict=True))
    adjusted_p = pl.Series("adjusted_p", [adjusted.get(index) for index in range(pairs.height)], pl.Float64)
    return pairs.with_columns(adjusted_p).with_columns(
        verdict=pl.when(pl.col("p").is_null())
        .then(pl.lit("cannot_tell"))
        .when(pl.col("adjusted_p") >= ALPHA)
        .then(pl.lit("within_noise"))
        .when(pl.col("difference") > 0)
        .then(pl.lit("a_higher"))
        .otherwise(pl.lit("b_higher"))
    )
