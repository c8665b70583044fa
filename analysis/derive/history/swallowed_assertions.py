"""Assertions that failed without failing their test, as the steps of a blob report show them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from posixpath import basename
from typing import TYPE_CHECKING

from ....core.format_traits import FORMAT_TRAITS
from ....signatures.edits.changes import Change, Finding, Kind
from .model import Attempt, Check, FailedCheck, TestKey

if TYPE_CHECKING:  # A worker needs no database.
    from ....core.db.database import Database

_ANCHOR = "swallowed:"
_STRENGTH = ("fatal", "caught", "swallowed")


def load_failed_checks(database: "Database", histories: Iterable[Sequence[Attempt]]) -> None:
    """Fills in `failed_checks` of each attempt whose run has a report with steps."""
    by_part: dict[int, list[tuple[str, str, str, str, int | None, int]]] = {
        part_id: []
        for (part_id,) in database.rows(
            "SELECT part_id FROM raw_parts JOIN raw_reports USING (report_id) WHERE format = ANY(?)",
            [[name for name, traits in FORMAT_TRAITS.items() if traits.lists_steps]],
        )
    }
    if not by_part:
        return
    for row in database.rows(
        "SELECT part_id, file, title, assertion, fate, line, message_id FROM raw_assertions ORDER BY ALL"
    ):
        by_part.get(row[0], []).append(row[1:])
    for history in histories:
        latest: dict[str | None, dict[Check, FailedCheck]] = defaultdict(dict)
        for attempt in history:
            parts = [part for part in (*attempt.parts, *attempt.duplicate_parts) if part.part_id in by_part]
            if not parts:
                continue
            rows = (row for part in parts for row in by_part[part.part_id])
            weakest_first = sorted(rows, key=lambda row: _STRENGTH.index(row[3]))
            checks = {
                Check(basename(file), title, assertion): FailedCheck(fate, line, message_id)
                for file, title, assertion, fate, line, message_id in weakest_first
            }
            # A test that failed early or did not run has not shown its later checks to be mended.
            passed = {_test_of(test) for test in attempt.roster.ran if test not in attempt.failing}
            for check, earlier in latest[attempt.report.branch].items():
                if earlier.fate != "fatal" and check[:2] not in passed:
                    checks.setdefault(check, earlier._replace(fate="caught"))
            attempt.failed_checks = latest[attempt.report.branch] = checks


def swallowed_in(attempt: Attempt) -> Iterator[tuple[Check, Finding]]:
    if not attempt.failed_checks:
        return
    files = {_test_of(test): test.file for test in attempt.roster.listed}
    for check, failed in attempt.failed_checks.items():
        if failed.fate == "swallowed":
            reason = "The run's steps show that this assertion failed, and yet the test passed."
            file = files.get(check[:2], check.file)
            kind, anchor = Kind.ERROR_SWALLOWED, _anchor(check)
            yield check, Finding(kind, check.title, file, failed.line, None, "", check.name, reason, anchor)


def newly_swallowed(old: Attempt, new: Attempt, change: Change | None) -> list[Finding]:
    """What `new` swallows and `old` did not, unless the sources show the edit or rule one out."""
    found = []
    for check, finding in swallowed_in(new):
        titles = _former_titles(check, old, new, change)
        before = [(old.failed_checks or {}).get(check._replace(title=title)) for title in titles]
        fates = {failed.fate for failed in before if failed}
        if not titles or fates - {"fatal"}:
            continue
        failing = [test for test in old.failing if test.title in titles]
        if change and not change.doubts:
            is_shown = any(
                other.kind is Kind.ERROR_SWALLOWED and _is_about(other, titles, change)
                for other in change.findings
            )
            is_new = not is_shown and (fates or any(_failed_at(t, old, new, finding) for t in failing))
        else:
            is_new = old.failed_checks is not None or bool(failing)
        if is_new:
            found.append(finding)
    return found


def is_from_steps(finding: Finding) -> bool:
    return finding.anchor.startswith(_ANCHOR)


def swallowed_message(finding: Finding, attempt: Attempt) -> int | None:
    failed = _failed_check(finding, attempt)
    return failed.message_id if failed else None


def is_shown_gone(finding: Finding, attempt: Attempt) -> bool:
    """Return whether the attempt's steps show that the assertion is no longer swallowed.

    The test must have run, and the assertion passed, failed the test or was not made.
    """
    if attempt.failed_checks is None or all(test.title != finding.test for test in attempt.roster.ran):
        return False
    failed = _failed_check(finding, attempt)
    return failed is None or failed.fate == "fatal"


def _failed_check(finding: Finding, attempt: Attempt) -> FailedCheck | None:
    checks = attempt.failed_checks or {}
    return next((failed for check, failed in checks.items() if _anchor(check) == finding.anchor), None)


def _anchor(check: Check) -> str:
    return _ANCHOR + ":".join(check)


def _test_of(test: TestKey) -> tuple[str, str]:
    return basename(test.file), test.title


def _former_titles(check: Check, old: Attempt, new: Attempt, change: Change | None) -> set[str]:
    """The test's title in `old`. Without sources, any test that has gone may have been renamed to it."""
    titles = {test.title for test in old.roster.ran}
    if check.title in titles:
        return {check.title}
    if change:
        return {fate.title for fate in change.fates if fate.new_title == check.title} & titles
    return titles - {test.title for test in new.roster.listed}


def _is_about(finding: Finding, titles: set[str], change: Change) -> bool:
    fates = (change.fate_of(None, title) for title in titles)
    return finding.test in titles or any(fate and fate.title == finding.test for fate in fates)


def _failed_at(test: TestKey, old: Attempt, new: Attempt, finding: Finding) -> bool:
    """Whether the statement at which the test failed is the one that is now swallowed."""
    was = _line(old, test.file, old.failing[test].line).rstrip(";")
    return bool(was) and was in _line(new, finding.file, finding.line)


def _line(attempt: Attempt, file: str, number: int | None) -> str:
    lines = attempt.sources.get(file, "").split("\n") if attempt.sources else []
    return lines[number - 1].strip() if number and number <= len(lines) else ""
