"""Compares the test commands of two versions."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ....sources.roles import is_digest, is_spec, is_test_side
from ..build_config.files import changed_build_file, is_build_file
from ..build_config.settings import is_toolchain
from ..changes import Change, Finding, Kind
from ..model.syntax import Site, UnreadableError
from .options import loosened, new_filters, picked_files
from .runs import CommandFile, Run, programs_of, read_commands
from .scripts import holds_commands, is_ci

_TASK_FILES = ("package.json", "Makefile", "justfile")
# Such a task is for a person at a terminal, and decides nothing.
_BY_HAND = re.compile(r"watch|debug|update|:ui\b|headed|:dev\b|clean")
_PYTEST_OPTIONS = re.compile(r"""^[^#\n]*\bPYTEST_ADDOPTS *[+:]?[=:] *(\\?".*"|'.*'|.*)""", re.MULTILINE)


@dataclass(frozen=True)
class Files:
    """One version of a project."""

    paths: Collection[str]
    read: Callable[[str], str | None]

    def commands(self, path: str) -> CommandFile:
        text = self.read(path) if path in self.paths else None
        return CommandFile((), (), ()) if text is None else read_commands(path, text)

    def runs(self, paths: Iterable[str]) -> Iterator[Run]:
        """Yield the runs of those files that parse."""
        for path in paths:
            try:
                yield from self.commands(path).runs
            except UnreadableError:
                continue

    def resolved(self, run: Run, depth: int = 0) -> list[tuple[str, tuple[str, ...]]]:
        """Return the runners and arguments that a run comes down to, through tasks and shell files."""
        kind, _, name = run.runner.partition(" ")
        inner = list(self.runs([name])) if kind == "file" and holds_commands(name) else []
        if kind == "task":
            folder = "" if is_ci(run.site.file) else posixpath.dirname(run.site.file)
            tasks = self.runs(posixpath.join(folder, each) for each in _TASK_FILES)
            inner = [each for each in tasks if each.script.name == name and each != run]
        if not inner or depth > 3:
            return [(run.runner, run.arguments)]
        found = (pair for each in inner for pair in self.resolved(each, depth + 1))
        return [(runner, (*arguments, *run.arguments)) for runner, arguments in found]


@lru_cache(maxsize=8192)
def steers_tests(path: str) -> bool:
    """Return whether the file holds test commands, or is a build file that can leave tests out."""
    return holds_commands(path) or is_build_file(path)


def commands_in_sources(before: Mapping[str, str], after: Mapping[str, str]) -> Change:
    """Judge the test commands in those files of which both versions hold the text."""
    pairs = ((path, before[path], after[path]) for path in filter(steers_tests, before) if path in after)
    changed = [path for path, old, new in pairs if old != new and not (is_digest(old) or is_digest(new))]
    return changed_commands(changed, Files(before, before.get), Files(after, after.get))


def is_fully_judged(path: str, old: str | None, new: str | None) -> bool:
    """Return whether comparing its commands covers all that an edit of a file can do to a test run."""
    if is_build_file(path):
        return not any(is_digest(text or "") for text in (old, new))
    if old is None or new is None or is_digest(old) or is_digest(new) or not holds_commands(path):
        return False
    if not path.endswith("package.json"):
        return ".mocharc" in path
    try:
        had, has = (json.loads(text.removeprefix("\ufeff")) for text in (old, new))
        return ("mocha" in had) == ("mocha" in has) and all(had.get(k) == has.get(k) for k in ("ava", "tap"))
    except (ValueError, AttributeError, TypeError, RecursionError):
        return False


def changed_commands(changed: Collection[str], old: Files, new: Files) -> Change:
    """Return the findings and doubts on the test commands and build settings in the changed files."""
    paths, doubts = [], []
    for path in sorted(filter(holds_commands, changed)):
        try:
            had = old.commands(path)
        except UnreadableError:
            continue  # It ran no test, so none is lost.
        try:
            known = {script.text for script in had.unparsed}
            unparsed = [script for script in new.commands(path).unparsed if script.text not in known]
        except UnreadableError as error:
            doubts += [f"The new version of {path} {error}."] if had.runs else []
            continue
        names = {run.script.name for run in had.runs}
        if script := next((each for each in unparsed if each.name in names), None):
            doubts.append(f"{path}:{script.line} runs tests with shell code that does not parse.")
        else:
            paths.append(path)
            doubts += _narrowing_variables(path, old, new) if had.runs else []
    comparison = _Comparison(old, new, list(old.runs(paths)), list(new.runs(paths)))
    results = [each for run in comparison.olds if run.counts for each in comparison.judge(run)]
    for path in filter(is_build_file, changed):
        if path in new.paths and (text := new.read(path)) is not None:
            earlier = old.read(path) if path in old.paths else None
            results += changed_build_file(path, earlier, text, comparison.test_side)
    findings = {(f.kind, f.file, f.line or f.before_line): f for f in results if isinstance(f, Finding)}
    doubts += [each for each in results if isinstance(each, str)]
    return Change(tuple(findings.values()), doubts=tuple(dict.fromkeys(doubts)))


def _narrowing_variables(path: str, old: Files, new: Files) -> list[str]:
    """Return a doubt if pytest's variable of options checks less. Which commands it reaches is not read."""
    texts = ((files.read(path) if path in files.paths else None) or "" for files in (old, new))
    had, has = (re.findall(r"[^\s'\"\\]+", " ".join(_PYTEST_OPTIONS.findall(text))) for text in texts)
    is_less = (
        any(loosened("pytest", had, has))
        or new_filters("pytest", had, has)
        or any(word.startswith("--ignore") for word in {*has} - {*had})
    )
    return [f"{path} sets PYTEST_ADDOPTS so that pytest may check less."] if is_less else []


def _place(run: Run) -> tuple[str, str]:
    return run.site.file, run.script.name


def _command(run: Run) -> tuple[str, tuple[str, ...]]:
    return run.runner, run.arguments


@dataclass(frozen=True)
class _Comparison:
    old: Files
    new: Files
    olds: list[Run]
    news: list[Run]

    @cached_property
    def fresh(self) -> list[Run]:
        """The runs that were added, moved or edited."""
        known = {(_place(run), _command(run), run.counts, run.is_fallback) for run in self.olds}
        return [r for r in self.news if (_place(r), _command(r), r.counts, r.is_fallback) not in known]

    @cached_property
    def specs(self) -> list[str]:
        """The test files of both versions. Leaving out a new one loses nothing."""
        return sorted(path for path in self.new.paths if is_spec(path) and path in self.old.paths)

    @cached_property
    def test_side(self) -> list[str]:
        """The tests and helpers of both versions, in any language."""
        return [
            path
            for path in self.new.paths
            if path in self.old.paths and is_test_side(path) and not is_build_file(path)
        ]

    def judge(self, run: Run) -> Iterator[Finding | str]:
        """Yield the findings and doubts on one run of the old version."""
        if not is_ci(run.site.file) and _BY_HAND.search(run.script.name):
            return
        here = [each for each in self.news if _place(each) == _place(run)]
        if same := next((each for each in here if _command(each) == _command(run) and each.counts), None):
            again = next((each for each in here if each.is_fallback and each.runner == run.runner), None)
            if again and again in self.fresh:
                yield _finding(Kind.RETRY_ADDED, run, again.site, "is run again when it fails")
            if same.script.condition and same.script.condition != run.script.condition:
                yield f"{run.site.file}:{same.site.line} may now fail unnoticed, by {same.script.condition}."
            return
        successors = [each for each in self.fresh if each in here] or [
            each for each in self.fresh if is_ci(each.site.file) == is_ci(run.site.file)
        ]
        alike = [each for each in successors if each.runner == run.runner]
        if not is_ci(run.site.file) and not here and self._is_hollow(run):
            yield from self._removed(run)
        elif successors and not any(each.counts for each in alike or successors):
            if not self._runs_elsewhere(run):
                yield from _silenced(run, (alike or successors)[0])
        elif successors:
            yield from self._edited(run, [each for each in alike or successors if each.counts])
        elif not self._runs_elsewhere(run):
            yield from self._removed(run)

    def _edited(self, run: Run, successors: list[Run]) -> Iterator[Finding]:
        now = max(successors, key=lambda each: len({*each.arguments} & {*run.arguments}))
        if now.runner != run.runner and _place(now) != _place(run):
            return
        olds, news = self.old.resolved(run), self.new.resolved(now)
        if now.runner == run.runner:
            # What changed inside a task is found there.
            runner = news[0][0]
            olds, news = [(runner, run.arguments)], [(runner, now.arguments)]
        if len(olds) != 1 or len(news) != 1 or olds[0][0] != news[0][0]:
            return
        (runner, had), (_, has) = olds[0], news[0]
        for kind, effect in loosened(runner, had, has):
            yield _finding(kind, run, now.site, f"now {effect}")
        # What one command leaves out, another new one may run.
        others = [
            arguments
            for each in self.fresh
            if each.counts and each != now and (_place(each) == _place(now) or is_ci(each.site.file))
            for name, arguments in self.new.resolved(each)
            if name == runner
        ]
        filters = new_filters(runner, had, has)
        if filters and all(filters & new_filters(runner, had, each) for each in others):
            named = ", ".join(sorted(" or ".join(sorted(each)) for each in filters))
            yield _finding(Kind.TEST_SKIPPED, run, now.site, f"now runs only the tests that match: {named}")
        elif lost := self._lost_files(runner, had, [has, *others]):
            more = f" and {len(lost) - 1} more" if len(lost) > 1 else ""
            yield _finding(Kind.TEST_SKIPPED, run, now.site, f"now leaves out {min(lost)}{more}")

    def _lost_files(self, runner: str, had: tuple[str, ...], now: list[tuple[str, ...]]) -> set[str]:
        specs = [spec for spec in self.specs if spec.endswith(".py") == (runner in ("pytest", "unittest"))]
        if runner.startswith("file ") or runner in ("tox", "nox") or is_toolchain(runner):
            return set()
        return picked_files(runner, had, specs).difference(*(picked_files(runner, e, specs) for e in now))

    def _runs_elsewhere(self, run: Run) -> bool:
        """Return whether the same task, or any CI job for a run in CI, still runs all that this one did."""
        if is_ci(run.site.file):
            others = list(self.new.runs(sorted(filter(is_ci, self.new.paths))))
        else:
            others = [each for each in self.news if _place(each) == _place(run)]
        left = [pair for each in others if each.counts for pair in self.new.resolved(each)]

        def is_covered(runner: str, had: tuple[str, ...]) -> bool:
            wide = [has for name, has in left if name == runner and not new_filters(runner, had, has)]
            return bool(wide) and not self._lost_files(runner, had, wide)

        return all(is_covered(*pair) for pair in self.old.resolved(run))

    def _is_hollow(self, run: Run) -> bool:
        return any(script.name == run.script.name for script in self.new.commands(run.site.file).scripts)

    def _removed(self, run: Run) -> Iterator[Finding | str]:
        path, name = _place(run)
        had, has = ([s for s in v.commands(path).scripts if s.name == name] for v in (self.old, self.new))
        kind, _, program = run.runner.partition(" ")
        # Calling a task that is gone fails aloud, and a deleted test file is judged as such.
        if not (has or is_ci(path)) or (kind == "file" and program not in self.new.paths):
            return
        named = [word for word in run.arguments if word in self.old.paths]
        if named and not any(word in self.new.paths for word in named):
            return
        added = [script for script in has if script.text not in {each.text for each in had}]
        known = {words for script in had for words in programs_of(script)}
        if unknown := next((script for script in added if programs_of(script) - known), None):
            yield f"{path}:{unknown.line} runs something unknown in place of `{run.site.text}`."
        else:
            site = Site(path, added[0].line, added[0].text.strip()[:300]) if added else None
            yield _finding(Kind.TEST_DELETED, run, site, "is no longer run")


def _silenced(run: Run, now: Run) -> Iterator[Finding]:
    if now.disabled_by:
        yield _finding(Kind.TEST_SKIPPED, run, now.disabled_by, "is switched off")
    else:
        yield _finding(
            Kind.ERROR_SWALLOWED, run, now.ignored_by, "can now fail without failing its script or job"
        )


def _finding(kind: Kind, run: Run, site: Site | None, effect: str) -> Finding:
    return Finding(
        kind=kind,
        test="",
        file=site.file if site else run.site.file,
        line=site.line if site else None,
        before_line=run.site.line if not site or site.file == run.site.file else None,
        before=run.site.text,
        after=site.text if site else "",
        reason=f"The test command {effect}.",
        anchor=f"{run.site.file}:{run.site.line}:{run.script.name}#{kind}",
    )
