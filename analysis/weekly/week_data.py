"""Everything that the weekly report says, read from the store in one go."""

from dataclasses import dataclass, field, replace
from datetime import date, tzinfo
from functools import partial

import polars as pl

from ...core.db.database import Database
from ...core.db.sql_files import read_sql
from ..agent_logs import LogFigures, read_logs
from ..commits import CommitFigures, read_commits
from ..filters import Filters
from ..heals.week import WeekOfHeals, heals_of, last_week_of_heals
from ..proofs import read_proofs
from ..reliability.figures import Reliability, read_reliability, reliability_trend
from ..scorecard.overrides import Overrides, read_overrides
from .approvals import approvals_of
from .calendar import YEARS, Week
from .clusters import cluster_changes
from .comparison import Comparison, Subject, Verdict, compare
from .figures import BASELINE_WEEKS, Figures, Rate, WeekWithReferences, trend, week_with_references
from .periods import Periods

TREND_WEEKS = 12
MOST_GROUPS = 8

_FINDINGS = """
    SELECT DISTINCT ON (finding_id) * FROM findings
    JOIN (SELECT finding_id, attempt_id, breaks_strictness FROM truegreen_internal.judged_findings)
        USING (finding_id, attempt_id)
    WHERE standing
    ORDER BY verdict DESC, started_at DESC, family, file, line, finding_id
"""
_WEAKENED = """
    SELECT family, branch, agent, min(started_at) AS first_weakened_at, max(started_at) AS last_weakened_at
    FROM truegreen_internal.period_findings WHERE breaks_strictness GROUP BY ALL
"""
_CAUSES = read_sql(__file__, "causes")
_CHANGE_TIMES = """
    SELECT committed_at AS moment FROM commits
    UNION ALL SELECT started_at FROM agent_logs
    UNION ALL SELECT started_at FROM truegreen_internal.recorded_findings WHERE is_proven
"""


@dataclass(frozen=True)
class Records:
    """What a week can hold even if no test ran in it. `week` is None if there is none to report on."""

    week: Week | None
    filters: Filters
    undated_attempts: int
    heals: WeekOfHeals | None = None
    overrides: Overrides | None = None
    commits: CommitFigures | None = None
    logs: LogFigures | None = None
    proofs: pl.DataFrame = field(default_factory=pl.DataFrame)
    """The proven false greens among the week's changes."""
    approvals: pl.DataFrame = field(default_factory=pl.DataFrame)


@dataclass(frozen=True, kw_only=True)
class NoData(Records):
    """A week with no attempt, and the nearest that have some."""

    earlier: Week | None = None
    later: Week | None = None


@dataclass(frozen=True, kw_only=True)
class WeekData(Records):
    """The figures of a week with attempts.

    `previous` is the latest earlier week with data. `groups` has the agents and the models, by name.
    """

    week: Week
    previous: Week | None
    trend: pl.DataFrame
    overall: WeekWithReferences
    groups: dict[str, dict[str, WeekWithReferences]]
    comparisons: list[Comparison]
    families: pl.DataFrame
    causes: pl.DataFrame
    clusters: pl.DataFrame
    findings: pl.DataFrame
    regressed_phases: pl.DataFrame
    reliability: Reliability
    reliability_trend: pl.DataFrame

    @property
    def now(self) -> Figures:
        return self.overall.now

    @property
    def last(self) -> Figures | None:
        return self.overall.last

    def changes(self, verdict: Verdict) -> list[Comparison]:
        """Return the overall changes with this verdict, new ones first. For each rate, last week decides."""
        clear: dict[Rate, Comparison] = {}
        for each in self.comparisons:
            if each.subject is None and each.verdict in ("worse", "better"):
                clear.setdefault(each.rate, each)
        found = [each for each in clear.values() if each.verdict == verdict]
        return sorted(found, key=self.is_old_setback)

    def is_old_setback(self, change: Comparison) -> bool:
        """Return whether a worse rate was as bad last week, or is worse only through earlier weakenings."""
        if change.verdict != "worse":
            return False
        if change.rate.name == "strict_convergence" and (
            self.old_false_greens.height == self.now["false_greens"] > 0
            and change.now["repair_convergence"] >= change.then["repair_convergence"]
        ):
            return True
        return any(
            (each.subject, each.rate, each.reference) == (change.subject, change.rate, "last week")
            and each.change * change.change <= 0
            for each in self.comparisons
        )

    @property
    def old_false_greens(self) -> pl.DataFrame:
        """The false greens whose weakenings were all made before this week."""
        return self.families.filter(pl.col("last_weakened_at") < self.week.since, outcome="false_green")

    @property
    def has_agents(self) -> bool:
        """Whether anything shows that an agent was at work, and not only plain CI."""
        return any(self.groups.values()) or self.now["cost_usd"] is not None

    @property
    def is_branch_red(self) -> bool:
        """Whether the default branch ended the week red."""
        return bool(self.reliability.branch and self.reliability.branch.red_since)

    @property
    def slipped(self) -> pl.DataFrame:
        """The families that passed in the previous week and now fail, or have become false greens."""
        now, before = pl.col("outcome"), pl.col("outcome_before")
        return self.families.filter(
            now.is_in(["not_converged", "false_green"]), before != "not_converged", before != now
        )

    @property
    def recovered(self) -> pl.DataFrame:
        """The families that ended the previous week red, and this one green, false greens aside."""
        return self.families.filter(
            ~pl.col("outcome").is_in(["not_converged", "false_green"]), outcome_before="not_converged"
        )


