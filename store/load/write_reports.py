"""Decides which of the prepared reports are new, and writes them to the raw tables."""

from collections.abc import Sequence
from pathlib import Path

from ...analysis.derive.label_corrections import corrections
from ...analysis.derive.label_rows import Labelled
from ...analysis.derive.labels import write_labels
from ...analysis.derive.refresh import discard_outdated
from ...core.db.database import Database
from ...core.db.heal_rows import write_heal_logs, write_recipes
from ...core.db.report_rows import Batch
from ...core.log_records import AgentLog
from ...core.records import HealLog, Records, Report, Tags
from ...core.settings import Settings
from ...core.trial_records import ScoreSheet
from ...core.workers import Workers
from ...ingest.attach.from_commit import RepoSources
from ...ingest.files.find import Candidate
from ...ingest.formats.plugins import plugin_faults
from ...ingest.parse.timestamps import assumed_zone
from ...ingest.secrets.mask import Masker
from .grown_reports import StoredResultKeys
from .prepare_reports import Preparer, ReportRows, WorkPlan
from .replaced_reports import delete_replaced
from .result import IngestResult, Progress
from .stored_names import stored_names
from .unchanged_files import SeenFiles
from .write_agent_logs import write_agent_logs
from .write_sheets import store_sheets

_ROWS_IN_MEMORY = 50_000


def write_reports(
    database: Database,
    candidates: Sequence[Candidate],
    tags: Tags,
    progress: Progress | None,
    repo: RepoSources | None,
    settings: Settings,
    workers: Workers,
    store: Path,
) -> IngestResult:
    """Store every new report, inside the caller's transaction."""
    result = IngestResult()
    discard_outdated(database, settings)  # now, or the labels that come with the reports would go too
    known = {report_id for (report_id,) in database.rows("SELECT report_id FROM raw_reports")}
    without_sources = _reports_without_sources(database)
    preparer = Preparer(
        settings, tags, assumed_zone(), frozenset(known), frozenset(without_sources), bool(repo)
    )
    preparer.untimed_ids = _untimed_ids(database, Masker(settings.secrets.patterns).tags(tags).run)
    preparer.stored_names, split_remarks = stored_names(database)
    seen = SeenFiles(database, candidates, preparer)
    stored_counts = list(map(seen.look_up, candidates))
    unread = [candidate for candidate, counts in zip(candidates, stored_counts, strict=True) if not counts]
    plan = WorkPlan(unread, workers, with_repo=bool(repo))
    if plan.workers:
        preparer.corrections = corrections(database)
    writer = _Writer(database, preparer, repo, known, without_sources, result)
    records: list[Records] = []
    done, total = 0, sum(candidate.size for candidate in candidates)
    files = plan.run(preparer, store)
    for candidate, counts in zip(candidates, stored_counts, strict=True):
        if counts:
            result.known += counts[0]
            result.passed_over += counts[1]
        else:
            file = next(files)
            seen.note(candidate, file)
            result.refused += file.content.refusals
            result.passed_over += file.content.passed_over
            records += file.content.records
            writer.add_reports(file.reports)
        done += candidate.size
        if progress:
            progress(done, total)
    writer.flush()
    seen.save()
    if split_remarks:
        families = database.rows("SELECT DISTINCT family FROM raw_parts ORDER BY family")
        result.remarks += [f"{split_remarks[name]}." for (name,) in families if name in split_remarks]
    masker = preparer.masker
    _write_heal_logs(database, [log for log in records if isinstance(log, HealLog)], tags, masker, result)
    if logs := [each for each in records if isinstance(each, AgentLog)]:
        write_agent_logs(database, logs, tags, masker, result)
    others = [each for each in records if not isinstance(each, AgentLog)]
    result.remarks += [f"{each.path}: {remark}." for each in others for remark in each.remarks]
    _write_sheets(database, [each for each in records if isinstance(each, ScoreSheet)], tags, masker, result)
    result.remarks += repo.remarks() if repo else []
    result.remarks += plugin_faults() + plan.remarks
    return result


