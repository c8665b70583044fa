"""Reads the events of `go test -json`, which gotestsum's `--jsonfile` holds too."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_pascal

from ...core.errors import ReportError
from ...core.records import Execution, Outcome, Report, RunError, TestResult
from ...core.text import CUT_SHORT, clean, digest, explain
from ..parse.json import JOINED
from ..parse.timestamps import elapsed_ms, stated_time

FORMAT = "go-json"

_HEAD_BYTES = 2**18  # The downloads of modules may come first.
_FIELD = rb'"(?:Time|Action|Package|ImportPath|Test|Elapsed|Output|OutputType|FailedBuild)"'
_ACTION = rb'"Action": ?"(?:start|run|output|pass|fail|skip|build-output|build-fail)"'
_EVENT = re.compile(rb"^[ \t]*\{ ?(?=" + _FIELD + rb")[^\n]{0,2000}?" + _ACTION, re.MULTILINE)
_EVENT_START = re.compile(rb"\{ ?" + _FIELD + rb":")
_DOCUMENT = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*(?:"|$)|<[?\w])')
_ENDS = {"pass": Outcome.PASSED, "fail": Outcome.FAILED, "skip": Outcome.SKIPPED}
_PROGRESS = re.compile(
    r"^(?:=== [A-Z]+ .*| *--- (?:PASS|FAIL|SKIP): .*|PASS|FAIL|FAIL\t\S+\t[\d.]+s|exit status \d+)$\n?", re.M
)
_NOT_BUILT = re.compile(r"FAIL\s+(\S+) \[(?:build|setup) failed\]")
_CRASH = re.compile(r"^(?:panic|fatal error): .*", re.MULTILINE | re.DOTALL)


class _Event(BaseModel):
    model_config = ConfigDict(alias_generator=to_pascal, allow_inf_nan=False, defer_build=True)

    action: str
    time: str | None = None
    package: str | None = None
    test: str | None = None
    elapsed: Annotated[float, Field(ge=0)] | None = None
    output: str | None = None
    import_path: str | None = None
    failed_build: str | None = None


@dataclass(slots=True)
class _Try:
    status: Outcome | None = None
    duration_ms: float | None = None
    is_paused: bool = False
    output: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _PackageRun:
    """One start of a package's test binary. Under `-count`, a test has several tries in it."""

    tries: dict[str, list[_Try]] = field(default_factory=dict)
    output: list[str] = field(default_factory=list)


def recognises(data: bytes) -> bool:
    return b'"Action"' in data[:_HEAD_BYTES] and bool(_EVENT.search(data, 0, _HEAD_BYTES))


def read(data: bytes) -> Iterator[Report]:
    stream = _Stream(Report(report_id=digest(data), format=FORMAT))
    lines = data.rstrip().splitlines()
    events = [at for at, line in enumerate(lines) if _EVENT_START.match(line.lstrip())]
    around = (lines[: events[0]], lines[events[-1] + 1 :]) if events else ()
    if any(part and _DOCUMENT.match(part[0]) for part in around):
        raise ReportError(JOINED)
    for number, line in enumerate(lines, 1):
        if not _EVENT_START.match(line.lstrip()):
            stream.add_text(line.decode(errors="replace"))
            continue
        try:
            stream.add(_Event.model_validate_json(line.decode(errors="replace")))
        except ValidationError as error:
            is_cut = number == len(lines) and not line.endswith(b"}")
            raise ReportError(CUT_SHORT if is_cut else f"line {number}: {explain(error)}") from None
    yield stream.finish()


