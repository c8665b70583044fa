"""A pack: one Parquet file with whole items, in a column for each raw table, and an index in its footer."""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import duckdb
import polars as pl
from pydantic import BaseModel

from ...core import limits
from ...core.db.database import Database, Row
from ...core.db.delete_rows import SHARED_TABLES
from ...core.db.file import open_scratch, quoted
from ...core.db.migrate import MIGRATIONS, migrate
from ...core.errors import ReportError
from ...core.ids import hash_hex
from ..exchange.staging import check_rows, make_tables, require_known_schema
from ..forget_list import remove_forgotten
from .items import SHEET, Item, choose_items
from .remote import Remote, damaged

_BATCH_BYTES = 2**26


class Index(BaseModel):
    schema_version: int
    rows: dict[str, int]
    """For each table that has any."""
    items: list[Item]
    forgotten: str
    """Digest of the list of forgotten things that were left out."""
    superseded: list[str]
    """Versions of items that compaction merged into these."""
    replaces: list[str]
    """The packs that it was compacted from. So its name differs from theirs, and from all before them."""


def digest_of(forgotten: Iterable[Row]) -> str:
    return hash_hex(*sorted(set(forgotten)))


def write_pack(
    database: Database, items: list[Item], path: Path, replaced: Mapping[str, Index] | None = None
) -> None:
    """Write these items of the database, which holds nothing that it lists as forgotten."""
    relations = choose_items(database, items)
    counts = " UNION ALL ".join(
        f"SELECT '{table}', count(*) FROM {rows}" for table, rows in relations.items()
    )
    rows = {table: count for table, count in sorted(database.rows(counts)) if count}
    replaced = replaced or {}
    earlier = {item.version for index in replaced.values() for item in index.items}
    earlier.update(*(index.superseded for index in replaced.values()))
    index = Index(
        schema_version=len(MIGRATIONS),
        rows=rows,
        items=items,
        forgotten=digest_of(database.rows("FROM forgotten")),
        superseded=sorted(earlier - {item.version for item in items}),
        replaces=sorted(replaced),
    )
    encoded = b64encode(zlib.compress(index.model_dump_json().encode())).decode()
    query = " UNION ALL BY NAME ".join(
        f"SELECT _row AS {name} FROM {relations[name]} AS _row" for name in rows
    )
    database.execute(
        f"""COPY ({query}) TO {quoted(str(path))}
        (FORMAT parquet, COMPRESSION zstd, KV_METADATA {{truegreen: '{encoded}'}})"""
    )


def read_index(remote: Remote, name: str) -> Index:
    footer = remote.footer(name)
    try:
        encoded = pl.read_parquet_metadata(BytesIO(footer))["truegreen"]
        stream = zlib.decompressobj()
        index = Index.model_validate_json(stream.decompress(b64decode(encoded), limits.MAX_REPORT_BYTES))
        if not stream.eof:  # Only then was its checksum compared.
            raise ValueError
    except (
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
        OSError,
        KeyError,
        ValueError,
        zlib.error,
    ):
        raise damaged("it has no index that truegreen wrote") from None
    require_known_schema(index.schema_version)
    return index


def stage_packs(
    remote: Remote,
    indexes: Mapping[str, Index],
    forgotten: Sequence[Row],
    save: Callable[[Database, Path], None],
) -> list[Path]:
    """Download and check the packs, and leave out what was forgotten. Bad ones are refused.

    `save` is given each scratch database with some of their rows, and a new folder. Those are returned.
    """
    files = remote.each(remote.download, indexes)
    batches, folders = _batches({name: indexes[name] for name in files}, remote.sizes), []
    while batches:
        batch = batches.pop()
        with TemporaryDirectory(dir=remote.scratch) as scratch:
            path = Path(scratch, "staged.duckdb")
            with open_scratch(path) as stage:
                try:
                    _load(stage, path, {files[name]: indexes[name] for name in batch})
                except ReportError as error:
                    if len(batch) == 1:
                        remote.refuse(batch[0], error)
                    else:
                        batches += [batch[::2], batch[1::2]]
                    continue
                stage.insert("forgotten", forgotten)
                remove_forgotten(stage)
                folders.append(Path(mkdtemp(dir=remote.scratch)))
                save(stage, folders[-1])
    return folders


def _batches(indexes: Mapping[str, Index], sizes: Mapping[str, int]) -> list[list[str]]:
    """Group the packs that share no item, since one merge of many costs little more than one of a few."""
    batches: list[tuple[list[str], set[tuple[str, str]]]] = []
    for name, index in indexes.items():
        # Two sheets may hold the same trial.
        keys = {(item.kind, "" if item.kind == SHEET else item.key) for item in index.items}
        for names, taken in batches:
            if (
                indexes[names[0]].schema_version == index.schema_version
                and taken.isdisjoint(keys)
                and sum(map(sizes.__getitem__, names)) < _BATCH_BYTES
            ):
                names.append(name)
                taken.update(keys)
                break
        else:
            batches.append(([name], keys))
    return [names for names, _ in batches]


def _load(stage: Database, path: Path, packs: Mapping[Path, Index]) -> None:
    try:
        for table, columns in make_tables(stage, path, next(iter(packs.values())).schema_version).items():
            if not (files := [str(file) for file, index in packs.items() if table in index.rows]):
                continue
            [(rows,)] = stage.rows(
                f"""INSERT INTO {table} SELECT {columns} FROM (
                    SELECT {table}.* FROM read_parquet(?, hive_partitioning = false) WHERE {table} IS NOT NULL
                )""",
                [files],
            )
            if rows != (stated := sum(index.rows.get(table, 0) for index in packs.values())):
                raise damaged(f"{table} has {rows:,} rows, not {stated:,}")
            if table in SHARED_TABLES and len(files) > 1:
                stage.execute(f"CREATE OR REPLACE TABLE {table} AS SELECT DISTINCT * FROM {table}")
        migrate(stage, path)
        check_rows(stage)
    except (duckdb.IOException, duckdb.OutOfMemoryException):
        raise  # The fault is this machine's, so the file must not be called damaged.
    except duckdb.Error as error:
        raise damaged(str(error).splitlines()[0]) from error
