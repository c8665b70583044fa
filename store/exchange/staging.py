"""Loads an export or another store into scratch tables with this release's schema, and checks them there.

Only rows are copied. The other store is attached read-only and never made the current database, so its
views and macros cannot be reached.
"""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from ...core import limits
from ...core.db.database import Database
from ...core.db.delete_rows import SHARED_TABLES, references
from ...core.db.file import attach_to_read, open_scratch, quoted
from ...core.db.locking import LockTimeout, beside
from ...core.db.migrate import MIGRATIONS, migrate
from ...core.errors import ReportError
from ...ingest.files.archives import Unpacked
from ...ingest.files.file_system import DISK
from .find_inputs import MergeInput
from .manifest import MANIFEST, DataFile, damaged, is_published_in, parse_manifest
from .tables import PART_TABLES, exported_columns

_KEYS = {
    "raw_reports": "report_id",
    "raw_parts": "part_id",
    "raw_heals": "heal_id",
    "raw_trials": "trial_id",
    "raw_commits": "change_id",
    "raw_agent_logs": "agent_log_id",
    "raw_messages": "message_id",
    "raw_sources": "source_id",
    "raw_page_snapshots": "page_snapshot_id",
}


class ForeignDatabaseError(ReportError):
    """A DuckDB file that is not truegreen's."""


@contextmanager
def staged(merge_input: MergeInput, scratch: Path, timeout: LockTimeout) -> Iterator[Database]:
    """Yield a scratch database with the input's rows. Raises ReportError with the cause."""
    path = scratch / "staged.duckdb"
    with open_scratch(path) as stage:
        try:
            if merge_input.is_store:
                _load_store(stage, path, _on_disk(merge_input, scratch), timeout)
            else:
                _load_export(stage, path, merge_input, scratch)
            migrate(stage, path)
            check_rows(stage)
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise (_unreadable(cause) if merge_input.is_store else damaged(cause)) from error
        yield stage


def _unreadable(cause: str) -> ReportError:
    return ReportError(f"the store cannot be read ({cause}); copy it again while no command writes to it")


def require_known_schema(version: int) -> None:
    if version > len(MIGRATIONS):
        raise ReportError(
            f"it was written by a newer truegreen (schema version {version}; this release knows "
            f"{len(MIGRATIONS)}). Upgrade truegreen to read it"
        )
    if version < 1:
        raise ReportError(f"it states the schema version {version}, which no release has; fetch it again")


def make_tables(stage: Database, path: Path, version: int) -> dict[str, str]:
    """Create the tables as they were at that schema version, and return each one's columns."""
    require_known_schema(version)
    with stage.transaction():
        migrate(stage, path, up_to=version)
    return {
        table: ", ".join(f'"{name}"' for name in names) for table, names in exported_columns(stage).items()
    }


def _on_disk(merge_input: MergeInput, scratch: Path) -> Path:
    if merge_input.tree == DISK:
        return merge_input.path
    copy, log = scratch / "other.duckdb", beside(merge_input.path, "wal")
    _copy(merge_input, merge_input.path, copy)
    if isinstance(merge_input.tree, Unpacked) and log in merge_input.tree.members:
        _copy(merge_input, log, beside(copy, "wal"))
    return copy


def _copy(merge_input: MergeInput, path: Path, copy: Path) -> None:
    if merge_input.tree != DISK and merge_input.tree.size(path) > limits.MAX_REPORT_BYTES:
        limit = limits.size_in_words(limits.MAX_REPORT_BYTES)
        raise ReportError(f"{path.name} is over the limit of {limit} for an archive's file; unpack it first")
    with merge_input.tree.open(path) as source, copy.open("wb") as target:
        shutil.copyfileobj(source, target)


def _load_store(stage: Database, path: Path, store: Path, timeout: LockTimeout) -> None:
    attach_to_read(stage, store, "other", timeout)
    # A generated column is code too. It shows as a default, which no column of ours has.
    plain = {
        table
        for (table,) in stage.rows(
            """SELECT table_name FROM duckdb_columns()
            SEMI JOIN duckdb_tables() USING (database_name, schema_name, table_name)
            WHERE database_name = 'other' AND schema_name = 'main'
            GROUP BY ALL HAVING count(column_default) = 0"""
        )
    }
    query = "SELECT try_cast(value AS INTEGER) FROM other.main.store_facts WHERE name = 'schema_version'"
    stated = stage.rows(query) if "store_facts" in plain else []
    if not stated or stated[0][0] is None:
        raise ForeignDatabaseError("it is another DuckDB database, not a truegreen store")
    for table, columns in make_tables(stage, path, stated[0][0]).items():
        if table not in plain:
            raise _unreadable(f"its table {table} is missing or altered")
        stage.execute(f"INSERT INTO {table} SELECT {columns} FROM other.main.{table}")
    stage.execute("DETACH other")


