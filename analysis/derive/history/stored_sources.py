"""Captured sources, read from the store as they are needed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from sys import intern
from typing import TypeVar, cast

from ....core.ids import hash_int64
from ....signatures.edits import code_digest, related_files
from ....signatures.edits.snapshot_files import snapshots_of
from ....sources.imports import Resolver, Sources
from ....sources.product_notes import FOLDER
from ....sources.roles import is_snapshot_file
from .source_rows import CopiedSources, StoredSources

_TEXTS_AT_ONCE = 64
_CHARACTERS_IN_MEMORY = 64_000_000

_Result = TypeVar("_Result")


@dataclass(slots=True)
class _Layout:
    """What source sets with the same paths and import aliases share, since imports lead to the same files."""

    snapshot_files: list[str]
    resolver: Resolver | None = None
    latest: dict[tuple[str, ...], tuple[list[str], list[int], int]] = field(default_factory=dict)
    """By the specs: the files that they last depended on, their source ids, and the version of those."""


class SourceSet(Sources):
    """The sources of one run, by path."""

    def __init__(
        self,
        source_set_id: int,
        source_ids: dict[str, int],
        note_ids: dict[str, int],
        layout: _Layout,
        library: "SourceLibrary",
    ) -> None:
        self.source_set_id = source_set_id
        self.note_ids = note_ids
        """The source ids of the notes on the product, which are no files of the project."""
        self._source_ids = source_ids
        self._layout = layout
        self._library = library
        self._versions: dict[tuple[str, ...], int] = {}
        self._doubts: dict[int, list[str]] = {}
        self.memo: dict[int, object] = {}
        """The product change since each earlier set, by its `id`. All of a run's families share it."""
        self.resolver = layout.resolver = layout.resolver or Resolver(self)

    def __getitem__(self, path: str) -> str:
        return self._library.text(path, self._source_ids[path])

    def __contains__(self, path: object) -> bool:
        return path in self._source_ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._source_ids)

    def __len__(self) -> int:
        return len(self._source_ids)

    def apply(self, function: Callable[[str, str], _Result], path: str) -> _Result:
        key, results = (function, path, self._source_ids[path]), self._library.results
        if key not in results:
            results[key] = function(path, self[path])
        return cast(_Result, results[key])

    def note(self, key: str) -> str | None:
        return self._library.text(key, self.note_ids[key]) if key in self.note_ids else None

    def edited_since(self, earlier: "SourceSet") -> list[str]:
        """Return the paths that both sets have, with different texts."""
        return [path for path, had in earlier._source_ids.items() if self._source_ids.get(path, had) != had]

    def version(self, specs: tuple[str, ...]) -> int:
        """Hash the specs and all that they depend on."""
        if specs not in self._versions:
            files, source_ids, version = self._layout.latest.get(specs, ([], None, 0))
            if source_ids != [self._source_ids[path] for path in files]:
                files = self._files([spec for spec in specs if spec in self])
                source_ids = [self._source_ids[path] for path in files]
                version = hash_int64(*zip(files, source_ids, strict=True))
                self._layout.latest[specs] = files, source_ids, version
            self._versions[specs] = version
        return self._versions[specs]

    def code_version(self, specs: tuple[str, ...]) -> int:
        """Hash the same files as `version`, without their comments and formatting."""
        return hash_int64(*(code_digest(self[path], path) for path in self._files(specs)))

    def unjudged_since(self, earlier: "SourceSet") -> list[str]:
        """Return a doubt for each file of `earlier` that has changed, may steer tests, and is not judged."""
        from ....signatures.edits.unjudged import unjudged_changes  # slow to load

        if id(earlier) not in self._doubts:
            changed = [path for path, had in earlier._source_ids.items() if self._source_ids.get(path) != had]
            self._doubts[id(earlier)] = unjudged_changes(changed, earlier, self)
        return self._doubts[id(earlier)]

    def _files(self, specs: Collection[str]) -> list[str]:
        every = self._layout.snapshot_files
        owners = [spec for spec in specs if spec in self] if every else []
        snapshot_files = (path for spec in owners for path in snapshots_of(spec, self[spec], every))
        return sorted(related_files(specs, self).union(snapshot_files))


class SourceLibrary:
    """Hands out one SourceSet for each source set, and keeps the texts that were used last."""

    def __init__(self, rows: StoredSources | CopiedSources) -> None:
        self._rows = rows
        self._source_sets: dict[int, SourceSet] = {}
        self._layouts: dict[tuple[object, ...], _Layout] = {}
        self._ids_by_path: dict[str, set[int]] = defaultdict(set)
        self._texts: dict[int, str] = {}
        self._characters = 0
        self.results: dict[tuple[object, str, int], object] = {}
        """What `SourceSet.apply` has computed, by function, path and source id."""

    def load(self, source_set_ids: Iterable[int | None]) -> None:
        wanted = {each for each in source_set_ids if each is not None} - self._source_sets.keys()
        if not wanted:
            return
        for source_set_id, paths, source_ids in self._rows.sets(wanted):
            by_path = dict(zip(map(intern, paths), source_ids, strict=True))
            for path, source_id in by_path.items():
                self._ids_by_path[path].add(source_id)
            notes = {key: by_path.pop(key) for key in paths if key.startswith(FOLDER)}
            layout = self._layout_of(by_path)
            self._source_sets[source_set_id] = SourceSet(source_set_id, by_path, notes, layout, self)

    def source_set(self, source_set_id: int | None) -> SourceSet | None:
        """Return one of the sets that `load` was given."""
        return None if source_set_id is None else self._source_sets[source_set_id]

    def text(self, path: str, source_id: int) -> str:
        """Return a text, and read other versions of the file with it, since each is asked for in turn."""
        if source_id not in self._texts:
            if self._characters > _CHARACTERS_IN_MEMORY:
                self._texts, self._characters = {}, 0
            unread = (each for each in self._ids_by_path[path] if each not in self._texts)
            wanted = {source_id, *islice(unread, _TEXTS_AT_ONCE)}
            for found_id, text in self._rows.texts(wanted):
                self._texts[found_id] = text
                self._characters += len(text)
        return self._texts[source_id]

    def _layout_of(self, source_ids: dict[str, int]) -> _Layout:
        key = (*source_ids, *(source_ids[path] for path in source_ids if path.endswith(".json")))
        if key not in self._layouts:
            self._layouts[key] = _Layout(list(filter(is_snapshot_file, source_ids)))
        return self._layouts[key]
