"""One interface to files on disk and in archives, for all that reads reports and sources."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Protocol

from ...core.text import clean_source
from ...sources.capture import MAX_SOURCE_BYTES
from ...sources.walk import walk


class Tree(Hashable, Protocol):
    def files(self, folder: Path) -> Iterator[str]:
        """The path of each regular file under the folder."""

    def size(self, path: Path) -> int: ...

    def open(self, path: Path) -> BinaryIO: ...


@dataclass(frozen=True, slots=True)
class Disk:
    search_id: str = ""
    """What is learnt about a folder is remembered under this id, so a later search sees it afresh."""

    def files(self, folder: Path) -> Iterator[str]:
        return walk(folder)

    def size(self, path: Path) -> int:
        return path.stat().st_size

    def open(self, path: Path) -> BinaryIO:
        return path.open("rb")


DISK = Disk()


def text_of(tree: Tree, path: Path) -> str | None:
    """Return the text of a source or context file. None if it is too large or cannot be read."""
    with suppress(OSError):
        if tree.size(path) <= MAX_SOURCE_BYTES:
            with tree.open(path) as file:
                return _decode(file.read())
    return None


@lru_cache(maxsize=2048)
def _decode(data: bytes) -> str:
    """Cached, since most sources are the same from run to run. Later caches find the same string at once."""
    return clean_source(data.decode("utf-8", "replace"))
