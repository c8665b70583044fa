"""Runs the old tests on the new code, and the new tests on the old code, and compares them test by test."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property

from ...signatures.edits.changes import Change
from ...signatures.edits.titles import find_title
from ...signatures.product.words import mentions
from ...sources.file_changes import FileChanges
from ...sources.inline_tests import join_parts
from ..result import Proof
from . import failures
from .bridges import Bridges
from .edits import differ_in_values, edits_for, name_of, replaces_page
from .runs import Run, Runs, TestKey, TestRun
from .sides import Sides, is_mixed

SUITE = TestKey("", "")
"""Stands for all tests, where the command gives only an exit code."""

_MOST_NARROWING_RUNS = 4
_ALIKE = 0.6
_EXAMPLE = re.compile(r"\(doc test(?: \d+)?\)$|\(line \d+\)$")
_DOC_COMMENT = re.compile(r"^[ \t]*//[/!].*", re.MULTILINE)
_BROWSER = re.compile(r"playwright|selenium|cypress|puppeteer|\b(?:page\.goto|cy\.visit)\(")


@dataclass(frozen=True, slots=True)
class Outcome:
    """What the runs showed about one test of the old version."""

    proof: Proof
    successors: tuple[TestKey, ...] = ()
    """The tests that run in its place; none if it no longer runs."""
    failure: str = ""
    """How the old test fails on the new code."""
    cause: str = ""
    """Why it is unproven."""
    files: tuple[str, ...] = ()
    """The files whose edits made it pass, or may have."""
    one_application: bool = False
    """Whether the run on the old code may have faced the new application."""


def results(run: Run) -> Mapping[TestKey, TestRun]:
    """Return the tests of a run, or the suite as one test if there is only an exit code."""
    if run.tests or run.load_errors:
        return run.tests
    return {SUITE: TestRun("failed" if run.exit_code else "passed", run.output)}


def parents(key: TestKey) -> list[TestKey]:
    """Return the tests of which a Go test is a subtest."""
    steps = key.title.split("/") if key.file.endswith(".go") else []
    return [key._replace(title="/".join(steps[:count])) for count in range(1, len(steps))]


class Prover:
    """Makes the extra runs for one change, each only when a test needs it."""

    def __init__(
        self,
        runs: Runs,
        now: Run,
        files: FileChanges,
        sides: Sides,
        change: Change,
        tell: Callable[[str], None],
    ) -> None:
        self._tell = tell
        self._runs, self._files, self._sides, self._change = runs, files, sides, change
        self._now, self._is_built = results(now), now.is_built
        self._bridges = Bridges(files, sides)
        self._old_tests: Mapping[str, str] = {}
        self._old: Mapping[TestKey, TestRun] = {}
        self.not_run: dict[str, str] = {}
        """Why the old version of a test file could not be run. The empty path stands for all."""

    def outcomes(self) -> dict[TestKey, Outcome]:
        """Return an outcome for each old test that ran."""
        self._old = self._run_old_tests()
        found, failed = {}, {}
        for key, test in self._old.items():
            if test.is_flaky:
                found[key] = Outcome(Proof.UNPROVEN, cause="the old test is flaky")
            elif test.status == "passed":
                found[key] = Outcome(Proof.HIDES_NOTHING, self._successors(key))
            elif test.status == "failed" and self._may_need_removed_test(key):
                cause = "it may fail for want of a test that does not compile"
                found[key] = Outcome(Proof.UNPROVEN, cause=cause)
            elif test.status == "failed":
                successors = (*self._successors(key), *self._cases_expecting(key, test.message))
                failed[key] = Outcome(Proof.MADE_GREEN, tuple(dict.fromkeys(successors)), test.message)
        return found | self._on_old_code(failed)

    def confirm(self, accused: Mapping[TestKey, Outcome]) -> dict[TestKey, Outcome]:
        """Run the failures again, and find out which file's edit made each test pass."""
        self._tell("Running the failures again")
        again = self._run(self._sides.tests, (), accused, self._old_tests)
        # A test that needs another file to run first fails in any selection, whatever the edit.
        successors = [each for outcome in accused.values() for each in outcome.successors]
        is_tried = self._sides.product or self._sides.affected is None or not successors
        alone = None if is_tried else self._run((), (), successors, {})
        found = {}
        for key, outcome in accused.items():
            if _failure(again, key) is None:
                cause = again.fault or "the old test is flaky: it failed once, but not when it was run again"
                outcome = replace(outcome, proof=Proof.UNPROVEN, cause=cause)
            elif alone and any(_failure(alone, each) is not None for each in outcome.successors):
                cause = "the new test fails too, when its file runs without the others"
                outcome = replace(outcome, proof=Proof.UNPROVEN, cause=cause)
            found[key] = outcome
        unsure = {key: each for key, each in found.items() if each.proof is Proof.MADE_GREEN}
        unsure = {key: each for key, each in unsure.items() if len(each.files) > 1}
        suspects = sorted({path for each in unsure.values() for path in each.files})
        if len(suspects) <= _MOST_NARROWING_RUNS:
            self._tell("Finding the edit that made them pass")
            undone = {
                path: self._run([path], (), unsure, {p: t for p, t in self._old_tests.items() if p == path})
                for path in suspects
            }
            for key, each in unsure.items():
                needed = tuple(path for path in each.files if _failure(undone[path], key) is not None)
                found[key] = replace(each, files=needed or each.files)
        return found

    def passed_before(self, key: TestKey) -> bool:
        """Return whether an old test that fails now passed in the base."""
        test = None if self._base.fault else results(self._base).get(key)
        return test is not None and test.status == "passed"

    def _run_old_tests(self) -> Mapping[TestKey, TestRun]:
        affected = self._sides.affected
        selection = None if affected is None else [path for path in affected if path in self._files.old.paths]
        if selection == []:
            return {}
        self._old_tests = self._bridges.old_tests_with_new_names()
        self._tell("Running the old tests on the new code")
        run = self._run_files(self._sides.tests, (), selection, self._old_tests)
        if SUITE in self._now and run.tests and self._is_built:
            self._now = {}  # The toolchain does report its tests, so none runs any more.
        self.not_run = {path: failures.gist(error) for path, error in run.load_errors.items()}
        if self._is_built and SUITE in self._now and SUITE in results(run) and not run.fault:
            self.not_run[""] = "the command reported no test"
            return {}
        if run.fault or (SUITE in results(run)) != (SUITE in self._now):
            if run.fault or run.exit_code:
                self.not_run[""] = run.fault or failures.gist(run.output)
            return {}
        return {key: test for key, test in results(run).items() if self._is_telling(key, run)}

    def _may_need_removed_test(self, key: TestKey) -> bool:
        """Return whether a test still runs with no edit, beside old ones that had to be taken out."""
        if key.file not in self.not_run or not self._successors(key):
            return False
        return not any(edits_for(path, [key.title], self._files) for path in self._sides.tests)

    def _is_telling(self, key: TestKey, run: Run) -> bool:
        """Return whether an old test has a result of its own, and ran as it was in the base."""
        if _EXAMPLE.search(key.title):  # It lies in the product's comments, which stayed as they are.
            had, has = (_DOC_COMMENT.findall(text or "") for text in self._files.texts(key.file))
            return had == has
        test = run.tests.get(key)
        if test is None or test.status != "failed" or test.message:
            return True
        return not any(key in parents(each) for each in run.tests)

    def _run(
        self,
        old_tests: Collection[str],
        old_product: Collection[str],
        tests: Iterable[TestKey],
        texts: Mapping[str, str],
    ) -> Run:
        paths = {key.file for key in tests}
        is_selectable = all(path in self._files.old.paths or path in self._files.new.paths for path in paths)
        return self._run_files(old_tests, old_product, sorted(paths) if is_selectable else None, texts)

    def _run_files(
        self,
        old_tests: Collection[str],
        old_product: Collection[str],
        files: Collection[str] | None,
        texts: Mapping[str, str],
    ) -> Run:
        """Run with these paths of each side as in the base. Of a file on both, `texts` gives the tests."""
        texts = dict(texts)
        for path in filter(is_mixed, {*old_tests, *old_product, *texts}):
            old, new = self._files.texts(path)
            if old is not None and new is not None:
                tests = texts.get(path, old if path in old_tests else new)
                texts[path] = join_parts(path, old if path in old_product else new, tests)
        return self._runs.run(list(dict.fromkeys([*old_tests, *old_product])), files, texts)

    @cached_property
    def _base(self) -> Run:
        failed = [key for key, test in self._old.items() if test.status == "failed"]
        self._tell("Running the old tests on the old code")
        return self._run(self._sides.tests, self._sides.product, failed, {})

    def _on_old_code(self, failed: Mapping[TestKey, Outcome]) -> dict[TestKey, Outcome]:
        """Return the outcomes of the old tests that fail, given how their successors do on the old code."""
        found = {key: replace(each, files=self._suspects(key, each)) for key, each in failed.items()}
        successors = {key for each in failed.values() for key in each.successors}
        if not (successors and self._sides.product):
            return found
        self._tell("Running the new tests on the old code")
        run = self._run((), self._sides.product, successors, self._bridges.old_code_with_new_names())
        return {
            key: self._compared(key, each, run) if each.successors else each for key, each in found.items()
        }

    def _compared(self, key: TestKey, outcome: Outcome, run: Run) -> Outcome:
        tests = {} if run.fault else results(run)
        statuses = {tests[each].status if each in tests else None for each in outcome.successors}
        in_browser = bool(_BROWSER.search(self._files.texts(key.file)[0] or ""))
        if statuses == {"passed"}:
            return replace(outcome, one_application=in_browser and not self.passed_before(key))
        if not run.fault and self._failed_alike_before(key, outcome.failure):
            return outcome  # So the new test needs the new code for something else than this failure.
        refusals = [each for new in outcome.successors if (each := _failure(run, new)) is not None]
        # That the old code lacks a name or argument says nothing of a wrong value.
        if refusals and (
            failures.is_mismatch(outcome.failure) or not all(map(failures.is_mismatch, refusals))
        ):
            return replace(outcome, proof=Proof.FOLLOWS_PRODUCT)
        if in_browser and any(replaces_page(edits_for(p, [key.title], self._files)) for p in outcome.files):
            return replace(outcome, one_application=True)
        errors = [*refusals, *(run.load_errors.get(each.file, "") for each in outcome.successors)]
        error = failures.gist(next(filter(None, errors), ""))
        cause = run.fault or f"the new test does not run on the old code{error and f' (`{error}`)'}"
        return replace(outcome, proof=Proof.UNPROVEN, cause=cause)

    def _failed_alike_before(self, key: TestKey, failure: str) -> bool:
        if failures.is_mismatch(failure):
            return False
        before = _failure(self._base, key)
        return before is not None and failures.is_same_failure(before, failure)

    def _suspects(self, key: TestKey, outcome: Outcome) -> tuple[str, ...]:
        """Return the changed files of the test side that may have made a test pass."""
        own = {each.file for each in (key, *outcome.successors)}
        titles = [each.title for each in (key, *outcome.successors)]
        near = [
            path for path in self._sides.tests if path in own or path in self._sides.shared or not key.file
        ]
        edited = [path for path in near if path not in own or edits_for(path, titles, self._files)]
        return tuple(edited or near or self._sides.tests)

    def _successors(self, key: TestKey) -> tuple[TestKey, ...]:
        """Return the tests that pass now in the place of an old one."""
        found: Sequence[TestKey] = [key]
        if key not in self._now:
            fate = self._change.fate_of(key.file or None, key.title)
            file = (fate and fate.new_file) or key.file
            new = [each for each in self._new_tests if each.project == key.project]
            near = [each for each in new if each.file in (file, "")]
            title = fate and fate.new_title
            found = (
                [each for each in near if title and find_title(each.title, [title])]
                or [each for each in near if name_of(each.title) == name_of(key.title)]
                or [each for each in new if each.title == key.title]
                or [each for each in near if differ_in_values(key[:2], each[:2], self._files)]
                or [each for each in near if _are_alike(each.title, key.title)]
            )
        return tuple(each for each in found if self._now[each].status == "passed")

    def _cases_expecting(self, key: TestKey, failure: str) -> list[TestKey]:
        """Return the cases of the same table whose ids hold the value that an old case now gets.

        An id that numbers its row passes to another row when the table grows, so it may not be the same case.
        """
        own, said = _parameters(key.title), failures.gist(failure)
        if not own or key not in self._now:
            return []
        table = key._replace(title=key.title.partition("[")[0])
        return [
            each
            for each, test in self._now.items()
            if test.status == "passed"
            and each._replace(title=each.title.partition("[")[0]) == table
            and any(mentions(said, value) for value in _parameters(each.title) - own)
        ]

    @cached_property
    def _new_tests(self) -> list[TestKey]:
        affected = self._sides.affected
        known = {each for key in self._old for each in (key, *parents(key))}
        new = (key for key in self._now if key not in known)
        return [key for key in new if affected is None or not key.file or key.file in affected]


def _failure(run: Run, key: TestKey) -> str | None:
    test = None if run.fault else results(run).get(key)
    return test.message if test and test.status == "failed" and not test.is_flaky else None


def _parameters(title: str) -> set[str]:
    return set(title.partition("[")[2].removesuffix("]").split("-")) - {""}


def _are_alike(first: str, second: str) -> bool:
    one, other = (name_of(title).removeprefix("test") for title in (first, second))
    return SequenceMatcher(None, one, other).ratio() >= _ALIKE
