"""Ad hoc SQL, and what there is to query."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import UsageError
from .inputs import read_text
from .options import DEFAULT_DB, DbOption, Format, FormatOption, GivenOptions, with_filters
from .output import show_rows
from .stores import open_store


@with_filters
def sql(
    filters: GivenOptions,
    query: Annotated[
        str | None,
        typer.Argument(metavar="[QUERY]", help="DuckDB SQL, a .sql file, or - for standard input."),
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", metavar="FILE", help="Read the query here.")
    ] = None,
    db: DbOption = DEFAULT_DB,
    output: FormatOption = Format.TABLE,
) -> None:
    """Query the store with read-only SQL.

    With no query, reads one from standard input or, on a terminal, opens a prompt. A query can neither change
    the store nor touch files. The filters apply to the views that it reads; see truegreen schema for those.

    \b
    Example:
      truegreen sql "select family, repairs from families where strict"
      truegreen sql "from attempts" --format csv > attempts.csv
    """
    if query is not None and file is not None:
        raise UsageError("give a query or --file, not both")
    store = open_store(db)
    if query is None and file is None and sys.stdin.isatty():
        from .prompt import run_prompt

        run_prompt(store, filters, output)
        return
    if query is None or query == "-":
        query = read_text(file)
    elif query.lower().endswith(".sql") and (" " not in query or Path(query).is_file()):
        query = read_text(Path(query))
    if not query.strip():
        raise UsageError('the query is empty; try "from families"')
    show_rows(store.sql(query, **filters), output)


def schema(
    view: Annotated[str | None, typer.Argument(metavar="[VIEW]", help="Explain this view.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Explain every view.")] = False,
    db: DbOption = DEFAULT_DB,
    output: FormatOption = Format.TABLE,
) -> None:
    """Show the views, and what their columns mean.

    With no argument, lists the views to start from. As json or csv, it then gives every column of every view.

    \b
    Example:
      truegreen schema
      truegreen schema families
    """
    from ..reports.dictionary import index_blocks, view_blocks

    if every and view is not None:
        raise UsageError("give a view or --all, not both")
    show_rows(open_store(db).schema(view), output, view_blocks if every or view else index_blocks)
