"""Keeps derived_runs, which says which reports belong to one run."""

from collections.abc import Iterator
from datetime import datetime

from ....core.db.database import Database, Row
from ....core.db.sql_files import read_sql
from ....core.playwright_options import selection_of_all_shards
from .model import BEFORE_ALL
from .runs import ReporterOutput, duplicates_in, find_runs
from .shards import Counts, RunReport, Tests

_RUN_REPORTS = read_sql(__file__, "run_reports")

_TESTS = """
SELECT roster_id, list(hash((file, title, project))) FROM raw_rosters
WHERE roster_id IN (SELECT unnest(?)) GROUP BY roster_id"""


def rebuild_runs(database: Database) -> datetime | None:
    """Rewrite derived_runs, and return when the first run that changed began; None if none did.

    The parts of a changed run are taken out of their attempts, so that the walk places them again.
    """

    def load_tests(roster_ids: set[int]) -> Tests:
        return dict(database.rows(_TESTS, [list(roster_ids)])) if roster_ids else {}

    reports = [
        RunReport(*fields, dict(zip(families, map(Counts._make, counts), strict=True)))  # type: ignore[call-arg]
        for *fields, families, counts in database.rows(_RUN_REPORTS)
    ]
    rows = {row for run in find_runs(reports, load_tests) for row in _rows(run)}
    stored = set(database.rows("FROM derived_runs"))
    if not (runs := {row[1] for row in rows ^ stored}):
        return None
    changed = [[row[0] for row in rows | stored if row[1] in runs]]
    of_changed = "report_id IN (SELECT unnest(?))"
    for table in ("derived_parts", "derived_echoes"):
        database.execute(
            f"DELETE FROM {table} WHERE part_id IN (SELECT part_id FROM raw_parts WHERE {of_changed})",
            changed,
        )
    database.execute("DELETE FROM derived_runs")
    database.insert("derived_runs", sorted(rows))
    starts = database.rows(f"SELECT started_at FROM raw_reports WHERE {of_changed}", changed)
    return min((start or BEFORE_ALL for (start,) in starts), default=BEFORE_ALL)


def record_duplicate_reports(database: Database) -> None:
    """Add to derived_echoes the parts of reports that repeat another under other family names.

    No attempt has those names, so the rows name no attempt.
    """
    database.execute(
        """INSERT INTO derived_echoes SELECT part_id, NULL, family
        FROM raw_parts JOIN derived_runs USING (report_id) ANTI JOIN derived_echoes USING (part_id)
        WHERE is_echo"""
    )


def _rows(run: list[ReporterOutput]) -> Iterator[Row]:
    if len(run) == 1 and len(run[0].reports) == 1:
        return
    duplicates = duplicates_in(run)
    for rank, output in enumerate(run):
        lead, picks_tests, picks_files = output.lead, None, None
        if output.has_every_shard:
            picked = selection_of_all_shards(lead.command)
            picks_tests, picks_files = picked.tests, picked.files
        facts = run[0].lead.report_id, lead.report_id, rank, output in duplicates, picks_tests, picks_files
        yield from ((report.report_id, *facts) for report in output.reports)
