"""Combines a run's reports with its exit status. A run is green only if both say so."""

import posixpath
import re
import signal
from pathlib import Path

from ..core.records import Outcome, Report, RunError, TestResult
from ..ingest.formats import recorded
from ..sources.index import SourceIndex
from ..sources.roles import is_spec
from ..sources.spec_paths import posix, under_root
from .process import ProcessResult
from .workspace import Workspace

_TAIL_LINES = 60
_PATH = re.compile(r"[\w./\\@-]+\.(?:py|[cm]?[jt]sx?|rb)\b")


def merge_by_family(reports: list[Report]) -> list[Report]:
    """Merge the reports of one run into one report for each family."""
    by_family: dict[str | None, Report] = {}
    for report in reports:
        first = by_family.setdefault(report.tags.family, report)
        if first is report:
            continue
        if report.root_dir != first.root_dir and report.root_dir:
            for test in report.tests:
                if test.file and any(test.file == known.file for known in first.tests):
                    test.file = posixpath.join(report.root_dir, test.file)
        _add_tests(first, report.tests)
        first.errors += report.errors
        first.heals += report.heals
        first.unlisted += report.unlisted
        first.selects_tests |= report.selects_tests
        first.selects_files |= report.selects_files
    return list(by_family.values())


def _add_tests(report: Report, tests: list[TestResult]) -> None:
    """Add the tests to the report. One that ran again, as in `pytest || pytest --lf`, gains a try."""
    known = {(test.file, test.suite, test.title, test.project): test for test in report.tests}
    for test in tests:
        if (earlier := known.get((test.file, test.suite, test.title, test.project))) is None:
            report.tests.append(test)
        elif test.outcome in (Outcome.PASSED, Outcome.FAILED):
            earlier.flaky = test.outcome is Outcome.PASSED and (
                earlier.flaky or earlier.outcome is Outcome.FAILED
            )
            earlier.outcome = test.outcome
            earlier.executions += test.executions


def error_report(finished: ProcessResult, why: str) -> Report:
    """Return a report for a run that wrote none.

    Its error is the end of the output or, if the command succeeded or printed nothing, `why`.
    """
    message = f"{_describe_exit(finished)}, and {why}."
    if finished.exit_code == 0:
        return Report(format=recorded.FORMAT, errors=[RunError(message, stage="report")])
    return Report(format=recorded.FORMAT, errors=[RunError(_output_tail(finished) or message)])


def add_exit_error(reports: list[Report], finished: ProcessResult) -> None:
    """Add an error to the reports if the command failed but they list no failure."""
    outcomes = {test.outcome for report in reports for test in report.tests}
    if Outcome.FAILED in outcomes or any(report.errors for report in reports):
        return
    if (finished.interrupted and Outcome.INTERRUPTED in outcomes) or not (
        finished.exit_code or finished.interrupted
    ):
        return
    for report in reports:
        summary = f"{_describe_exit(finished)}, although no test failed." if outcomes else "No tests ran."
        report.errors.append(RunError(f"{summary}\n\n{_output_tail(finished)}".strip()))


def make_relative(report: Report, folder: Path) -> None:
    """Make the report's file paths relative to `folder`.

    Jest and Vitest give absolute paths, which would name families differently on each machine.
    """
    named: list[TestResult | RunError] = [*report.tests, *report.errors]
    inside = folder.as_posix() + "/"
    if report.root_dir is None and any(each.file and each.file.startswith(inside) for each in named):
        report.root_dir = folder.as_posix()
        for each in named:
            each.file = each.file and each.file.removeprefix(inside)


def assign_errors_to_specs(report: Report, filters: list[str], workspace: Workspace, folder: Path) -> None:
    """Assign the errors of a run with no tests to the specs that they, or else the command line, name."""
    if report.tests or any(error.file for error in report.errors):
        return
    root = report.root_dir or folder.as_posix()
    index = SourceIndex(workspace.sources, folder.as_posix())
    text = "\n".join(error.message for error in report.errors)
    in_errors = [index.key_of(posix(path)) for path in _PATH.findall(text) if "node_modules" not in path]
    specs = [key for key in in_errors if key and is_spec(key)]
    if not specs:
        words = [posix(re.sub(r"(?::\d+){1,2}$|::.*", "", word)) for word in filters]
        named = [index.key_of(word) or word for word in words if is_spec(word)]
        specs = named or [key for key in index.specs if any(word in key for word in words)]
    files = [under_root((workspace.root / key).as_posix(), root) for key in dict.fromkeys(specs)]
    if files:
        report.errors = [RunError(e.message, e.stage, file) for e in report.errors for file in files]


def _describe_exit(finished: ProcessResult) -> str:
    if finished.exit_code < 0:
        return f"The command was ended by a signal ({signal.strsignal(-finished.exit_code)})"
    if finished.interrupted:
        return "The command was interrupted"
    return f"The command exited with code {finished.exit_code}"


def _output_tail(finished: ProcessResult) -> str:
    return "\n".join(finished.output.splitlines()[-_TAIL_LINES:]).strip()
