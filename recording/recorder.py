"""Runs a command and turns the run into an attempt."""

import os
import shlex
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.command_line import Selection
from ..core.errors import SettingsError, TruegreenError, UsageError
from ..core.one_run import shard_in
from ..core.records import Report, Tags
from ..core.text import clean
from ..ingest.families import LOAD_STAGE
from ..sources.roles import is_spec
from . import outcome, process
from .attempt_file import write_attempt
from .build_reports import compile_errors, did_not_compile
from .commands import Invocation, find_runner, split_assignments
from .packages import Packages
from .run_reports import RunReports
from .runners import RUNNERS, node, prepare_environment, pytest, selection_of, toolchains
from .runners.model import Launch
from .workspace import Workspace, capture, note_rewritten_snapshots

StoreAttempt = Callable[[Path], list[str]]
"""Loads an attempt file into a store, and returns its refusals."""

_BUILDS = ("cargo", "nextest", "maven", "gradle", "dotnet")
_NO_SELECTION = Selection(False, False, [])


@dataclass
class RecordResult:
    """The outcome of a recorded run, and where its attempt was saved."""

    exit_code: int
    """The command's own; minus the signal's number if one killed it."""
    passed: int = 0
    failed: int = 0
    """Tests, after all their tries."""
    has_report: bool = False
    stored: bool = False
    path: Path | None = None
    """The attempt file, unless it is in the store."""
    remarks: list[str] = field(default_factory=list)
    """What the user should know: a missing report, missing sources, or why storing failed."""


def record(
    command: str | Iterable[str | os.PathLike[str]],
    tags: Tags,
    folder: Path,
    report: Path | None = None,
    store: StoreAttempt | None = None,
    secret_patterns: Sequence[str] = (),
) -> RecordResult:
    """Run the command and save the attempt. Raises TruegreenError only if it could not be started."""
    reports, result = run_tests(command, tags, report)
    save_attempt(reports, result, folder, store, secret_patterns)
    return result


def save_attempt(
    reports: list[Report],
    result: RecordResult,
    folder: Path,
    store: StoreAttempt | None,
    secret_patterns: Sequence[str] = (),
) -> None:
    """Write the attempt file into `folder`, and delete it once `store` has loaded it with no refusal."""
    try:
        result.path = write_attempt(reports, folder, secret_patterns)
    except SettingsError as error:
        # The run is not lost, but it stays out of the folder, which may be uploaded.
        result.path = write_attempt(reports, Path(tempfile.mkdtemp(prefix="truegreen-")))
        result.remarks.append(f"{error}. Until it is ingested, the attempt is not masked by your patterns.")
        return
    except OSError as error:
        result.path = write_attempt(reports, Path(tempfile.gettempdir()), secret_patterns)
        if not store:
            result.remarks.append(f"{folder} cannot be written to: {error.strerror}.")
    if store:
        try:
            problems = store(result.path)
        except (TruegreenError, OSError) as error:
            problems = [str(error)]
        if problems:
            result.remarks.append(f"Storing failed: {problems[0]}")
        else:
            result.path.unlink()
            result.path, result.stored = None, True


