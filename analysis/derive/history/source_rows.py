"""Where a library reads source sets and texts: in the store or, in a worker, in a copy of them."""

from collections.abc import Collection
from dataclasses import dataclass
from sys import intern
from typing import TYPE_CHECKING

from ....core.records import Row

if TYPE_CHECKING:  # A worker needs no database.
    from ....core.db.database import Database

_OF_SETS = "raw_source_sets WHERE source_set_id IN (SELECT unnest(?))"


@dataclass
class CopiedSources:
    """Some source sets with all their texts, which can be pickled."""

    _sets: dict[int, Row]
    _texts: dict[int, str]

    def sets(self, source_set_ids: Collection[int]) -> list[Row]:
        return [self._sets[each] for each in source_set_ids]

    def texts(self, source_ids: Collection[int]) -> list[Row]:
        return [(each, self._texts[each]) for each in source_ids if each in self._texts]


@dataclass
class StoredSources:
    _database: "Database"

    def sets(self, source_set_ids: Collection[int]) -> list[Row]:
        """Return the id, the sorted paths and their source ids for each set."""
        query = f"""SELECT source_set_id, list(path ORDER BY path), list(source_id ORDER BY path)
            FROM {_OF_SETS} GROUP BY source_set_id"""
        return self._database.rows(query, [list(source_set_ids)])

    def texts(self, source_ids: Collection[int]) -> list[Row]:
        """Return the id and the text of each source."""
        query = "SELECT source_id, text FROM raw_sources WHERE source_id IN (SELECT unnest(?))"
        return self._database.rows(query, [list(source_ids)])

    def edits(self, source_set_ids: Collection[int]) -> int:
        """Count the versions of the sets' files, but for the first of each."""
        query = f"SELECT count(DISTINCT (path, source_id)) - count(DISTINCT path) FROM {_OF_SETS}"
        return int(self._database.rows(query, [list(source_set_ids)])[0][0])

    def copy(self, source_set_ids: Collection[int], most_bytes: int) -> CopiedSources | None:
        """Return None if the texts are too large."""
        texts = f"raw_sources WHERE source_id IN (SELECT source_id FROM {_OF_SETS})"
        wanted = [list(source_set_ids)]
        if (
            self._database.rows(f"SELECT coalesce(sum(strlen(text)), 0) FROM {texts}", wanted)[0][0]
            > most_bytes
        ):
            return None
        # A path that is one object is pickled once.
        sets = {each: (each, list(map(intern, paths)), ids) for each, paths, ids in self.sets(source_set_ids)}
        return CopiedSources(sets, dict(self._database.rows(f"SELECT source_id, text FROM {texts}", wanted)))
