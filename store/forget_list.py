"""The list of what was forgotten, by which sync removes the same from other stores and shared files."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..core.db.database import Database
from ..core.db.delete_rows import remove_commits, remove_parts, remove_reports, remove_unused
from ..core.db.heal_rows import remove_heals
from ..core.db.log_rows import remove_agent_logs
from .forget import trim_reports
from .load.write_sheets import remove_trials

_TRIAL_PLACE = "md5(sheet || ' ' || trial_key)"
_KINDS = {
    # Each kind's table, the id of a row, and the column by which the row is removed.
    "report": ("raw_reports", "report_id", "report_id"),
    "piece": ("raw_pieces", "piece_id::VARCHAR", "report_id"),
    "part": ("raw_parts", "part_id::VARCHAR", "part_id"),
    "heal": ("raw_heals", "heal_id", "heal_id"),
    "recipe": ("raw_heal_recipes", "md5(scenario_id)", "scenario_id"),
    "sheet": ("raw_sheets", "sheet_id", "sheet_id"),
    "trial": ("raw_trials", "trial_id || ' ' || sheet_id", "trial_id"),
    "commit": ("raw_commits", "change_id", "change_id"),
    "agent_log": ("raw_agent_logs", "agent_log_id", "agent_log_id"),
    "log_run": ("raw_log_runs", "agent_log_id || ' ' || step", "agent_log_id"),
    "log_edit": ("raw_log_edits", "agent_log_id || ' ' || position", "agent_log_id"),
    "review": ("raw_reviews", "review_id", "review_id"),
}
_HELD = " UNION ".join(
    [
        *(f"SELECT '{kind}' AS kind, {key} AS id FROM {table}" for kind, (table, key, _) in _KINDS.items()),
        # Shared files may still hold the earlier copies that a votes file or a sheet replaced.
        "SELECT 'shorter_votes', prefix_id FROM raw_heals WHERE prefix_id <> log_id",
        f"SELECT 'earlier_sheet', {_TRIAL_PLACE} || ' ' || epoch_us(read_at) FROM raw_trials",
        # A report that loses a family may be marked as having picked its files.
        "SELECT 'all_files', report_id FROM raw_reports WHERE NOT selects_files",
    ]
)


def _listed(kind: str) -> str:
    return f"(SELECT id FROM forgotten WHERE kind = '{kind}')"


_FOUND = {
    **{
        kind: f"SELECT DISTINCT {column} FROM {table} WHERE {key} IN {_listed(kind)}"
        for kind, (table, key, column) in _KINDS.items()
    },
    "shorter_votes": f"SELECT heal_id FROM raw_heals WHERE log_id IN {_listed('shorter_votes')}",
    "earlier_sheet": f"""SELECT DISTINCT sheet_id FROM raw_trials JOIN {_listed("earlier_sheet")}
        ON {_TRIAL_PLACE} = split_part(id, ' ', 1)
            AND epoch_us(read_at) < try_cast(split_part(id, ' ', 2) AS BIGINT)""",
}


@contextmanager
def listing_removals(database: Database) -> Iterator[None]:
    """Add whatever the block removes to the list."""
    database.execute(f"CREATE TEMP TABLE held_before AS {_HELD}")
    yield
    database.execute(
        f"""INSERT INTO forgotten FROM held_before EXCEPT FROM ({_HELD}) EXCEPT FROM forgotten;
        DROP TABLE held_before"""
    )


def unlist_held(database: Database) -> None:
    """Take off the list what has been ingested again."""
    if database.rows("FROM forgotten LIMIT 1"):
        database.execute(f"DELETE FROM forgotten WHERE (kind, id) IN (SELECT (kind, id) FROM ({_HELD}))")


def holds_forgotten(database: Database) -> bool:
    return any(_find(database).values())


def remove_forgotten(database: Database) -> bool:
    """Remove all that is listed from the raw tables, as `forget` did. Return whether there was any."""
    found = _find(database)
    if not any(found.values()):
        return False
    _remove_from_logs(database, found)
    remove_heals(database, found["heal"] + found["shorter_votes"])
    remove_reports(database, found["report"] + found["piece"])
    _remove_parts(database, found["part"])
    remove_trials(database, found["trial"])
    remove_commits(database, found["commit"])
    for table in ("raw_sheets", "raw_trials"):
        query = f"DELETE FROM {table} WHERE sheet_id IN (SELECT unnest(?::VARCHAR[]))"
        database.execute(query, [found["sheet"] + found["earlier_sheet"]])
    for kind in ("recipe", "review", "log_run", "log_edit"):
        table, key, _ = _KINDS[kind]
        database.execute(f"DELETE FROM {table} WHERE {key} IN {_listed(kind)}")
    remove_unused(database)
    return True


def _find(database: Database) -> dict[str, list[Any]]:
    if not database.rows("FROM forgotten LIMIT 1"):
        return {}
    return {kind: [value for (value,) in database.rows(query)] for kind, query in _FOUND.items()}


def _remove_from_logs(database: Database, found: dict[str, list[Any]]) -> None:
    database.execute(
        """UPDATE raw_agent_logs SET steps = 0 WHERE EXISTS (
            FROM raw_log_parts AS lost WHERE part_id IN (SELECT unnest(?::BIGINT[]))
                AND lost.agent_log_id IN (raw_agent_logs.agent_log_id, parent_log_id)
        )""",
        [found["part"]],
    )
    remove_agent_logs(database, found["agent_log"])


def _remove_parts(database: Database, part_ids: list[int]) -> None:
    lost = database.rows(
        """SELECT report_id, flatten(list(specs)) FROM raw_parts
        WHERE part_id IN (SELECT unnest(?::BIGINT[])) GROUP BY report_id""",
        [part_ids],
    )
    remove_parts(database, part_ids)
    kept = {report_id for (report_id,) in database.rows("SELECT DISTINCT report_id FROM raw_parts")}
    remove_reports(database, [report_id for report_id, _ in lost if report_id not in kept])
    lost_specs = {report_id: set(specs) for report_id, specs in lost if report_id in kept}
    with_gaps = {report_id for (report_id,) in database.rows(f"FROM {_listed('all_files')}")}
    trim_reports(database, lost_specs, with_gaps & lost_specs.keys())
