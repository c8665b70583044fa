"""Decides whether a shell call is a test run, and how it ended."""

import re

from ...core.log_records import LogRun, RunStatus
from ..console import ConsoleResult, read_console
from ..console.lines import shown_lines
from .commands import Start, read_call
from .events import Command

_MAY_START = re.compile(
    r"\b(?:py\.?test|unittest|jest|vitest|playwright|gotestsum|mvnw?|gradlew?|(?:parallel_)?rspec|ruby|rails|ginkgo"
    r"|mocha|ava|phpunit|pest|ctest"
    r"|bats|nosetests|tox|runtests|p?npm|yarn|bun|mise|make|just|task"
    r"|turbo|nx|lerna|rake|poe|composer|hatch|pdm|pixi"
    r"|cargo|(?:ba|z)?sh|python[\d.]*|node|uv)\b|[ /-]test(?!\S)|(?:^|[;&] ?)\S*/"
)
_DID_NOT_START = re.compile(
    r"command not found|: not found$|No module named|is not recognized as|[Mm]issing script|Script not found"
    r"|No rule to make target|ERR_PNPM_|ERR_MODULE_NOT_FOUND"
    r"|Cannot find (?:module|package)|Command \S+ not found"
    r"|No such file or directory|no such file or directory"
    r"|Failed to spawn|unrecognized arguments|Permission denied"
    r"|^(?:Import|Syntax|Indentation|CAC|Attribute|Name)Error\b"
    r"|^error(?:\[E\d+\]|: could not compile|: unexpected argument|: no )"
    r"|^\S+\.go:\d+:\d+: |error TS\d+|failed to load config|Command failed with exit code \d+: .* install"
    r"|^Traceback \(most recent call last\)|BUILD FAIL(?:URE|ED)|^go: (?!downloading)|error MSB\d+"
    r"|^error: package ID specification|This project is configured to use|^npm error code ENOSPC"
)
_UNFINISHED = re.compile(r"running in background|timed out|Process running with session|[Ii]nterrupted")
_BUILT = re.compile(r"^(?:\[INFO\] )?BUILD SUCCESS(?:FUL in .*)?$")
_FAILED_EXPECTATION = re.compile(r"(?:→|AssertionError:) expected .+ to ")
_PYTEST_PROGRESS = re.compile(r"(?:\S+\.py )?([.sxXFE]+) +\[ *\d+%\]")
_HIDES_FAILURES = re.compile(r"\|\s*(?!tail\b|tee\b)\w| -r ?[^\sfaA]+(?!\S)|--no-summary")
_HIDES_OUTPUT = re.compile(r"(?<!\|)\|(?!\|)|>(?!&)")
_KILLED = 124
"""From this exit code on, the shell or `timeout` is speaking, and not the runner."""


def find_run(command: Command, step: int) -> LogRun | None:
    """Return the run, if the call starts a test runner or tries to."""
    if not _MAY_START.search(command.command):
        return None
    call = read_call(command.command)
    starts = [start for start in call.starts if start.is_sure]
    if not starts and (not call.starts or call.runs_hooks):
        return None
    result = read_console(command.output) if command.output and command.started else None
    if not starts:
        if result is None or not (result.has_summary or _is_maven_test(result, command)):
            return None
        starts = call.starts
    status, why = _status(command, starts, result)
    is_whole = any(not start.filters for start in starts)
    run = LogRun(
        call_id=command.call_id,
        step=step,
        time=command.time,
        command=command.command,
        status=status,
        runner=starts[-1].runner,
        summary=why,
        filters=[] if is_whole else list(dict.fromkeys(each for start in starts for each in start.filters)),
        is_on_other_code=starts[-1].is_stashed,
    )
    if result:
        run.runner = run.runner if result.runner in ("turbo", "rtk") else result.runner
        run.passed, run.failed, run.skipped = result.passed, result.failed, result.skipped
        run.tests, run.errors = result.tests, result.errors
    return run


