"""The Store class, which Python programs and the command line use."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from datetime import tzinfo
from inspect import isfunction
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from ..analysis.filters import Filters, Moment
from ..analysis.install_views import layout
from ..core.db.database import Database
from ..core.db.file import open_to_rewrite, open_to_write, temporary_copy
from ..core.db.locking import LockTimeout
from ..core.errors import UsageError
from ..core.records import Tags
from ..core.settings import Settings, load_settings
from . import query_methods, report_methods, review_methods
from .connection import open_current, open_to_change

if TYPE_CHECKING:
    from ..checking.result import CheckResult
    from ..recording.pipeline import Attempt
    from ..recording.recorder import RecordResult
    from .exchange.export import ExportResult
    from .forget import ForgetResult
    from .load import IngestResult, Progress
    from .scan.result import ScanResult
    from .sync.result import SyncResult

PathName = str | os.PathLike[str]


def open(path: PathName | None = None, *, settings: Settings | None = None) -> "Store":
    """Return the store at `path`, else at TRUEGREEN_DB, else truegreen.duckdb. An ingest creates it."""
    return Store(path or os.environ.get("TRUEGREEN_DB") or "truegreen.duckdb", settings=settings)


class Store:
    """One DuckDB file. It is open only while a call runs, so an idle Store holds no lock."""

    def __init__(self, path: PathName, *, settings: Settings | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        self.settings = settings or load_settings(self.path.parent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Do nothing: every call has closed its own connection."""

    # Modules that are slow to load are imported by the method that needs them, here and in these three.
    sql = query_methods.sql
    schema = query_methods.schema
    overview = query_methods.overview
    families = query_methods.families
    attempts = query_methods.attempts
    episodes = query_methods.episodes
    findings = query_methods.findings
    signatures = query_methods.signatures
    signature_pairs = query_methods.signature_pairs
    clusters = query_methods.clusters
    waste = query_methods.waste
    phases = query_methods.phases
    phase_comparisons = query_methods.phase_comparisons
    weeks = query_methods.weeks
    repairs = query_methods.repairs
    repair_counts = query_methods.repair_counts
    trials = query_methods.trials
    flagged_trials = query_methods.flagged_trials
    compare = query_methods.compare
    comparison = query_methods.comparison
    duplicates = query_methods.duplicates
    heals = query_methods.heals
    heal_tiers = query_methods.heal_tiers
    heal_sweep = query_methods.heal_sweep
    heal_consensus = query_methods.heal_consensus
    heal_queue = query_methods.heal_queue
    review_queue = query_methods.review_queue
    gate = query_methods.gate
    replay = query_methods.replay

    postmortem = report_methods.postmortem
    weekly = report_methods.weekly
    weekly_digest = report_methods.weekly_digest
    scorecard_report = report_methods.scorecard_report
    heal_report = report_methods.heal_report

    review = review_methods.review
    review_heals = review_methods.review_heals
    correct = review_methods.correct

    @contextmanager
    def reading(self, **filters: Unpack[Filters]) -> Iterator[Database]:
        """One read-only connection for several queries, on a store brought up to date first."""
        with open_current(self.path, self.settings, filters) as database:
            yield database

    def writing(self) -> AbstractContextManager[Database]:
        """One transaction, which commits the block's changes together with all that follows from them."""
        return open_to_change(self.path, self.settings, LockTimeout(self.settings.lock_timeout))

    def ingest(
        self,
        *paths: PathName | Iterable[PathName],
        family: str | None = None,
        run: str | None = None,
        phase: str | None = None,
        agent: str | None = None,
        model: str | None = None,
        branch: str | None = None,
        repo: PathName | None = None,
        tz: str | tzinfo = "UTC",
        progress: "Progress | None" = None,
        cluster: str | None = None,
    ) -> "IngestResult":
        """Read files and folders. Bad reports are listed in the result's `refused`; the rest are kept.

        With `repo`, a git repository, sources come from the commit that each report names.
        `tz` is the zone of the times that name none. Exports and other stores are merged in.
        `cluster` is the address of a Dask scheduler, whose workers then take the place of local ones.
        """
        from ..analysis.derive.history.false_heals import unplaced_remarks
        from ..core.gc_tuning import raised_gc_threshold
        from ..core.workers import Workers
        from ..ingest.attach.from_commit import RepoSources
        from ..ingest.files.find import find_files
        from ..ingest.parse.timestamps import assuming_zone
        from .exchange.merge_inputs import stage_merge_inputs
        from .load.shared_sources import count_reports_sharing_sources, has_any_sources
        from .load.write_reports import write_reports

        groups = ([path] if isinstance(path, str | os.PathLike) else path for path in paths)
        candidates = find_files(path for group in groups for path in group)
        tags = Tags(family=family, run=run, phase=phase, agent=agent, model=model, branch=branch)
        commits = None if repo is None else RepoSources(Path(repo))
        options = [name for name, value in (*tags, ("repo", repo)) if value is not None]
        timeout = LockTimeout(self.settings.lock_timeout)
        with (
            Workers(self.settings.max_workers, cluster) as workers,
            raised_gc_threshold(),
            assuming_zone(tz),
            stage_merge_inputs(candidates, self.path, options, self.settings) as inputs,
            open_to_change(self.path, self.settings, timeout, workers) as database,
        ):
            result = write_reports(
                database, inputs.report_files, tags, progress, commits, self.settings, workers, self.path
            )
            inputs.merge_into(database, result)
            may_share_sources = result.without_sources and has_any_sources(database)
        result.remarks += workers.remarks()
        if may_share_sources:  # Reports are joined into runs only as the transaction ends.
            with self.reading() as database:
                result.without_sources -= count_reports_sharing_sources(database, result.without_sources)
        if result.heal_logs:
            with self.reading() as database:
                result.remarks += unplaced_remarks(database)
        return result

    def scan(
        self,
        revisions: str = "HEAD",
        repo: PathName = ".",
        *,
        progress: "Progress | None" = None,
        cluster: str | None = None,
        **filters: Unpack[Filters],
    ) -> "ScanResult":
        """Check each commit of `BASE..HEAD`, or of all the history of one name, that the store lacks.

        `since` and `until` choose what is checked, and the other filters what is returned. `progress` is
        called with the commits done and the commits in all. `cluster` is the address of a Dask scheduler.
        """
        from ..core.workers import Workers
        from ..sources.history import History
        from .scan.scan import scan

        history = History(Path(repo))
        with Workers(None, cluster) as workers:
            return scan(
                self.path, self.settings, history, revisions, filters, progress or (lambda *_: None), workers
            )

    def check(
        self,
        revisions: str | None = None,
        repo: PathName = ".",
        *,
        require_verified: bool = False,
        trust_approvals: bool = False,
        command: str | Sequence[str] | None = None,
        report: PathName | None = None,
        strict: bool = False,
        time_limit: float | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> "CheckResult":
        """Do what `truegreen.check` does, and store the result in place of any for the same change."""
        from ..checking.check import check
        from .scan.record_check import record_check

        result = check(
            revisions,
            repo,
            require_verified=require_verified,
            trust_approvals=trust_approvals,
            command=command,
            report=report,
            strict=strict,
            time_limit=time_limit,
            progress=progress,
        )
        record_check(self.path, self.settings, Path(repo), revisions, result, command is not None)
        return result

    def record(
        self,
        command: str | Iterable[PathName],
        *,
        report: PathName | None = None,
        family: str | None = None,
        run: str | None = None,
        phase: str | None = None,
        agent: str | None = None,
        model: str | None = None,
        branch: str | None = None,
    ) -> "RecordResult":
        """Run the tests, with no shell, and store the attempt. If that fails, it is at the result's `path`.

        `report` is the file or folder that the command writes, for a runner that truegreen does not know.
        """
        from ..recording.recorder import record

        tags = Tags(family=family, run=run, phase=phase, agent=agent, model=model, branch=branch)
        written = None if report is None else Path(report)
        return record(
            command, tags, self.path.parent, written, self._ingest_attempt, self.settings.secrets.patterns
        )

    def attempt(
        self,
        family: str,
        *,
        retry: int | None = None,
        run: str | None = None,
        phase: str | None = None,
        agent: str | None = None,
        model: str | None = None,
        branch: str | None = None,
        out: PathName | None = None,
    ) -> "Attempt":
        """One attempt of a Python pipeline, for a `with` block. With `out`, it goes to that folder only."""
        from ..recording.pipeline import Attempt

        tags = Tags(family=family, run=run, phase=phase, agent=agent, model=model, branch=branch)
        fields = {"retry": retry, **tags.model_dump()}
        folder, store = (Path(out), None) if out else (self.path.parent, self._ingest_attempt)
        return Attempt(fields, folder, store, self.settings.secrets.patterns)

    def _ingest_attempt(self, attempt: Path) -> list[str]:
        """Ingest a recorded attempt's file, and return the refusals."""
        return self.ingest(attempt).refused

    def export(self, folder: PathName, **filters: Unpack[Filters]) -> "ExportResult":
        """Write the tables and main views as Parquet, replacing an earlier export. `ingest` reads it."""
        from .exchange.export import export

        place = Path(folder).expanduser().resolve()
        with self.reading(**filters) as database:
            return export(database, place, filters, LockTimeout(self.settings.lock_timeout))

    def sync(
        self,
        url: PathName,
        *,
        push: bool = False,
        pull: bool = False,
        compact: bool = False,
        **filters: Unpack[Filters],
    ) -> "SyncResult":
        """Exchange history with a folder, `s3://`, `gs://` or `az://`: both ways, unless only one is named.

        The filters choose what to pull. Files that cannot be read are listed in the result's `refused`.
        `compact` then merges the small files there, and erases from them what was forgotten.
        """
        from .sync.sync import sync

        push, pull = push or not pull, pull or not push
        return sync(self.path, self.settings, url, filters, push=push, pull=pull, compacts=compact)

    def forget(
        self,
        *,
        run: str | None = None,
        family: str | None = None,
        before: Moment | None = None,
        sheet: PathName | None = None,
        commits: bool = False,
        dry_run: bool = False,
    ) -> "ForgetResult":
        """Remove the attempts that match all that is given, and erase the texts that only they used.

        `sheet`, given alone, removes a score sheet's trials. `commits` removes scanned commits and
        nothing else: all of them, or those from `before` a time.
        """
        from .forget import Choice, forget, forget_commits, forget_sheet
        from .forget_list import listing_removals

        if sheet is not None and (run, family, before) != (None, None, None):
            raise UsageError("--sheet goes alone: it removes that sheet's trials and nothing else")
        if commits and (run, family, sheet) != (None, None, None):
            raise UsageError("--commits goes alone or with --before: a commit has no run, family or sheet")
        choice = None if commits else Choice.of(run, family, before) if sheet is None else os.fspath(sheet)
        timeout = LockTimeout(self.settings.lock_timeout)
        with ExitStack() as stack:
            if dry_run:
                copy = stack.enter_context(temporary_copy(self.path, timeout))
                database = stack.enter_context(open_to_write(copy, timeout, layout()))
            else:
                database = stack.enter_context(open_to_rewrite(self.path, timeout))
            layout().apply(database, self.path)
            stack.enter_context(listing_removals(database))
            if choice is None:
                result = forget_commits(database, before)
            elif isinstance(choice, str):
                result = forget_sheet(database, choice, self.settings)
            else:
                result = forget(database, choice, self.settings)
            return replace(result, is_shared=bool(database.fact("has_synced")))


# The method files cannot import Store, so `typing.get_type_hints` would fail on their `self: "Store"`.
for _method in filter(isfunction, vars(Store).values()):
    _method.__annotations__.pop("self", None)
