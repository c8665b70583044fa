"""Collects the reports of one run from wherever its runners write them, for recording and for proof."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ..core.records import TestResult
from ..ingest.files.read_document import FileResult
from ..sources.declaring_files import DeclaringFiles
from .build_reports import BuildReports, keep_apart
from .commands import Invocation
from .new_reports import ReportWatcher
from .runners.model import Launch


class RunReports:
    """Create it before the command starts: a report that exists by then is never read.

    `root` is the project's top folder, and `stated` the only place to look, if the user names one.
    """

    def __init__(self, launch: Launch, found: Invocation | None, root: Path, stated: Path | None) -> None:
        self._root = root
        self._own = ReportWatcher(stated or launch.reports)
        self._built = None if stated or found else BuildReports(root)

    def read(self, sources: Mapping[str, str]) -> list[FileResult]:
        """Return the reports. A test that names no file gets the key of the source that declares it."""
        files = self._own.read()
        if self._built:
            # JUnit XML that another runner also wrote for the user would count its tests twice.
            known = {(test.suite, test.title) for test in _tests(files)}
            files += [
                file
                for file in self._built.read()
                if not (
                    known and any(test.file or (test.suite, test.title) in known for test in _tests([file]))
                )
            ]
        reports = [report for file in files for report in file.reports]
        declaring = DeclaringFiles(sources)
        for report in reports:
            report.tests = declaring.place(report.tests, report.path)
        if self._built:
            keep_apart(reports, self._root)
        return files


def _tests(files: list[FileResult]) -> Iterator[TestResult]:
    return (test for file in files for report in file.reports for test in report.tests)