class _Stream:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._running: dict[str, _PackageRun] = {}
        self._tests: dict[tuple[str, str], TestResult] = {}
        self._build_output: dict[str, list[str]] = {}
        self._ended: set[str] = set()
        self._last_built = ""
        self._first_time: str | None = None
        self._last_time: str | None = None

    def add_text(self, line: str) -> None:
        """Take a line that is no event. Before Go 1.24, that is how a build fails."""
        if line.startswith("# "):
            self._last_built = line[2:].partition(" ")[0].removesuffix("_test")
        if failed := _NOT_BUILT.match(line):
            self._running.setdefault(failed[1], _PackageRun()).output.append(line)
            self._end_package(failed[1], Outcome.FAILED, None)
        elif self._last_built:
            self._build_output.setdefault(self._last_built, []).append(line + "\n")

    def add(self, event: _Event) -> None:
        self._first_time, self._last_time = self._first_time or event.time, event.time or self._last_time
        if event.action.startswith("build-"):
            self._build_output.setdefault(event.import_path or "", []).append(event.output or "")
            return
        package = event.package or ""
        if event.action == "start" and package in self._running:
            self._end_package(package, None, None)
        if event.action == "output" and package in self._ended and package not in self._running:
            return  # Output may follow a package's result.
        run = self._running.setdefault(package, _PackageRun())
        if event.test:
            _add_to_test(run.tries.setdefault(event.test, []), event)
        elif event.action in _ENDS:
            self._end_package(package, _ENDS[event.action], event.failed_build)
        else:
            run.output.append(event.output or "")

    def finish(self) -> Report:
        for package in list(self._running):
            self._end_package(package, None, None)
        report = self._report
        # Packages and parallel tests end in another order each time.
        report.tests = [test for _, test in sorted(self._tests.items())]
        report.started_at = stated_time(self._first_time, "Time")
        report.duration_ms = elapsed_ms(report.started_at, stated_time(self._last_time, "Time"))
        if not report.tests and (text := _text([*chain(*self._build_output.values())])):
            report.errors.append(RunError(text))
        return report

    def _end_package(self, package: str, status: Outcome | None, failed_build: str | None) -> None:
        run = self._running.pop(package)
        self._ended.add(package)
        own_output = _text(run.output)
        self._report.selects_tests |= "[no tests to run]" in own_output and not run.tries
        _end_unfinished(run, status, own_output)
        for name, tries in run.tries.items():
            if not name.startswith("Benchmark") or any(each.status is Outcome.FAILED for each in tries):
                self._add_test(package, name, tries)
        has_failed = any(each.status is Outcome.FAILED for tries in run.tries.values() for each in tries)
        if status is None:
            message = "The events end before the package's result."
        elif status is Outcome.FAILED and not has_failed:
            built = self._build_output.get(failed_build or package)
            if built is None and _NOT_BUILT.search(own_output):
                built = self._build_output.get(self._last_built)
            message = f"{_text(built or [])}\n{own_output}".strip() or "The package failed, and no test did."
        else:
            return
        failure = Execution(Outcome.FAILED, message=message)
        name = clean(package)
        self._tests[package, ""] = TestResult(
            name, Outcome.FAILED, [failure], None, name or None, stand_in=True
        )

    def _add_test(self, package: str, name: str, tries: list[_Try]) -> None:
        """Add a test's tries. A later start of its package is a re-run; `-count` clears no failure."""
        executions = [
            Execution(
                each.status or Outcome.INTERRUPTED,
                each.duration_ms,
                (_text(each.output) or None) if each.status is Outcome.FAILED else None,
            )
            for each in sorted(tries, key=lambda each: each.status is Outcome.FAILED)
        ]
        outcome = executions[-1].status
        if (test := self._tests.get((package, name))) is None:
            suite = clean(package) or None
            self._tests[package, name] = TestResult(clean(name), outcome, executions, None, suite)
        elif outcome in (Outcome.PASSED, Outcome.FAILED):
            test.flaky = outcome is Outcome.PASSED and (test.flaky or test.outcome is Outcome.FAILED)
            test.outcome = outcome
            test.executions += executions


def _add_to_test(tries: list[_Try], event: _Event) -> None:
    if event.action == "run" or not tries:
        tries.append(_Try())
    latest = tries[-1]
    if event.action in _ENDS:
        latest.status = _ENDS[event.action]
        latest.duration_ms = None if event.elapsed is None else round(event.elapsed * 1000, 6)
    elif event.action in ("pause", "cont"):
        latest.is_paused = event.action == "pause"
    elif event.output:
        # What a test prints may lack its line end.
        is_glued = latest.output and not latest.output[-1].endswith("\n") and _PROGRESS.match(event.output)
        latest.output.append("\n" * bool(is_glued) + event.output)


def _end_unfinished(run: _PackageRun, status: Outcome | None, own_output: str) -> None:
    """Give a result to the tests that were running when the binary ended, as by a timeout or an exit."""
    tries = [(name, each) for name, listed in run.tries.items() for each in listed]
    unfinished = [(name, each) for name, each in tries if each.status is None]
    failed = [each for _, each in tries if each.status is Outcome.FAILED]
    if status is Outcome.PASSED:
        for _, each in unfinished:
            each.status = Outcome.PASSED
    elif panic := next(filter(None, (_CRASH.search("".join(each.output)) for each in failed)), None):
        # Go prints a subtest's panic under its top-level test.
        if not _text(failed[-1].output):
            failed[-1].output.append(panic[0])
    elif status is Outcome.FAILED:
        # Go puts a crash down to the test that printed last, or to the package.
        texts = [*(_text(each.output) for _, each in unfinished), own_output]
        crash = next((found[0] for found in map(_CRASH.search, texts) if found), "")
        running = [
            each
            for name, each in unfinished
            if not each.is_paused and (not name.startswith("Benchmark") or name == tries[-1][0])
        ]
        for each in running or (failed[-1:] if crash else []):
            each.status = Outcome.FAILED
            if not _CRASH.search("".join(each.output)):
                each.output.append(crash or "The test binary ended during this test.\n")


def _text(output: list[str]) -> str:
    return textwrap.dedent(_PROGRESS.sub("", clean("".join(output)))).strip()
