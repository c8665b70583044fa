"""Writing the store out for other engines and other stores."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.wording import counted
from .options import DEFAULT_DB, DbOption, GivenOptions, with_filters
from .output import remark
from .stores import open_store


@with_filters
def export(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder, or that of an earlier export.")
    ],
    filters: GivenOptions,
    db: DbOption = DEFAULT_DB,
) -> None:
    """Write the tables and main views as Parquet.

    Each gets a folder, partitioned by month where its rows have a time, which Spark, Trino or a warehouse
    can read. truegreen ingest DIR merges the export into another store, reviews included.
    An earlier export in the folder is replaced, and no other file is touched.

    Filters narrow the views as in any command. The tables then hold the whole of each report that has a
    matching attempt.

    \b
    Example:
      truegreen export lake/
      truegreen export march/ --since 2026-03-01 --until 2026-03-31
    """
    result = open_store(db).export(folder, **filters)
    counts = {
        "report": "raw_reports",
        "heal": "raw_heals",
        "trial": "raw_trials",
        "review decision": "raw_reviews",
    }
    held = ", ".join(
        counted(result.rows[table], noun) for noun, table in counts.items() if result.rows[table]
    )
    if not held:
        remark("Nothing matches the filters." if filters else "The store is empty: run `truegreen ingest`.")
    size = f"{counted(result.files, 'Parquet file')}, {result.bytes / 1e6:,.1f} MB"
    remark(f"Exported {held or 'empty tables'} to {folder}: {size}.")
