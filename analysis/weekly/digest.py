"""Everything that the weekly report says, read from the store in one go."""

from dataclasses import dataclass
from datetime import date, tzinfo

import polars as pl

from ...core.database import Database
from ..scope import Filters
from .calendar import Week
from .clusters import cluster_changes
from .comparison import Comparison, Reference, Subject, compare
from .figures import Figures, baseline, trend, week_figures
from .periods import Periods

TREND_WEEKS = 12
MOST_GROUPS = 8

_FINDINGS = """
    SELECT DISTINCT ON (finding_id) * FROM findings WHERE standing
    ORDER BY verdict DESC, started_at DESC, family, file, line, finding_id
"""
_FLAKY_TESTS = """
    SELECT family, title, flaky, attempts FROM tests WHERE flaky > 0 ORDER BY flaky DESC, family, file, title
"""
_SPANNING = """
    SELECT
        count(DISTINCT episode_id) FILTER (started_at < getvariable('since')),
        count(DISTINCT episode_id) FILTER (started_at >= getvariable('until'))
    FROM judged_attempts
"""


@dataclass(frozen=True)
class Group:
    """One agent or model."""

    name: str
    now: Figures
    last: Figures | None


@dataclass(frozen=True)
class NoData:
    """A week with no attempt, and the nearest that have some. `week` is None if none was asked for."""

    week: Week | None
    filters: Filters
    undated_attempts: int
    earlier: Week | None
    later: Week | None


@dataclass(frozen=True)
class Digest:
    """`last` is the week before, `previous` the latest earlier one with data; each None if it has none."""

    week: Week
    filters: Filters
    undated_attempts: int
    previous: Week | None
    trend: pl.DataFrame
    now: Figures
    last: Figures | None
    baseline: Figures | None
    groups: dict[str, list[Group]]
    comparisons: list[Comparison]
    families: pl.DataFrame
    clusters: pl.DataFrame
    findings: pl.DataFrame
    flaky_tests: pl.DataFrame
    regressed_phases: pl.DataFrame
    episodes_carried_in: int
    episodes_carried_on: int

    @property
    def slipped(self) -> pl.DataFrame:
        """The families that passed in the previous week and now fail, or now pass only with weakened tests."""
        now, before = pl.col("outcome"), pl.col("outcome_before")
        return self.families.filter(
            now.is_in(["not_converged", "false_green"]), before != "not_converged", before != now
        )


def digest_week(
    database: Database, asked: str | date | None, tz: str | tzinfo, filters: Filters
) -> Digest | NoData:
    periods = Periods.within(database, filters, tz)
    week = periods.choose(asked)
    undated = periods.undated_attempts()
    if week is None:
        return NoData(None, filters, undated, None, None)
    previous = periods.last_week(until=week.since)
    if (first := periods.first_week(since=week.since)) != week:
        return NoData(week, filters, undated, previous, first)

    weeks = trend(periods, week, TREND_WEEKS)
    now = weeks.row(-1, named=True)
    last = weeks.row(-2, named=True) if previous == week.shifted(-1) else None
    pooled = baseline(periods, week, weeks)
    if last and pooled and pooled["weeks"] == 1:
        pooled = None  # It would be last week over again.
    groups = {tag: _groups(periods, tag, week, now, last) for tag in ("agent", "model")}
    pairs: list[tuple[Subject, Reference, Figures, Figures | None]] = [(None, "last week", now, last)]
    pairs.append((None, "baseline", now, pooled))
    for tag, members in groups.items():
        pairs += [
            ((tag, group.name), "last week", group.now, group.last)
            for group in members
            if (group.now, group.last) != (now, last)
        ]
    carried_in, carried_on = periods.during(week, _SPANNING).row(0)
    return Digest(
        week=week,
        filters=filters,
        undated_attempts=undated,
        previous=previous,
        trend=weeks,
        now=now,
        last=last,
        baseline=pooled,
        groups=groups,
        comparisons=compare(pairs),
        families=_families(periods, week, previous),
        clusters=cluster_changes(periods, week, previous),
        findings=periods.read(_FINDINGS, until=week.until),
        flaky_tests=periods.during(week, _FLAKY_TESTS),
        regressed_phases=periods.read("FROM phases WHERE regression", until=week.until).filter(
            pl.col("ended_at") >= week.since
        ),
        episodes_carried_in=carried_in,
        episodes_carried_on=carried_on,
    )


def _groups(periods: Periods, tag: str, week: Week, now: Figures, last: Figures | None) -> list[Group]:
    """The busiest agents or models of the week."""
    query = f"SELECT {tag}, count(*) FROM attempts WHERE {tag} IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
    week_before = week.shifted(-1)
    attempts_before = dict(periods.during(week_before, query).rows())

    def share(name: str, when: Week, attempts: int, whole: Figures) -> Figures:
        # An episode keeps to one agent, but may have had another model in another week.
        if attempts == whole["attempts"] and tag == "agent":
            return whole
        only = Filters(agent=name) if tag == "agent" else Filters(model=name)
        return week_figures(periods.narrowed(only), when).row(0, named=True)

    return [
        Group(
            name,
            share(name, week, attempts, now),
            share(name, week_before, attempts_before[name], last)
            if last and name in attempts_before
            else None,
        )
        for name, attempts in periods.during(week, query).head(MOST_GROUPS).rows()
    ]


def _families(periods: Periods, week: Week, previous: Week | None) -> pl.DataFrame:
    """The week's family_outcomes, with each one's `outcome_before`, in the previous week with data."""
    families = periods.during(week, "FROM family_outcomes")
    if previous is None:
        return families.with_columns(outcome_before=pl.lit(None, pl.String))
    before = periods.during(previous, "SELECT family, outcome AS outcome_before FROM family_outcomes")
    return families.join(before, on="family", how="left", maintain_order="left")
