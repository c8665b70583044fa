"""Rewrites as much of the derived history as the new parts can change."""

from collections.abc import Iterator, Mapping

from ....core.db.database import Database
from ....core.log_records import LOG_REPORT_FORMAT
from ....core.settings import Settings
from ....core.workers import Workers
from .absences import rebuild_test_names
from .grounding import write_groundings
from .loading import HistoryLoader
from .origins import find_origins
from .resuming import NEW_PARTS, Resumption, plan
from .run_table import rebuild_runs, record_duplicate_reports
from .source_rows import StoredSources
from .stored_comparisons import load_comparisons
from .swallowed_assertions import load_failed_checks
from .vanished_specs import vanished_specs
from .walk_jobs import FamilyWalk, walk_families
from .walk_logs import walk_logs
from .writing import attempt_rows, conclusion_rows, write_rows

HISTORY_TABLES = (
    "derived_parts",
    "derived_echoes",
    "derived_attempts",
    "derived_findings",
    "derived_edits",
    "derived_absences",
    "derived_locators",
    "derived_inventions",
)

_ATTEMPTS_IN_MEMORY = 25_000


def rebuild_history(database: Database, settings: Settings, workers: Workers) -> None:
    if not database.rows(f"SELECT 1 FROM {NEW_PARTS} LIMIT 1"):
        return
    plans = plan(database, settings.aliases, rebuild_runs(database))
    for table in HISTORY_TABLES:
        database.execute(
            f"""DELETE FROM {table}
            WHERE attempt_id IN (SELECT attempt_id FROM rewalked WHERE NOT is_checkpoint)"""
        )
    loader = HistoryLoader(database, settings.aliases)
    for families in _in_groups(plans):
        histories = loader.attempts("SELECT part_id FROM walked WHERE family IN (SELECT unnest(?))", families)
        load_failed_checks(database, histories.values())
        known = load_comparisons(database, (each for history in histories.values() for each in history))
        walks, walked, from_logs = [], [], []
        for family, history in histories.items():
            plans[family].place(history)
            from_logs += [each for each in history if each.report.format == LOG_REPORT_FORMAT]
            reported = [each for each in history if each.report.format != LOG_REPORT_FORMAT]
            checkpoints = plans[family].checkpoints
            # Where there are checkpoints, no track begins that could have an origin.
            origins = {} if checkpoints or not reported else find_origins(reported, loader.ancestry)
            walks.append(FamilyWalk(family, reported, checkpoints, origins, known[family]))
            walked += [each for each in reported if each.attempt_id not in checkpoints]
        rows = walk_families(walks, StoredSources(database), workers)
        walk_logs(database, from_logs)
        write_rows(database, [*rows, attempt_rows(from_logs)])
        write_groundings(database, walked + from_logs, loader)
    record_duplicate_reports(database)
    for table in ("derived_findings", "derived_absences"):
        database.execute(f"DELETE FROM {table} WHERE vanished_report_id IS NOT NULL")
    write_rows(database, [conclusion_rows(vanished_specs(database, loader))])
    rebuild_test_names(database, settings.test_aliases)
    database.execute("DROP TABLE new_parts; DROP TABLE rewalked; DROP TABLE walked")


def _in_groups(plans: Mapping[str, Resumption]) -> Iterator[list[str]]:
    """Yield the families in groups whose attempts are few enough to hold in memory."""
    group: list[str] = []
    held = 0
    for family, resumption in plans.items():
        group.append(family)
        held += resumption.parts
        if held >= _ATTEMPTS_IN_MEMORY:
            yield group
            group, held = [], 0
    if group:
        yield group
