"""Judges the files of expected output that no single test file is known to own."""

import re
from collections.abc import Sequence

from ...sources import roles
from ...sources.file_changes import FileChanges
from .changes import Finding
from .grouping import with_edit_ids
from .snapshot_files import hashes_of, new_baselines

_INSTA_SOURCE = re.compile(r"---\n(?:\w.*\n)*?source: ")


def judge_baselines(
    files: FileChanges, golden: Sequence[str], snapshots: Sequence[str]
) -> tuple[Sequence[Finding], list[str]]:
    """Return the findings and doubts on golden files, and on snapshots for which no test was found."""
    found = [each for path in golden for each in _new_baselines(files, path)]
    doubts = []
    for path in snapshots:
        changed = _new_baselines(files, path)
        if _INSTA_SOURCE.match(files.texts(path)[1] or ""):
            found += changed
        elif changed:
            doubts.append(f"{path} is a snapshot that changed, and no test was seen to use it.")
    return with_edit_ids(found, {}, {}), doubts


def rewritten_alone(files: FileChanges, changed: list[str]) -> list[str]:
    """Return the golden files that changed while the tests and inputs around them did not."""
    others = [path for path in changed if roles.is_test_side(path) and not roles.is_golden_file(path)]

    def is_alone(path: str) -> bool:
        folder = re.sub(r"(?:test[_-]?data/.*|[^/]*)$", "", path, count=1)
        owner = path.rpartition("/")[2].partition(".")[0]
        return not any(each.startswith(folder) or f"/{owner}." in f"/{each}" for each in others)

    return [
        path for path in filter(roles.is_golden_file, changed) if all(files.texts(path)) and is_alone(path)
    ]


def _new_baselines(files: FileChanges, path: str) -> list[Finding]:
    old, new = (
        {} if text is None else hashes_of(path, text.encode(errors="replace")) for text in files.texts(path)
    )
    return list(new_baselines(path, old, new, []))
