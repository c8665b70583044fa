"""The project as it stands at one moment: its test sources, snapshot baselines, commit and branch."""

import os
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from ..core.errors import TruegreenError
from ..ingest.folder_sources import MAX_FOLDER_FILES
from ..ingest.git import Repository
from ..ingest.sources import read_source, select_sources
from ..ingest.text import clean
from ..ingest.walk import walk

# CI checks out a commit, not a branch. A pull request's own branch comes before the ref that was built.
_BRANCH_VARIABLES = (
    *("GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME"),
    *("BUILDKITE_BRANCH", "CIRCLE_BRANCH", "BITBUCKET_BRANCH", "CHANGE_BRANCH", "BRANCH_NAME"),
    *("SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH", "GIT_BRANCH"),
)


@dataclass(slots=True)
class Workspace:
    root: Path
    """The top of the repository, or outside one the folder itself. Paths are relative to it."""
    sources: dict[str, str] = field(default_factory=dict)
    commit: str | None = None
    branch: str | None = None


def capture(root: Path) -> Workspace:
    """The project that holds this folder, uncommitted edits included and ignored files left out."""
    folder = root.expanduser().resolve()
    if not folder.is_dir():
        raise TruegreenError(f"{root}: no such folder")
    try:
        repository = Repository(folder)
        workspace = Workspace(repository.root, commit=repository.commit("HEAD"), branch=repository.branch())
        paths = repository.working_files()
    except TruegreenError:
        workspace = Workspace(folder)
        paths = [Path(path).relative_to(folder).as_posix() for path in islice(walk(folder), MAX_FOLDER_FILES)]
    top = workspace.root

    def read(path: str) -> str | None:
        return read_source(top / path) if (top / path).resolve().is_relative_to(top) else None

    workspace.sources = select_sources((path for path in paths if clean(path) == path), read)
    workspace.branch = workspace.branch or _branch_of_ci()
    return workspace


def _branch_of_ci() -> str | None:
    stated = next(filter(None, map(os.environ.get, _BRANCH_VARIABLES)), "")
    return clean(stated).removeprefix("refs/heads/").removeprefix("origin/") or None
