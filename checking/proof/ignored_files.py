"""Gives a scratch tree what git does not hold: installed dependencies are linked, and the rest is copied."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

MAX_COPIED_FILES = 5_000
MAX_COPIED_BYTES = 200 * 2**20
"""For each ignored file or folder. A larger one is left out, since tests could write through a link."""

_NOT_NEEDED = re.compile(
    r"__pycache__|\.(?:git|\w+_cache|cache|hypothesis|tox|nox|turbo|nx|vite|vite-temp|vitest|tmp|truegreen)"
    r"|\.coverage(?:\..*)?|\.testmondata.*|htmlcov|test-results|playwright-report|truegreen\.duckdb.*"
    r"|.*\.tsbuildinfo"
)
_OUTPUT_OF = {
    "target": ("Cargo.toml", "pom.xml"),
    **dict.fromkeys(("build", ".gradle"), ("*.gradle", "*.gradle.kts", "src/*/java")),
    **dict.fromkeys(("bin", "obj", "TestResults"), ("*.??proj",)),
}
"""A toolchain's output folders, and what lies beside them. They were built from the checkout's code."""


def is_installed(path: Path) -> bool:
    """Return whether a folder holds installed dependencies."""
    is_environment = any(os.path.lexists(path / name) for name in ("pyvenv.cfg", "conda-meta"))
    is_named_so = path.name in ("node_modules", ".pixi", "__pypackages__") or path.match("vendor/bundle")
    return is_environment or (is_named_so and path.is_dir())


def _is_build_output(path: Path) -> bool:
    return any(any(path.parent.glob(pattern)) for pattern in _OUTPUT_OF.get(path.name, ()))


def copy_file(checkout: Path, tree: Path, path: str) -> None:
    """Copy a file. A link is copied as one, and leads into the tree if it led into the checkout."""
    source, target = checkout / path, tree / path
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        target.symlink_to(source.readlink())
        redirect_link(checkout, tree, path)
    elif source.is_file():
        shutil.copy2(source, target)


def redirect_link(checkout: Path, tree: Path, path: str) -> None:
    link = tree / path
    aim = Path(os.path.normpath((checkout / path).parent / link.readlink()))
    if link.readlink().is_absolute() or not aim.is_relative_to(checkout):
        link.unlink()
        link.symlink_to(tree / aim.relative_to(checkout) if aim.is_relative_to(checkout) else aim)


class IgnoredFiles:
    def __init__(self, checkout: Path, tree: Path, copies_builds: bool) -> None:
        self._checkout, self._tree, self._copies_builds = checkout, tree, copies_builds
        self.copied: set[str] = set()
        self.installed: set[str] = set()
        self.too_large: list[str] = []

    def bring(self, entries: Iterable[str]) -> None:
        """Bring files and folders of the checkout into the tree, but replace nothing there."""
        outer = "\0"
        for entry in sorted(entries):
            if entry.startswith(outer):
                continue
            outer = entry if entry.endswith("/") else "\0"
            for path in self._files_to_copy(entry.rstrip("/")):
                if not os.path.lexists(self._tree / path):
                    with suppress(OSError):  # What cannot be read here, the tests cannot read either.
                        copy_file(self._checkout, self._tree, path)
                        self.copied.add(path)

    def link_installed(self) -> None:
        for path in self.installed:
            source, target = self._checkout / path, self._tree / path
            if not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                if source.name == "node_modules":
                    self._link_packages(source.resolve(), target)
                else:
                    target.symlink_to(source, target_is_directory=True)

    def _files_to_copy(self, entry: str) -> list[str]:
        files, size = [], 0
        for path in self._walk(entry):
            files.append(path)
            with suppress(OSError):
                size += (self._checkout / path).lstat().st_size
            if len(files) > MAX_COPIED_FILES or size > MAX_COPIED_BYTES:
                self.too_large.append(entry)
                return []
        return files

    def _walk(self, path: str) -> Iterator[str]:
        source = self._checkout / path
        if (
            _NOT_NEEDED.fullmatch(source.name)
            or self._tree.is_relative_to(source)
            or (not self._copies_builds and _is_build_output(source))
        ):
            return
        with suppress(OSError):
            if is_installed(source):
                self.installed.add(path)
            elif source.is_symlink() or not source.is_dir():
                yield path
            elif not _is_worktree(source):
                for each in source.iterdir():
                    yield from self._walk(f"{path}/{each.name}")

    def _link_packages(self, source: Path, target: Path) -> None:
        """Make a node_modules of links, so that caches are written beside them and not in the user's."""
        target.mkdir()
        for each in source.iterdir():
            link = target / each.name
            if _NOT_NEEDED.fullmatch(each.name):
                continue
            if each.is_symlink():
                aim = each.resolve()
                is_own = aim.is_relative_to(self._checkout) and "node_modules" not in aim.parts[self._depth :]
                link.symlink_to(self._tree / aim.relative_to(self._checkout) if is_own else aim)
            elif not each.is_dir():
                shutil.copy2(each, link)
            elif each.name == ".bin" or each.name.startswith("@"):
                self._link_packages(each, link)
            else:
                link.symlink_to(each, target_is_directory=True)

    @property
    def _depth(self) -> int:
        return len(self._checkout.parts)


def _is_worktree(folder: Path) -> bool:
    pointer = folder / ".git"
    return pointer.is_file() and b"/worktrees/" in pointer.read_bytes()
