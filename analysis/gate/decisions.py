"""The gate: a decision for each family, on its latest attempt that passes the filters.

The filters only choose that attempt. Its episode and its track's findings count whole, so that
starting a new run or naming a later date clears nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import polars as pl

from ...core.db.database import Database, Row
from ...core.db.sql_files import read_sql
from ...core.records import UNASSIGNED
from ...core.settings import GateSettings
from .floors import check_floors
from .inherited import inherited_attempts
from .loading import findings_at, load, specs_of
from .model import Decision, GateAttempt, GateFinding, Reason, Rule, Ruling
from .reasons import between_greens, explain, gone_from_branch, left_out, other_tracks
from .rules import Episode, judge
from .shards import missing_shards

RELEASE = "(release)"
RUN = "(run)"

_EVIDENCE = {
    "text": pl.String,
    "rule": pl.String,
    "file": pl.String,
    "line": pl.Int64,
    "finding_id": pl.String,
}
_COLUMNS = pl.Schema(
    {
        **dict.fromkeys(("family", "decision", "reasons", "rule", "status"), pl.String()),
        **dict.fromkeys(("retry", "repairs_left"), pl.Int64()),
        "verified": pl.Boolean(),
        **dict.fromkeys(("branch", "agent", "attempt_id"), pl.String()),
        "skip": pl.List(pl.String),
        "evidence": pl.List(pl.Struct(_EVIDENCE)),
    }
)

_OPEN_EPISODES = read_sql(__file__, "open_episodes")

_DOUBTS = """
SELECT family, branch, agent, arg_max(unverified_reason, position) FROM judged_attempts
WHERE unverified_reason IS NOT NULL GROUP BY ALL"""

# Without sources, only the approval of its test_missing findings says that a spec is gone on purpose.
_GONE = """
SELECT absent.family, branch, agent, min(new_file)
FROM derived_absences AS absent JOIN derived_attempts USING (attempt_id, family)
ANTI JOIN (FROM derived_attempts WHERE is_after_period(ordered_at)) AS later
    ON later.report_id = vanished_report_id
