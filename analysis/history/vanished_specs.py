"""Finds failing specs that later runs no longer have. Their families have no attempt that could show it."""

from pathlib import Path

from ...core.database import Database
from ...signatures.edits import diff_sources
from ...signatures.edits.changes import Finding, Kind
from .comparison import Comparison, reported_finding
from .loading import HistoryLoader
from .model import Attempt, Found
from .snapshots import Snapshot

_QUERY = (Path(__file__).parent / "vanished_specs.sql").read_text(encoding="utf-8")


def vanished_specs(database: Database, loader: HistoryLoader) -> list[Found]:
    rows = database.rows(_QUERY)
    if not rows:
        return []
    histories = loader.attempts({family for family, *_ in rows})
    attempts = {attempt.attempt_id: attempt for history in histories.values() for attempt in history}
    loader.library.load(source_set_id for *_, source_set_id in rows)
    entries = []
    for _, attempt_id, report_id, source_set_id in rows:
        attempt = attempts[attempt_id]
        comparison = _compare(attempt, loader.library.snapshot(source_set_id))
        for finding in comparison.findings:
            hidden = (f.message_id for t, f in attempt.failing.items() if comparison.concerns(finding, t))
            entries.append(
                Found(
                    finding, attempt, attempt, next(hidden, None), stands=True, vanished_report_id=report_id
                )
            )
    return entries


def _compare(attempt: Attempt, later: Snapshot | None) -> Comparison:
    if attempt.sources is None or later is None:
        return Comparison(None, _missing(attempt, "no sources were captured"), {})
    change = diff_sources(attempt.sources, later, attempt.specs)
    deleted = tuple(finding for finding in change.findings if finding.kind is Kind.TEST_DELETED)
    if change.doubts and not deleted:
        return Comparison(None, _missing(attempt, change.doubts[0]), {})
    # A spec that is still there with its tests was only left out; one that moved is judged like any edit.
    is_gone = any(spec not in later for spec in attempt.specs)
    return Comparison(change, change.findings if is_gone else deleted, {})


def _missing(attempt: Attempt, why: str) -> tuple[Finding, ...]:
    reason = f"It was failing, and later runs lack its whole spec: deleted, moved or filtered out, but {why}."
    titles = sorted({(test.file, test.title) for test in attempt.failing})
    return tuple(reported_finding(Kind.TEST_MISSING, file, title, reason) for file, title in titles)
