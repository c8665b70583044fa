"""Reads a week's reliability figures from their views."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from statistics import median

import polars as pl

from ..weekly.calendar import Week
from ..weekly.periods import Periods

_COUNTS = """
    SELECT
        count(*) AS runs,
        count(*) FILTER (is_red) AS red_runs,
        rate(red_runs, runs) AS red_share,
        count(*) FILTER (has_unknown_code) AS unknown_code_runs,
        (SELECT count(*) FROM flaky_tests) AS flaky_tests
    FROM truegreen_internal.ci_runs
"""
_RED_PERIODS = "FROM truegreen_internal.red_periods ORDER BY began_at"
_BROKEN = "FROM truegreen_internal.broken_tests ORDER BY first_failed_at, family, file, title"
_SLOWER = """
    FROM truegreen_internal.slower_tests ORDER BY now_ms - before_ms DESC, family, file, title, project
"""


@dataclass(frozen=True)
class BranchHealth:
    """The default branch in a week. `name` is None for the runs that name no branch.

    `red_periods` has `began_at`, `ended_at` (null while red), `red_runs`, `first_bad_commit` and `families`
    for each time that it was red in the week, with its real beginning.
    """

    name: str | None
    runs: int
    red_runs: int
    green_runs: int
    red_periods: pl.DataFrame

    @property
    def red_since(self) -> datetime | None:
        """When it turned red, if it was red at the week's end."""
        unended = self.red_periods.filter(pl.col("ended_at").is_null())
        return next(iter(unended["began_at"]), None)

    @property
    def times_to_green(self) -> list[timedelta]:
        """How long each red period lasted that ended in the week."""
        ended = self.red_periods.drop_nulls("ended_at")
        return (ended["ended_at"] - ended["began_at"]).to_list()

    @property
    def median_time_to_green(self) -> timedelta | None:
        seconds = [time.total_seconds() for time in self.times_to_green]
        return timedelta(seconds=median(seconds)) if seconds else None


@dataclass(frozen=True)
class Reliability:
    """A week of CI, as it stood at `as_of`: its end, or the store's last run if that is earlier.

    `plain_runs` are those that no agent made, and `repair_runs` those that one made after a red attempt.
    `unknown_code_runs` are the red runs whose failures cannot be checked for flakiness. `branch` is None if
    the default branch is not known, or neither ran nor is red. The frames hold the views `broken_tests`,
    `flaky_tests` and `slower_tests`, the most pressing row first.
    """

    week: Week
    as_of: datetime
    runs: int
    red_runs: int
    plain_runs: int
    red_plain_runs: int
    repair_runs: int
    unknown_code_runs: int
    branch: BranchHealth | None
    broken_tests: pl.DataFrame
    flaky_tests: pl.DataFrame
    slower_tests: pl.DataFrame

    @property
    def is_mostly_repairs(self) -> bool:
        """Whether the share of red runs shows the length of agents' repair loops more than CI's health."""
        return self.repair_runs > 0 and 2 * self.repair_runs >= self.runs


def read_reliability(periods: Periods, week: Week) -> Reliability:
    runs = periods.during(week, "FROM truegreen_internal.ci_runs")
    # A breakage keeps its real beginning, whatever period the user asked for.
    history = replace(periods, since=None)
    branch = _branch_health(history, week, max(week.since, periods.since or week.since), runs)
    broken = history.read(_BROKEN if branch and branch.red_since else f"{_BROKEN} LIMIT 0", until=week.until)
    end = min(week.until, periods.until or week.until)
    latest = periods.database.rows("SELECT max(ordered_at) FROM derived_attempts")[0][0]
    return Reliability(
        week=week,
        as_of=min(end, latest or end),
        runs=runs.height,
        red_runs=int(runs["is_red"].sum()),
        plain_runs=runs.filter(by_agent=False).height,
        red_plain_runs=runs.filter(by_agent=False, is_red=True).height,
        repair_runs=int(runs["is_repair"].sum()),
        unknown_code_runs=int(runs["has_unknown_code"].sum()),
        branch=branch,
        broken_tests=broken,
        flaky_tests=periods.during(week, "FROM flaky_tests"),
        slower_tests=read_slower_tests(periods, week),
    )


def read_slower_tests(periods: Periods, week: Week) -> pl.DataFrame:
    return periods.during(week, _SLOWER)


def reliability_trend(periods: Periods, weeks: list[Week]) -> pl.DataFrame:
    """A row for each week: `week`, `runs`, `red_runs`, `red_share`, `unknown_code_runs` and `flaky_tests`."""
    counts = periods.each_week(weeks, _COUNTS)
    return counts.select(pl.Series("week", [week.name for week in weeks]), pl.all())


def _branch_health(history: Periods, week: Week, since: datetime, runs: pl.DataFrame) -> BranchHealth | None:
    default = history.read("FROM truegreen_internal.default_branch", until=week.until)
    if default.is_empty():
        return None
    own = runs.filter(pl.col("branch").eq_missing(default.item()))
    red_periods = history.read(_RED_PERIODS, until=week.until)
    red_periods = red_periods.filter(pl.col("ended_at").is_null() | (pl.col("ended_at") >= since))
    if own.is_empty() and red_periods.is_empty():
        return None
    red, green = (int(own[column].sum()) for column in ("is_red", "is_green"))
    return BranchHealth(default.item(), own.height, red, green, red_periods)
