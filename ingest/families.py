"""Splits a report into one part for each family that it is about."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace

from ..core.playwright_options import selection
from ..core.records import UNASSIGNED, Part, Report, RunError, TestResult
from ..sources.declaring_files import DeclaringFiles
from ..sources.index import SourceIndex
from ..sources.roles import is_spec
from ..sources.spec_paths import (
    family_of_file,
    is_absolute,
    line_in,
    posix,
    python_class,
    under_root,
)

LOAD_STAGE = "load"
"""The stage of an error that a runner reported as a stand-in test, because a file did not load."""

_SCRIPT_IN_TRACE = re.compile(r"(?<![^\s(])(\S+\.[cm]?[jt]sx?):(?:\d|\s)")
_FILTER_ENDING = re.compile(r"(?::\d+){1,2}$|::.*|\$$")


def split_by_family(report: Report, stored_names: Mapping[str, str] | None = None) -> list[Part]:
    """Return a part for each family, at least one, in the report's order. The report is unchanged.

    A recorded spec of a monorepo keeps the name that `stored_names` has for it.
    """
    return _Splitter(report, stored_names or {}).split()


class _Splitter:
    def __init__(self, report: Report, stored_names: Mapping[str, str]) -> None:
        self._report = report
        self._stored_names = stored_names if report.source_origin == "record" else {}
        self._index = SourceIndex(report.sources, report.root_dir)
        self._tests = DeclaringFiles(report.sources).place(report.tests, report.path)
        self._files = {test.file for test in self._tests if test.file}
        self._names = _name_files(self._files)
        self._parts: dict[str, Part] = {}
        self._places: dict[str, tuple[Part, str]] = {}

    def split(self) -> list[Part]:
        report = self._report
        unfiled = [test for test in self._tests if not test.file and not test.stand_in]
        by_title = iter(self._index.keys_by_title(unfiled) if report.sources else ())
        general: list[RunError] = []
        for test in self._tests:
            if test.stand_in:
                self._add_stand_in(test, general)
            else:
                self._add_test(test, None if test.file else next(by_title, None))
        for group in report.unlisted:
            part = self._place(group.file)[0] if group.file else self._part(group.suite or UNASSIGNED)
            if group.failed:
                counts = f"{group.failed:,} of {group.tests:,} tests failed"
                part.errors.append(RunError(f"{counts}. The report lists none: the detail is missing."))
        for error in report.errors:
            if file := self._spec_of(error):
                part, key = self._place(file)
                part.errors.append(replace(error, file=key) if error.file == file else error)
            else:
                general.append(error)
        if not self._parts:
            for file in self._specs_meant():
                self._place(file)
        if not self._parts:
            self._part(UNASSIGNED)
        parts = list(self._parts.values())
        for part in parts:
            part.errors += general
        if report.tags.family and not self._files:
            parts[0].specs = self._specs_of_stated_family(parts[0])
        return parts

    def _specs_of_stated_family(self, part: Part) -> list[str]:
        """Return the captured specs of the family that the report states.

        Sources in the report are all about its family; a folder or a commit holds other families too.
        """
        if self._report.source_origin in ("report", None):
            return self._index.specs or part.specs
        name = part.family.casefold()
        return part.specs or [key for key in self._index.specs if family_of_file(key).casefold() == name]

    def _part(self, family: str) -> Part:
        family = self._report.tags.family or family
        if family not in self._parts:
            self._parts[family] = Part(family, [], [], [])
        return self._parts[family]

    def _place(self, file: str) -> tuple[Part, str]:
        """A file's part and its key in the sources. The name never depends on whether they were captured."""
        if file not in self._places:
            part = self._part(self._stored_names.get(file) or self._names.get(file) or family_of_file(file))
            key = self._index.key_of(file) or file
            if key not in part.specs:
                part.specs.append(key)
            self._places[file] = part, key
        return self._places[file]

    def _add_test(self, test: TestResult, declared_in: str | None) -> None:
        file = test.file or self._file_of_class(test.suite) or declared_in
        if not file and self._report.tags.family and len(self._index.specs) == 1:
            file = self._index.specs[0]
        if not file:
            self._part(test.suite or UNASSIGNED).tests.append(test)
            return
        part, key = self._place(file)
        part.tests.append(test if key == test.file else test.in_file(key))

    def _file_of_class(self, suite: str | None) -> str | None:
        module = python_class(suite) if suite else None
        return module[0] if module else None

    def _add_stand_in(self, test: TestResult, general: list[RunError]) -> None:
        message = "\n\n".join(filter(None, (execution.message for execution in test.executions)))
        error = RunError(message or f"{test.title} did not load", LOAD_STAGE)
        if file := test.file or self._file_of_class(test.suite):
            part, error.file = self._place(file)
            error.line = line_in(file, message)
            part.errors.append(error)
        else:
            (self._part(test.suite).errors if test.suite else general).append(error)

    def _spec_of(self, error: RunError) -> str | None:
        """The spec in which the error lies or, for one thrown in a helper, the spec in its stack trace."""
        if error.file and error.stage == LOAD_STAGE:
            return error.file
        files = [error.file] if error.file else []
        if root := self._report.root_dir:
            files += [under_root(posix(path), root) for path in _SCRIPT_IN_TRACE.findall(error.message)]
        specs = (file for file in files if file in self._files or is_spec(file))
        return next((file for file in specs if "node_modules/" not in file), None)

    def _specs_meant(self) -> list[str]:
        """For a report with no tests: the specs on its command line, else the only one in its sources."""
        captured, command = self._index.specs, self._report.command
        named = []
        filters = selection(command).filters
        for word in filters if "test" in command else command[1:]:
            if word.startswith("-") or not word or "*" in word:
                continue
            path = posix(_FILTER_ENDING.sub("", re.sub(r"\\(?=\.)", "", word)))
            matches = [key for key in captured if word in filters and path in key]
            if len(matches) == 1:
                named += matches
            elif is_spec(path):
                named.append(path)
        meant = named or (captured if len(captured) == 1 else [])
        return [under_root(path, self._report.root_dir) for path in meant]


def _name_files(files: set[str]) -> dict[str, str]:
    """Family names. Absolute paths that would share one are named from the folder at which they part."""
    names = {file: family_of_file(file) for file in files}
    sharing: dict[str, list[str]] = {}
    for file in filter(is_absolute, files):
        sharing.setdefault(names[file], []).append(file)
    for group in sharing.values():
        if len(group) > 1:
            common = posixpath.commonprefix(group).rfind("/") + 1
            names |= {file: family_of_file(file[common:]) for file in group}
    return names
