"""Ad hoc SQL."""

from typing import Annotated

import typer

from ..core.errors import UsageError
from .interrupts import outside_python
from .options import DEFAULT_DB, DbOption, Format, FormatOption
from .output import show_rows
from .stores import open_store


def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="A query in DuckDB's dialect of SQL.")],
    db: DbOption = DEFAULT_DB,
    output: FormatOption = Format.TABLE,
) -> None:
    """Query the store with read-only SQL.

    Every analysis is a view: overview, families, attempts, findings and more. The query "show tables"
    lists them.

    \b
    Example:
      truegreen sql "select family, repairs from families where strict"
      truegreen sql "from attempts" --format csv > attempts.csv
    """
    if not query.strip():
        raise UsageError('the query is empty; try "from families"')
    with open_store(db) as store, outside_python():
        rows = store.sql(query)
    show_rows(rows, output)
