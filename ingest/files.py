"""Finds the files that the user pointed at, and reads each into reports with their sources."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from ..core.errors import ReportError
from .documents import FileResult, read_document
from .folder_sources import attach_folder_sources, attach_page_snapshots
from .walk import walk

__all__ = ["Candidate", "FileResult", "find_files", "read_file"]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A file that may be a report."""

    path: Path
    size: int
    named: bool
    """The user named this very file, rather than a folder that holds it."""
    search_id: str = field(default_factory=lambda: uuid4().hex, compare=False, repr=False)
    """What is learnt about a folder is remembered under this id, so a later search sees it afresh."""


def find_files(paths: Iterable[str | os.PathLike[str]]) -> list[Candidate]:
    """Each file once, by absolute path, sorted. Raises ReportError if a path does not exist."""
    search_id = uuid4().hex
    found: dict[Path, Candidate] = {}
    for given in paths:
        try:
            size = Path(given).stat().st_size
        except OSError as error:
            raise ReportError(f"{os.fspath(given)}: {(error.strerror or 'not found').lower()}") from None
        path = Path(given).resolve()
        if not path.is_dir():
            found[path] = Candidate(path, size, True, search_id)
            continue
        for file in map(Path, walk(path)):
            size = 0
            with suppress(OSError):  # reading it will name the cause
                size = file.stat().st_size
            found.setdefault(file, Candidate(file, size, False, search_id))
    return sorted(found.values(), key=lambda candidate: candidate.path.parts)


def read_file(candidate: Candidate) -> FileResult:
    """The file's reports and refusals. Bad input never raises."""
    result = read_document(candidate.path, named=candidate.named)
    if any(not report.sources for report in result.reports):
        attach_folder_sources(result, candidate.search_id)
    attach_page_snapshots(result, candidate.search_id)
    return result
