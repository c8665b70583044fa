"""Reads a run's status, counts and failed tests from console text, by the table in `runners`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from ...core.log_records import RunStatus
from ...core.records import TITLE_SEPARATOR, Execution, Outcome, RunError, TestResult
from ..families import LOAD_STAGE
from .lines import prefix_of, shown_lines, without_stamp
from .messages import Messages
from .runners import AMBIGUOUS, COUNT_WORDS, RUNNERS, Kind, Runner

SUMMARIES = (Kind.COUNTS, Kind.GREEN, Kind.RED, Kind.NOTHING)
_SUMMARY_LINES = 12
_COUNTED = {word: name for name, words in COUNT_WORDS.items() for word in words}
_COUNT = re.compile(rf"\b(\d{{1,9}}) ({'|'.join(_COUNTED)})\b")


@dataclass(slots=True, kw_only=True)
class ConsoleResult:
    """What console text shows of a run. Counts are None where no summary gives them."""

    runner: str
    status: RunStatus
    summary: str = ""
    """The runner's own lines that the status rests on."""
    has_summary: bool = False
    """False if the status rests on lines about single tests."""
    has_passes: bool = False
    """Some test is seen to pass, with or without a summary."""
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    tests: list[TestResult] = field(default_factory=list)
    """The failed tests that it names."""
    errors: list[RunError] = field(default_factory=list)


class Hit(NamedTuple):
    """A line that the table knows."""

    at: int
    prefix: str
    runner: Runner
    kind: Kind
    match: re.Match[str]

    @property
    def is_sure(self) -> bool:
        return not re.fullmatch(AMBIGUOUS, self.match[0])


def read_console(text: str) -> ConsoleResult | None:
    """Return what the text shows, with all its summaries added up; None if no runner's line is in it."""
    lines = [without_stamp(line) for line in shown_lines(text)]
    return result_of(lines, list(find_hits(lines)))


def find_hits(lines: Sequence[str]) -> Iterator[Hit]:
    any_line, patterns = _compiled()
    quoting: Runner | None = None
    for at, line in enumerate(lines):
        prefix, text = "", line.strip()
        if not (found := any_line.fullmatch(text)) and (prefix := prefix_of(line)):
            found = any_line.fullmatch(text := line[len(prefix) :].strip())
        if found:
            for runner, kind, pattern in patterns:
                if match := pattern.fullmatch(text):
                    if runner.quotes_summaries or kind is Kind.START:
                        quoting = runner if kind in (Kind.FAILURE, Kind.PASS) else None
                    if not quoting or runner is quoting or runner.name != quoting.name:
                        yield Hit(at, prefix, runner, kind, match)
                    break


def result_of(lines: Sequence[str], hits: Sequence[Hit]) -> ConsoleResult | None:
    by_runner: dict[str, list[Hit]] = {}
    for hit in hits:
        by_runner.setdefault(hit.runner.name, []).append(hit)
    groups = [own for own in by_runner.values() if any(hit.is_sure for hit in own)]
    if not groups:
        return None
    messages = Messages(lines, [hit.at for own in groups for hit in own])
    results = [_read_runner(own, messages) for own in groups]
    # Beside a summary, another runner's stray lines are likely to be what the code under test printed.
    believed = [each for each in results if each.has_summary or each.runner == "turbo"]
    return _combined(believed or results)


@cache
def _compiled() -> tuple[re.Pattern[str], list[tuple[Runner, Kind, re.Pattern[str]]]]:
    """Return one pattern that rejects most lines at once, and each pattern of the table."""
    rows = [(runner, kind, each) for runner in RUNNERS for kind, own in runner.lines.items() for each in own]
    unnamed = (re.sub(r"\(\?P<\w+>", "(?:", each).replace("(?P=title)", r"\w+") for _, _, each in rows)
    return re.compile("|".join(unnamed)), [(runner, kind, re.compile(each)) for runner, kind, each in rows]


