"""The layout of a shared history: files that are named by their content, and never change."""

import hashlib
import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from ...core.errors import ReportError, TruegreenError
from ...core.text import clean
from .result import SyncResult
from .storage import Storage

LAYOUT = 1
ROOT = f"truegreen-v{LAYOUT}"
PACKS = f"{ROOT}/packs/"
FORGOTTEN = f"{ROOT}/forgotten/"

_NAME = re.compile(rf"(?:{PACKS}|{FORGOTTEN})[0-9a-f]{{64}}\.parquet")
_CHUNK_BYTES = 2**23
_SMALL_BYTES = 2**17
_TRANSFERS = 8

_T = TypeVar("_T")


def damaged(cause: str) -> ReportError:
    return ReportError(f"it is damaged ({cause}); delete it, and machines that hold its rows push them again")


class Remote:
    """One sync's view of the history. Each file is downloaded at most once, into `scratch`."""

    def __init__(self, storage: Storage, scratch: Path, result: SyncResult) -> None:
        self.storage, self.scratch, self._result = storage, scratch, result
        self.sizes: dict[str, int] = {}
        self.refused: set[str] = set()

    def list_files(self) -> None:
        """Read the files' names and sizes afresh."""
        for folder in self.storage.folders():
            if (found := re.fullmatch(r"truegreen-v([0-9]+)", folder)) and int(found[1]) > LAYOUT:
                raise TruegreenError(
                    f"{self.storage.address} was written by a newer truegreen (layout version {found[1]}; "
                    f"this release knows {LAYOUT}). Upgrade truegreen to sync with it"
                )
        # A listing is no snapshot: during a compaction it can miss both a file and its replacement.
        earlier = self.storage.sizes(ROOT)
        while not earlier.keys() <= (sizes := self.storage.sizes(ROOT)).keys():
            earlier = sizes
        self.sizes = {name: size for name, size in sorted(sizes.items()) if _NAME.fullmatch(name)}
        for name, size in sorted(sizes.items()):
            remark = clean(f"Passed over {self.storage.address}/{name}, which truegreen did not write.")
            is_foreign = size and name not in self.sizes and "/." not in name
            if is_foreign and remark not in self._result.remarks:
                self._result.remarks.append(remark)

    def names(self, folder: str) -> list[str]:
        return [name for name in self.sizes if name.startswith(folder) and name not in self.refused]

    def refuse(self, name: str, error: ReportError) -> None:
        self.refused.add(name)
        self._result.refused.append(clean(f"{self.storage.address}/{name}: {error}"))

    def each(self, work: Callable[[str], _T], names: Iterable[str]) -> dict[str, _T]:
        """Do the work on several files at once. A file for which it raises ReportError is refused."""
        done = {}
        pool = ThreadPoolExecutor(_TRANSFERS)
        try:
            for name, future in [(name, pool.submit(work, name)) for name in names]:
                try:
                    done[name] = future.result()
                except ReportError as error:
                    self.refuse(name, error)
        finally:
            pool.shutdown(cancel_futures=True)
        return done

    def download(self, name: str) -> Path:
        """Return a checked copy of the file."""
        copy, size = self.scratch / name.replace("/", "-"), self.sizes[name]
        if not copy.exists():
            draft = copy.with_suffix(".part")
            with draft.open("wb") as file:
                for start in range(0, size, _CHUNK_BYTES):
                    file.write(self.storage.read(name, start, min(size, start + _CHUNK_BYTES)))
            if not name.endswith(_name_of(draft)):
                raise damaged("its content does not match its name")
            draft.replace(copy)
        return copy

    def footer(self, name: str) -> bytes:
        """Return the end of the file, with all its Parquet metadata. The rows of a large one are not read."""
        if (size := self.sizes[name]) <= _SMALL_BYTES:
            return self.download(name).read_bytes()
        length = int.from_bytes(self.storage.read(name, size - 8, size - 4), "little") + 8
        if length > size:
            raise damaged("it is not Parquet")
        return b"PAR1" + self.storage.read(name, size - length, size)

    def upload(self, folder: str, path: Path) -> str:
        """Add the file, and return its name."""
        name = folder + _name_of(path)
        self.storage.write(name, path)
        self.sizes[name] = path.stat().st_size
        self.refused.discard(name)
        return name


def _name_of(path: Path) -> str:
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}.parquet"
