"""Runs the user's test command in a scratch tree, with chosen files as they were in the base."""

import math
import os
import re
import shlex
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from ...core.errors import TruegreenError, UsageError
from ...core.text import clean
from ...recording.commands import find_runner, split_assignments
from ...recording.run_reports import RunReports
from ...recording.runners import node
from ...sources.git import Repository
from . import compile_errors
from .environment import Command
from .failures import gist
from .faults import machine_fault, other_code
from .hooks.watch import remove
from .read_run import Results
from .run_result import Run as Run
from .run_result import TestKey as TestKey
from .run_result import TestRun as TestRun
from .toolchains import Toolchains
from .tree import Tree
from .watcher import Watcher, open_watcher

_TAIL_BYTES = 16_384
_MOST_BUILDS = 5
_PANIC = re.compile(r"^(?:panic|fatal error): (?!test timed out)", re.MULTILINE)


class Runs(Protocol):
    def run(
        self,
        old_paths: Collection[str],
        files: Collection[str] | None = None,
        texts: Mapping[str, str] | None = None,
    ) -> Run:
        """Run the new version with `old_paths` as they are in the base (absent if the base lacks them).

        `files`: only these test files, where the command allows a selection; None for the command as given.
        `texts`: by path, what some files hold for this run alone.
        """


@contextmanager
def open_runs(
    repository: Repository,
    base: str,
    head: str | None,
    command: str | Sequence[str],
    *,
    folder: Path | None = None,
    report: str | os.PathLike[str] | None = None,
    time_limit: float | None = None,
) -> Iterator[Runs]:
    """Yield a way to run `command`, as given in `folder`, on `head` or else on the working tree.

    `report` is where the command writes one, from `folder`. `time_limit` is in seconds, for all runs
    together. A command that cannot be started raises TruegreenError.
    """
    words = shlex.split(command) if isinstance(command, str) else [os.fspath(word) for word in command]
    if not words:
        raise UsageError("name the command that runs the tests, as in: truegreen check -- pytest")
    here = (folder or Path.cwd()).expanduser().resolve()
    here = here if here.is_relative_to(repository.root) else repository.root
    with open_watcher() as watcher:

        def prepare() -> tuple[Tree, Command]:
            builds_nothing = find_runner(split_assignments(words)[1], here) is not None
            tree = Tree(repository, base, head, watcher.folder, copies_builds=builds_nothing)
            return tree, Command(words, tree, here)

        yield _ScratchRuns(watcher, prepare, report, time_limit)


