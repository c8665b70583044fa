"""Which raw tables travel between stores, and how their rows hang together."""

from ..core.database import Database
from ..core.removal import SHARED_TABLES

PART_TABLES = ("raw_executions", "raw_errors", "raw_assertions")
REPORT_TABLES = ("raw_reports", "raw_parts", "raw_pieces")
HEAL_TABLES = ("raw_heals", "raw_heal_votes", "raw_heal_recipes")
TRIAL_TABLES = ("raw_trials", "raw_sheets")
TRAVELLING = (*REPORT_TABLES, *PART_TABLES, *HEAL_TABLES, *TRIAL_TABLES, *SHARED_TABLES, "raw_reviews")
"""A table comes before the shared ones that it refers to."""


def raw_columns(database: Database) -> dict[str, list[str]]:
    return dict(
        database.rows(
            """SELECT table_name, list(column_name ORDER BY column_index) FROM duckdb_columns()
            WHERE database_name = current_database() AND starts_with(table_name, 'raw_') GROUP BY ALL"""
        )
    )


def references(columns: dict[str, list[str]], shared: str) -> list[tuple[str, str]]:
    """Each table that refers to the shared one, with the expression that gives the keys."""
    found = [
        (table, name)
        for table in TRAVELLING
        for name in columns[table]
        if table != shared and name.endswith(SHARED_TABLES[shared])
    ]
    return [*found, ("raw_parts", "unnest(failing_messages)")] if shared == "raw_messages" else found
