"""Explains the specs that later runs no longer have. Their families have no attempt that could show it."""

from collections import defaultdict
from dataclasses import replace

from ....core.db.database import Database
from ....core.db.sql_files import read_sql
from ....signatures.edits.changes import Fate, Finding, Kind
from .absences import absent_tests
from .comparison import Absence, Comparison, reported_finding
from .loading import HistoryLoader
from .model import BEFORE_ALL, Attempt, PlacedFinding, Status
from .origins import find_origins, is_known_as_no_ancestor
from .product_change import explanation, product_change
from .stored_sources import SourceSet
from .walk import Conclusions

_QUERY = read_sql(__file__, "vanished_specs")
_ON_BRANCH = read_sql(__file__, "vanished_on_branch")
_BY_FATE = {
    Fate.DELETED: Absence.DELETED,
    Fate.MOVED: Absence.MOVED,
    Fate.RENAMED: Absence.RENAMED,
    Fate.SKIPPED: Absence.SKIPPED,
    Fate.KEPT: Absence.FILTERED,
}


def vanished_specs(database: Database, loader: HistoryLoader) -> Conclusions:
    rows = database.rows(_QUERY)
    conclusions = Conclusions()
    _add_gone_from_branches(database, loader, {row[1] for row in rows}, conclusions)
    if not rows:
        return conclusions
    attempts = {each.attempt_id: each for each in loader.stored("attempt_id", (row[1] for row in rows))}
    loader.library.load(source_set_id for *_, source_set_id in rows)
    for _, attempt_id, status, report_id, source_set_id in rows:
        attempt = attempts[attempt_id]
        comparison = _compare(attempt, loader.library.source_set(source_set_id))
        conclusions.absences += absent_tests(attempt, attempt, comparison, report_id)
        for finding in comparison.findings:
            hidden = (f.message_id for t, f in attempt.failing.items() if comparison.concerns(finding, t))
            after_move = _attempt_after_move(database, loader, finding, report_id) if finding.after else None
            found = PlacedFinding(
                finding, attempt, after_move or attempt, next(hidden, None), vanished_report_id=report_id
            )
            found.stands = status == Status.FAILED
            if change := product_change(attempt.source_set, loader.library.source_set(source_set_id)):
                found.explained_by = change.explain(finding, change.old)
            conclusions.findings.append(found)
    return conclusions


def _add_gone_from_branches(
    database: Database, loader: HistoryLoader, gone_before: set[str], conclusions: Conclusions
) -> None:
    """Add the specs that were failing where a branch was cut, and left it before they ever ran there.

    The family has no attempt on the branch, so its findings are placed at another family's.
    """
    rows = database.rows(_ON_BRANCH)
    if not rows:
        return
    witnesses = {each.attempt_id: each for each in loader.stored("attempt_id", {row[0] for row in rows})}
    histories = defaultdict(list)
    for attempt in loader.stored("family", {row[1] for row in rows}):
        histories[attempt.family].append(attempt)
    for attempt_id, family in rows:
        witness = witnesses[attempt_id]
        old = _inherited(histories[family], witness, loader)
        if old is None or not old.failing or old.attempt_id in gone_before:
            continue
        if old.sources is None or witness.source_set is None:
            continue
        comparison, report_id = _compare(old, witness.source_set), witness.report.report_id
        absences = absent_tests(old, witness, comparison, report_id)
        conclusions.absences += [replace(each, family=family) for each in absences]
        for finding in comparison.findings:
            hidden = (f.message_id for t, f in old.failing.items() if comparison.concerns(finding, t))
            found = PlacedFinding(finding, old, witness, next(hidden, None), stands=True, family=family)
            found.vanished_report_id, found.explained_by = report_id, explanation(finding, old, witness)
            conclusions.findings.append(found)


def _inherited(history: list[Attempt], witness: Attempt, loader: HistoryLoader) -> Attempt | None:
    """Return the attempt that the family would have gone on from, unless the branch never had its commit."""
    moment = witness.report.started_at or BEFORE_ALL
    earlier = [each for each in history if (each.report.started_at or BEFORE_ALL) <= moment]
    origin = find_origins([*earlier, witness], loader.ancestry).get(witness.report.branch)
    if origin is None or is_known_as_no_ancestor(origin.attempt, loader.ancestry(witness)):
        return None
    return origin.attempt


def _compare(attempt: Attempt, later: SourceSet | None) -> Comparison:
    if attempt.sources is None or later is None:
        return _missing(attempt, "no sources were captured")
    from ....signatures.edits import diff_sources  # slow to load

    change = diff_sources(attempt.sources, later, attempt.specs)
    deleted = tuple(finding for finding in change.findings if finding.kind is Kind.TEST_DELETED)
    if change.doubts and not deleted:
        return _missing(attempt, change.doubts[0])
    fates = {test: change.fate_of(test.file or None, test.title) for test in sorted(attempt.roster.ran)}
    absences = {test: _BY_FATE[fate.fate] if fate else Absence.MISSING for test, fate in fates.items()}
    # A spec that is still there with its tests was only left out; one that moved is judged like any edit.
    is_gone = any(spec not in later for spec in attempt.specs)
    return Comparison(change, change.findings if is_gone else deleted, absences)


def _missing(attempt: Attempt, why: str) -> Comparison:
    reason = f"It was failing, and later runs lack its whole spec: deleted, moved or filtered out, but {why}."
    titles = sorted({(test.file, test.title) for test in attempt.failing})
    findings = tuple(reported_finding(Kind.TEST_MISSING, file, title, reason) for file, title in titles)
    return Comparison(None, findings, dict.fromkeys(sorted(attempt.roster.ran), Absence.MISSING))


def _attempt_after_move(
    database: Database, loader: HistoryLoader, finding: Finding, report_id: str
) -> Attempt | None:
    """Return the attempt that runs the moved test, so that renaming a spec hides no weakening."""
    for (attempt_id,) in database.rows(
        """SELECT attempt_id
        FROM raw_parts JOIN derived_parts USING (part_id)
        JOIN derived_attempts AS after_move USING (attempt_id)
        WHERE after_move.report_id = ? AND list_contains(specs, ?) ORDER BY attempt_id LIMIT 1""",
        [report_id, finding.file],
    ):
        return loader.stored("attempt_id", [attempt_id])[0]
    return None
