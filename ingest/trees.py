"""Where files lie: on disk or in an archive. All that reads reports and sources sees both alike."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Protocol

from .sources import MAX_SOURCE_BYTES
from .text import clean_source
from .walk import walk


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


@lru_cache(maxsize=256)
def _decoded(content: bytes) -> str:
    """Most files are the same in the next run's folder, and then so is the string, with its hash known."""
    return clean_source(content.decode("utf-8", "replace"))


def text_of(tree: Tree, path: Path) -> str | None:
    """A source or context file. None if it is too large or cannot be read."""
    with suppress(OSError):
        if tree.size(path) <= MAX_SOURCE_BYTES:
            with tree.open(path) as file:
                return _decoded(file.read())
    return None