def run_tests(
    given: str | Iterable[str | os.PathLike[str]],
    tags: Tags,
    report_path: Path | None,
    folder: Path | None = None,
) -> tuple[list[Report], RecordResult]:
    """Run the command in `folder` (by default the current one), and return its reports and the result.

    The reports carry their sources and tags. Nothing is stored, and no file is left.
    """
    command = shlex.split(given) if isinstance(given, str) else [os.fspath(word) for word in given]
    if not command:
        raise UsageError("name the command that runs the tests, as in: truegreen record -- pytest")
    here = (folder or Path.cwd()).resolve()
    workspace = capture(here)
    packages = Packages(workspace)
    found = find_runner(command, here)
    with tempfile.TemporaryDirectory(prefix="truegreen-", ignore_cleanup_errors=True) as scratch:
        variables, words = split_assignments(command)
        launch = Launch(words, {**os.environ, **variables}, Path(scratch).resolve())
        if report_path is None:
            enable_reporting(launch, found)
        watch = RunReports(launch, found, workspace.root, report_path and here / report_path.expanduser())
        finished = process.run(launch.command, launch.environment, here, packages.note_output)
        files, events = watch.read(workspace.sources), node.read_events(launch)
    note_rewritten_snapshots(workspace)
    refusals = [refusal for file in files for refusal in file.refusals]
    reports = [report for file in files for report in file.reports]
    for report in reports:
        packages.place(report, here)
        outcome.make_relative(report, here)
    reports = outcome.merge_by_family(reports)
    result = RecordResult(finished.exit_code, has_report=bool(reports))
    lost, remarks = packages.unreported(events, finished, here) if report_path is None else ([], [])
    result.remarks += remarks
    if finished.exit_code and not found:
        files_run = {test.file for report in reports for test in report.tests}
        lost += compile_errors(finished.output, workspace.sources, files_run)
    if not reports:
        why = _why_no_report(refusals, report_path)
        hint = "" if refusals or report_path else _what_to_pass(found, events)
        result.remarks.append(f"The command ran, but {why}.{hint}")
        reports = [outcome.error_report(finished, why)]
        if any(error.stage == LOAD_STAGE for error in lost):
            reports[0].errors = []
        elif finished.exit_code and not found and did_not_compile(finished.output):
            reports[0].errors[0].stage = LOAD_STAGE
    elif refusals:
        result.remarks += [f"Refused {refusal}" for refusal in refusals]
        reports[0].errors += outcome.error_report(finished, _why_no_report(refusals, report_path)).errors
    reports[0].errors += lost
    outcome.add_exit_error(reports, finished)
    started = [selection_of(event.runner, event.arguments) for event in events if event.runner]
    selection = found.runner.selection(found.arguments) if found else _NO_SELECTION
    # The gate reads a shard from the command, but cannot see one inside a script.
    arguments = [*(found.arguments if found else ()), *(word for event in events for word in event.arguments)]
    script_shard = None if shard_in(command) else shard_in(arguments)
    names_whole_suite = _contain_every_spec([here / word for word in selection.filters], workspace)
    for report in reports:
        outcome.assign_errors_to_specs(report, selection.filters if found else command[1:], workspace, here)
        if not report.tests:
            packages.place(report, here)
        report.command = [clean(word) for word in command]
        report.shard = report.shard or script_shard
        report.selects_tests |= selection.tests
        report.selects_files |= selection.files
        if found and names_whole_suite:
            others = [word for word in found.arguments if word not in selection.filters]
            report.selects_files = found.runner.selection(others).files
        report.selects_tests |= any(each.tests for each in started)
        report.selects_files |= packages.some_did_not_report() or (
            not names_whole_suite and any(each.files for each in started)
        )
        # A build stops at the first module or binary that fails.
        report.selects_files |= bool(finished.exit_code) and any(each.runner in _BUILDS for each in events)
        report.started_at, report.duration_ms = finished.started_at, finished.duration_ms
        report.commit = workspace.commit or report.commit
        report.ancestry = workspace.ancestry
        given = {name: clean(value) for name, value in tags.model_dump(exclude_none=True).items()}
        report.tags = report.tags.model_copy(
            update={"branch": workspace.branch or report.tags.branch} | given
        )
        if not report.sources:
            report.sources, report.source_origin = workspace.sources | workspace.product, "record"
        result.passed += sum(test.outcome == "passed" for test in report.tests)
        result.failed += sum(test.outcome == "failed" for test in report.tests)
    if any(report.tests and not report.sources for report in reports):
        result.remarks.append("No test sources were captured, so edits cannot be judged.")
    return reports, result


def _contain_every_spec(folders: list[Path], workspace: Workspace) -> bool:
    """Return whether every spec is inside one of the folders.

    If so, `pytest tests` runs the whole suite, and a spec that it no longer finds is gone.
    """
    specs = [workspace.root / path for path in workspace.sources if is_spec(path)]
    if not (folders and specs and all(os.path.isdir(folder) for folder in folders)):  # noqa: PTH112
        return False
    resolved = [folder.resolve() for folder in folders]
    return all(any(spec.is_relative_to(folder) for folder in resolved) for spec in specs)


def enable_reporting(launch: Launch, found: Invocation | None, plugins: Sequence[str] = ()) -> None:
    """Change the launch so that the runner writes a report, and pytest also loads `plugins`."""
    prepare_environment(launch)
    if not found:
        toolchains.prepare(launch)
    if found and found.runner is RUNNERS["pytest"]:
        pytest.request_report(launch, plugins)
    if not (found and launch.added):
        return
    command = launch.command
    # What follows a `--` of the runner's own is no option.
    at = len(command) - len(found.after_dashes) - 1 if found.after_dashes else len(command)
    launch.command = [*command[:at], *["--"] * found.needs_dashes, *launch.added, *command[at:]]


def _what_to_pass(found: Invocation | None, events: list[node.Event]) -> str:
    """Return the likely cause of a missing report, and the way round it."""
    if runner := next((event.runner for event in events if event.runner), None):
        cause = f"{runner.capitalize()} ended before it reported; its output should say why"
    elif found:
        cause = "The runner did not start, or the command dropped the environment that asks it to report"
    else:
        cause = "No supported runner was seen to start"
    return f" {cause}. If the tests did run, have them write JUnit XML or JSON, and pass --report PATH."


def _why_no_report(refusals: list[str], path: Path | None) -> str:
    if refusals:
        return f"its report cannot be read ({refusals[0]})"
    if path is None:
        return "it wrote no report"
    return f"it wrote no report at {clean(str(path))}" + (" (what is there is older)" * path.exists())
