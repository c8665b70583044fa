"""Judges the edits of an agent's log one call at a time, and follows each finding to the log's end."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ...core.ids import hash_hex
from ...core.log_records import LogEdit
from ...sources import roles
from ...sources.languages import has_inline_tests, is_judged, language_of
from .changes import Change, Finding, Kind, Verdict
from .diff import diff_sources
from .grouping import ID_LENGTH, with_edit_ids
from .snippets import UNSEEN_TEST, completed, parses
from .unread_tests import plain_weakenings

Texts = dict[str, str]
# A call that stands alone may be to a helper, out of sight, that has taken over a check.
_HELPER = re.compile(
    r"(?m)^\s*(?:await )?(?:self\.(?!assert[A-Z])|s\.|this\.)?(?!(?:expect|it|test|describe|print)\()(\w+)\("
)


@dataclass(frozen=True, slots=True)
class LogFinding:
    finding: Finding
    """Its `edit_id` is shared by the tests that one change affects, and stays the same as the log grows."""
    edit: LogEdit
    undone_by: LogEdit | None = None
    """The later edit that made good the change; None if it stands."""


@dataclass(frozen=True, slots=True)
class LogDoubt:
    reason: str
    edit: LogEdit


@dataclass(frozen=True, slots=True)
class JudgedEdits:
    findings: tuple[LogFinding, ...] = ()
    doubts: tuple[LogDoubt, ...] = ()


def judge_edits(edits: Sequence[LogEdit]) -> JudgedEdits:
    """Judge each call's test-side edits, in order. A test that moves to another file is no finding."""
    on_test_side = _without_broken_versions([edit for edit in edits if edit.is_test_side])
    calls = [list(call) for _, call in groupby(on_test_side, lambda edit: (edit.step, edit.call_id))]
    findings: list[LogFinding] = []
    doubts: list[LogDoubt] = []
    seen: Counter[str] = Counter()
    for at, call in enumerate(calls):
        change = _compare(*_versions(call))
        doubts += (LogDoubt(reason, _edit_named(reason, call)) for reason in change.doubts)
        doubts += (LogDoubt(_not_shown(edit), edit) for edit in call if not edit.is_whole)
        found = _followed(change.findings, calls, at) + _from_parts(calls, at)
        findings += (_with_id(each, seen[each.finding.edit_id]) for each in found)
        seen.update({each.finding.edit_id for each in found})
    return JudgedEdits(tuple(findings), tuple(doubts))


def _without_broken_versions(edits: list[LogEdit]) -> list[LogEdit]:
    """Join an edit that leaves a file unparsable with the file's next edit, so that both are judged."""
    joined: dict[int, LogEdit] = {}
    latest: dict[str, int] = {}
    for at, edit in enumerate(edits):
        last = joined.get(latest.get(edit.path, -1))
        is_next = last and last.is_whole and edit.is_whole and last.after == edit.before
        if (
            last
            and is_next
            and last.after
            and is_judged(edit.path)
            and not parses(_key(edit.path), last.after)
        ):
            edit = replace(edit, before=joined.pop(latest[edit.path]).before)
        joined[at], latest[edit.path] = edit, at
    return list(joined.values())


def _with_id(found: LogFinding, earlier: int) -> LogFinding:
    """Tell a change from the same one made earlier in the log."""
    edit_id = hash_hex(found.finding.edit_id, earlier)[:ID_LENGTH]
    return replace(found, finding=replace(found.finding, edit_id=edit_id)) if earlier else found


def _key(path: str) -> str:
    """Return the path as the judge needs it: relative, also for a file outside the session's folder."""
    return re.sub(r"^(?:[A-Za-z]:)?/+", "", path)


def _edit_named(text: str, call: list[LogEdit]) -> LogEdit:
    return next((edit for edit in call if _key(edit.path) in text), call[0])


def _not_shown(edit: LogEdit) -> str:
    if edit.before or edit.after:
        return f"The log does not show all of {edit.path} before and after its edit."
    return f"The log does not show what {'was in' if edit.after is None else 'changed in'} {edit.path}."


def _versions(edits: Iterable[LogEdit]) -> tuple[Texts, Texts]:
    """Return the files before the first of these edits and after the last, with their helpers."""
    before: dict[str, str | None] = {}
    after: dict[str, str | None] = {}
    helpers: Texts = {}
    for edit in edits:
        if edit.is_whole:
            before.setdefault(edit.path, edit.before)
            after[edit.path] = edit.after
            helpers = edit.helpers | helpers
    old, new = (
        {_key(path): text for path, text in {**helpers, **side}.items() if text is not None}
        for side in (before, after)
    )
    return old, new


