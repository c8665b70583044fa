"""Makes sure that a cluster's worker sees the very files that this process sees, before it reads any."""

import os
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ..core.errors import TruegreenError
from ..core.ids import hash_int64
from ..sources.walk import walk

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Place(NamedTuple):
    """A file, or a folder with all that lies under it."""

    path: Path
    most_files: int | None = None
    """A folder with more is not read, so its files do not matter."""


class OnSharedFiles(Generic[_Job, _Result]):
    """Does a job only where the places that it reads are as they were here when this was made.

    A worker that lacked a folder would find a report without its sources, and one with a copy might find
    other sources. Neither is an error that it could notice.
    """

    def __init__(
        self,
        work: Callable[[_Job], _Result],
        jobs: Iterable[_Job],
        places_of: Callable[[_Job], Iterable[Place]],
        store: Path,
    ) -> None:
        self._work, self._places_of, self._store = work, places_of, str(store.resolve())
        places = {place for job in jobs for place in places_of(job)}
        self._expected = {place: self._state(place) for place in places}
        self._found: dict[Place, int] = {}

    def __call__(self, job: _Job) -> _Result:
        for place in self._places_of(job):
            if place not in self._found:
                self._found[place] = self._state(place)
            if self._found[place] != self._expected[place]:
                raise TruegreenError(
                    f"a worker does not see the same files in {place.path}. "
                    "They must be on a shared file system, at the same path, and not change meanwhile"
                )
        return self._work(job)

    def _state(self, place: Place) -> int:
        found = walk(place.path) if place.path.is_dir() else [str(place.path)]
        if place.most_files is not None:
            found = list(islice(found, place.most_files + 1))
            if len(found) > place.most_files:
                return 0
        # The store and its log may lie among the reports, and are being written.
        return hash_int64(*(_file_state(path) for path in sorted(found) if not path.startswith(self._store)))


def _file_state(path: str) -> tuple[object, ...]:
    """Unlike the inode, these are the same on every machine that mounts the file. No copy has its ctime."""
    try:
        stat = os.stat(path)  # noqa: PTH116
    except OSError:
        return (path,)
    return path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, os.access(path, os.R_OK)
