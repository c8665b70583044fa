"""Reads what the pytest-json-report plugin writes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Required

from typing_extensions import TypedDict

from ...core.records import TITLE_SEPARATOR, Execution, Outcome, Report, RunError, TestResult, Unlisted
from ...core.text import clean, error_text
from ...sources.spec_paths import line_in, posix
from ..families import LOAD_STAGE
from ..parse.json import Duration
from ..parse.json_in_log import holds_object, read_object
from ..parse.timestamps import stated_time
from ..parse.unlisted_tests import Count, add_unlisted, has_failed_test

FORMAT = "pytest-json"


class _Crash(TypedDict, total=False):
    message: str | None


class _Stage(TypedDict, total=False):
    outcome: str
    duration: Duration
    crash: _Crash | None
    longrepr: str | None


class _Test(TypedDict, total=False):
    nodeid: Required[str]
    outcome: Required[str]
    setup: _Stage | None
    call: _Stage | None
    teardown: _Stage | None


class _Collector(TypedDict, total=False):
    nodeid: str
    outcome: str
    longrepr: str | None


class _Summary(TypedDict, total=False):
    passed: Count
    xpassed: Count
    rerun: Count
    failed: Count
    error: Count
    skipped: Count
    xfailed: Count
    total: Count
    collected: Count
    deselected: Count


class _Document(TypedDict, total=False):
    created: float | str | None
    duration: Duration
    exitcode: int
    root: str | None
    summary: Required[_Summary]
    collectors: list[_Collector]
    tests: list[_Test]


_MARK = re.compile(rb'"exitcode"\s*:')
_KEYS = (rb'"created"\s*:', rb'"(?:root|nodeid)"\s*:\s*"', rb'"(?:summary|environment)"\s*:\s*\{')
_OUTCOMES = {
    **dict.fromkeys(("passed", "xpassed"), Outcome.PASSED),
    **dict.fromkeys(("failed", "error", "subtests failed"), Outcome.FAILED),
    **dict.fromkeys(("skipped", "xfailed"), Outcome.SKIPPED),
}
_EXITS = {
    2: "pytest was interrupted (exit code 2).",
    3: "pytest stopped with an internal error (exit code 3).",
    4: "pytest was given a wrong command line (exit code 4).",
    5: "No tests found",
}


def recognises(data: bytes) -> bool:
    return holds_object(data, _MARK) and all(re.search(key, data) for key in _KEYS)


def read(data: bytes) -> Iterator[Report]:
    document, report_id = read_object(_Document, data, _MARK, "pytest-json-report")
    summary, seconds = document["summary"], document.get("duration")
    report = Report(
        report_id=report_id,
        format=FORMAT,
        duration_ms=None if seconds is None else round(seconds * 1000, 3),
        # Tests are also left out when `-x` stops the run.
        selects_tests=bool(summary.get("deselected"))
        or summary.get("collected", 0) > summary.get("total", 0),
        root_dir=posix(clean(document.get("root") or "")) or None,
        tests=[_test(test) for test in document.get("tests", ())],
        errors=[
            _unloaded(node) for node in document.get("collectors", ()) if node.get("outcome") == "failed"
        ],
    )
    if ended_at := stated_time(document.get("created"), "created"):
        with suppress(OverflowError):
            report.started_at = ended_at - timedelta(seconds=seconds or 0)
    if not report.tests:
        add_unlisted(report, [_counts(summary)])
    if (code := document.get("exitcode")) and not (has_failed_test(report) or report.errors):
        unexplained = f"pytest exited with code {code} although no test failed. The report does not say why."
        report.errors.append(RunError(_EXITS.get(code, unexplained)))
    yield report


def split_node_id(node_id: str) -> tuple[str, str, str]:
    """A test's file, title and dotted class, as pytest's JUnit XML gives them. Parameters may hold `::`."""
    file, _, rest = node_id.partition("::")
    path, bracket, parameters = rest.partition("[")
    names = [name for name in path.split("::") if name != "()"]  # before pytest 4, a class's instance
    file = posix(file)
    module = ".".join([file.removesuffix(".py").replace("/", "."), *names[:-1]])
    return file, TITLE_SEPARATOR.join(names) + bracket + parameters or file, module


def _test(test: _Test) -> TestResult:
    file, title, module = split_node_id(clean(test["nodeid"]))
    stages = [stage for stage in (test.get("setup"), test.get("call"), test.get("teardown")) if stage]
    outcome = _OUTCOMES.get(test["outcome"]) or _outcome_of(stages)
    if outcome is Outcome.PASSED and test.get("setup") and len(stages) == 1:
        outcome = Outcome.INTERRUPTED  # a test is `passed` until a stage says otherwise
    seconds = [taken for stage in stages if (taken := stage.get("duration")) is not None]
    last = Execution(outcome, round(sum(seconds) * 1000, 3) if seconds else None)
    if outcome is Outcome.FAILED:
        texts = (_text(stage) for stage in stages if stage.get("outcome") not in ("passed", "skipped"))
        last.message = "\n\n".join(filter(None, texts)) or None
        last.error_line = line_in(file, last.message or "")
    # A pass never overwrites `rerun`, and only the last try's stages are kept.
    tries = [Execution(Outcome.FAILED), last] if test["outcome"] == "rerun" else [last]
    flaky = outcome is Outcome.PASSED and len(tries) > 1
    return TestResult(title, outcome, tries, file or None, module or None, flaky=flaky)


def _outcome_of(stages: list[_Stage]) -> Outcome:
    """Work out the outcome from the stages, for a word that a plugin adds, such as `rerun`."""
    outcomes = {stage.get("outcome") for stage in stages}
    if outcomes & {"failed", "rerun"}:
        return Outcome.FAILED
    if "skipped" in outcomes:
        return Outcome.SKIPPED
    return Outcome.PASSED if "passed" in outcomes else Outcome.INTERRUPTED


def _text(stage: _Stage) -> str:
    return error_text((stage.get("crash") or {}).get("message") or "", stage.get("longrepr") or "")


def _unloaded(collector: _Collector) -> RunError:
    file = posix(clean(collector.get("nodeid", "")).partition("::")[0])
    message = error_text("collection failure", collector.get("longrepr") or "")
    if not file.endswith(".py"):  # a folder, whose conftest.py did not load
        return RunError(message, LOAD_STAGE)
    return RunError(message, LOAD_STAGE, file, line_in(file, message))


def _counts(summary: _Summary) -> Unlisted:
    return Unlisted(
        passed=summary.get("passed", 0) + summary.get("xpassed", 0) + summary.get("rerun", 0),
        failed=summary.get("failed", 0) + summary.get("error", 0),
        skipped=summary.get("skipped", 0) + summary.get("xfailed", 0),
        flaky=summary.get("rerun", 0),
    )
