"""A scratch copy of a project, in which files can be put back as they were in the base."""

import os
import posixpath
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from ...sources.git import Repository
from ...sources.roles import is_configuration, is_test_side
from .hooks.watch import remove
from .ignored_files import IgnoredFiles, copy_file, is_installed, redirect_link
from .scratch_git import Commit, git, listed, make_repository

_State = tuple[int, int, int, int]


class Tree:
    """The head commit or, if `head` is None, the working tree as it is now.

    With `copies_builds` it gets a toolchain's output folders too, for tests that only use what lies there.
    """

    def __init__(
        self, repository: Repository, base: str, head: str | None, scratch: Path, copies_builds: bool
    ) -> None:
        self.checkout = checkout = repository.root
        self.root = scratch / "tree" / (checkout.name or "project")
        self.root.mkdir(parents=True)
        self._new = scratch / "new"
        self._base = Commit(checkout, base, scratch / "base.index")
        self._head = Commit(checkout, head, scratch / "head.index") if head else None
        self.ignored = IgnoredFiles(checkout, self.root, copies_builds)
        self.swapped: frozenset[str] = frozenset()
        """The paths that are as in the base."""
        self._unlike_checkout: set[str] = set()
        self.paths: set[str] = set()
        """The project's own files in the new version."""
        self._fill(repository, head)
        manifests = (path for path in self.paths if posixpath.basename(path) == "Cargo.toml")
        top = min(manifests, key=lambda path: (path.count("/"), path), default=None)
        self.cargo_output = top.replace("Cargo.toml", "target") if top and not copies_builds else None
        """The one folder that outlasts a run, so that dependencies are compiled once."""
        self._states = self._scan()

    @property
    def old_paths(self) -> set[str]:
        return self._base.paths

    @property
    def present(self) -> set[str]:
        """The project's own files that are in the tree now."""
        return (self.paths - self.swapped) | (self.swapped & self._base.paths)

    @property
    def unlike_checkout(self) -> set[str]:
        """The paths at which the tree may differ from the user's checkout."""
        return self._unlike_checkout | self.swapped

    @property
    def other_product(self) -> set[str]:
        """Those of `unlike_checkout` that belong to the product."""
        return {path for path in self.unlike_checkout if not (is_test_side(path) or is_configuration(path))}

    def moved_submodules(self) -> list[str]:
        """Return the submodules whose checkout is not the commit that the base names."""
        present = (path for path in self._base.submodules if (self.checkout / path / ".git").exists())
        at = {path: git(self.checkout / path, "rev-parse", "HEAD").strip() for path in present}
        return [path for path, commit in at.items() if commit != self._base.submodules[path]]

    def is_as_copied(self, path: str) -> bool:
        """Return whether an ignored file came from the checkout, and the run has not written it again."""
        return path in self.ignored.copied and _state(self.root / path) == self._states.get(path)

    def new_file(self, path: str) -> Path:
        """Return where the new version of a swapped file is kept."""
        return self._new / path

    def reset(self, old_paths: Collection[str]) -> None:
        """Undo what the last run wrote, and put `old_paths` as they are in the base."""
        known = self.paths | self._base.paths
        wanted = frozenset(path for path in old_paths if path in known)
        now = self._scan()
        written = {path for path in now.keys() | self._states if now.get(path) != self._states.get(path)}
        stale = written | (wanted ^ self.swapped)
        for path in (wanted - self.swapped) & self.paths:
            if not os.path.lexists(self._new / path):
                if path in written:
                    self._delete(path)
                    self._put_back(path)
                _copy(self.root / path, self._new / path)
        for path in stale:
            self._delete(path)
        old = stale & wanted & self._base.paths
        self._base.write(old, self.root)
        for path in stale - wanted:
            self._put_back(path)
        self.swapped = wanted
        for path in stale:
            self._renew(path)
        if stale:
            self.ignored.link_installed()
            self._states = self._scan()

    def write(self, texts: Mapping[str, str]) -> None:
        """Give files these texts, until the next reset."""
        for path, text in texts.items():
            self._delete(path)
            if (file := self.root / path).resolve().is_relative_to(self.root):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode(errors="replace"))

    def _fill(self, repository: Repository, head: str | None) -> None:
        checkout, others = self.checkout, list[str]()
        if not repository.is_bare:
            listing = ("ls-files", "--others", "--exclude-standard", "--directory")
            others = listed(checkout, *listing, "--ignored")
            others += (each for each in listed(checkout, *listing) if is_installed(checkout / each))
        if head and self._head:
            self.paths = self._head.paths
            self._head.write(self.paths, self.root)
            for path in self.paths:
                if (self.root / path).is_symlink():
                    redirect_link(checkout, self.root, path)
            others += (f"{path}/" for path in self._head.submodules)
            self._unlike_checkout = set() if repository.is_bare else self._edited_since(head)
        else:
            installed = tuple(f"{each.rstrip('/')}/" for each in others if is_installed(checkout / each))
            for path in set(listed(checkout, "ls-files", "--cached", "--others", "--exclude-standard")):
                source = checkout / path
                if source.is_dir() and not source.is_symlink():  # A submodule, or another repository.
                    others.append(f"{path.rstrip('/')}/")
                elif os.path.lexists(source) and not f"{path}/".startswith(installed):
                    copy_file(checkout, self.root, path)
                    self.paths.add(path)
        if not repository.is_bare:
            self.ignored.bring(others)
        self.ignored.link_installed()
        above = (folder / "node_modules" for folder in checkout.parents)
        if packages := next(filter(Path.is_dir, above), None):
            (self.root.parent / "node_modules").symlink_to(packages, target_is_directory=True)
        make_repository(checkout, self.root, head or repository.commit("HEAD"))

    def _edited_since(self, head: str) -> set[str]:
        # Unlike `git diff`, this never refreshes the user's index.
        touched = listed(self.checkout, "diff-index", "--name-only", "--ignore-submodules", head, "--")
        return {path for path in touched if content(self.root / path) != content(self.checkout / path)}

    def _put_back(self, path: str) -> None:
        if os.path.lexists(self._new / path):
            _copy(self._new / path, self.root / path)
        elif self._head and path in self.paths:
            self._head.write([path], self.root)
        elif path in self.paths or path in self.ignored.copied:
            copy_file(self.checkout, self.root, path)

    def _renew(self, path: str) -> None:
        """Give a file the present time, so that no build tool takes an older product of it for fresh."""
        file = self.root / path
        if file.is_symlink():
            redirect_link(self.checkout, self.root, path)
        elif file.is_file() and path not in self.ignored.copied:
            os.utime(file)

    def _delete(self, path: str) -> None:
        file = self.root / path
        if not file.parent.resolve().is_relative_to(self.root):
            return
        if file.is_symlink() or file.is_file():
            file.unlink()
        else:
            remove(file)
        # An empty folder would be imported as a package.
        with suppress(OSError):
            for folder in file.parents[: path.count("/")]:
                folder.rmdir()

    def _scan(self) -> dict[str, _State]:
        states, folders = {}, [""]
        while folders:
            folder = folders.pop()
            with suppress(OSError), os.scandir(self.root / folder) as entries:
                for entry in entries:
                    path = folder + entry.name
                    if path in (".git", self.cargo_output) or path in self.ignored.installed:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{path}/")
                    elif state := _state(entry.path):
                        states[path] = state
        return states


def content(path: Path) -> bytes | None:
    """Return a file's bytes; None if it cannot be read."""
    with suppress(OSError):
        return path.read_bytes()
    return None


def _state(path: str | Path) -> _State | None:
    with suppress(OSError):
        stat = os.lstat(path)
        return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    return None


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target, follow_symlinks=False)
