"""Runs a user's SQL, which may read the store and nothing else."""

import duckdb
import polars as pl

from ..core.database import Database, Parameters
from ..core.errors import QueryError

# A read-only connection alone would still write files, attach others and install extensions.
_LOCK_DOWN = """
    SET temp_directory = '';
    SET enable_external_access = false;
"""


def run_query(database: Database, query: str, parameters: Parameters = None) -> pl.DataFrame:
    if database.rows("SELECT current_setting('enable_external_access')")[0][0]:
        database.execute(_LOCK_DOWN)
    try:
        relation = database.connection.sql(query, params=parameters)
        return pl.DataFrame() if relation is None else pl.DataFrame(_for_polars(relation))
    except (duckdb.Error, pl.exceptions.PolarsError) as error:
        raise QueryError(str(error)) from error


def _for_polars(relation: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """polars has no type for an interval, and an integer sum should not arrive as a decimal."""
    casts = {"INTERVAL": "::VARCHAR", "HUGEINT": "::BIGINT"}
    names: list[str] = []
    for name in relation.columns:
        while name in names:
            name += "_"
        names.append(name)
    if names == relation.columns and not any(str(kind) in casts for kind in relation.types):
        return relation
    columns = (
        f"""#{number}{casts.get(str(kind), "")} AS "{name.replace('"', '""')}" """
        for number, (name, kind) in enumerate(zip(names, relation.types, strict=True), start=1)
    )
    return relation.project(", ".join(columns))
