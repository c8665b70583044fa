"""Captures the sources and page snapshots under a report's own folder, if that folder holds one run only."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from ..core.records import Report
from .documents import FileResult, read_document
from .one_run import is_one_run
from .page_snapshots import CONTEXT_FILE, page_snapshot
from .paths import SCRIPT_SUFFIXES
from .sources import may_be_source, read_source, sources_for
from .text import clean
from .walk import walk

MAX_FOLDER_FILES = 100_000
_NEVER_REPORTS = (*SCRIPT_SUFFIXES, ".py", ".md", ".css", ".html", ".map", ".png", ".jpg", ".svg", ".webm")


@dataclass(frozen=True, slots=True)
class _Listing:
    code: tuple[str, ...]
    others: tuple[str, ...]
    contexts: frozenset[str] = frozenset()


def attach_folder_sources(result: FileResult, search_id: str) -> None:
    """Gives the folder's sources to each of the file's reports that has none."""
    folder = result.path.parent
    listing = _list(folder, search_id)
    if all(path.endswith(".json") for path in listing.code) or not _owns_folder(result, search_id):
        return
    for report in result.reports:
        if report.sources or report.source_origin == "record":
            continue
        sources = sources_for(report, listing.code, lambda path: _read(folder, path, search_id))
        if sources:
            report.sources, report.source_origin = sources, "folder"


def attach_page_snapshots(result: FileResult, search_id: str) -> None:
    """Reads the context files that failed tries name. Only files listed under the folder are opened."""
    folder = result.path.parent
    named = [
        (run, run.context_path.replace("\\", "/").split("/"))
        for report in result.reports
        for test in report.tests
        for run in test.executions
        if run.context_path
    ]
    contexts = _list(folder, search_id).contexts if named else None
    if not contexts or not _owns_folder(result, search_id):
        return
    # The test's own folder tells the files apart; what lies above it differs between machines.
    by_test: dict[str, list[str]] = {}
    for path in contexts:
        by_test.setdefault(f"/{path}".split("/")[-2], []).append(path)
    for run, steps in named:
        found = by_test.get(steps[-2], []) if len(steps) > 1 else []
        if len(found) > 1:
            endings = ("/".join(steps[start:]) for start in range(len(steps) - 1))
            found = [ending for ending in endings if ending in contexts][:1]
        if found:
            run.page_snapshot = page_snapshot(read_source(folder / found[0]) or "")


def _owns_folder(result: FileResult, search_id: str) -> bool:
    if result.refusals:
        return False
    folder = result.path.parent
    alone = _list(folder, search_id).others == (result.path.name,)
    return is_one_run(result.reports) if alone else _holds_one_run(folder, search_id)


@lru_cache(maxsize=16)
def _list(folder: Path, search_id: str) -> _Listing:
    start = len(str(folder).rstrip(os.sep)) + 1
    paths = sorted(path[start:].replace(os.sep, "/") for path in islice(walk(folder), MAX_FOLDER_FILES + 1))
    if len(paths) > MAX_FOLDER_FILES:
        return _Listing((), ())
    return _Listing(
        code=tuple(path for path in paths if may_be_source(path) and clean(path) == path),
        others=tuple(path for path in paths if not path.endswith(_NEVER_REPORTS)),
        contexts=frozenset(path for path in paths if path.endswith(CONTEXT_FILE)),
    )


@lru_cache(maxsize=256)
def _read(folder: Path, path: str, search_id: str) -> str | None:
    return read_source(folder / path)


@lru_cache(maxsize=16)
def _holds_one_run(folder: Path, search_id: str) -> bool:
    damaged = []

    def reports() -> Iterator[Report]:
        for path in _list(folder, search_id).others:
            result = read_document(folder / path, named=False)
            if result.recognised:
                damaged.extend(result.refusals)
            yield from result.reports

    # A damaged report may be of another run, and then nobody can say whose sources these are.
    return is_one_run(reports()) and not damaged
