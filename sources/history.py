"""Lists the commits of a repository, and the files that each one changes."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ..core.errors import TruegreenError
from ..core.text import clean
from .git import Repository

_FIELDS = ("%H", "%P", "%ct", "%an", "%ae", "%cn", "%ce", "%B")


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    """Empty for the first commit, and for the oldest of a shallow clone."""
    committed_at: datetime | None
    author: str
    identities: tuple[str, str]
    """The author and the committer, each as `Name <address>`."""
    message: str

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0].strip()


class History(Repository):
    """A repository, read as a list of commits."""

    def commits(self, revisions: str) -> list[Commit]:
        """Return the commits of `BASE..HEAD`, or all that one name reaches. The newest comes first."""
        base, head = _ends(revisions)
        reach = [self._named(head), *([f"^{self._named(base)}"] if base else [])]
        layout = "".join(f"%x00{field}" for field in _FIELDS) + "%x00"
        listed = self._ask("rev-list", "--encoding=UTF-8", f"--format={layout}", *reach, "--")
        fields = os.fsencode(listed).decode(errors="replace").split("\0")
        starts = range(1, len(fields), len(_FIELDS) + 1)  # git writes a line of its own before each commit
        return [_commit(*map(clean, fields[at : at + len(_FIELDS)])) for at in starts]

    def branch_of(self, revisions: str) -> str | None:
        """Return the branch at the head of a range, if it names one."""
        name = self._ask("rev-parse", "--symbolic-full-name", _ends(revisions)[1], may_fail=True)
        if name.startswith("refs/remotes/"):
            return name.split("/", 3)[-1]
        return name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else None

    def own_paths(self, commit: str) -> list[str]:
        """Return the files in which a commit differs from every one of its parents."""
        options = ("-r", "-c", "-z", "--root", "--name-only", "--no-commit-id", "--no-renames")
        return list(filter(None, self._ask("diff-tree", *options, commit, "--").split("\0")))

    def states_a_parent(self, commit: str) -> bool:
        """Return whether a commit has a parent, even one that a shallow clone lacks."""
        return "\nparent " in self._ask("cat-file", "commit", commit).partition("\n\n")[0]

    def objects_folder(self) -> Path:
        """Return the folder in which git keeps the commits and their files."""
        return (self.root / self._ask("rev-parse", "--git-path", "objects")).resolve()

    def _named(self, name: str) -> str:
        if commit := self.commit(name):
            return commit
        missing = "no commits yet" if name == "HEAD" else f"no commit or branch called {name}"
        raise TruegreenError(f"{self.root} has {missing}")


def _ends(revisions: str) -> tuple[str | None, str]:
    base, dots, head = revisions.partition("..." if "..." in revisions else "..")
    return (base or "HEAD", head or "HEAD") if dots else (None, base or "HEAD")


def _commit(
    commit: str, parents: str, seconds: str, author: str, address: str, committer: str, other: str, text: str
) -> Commit:
    try:
        committed_at = datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        committed_at = None
    identities = (f"{author} <{address}>", f"{committer} <{other}>")
    return Commit(commit, tuple(parents.split()), committed_at, author, identities, text)
