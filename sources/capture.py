"""Picks, from a project's files, the tests, what they import and the runner's configuration."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.names import MAX_SOURCE_BYTES as MAX_SOURCE_BYTES
from ..core.text import clean_source
from . import roles
from .imports import Resolver, settings_above
from .index import SourceIndex
from .languages import has_inline_tests

if TYPE_CHECKING:
    from ..core.records import Report

MAX_TOTAL_BYTES = 32 * 2**20

Read = Callable[[str], str | None]
"""From a relative path to its text; None if the file is too large or cannot be read."""


def read_source(path: Path) -> str | None:
    """Return a file's text, or None if it is too large or cannot be read."""
    try:
        if path.stat().st_size > MAX_SOURCE_BYTES:
            return None
        return clean_source(path.read_text("utf-8", "replace"))
    except OSError:
        return None


def sources_for(report: "Report", paths: Collection[str], read: Read) -> dict[str, str]:
    """Return the test code among `paths`; nothing if none of the files that the report names is there.

    A folder that is named like build output counts only if the report's tests lie in it.
    """
    files = {test.file for test in report.tests if test.file}
    code = list(filter(roles.may_be_source, paths))
    usual = SourceIndex({path: "" for path in code if not roles.output_folder(path)}, report.root_dir)
    keys = {file: usual.key_of(file) for file in files}
    if unplaced := [file for file, key in keys.items() if key is None]:
        every = SourceIndex(dict.fromkeys(code, ""), report.root_dir)
        keys |= {file: every.key_of(file) for file in unplaced}
    test_files = frozenset(filter(None, keys.values()))
    if files and not test_files:
        return {}
    folders = {None, *map(roles.output_folder, test_files)}
    return select_sources([path for path in paths if roles.output_folder(path) in folders], read, test_files)


def select_sources(paths: Collection[str], read: Read, test_files: Iterable[str] = ()) -> dict[str, str]:
    """Return the text of the test code among `paths`, of which `test_files` are known to be a part.

    Past MAX_TOTAL_BYTES nothing is returned, as a missing file would look deleted.
    """
    starts = {*filter(roles.is_test_code, filter(roles.may_be_source, paths)), *test_files}
    read = cache(read)
    mixed = (path for path in paths if has_inline_tests(path) and roles.may_be_source(path))
    starts.update(path for path in mixed if roles.holds_tests(path, read(path) or ""))
    sources = select_from(frozenset(paths), read, starts, MAX_TOTAL_BYTES)
    if all(path.endswith(".json") for path in sources):
        return {}
    # Build files can switch tests off, but are no test code: proof must not swap them.
    nearby = {path for source in sources for path in settings_above(source)}.intersection(paths)
    builds = ((path, read(path)) for path in sorted(nearby) if not roles.may_be_source(path))
    return sources | {path: text for path, text in builds if text is not None}


def select_from(
    paths: Collection[str], read: Read, files: Iterable[str], max_bytes: float = math.inf
) -> dict[str, str]:
    """Return the text of those `files` that are among `paths`, and of what they import; past the limit, none.

    Imports are followed from test code only, so an application contributes just the modules that tests
    import directly.
    """
    resolver = resolver_for(paths, read)
    starts = {path for path in files if path in paths and roles.may_be_source(path)}
    pending, seen, imported, sources, total = list(starts), set(starts), set[str](), {}, 0
    while pending:
        path = pending.pop()
        if (text := read(path)) is None:
            continue
        sources[path] = text
        if (total := total + len(text)) > max_bytes:
            return {}
        if path in starts or roles.is_test_code(path) or roles.may_import_support(path, text):
            found = resolver.imported_by(path, text)
            pending += found - seen
            seen |= found
            imported |= found
    return {path: text for path, text in sorted(sources.items()) if path in imported or _matters(path, text)}


def resolver_for(paths: Collection[str], read: Read) -> Resolver:
    """Return a resolver over a whole project, which reads only the settings that it needs."""
    return Resolver(_Unread(paths, read))


def digest_unjudged(paths: Iterable[str], read: Read) -> dict[str, str]:
    """Return a digest of each file that may hold or steer tests and is not judged."""
    texts = (
        (path, read(path)) for path in paths if roles.may_be_unjudged(path) and not roles.may_be_source(path)
    )
    parts = ((path, roles.unjudged_part(path, text)) for path, text in texts if text is not None)
    return {path: roles.as_digest(part) for path, part in parts if part is not None}


def _matters(path: str, text: str) -> bool:
    """Return False for a JSON file that holds neither Jest's settings nor the aliases of imports."""
    if not path.endswith(".json") or path.endswith("jest.config.json"):
        return True
    return bool(re.search(r'"(?:jest|paths)"\s*:\s*\{|"baseUrl"', text))


class _Unread(Mapping[str, str]):
    """Sources and JSON files by path, each read only when its text is asked for."""

    def __init__(self, paths: Collection[str], read: Read) -> None:
        self._paths, self._read = paths, read

    def __getitem__(self, path: str) -> str:
        return self._read(path) or ""

    def __contains__(self, path: object) -> bool:
        return path in self._paths and (roles.may_be_source(str(path)) or str(path).endswith(".json"))

    def __iter__(self) -> Iterator[str]:
        return filter(self.__contains__, self._paths)

    def __len__(self) -> int:
        return sum(1 for _ in self)
