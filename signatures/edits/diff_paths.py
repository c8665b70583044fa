"""Judges the edit between two files, two folders or two commits, with no store."""

import os
from dataclasses import replace
from itertools import accumulate, takewhile
from pathlib import Path

from ...core.errors import TruegreenError, UsageError
from ...core.gc_tuning import raised_gc_threshold
from ...core.names import TITLE_SEPARATOR
from ...sources import roles
from ...sources.capture import MAX_SOURCE_BYTES, read_source, select_from
from ...sources.file_changes import FileChanges, open_changes, resolve_range
from ...sources.git import Repository
from ...sources.import_rules import folders_above
from ...sources.inline_tests import has_test_part
from ...sources.languages import is_judged, shares_names
from ...sources.versions import Version, changed_paths, folder_version
from . import Change, Finding, Kind, diff_sources, diff_tests
from .golden_files import judge_baselines, rewritten_alone
from .selection.specs import affected_specs, bystanders
from .selection.uncollected import uncollected_files
from .snapshot_files import as_source, hashes_of, snapshots_of
from .test_commands.compare import Files, changed_commands, steers_tests

MAX_COMPARED_BYTES = 4 * 2**20
MAX_UNCHANGED_FILES = 100

_UNREAD = f"cannot be read, or is larger than {MAX_SOURCE_BYTES // 2**20} MiB"


def diff_paths(before: str | os.PathLike[str], after: str | os.PathLike[str]) -> Change:
    """Judge what an edit does to the tests' ability to fail, between two files or between two folders."""
    old, new = Path(before), Path(after)
    for path in (old, new):
        if not path.exists():
            raise TruegreenError(f"{path}: no such file or folder")
    if old.is_dir() != new.is_dir():
        raise UsageError(f"{old} and {new} must be two files or two folders")
    if old.is_dir():
        return diff_files(FileChanges(folder_version(old), folder_version(new)), findings_only=False)
    had, has = read_source(old), read_source(new)
    if had is None or has is None:
        return Change(doubts=(f"{old if had is None else new} {_UNREAD}.",))
    # One of the two may be a backup or a pipe, whose name does not tell the language.
    named = old if is_judged(old.name) and not is_judged(new.name) else new
    return diff_tests(had, has, named.as_posix())


def diff_git(revisions: str, repo: str | os.PathLike[str] = ".") -> Change:
    """Judge `BASE..HEAD` or `BASE...HEAD`, or with `BASE` alone the working tree.

    Like a pull request, it starts at the merge base, so what BASE gained since does not look deleted.
    """
    repository = Repository(Path(repo))
    with open_changes(repository, *resolve_range(repository, revisions)) as files:
        return diff_files(files, findings_only=False)


@raised_gc_threshold()
def diff_files(files: FileChanges, *, findings_only: bool = True) -> Change:
    """Judge the test side of a change. With `findings_only`, fates and distance leave out unchanged tests."""
    old, new = files.old, files.new
    changed = changed_paths(old, new, _may_bear_on_tests)
    texts = [(path, each.read(path)) for path in changed for each in (old, new) if path in each.paths]
    unread = {path for path, text in texts if text is None and roles.is_test_side(path)}
    test_files = {path for path, text in texts if text and roles.holds_tests(path, text)}
    golden = rewritten_alone(files, [path for path in changed if path not in unread])
    readable = [path for path in changed if path not in unread and path not in golden]
    lost = set(uncollected_files(files, readable))
    reached = affected_specs(files, readable)
    most = len(test_files) + MAX_UNCHANGED_FILES if findings_only else None
    specs, left_out = _within_limits(files, [*_deleted_first(files, test_files), *reached], most)
    before, after = _sources(
        files, [path for path in readable if path not in left_out], specs, unread | left_out
    )
    scripts = changed_paths(old, new, steers_tests)
    commands = changed_commands(scripts, Files(old.paths, old.read), Files(new.paths, new.read))
    others = bystanders(files, readable)
    unaffected = others.keys() - before.keys() - after.keys()
    # A package's other test files are among the sources only because they may hold helpers.
    unaffected |= set(filter(shares_names, {*before, *after})).difference(specs)
    collected = {path: text for path, text in (others | after).items() if path not in lost}
    change = diff_sources(
        others | before, collected, commands=commands, findings_only=findings_only, unaffected=unaffected
    )
    doubts = [f"{path} {_UNREAD}." for path in sorted(unread)]
    snapshots = [] if left_out else filter(roles.is_snapshot_file, readable)
    unowned = [p for p in snapshots if not any(snapshots_of(s, after.get(s, ""), [p]) for s in specs)]
    updated, unknown = judge_baselines(files, golden, unowned)
    change = replace(change, findings=(*change.findings, *updated))
    doubts += unknown
    if left_out:
        change = _without_moves_to(change, [files.texts(path)[1] or "" for path in left_out & test_files])
        doubts.append(
            f"{len(left_out):,} of the {len(specs) + len(left_out):,} test files that the change bears on "
            f"were not compared, such as {min(left_out)}. The limits are {MAX_COMPARED_BYTES // 2**20} MiB "
            f"of tests and, for `check`, {MAX_UNCHANGED_FILES} files that did not change themselves."
        )
    if not (before or after or unread or any(map(roles.is_test_side, new.paths))):
        doubts.append("Neither version holds any test code.")
    return replace(change, doubts=(*change.doubts, *doubts))


