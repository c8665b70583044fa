"""Reads the JSON that mochawesome writes for Mocha and Cypress, merged or not."""

import re
from collections.abc import Iterator
from typing import Any, Literal, Required

from typing_extensions import TypedDict

from ...core.errors import ReportError
from ...core.records import TITLE_SEPARATOR, Execution, Outcome, Report, RunError, TestResult, Unlisted
from ...core.text import clean, error_text
from ...sources.spec_paths import line_in, posix
from ..parse.json import Duration
from ..parse.json_in_log import holds_object, read_object
from ..parse.timestamps import elapsed_ms, stated_time
from ..parse.unlisted_tests import Count, add_unlisted

FORMAT = "mochawesome"

_Test = TypedDict(
    "_Test",
    {
        "title": Required[str],
        "state": str | None,
        "pass": bool | None,
        "fail": bool | None,
        "pending": bool | None,
        "duration": Duration,
        "err": dict[str, Any] | None,
    },
    total=False,
)


class _Suite(TypedDict, total=False):
    title: str | None
    file: str | None
    fullFile: str | None
    tests: list[_Test]
    beforeHooks: list[_Test]
    afterHooks: list[_Test]
    suites: list["_Suite"]


class _Stats(TypedDict, total=False):
    start: str | None
    end: str | None
    duration: Duration
    passes: Count
    failures: Count
    pending: Count
    skipped: Count


class _Document(TypedDict, total=False):
    stats: Required[_Stats]
    results: list[_Suite | Literal[False] | None]
    """A spec with no tests is `false`."""
    suites: _Suite | Literal[False]
    """The one root suite, before mochawesome 4."""


_MARK = re.compile(rb'"testsRegistered"\s*:')


def recognises(data: bytes) -> bool:
    return holds_object(data, _MARK) and b'"stats"' in data


def read(data: bytes) -> Iterator[Report]:
    document, report_id = read_object(_Document, data, _MARK, "mochawesome")
    if "results" not in document and "suites" not in document:
        raise ReportError("not a valid mochawesome report: results is missing")
    stats = document["stats"]
    started_at = stated_time(stats.get("start"), "stats.start")
    # A merged report's `duration` adds up its tests, and leaves out the time between them.
    duration = elapsed_ms(started_at, stated_time(stats.get("end"), "stats.end")) or stats.get("duration")
    report = Report(report_id=report_id, format=FORMAT, started_at=started_at, duration_ms=duration)
    for root in document.get("results") or [document.get("suites")]:
        if root:
            # Mocha gives no file for a test outside any `describe`.
            files = {_file(suite, report) for suite in root.get("suites", ())}
            _collect(root, files.pop() if len(files) == 1 else None, [], report)
    if not report.tests and not report.errors:
        skipped = stats.get("pending", 0) + stats.get("skipped", 0)
        add_unlisted(report, [Unlisted(stats.get("passes", 0), stats.get("failures", 0), skipped)])
    yield report


def _collect(suite: _Suite, file: str | None, groups: list[str], report: Report) -> None:
    file = _file(suite, report) or file
    if title := clean(suite.get("title") or ""):
        groups = [*groups, title]
    for test in suite.get("tests", ()):
        run = Execution(_outcome(test), test.get("duration"))
        if run.status is Outcome.FAILED:
            message = _text(test)
            run.message, run.error_line = message or None, line_in(file, message)
        title = TITLE_SEPARATOR.join([*groups, clean(test["title"])])
        report.tests.append(TestResult(title, run.status, [run], file, groups[0] if groups else None))
    for hook in (*suite.get("beforeHooks", ()), *suite.get("afterHooks", ())):
        if _outcome(hook) is Outcome.FAILED:
            message = f"{_text(hook)}\n\nIn the {clean(hook['title'])}".strip()
            report.errors.append(RunError(message, file=file, line=line_in(file, message)))
    for child in suite.get("suites", ()):
        _collect(child, file, groups, report)


def _file(suite: _Suite, report: Report) -> str | None:
    """Return the suite's file, and set the report's root folder if it shows.

    `file` is `fullFile` with the working folder cut off, which leaves a slash in front.
    """
    file, full = (posix(clean(path or "")) for path in (suite.get("file"), suite.get("fullFile")))
    if file.startswith("/") and full != file and full.endswith(file):
        report.root_dir = report.root_dir or full.removesuffix(file)
        return file[1:]
    return file or full or None


def _outcome(test: _Test) -> Outcome:
    state = test.get("state")
    if test.get("fail") or state == "failed":
        return Outcome.FAILED
    if test.get("pass") or state == "passed":
        return Outcome.PASSED
    # What mochawesome calls `skipped` never ran, as behind a failed hook.
    return Outcome.SKIPPED if test.get("pending") or state == "pending" else Outcome.INTERRUPTED


def _text(test: _Test) -> str:
    error = test.get("err") or {}
    stack = error.get("estack") or error.get("stack")
    return error_text(str(error.get("message") or ""), str(stack or ""))
