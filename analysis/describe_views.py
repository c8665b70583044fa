"""What the views and their columns mean, as the store's own comments say."""

from difflib import get_close_matches

import polars as pl

from ..core.db.database import Database
from ..core.errors import TruegreenError
from ..core.wording import did_you_mean

_COLUMNS = """
    SELECT
        view_name AS view, views.comment AS about, column_name AS "column",
        replace(data_type, 'TIMESTAMP WITH TIME ZONE', 'TIMESTAMPTZ') AS type, columns.comment AS meaning
    FROM duckdb_views() AS views
    JOIN duckdb_columns() AS columns ON table_oid = view_oid AND columns.database_oid = views.database_oid
    WHERE NOT views.internal AND views.schema_name <> 'truegreen_internal'
    ORDER BY view_name, column_index
"""


def describe(database: Database, view: str | None = None) -> pl.DataFrame:
    """One row for each column of the view, or of every view."""
    columns = database.frame(_COLUMNS)
    if view is None:
        return columns
    wanted = view.strip().lower()
    if wanted in columns["view"]:
        return columns.filter(view=wanted)
    with_column = columns.filter(column=wanted)["view"].to_list()
    if with_column:
        raise TruegreenError(f"{wanted} is no view, but a column of {', '.join(with_column)}")
    near = get_close_matches(wanted, columns["view"].unique(maintain_order=True), n=3)
    advice = did_you_mean(near, "`truegreen schema` lists the main ones")
    raise TruegreenError(f"no view is named {view!r}; {advice}")
