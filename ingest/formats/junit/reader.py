"""Reads JUnit XML. Header counts are unreliable, so they count tests only where there are no cases."""

import math
import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Annotated, TypeVar

from lxml import etree
from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationError

from ....core.errors import ReportError
from ....core.records import Execution, Outcome, Report, RunError, TestResult, Unlisted
from ....core.text import clean, digest, error_text, explain
from ....sources.spec_paths import is_code_file, line_in
from ...parse.timestamps import parse_time
from ...parse.unlisted_tests import add_unlisted
from ...parse.xml import parse_xml, root_name, stated_count
from .dialects import Identity, Suite, identify, identify_unloaded, playwright_tries
from .headers import errors_only_in_headers, mark_reasons_for_skips
from .retries import with_retries_joined

FORMAT = "junit-xml"

_CONTEXT = re.compile(r"\[\[ATTACHMENT\|(.*?(?:-retry(\d{1,4}))?(?:-repeat\d+)?[/\\]error-context\.md)\]\]")
_CONTENT = ("{*}testcase", "{*}testsuite", "{*}testsuites", "{*}failure", "{*}error")
_SKIP_COUNTS = ("skipped", "skips", "skip", "disabled", "ignored")
_OUTPUT_TAGS = frozenset({"system-out", "system-err", "properties"})
_PASSED = Outcome.PASSED  # An enum's members are slow to look up.
_FAILURE_TAGS = ("failure", "error")
_SKIP_TAGS = frozenset({"skipped", "ignored"})
_FAILED = frozenset({"fail", "failed", "failure", "error"})
_NOT_RUN = frozenset(
    {"notrun", "disabled", "skip", "skipped", "ignored", "pending", "suppressed", "untested"}
)
_NO_EXECUTABLE = "Unable to find executable"  # CTest fails the run, and writes the test as a skip.
_UNLOADED = frozenset({"collection failure", "internal error", "Test suite failed to run"})


def _milliseconds(seconds: str) -> float | None:
    """Convert seconds to milliseconds. In `1,200.058` and `0,160`, the last separator is the decimal one."""
    if seconds.strip().lower() in ("", "undefined", "null", "none"):
        return None
    try:
        value = float(re.sub(r"[.,](?=.*[.,])|[\s']|s$", "", seconds).replace(",", ".")) * 1000
    except ValueError:
        raise ValueError(f"{seconds!r:.40} is not a number of seconds") from None
    return round(value, 6) if math.isfinite(value) and value >= 0 else None


def _start(timestamp: str) -> datetime | None:
    """Parse a suite's timestamp. None for 1970, which jest-junit writes where it does not know."""
    moment = parse_time(timestamp) if timestamp.strip() else None
    return moment if moment and moment.year > 1970 else None


_Text = Annotated[str, AfterValidator(lambda text: clean(text).strip())]
_Duration = Annotated[float | None, BeforeValidator(_milliseconds)]


class _SuiteAttributes(BaseModel):
    name: _Text = ""
    file: _Text = ""
    hostname: _Text = ""
    time: _Duration = None
    timestamp: Annotated[datetime | None, BeforeValidator(_start)] = None


class _CaseAttributes(BaseModel):
    name: _Text = ""
    classname: _Text = ""
    file: _Text = ""
    status: str = ""
    result: str = ""
    time: _Duration = None


_Attributes = TypeVar("_Attributes", bound=BaseModel)


def recognises(data: bytes) -> bool:
    return root_name(data) in (b"testsuites", b"testsuite")