def _load_export(stage: Database, path: Path, merge_input: MergeInput, scratch: Path) -> None:
    present = set(
        map(Path, merge_input.tree.files(merge_input.path))
    )  # Lists nothing that lies behind a link.
    if merge_input.path / MANIFEST not in present:
        raise damaged(f"it has no {MANIFEST}, which is written last")
    with merge_input.tree.open(merge_input.path / MANIFEST) as file:
        manifest = parse_manifest(file.read(limits.MAX_REPORT_BYTES))
    tables = make_tables(stage, path, manifest.schema_version)
    files = [file for dataset in (manifest.tables | manifest.views).values() for file in dataset.files]
    for listed in files:
        _verify(merge_input, listed, present)
    expected = {merge_input.path / name for name in (MANIFEST, *(file.path for file in files))}
    if unlisted := [path for path in present - expected if is_published_in(merge_input.path, path)]:
        raise damaged(
            f"{min(unlisted).relative_to(merge_input.path)} is another export's; give each its own folder"
        )
    for table, columns in tables.items():
        if table not in manifest.tables:
            raise damaged(f"{MANIFEST} lacks {table}")
        rows = 0
        for number, listed in enumerate(manifest.tables[table].files):
            # DuckDB reads only files on disk, and would take a * or [ in the folder's name for a pattern.
            copy = scratch / f"{table}-{number}.parquet"
            _copy(merge_input, merge_input.path / listed.path, copy)
            source = f"read_parquet({quoted(str(copy))}, hive_partitioning = false)"
            rows += stage.rows(f"INSERT INTO {table} SELECT {columns} FROM {source}")[0][0]
        if rows != manifest.tables[table].rows:
            raise damaged(f"{table} has {rows:,} rows, not {manifest.tables[table].rows:,}")


def _verify(merge_input: MergeInput, listed: DataFile, present: set[Path]) -> None:
    path = merge_input.path / listed.path
    if path not in present:
        raise damaged(f"{listed.path} is missing")
    digest = hashlib.sha256()
    with merge_input.tree.open(path) as file:
        while chunk := file.read(2**20):
            digest.update(chunk)
    if digest.hexdigest() != listed.sha256:
        raise damaged(f"{listed.path} is not as it was written")


def check_rows(stage: Database) -> None:
    """Refuse repeated keys and dangling references, which would break every later command on the target."""
    for table, key in _KEYS.items():
        if stage.rows(f"SELECT 1 FROM {table} GROUP BY {key} HAVING count(*) > 1 LIMIT 1"):
            raise _inconsistent(f"{table} repeats a {key}")
    columns = exported_columns(stage)
    links = [(table, "part_id", "raw_parts") for table in PART_TABLES]
    links += [("raw_parts", "report_id", "raw_reports"), ("raw_pieces", "report_id", "raw_reports")]
    links += [("raw_commit_findings", "change_id", "raw_commits")]
    links += [(f"raw_log_{name}", "agent_log_id", "raw_agent_logs") for name in ("runs", "edits", "parts")]
    links += [(*use, shared) for shared in SHARED_TABLES for use in references(columns, shared)]
    for table, keys, parent in links:
        # A part that lists no test has a roster with no rows.
        rows = "raw_parts WHERE executions > 0" if parent == "raw_rosters" else table
        key = SHARED_TABLES.get(parent, keys)
        if stage.rows(
            f"""SELECT 1 FROM (SELECT {keys} AS {key} FROM {rows}) AS used
            ANTI JOIN {parent} USING ({key}) WHERE used.{key} IS NOT NULL LIMIT 1"""
        ):
            raise _inconsistent(f"{table} refers to rows that {parent} lacks")


def _inconsistent(cause: str) -> ReportError:
    return ReportError(
        f"its tables were altered ({cause}); ingest an unchanged copy, or the original reports"
    )
