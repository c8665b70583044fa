"""Reads the reports that a run wrote, and only those."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from ..core.records import Report
from ..core.text import clean
from ..ingest.attach.from_folder import attach_page_snapshots
from ..ingest.files.file_system import Disk, Tree
from ..ingest.files.read_container import UnitReader, group_files
from ..ingest.files.read_document import FileResult, read_document
from ..ingest.formats.playwright.page_snapshots import CONTEXT_FILE, page_snapshot
from ..sources.capture import read_source
from ..sources.spec_paths import line_in
from ..sources.walk import walk
from .runners import libtest

_FileState = tuple[int, int, int, int]


class ReportWatcher:
    """Finds the reports written to a file or folder after this object was created. Changes no file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._before = self._file_states()

    def read(self) -> list[FileResult]:
        """Read the files written since then, even those whose content is the same as before."""
        written = [
            path for path, state in sorted(self._file_states().items()) if self._before.get(path) != state
        ]
        reader = UnitReader(_read, lambda tree, result: attach_page_snapshots(result, tree, _read))
        disk = Disk(uuid4().hex)
        return [reader.read(disk, unit, unit.path == self.path) for unit in group_files(disk, written)]

    def _files(self) -> Iterator[Path]:
        return map(Path, walk(self.path) if self.path.is_dir() else [self.path])

    def _file_states(self) -> dict[Path, _FileState]:
        states = {}
        for path in self._files():
            with suppress(OSError):
                stat = path.stat()
                states[path] = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        return states


def _read(tree: Tree, path: Path, named: bool) -> FileResult:
    if path.suffix == ".record":
        try:
            return FileResult(path, [_read_record(path)])
        except (ValueError, OSError):
            return FileResult(path, refusals=["the runner's report is cut short"])
    if path.suffix == ".libtest":
        return FileResult(path, libtest.read(path))
    result = read_document(path, named=named, tree=tree)
    if not isinstance(tree, Disk):
        return result
    for run in (run for report in result.reports for test in report.tests for run in test.executions):
        context = path.parent / (run.context_path or "")
        if context.name == CONTEXT_FILE and not context.is_symlink():
            run.page_snapshot = run.page_snapshot or page_snapshot(read_source(context) or "")
        run.context_path = None
    return result


def _read_record(path: Path) -> Report:
    """Read the report that the pytest plugin or the Ruby hook wrote."""

    def cleaned(fields: dict[str, Any]) -> dict[str, Any]:
        return {name: clean(value) if isinstance(value, str) else value for name, value in fields.items()}

    report = Report.model_validate(json.loads(path.read_bytes(), object_hook=cleaned))
    for test in report.tests:
        for run in test.executions:
            run.error_line = line_in(test.file, run.message or "")
    return report