def read(data: bytes) -> Iterator[Report]:
    root = parse_xml(data)
    report = Report(report_id=digest(data), format=FORMAT)
    starts, durations, unexplained_skips, counted = [], [], [], []
    spec_file = ""
    files: dict[etree._Element, str | None] = {}
    failed: set[etree._Element] = set()
    by_testng = b"org.testng.reporters" in data[:1024]  # it gives each row of a data provider the same name
    for element in root.iter("{*}testsuites", "{*}testsuite"):
        stated = _attributes(_SuiteAttributes, element)
        if stated.timestamp:
            starts.append(stated.timestamp)
        if stated.time is not None and element.getparent() is root:
            durations.append(stated.time)
        if stated.name == "Root Suite":  # Cypress names the file only here, ahead of the file's suites
            spec_file = stated.file
        cases = list(element.iterchildren("{*}testcase"))
        suite = Suite(
            name=stated.name,
            file=stated.file or _file_around(element) or spec_file,
            hostname=stated.hostname,
            by_playwright=_by_playwright(root, element, cases),
            by_vitest=root.get("name") == "vitest tests",
        )
        first, errors_before = len(report.tests), len(report.errors)
        mark_reasons_for_skips(element)
        for case in cases:
            if passed := _plain_pass(case, suite):
                report.tests.append(passed)
                continue
            test = _add_case(case, suite, report.tests)
            if suite.by_playwright and test.outcome is Outcome.SKIPPED and not _annotated_skip(case):
                unexplained_skips.append(test)
        report.tests[first:] = with_retries_joined(report.tests[first:], element, by_testng)
        _add_suite_failures(element, suite, report)
        if next(element.iterchildren(*_CONTENT), None) is None:
            group = _counts(element, suite)
            if group.failed and element.get("tests") == "0":
                message = f"The suite {suite.name!r} counts errors and no tests: the detail is missing."
                report.errors.append(RunError(message, file=group.file))
            else:
                counted.append(group)
            if group.failed:
                failed.add(element)
        own = report.tests[first:]
        if len(report.errors) > errors_before or any(test.outcome is Outcome.FAILED for test in own):
            failed.add(element)
        own_files = {test.file for test in own}
        files[element] = own_files.pop() if len(own_files) == 1 else None
    report.errors += errors_only_in_headers(files, failed)
    _add_counts(root, counted, report)
    if any(test.outcome is Outcome.FAILED for test in report.tests):
        # After a failure, Playwright writes the tests that it never reached as plain skips.
        for test in unexplained_skips:
            test.outcome = test.executions[-1].status = Outcome.INTERRUPTED
    total = _attributes(_SuiteAttributes, root).time
    report.started_at = min(starts, default=None)
    report.duration_ms = sum(durations) if total is None and durations else total
    yield report


def _attributes(model: type[_Attributes], element: etree._Element) -> _Attributes:
    try:
        return model.model_validate(dict(element.items()))
    except ValidationError as error:
        raise ReportError(f"line {element.sourceline}: {explain(error)}") from None


def _file_around(suite: etree._Element) -> str:
    """The file of an enclosing suite, or the one that WebdriverIO gives as a property."""
    files = [outer.get("file") for outer in suite.iterancestors()]
    for properties in suite.iterchildren("{*}properties"):
        files += [item.get("value") for item in properties.iterfind("{*}property[@name='file']")]
    return clean(next(filter(None, files), ""))


def _by_playwright(root: etree._Element, suite: etree._Element, cases: list[etree._Element]) -> bool:
    """Whether Playwright wrote the suite.

    Only Playwright's `hostname` is a project. Vitest's suites look alike, but its root has no `id`.
    """
    name = suite.get("name", "")
    return (
        root.get("id") is not None
        and is_code_file(name)
        and all(name in case.get("classname", "") for case in cases)
    )


def _annotated_skip(case: etree._Element) -> bool:
    return any(item.get("name") in ("skip", "fixme") for item in case.iter("{*}property"))


def _plain_pass(case: etree._Element, suite: Suite) -> TestResult | None:
    """Read a plain pass, as nearly every case is, without a model. None for a case that says more."""
    get = dict(case.items()).get  # lxml is slow to look an attribute up.
    if get("status") or get("result"):
        return None
    if len(case) and not _OUTPUT_TAGS.issuperset(child.tag for child in case):
        return None
    try:
        duration = round(float(get("time", "")) * 1000, 6)
    except ValueError:
        return None
    if not 0 <= duration < math.inf:
        return None
    title, file, group, project = _identity(get("name", ""), get("classname", ""), get("file", ""), suite)
    return TestResult(title, _PASSED, [Execution(_PASSED, duration)], file, group, project)


@lru_cache(maxsize=16384)
def _identity(name: str, classname: str, file: str, suite: Suite) -> Identity:
    """Identify a case. Cached, since successive runs list the same cases."""
    return identify(clean(name).strip(), clean(classname).strip(), clean(file).strip(), suite)


