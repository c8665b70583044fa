"""Takes report files through the readers into a store's raw tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from .analysis.history.rebuild import HISTORY_TABLES
from .analysis.scorecard.sheets import store_sheets
from .core.database import Database
from .core.heal_rows import write_heal_logs, write_recipes
from .core.records import HealLog, Records, Tags
from .core.removal import remove_reports
from .core.rows import Batch
from .core.settings import Settings
from .core.trials import ScoreSheet
from .ingest.families import split_by_family
from .ingest.files import Candidate, read_file
from .ingest.growth import Pieces
from .ingest.plugins import plugin_faults
from .ingest.repo_sources import RepoSources
from .ingest.secrets import Masker

Progress = Callable[[int, int], None]
"""Called with the bytes read so far and the bytes in all."""

_ROWS_IN_MEMORY = 100_000


@dataclass
class IngestResult:
    read: int = 0
    """Reports that are new to the store."""
    known: int = 0
    """Reports that the store already had."""
    passed_over: int = 0
    """Files in the folders that are no reports."""
    refused: list[str] = field(default_factory=list)
    """One message for each bad report, naming the file and the cause."""
    without_sources: int = 0
    """New reports that ran tests whose sources were not captured."""
    gained_sources: int = 0
    """Of the known reports, those that were stored without sources and now have them."""
    heals: int = 0
    """Locator heals that are new to the store, from heal logs and from new reports."""
    known_heals: int = 0
    """Heals in the logs that the store already had."""
    heal_logs: int = 0
    """Files of locator healers that were read. They are no reports."""
    heal_recipes: int = 0
    """Scenarios described by ablation datasets."""
    sheets: int = 0
    """Score sheets that were read. They are no reports."""
    trials: int = 0
    """Trials of new and corrected score sheets."""
    known_trials: int = 0
    """Trials of score sheets that the store already had."""
    remarks: list[str] = field(default_factory=list)
    """What a new report leaves out, and what kept the repository from giving trustworthy sources."""


def take_in(
    database: Database,
    candidates: Sequence[Candidate],
    tags: Tags,
    progress: Progress | None,
    repo: RepoSources | None,
    settings: Settings,
) -> IngestResult:
    """Store every new report, inside the caller's transaction."""
    result = IngestResult()
    masker = Masker(settings.secrets.patterns)
    known = {report_id for (report_id,) in database.rows("SELECT report_id FROM raw_reports")}
    lacking = _lacking_sources(database)
    pieces = Pieces(database.rows("SELECT report_id, list(piece_id) FROM raw_pieces GROUP BY report_id"))
    replaced: list[str] = []
    overrides = tags.model_dump(exclude_none=True)
    batch = Batch()
    records: list[Records] = []
    done, total = 0, sum(candidate.size for candidate in candidates)
    for candidate in candidates:
        content = read_file(candidate, settings.mappings)
        result.refused += content.refusals
        result.passed_over += content.passed_over
        records += content.records
        for report in content.reports:
            if repo and (report.report_id not in known or report.report_id in lacking):
                repo.attach(report)
            if report.report_id in known:
                result.known += 1
                if report.sources and report.report_id in lacking:
                    report.path, report.tags = lacking.pop(report.report_id)
                    masker.mask(report)
                    batch.add(report, split_by_family(report))
                    replaced.append(report.report_id)
                    result.gained_sources += 1
                continue
            if report.pieces and pieces.are_all_stored(report):
                result.known += 1
                continue
            if report.pieces and (outgrown := pieces.take_over(report)):
                _forget(database, replaced)
                batch.write(database)  # which may hold the outgrown ones
                batch, replaced = Batch(), outgrown
                report.tags = _stored_tags(database, outgrown[0])
                known.difference_update(outgrown)
            known.add(report.report_id)
            report.tags = report.tags.model_copy(update=overrides)
            masker.mask(report)
            batch.add(report, split_by_family(report))
            result.read += 1
            result.heals += len(report.heals)
            result.remarks += [f"{report.path}: {remark}." for remark in report.remarks]
            result.without_sources += bool(report.tests and not report.sources)
        if len(batch.executions) + len(batch.parts) >= _ROWS_IN_MEMORY:
            _forget(database, replaced)
            batch.write(database)
            batch, replaced = Batch(), []
        done += candidate.size
        if progress:
            progress(done, total)
    _forget(database, replaced)
    batch.write(database)
    _take_heal_logs(database, [log for log in records if isinstance(log, HealLog)], tags, masker, result)
    result.remarks += [f"{each.path}: {remark}." for each in records for remark in each.remarks]
    _take_sheets(database, [each for each in records if isinstance(each, ScoreSheet)], tags, masker, result)
    result.remarks += repo.remarks() if repo else []
    result.remarks += plugin_faults()
    return result


def _take_heal_logs(
    database: Database, logs: list[HealLog], tags: Tags, masker: Masker, result: IngestResult
) -> None:
    for log in logs:
        masker.mask_log(log)
    new, result.known_heals = write_heal_logs(database, logs, masker.tags(tags))
    result.heals += new
    result.heal_logs, result.heal_recipes = len(logs), write_recipes(database, logs)


def _take_sheets(
    database: Database, sheets: list[ScoreSheet], tags: Tags, masker: Masker, result: IngestResult
) -> None:
    for sheet in sheets:
        masker.mask_sheet(sheet)
    counts = store_sheets(database, sheets, masker.tags(tags))
    result.sheets, result.trials, result.known_trials = len(sheets), counts.read, counts.known
    result.remarks += counts.remarks


def _lacking_sources(database: Database) -> dict[str, tuple[str, Tags]]:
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


def _forget(database: Database, report_ids: list[str]) -> None:
    """Makes room for reports to be stored anew: with sources, their files and even families may differ."""
    if not report_ids:
        return
    families = database.rows(
        """SELECT DISTINCT placed.family
        FROM (FROM derived_parts UNION ALL BY NAME FROM derived_echoes) AS placed
        JOIN raw_parts USING (part_id) WHERE report_id IN (SELECT unnest(?))""",
        [report_ids],
    )
    for table in HISTORY_TABLES if families else ():
        database.execute(
            f"DELETE FROM {table} WHERE family IN (SELECT unnest(?))", [[f for (f,) in families]]
        )
    remove_reports(database, report_ids)