def _may_bear_on_tests(path: str) -> bool:
    return roles.may_be_source(path) or roles.may_be_unjudged(path) or roles.is_snapshot_file(path)


def _deleted_first(files: FileChanges, test_files: set[str]) -> list[str]:
    return sorted(test_files, key=lambda path: (path in files.new.paths, path not in files.old.paths, path))


def _within_limits(files: FileChanges, specs: list[str], most: int | None) -> tuple[list[str], set[str]]:
    """Return the first test files, up to `most` of them and MAX_COMPARED_BYTES in all, and the rest."""
    sizes = (
        len((files.new if path in files.new.paths else files.old).read(path) or "") for path in specs[:most]
    )
    count = sum(1 for _ in takewhile(lambda total: total <= MAX_COMPARED_BYTES, accumulate(sizes)))
    return specs[:count], set(specs[count:])


def _without_moves_to(change: Change, texts: list[str]) -> Change:
    """Drop the findings on deleted tests whose names occur in files that were not compared."""

    def may_have_moved(finding: Finding) -> bool:
        name = finding.test.rpartition(TITLE_SEPARATOR)[2].partition("[")[0]
        return finding.kind is Kind.TEST_DELETED and any(name in text for text in texts)

    return replace(change, findings=tuple(each for each in change.findings if not may_have_moved(each)))


def _sources(
    files: FileChanges, changed: list[str], specs: list[str], hidden: set[str]
) -> list[dict[str, str]]:
    """Return for each version the specs and the changed test side, with their imports and configuration."""
    versions = files.old, files.new
    folders = {folder for path in (*changed, *specs) for folder in folders_above(path)}
    paths = [set(version.paths) - hidden for version in versions]
    settings = (path for path in paths[0] | paths[1] if path.rpartition("/")[0] in folders)
    starts = {*specs, *filter(roles.is_test_code, changed), *filter(roles.is_configuration, settings)}
    # A product file may declare a module of tests that lies in another file.
    starts.update(p for p in changed if any(has_test_part(p, text or "") for text in files.texts(p)))
    while True:
        selected = [select_from(own, each.read, starts) for own, each in zip(paths, versions, strict=True)]
        # Test code that only one version imports would look added or deleted.
        if not (one_sided := set(filter(roles.is_test_code, selected[0].keys() ^ selected[1])) - starts):
            break
        starts |= one_sided
    return [own | _unjudged(version, changed) for own, version in zip(selected, versions, strict=True)]


def _unjudged(version: Version, changed: list[str]) -> dict[str, str]:
    """Return the snapshots and unjudged files among those that changed."""
    sources = {}
    for path in changed:
        if path not in version.paths or (text := version.read(path)) is None:
            continue
        if roles.is_snapshot_file(path):
            hashes = hashes_of(path, text.encode(errors="replace"))
            sources[path] = as_source(hashes, hashes)
        elif roles.unjudged_part(path, text) is not None:
            sources[path] = text
    return sources