def _add_case(case: etree._Element, suite: Suite, tests: list[TestResult]) -> TestResult:
    stated = _attributes(_CaseAttributes, case)
    children: dict[str, list[etree._Element]] = {}
    for child in case.iterchildren("{*}*"):
        children.setdefault(child.tag.rpartition("}")[2], []).append(child)
    failures = [failure_element for tag in _FAILURE_TAGS for failure_element in children.get(tag, ())]
    summaries = {note.get("message", "") for note in failures + children.get("skipped", [])}
    stand_in = bool(failures) and (
        not _UNLOADED.isdisjoint({stated.classname, *summaries})
        or "● Test suite failed to run" in (failures[0].text or "")[:80]
        or (suite.by_vitest and stated.name == stated.classname)
    )
    naming = identify_unloaded if stand_in or "collection skipped" in summaries else identify
    identity = naming(stated.name, stated.classname, stated.file, suite)

    def failed(message: str, duration: float | None = None) -> Execution:
        return Execution(Outcome.FAILED, duration, message or None, line_in(identity.file, message))

    retries = [
        failed(_failure_text(retry), _attributes(_CaseAttributes, retry).time)
        for retry in (case.iter("{*}flakyFailure", "{*}flakyError", "{*}rerunFailure", "{*}rerunError"))
    ]
    words = {re.sub(r"[\s_-]", "", word.lower()) for word in (stated.status, stated.result)}
    if _NO_EXECUTABLE in summaries and not failures:
        tries = [failed(_NO_EXECUTABLE, stated.time)]
    elif failures or words & _FAILED:
        messages = _messages(failures, suite)
        tries = [failed(messages[0], stated.time), *(retries or map(failed, messages[1:]))]
    elif children.keys() & _SKIP_TAGS or words & _NOT_RUN:
        tries = [*retries, Execution(Outcome.SKIPPED, stated.time)]
    else:
        tries = [*retries, Execution(Outcome.PASSED, stated.time)]
    if failures or retries:
        _name_contexts(case, tries)
    outcome = tries[-1].status
    flaky = outcome is Outcome.PASSED and bool(retries)
    test = TestResult(
        identity.title, outcome, tries, identity.file, identity.suite, identity.project, flaky, stand_in
    )

    in_teardown = any(re.match("failed on teardown|test teardown failure", text) for text in summaries)
    if in_teardown and tests and (tests[-1].title, tests[-1].suite) == (test.title, test.suite):
        # pytest writes a second case when a test's teardown fails too.
        first = tests[-1].executions[-1]
        first.message = "\n\n".join(filter(None, [first.message, tries[0].message]))
        first.status = tests[-1].outcome = Outcome.FAILED
    else:
        tests.append(test)
    return tests[-1]


def _name_contexts(case: etree._Element, tries: list[Execution]) -> None:
    """Give each failed try the path of its error context.

    Playwright lists the attachments of all tries together; a retry's folder has its number.
    """
    for output in case.iter("{*}system-out"):
        for path, retry in _CONTEXT.findall(output.text or ""):
            number = int(retry or 0)
            if number < len(tries) and tries[number].status is Outcome.FAILED:
                tries[number].context_path = path


def _messages(failures: list[etree._Element], suite: Suite) -> list[str]:
    """One message for each try that the case's failures describe."""
    if suite.by_playwright and len(failures) == 1 and (failures[0].text or "").strip():
        return playwright_tries(clean(failures[0].text or ""))
    return ["\n\n".join(dict.fromkeys(filter(None, map(_failure_text, failures))))]


def _failure_text(failure_element: etree._Element) -> str:
    body = failure_element.findtext("{*}stackTrace") or failure_element.text or ""
    return error_text(failure_element.get("message", ""), body) or clean(failure_element.get("type", ""))


def _add_suite_failures(element: etree._Element, suite: Suite, report: Report) -> None:
    """Add the failures that a suite holds outside any case."""
    messages = [
        _failure_text(failure_element) for failure_element in element.iterchildren("{*}failure", "{*}error")
    ]
    if not messages:
        return
    file = identify_unloaded(suite.name, "", "", suite).file
    if element.find(".//{*}testcase") is None:
        failure = Execution(Outcome.FAILED, message="\n\n".join(messages) or None)
        report.tests.append(
            TestResult(suite.name, Outcome.FAILED, [failure], file, suite.name or None, stand_in=True)
        )
    else:
        report.errors += [RunError(message or "Unknown error", file=file) for message in messages]


def _counts(element: etree._Element, suite: Suite) -> Unlisted:
    """What the header of a suite with nothing in it says."""
    failed = stated_count(element, "failures") + stated_count(element, "errors")
    skipped = max(stated_count(element, name) for name in _SKIP_COUNTS)
    if total := stated_count(element, "tests"):
        failed = min(failed, total)  # WebdriverIO counts a case as a failure and as an error
        skipped = min(skipped, total - failed)
    file = identify_unloaded(suite.name, "", "", suite).file
    name = None if suite.name in ("", "pytest") else suite.name
    return Unlisted(max(total - failed - skipped, 0), failed, skipped, file=file, suite=name)


def _add_counts(root: etree._Element, counted: list[Unlisted], report: Report) -> None:
    by_mocha = root.get("name") == "Mocha Tests" or root.find("{*}testsuite[@name='Root Suite']") is not None
    if by_mocha and (report.tests or stated_count(root, "skipped")):
        # Mocha's suites count their pending tests as if they had passed, and leave them out.
        counted = [group for group in counted if group.failed]
        listed = sum(test.outcome is Outcome.SKIPPED for test in report.tests)
        if (pending := stated_count(root, "skipped") - listed) > 0:
            report.remarks.append(
                f"it leaves out its pending tests ({pending:,}), so a new skip cannot be seen; "
                "set the reporter's includePending option"
            )
    add_unlisted(report, counted)