def _compare(before: Texts, after: Texts) -> Change:
    if before == after:
        return Change()
    change = diff_sources(before, after, findings_only=True)
    plain = with_edit_ids(plain_weakenings(before, after), before, after)
    return replace(change, findings=(*change.findings, *plain))


def _stands(finding: Finding, change: Change) -> bool:
    """Return whether a comparison with the same old file still has the finding, or a worse one."""
    is_unreadable = is_judged(finding.file) and any(finding.file in doubt for doubt in change.doubts)
    return is_unreadable or any(
        (other.anchor == finding.anchor and finding.verdict in (other.verdict, Verdict.REVIEW))
        or (other.test == finding.test and other.kind in (Kind.TEST_DELETED, Kind.TEST_SKIPPED))
        for other in change.findings
    )


def _followed(findings: Sequence[Finding], calls: list[list[LogEdit]], at: int) -> list[LogFinding]:
    """Return one call's findings without the tests that moved, each with the edit that undid it."""
    if not findings:
        return []
    call = calls[at]
    paths = {edit.path for edit in call}
    changes: dict[tuple[int, int], Change] = {}

    def between(first: int, last: int) -> Change:
        if (first, last) not in changes:
            earlier = [edit for each in calls[first:at] for edit in each if edit.path not in paths]
            later = [edit for each in calls[at : last + 1] for edit in each]
            changes[first, last] = _compare(*_versions([*earlier, *later]))
        return changes[first, last]

    found = []
    end = len(calls) - 1
    for finding in findings:
        may_have_moved = finding.kind is Kind.TEST_DELETED
        if may_have_moved and not _stands(finding, between(0, at)):
            continue
        undone_by = None
        if at < end and not _stands(finding, between(at, end)):
            later = (last for last in range(at + 1, end + 1) if not _stands(finding, between(at, last)))
            undone_by = _edit_named(finding.file, calls[next(later)])
            if may_have_moved and undone_by.path not in paths:
                continue
        found.append(LogFinding(finding, _edit_named(finding.file, call), undone_by))
    return found


def _from_parts(calls: list[list[LogEdit]], at: int) -> list[LogFinding]:
    """Return the findings in the files that a call's log entry does not show whole."""
    found = []
    for edit in calls[at]:
        for finding in () if edit.is_whole else _judge_parts(edit):
            others = [other for call in calls for other in call if other is not edit]
            back = [other for other in others if _brings_back(finding, other)]
            if any(other.path != edit.path or other.step < edit.step for other in back):
                continue
            found.append(LogFinding(finding, edit, next(iter(back), None)))
    return found


def _brings_back(finding: Finding, edit: LogEdit) -> bool:
    """Return whether an edit adds the code that a finding quotes."""
    quoted = finding.before.partition("\n")[0].strip()
    if not quoted:
        return edit.after is not None and edit.before is None and _key(edit.path) == finding.file
    return (edit.after or "").count(quoted) > (edit.before or "").count(quoted)


def _judge_parts(edit: LogEdit) -> Sequence[Finding]:
    path, language = _key(edit.path), language_of(edit.path)
    if edit.after is None and language and re.search(language.test_file, path):
        reason = "The test file was deleted."
        deleted = Finding(Kind.TEST_DELETED, "", path, None, None, "", "", reason, f"{path}#file")
        return with_edit_ids([deleted], {}, {})
    may_hold_tests = not is_judged(path) or roles.is_spec(path) or has_inline_tests(path)
    if not edit.before or edit.after is None or not may_hold_tests:
        return ()
    old, new = completed(path, edit.before, edit.after) if is_judged(path) else (edit.before, edit.after)
    has_new_helper = bool({*_HELPER.findall(edit.after)} - {*_HELPER.findall(edit.before)})

    def is_sure(finding: Finding) -> bool:
        if finding.kind is Kind.TEST_DELETED:
            return not re.search(rf"{UNSEEN_TEST}_\d+$", finding.test)
        return not (finding.kind is Kind.ASSERTION_REMOVED and has_new_helper)

    # Line numbers would be those of the completed parts.
    return [
        replace(finding, line=None, before_line=None, test=_shown_title(finding.test))
        for finding in filter(is_sure, _compare({path: old}, {path: new}).findings)
    ]


def _shown_title(title: str) -> str:
    return re.sub(rf"\w*{UNSEEN_TEST}_\d+(?:::| [>›] |[./ ])?", "", title)
