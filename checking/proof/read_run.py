"""Turns a run's reports into results by test, with paths relative to the repository."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from ...core.records import Outcome, Report, TestResult
from ...sources.roles import is_spec
from .run_result import TestKey, TestRun
from .tree import Tree

_PATH = re.compile(r"[\w./@+-]+\.[cm]?[jt]sx?\b")
_RUBY_ERROR = re.compile(r"^\S+:\d+:(?:in .*?':)? (.*\(\w*Error\))$", re.MULTILINE)
_RUBY_PLACE = re.compile(r"([^\s:]+\.rb):\d+")
_CONFTEST = re.compile(r"^\w+ while loading conftest '(.+)'\.$", re.MULTILINE)


class Results:
    """What the reports of a command that ran in `folder` of the tree say."""

    def __init__(self, tree: Tree, folder: Path) -> None:
        self._tree, self._folder, self._present = tree, folder, tree.present
        self._files: dict[tuple[str | None, str], str] = {}
        self.tests: dict[TestKey, TestRun] = {}
        self.load_errors: dict[str, str] = {}
        self.errors: list[str] = []
        """The errors that belong to no test file."""
        self.unfinished = 0

    def add(self, reports: Iterable[Report]) -> None:
        for report in reports:
            seen: set[TestKey] = set()
            for test in report.tests:
                self._add_test(test, self._file(report, test.file or ""), seen)
            with_tests = {key.file for key in seen}
            for error in report.errors:
                file = self._file(report, error.file or "")
                if not (with_tests or is_spec(file)):
                    file = self._spec_named_in(error.message) or file
                if file and file not in with_tests and (is_spec(file) or not error.line):
                    self.load_errors[file] = self.text(error.message)
                else:
                    self.errors.append(self.text(error.message))

    def file_named(self, name: str) -> str:
        """Return the file that a tool means by a path; empty if that cannot be told."""
        return self._find("", name)

    def add_conftest_error(self, output: str) -> None:
        """Note a conftest.py that stopped pytest before it could report, for each test file below it."""
        if found := _CONFTEST.search(output):
            self._fail_folder(found[1].rpartition("/")[0], output[found.start() :])

    def add_ruby_error(self, output: str) -> None:
        """Note the test file whose loading stopped Minitest before it could report."""
        if error := _RUBY_ERROR.search(output):
            named = map(self.file_named, _RUBY_PLACE.findall(output, error.start()))
            if spec := next(filter(is_spec, named), None):
                self.load_errors[spec] = error[1]

    def keep(self, files: Collection[str]) -> None:
        """Drop the results of other files, which a command that allows no selection has run."""
        self.tests = {key: run for key, run in self.tests.items() if key.file in files or not key.file}
        self.load_errors = {file: text for file, text in self.load_errors.items() if file in files}

    def text(self, text: str) -> str:
        """Return the text without the scratch folder's path."""
        root = str(self._tree.root)
        return text.replace(f"file://{root}/", "").replace(root + os.sep, "").replace(root, ".")

    def _add_test(self, test: TestResult, file: str, seen: set[TestKey]) -> None:
        failures = [each.message for each in test.executions if each.status is Outcome.FAILED]
        message = self.text(failures[-1] or "") if failures else ""
        if test.stand_in:
            if file:
                self.load_errors[file] = message
            else:
                self._fail_folder(self.text(os.path.normpath(self._folder / test.title)), message)
            return
        if test.outcome is Outcome.INTERRUPTED:
            self.unfinished += 1
            return
        key = TestKey(
            file, test.title if file or not test.suite else f"{test.suite} › {test.title}", test.project
        )
        earlier = self.tests.get(key)
        has_failed = earlier is not None and earlier.status == "failed"
        if test.outcome is Outcome.FAILED:
            self.tests[key] = TestRun("failed", message)
        elif key in seen and has_failed:
            pass  # Of two tests with one title, the failure counts.
        elif test.outcome is Outcome.PASSED:
            self.tests[key] = TestRun("passed", message, test.flaky or has_failed)
        else:
            self.tests.setdefault(key, TestRun("skipped"))
        seen.add(key)

    def _spec_named_in(self, message: str) -> str | None:
        named = (path for path in _PATH.findall(self.text(message)) if path in self._present)
        return next(filter(is_spec, named), None)

    def _fail_folder(self, folder: str, message: str) -> None:
        start = "" if folder in ("", ".") else f"{folder}/"
        specs = [path for path in self._present if path.startswith(start) and path.endswith(".py")]
        self.load_errors |= dict.fromkeys(filter(is_spec, specs), message)
        self.errors.append(message)

    def _file(self, report: Report, name: str) -> str:
        if name and (report.root_dir, name) not in self._files:
            self._files[report.root_dir, name] = self._find(report.root_dir or "", name)
        return self._files.get((report.root_dir, name), "")

    def _find(self, root: str, name: str) -> str:
        for folder in (self._folder / root, self._folder, self._tree.root):
            path = Path(os.path.normpath(folder / name))
            if path.is_relative_to(self._tree.root) and path.is_file():
                return path.relative_to(self._tree.root).as_posix()
        # A report may give paths from a folder that it does not name.
        matches = [path for path in self._present if path.endswith(f"/{name}")]
        return matches[0] if len(matches) == 1 else ""
