"""Writes what the walk concluded into the derived tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields
from typing import TYPE_CHECKING

from ....core.ids import hash_hex
from ....core.records import Row
from ....signatures.edits.changes import Distance
from .absences import Absent
from .model import Attempt, PlacedFinding
from .repairs import Edit
from .stored_comparisons import COMPARISONS_TABLE
from .walk import Conclusions

if TYPE_CHECKING:  # A worker needs no database.
    from ....core.db.database import Database

_NO_DISTANCE = (None,) * (1 + len(fields(Distance)))

Rows = dict[str, list[Row]]
"""New rows, by table."""


def write_rows(database: "Database", batches: Iterable[Rows]) -> None:
    joined: Rows = defaultdict(list)
    for batch in batches:
        for table, rows in batch.items():
            joined[table] += rows
    for table, rows in joined.items():
        database.insert(table, rows)


def attempt_rows(attempts: Sequence[Attempt]) -> Rows:
    return {
        "derived_parts": [
            (part.part_id, each.attempt_id, each.family) for each in attempts for part in each.parts
        ],
        "derived_echoes": [
            (part.part_id, each.attempt_id, each.family) for each in attempts for part in each.duplicate_parts
        ],
        "derived_attempts": [_attempt_row(attempt) for attempt in attempts],
    }


def conclusion_rows(conclusions: Conclusions) -> Rows:
    return {
        "derived_findings": [_finding_row(found) for found in conclusions.findings],
        "derived_edits": [_edit_row(edit) for edit in conclusions.edits],
        "derived_absences": [_absence_row(absent) for absent in conclusions.absences],
        COMPARISONS_TABLE: conclusions.comparisons,
    }


def _attempt_row(attempt: Attempt) -> Row:
    report, roster, totals = attempt.report, attempt.roster, attempt.totals
    share, failed = totals.share, totals.failed
    skipped = 0 if len(roster.ran) == len(roster.listed) else sum(t not in roster.ran for t in roster.listed)
    return (
        attempt.attempt_id,
        attempt.family,
        attempt.position,
        report.started_at,
        attempt.ordered_at,
        report.path_order,
        attempt.retry,
        str(attempt.status),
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
        totals.flaky,
        totals.executions,
        totals.passed_executions,
        totals.failed_executions,
        None if report.duration_ms is None else report.duration_ms * share,
        None if report.input_tokens is None else round(report.input_tokens * share),
        None if report.output_tokens is None else round(report.output_tokens * share),
        None if report.cost_usd is None else report.cost_usd * share,
        attempt.sources is not None,
        attempt.settled,
        report.report_id,
        attempt.agent_log_id,
    )


def _finding_row(found: PlacedFinding) -> Row:
    finding, family = found.finding, found.family or found.attempt.family
    own = found.baseline if found.family else found.attempt
    code = ("".join(text.split()) for text in (finding.before, finding.after))
    return (
        # By the family as read, so that a decision outlives an alias.
        hash_hex(own.parts[0].family, finding.kind, finding.file, finding.test, *code)[:10],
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
        finding.edit_id or None,
        found.explained_by,
        found.withdrawn.attempt_id if found.withdrawn else None,
    )


def _edit_row(edit: Edit) -> Row:
    return (
        edit.attempt.family,
        edit.span,
        edit.attempt.attempt_id,
        edit.previous.attempt_id,
        str(edit.verdict),
        edit.strategy,
        edit.returns_to.attempt_id if edit.returns_to else None,
        *((edit.distance.total, *astuple(edit.distance)) if edit.distance else _NO_DISTANCE),
    )


def _absence_row(absent: Absent) -> Row:
    return (
        absent.family or absent.attempt.family,
        absent.attempt.attempt_id,
        absent.file,
        absent.title,
        absent.explanation.value,
        absent.new_file,
        absent.new_title,
        absent.vanished_report_id,
    )
