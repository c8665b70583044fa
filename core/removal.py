"""Takes rows out of the raw tables, with all that hangs on them.

A raw table with a part_id or report_id column goes with its part or report. Any other must be named here.
"""

from collections.abc import Sequence

from .database import Database

SHARED_TABLES = {
    # A table comes before those that it refers to. Columns whose names end in the key refer to it.
    "raw_source_sets": "source_set_id",
    "raw_rosters": "roster_id",
    "raw_sources": "source_id",
    "raw_messages": "message_id",
    "raw_page_snapshots": "page_snapshot_id",
}
INDEPENDENT_TABLES = {"raw_heal_votes", "raw_heal_recipes", "raw_reviews", "raw_sheets", "raw_trials"}
"""Their rows belong to no report."""

_LISTS_OF_KEYS = {"message_id": ["SELECT unnest(failing_messages) FROM raw_parts"]}


def remove_parts(database: Database, part_ids: Sequence[int]) -> None:
    _remove(database, "part_id", part_ids)


def remove_reports(database: Database, report_ids: Sequence[str]) -> None:
    parts = database.rows("SELECT part_id FROM raw_parts WHERE report_id IN (SELECT unnest(?))", [report_ids])
    remove_parts(database, [part_id for (part_id,) in parts])
    _remove(database, "report_id", report_ids)


def remove_unused(database: Database) -> dict[str, int]:
    """Delete the shared rows that nothing refers to. Returns how many each table lost."""
    columns = _raw_columns(database)
    removed = {}
    for shared, key in SHARED_TABLES.items():
        uses = [
            f"SELECT {name} FROM {table}" for table, name in columns if table != shared and name.endswith(key)
        ]
        used = " UNION ALL ".join(uses + _LISTS_OF_KEYS.get(key, []))
        [(removed[shared],)] = database.rows(
            f"DELETE FROM {shared} WHERE {key} NOT IN (FROM ({used}) AS used(id) WHERE id IS NOT NULL)"
        )
    return removed


def _remove(database: Database, key: str, values: Sequence[object]) -> None:
    for table, name in _raw_columns(database) if values else ():
        if name == key:
            database.execute(f"DELETE FROM {table} WHERE {key} IN (SELECT unnest(?))", [values])


def _raw_columns(database: Database) -> list[tuple[str, str]]:
    return database.rows(
        """SELECT table_name, column_name FROM duckdb_columns()
        WHERE database_name = current_database() AND starts_with(table_name, 'raw_')
            AND table_oid IN (SELECT table_oid FROM duckdb_tables())"""
    )