class StashTracker:
    """Marks the runs between a call that stashes the agent's edits and a later one that restores them."""

    def __init__(self) -> None:
        self._since_stash: list[LogRun] | None = None

    def add(self, command: Command, run: LogRun | None) -> None:
        is_stashed = read_call(command.command).is_stashed if "stash" in command.command else None
        if is_stashed is None or not command.started:
            if run and self._since_stash is not None:
                self._since_stash.append(run)
            return
        if not is_stashed:
            for each in self._since_stash or ():
                each.is_on_other_code = True
        self._since_stash = [] if is_stashed else None

    def note_edit(self) -> None:
        """Forget the stash, since the agent is working on top of it."""
        self._since_stash = None


def _is_maven_test(result: ConsoleResult, command: Command) -> bool:
    """Whether a script's Maven build stopped before its tests."""
    return result.runner == "maven" and bool(result.errors) and ".sh" in command.command


def _status(command: Command, starts: list[Start], result: ConsoleResult | None) -> tuple[RunStatus, str]:
    """Return the status and the lines that it rests on. The exit code counts only where no summary does."""
    if not command.started:
        return RunStatus.NOT_RUN, "the call was refused or cancelled"
    if all(start.only_lists for start in starts):
        return RunStatus.NOT_RUN, "the command only lists or builds tests"
    if command.output is None:
        return RunStatus.UNKNOWN, ""
    is_filtered = bool(_HIDES_OUTPUT.search(command.command))
    if result and result.status is not RunStatus.UNKNOWN:
        # What `tail` leaves of cargo's output is often the summary of a crate with no doc tests.
        is_last_part = result.runner in ("cargo", "go") and not (result.errors or starts[-1].filters)
        if result.status is RunStatus.NOT_RUN and is_filtered and is_last_part:
            return RunStatus.UNKNOWN, result.summary
        if (
            result.status is RunStatus.PASSED
            and result.runner in ("cargo", "go")
            and _is_cut_by_head(command)
        ):
            return RunStatus.UNKNOWN, result.summary
        return result.status, result.summary
    lines = [line.strip() for line in shown_lines(command.output)]
    if any(map(_UNFINISHED.search, lines[:3] + lines[-3:])):
        return RunStatus.UNKNOWN, ""
    is_build = starts[-1].runner in ("maven", "gradle") or (result and result.runner in ("maven", "gradle"))
    if is_build and (built := next(filter(_BUILT.match, lines), None)):
        return RunStatus.PASSED, built
    # A script may print anything and succeed, so its exit code needs some sign that tests ran.
    has_run = is_build or (result.has_passes if result else is_filtered or starts[-1].is_runner)
    if command.exit_code == 0 and has_run and not any(start.is_status_lost for start in starts):
        return RunStatus.PASSED, "no summary; the runner's own exit code was 0"
    if is_filtered and (failure := next(filter(_FAILED_EXPECTATION.match, lines), None)):
        return RunStatus.FAILED, failure
    if len(starts) == 1 and not _HIDES_FAILURES.search(command.command) and (end := _clean_end(lines)):
        return RunStatus.PASSED, end
    if not (result and result.has_passes) and (cause := next(filter(_DID_NOT_START.search, lines), None)):
        return RunStatus.NOT_RUN, cause
    if result is None and not is_filtered and 0 < (command.exit_code or 0) < _KILLED and _is_chained(command):
        return RunStatus.NOT_RUN, "the command ended before the runner printed anything"
    return RunStatus.UNKNOWN, ""


def _is_cut_by_head(command: Command) -> bool:
    """Whether `head` printed all the lines that it may, so that later packages can be missing."""
    head = re.search(r"\| *head(?: +-n)?(?: *-?(\d{1,6}))? *$", command.command)
    return head is not None and len((command.output or "").splitlines()) >= int(head[1] or 10)


def _clean_end(lines: list[str]) -> str | None:
    """Return the last line of a `pytest -qq` that passed: it has no summary, and failures would follow."""
    last = next(filter(None, reversed(lines)), "")
    if not (last.endswith("[100%]") and _PYTEST_PROGRESS.fullmatch(last)):
        return None
    marks = {mark for line in lines if (found := _PYTEST_PROGRESS.fullmatch(line)) for mark in found[1]}
    return last if "." in marks and marks.isdisjoint("FE") else None


def _is_chained(command: Command) -> bool:
    return "&&" in re.sub(r"^cd [^&]+&&", "", command.command) and "truncated" not in (command.output or "")