class _ScratchRuns:
    def __init__(
        self,
        watcher: Watcher,
        prepare: Callable[[], tuple[Tree, Command]],
        report: str | os.PathLike[str] | None,
        time_limit: float | None,
    ) -> None:
        self._watcher, self._prepare, self._report = watcher, prepare, report
        self._time_limit = math.inf if time_limit is None else time_limit
        self._deadline = time.monotonic() + self._time_limit

    @cached_property
    def _prepared(self) -> tuple[Tree, Command]:
        return self._prepare()

    @cached_property
    def _toolchains(self) -> Toolchains:
        return Toolchains(*self._prepared)

    def run(
        self,
        old_paths: Collection[str],
        files: Collection[str] | None = None,
        texts: Mapping[str, str] | None = None,
    ) -> Run:
        try:
            return self._run(old_paths, files, texts or {}, {})
        except OSError as error:
            raise TruegreenError(f"the scratch tree cannot be made: {error}") from None

    def _run(
        self,
        old_paths: Collection[str],
        files: Collection[str] | None,
        texts: Mapping[str, str],
        broken: dict[str, str],
        builds: int = 1,
        crashed: tuple[str, ...] = (),
    ) -> Run:
        """Run once, and again without whatever kept other tests from running.

        That is the files that are `broken`, the code that did not compile in the earlier `builds`, and
        the Go tests that `crashed`.
        """
        timed_out = f"the time limit of {self._time_limit:g} s ran out"
        if time.monotonic() >= self._deadline:
            return Run(1, {}, {}, "", timed_out)
        tree, command = self._prepared
        tree.reset(old_paths)
        tree.write(texts)
        if files is not None and not tree.present.intersection(files):
            return Run(0, {}, {}, "", None)
        command.folder.mkdir(parents=True, exist_ok=True)
        scratch = self._watcher.folder / "run"
        remove(scratch)
        launch, log = command.launch(scratch, files, broken), scratch / "output"
        is_as_given = not (old_paths or texts) and files is None
        found = find_runner(command.words, command.folder)
        if not found:
            self._toolchains.prepare(launch, files, crashed, is_as_given)
        stated = self._report and command.in_tree(str(Path(self._report).expanduser()))
        watch = RunReports(launch, found, tree.root, command.folder / stated if stated else None)
        seconds = self._deadline - time.monotonic()
        exit_code = self._watcher.run(launch.command, launch.environment, command.folder, log, seconds)
        results = Results(tree, command.folder)
        output = results.text(_tail(log))
        if exit_code is None:
            return Run(1, {}, {}, output, timed_out)
        written = watch.read({} if found else self._toolchains.test_sources())
        results.add(report for file in written for report in file.reports)
        if exit_code and not results.tests:
            results.add_conftest_error(output)
        events = node.read_events(launch)
        runners = {event.runner for event in events}
        self._toolchains.note(events, is_as_given)
        errors = compile_errors.find(log, results) if exit_code and not found else []
        not_compiled = {each.file: each.text for each in reversed(errors)}
        may_retry = errors and not is_as_given and builds < _MOST_BUILDS
        if may_retry and (rest := compile_errors.without_broken_tests(tree, errors)):
            return self._run(old_paths, files, {**texts, **rest}, not_compiled | broken, builds + 1, crashed)
        if exit_code and not (found or results.tests or results.load_errors):
            results.add_ruby_error(output)
        is_playwright = "playwright" in runners
        unloaded = set() if results.tests else results.load_errors.keys() - broken.keys()
        is_ruby = not is_as_given and all(path.endswith(".rb") for path in unloaded)
        if unloaded and (is_playwright or is_ruby):
            # These run nothing if one file does not load.
            return self._run(old_paths, files, texts, broken | results.load_errors)
        is_stopped = is_playwright and not results.tests and bool(results.errors)
        if is_stopped and files is not None and not machine_fault(tree, results.errors, exit_code):
            # Its error does not always say which file that is.
            if len(left := sorted(tree.present.intersection(files) - broken.keys())) > 1:
                return _joined([self._run(old_paths, [file], texts, broken) for file in left])
            results.load_errors, is_stopped = dict.fromkeys(left, results.errors[0]), False
        results.load_errors |= broken
        # A selection may hold no test, which pytest takes for a failure.
        if files is not None and exit_code == 5 and written and not (results.tests or results.load_errors):
            exit_code = 0
        has_results = bool(results.tests or results.load_errors)
        if files is not None:
            results.keep([*files, *broken])
        failures = [each.message for each in results.tests.values() if each.status == "failed"]
        failures += [*results.load_errors.values(), *results.errors]
        fault = machine_fault(tree, failures if has_results or not exit_code else [output], exit_code)
        fault = fault or other_code(tree, launch, {key.file for key in results.tests})
        if refusals := [refusal for file in written for refusal in file.refusals]:
            fault = fault or f"its report cannot be read ({results.text(refusals[0])})"
        elif stated and not written:
            fault = fault or f"it wrote no report at {self._report}"
        if errors and not is_as_given:
            fault = fault or f"the code does not compile (`{gist(errors[0].text)}`)"
        elif errors:
            results.load_errors = not_compiled
        elif not is_as_given:
            fault = fault or self._toolchains.fault(runners, exit_code, results, output)
        if is_stopped:
            fault = fault or f"Playwright ran no test ({results.errors[0].splitlines()[0]})"
        if exit_code < 0:
            fault = fault or f"the command was ended by signal {-exit_code}"
        elif results.unfinished and not results.tests:
            fault = fault or "the runner stopped before any test had finished"
        if exit_code and tree.ignored.too_large:
            output += f"\nToo large to copy into the scratch tree: {', '.join(tree.ignored.too_large)}"
        is_built = not runners.isdisjoint(("go", "cargo", "nextest", "maven", "gradle"))
        run = Run(exit_code or int(bool(broken)), results.tests, results.load_errors, output, fault, is_built)
        # A panic ends the tests of its whole package.
        if not (fault or is_as_given) and (panicked := _panicked(run) - set(crashed)):
            others = self._run(old_paths, files, texts, broken, builds, (*crashed, *sorted(panicked)))
            return replace(run, tests={**others.tests, **run.tests}, fault=others.fault)
        return run


def _panicked(run: Run) -> set[str]:
    failed = (key for key, test in run.tests.items() if _PANIC.search(test.message))
    return {key.title for key in failed if key.file.endswith(".go")}


def _joined(runs: list[Run]) -> Run:
    return Run(
        max(run.exit_code for run in runs),
        {key: result for run in runs for key, result in run.tests.items()},
        {file: message for run in runs for file, message in run.load_errors.items()},
        "\n".join(run.output for run in runs)[-_TAIL_BYTES:],
        next(filter(None, (run.fault for run in runs)), None),
    )


def _tail(log: Path) -> str:
    with log.open("rb") as file:
        start = file.seek(max(0, log.stat().st_size - _TAIL_BYTES))
        text = clean(file.read().decode(errors="replace")).replace("\r", "\n")
    return ((text.partition("\n")[2] or text) if start else text).strip()
