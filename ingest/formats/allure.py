"""Reads an Allure results folder: a file for each try of each test, and containers that hold fixtures."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any, Required

from pydantic import Field
from typing_extensions import TypedDict

from ...core.errors import ReportError
from ...core.ids import hash_int64
from ...core.records import TITLE_SEPARATOR, Execution, Outcome, Report, RunError, TestResult
from ...core.text import clean, digest
from ...sources.spec_paths import is_code_file, line_in, posix, python_class
from ..parse.json import validate

FORMAT = "allure"
RESULT, CONTAINER = "-result.json", "-container.json"
OWN_NAME = re.compile(r"[0-9a-f-]{32,36}-(?:result\.json|container\.json|attachment(?:\..*)?)", re.I)

_PAUSE_AFTER_PASS_MS = 30_000
_PAUSE_AFTER_FAILURE_MS = 300_000
_Epoch = Annotated[float, Field(ge=0, lt=2.5e14)] | None


class _Details(TypedDict, total=False):
    message: str | None
    trace: str | None


class _Pair(TypedDict, total=False):
    name: str | None
    value: Any
    excluded: bool | None
    mode: str | None


class _Item(TypedDict, total=False):
    name: str | None
    status: str | None
    statusDetails: _Details | None
    start: _Epoch
    stop: _Epoch


class Result(_Item, total=False):
    uuid: Required[str]
    historyId: str | None
    fullName: str | None
    titlePath: list[str] | None
    labels: list[_Pair] | None
    parameters: list[_Pair] | None


class Container(TypedDict, total=False):
    uuid: str | None
    children: list[str] | None
    befores: list[_Item] | None
    afters: list[_Item] | None


_OUTCOMES = {
    "passed": Outcome.PASSED,
    "failed": Outcome.FAILED,
    "broken": Outcome.FAILED,
    "skipped": Outcome.SKIPPED,
}
_MARKS = [
    re.compile(mark)
    for mark in (
        rb'"uuid"\s*:\s*"',
        rb'"(?:historyId|testCaseId|fullName|labels|statusDetails|stage)"\s*:',
        rb'"(?:start|stop)"\s*:\s*\d|"historyId"',
    )
]
# These two adapters write the id of a process that lasts for the whole run, and retries within it.
_PROCESS = {"pytest": re.compile(r"(\d+)-"), "playwright": re.compile(r"pid-(\d+)-worker")}


@dataclass(slots=True)
class _Try:
    result: Result
    labels: dict[str, str]
    key: str
    outcome: Outcome
    start: float
    stop: float
    process: str | None


def recognises(data: bytes) -> bool:
    return bool(re.match(rb"\s*\{", data)) and all(mark.search(data) for mark in _MARKS)


def read(data: bytes) -> Iterator[Report]:
    """Read one result file on its own."""
    return reports([parse_result(data)], [])


def parse_result(data: bytes) -> Result:
    result = validate(Result, data, "Allure")
    status = result["status"] = (result.get("status") or "unknown").strip().lower()
    if status not in (*_OUTCOMES, "unknown", "pending", "canceled"):
        raise ReportError(f"not a valid Allure report: {status!r:.40} is not a status")
    return result


def parse_container(data: bytes) -> Container:
    return validate(Container, data, "Allure")


def reports(results: Iterable[Result], containers: list[Container]) -> Iterator[Report]:
    """Yield a report for each run: one, unless the folder was not emptied between runs."""
    distinct = {result["uuid"]: result for result in results}
    tries = sorted(map(_try, distinct.values()), key=lambda t: (t.start, t.stop, t.result["uuid"]))
    fixtures = list(_failed_fixtures(containers))
    runs = _runs(tries)
    for number, run in enumerate(runs):
        until = runs[number + 1][0].start if number + 1 < len(runs) else float("inf")
        since, own = run[0].start if number else 0, {each.result["uuid"] for each in run}
        own_fixtures = [
            (fixture, served)
            for fixture, served in fixtures
            if served & own or (served.isdisjoint(distinct) and since <= (fixture.get("start") or 0) < until)
        ]
        yield _report(run, own_fixtures)


def _try(result: Result) -> _Try:
    labels = {
        pair.get("name") or "": clean(str(pair.get("value") or ""))
        for pair in reversed(result.get("labels") or [])
    }
    named = result.get("fullName") or result.get("name")
    key = result.get("historyId") or (named and repr((named, _parameters(result)))) or result["uuid"]
    pattern = _PROCESS.get(labels.get("framework", ""))
    process = pattern.match(labels.get("thread", "")) if pattern else None
    start = result.get("start") or result.get("stop") or 0
    outcome = _OUTCOMES.get(result.get("status") or "", Outcome.INTERRUPTED)
    where = f"{labels.get('host')}/{process[1]}" if process else None
    return _Try(result, labels, key, outcome, start, max(result.get("stop") or 0, start), where)


def _runs(tries: list[_Try]) -> list[list[_Try]]:
    """Split tries into runs, at the longest pause between two tries of a test that cannot be a retry."""
    pauses: list[float] = []
    busy_until = tries[0].start
    for each in tries:
        pauses.append(each.start - busy_until if busy_until else 0)
        busy_until = max(busy_until, each.stop)
    first_try_of_process = {each.process: at for at, each in reversed(list(enumerate(tries)))}
    cuts, latest = [0], dict[str, int]()
    for at, each in enumerate(tries):
        before = latest.get(each.key, -1)
        latest[each.key] = at
        if before < cuts[-1]:
            continue
        earlier = tries[before]
        # In a container, every run may get the same process id.
        is_new_process = earlier.process and each.process and earlier.process != each.process
        between = range(before + 1, at + 1)
        starts = (
            [place for place in first_try_of_process.values() if place in between] if is_new_process else []
        )
        cut = max(starts or between, key=pauses.__getitem__)
        enough = _PAUSE_AFTER_PASS_MS if earlier.outcome is Outcome.PASSED else _PAUSE_AFTER_FAILURE_MS
        if pauses[cut] >= (0 if is_new_process else enough):
            cuts.append(cut)
    return [tries[start:end] for start, end in zip(cuts, [*cuts[1:], len(tries)], strict=True)]


def _failed_fixtures(containers: list[Container]) -> Iterator[tuple[_Item, set[str]]]:
    """Yield each failed fixture with the results that it served, through any nested containers."""
    children = {container.get("uuid"): container.get("children") or [] for container in containers}
    for container in containers:
        for fixture in (*(container.get("befores") or ()), *(container.get("afters") or ())):
            if _OUTCOMES.get((fixture.get("status") or "").lower()) is Outcome.FAILED:
                served: set[str] = set()
                pending = list(container.get("children") or ())
                while pending:
                    if (child := pending.pop()) not in served:
                        served.add(child)
                        pending += children.get(child, ())
                yield fixture, served


def _report(run: list[_Try], fixtures: list[tuple[_Item, set[str]]]) -> Report:
    by_test: dict[str, list[_Try]] = {}
    for each in run:
        by_test.setdefault(each.key, []).append(each)
    tests = {key: _test(tries) for key, tries in by_test.items()}
    titles = Counter((test.file, test.suite, test.title, test.project) for test in tests.values())
    for key, test in tests.items():
        values = _parameters(by_test[key][-1].result)
        if values and titles[test.file, test.suite, test.title, test.project] > 1:
            test.title += f" [{', '.join(values)}]"
    test_of = {each.result["uuid"]: tests[each.key] for each in run}
    errors = []
    for fixture, served in fixtures:
        affected = [test_of[uuid] for uuid in sorted(served) if uuid in test_of]
        # Most adapters fail the test too, and then the fixture's error is told already.
        if not any(test.outcome is Outcome.FAILED or test.flaky for test in affected):
            message = _message(fixture) or f"The fixture {clean(fixture.get('name') or '')} failed"
            errors += [RunError(message, file=f) for f in dict.fromkeys(t.file for t in affected) or [None]]
    start = min((each.start for each in run if each.start), default=None)
    uuids = sorted(test_of)
    return Report(
        report_id=digest("/".join([FORMAT, *uuids, str(len(errors))]).encode()),
        format=FORMAT,
        started_at=None if start is None else datetime.fromtimestamp(start / 1000, UTC),
        duration_ms=None if start is None else max(each.stop for each in run) - start,
        tests=list(tests.values()),
        errors=errors,
        pieces=[*map(hash_int64, uuids), *(hash_int64(uuids[0], error.message) for error in errors)],
    )


def _test(tries: list[_Try]) -> TestResult:
    last = tries[-1]
    file, suite, title, project = _names(last.result, last.labels)
    runs = []
    for each in tries:
        timed = each.result.get("start") and each.result.get("stop")
        message = _message(each.result) if each.outcome in (Outcome.FAILED, Outcome.INTERRUPTED) else None
        duration = each.stop - each.start if timed else None
        runs.append(Execution(each.outcome, duration, message, line_in(file, message or "")))
    flaky = last.outcome is Outcome.PASSED and any(each.outcome is Outcome.FAILED for each in tries)
    return TestResult(title, last.outcome, runs, file, suite, project, flaky)


def _names(result: Result, labels: dict[str, str]) -> tuple[str | None, str | None, str, str]:
    """File, suite, title and project, as the runner's own report would give them."""
    full = clean(result.get("fullName") or "")
    name = clean(result.get("name") or "") or full or "(unnamed)"
    holder, _, function = full.partition("#")
    if labels.get("framework") == "pytest" and (module := python_class(holder, surely_python=True)):
        if function and not name.startswith(function):  # a display title, which the source does not declare
            name = function
        return module[0], None, TITLE_SEPARATOR.join([*module[1], name]), ""
    steps, project = [clean(step) for step in result.get("titlePath") or ()], ""
    if labels.get("framework", "").lower() == "playwright":
        if len(stated := labels.get("titlePath", "").split(" > ")) > 2:
            project, steps = stated[1], stated[2:]
        pairs = result.get("parameters") or ()
        project = next((clean(str(p.get("value"))) for p in pairs if p.get("name") == "Project"), project)
    if not labels.get("testClass"):
        for at, step in enumerate(steps):
            if is_code_file(step):
                file = posix("/".join(steps[: at + 1]))
                return file, None, TITLE_SEPARATOR.join([*steps[at + 1 :], name]), project
        if is_code_file(file := re.split(f"#|:\\d|{TITLE_SEPARATOR}", full)[0]) and file != full:
            levels = (labels.get(level, "") for level in ("parentSuite", "suite", "subSuite"))
            groups = [g for g in levels if g and g != project and not is_code_file(g)]
            title = TITLE_SEPARATOR.join([*groups, name]).replace(" > ", TITLE_SEPARATOR)
            return posix(file), None, title, project
    suites = (labels.get(label) for label in ("testClass", "suite", "feature", "package", "parentSuite"))
    return None, next(filter(None, suites), None) or full.rpartition(".")[0] or None, name, project


def _parameters(result: Result) -> list[str]:
    return [
        clean(f"{pair.get('name')}={pair.get('value')}")
        for pair in result.get("parameters") or ()
        if not pair.get("excluded") and pair.get("mode") not in ("masked", "hidden")
    ]


def _message(item: _Item) -> str | None:
    details = item.get("statusDetails") or {}
    message, trace = (clean(text or "").strip() for text in (details.get("message"), details.get("trace")))
    if message and (at := trace.find(message)) >= 0:
        # Playwright's adapter puts a code frame first.
        return trace[at:] if "\n" in trace[:at] and " | " in trace[:at] else trace
    return "\n\n".join(filter(None, (message, trace))) or None
