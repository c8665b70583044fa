"""The folder or bucket that holds a shared history."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol
from urllib.parse import urlsplit
from urllib.request import url2pathname
from uuid import uuid4

from ...core.errors import TruegreenError, UsageError

_SCHEMES = ("s3", "gs", "az")
_DRAFT = ".incomplete-"
_DRAFT_SECONDS = 3600


class Storage(Protocol):
    """Files by their relative names. Reading one that is not there raises FileNotFoundError."""

    address: str

    def folders(self) -> list[str]:
        """The names at the top."""

    def sizes(self, folder: str) -> dict[str, int]:
        """Each file under the folder, with its size."""

    def read(self, name: str, start: int, end: int) -> bytes: ...

    def write(self, name: str, source: Path) -> None:
        """Add a file, which appears whole or not at all."""

    def delete(self, name: str) -> None:
        """Delete a file, if it is there."""

    def delete_drafts(self, folder: str) -> None:
        """Delete what killed writers left."""


def open_storage(url: str | os.PathLike[str], *, must_exist: bool) -> Storage:
    text = os.fspath(url)
    if not text:
        raise UsageError("the address is empty; give a folder, or an s3://, gs:// or az:// address")
    if not (found := re.match(r"([A-Za-z][\w+.-]+)://", text)):
        return Folder(Path(text), must_exist)
    scheme, rest = found[1].lower(), text[found.end() :]
    # These two errors do not repeat the address, which may hold a secret.
    if scheme not in (*_SCHEMES, "file"):
        raise UsageError(f"cannot sync with {scheme}://; give a folder, or an s3://, gs:// or az:// address")
    if scheme == "file":
        return Folder(Path(url2pathname(urlsplit(text).path)), must_exist)
    if not re.fullmatch(r"[\w.-]+(/[^?#@]*)?", rest):
        raise UsageError(
            f"write the address as {scheme}://BUCKET/FOLDER, and give credentials in environment variables"
        )
    try:
        from .bucket import Bucket
    except ModuleNotFoundError as error:
        raise TruegreenError(
            f"{scheme}:// needs the package obstore; install truegreen with its extra, as truegreen[cloud]"
        ) from error
    return Bucket(f"{scheme}://{rest.rstrip('/')}")


class Folder:
    """A folder on a local or network disk."""

    def __init__(self, path: Path, must_exist: bool) -> None:
        self._root = path.expanduser().resolve()
        self.address = str(self._root)
        if not self._root.is_dir() and (must_exist or self._root.exists()):
            cause = "it is a file" if self._root.exists() else "there is no such folder"
            raise TruegreenError(f"cannot sync with {self._root}: {cause}")

    def folders(self) -> list[str]:
        return [path.name for path in self._root.iterdir()] if self._root.exists() else []

    def sizes(self, folder: str) -> dict[str, int]:
        sizes: dict[str, int] = {}
        with suppress(FileNotFoundError):
            for path in (self._root / folder).iterdir():
                with suppress(FileNotFoundError):  # Compaction has just replaced it.
                    name = f"{folder}/{path.name}"
                    is_folder = path.is_dir() and not path.is_symlink()
                    sizes |= self.sizes(name) if is_folder else {name: path.stat().st_size}
        return sizes

    def read(self, name: str, start: int, end: int) -> bytes:
        with (self._root / name).open("rb") as file:
            file.seek(start)
            return file.read(end - start)

    def write(self, name: str, source: Path) -> None:
        path = self._root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(_DRAFT + uuid4().hex)
        try:
            with source.open("rb") as origin, draft.open("wb") as file:
                shutil.copyfileobj(origin, file)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        with suppress(OSError):  # Not every system can flush a folder.
            folder = os.open(path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def delete(self, name: str) -> None:
        (self._root / name).unlink(missing_ok=True)

    def delete_drafts(self, folder: str) -> None:
        for draft in (self._root / folder).glob(f"*/{_DRAFT}*"):
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > _DRAFT_SECONDS:
                    draft.unlink()
