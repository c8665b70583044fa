"""Rewrites the derived history of the families that have new parts."""

from collections.abc import Iterator, Mapping

from ...core.database import Database, Row
from ...core.digests import name_for
from .loading import HistoryLoader
from .model import Attempt, Found
from .tracks import walk
from .vanished_specs import vanished_specs

HISTORY_TABLES = ("derived_parts", "derived_attempts", "derived_findings")

_ATTEMPTS_IN_MEMORY = 25_000


def rebuild_history(database: Database, aliases: Mapping[str, str]) -> None:
    loader = HistoryLoader(database, aliases)
    groups = list(_stale_families(database, aliases))
    for families in groups:
        for table in HISTORY_TABLES:
            database.execute(f"DELETE FROM {table} WHERE family IN (SELECT unnest(?))", [families])
        histories = loader.attempts(set(families)).values()
        findings = [found for history in histories for found in walk(history)]
        attempts = [attempt for history in histories for attempt in history]
        parts = [(part.part_id, a.attempt_id, a.family) for a in attempts for part in a.parts]
        database.insert("derived_parts", parts)
        database.insert("derived_attempts", [_attempt_row(attempt) for attempt in attempts])
        database.insert("derived_findings", [_finding_row(found) for found in findings])
    if groups:
        database.execute("DELETE FROM derived_findings WHERE vanished_report_id IS NOT NULL")
        database.insert("derived_findings", [_finding_row(f) for f in vanished_specs(database, loader)])


def _stale_families(database: Database, aliases: Mapping[str, str]) -> Iterator[list[str]]:
    """In groups small enough to hold in memory."""
    sizes: dict[str, int] = {}
    for name, parts in database.rows(
        """SELECT family, count(*) FROM raw_parts
        WHERE family IN (SELECT family FROM raw_parts ANTI JOIN derived_parts USING (part_id))
        GROUP BY family ORDER BY family"""
    ):
        family = aliases.get(name, name)
        sizes[family] = sizes.get(family, 0) + parts
    group: list[str] = []
    held = 0
    for family, parts in sizes.items():
        group.append(family)
        held += parts
        if held >= _ATTEMPTS_IN_MEMORY:
            yield group
            group, held = [], 0
    if group:
        yield group


def _attempt_row(attempt: Attempt) -> Row:
    report, roster, parts = attempt.report, attempt.roster, attempt.parts
    share = sum(part.share for part in parts)
    failed = sum(len(part.failing_tests) for part in parts)
    skipped = 0 if len(roster.ran) == len(roster.listed) else sum(t not in roster.ran for t in roster.listed)
    return (
        attempt.attempt_id,
        attempt.family,
        attempt.position,
        report.started_at,
        attempt.ordered_at,
        report.path_order,
        attempt.retry,
        attempt.status.value,
        attempt.note,
        attempt.episode_id,
        attempt.unverified_reason,
        report.phase,
        report.run,
        report.branch,
        report.agent,
        report.model,
        report.commit,
        len(roster.listed),
        len(roster.listed) - failed - skipped,
        failed,
        skipped,
        sum(part.flaky for part in parts),
        sum(part.executions for part in parts),
        sum(part.passed_executions for part in parts),
        sum(part.failed_executions for part in parts),
        None if report.duration_ms is None else report.duration_ms * share,
        None if report.input_tokens is None else round(report.input_tokens * share),
        None if report.output_tokens is None else round(report.output_tokens * share),
        None if report.cost_usd is None else report.cost_usd * share,
        attempt.sources is not None,
        report.report_id,
    )


def _finding_row(found: Found) -> Row:
    finding, family = found.finding, found.attempt.family
    code = ("".join(text.split()) for text in (finding.before, finding.after))
    return (
        name_for(family, finding.kind, finding.file, finding.test, *code)[:10],
        family,
        finding.kind.value,
        finding.verdict.value,
        found.stands,
        finding.test,
        finding.file,
        finding.line or finding.before_line,
        finding.before,
        finding.after,
        finding.reason,
        found.attempt.attempt_id,
        found.baseline.attempt_id,
        found.undone.attempt_id if found.undone else None,
        found.vanished_report_id,
        found.hidden_message_id,
    )
