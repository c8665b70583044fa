"""Captured sources, read from the store as they are needed."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from ...core.database import Database
from ...core.digests import number_for
from ...signatures.edits import code_digest, related_files
from ...signatures.edits.baselines import baselines_of, is_baseline


class Snapshot(Mapping[str, str]):
    """The sources of one run, by path."""

    def __init__(self, source_ids: dict[str, int], library: "SourceLibrary") -> None:
        self._source_ids = source_ids
        self._library = library
        self._versions: dict[tuple[str, ...], int] = {}

    def __getitem__(self, path: str) -> str:
        return self._library.text(self._source_ids[path])

    def __contains__(self, path: object) -> bool:
        return path in self._source_ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._source_ids)

    def __len__(self) -> int:
        return len(self._source_ids)

    def version(self, specs: tuple[str, ...]) -> int:
        """Equal in two snapshots when the specs, and all that they depend on, are the same."""
        if specs not in self._versions:
            files = self._files([spec for spec in specs if spec in self])
            self._versions[specs] = number_for(*((path, self._source_ids[path]) for path in files))
        return self._versions[specs]

    def code_version(self, specs: tuple[str, ...]) -> int:
        """Like `version`, but blind to comments and formatting."""
        return number_for(*(code_digest(self[path], path) for path in self._files(specs)))

    def _files(self, specs: Collection[str]) -> list[str]:
        owners = [spec for spec in specs if spec in self] if self._baselines else []
        baselines = (path for spec in owners for path in baselines_of(spec, self[spec], self._baselines))
        return sorted(related_files(specs, self).union(baselines))

    @cached_property
    def _baselines(self) -> list[str]:
        return list(filter(is_baseline, self))


class SourceLibrary:
    """Hands out one Snapshot for each source set, and keeps the texts that were used last."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._snapshots: dict[int, Snapshot] = {}
        self.text = lru_cache(maxsize=4096)(self._read_text)

    def load(self, source_set_ids: Iterable[int | None]) -> None:
        wanted = list(set(source_set_ids) - self._snapshots.keys() - {None})
        if not wanted:
            return
        for source_set_id, paths, source_ids in self._database.rows(
            """SELECT source_set_id, list(path ORDER BY path), list(source_id ORDER BY path)
            FROM raw_source_sets WHERE source_set_id IN (SELECT unnest(?)) GROUP BY source_set_id""",
            [wanted],
        ):
            self._snapshots[source_set_id] = Snapshot(dict(zip(paths, source_ids, strict=True)), self)

    def snapshot(self, source_set_id: int | None) -> Snapshot | None:
        """One of the sets that `load` was given."""
        return None if source_set_id is None else self._snapshots[source_set_id]

    def _read_text(self, source_id: int) -> str:
        return str(self._database.rows("SELECT text FROM raw_sources WHERE source_id = ?", [source_id])[0][0])