def _counts(hits: Sequence[Hit]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for hit in hits:
        for group, value in hit.match.groupdict().items():
            if group == "counts":
                for number, word in _COUNT.findall(value):
                    counts[_COUNTED[word]] += int(number)
            elif value and group != "part":
                counts[group.partition("_")[0]] += int(value[:9])
    counts["passed"] += max(0, counts["total"] - counts["failed"] - counts["skipped"])
    return counts


def _read_runner(hits: Sequence[Hit], messages: Messages) -> ConsoleResult:
    runner = hits[0].runner
    counted = [hit for hit in hits if hit.kind is Kind.COUNTS]
    if runner.has_verdict_line and {hit.match.re.pattern for hit in counted} == {
        runner.lines[Kind.COUNTS][0]
    }:
        counted = []
    counts = _counts(counted)
    kinds = {hit.kind for hit in hits}
    tests, errors = _failures(hits, messages)
    is_cut_off = bool(counted) and any(hit.kind is Kind.FAILURE for hit in hits if hit.at > counted[-1].at)
    if counted and not (counts["failed"] or counts["errors"] or is_cut_off or Kind.RED in kinds):
        tests = []  # they passed on a retry, or are what the code under test printed
    if runner.name == "pytest" and len(tests) == 1 and not tests[0].executions[0].message:
        tests[0].executions[0].message = messages.last_raised() or None
    if runner.counts_errors_as_tests:
        stand_ins = max(counts["errors"], sum(hit.kind is Kind.ERROR for hit in hits))
        counts["failed"] = max(0, counts["failed"] - stand_ins)
    failed = counts["failed"] or len(tests)
    has_passes = counts["passed"] > 0 if counted else Kind.GREEN in kinds
    has_errors = bool(errors or counts["errors"])
    is_broken = Kind.BROKEN in kinds or (Kind.FILE in kinds and runner.name == "jest")
    is_empty = bool(counted) or Kind.NOTHING in kinds

    if failed or Kind.RED in kinds:
        status = RunStatus.FAILED
    elif has_passes:
        # A test that passed on a retry leaves its cross in Playwright's list.
        is_red = has_errors or (is_broken and runner.name != "playwright")
        status = RunStatus.FAILED if is_red else RunStatus.PASSED
    elif has_errors:
        status = RunStatus.FAILED if Kind.PASS in kinds else RunStatus.NOT_RUN
    elif is_empty and (counted or Kind.PASS not in kinds):
        status = RunStatus.NOT_RUN
    else:
        status = RunStatus.FAILED if is_broken else RunStatus.UNKNOWN

    summary = [hit for hit in hits if hit.kind in (*SUMMARIES, Kind.BROKEN) and hit.match[0] != "FAIL"]
    shown = summary or [hit for hit in hits if hit.kind in (Kind.FAILURE, Kind.ERROR)]
    if status is RunStatus.FAILED and len(shown) > _SUMMARY_LINES:
        shown = sorted(shown, key=lambda hit: hit.kind not in (Kind.GREEN, Kind.NOTHING))
    text = "\n".join(hit.match[0].strip("=⎯ ") for hit in shown[-_SUMMARY_LINES:])
    if status is RunStatus.FAILED and not (failed or errors) and Kind.RED not in kinds:
        errors = [RunError(text)]
    return ConsoleResult(
        runner=runner.name,
        status=status,
        summary=text,
        has_summary=not kinds.isdisjoint(SUMMARIES) or (runner.name == "go" and has_errors),
        has_passes=has_passes or Kind.PASS in kinds,
        passed=counts["passed"] if counted else None,
        failed=failed if counted else None,
        skipped=counts["skipped"] if counted else None,
        tests=tests,
        errors=errors,
    )


def _failures(hits: Sequence[Hit], messages: Messages) -> tuple[list[TestResult], list[RunError]]:
    """Return the failed tests and the errors, each once, although runners print them several times."""
    tests: dict[tuple[str | None, ...], TestResult] = {}
    errors: dict[str, RunError] = {}
    files: dict[str, str] = {}
    heading = ""
    titles: set[str] = set()
    bare: set[str] = set()  # errors of which only the heading is shown
    unplaced: list[TestResult] = []
    for hit in hits:
        runner, named = hit.runner, hit.match.groupdict()
        file = (named.get("file") or files.get(hit.prefix, "")).replace("\\", "/") or None
        if hit.kind is Kind.FILE:
            files[hit.prefix] = named["file"]
        elif hit.kind is Kind.ERROR:
            message = (
                messages.compiler_error(hit.at, hit.prefix)
                or named.get("message")
                or messages.below(hit.at, hit.prefix)
                or hit.match[0]
            )
            place = file or named.get("suite") or named.get("part") or message
            if place not in errors or errors[place].message in bare:
                errors[place] = RunError(message, LOAD_STAGE, file)
            bare |= {message} & {hit.match[0]}
        elif hit.kind is Kind.RED and named.get("part"):
            for test in unplaced:
                test.suite = named["part"]
            unplaced = []
        elif hit.kind is Kind.COUNTS:
            heading = hit.match[0]
        elif hit.kind in (Kind.FAILURE, Kind.LISTED):
            name = named["title"]
            if hit.kind is Kind.LISTED:
                message = ""
            elif runner.is_message_above:
                message = messages.above(hit.at, hit.prefix)
                if name in titles and not message:
                    continue  # the list at the end, which names no files
            else:
                message = messages.under_heading(name) or named.get("message") or ""
                if not message and runner.name not in ("pytest", "rspec"):
                    message = messages.below(hit.at, hit.prefix, runner.is_message_next)
            titles.add(name)
            title = name.replace(runner.separator, TITLE_SEPARATOR) if runner.separator else name
            suite, project = named.get("suite"), named.get("project") or ""
            key = (file, suite, project, title)
            if hit.kind is Kind.LISTED and not heading.endswith("failed"):
                tests.pop(key, None)  # flaky or interrupted
                continue
            if key not in tests:
                tests[key] = TestResult(
                    title, Outcome.FAILED, [Execution(Outcome.FAILED)], file, suite, project
                )
                unplaced.append(tests[key])
            tests[key].executions[0].message = message or tests[key].executions[0].message
    # Go fails a test whose subtest failed.
    parents = {(test.file, test.title.rpartition(TITLE_SEPARATOR)[0]) for test in tests.values()}
    distinct = {(error.file, error.message): error for error in errors.values()}
    explained = [error for error in distinct.values() if error.file or error.message not in bare]
    leaves = [test for test in tests.values() if (test.file, test.title) not in parents]
    return leaves, explained or list(errors.values())


def _combined(results: Sequence[ConsoleResult]) -> ConsoleResult:
    """Add up what several runners printed in one call."""
    statuses = {each.status for each in results}
    errors = [error for each in results for error in each.errors]
    if RunStatus.FAILED in statuses or (RunStatus.PASSED in statuses and errors):
        status = RunStatus.FAILED
        if all(each.status is RunStatus.NOT_RUN for each in results if each.runner != "turbo"):
            status = RunStatus.NOT_RUN if len(results) > 1 else status
    else:
        status = next(s for s in (RunStatus.PASSED, RunStatus.NOT_RUN, RunStatus.UNKNOWN) if s in statuses)
    counted = [each for each in results if each.passed is not None]
    return ConsoleResult(
        runner=next((each for each in results if each.status is status), results[0]).runner,
        status=status,
        summary="\n".join(each.summary for each in results if each.summary),
        has_summary=any(each.has_summary for each in results),
        has_passes=any(each.has_passes for each in results),
        passed=sum(each.passed or 0 for each in counted) if counted else None,
        failed=sum(each.failed or 0 for each in counted) if counted else None,
        skipped=sum(each.skipped or 0 for each in counted) if counted else None,
        tests=[test for each in results for test in each.tests],
        errors=errors,
    )