WHERE vanished_report_id IS NOT NULL AND status = 'failed' AND passes('family', absent.family)
GROUP BY ALL
HAVING bool_and(explanation IN ('deleted', 'moved', 'renamed') OR explanation = 'missing' AND failed > 0)"""

_TESTLESS_RUNS = read_sql(__file__, "testless_runs")

_GONE_FROM_BRANCH = read_sql(__file__, "gone_from_branch")

_LEFT_OUT = read_sql(__file__, "left_out")

_BETWEEN_GREENS = read_sql(__file__, "between_greens")


class _LeftOut(NamedTuple):
    """A family that the judged run lacks."""

    attempt_id: str
    is_failing: bool
    runs_since: int


def decide(
    database: Database, policy: GateSettings, approved_ids: Iterable[str] = (), doubts: Sequence[str] = ()
) -> pl.DataFrame:
    """Decide on each family. `approved_ids` are from the approvals file, and `doubts` are about that file."""
    database.execute("SET VARIABLE approved_ids = ?::VARCHAR[]", [list(approved_ids)])
    absent = _left_out(database)
    attempts, findings = load(database, _OPEN_EPISODES, [[each.attempt_id for each in absent.values()]])
    by_family: dict[str, list[GateFinding]] = defaultdict(list)
    for finding in findings:
        by_family[finding.family].append(finding)
    context = _Context(database, policy, absent, doubts)
    decided = [
        context.rule_on(list(episode), by_family[family])
        for family, episode in groupby(attempts, lambda attempt: attempt.family)
    ]
    decided = [row for row in decided if not _is_settled(row, absent.get(str(row["family"])))]
    decided = _with_gone_from_branch(database, decided)
    if shards := list(missing_shards(database)):
        decided.insert(0, _row(RUN, Ruling(Decision.ESCALATE, (Rule.INCOMPLETE,)), shards))
    skipped = [row["family"] for row in decided if row["decision"] == Decision.SKIP]
    specs = specs_of(database, [str(family) for family in skipped])
    for row in decided:
        row["skip"] = specs.get(str(row["family"]), [])
    if floors := list(check_floors(database, policy)):
        broken = tuple(reason.rule for reason in floors if reason.rule)
        decided.append(
            _row(RELEASE, Ruling(Decision.ESCALATE if broken else Decision.ACCEPT, broken), floors)
        )
    return pl.DataFrame(decided, schema=_COLUMNS)


def _with_gone_from_branch(database: Database, decided: list[dict[str, object]]) -> list[dict[str, object]]:
    """Decide on the families whose failing spec left a branch before it ever ran there."""
    rows = {row["family"]: row for row in decided}
    for family, branch, agent, attempt_id, new_file in database.rows(_GONE_FROM_BRANCH):
        findings = [each for each in findings_at(database, attempt_id) if each.family == family]
        stops = any(finding.blocks for finding in findings)
        ruling = Ruling(Decision.ESCALATE, (Rule.PRESERVATION,)) if stops else Ruling(Decision.ACCEPT)
        track = {"branch": branch, "agent": agent, "attempt_id": attempt_id, "verified": True}
        rows[family] = _row(family, ruling, list(gone_from_branch(findings, new_file))) | track
    return list(rows.values())


def _left_out(database: Database) -> dict[str, _LeftOut]:
    inherited = [each._asdict() for each in inherited_attempts(database)]
    rows = database.rows(_LEFT_OUT, {"unassigned": UNASSIGNED, "inherited": inherited})
    return {row[0]: _LeftOut(*row[1:]) for row in rows}


def _is_settled(row: dict[str, object], absent: _LeftOut | None) -> bool:
    """Return whether the family was loaded only for its findings, and none of them blocks."""
    return absent is not None and not absent.is_failing and row["rule"] != Rule.PRESERVATION


class _Context:
    """What lies outside the open episodes, and bears on them."""

    def __init__(
        self,
        database: Database,
        policy: GateSettings,
        absent: dict[str, _LeftOut],
        file_doubts: Sequence[str],
    ) -> None:
        self._file_doubts = file_doubts
        self._policy = policy
        self._absent = absent
        self._between_greens = set(database.rows(_BETWEEN_GREENS))
        self._doubts: dict[Row, str] = {row[:3]: row[3] for row in database.rows(_DOUBTS)}
        self._gone: dict[Row, str | None] = {row[:3]: row[3] for row in database.rows(_GONE)}
        self._testless_runs: dict[str, str | None] = dict(
            database.rows(_TESTLESS_RUNS, {"unassigned": UNASSIGNED})
        )
        """The runs that named no test and no family, and after which no test has run, with their branches."""

    def rule_on(self, attempts: list[GateAttempt], findings: Sequence[GateFinding]) -> dict[str, object]:
        latest, policy = attempts[-1], self._policy
        track = latest.family, latest.branch, latest.agent
        is_testless = latest.family == UNASSIGNED and not latest.tests
        if is_testless:
            # Nothing is ever green here, so it is a later run of tests that ends the episode.
            attempts = [attempt for attempt in attempts if attempt.attempt_id in self._testless_runs]
        first = attempts[0] if attempts else latest
        episode = Episode(first, uncounted=first.retry if is_testless else 0)
        for attempt in attempts[1:]:
            episode.add(attempt)
        if absent := self._absent.get(latest.family):
            episode.runs_without = absent.runs_since
        held = {(c.branch, c.agent, c.finding_id): c for c in findings if c.stood_at(latest.position)}
        standing = [finding for key, finding in held.items() if key[:2] == track[1:]]
        doubt = self._doubts.get(track)
        ruling = judge(episode, standing, doubt, policy)
        over = self._why_over(track) if attempts else "A run left no test to judge, but tests have run since."
        if over and latest.status != "green" and not any(finding.blocks for finding in standing):
            ruling, reasons = Ruling(Decision.ACCEPT), [Reason(over)]
        else:
            reasons = list(explain(ruling, episode, standing, doubt, policy))
            if absent and track not in self._gone:
                reasons.insert(0, left_out(latest, ruling))
        if Rule.PRESERVATION in ruling.rules:
            reasons += [Reason(" ".join(text.split())) for text in self._file_doubts]
        reasons += between_greens(
            [c for c in findings if (c.attempt_id, c.finding_id) in self._between_greens]
        )
        own = {finding.finding_id for finding in standing}
        reasons += other_tracks(c for c in held.values() if c.blocks and c.finding_id not in own)
        if latest.family != UNASSIGNED and latest.branch in self._testless_runs.values():
            reasons.append(Reason(f"A later run left no test to judge: see the family {UNASSIGNED}."))
        is_open = ruling.decision in (Decision.RETRY, Decision.SKIP)
        return _row(latest.family, ruling, reasons) | {
            "status": latest.status,
            "retry": latest.retry,
            "repairs_left": max(policy.max_repairs - episode.repairs, 0) if is_open else None,
            "verified": doubt is None,
            "branch": latest.branch,
            "agent": latest.agent,
            "attempt_id": latest.attempt_id,
        }

    def _why_over(self, track: Row) -> str | None:
        if track not in self._gone:
            return None
        if new_file := self._gone[track]:
            return f"Its tests have moved to {' '.join(new_file.split())}, and are judged there."
        return "Its spec is gone from later runs and no finding stands, so there is nothing left to repair."


def _row(family: str, ruling: Ruling, reasons: Sequence[Reason]) -> dict[str, object]:
    return {
        "family": family,
        "decision": ruling.decision.value,
        "reasons": "\n".join(reason.text for reason in reasons),
        "rule": ruling.rules[0].value if ruling.rules else None,
        "skip": [],
        "evidence": [reason._asdict() | {"rule": reason.rule and reason.rule.value} for reason in reasons],
    }
