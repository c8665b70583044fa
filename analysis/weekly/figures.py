"""A week's figures, their trend, and the baseline that several weeks make."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

import polars as pl

from ...core.errors import UsageError
from .calendar import Week
from .periods import Periods

BASELINE_WEEKS = 4

Figures = dict[str, Any]
Reference = Literal["last week", "baseline"]


@dataclass(frozen=True)
class Rate:
    """The columns of a rate.

    `low` is its numerator with the unverified counted against it; `loops`, with each loop counted once.
    `outage` is the most that outages made the numerator worse by.
    """

    name: str
    part: str
    whole: str
    higher_is_better: bool
    low: str | None = None
    loops: str | None = None
    outage: str | None = None


@dataclass(frozen=True)
class WeekWithReferences:
    """A week's figures and those that it is set against, which are None where there is no data."""

    now: Figures
    last: Figures | None
    baseline: Figures | None

    def matches(self, other: "WeekWithReferences") -> bool:
        """Return whether both count as many attempts, as a subset does that is the whole."""
        mine, theirs = (
            [side and side["attempts"] for side in (s.now, s.last, s.baseline)] for s in (self, other)
        )
        return mine == theirs

    @property
    def references(self) -> dict[Reference, Figures]:
        both: dict[Reference, Figures | None] = {"last week": self.last, "baseline": self.baseline}
        return {reference: figures for reference, figures in both.items() if figures}


RATES = (
    Rate("repair_convergence", "converged", "families", True),
    Rate("strict_convergence", "strict", "families", True, low="strict_verified"),
    Rate("first_pass_rate", "first_pass", "first_pass_families", True, outage="outage_families"),
    Rate("no_artifact_rate", "no_artifact", "attempts", False, loops="no_artifact_loops"),
    Rate("wasted_share", "wasted_attempts", "attempts", False, loops="wasted_loops", outage="outage_loops"),
    Rate("flaky_rate", "flaky_attempts", "attempts", False, loops="flaky_loops"),
)


def _interval(rate: Rate) -> str:
    size = f"effective_{rate.whole}"
    low = f"wilson(rate({rate.low or rate.part}, {rate.whole}) * {size}, {size}, -1)"
    high = f"wilson({rate.name} * {size}, {size}, 1)"
    return (
        f"if({size} > 0, greatest({low}, 0), NULL) AS {rate.name}_ci_low, "
        f"if({size} > 0, least({high}, 1), NULL) AS {rate.name}_ci_high"
    )


_FIGURES = f"""
    SELECT *, {", ".join(map(_interval, RATES))}
    FROM (
        SELECT
            overview.*, waste_totals.* EXCLUDE (attempts), flakiness.* EXCLUDE (attempts),
            (SELECT count(duration_ms) FROM attempts) AS timed_attempts,
            sample_sizes.* EXCLUDE (attempts), families AS effective_families,
            first_pass_families AS effective_first_pass_families, outages.*
        FROM overview, waste_totals, flakiness, sample_sizes, truegreen_internal.outages
    )
"""
_SIZES = """
    SELECT
        sample_sizes.* EXCLUDE (attempts), families AS effective_families,
        first_pass_families AS effective_first_pass_families, outage_loops
    FROM sample_sizes, overview, truegreen_internal.outages
"""


def _figures(periods: Periods, weeks: list[Week]) -> pl.DataFrame:
    bounds = pl.DataFrame(
        [(week.name, week.since, week.until) for week in weeks], ["week", "since", "until"], orient="row"
    )
    return bounds.hstack(periods.each_week(weeks, _FIGURES))


def trend(periods: Periods, last: Week | None, length: int | None) -> pl.DataFrame:
    """A row for each week up to `last`, at most `length` of them, from the first that has data."""
    if length is not None and length < 1:
        raise UsageError(f"last: a trend has at least 1 week, not {length}")
    if last is None:
        return _figures(periods, [Week.of(date(2000, 1, 1), periods.zone)]).clear()
    first = periods.first_week() or last
    count = max((last.monday - first.monday).days // 7, 0) + 1
    return _figures(periods, [last.shifted(-back) for back in reversed(range(count)[:length])])


def week_with_references(periods: Periods, week: Week, weeks: pl.DataFrame) -> WeekWithReferences:
    """Return the week's figures with last week's and the baseline. `weeks` is the trend up to `week`."""
    before = weeks.filter(pl.col("attempts") > 0, week=week.shifted(-1).name).to_dicts()
    pooled = _baseline(periods, week, weeks)
    if before and pooled and pooled["weeks"] == 1:
        pooled = None  # It would be last week over again.
    return WeekWithReferences(weeks.row(-1, named=True), before[0] if before else None, pooled)


def _baseline(periods: Periods, week: Week, weeks: pl.DataFrame) -> Figures | None:
    """The weeks before `week` in its trend, pooled. None if they have no data.

    Their counts are added up, since one long period would give each family longer to converge. A family that
    ran in all of them is still one piece of evidence.
    """
    since = week.shifted(-BASELINE_WEEKS).since
    earlier = weeks.filter(pl.col("since").is_between(since, week.since, "left"), pl.col("attempts") > 0)
    if earlier.is_empty():
        return None
    counts = {column for rate in RATES for column in (rate.part, rate.whole, rate.low) if column}
    pooled = earlier.select(
        pl.col(*counts, "costed_attempts", "timed_attempts", "outage_families").sum(),
        pl.col("duration_ms", "cost_usd").mean(),
        wasted_cost_usd=pl.col("wasted_cost_usd")
        .fill_null(0)
        .filter(pl.col("cost_usd").is_not_null())
        .mean(),
        repairs=(pl.col("mean_repairs") * pl.col("converged")).sum(),
        weeks=pl.len(),
    ).row(0, named=True)
    pooled["mean_repairs"] = _share(pooled["repairs"], pooled["converged"])
    pooled["strict_convergence_low"] = _share(pooled["strict_verified"], pooled["families"])
    rates = {rate.name: _share(pooled[rate.part], pooled[rate.whole]) for rate in RATES}
    return pooled | rates | periods.read(_SIZES, since, week.since).row(0, named=True)


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
