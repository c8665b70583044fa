"""Installs the views, one .sql file each, with their comments.

A file opens with comment lines: what a row is, then `-- column: meaning` lines. A column that is not
described there takes the meaning of the like-named column in what the view reads.
"""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

import regex

from ..core.database import Database
from ..core.schema import comment_on

_FOLDER = Path(__file__).parent
_HEADER_LINE = regex.compile(r"\G--(?: ([a-z_]+):)? ?(.*)\n")
_RELATION = regex.compile(r"\b(?:FROM|JOIN) ([a-z_]+)")


@dataclass(frozen=True)
class _View:
    query: str
    about: str
    columns: dict[str, str]
    reads: list[str]


def install_views(database: Database) -> None:
    views = {path.stem: _parse(path) for path in sorted((_FOLDER / "views").glob("*.sql"))}
    for name in (database.fact("views") or "").split():
        database.execute(f'DROP VIEW IF EXISTS "{name}"')
    database.execute((_FOLDER / "macros.sql").read_text(encoding="utf-8"))
    meanings: dict[str, dict[str, str]] = {}
    for table, column, meaning in database.rows(
        "SELECT table_name, column_name, comment FROM duckdb_columns() WHERE comment IS NOT NULL"
    ):
        meanings.setdefault(table, {})[column] = meaning
    graph = {name: [other for other in view.reads if other in views] for name, view in views.items()}
    for name in TopologicalSorter(graph).static_order():
        meanings[name] = _install(database, name, views[name], meanings)
    database.set_fact("views", " ".join(views))


def _install(database: Database, name: str, view: _View, known: dict[str, dict[str, str]]) -> dict[str, str]:
    database.execute(f"CREATE OR REPLACE VIEW {name} AS\n{view.query}")
    offered = {key: text for other in reversed(view.reads) for key, text in known.get(other, {}).items()}
    offered |= view.columns
    columns = database.connection.table(name).columns
    meanings = {column: offered[column] for column in columns if column in offered}
    comments = (comment_on(f'COLUMN {name}."{column}"', text) for column, text in meanings.items())
    database.execute(comment_on(f"VIEW {name}", view.about) + "".join(comments))
    return meanings


def _parse(path: Path) -> _View:
    query = path.read_text(encoding="utf-8")
    texts = {"": ""}
    described = ""
    for column, text in _HEADER_LINE.findall(query):
        described = column or described
        texts[described] = f"{texts.get(described, '')} {text.strip()}".strip()
    return _View(query, texts.pop(""), texts, _RELATION.findall(query))
