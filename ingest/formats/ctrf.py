"""Reads the Common Test Report Format, and the ways in which its reporters depart from it."""

import re
from collections.abc import Iterator
from posixpath import basename
from typing import Annotated, Any, Required

from pydantic import AfterValidator, AliasChoices, Field
from typing_extensions import TypedDict

from ...core.records import TITLE_SEPARATOR, Execution, Outcome, Report, Tags, TestResult, Unlisted
from ...core.text import clean, error_text
from ...sources.spec_paths import is_code_file, line_in, posix
from ..parse.json import Duration
from ..parse.json_in_log import holds_object, read_object
from ..parse.timestamps import elapsed_ms, stated_time
from ..parse.unlisted_tests import Count, add_unlisted
from .pytest_json import split_node_id

FORMAT = "ctrf"

_OUTCOMES = {
    **dict.fromkeys(("passed", "flaky"), Outcome.PASSED),
    **dict.fromkeys(("failed", "timedout", "error", "broken"), Outcome.FAILED),
    **dict.fromkeys(("skipped", "pending", "todo"), Outcome.SKIPPED),
    **dict.fromkeys(("other", "interrupted"), Outcome.INTERRUPTED),
}


def _known_status(status: str) -> str:
    if (word := status.strip().lower()) not in _OUTCOMES:
        raise ValueError(f"{status!r:.40} is not passed, failed, skipped, pending or other")
    return word


class _Try(TypedDict, total=False):
    status: Required[Annotated[str, AfterValidator(_known_status)]]
    duration: Duration
    message: str | None
    trace: str | list[str] | None


class _Test(_Try, total=False):
    name: Required[str]
    suite: str | list[str] | None
    filePath: Annotated[str | None, Field(validation_alias=AliasChoices("filePath", "file_path", "filepath"))]
    rawStatus: Any
    start: float | str | None
    browser: str | None
    flaky: bool | None
    retries: Annotated[int | None, Field(le=10_000, validation_alias=AliasChoices("retries", "retry"))]
    retryAttempts: list[_Try] | None


class _Summary(TypedDict, total=False):
    passed: Count | None
    failed: Count | None
    skipped: Count | None
    pending: Count | None
    other: Count | None
    start: float | str | None
    stop: float | str | None


class _Tool(TypedDict, total=False):
    name: str | None


class _Results(TypedDict, total=False):
    tool: _Tool
    summary: _Summary
    tests: Required[list[_Test]]
    environment: dict[str, Any] | None


class _Document(TypedDict):
    results: _Results


_DECLARED = re.compile(rb'"reportFormat"\s*:\s*"CTRF"')
_RESULTS = re.compile(rb'"results"\s*:\s*\{')
_PARTS = (rb'"tool"\s*:\s*\{', rb'"summary"\s*:\s*\{', rb'"tests"\s*:', rb'"(?:passed|failed)"\s*:\s*"?\d')


def recognises(data: bytes) -> bool:
    return holds_object(data, _DECLARED) or (
        holds_object(data, _RESULTS) and all(re.search(part, data) for part in _PARTS)
    )


def read(data: bytes) -> Iterator[Report]:
    document, report_id = read_object(_Document, data, _RESULTS, "CTRF")
    results = document["results"]
    tests, summary = results["tests"], results.get("summary", {})
    environment = results.get("environment") or {}
    tool = (results.get("tool", {}).get("name") or "").lower()
    started_at = stated_time(summary.get("start"), "summary.start") or min(
        filter(None, (stated_time(test.get("start"), "start") for test in tests)), default=None
    )
    report = Report(
        report_id=report_id,
        format=FORMAT,
        started_at=started_at,
        duration_ms=elapsed_ms(started_at, stated_time(summary.get("stop"), "summary.stop")),
        commit=_stated(environment, "commit"),
        tags=Tags(branch=_stated(environment, "branchName")),
    )
    # The same runners' other reports name no browser, so one is named only where it tells tests apart.
    by_browser = len({test.get("browser") for test in tests} - {None, ""}) > 1
    for test in tests:
        result = _identify(test, tool, report)
        if by_browser and not result.project:
            result.project = re.sub(r"\s+\d[\d.]*$", "", clean(test.get("browser") or ""))
        _add_tries(test, tool, result)
        report.tests.append(result)
    if "playwright" in tool and (doubted := next(filter(_passed_and_was_retried, report.tests), None)):
        report.remarks.append(
            f"{doubted.title!r} passed and was still retried. If it is a test.fail() test, it failed; "
            "CTRF does not say, and Playwright's JSON does"
        )
    if not tests:
        skipped = (summary.get("skipped") or 0) + (summary.get("pending") or 0) + (summary.get("other") or 0)
        add_unlisted(report, [Unlisted(summary.get("passed") or 0, summary.get("failed") or 0, skipped)])
    yield report