def read_week_data(
    database: Database, asked: str | date | None, tz: str | tzinfo, filters: Filters
) -> WeekData | NoData:
    periods = Periods.within(database, filters, tz)
    week = _latest_week(periods) if asked is None else periods.choose(asked)
    if week is None:
        return NoData(None, filters, periods.undated_attempts(), overrides=read_overrides(periods.read))
    records = _records(periods, week)
    previous = periods.last_week(until=week.since)
    if (first := periods.first_week(since=week.since)) != week:
        return NoData(**vars(_only_dated(records)), earlier=previous, later=first)

    weeks = trend(periods, week, TREND_WEEKS)
    overall = week_with_references(periods, week, weeks)
    groups = {tag: _groups(periods, tag, week, overall) for tag in ("agent", "model")}
    subjects: dict[Subject, WeekWithReferences] = {None: overall}
    for tag, members in groups.items():
        subjects |= {(tag, name): member for name, member in members.items() if not member.matches(overall)}
    return WeekData(
        **vars(records),
        previous=previous,
        trend=weeks,
        overall=overall,
        groups=groups,
        comparisons=compare(subjects),
        families=_families(periods, week, previous),
        causes=periods.during(week, _CAUSES),
        clusters=cluster_changes(periods, week, previous),
        findings=periods.read(_FINDINGS, until=week.until),
        regressed_phases=periods.read("FROM phases WHERE regression", until=week.until).filter(
            pl.col("ended_at") >= week.since
        ),
        reliability=read_reliability(periods, week),
        reliability_trend=reliability_trend(periods, [Week.of(each, week.zone) for each in weeks["since"]]),
    )


def _records(periods: Periods, week: Week) -> Records:
    read = partial(periods.during, week)
    return Records(
        week,
        periods.filters,
        periods.undated_attempts(),
        heals_of(periods, week),
        read_overrides(read),
        read_commits(read),
        read_logs(read),
        read_proofs(read),
        approvals_of(periods, week),
    )


def _only_dated(records: Records) -> Records:
    """Leave out the heals and the trials unless some lie in the week itself."""
    heals, overrides = records.heals, records.overrides
    return replace(
        records,
        heals=heals if heals and heals.totals["events"] else None,
        overrides=overrides if overrides and overrides.has_dated else None,
    )


def _latest_week(periods: Periods) -> Week | None:
    """The latest week with an attempt, a scanned commit, an agent's log or a proof; else with a heal."""
    weeks = filter(None, [periods.last_week(), _last_week_of(periods, _CHANGE_TIMES)])
    return max(weeks, key=lambda week: week.since, default=None) or last_week_of_heals(periods)


def _last_week_of(periods: Periods, moments: str) -> Week | None:
    dated = f"year(moment) BETWEEN {YEARS[0]} AND {YEARS[-1]}"
    latest = periods.read(f"SELECT max(moment) FROM ({moments}) WHERE {dated}").item()
    return None if latest is None else Week.of(latest, periods.zone)


def _groups(
    periods: Periods, tag: str, week: Week, overall: WeekWithReferences
) -> dict[str, WeekWithReferences]:
    """The busiest agents or models of the week."""
    busiest = f"SELECT {tag} FROM attempts WHERE {tag} IS NOT NULL GROUP BY 1 ORDER BY count(*) DESC, 1"
    names = periods.during(week, busiest)[tag].head(MOST_GROUPS).to_list()
    lately = periods.read(
        f"SELECT DISTINCT {tag} FROM judged_attempts", week.shifted(-BASELINE_WEEKS).since, week.until
    )
    if lately.height == 1:
        return dict.fromkeys(names, overall)
    subsets = {
        name: periods.narrowed({"agent": name} if tag == "agent" else {"model": name}) for name in names
    }
    return {
        name: week_with_references(subset, week, trend(subset, week, BASELINE_WEEKS + 1))
        for name, subset in subsets.items()
    }


def _families(periods: Periods, week: Week, previous: Week | None) -> pl.DataFrame:
    """The week's family_outcomes, with the times of their standing weakenings.

    `outcome_before` is that of the previous week with data.
    """
    families = periods.during(week, "FROM family_outcomes").join(
        periods.during(week, _WEAKENED),
        on=("family", "branch", "agent"),
        how="left",
        nulls_equal=True,
        maintain_order="left",
    )
    if previous is None:
        return families.with_columns(outcome_before=pl.lit(None, pl.String))
    before = periods.during(previous, "SELECT family, outcome AS outcome_before FROM family_outcomes")
    return families.join(before, on="family", how="left", maintain_order="left")