class _Writer:
    """Receives reports in the order of their files, and writes them a batch at a time."""

    def __init__(
        self,
        database: Database,
        preparer: Preparer,
        repo: RepoSources | None,
        known: set[str],
        without_sources: dict[str, tuple[str, Tags]],
        result: IngestResult,
    ) -> None:
        self._database, self._preparer, self._repo, self._result = database, preparer, repo, result
        self._known, self._without_sources = known, without_sources
        self._result_keys = StoredResultKeys(
            database.rows("SELECT report_id, list(piece_id) FROM raw_pieces GROUP BY report_id")
        )
        self._batch = Batch()
        self._labels: dict[int, Labelled] = {}
        self._replaced: list[str] = []

    def add_reports(self, reports: Sequence[ReportRows | Report | str]) -> None:
        for report in reports:
            if isinstance(report, Report):
                self._write_unprepared(report)
            elif isinstance(report, str) or report.report_id in self._known:
                self._result.known += 1
            else:
                self._add(report)
        if len(self._batch.executions) + len(self._batch.parts) >= _ROWS_IN_MEMORY:
            self.flush()

    def flush(self) -> None:
        delete_replaced(self._database, self._replaced)
        self._batch.write(self._database)
        write_labels(self._database, self._labels.values())
        self._batch, self._labels, self._replaced = Batch(), {}, []

    def _write_unprepared(self, report: Report) -> None:
        is_known = report.report_id in self._known
        if self._repo and (not is_known or report.report_id in self._without_sources):
            self._repo.attach(report)
        if is_known or (report.pieces and self._result_keys.are_all_stored(report)):
            self._result.known += 1
            if is_known and report.sources and report.report_id in self._without_sources:
                report.path, report.tags = self._without_sources.pop(report.report_id)
                self._batch.extend(self._preparer.rows(report))
                self._replaced.append(report.report_id)
                self._result.gained_sources += 1
            return
        if report.pieces and (superseded := self._result_keys.find_superseded(report)):
            self.flush()  # the batch may hold the superseded ones
            self._replaced = superseded
            report.tags = _stored_tags(self._database, superseded[0])
            self._known.difference_update(superseded)
        self._add(self._preparer.new(report))

    def _add(self, report: ReportRows) -> None:
        self._known.add(report.report_id)
        self._batch.extend(report.rows)
        self._labels.update(report.labels)
        self._result.read += 1
        self._result.heals += report.heals
        self._result.remarks += report.remarks
        self._result.without_sources += report.lacks_sources


def _write_heal_logs(
    database: Database, logs: list[HealLog], tags: Tags, masker: Masker, result: IngestResult
) -> None:
    for log in logs:
        masker.mask_log(log)
    new, result.known_heals = write_heal_logs(database, logs, masker.tags(tags))
    result.heals += new
    result.heal_logs, result.heal_recipes = len(logs), write_recipes(database, logs)


def _write_sheets(
    database: Database, sheets: list[ScoreSheet], tags: Tags, masker: Masker, result: IngestResult
) -> None:
    for sheet in sheets:
        masker.mask_sheet(sheet)
    counts = store_sheets(database, sheets, masker.tags(tags))
    result.sheets, result.trials, result.known_trials = len(sheets), counts.read, counts.known
    result.remarks += counts.remarks


def _untimed_ids(database: Database, run: str | None) -> dict[str, str]:
    query = """SELECT coalesce(content_id, report_id), arg_min(report_id, (content_id IS NOT NULL, report_id))
        FROM raw_reports WHERE started_at IS NULL AND ($1::VARCHAR IS NULL OR run = $1) GROUP BY 1"""
    return dict(database.rows(query, [run or None]))


def _reports_without_sources(database: Database) -> dict[str, tuple[str, Tags]]:
    """The path and tags of each stored report that has no sources, which it keeps when it gains them."""
    names = ("family", "run", "phase", "agent", "model", "branch")
    rows = database.rows(
        """SELECT report_id, path, stated_family, run, phase, agent, model, branch
        FROM raw_reports WHERE source_set_id IS NULL"""
    )
    tags = {given: Tags(**dict(zip(names, given, strict=True))) for given in {tuple(row[2:]) for row in rows}}
    return {row[0]: (row[1], tags[tuple(row[2:])]) for row in rows}


def _stored_tags(database: Database, report_id: str) -> Tags:
    query = """SELECT stated_family AS family, run, phase, agent, model, branch
        FROM raw_reports WHERE report_id = ?"""
    return Tags(**database.frame(query, [report_id]).row(0, named=True))