def _identify(test: _Test, tool: str, report: Report) -> TestResult:
    """The test without its tries, named as the same runner's other reports name it."""
    name, file = clean(test["name"]), posix(clean(test.get("filePath") or ""))
    outcome = Outcome.SKIPPED if test.get("rawStatus") == "todo" else _OUTCOMES[test["status"]]
    if name.partition("::")[0].endswith(".py"):
        file, title, module = split_node_id(name)
        return TestResult(title, outcome, [], file, module)
    stated = test.get("suite") or []
    groups = [clean(group) for group in (stated.split(" > ") if isinstance(stated, str) else stated) if group]
    project = ""
    if (at := _place_of_file(groups, file)) is not None:
        named = posix(groups[at])
        if "playwright" in tool:
            # Its suite is `project > file > groups`, with the file as Playwright's JSON gives it.
            project = groups[0] if at else ""
            if file.endswith("/" + named):
                report.root_dir = report.root_dir or file.removesuffix("/" + named) or None
            file = named
        file, groups = file or named, groups[at + 1 :]
    if groups and "playwright" not in tool:
        name = name.removeprefix(" ".join(groups) + " ").removeprefix(" > ".join(groups) + " > ")
    if file:
        return TestResult(TITLE_SEPARATOR.join([*groups, name]), outcome, [], file, None, project)
    suite = groups[0] if groups else None
    if suite and "." in suite and " " not in suite:  # a class, which JUnit XML keeps out of the title too
        name, groups = name.removeprefix(suite + "."), groups[1:]
    return TestResult(TITLE_SEPARATOR.join([*groups, name]), outcome, [], None, suite)


def _place_of_file(groups: list[str], file: str) -> int | None:
    for at, group in enumerate(groups[:2]):
        is_test_file = is_code_file(group) and (not file or bool(re.search(r"\.(?:spec|test|cy)\.", group)))
        if is_test_file or (file and basename(posix(group)) == basename(file)):
            return at
    return None


def _add_tries(test: _Test, tool: str, result: TestResult) -> None:
    last = _execution(test, result.outcome, result.file)
    listed = test.get("retryAttempts") or []
    earlier = [_execution(run, _OUTCOMES[run["status"]], result.file) for run in listed]
    retries, passed = test.get("retries"), result.outcome is Outcome.PASSED
    if earlier and earlier[-1].status is last.status:
        # The specification's own example lists the last try among the retries. Playwright's never does.
        counted = retries is not None and len(earlier) > retries
        if counted or (passed and "playwright" not in tool):
            own = earlier.pop()
            last.duration_ms = last.duration_ms if own.duration_ms is None else own.duration_ms
    is_flagged = test.get("flaky") or test["status"] == "flaky"
    result.flaky = passed and bool(is_flagged or any(run.status is Outcome.FAILED for run in earlier))
    # Vitest's reporter gives the retries that were allowed, not those that were made.
    if not listed and (result.flaky or (result.outcome is Outcome.FAILED and tool != "vitest")):
        earlier = [Execution(Outcome.FAILED) for _ in range(retries or 0)]
    result.executions = [*earlier, last]


def _passed_and_was_retried(test: TestResult) -> bool:
    return len(test.executions) > 1 and all(run.status is Outcome.PASSED for run in test.executions)


def _execution(run: _Try, outcome: Outcome, file: str | None) -> Execution:
    if outcome is not Outcome.FAILED:
        return Execution(outcome, run.get("duration"))
    trace = run.get("trace") or ""
    message = error_text(run.get("message") or "", trace if isinstance(trace, str) else "\n".join(trace))
    return Execution(outcome, run.get("duration"), message or None, line_in(file, message))


def _stated(environment: dict[str, Any], key: str) -> str | None:
    value = environment.get(key)
    return clean(value) if isinstance(value, str) and value not in ("", "HEAD") else None
