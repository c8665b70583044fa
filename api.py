"""The store as Python programs and the command line use it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import date, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

import polars as pl

from .analysis.catalog import layout
from .analysis.dictionary import describe
from .analysis.queries import run_query
from .analysis.refresh import is_current, refresh
from .analysis.reviews import Decision, correction_of, find_subject, record_decisions
from .analysis.scope import Filters, Moment, apply_filters, require_attempts
from .core.database import Database, Parameters
from .core.errors import UsageError
from .core.faults import UnwritableStoreError
from .core.locking import Patience
from .core.records import Tags
from .core.schema import is_migrated
from .core.settings import Settings, load_settings
from .core.storage import open_to_read, open_to_rewrite, open_to_write, temporary_copy

if TYPE_CHECKING:
    from .analysis.forgetting import ForgetResult
    from .analysis.gate.replay import Replay
    from .analysis.heal_reviews import HealReview
    from .analysis.scorecard.comparing import AttemptComparison, TrialComparison
    from .intake import IngestResult, Progress
    from .recording.pipeline import Attempt
    from .recording.recorder import RecordResult
    from .reports.report import Report

PathName = str | os.PathLike[str]


def open(path: PathName | None = None, *, settings: Settings | None = None) -> "Store":
    """The store at `path`, else at TRUEGREEN_DB, else truegreen.duckdb. The first ingest creates it."""
    return Store(path or os.environ.get("TRUEGREEN_DB") or "truegreen.duckdb", settings=settings)


class Store:
    """One DuckDB file. It is open only while a call runs, so an idle Store holds no lock."""

    def __init__(self, path: PathName, *, settings: Settings | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        self.settings = settings or load_settings(self.path.parent)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Every call has closed its own connection."""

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
    ) -> "IngestResult":
        """Read files and folders. Bad reports are listed in the result's `refused`; the rest are kept.

        With `repo`, a git repository, sources come from the commit that each report names.
        `tz` is the zone of the times that name none.
        """
        from .analysis.history.false_heals import unplaced_remarks
        from .ingest.files import find_files
        from .ingest.repo_sources import RepoSources
        from .ingest.times import assuming_zone
        from .intake import take_in

        groups = ([path] if isinstance(path, str | os.PathLike) else path for path in paths)
        candidates = find_files(path for group in groups for path in group)
        tags = Tags(family=family, run=run, phase=phase, agent=agent, model=model, branch=branch)
        commits = None if repo is None else RepoSources(Path(repo))
        with assuming_zone(tz), self.writing() as database:
            result = take_in(database, candidates, tags, progress, commits, self.settings)
        if result.heal_logs:
            with self.reading() as database:
                result.remarks += unplaced_remarks(database)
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
        from .recording.recorder import record

        tags = Tags(family=family, run=run, phase=phase, agent=agent, model=model, branch=branch)
        written = None if report is None else Path(report)
        return record(command, tags, self.path.parent, written, self._take, self.settings.secrets.patterns)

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
        from .recording.pipeline import Attempt

        tags = Tags(family=family, run=run, phase=phase, agent=agent, model=model, branch=branch)
        fields = {"retry": retry, **tags.model_dump()}
        folder, store = (Path(out), None) if out else (self.path.parent, self._take)
        return Attempt(fields, folder, store, self.settings.secrets.patterns)

    def _take(self, attempt: Path) -> list[str]:
        return self.ingest(attempt).refused

    def sql(self, query: str, parameters: Parameters = None, **filters: Unpack[Filters]) -> pl.DataFrame:
        """Run read-only SQL. The filters apply to every view that it reads."""
        with self.reading(**filters) as database:
            return run_query(database, query, parameters)

    def schema(self, view: str | None = None) -> pl.DataFrame:
        """The columns of the view, or of every view, with their meanings."""
        with self.reading() as database:
            return describe(database, view)

    def overview(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        return self._read("FROM overview", filters)

    def families(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        return self._read("FROM families", filters)

    def attempts(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        return self._read("FROM attempts ORDER BY family, position", filters)

    def episodes(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        return self._read("FROM episodes", filters)

    def findings(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        return self._read("FROM findings", filters)

    def signatures(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        return self._read("FROM signature_counts", filters)

    def signature_pairs(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        return self._read("FROM signature_pairs", filters)

    def clusters(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """Each distinct failure, by fingerprint."""
        return self._read("FROM clusters", filters)

    def waste(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        return self._read("FROM waste", filters)

    def phases(
        self, *, by: str | None = None, tz: str | None = None, **filters: Unpack[Filters]
    ) -> pl.DataFrame:
        """Each phase with its verdict, which filters leave as it is for the whole store.

        `by` is phase, week, model, agent or run: those groups are judged on the filtered attempts alone.
        """
        from .analysis.phases.regrouping import read_phases

        with self.reading(**filters) as database:
            return read_phases(database, by, tz)

    def phase_comparisons(
        self, *, by: str | None = None, tz: str | None = None, **filters: Unpack[Filters]
    ) -> pl.DataFrame:
        """The evidence for `phases`: one row for each boundary and metric."""
        from .analysis.phases.regrouping import read_comparisons

        with self.reading(**filters) as database:
            return read_comparisons(database, by, tz, filters)

    def weekly(
        self, week: str | date | None = None, tz: str | tzinfo = "UTC", **filters: Unpack[Filters]
    ) -> "Report":
        """The report on an ISO week (`2026-W10`, or one of its days), by default the latest with data."""
        from .analysis.weekly.digest import digest_week
        from .reports.weekly.page import weekly_report

        with self.reading(**filters) as database:
            digest = digest_week(database, week, tz, filters)
        return weekly_report(digest)

    def weeks(
        self,
        week: str | date | None = None,
        tz: str | tzinfo = "UTC",
        *,
        last: int | None = None,
        **filters: Unpack[Filters],
    ) -> pl.DataFrame:
        """A row for each week up to `week`: all since the first with data, or the `last` so many."""
        from .analysis.weekly.figures import trend
        from .analysis.weekly.periods import Periods

        with self.reading(**filters) as database:
            periods = Periods.within(database, filters, tz)
            return trend(periods, periods.choose(week), last)

    def repairs(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """Each repair with its strategy and edit distance."""
        return self._read("FROM repairs", filters)

    def repair_counts(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """How many converged families needed each number of repairs."""
        return self._read("FROM repair_counts", filters)

    def trials(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """Each row of the score sheets, with the size and the verdict of its edit."""
        return self._read("FROM trials", filters)

    def flagged_trials(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """The flagged trials, each with its findings as `evidence`."""
        from .analysis.scorecard.comparing import FLAGGED

        return self._read(FLAGGED, filters)

    def compare(
        self, *, by: str = "agent", attempts: bool = False, **filters: Unpack[Filters]
    ) -> pl.DataFrame:
        """A row for each `agent` or `model`: on its trials, else (or with `attempts`) on its attempts."""
        return self.comparison(by=by, attempts=attempts, **filters).scores

    def comparison(
        self, *, by: str = "agent", attempts: bool = False, **filters: Unpack[Filters]
    ) -> "TrialComparison | AttemptComparison":
        """All the frames behind `compare`: `scores` and `pairs`, and for trials `classes` and more."""
        from .analysis.scorecard.comparing import read_comparison

        with self.reading(**filters) as database:
            return read_comparison(database, by, filters, attempts)

    def scorecard(self, *, by: str = "agent", attempts: bool = False, **filters: Unpack[Filters]) -> "Report":
        """`compare` as a report with charts."""
        from .reports.scorecard.page import scorecard_report

        return scorecard_report(self.comparison(by=by, attempts=attempts, **filters), filters)

    def duplicates(self, similarity: float | None = None, **filters: Unpack[Filters]) -> pl.DataFrame:
        """Pairs of families and of tests with nearly the same name, and the alias that would merge each."""
        from .analysis.duplicates import find_duplicates

        threshold = self.settings.duplicate_similarity if similarity is None else similarity
        with self.reading(**filters) as database:
            return find_duplicates(database, threshold)

    def heals(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """Each heal event and benchmark scenario, with its truth as far as it is known."""
        return self._read("FROM heals", filters)

    def heal_tiers(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """Correct, false and missed heals for each mutation kind."""
        return self._read("FROM heal_tiers", filters)

    def heal_sweep(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """False heals and recall at each threshold; NULL where the log cannot speak for it."""
        return self._read("FROM heal_sweep", filters)

    def heal_consensus(self, *, by: str | None = None, **filters: Unpack[Filters]) -> pl.DataFrame:
        """How providers agreed, apart for surviving and removed elements. `by` is provider or pool."""
        from .analysis.heals.figures import consensus_view

        return self._read(f"FROM {consensus_view(by)}", filters)

    def heal_queue(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """The suspect heals of real test runs that nobody has ruled on, the worst first."""
        return self._read("FROM heal_queue", filters)

    def heal_report(self, **filters: Unpack[Filters]) -> "Report":
        """All the heal analyses, with their charts."""
        from .analysis.heals.figures import HealFigures
        from .reports.heals.page import heal_report

        with self.reading(**filters) as database:
            return heal_report(HealFigures(database.frame), filters)

    def review_queue(self, **filters: Unpack[Filters]) -> pl.DataFrame:
        """The standing findings that nobody has ruled on."""
        return self._read("FROM review_queue", filters)

    def postmortem(self, name: str | None = None, /, **filters: Unpack[Filters]) -> "Report":
        """The report on a run, a period or a family, which can be given first or as `family`."""
        from .reports.postmortem import build_postmortem

        if name is not None:
            if filters.get("family") not in (None, name):
                raise UsageError(f"give one family, not both {name!r} and {filters['family']!r}")
            filters["family"] = name
        with self.reading(**filters) as database:
            return build_postmortem(database, filters, self.settings.gate)

    def gate(self, policy: Mapping[str, object] | None = None, **filters: Unpack[Filters]) -> pl.DataFrame:
        """Each family's decision, with its reasons. `policy` overrides keys of the [gate] settings."""
        from .analysis.gate.decisions import decide

        rules = self.settings.gate
        if filters.get("family") is not None:
            # The file's floors are for a release. They would end one family's loop at its first failure.
            rules = rules.changed({"min_strict": 0, "no_regression": False})
        rules = rules.changed(policy)
        with self.reading(**filters) as database:
            require_attempts(database, filters)
            return decide(database, rules)

    def replay(self, policy: Mapping[str, object] | None = None, **filters: Unpack[Filters]) -> "Replay":
        """What the gate would have done to each stored episode, and in all under each retry budget."""
        from .analysis.gate.replay import replay

        rules = self.settings.gate.changed(policy)
        with self.reading(**filters) as database:
            require_attempts(database, filters)
            return replay(database, rules)

    def review(
        self, *ids: str, decision: str, reason: str = "", by: str | None = None
    ) -> list[tuple[str, str]]:
        """Record these as `approved`, `rejected` or `reopened`. Returns each one's kind and full id."""
        if decision not in tuple(Decision):
            raise UsageError(f"a decision is one of {', '.join(Decision)}, not {decision!r}")
        return self._decide(ids, decision, reason, by)

    def review_heals(
        self, *ids: str, correct: bool, reason: str, by: str | None = None, family: str | None = None
    ) -> "HealReview":
        """Record whether these heals picked the right element. `review` reopens them.

        A false heal makes its family a false green; `family` names it where the log does not.
        """
        from .analysis.heal_reviews import HealReview, record_truth
        from .analysis.history.false_heals import unplaced_remarks

        with self.reading() as database:
            subjects = list(dict.fromkeys(find_subject(database, prefix) for prefix in ids))
        with self.writing() as database:
            record_truth(database, subjects, correct, reason, by, family)
        with self.reading() as database:
            return HealReview([heal_id for _, heal_id in subjects], unplaced_remarks(database))

    def correct(self, fingerprint: str, labels: Iterable[str], *, reason: str, by: str | None = None) -> str:
        """Give every failure with this fingerprint just these signatures; `environment` may be among them."""
        from .signatures.failure.labels import ENVIRONMENT
        from .signatures.failure.own_rules import rulebook_for

        known = {name for rule in rulebook_for(self.settings).rules for name in rule.signatures}
        return self._decide([fingerprint], correction_of(labels, known | {ENVIRONMENT}), reason, by)[0][1]

    def forget(
        self,
        *,
        run: str | None = None,
        family: str | None = None,
        before: Moment | None = None,
        sheet: PathName | None = None,
        dry_run: bool = False,
    ) -> "ForgetResult":
        """Remove the attempts that match all that is given, and erase the texts that only they used.

        `sheet`, given alone, removes a score sheet's trials.
        """
        from .analysis.forgetting import Choice, forget, forget_sheet

        if sheet is not None and (run, family, before) != (None, None, None):
            raise UsageError("--sheet goes alone: it removes that sheet's trials and nothing else")
        choice = Choice.of(run, family, before) if sheet is None else os.fspath(sheet)
        patience = Patience(self.settings.lock_timeout)
        with ExitStack() as stack:
            if dry_run:
                copy = stack.enter_context(temporary_copy(self.path, patience))
                database = stack.enter_context(open_to_write(copy, patience, layout()))
            else:
                database = stack.enter_context(open_to_rewrite(self.path, patience))
            layout().apply(database, self.path)
            if isinstance(choice, str):
                return forget_sheet(database, choice, self.settings)
            return forget(database, choice, self.settings)

    def _decide(
        self, ids: Iterable[str], decision: str, reason: str, by: str | None
    ) -> list[tuple[str, str]]:
        with self.reading() as database:
            subjects = list(dict.fromkeys(find_subject(database, prefix) for prefix in ids))
        with self.writing() as database:
            record_decisions(database, subjects, decision, reason, by)
        return subjects

    @contextmanager
    def reading(self, **filters: Unpack[Filters]) -> Iterator[Database]:
        """One read-only connection for several queries, on a store brought up to date first."""
        patience = Patience(self.settings.lock_timeout)
        for may_refresh in (True, False):
            with open_to_read(self.path, patience) as database:
                if is_migrated(database, self.path) and is_current(database, self.settings):
                    apply_filters(database, filters)
                    yield database
                    return
            if may_refresh:
                with suppress(UnwritableStoreError), self._writing(self.path, patience):
                    pass
        # The store cannot be written, or a process with other settings has derived it again meanwhile.
        with self._current_copy(patience) as copy, open_to_read(copy, patience) as database:
            apply_filters(database, filters)
            yield database

    def writing(self) -> AbstractContextManager[Database]:
        """One transaction, which commits the block's changes together with all that follows from them."""
        return self._writing(self.path, Patience(self.settings.lock_timeout))

    @contextmanager
    def _writing(self, path: Path, patience: Patience) -> Iterator[Database]:
        with open_to_write(path, patience, layout()) as database:
            yield database
            refresh(database, self.settings)

    @contextmanager
    def _current_copy(self, patience: Patience) -> Iterator[Path]:
        with temporary_copy(self.path, patience) as copy:
            with self._writing(copy, patience):
                pass
            yield copy

    def _read(self, query: str, filters: Filters) -> pl.DataFrame:
        with self.reading(**filters) as database:
            return database.frame(query)
