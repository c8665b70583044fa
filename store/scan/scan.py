"""Checks the commits that a store lacks, and saves the results as they come."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from time import monotonic

import polars as pl

from ...analysis.filters import Filters, instant
from ...analysis.install_views import layout
from ...checking.commits import CheckedCommit, check_commit
from ...core.db.file import open_to_write
from ...core.db.locking import LockTimeout
from ...core.errors import TruegreenError
from ...core.settings import Settings
from ...core.workers import Workers
from ...ingest.secrets.mask import Masker
from ...sources.history import Commit, History
from ..connection import open_current
from ..shared_files import OnSharedFiles, Place
from .agents import agent_of
from .result import ScanResult
from .write_checks import ChangeFacts, CheckRows, check_rows, checking_code_hash, write_checks

_SECONDS_BETWEEN_SAVES = 2
_COMMITS_FOR_A_WORKER = 10
_JOBS_AHEAD_FOR_EACH = 8  # Ctrl-C loses the results that wait behind a slow commit.
_STORED = "SELECT change_id, branch, checked_by FROM raw_commits WHERE is_scanned AND decision IS NOT NULL"


def scan(
    path: Path,
    settings: Settings,
    history: History,
    revisions: str,
    filters: Filters,
    progress: Callable[[int, int], None],
    workers: Workers,
) -> ScanResult:
    """Check the range's commits into the store at `path`, which is locked only while results are saved."""
    commits = _in_period(history.commits(revisions), filters)
    branch, repository = history.branch_of(revisions), history.root.name.removesuffix(".git")
    writing = partial(open_to_write, path, LockTimeout(settings.lock_timeout), layout())
    with writing() as database:
        stored = database.rows(_STORED)
    branches = {commit: first_branch for commit, first_branch, _ in stored}
    known = {commit for commit, _, code in stored if code == checking_code_hash()}
    new = [commit for commit in commits if commit.id not in known]
    masker = Masker(settings.secrets.patterns)
    unsaved: list[CheckRows] = []

    def save() -> None:
        if unsaved:
            with writing() as database:
                write_checks(database, unsaved)
            unsaved.clear()

    failed, saved_at = 0, monotonic()
    progress(0, len(new))
    try:
        results = _checked(history, new, workers, path)
        for done, (commit, checked) in enumerate(zip(new, results, strict=True), 1):
            has_failed = isinstance(checked.result, str)
            failed += has_failed
            # A shallow clone must not wipe out what a full one found.
            if not (has_failed and commit.id in branches):
                facts = _facts(commit, checked, repository, branches.get(commit.id) or branch)
                unsaved.append(check_rows(facts, checked.result, masker))
            if monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
                save()
                saved_at = monotonic()
            progress(done, len(new))
    finally:
        save()
    in_range = pl.col("change_id").is_in([commit.id for commit in commits])
    with open_current(path, settings, filters) as database:
        rows, findings = (
            database.frame(f"FROM {view}").filter(in_range) for view in ("commits", "commit_findings")
        )
    return ScanResult(
        rows, findings, len(new) - failed, len(commits) - len(new), failed, tuple(workers.remarks())
    )


def _in_period(commits: list[Commit], filters: Filters) -> list[Commit]:
    if since := instant("since", filters.get("since"), days_later=0):
        commits = [each for each in commits if each.committed_at and each.committed_at >= since]
    if until := instant("until", filters.get("until"), days_later=1):
        commits = [each for each in commits if each.committed_at and each.committed_at < until]
    return commits


def _checked(
    history: History, commits: Sequence[Commit], workers: Workers, store: Path
) -> Iterator[CheckedCommit]:
    on_cluster = None
    if workers.is_cluster:
        # A copy may lack objects, which would read as files that cannot be judged.
        places = partial(_places, history.objects_folder())
        on_cluster = OnSharedFiles(partial(_check_or_raise, history), commits, places, store)
    count = workers.count(len(commits) // _COMMITS_FOR_A_WORKER)
    work = partial(check_commit, history)
    return workers.map(work, commits, count, ahead_for_each=_JOBS_AHEAD_FOR_EACH, on_workers=on_cluster)


def _places(objects: Path, _: Commit) -> list[Place]:
    return [Place(objects)]


def _check_or_raise(history: History, commit: Commit) -> CheckedCommit:
    """Check a commit on another machine, where a failure may be that machine's, such as a missing git."""
    checked = check_commit(history, commit)
    if isinstance(checked.result, str):
        raise TruegreenError(f"a worker could not check a commit ({checked.result.removesuffix('.')})")
    return checked


def _facts(commit: Commit, checked: CheckedCommit, repository: str, branch: str | None) -> ChangeFacts:
    agent, model = agent_of(commit.identities, commit.message)
    return ChangeFacts(
        change_id=commit.id,
        commit=commit.id,
        repository=repository,
        branch=branch,
        committed_at=commit.committed_at,
        author=commit.author,
        agent=agent,
        model=model,
        subject=commit.subject,
        is_merge=len(commit.parents) > 1,
        touches_tests=checked.touches_tests,
    )
