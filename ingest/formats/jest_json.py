"""Reads what `jest --json` and Vitest's `json` reporter write. Header counts are ignored for the tests."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Literal, Required

from pydantic import AliasChoices, AliasPath, Field
from typing_extensions import TypedDict

from ...core.records import TITLE_SEPARATOR, Execution, Outcome, Report, RunError, TestResult
from ...core.text import UNEXPLAINED_FAILURE, clean
from ...sources.spec_paths import line_in, posix
from ..families import LOAD_STAGE
from ..parse.json import Milliseconds
from ..parse.json_in_log import holds_object, read_object
from ..parse.timestamps import stated_time

FORMAT = "jest-json"


class _Test(TypedDict, total=False):
    title: Required[str]
    status: Required[Literal["passed", "failed", "pending", "skipped", "todo", "disabled"]]
    ancestorTitles: list[str] | None
    duration: Milliseconds | None
    failureMessages: list[str | None] | None
    invocations: Annotated[int, Field(le=10_000)] | None
    retryReasons: list[str] | None


class _File(TypedDict, total=False):
    """The second names are those of the results that Jest hands to reporters, which some save as they are."""

    name: Required[Annotated[str, Field(validation_alias=AliasChoices("name", "testFilePath"))]]
    assertionResults: Required[
        Annotated[list[_Test], Field(validation_alias=AliasChoices("assertionResults", "testResults"))]
    ]
    status: str
    message: Annotated[str | None, Field(validation_alias=AliasChoices("message", "failureMessage"))]
    endTime: Annotated[
        Milliseconds | None, Field(validation_alias=AliasChoices("endTime", AliasPath("perfStats", "end")))
    ]


class _Error(TypedDict, total=False):
    message: str | None
    stack: str | None


class _Document(TypedDict, total=False):
    testResults: Required[list[_File]]
    startTime: float | str | None
    success: bool
    numTotalTestSuites: int
    numRuntimeErrorTestSuites: int
    runExecError: _Error | None


_HEADER = re.compile(rb'"num(?:Failed|Total)TestSuites"\s*:')
_TESTS = re.compile(rb'"assertionResults"\s*:')
_MARK = re.compile(_HEADER.pattern + b"|" + _TESTS.pattern)
_JEST_FILE_ERROR = "● Test suite failed to run"
# Vitest writes only the stack of a time-out, whose first line is this placeholder.
_VITEST_TIME_OUT = re.compile(r"\AError: STACK_TRACE_ERROR$", re.MULTILINE)


def recognises(data: bytes) -> bool:
    return holds_object(data, _HEADER) or (holds_object(data, _TESTS) and b'"testResults"' in data)


def read(data: bytes) -> Iterator[Report]:
    document, report_id = read_object(_Document, data, _MARK, "Jest or Vitest")
    files, by_jest = document["testResults"], "numRuntimeErrorTestSuites" in document
    started_at = stated_time(document.get("startTime"), "startTime")
    report = Report(
        report_id=report_id,
        format=FORMAT,
        started_at=started_at,
        duration_ms=_duration(started_at, files),
        # Jest counts the files that it meant to run, and lists those that it reached.
        selects_files=by_jest and document.get("numTotalTestSuites", 0) > len(files),
    )
    for file in files:
        _add_file(file, by_jest, report)
    if crash := document.get("runExecError"):
        report.errors.append(RunError(_text([crash.get("stack") or crash.get("message")]) or "Unknown error"))
    is_explained = report.errors or any(test.outcome is Outcome.FAILED for test in report.tests)
    if document.get("success") is False and not is_explained:
        report.errors.append(RunError(UNEXPLAINED_FAILURE if files else "No tests found"))
    yield report


def _add_file(file: _File, by_jest: bool, report: Report) -> None:
    path = posix(clean(file["name"]))
    tests = [_test(test, path, by_jest) for test in file["assertionResults"]]
    report.tests += tests
    if file.get("status", "failed" if file.get("message") else "passed") != "failed":
        return
    message = _text([file.get("message")])
    if by_jest and tests:
        # Jest repeats the tests' failures ahead of the file's own, whose heading is untrue once tests ran.
        message = message.partition(_JEST_FILE_ERROR)[2].strip()
    if not message and any(test.outcome is Outcome.FAILED for test in tests):
        return
    message = (
        message or "The file failed outside its tests, as when a hook throws. The report does not say why."
    )
    report.errors.append(RunError(message, None if tests else LOAD_STAGE, path, line_in(path, message)))
    if not by_jest:
        # Vitest says `skipped` of the tests behind a `beforeAll` that threw.
        for test, stated in zip(tests, file["assertionResults"], strict=True):
            if stated["status"] == "skipped":
                test.outcome = test.executions[-1].status = Outcome.INTERRUPTED


def _test(test: _Test, file: str, by_jest: bool) -> TestResult:
    def failed(message: str, duration: float | None = None) -> Execution:
        return Execution(Outcome.FAILED, duration, message or None, line_in(file, message))

    status, duration = test["status"], test.get("duration")
    if duration is not None and duration < 0:
        duration = None
    messages = test.get("failureMessages") or []
    tries = [failed(message) for message in _earlier_failures(test)]
    if status == "failed":
        tries.append(failed(_text(messages), duration))
    elif status == "passed":
        tries.append(Execution(Outcome.PASSED, duration))
    else:
        # Jest's `pending` is a skip. Vitest's is a test that the run did not reach.
        is_cut_off = status == "pending" and not by_jest
        tries.append(Execution(Outcome.INTERRUPTED if is_cut_off else Outcome.SKIPPED, duration))
    names = [*(test.get("ancestorTitles") or ()), test["title"]]
    title = TITLE_SEPARATOR.join(filter(None, map(clean, names)))
    return TestResult(title, tries[-1].status, tries, file, flaky=status == "passed" and len(tries) > 1)


def _earlier_failures(test: _Test) -> list[str]:
    """The message of each try before the last, empty where the runner kept none."""
    if (invocations := test.get("invocations")) is None:
        # Vitest counts no tries, but a test that passed in the end keeps its earlier errors.
        kept = test.get("failureMessages") if test["status"] == "passed" else None
        return [_text([message]) for message in kept or ()]
    retries, reasons = max(invocations - 1, 0), test.get("retryReasons") or []
    # The errors of all tries are in one list, and a try can have several.
    each = -(-len(reasons) // max(retries, 1))
    return [_text(reasons[at * each : (at + 1) * each]) for at in range(retries)]


def _text(messages: Sequence[str | None]) -> str:
    texts = (_VITEST_TIME_OUT.sub("Error: Test timed out.", clean(text or "")).strip() for text in messages)
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _duration(started_at: datetime | None, files: list[_File]) -> float | None:
    if started_at is None:
        return None
    elapsed = max((file.get("endTime") or 0 for file in files), default=0) - started_at.timestamp() * 1000
    return round(elapsed, 3) if elapsed >= 0 else None
