"""An open store, and polars frames in and out of it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, count

import duckdb
import polars as pl
from pydantic_core import to_json

from ..records import Row as Row

Parameters = Sequence[object] | Mapping[str, object] | None


class _ArrowStream:
    """Hides that a frame is polars, which DuckDB would otherwise read through pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.frame.__arrow_c_stream__(requested_schema)


class Database:
    """An open store."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    def execute(self, query: str, parameters: Parameters = None) -> None:
        self.connection.execute(query, parameters)

    def rows(self, query: str, parameters: Parameters = None) -> list[Row]:
        return self.connection.execute(query, parameters).fetchall()

    def frame(self, query: str, parameters: Parameters = None) -> pl.DataFrame:
        return pl.DataFrame(self.connection.sql(query, params=parameters))

    @contextmanager
    def registered_frame(self, name: str, frame: pl.DataFrame) -> Iterator[None]:
        """Let queries read `frame` as the table `name`."""
        stream = _ArrowStream(frame)
        self.connection.register(name, stream)
        yield
        self.connection.unregister(name)
        del stream.frame  # DuckDB holds on to the stream until the transaction ends.

    def insert(self, table: str, rows: Sequence[Row], *, unless_known: str | None = None) -> None:
        """Add rows, given in the table's column order, in one bulk statement.

        With `unless_known`, rows whose value in that column is already stored are left out.
        """
        if not rows:
            return
        schema = self.frame(f"FROM {table} LIMIT 0").schema
        if set(map(len, rows)) != {width := len(schema)}:
            raise ValueError(f"a row of {table} must have {width} values")
        values = list(chain.from_iterable(rows))  # Slicing this is faster than `zip(*rows)`.
        columns = enumerate(schema.items())
        frame = pl.DataFrame([_series(name, values[at::width], dtype) for at, (name, dtype) in columns])
        fresh = f"ANTI JOIN {table} USING ({unless_known})" if unless_known else ""
        with self.registered_frame("incoming", frame):
            self.execute(f"INSERT INTO {table} SELECT incoming.* FROM incoming {fresh}")

    def fact(self, name: str) -> str | None:
        found = self.rows("SELECT value FROM store_facts WHERE name = ?", [name])
        return found[0][0] if found else None

    def set_fact(self, name: str, value: str) -> None:
        self.execute("DELETE FROM store_facts WHERE name = ?", [name])
        self.execute("INSERT INTO store_facts VALUES (?, ?)", [name, value])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit if the block succeeds. After an error, closing the connection discards its changes."""
        self.connection.begin()
        yield
        self.connection.commit()


def _series(name: str, values: Sequence[object], dtype: pl.DataType) -> pl.Series:
    """Build a polars series, by way of JSON for a column of lists, and converting each distinct time once.

    polars makes a series of each Python list, which is twenty times slower than the way round by JSON.
    """
    if dtype == pl.Datetime:
        # By identity, since two times an hour apart are equal where the clocks go back.
        distinct = dict(zip(map(id, values), values, strict=True))
        places = dict(zip(distinct, count()))
        return pl.Series(name, list(distinct.values()), dtype).gather([places[id(each)] for each in values])
    if dtype in (pl.List(pl.String), pl.List(pl.Int32), pl.List(pl.Int64)):
        whole = pl.Series([to_json(values).decode()]).str.json_decode(pl.List(dtype))
        return pl.Series(name, whole[0])
    return pl.Series(name, values, dtype)
