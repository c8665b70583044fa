"""Kills, full disks and files that are no stores."""

import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import pytest
from histories import STRICT, attempt, spec, timed, write_lines
from processes import run
from typer.testing import CliRunner

import truegreen
from truegreen.cli.app import app

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs signals and limits")]

REPORTS = timed([attempt(spec(sums=STRICT), sums="failed", run=f"r{number}") for number in range(3)])
ON_CALL = """
import os, pathlib, resource, signal
from truegreen.core.db import database, file
signal.signal(signal.SIGINT, signal.default_int_handler)
def hooked(*arguments, real={function}, **options):
    if {word!r} in str(arguments[1:2]):
        {action}
    return real(*arguments, **options)
{function} = hooked
"""
KILL = "os.kill(os.getpid(), signal.SIGKILL)"
FILL = "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
MOMENTS = {
    "connecting": ("file._try_to_connect", ""),
    "migrating": ("database.Database.set_fact", "schema_version"),
    "between tables": ("database.Database.insert", "raw_executions"),
    "deriving": ("database.Database.insert", "derived_attempts"),
    "checkpoint": ("database.Database.execute", "CHECKPOINT"),
    "copying": ("file._copy_permissions", ""),
    "renaming": ("pathlib.Path.replace", ""),
}


def at(moment, action):
    function, word = MOMENTS[moment]
    return ON_CALL.format(function=function, word=word, action=action)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    truegreen.open(folder / "s.duckdb").ingest(write_lines(folder / "first.jsonl", REPORTS[:1]))
    return folder / "s.duckdb"


@pytest.fixture
def reports(tmp_path):
    return write_lines(tmp_path / "reports.jsonl", REPORTS)


@pytest.fixture
def db(tmp_path):
    (tmp_path / "db").mkdir()
    return tmp_path / "db/s.duckdb"


@pytest.fixture
def stored(original, db):
    return shutil.copy(original, db)


def files(db):
    return {file.name: file.is_file() and file.read_bytes() for file in db.parent.iterdir()}


def whole_reports(db):
    tables = ("raw_reports", "raw_parts", "raw_executions", "attempts")
    counts = ", ".join(f"(SELECT count(*) FROM {table})" for table in tables)
    [count] = set(truegreen.open(db).sql(f"SELECT {counts}").row(0))
    return count


def assert_rerun_completes(db, reports):
    truegreen.open(db).ingest(reports)
    assert (whole_reports(db), list(files(db))) == (3, [db.name])


def change(db, statement):
    with duckdb.connect(db) as connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("moment", "action"),
    [
        ("migrating", KILL),
        ("checkpoint", KILL),
        ("renaming", KILL),
        ("connecting", FILL),
        ("checkpoint", FILL),
    ],
)
def test_a_creation_that_fails_leaves_no_store(db, reports, moment, action, monkeypatch, tmp_path):
    if moment == "migrating":  # which a cached empty store would spare it
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    code, _, err = run("ingest", reports, "--db", db, prelude=at(moment, action))
    if action == KILL:
        assert (code, db.exists()) == (-signal.SIGKILL, False)
    else:
        assert (code, "disk is full" in err, files(db)) == (1, True, {})
    assert_rerun_completes(db, reports)


@pytest.mark.parametrize("action", [KILL, FILL], ids=["killed", "full"])
@pytest.mark.parametrize(("moment", "whole"), [("between tables", 1), ("checkpoint", 3)])
def test_an_ingest_that_fails_leaves_whole_reports(stored, reports, moment, whole, action):
    code, _, err = run("ingest", reports, "--db", stored, prelude=at(moment, action))
    assert (code, "disk is full" in err) == ((-signal.SIGKILL, False) if action == KILL else (1, True))
    left = files(stored)
    assert whole == 1 or left["s.duckdb.wal"]
    assert whole_reports(stored) == whole
    assert files(stored) == left
    assert_rerun_completes(stored, reports)


def test_a_log_cut_anywhere_gives_all_of_an_ingest_or_none(stored, reports):
    run("ingest", reports, "--db", stored, prelude=at("checkpoint", KILL))
    log = stored.with_suffix(".duckdb.wal")
    written = log.read_bytes()
    for length in (0, 3, len(written) // 3, len(written) // 2, len(written) - 1):
        log.write_bytes(written[:length])
        assert whole_reports(stored) == 1
    assert_rerun_completes(stored, reports)


def test_the_log_of_a_deleted_store_is_not_replayed(stored, reports):
    run("ingest", reports, "--db", stored, prelude=at("checkpoint", KILL))
    stored.unlink()
    assert_rerun_completes(stored, reports)


def test_a_killed_migration_is_undone(stored, reports, tmp_path):
    (later := tmp_path / "9999_notes.sql").write_text("CREATE TABLE notes (note VARCHAR);")
    upgrade = (
        f"from truegreen.core.db import migrate; migrate.MIGRATIONS.append(pathlib.Path({str(later)!r}))"
    )
    assert run("summary", "--db", stored, prelude=at("migrating", KILL) + upgrade)[0] == -signal.SIGKILL
    assert truegreen.open(stored).sql("FROM duckdb_tables() WHERE table_name = 'notes'").is_empty()
    assert_rerun_completes(stored, reports)


def test_ctrl_c_ends_an_ingest_quietly(stored, reports):
    prelude = at("deriving", "signal.raise_signal(signal.SIGINT)")
    assert run("ingest", reports, "--db", stored, prelude=prelude) == (-signal.SIGINT, "", "")
    assert whole_reports(stored) == 1
    assert_rerun_completes(stored, reports)


@pytest.mark.parametrize(
    ("moment", "action"), [("renaming", KILL), ("copying", FILL)], ids=["killed", "full"]
)
def test_a_forget_that_fails_removes_nothing(stored, reports, moment, action):
    code, _, err = run("forget", "--run", "r0", "--db", stored, prelude=at(moment, action))
    assert (code, "disk is full" in err) == ((-signal.SIGKILL, False) if action == KILL else (1, True))
    assert whole_reports(stored) == 1
    assert_rerun_completes(stored, reports)


def invoke(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, result.stderr


def test_an_ingest_of_nothing_good_leaves_no_half_made_store(db, tmp_path):
    assert invoke("ingest", "absent", "--db", db)[0] != 0
    assert files(db) == {}
    (tmp_path / "cut.xml").write_text("<testsuite><testcase")
    assert invoke("ingest", "cut.xml", "--db", db)[0] == 1
    assert list(files(db)) == [db.name]
    assert invoke("families", "--db", db) == (0, "The store is empty: run `truegreen ingest`.\n")


def make_sqlite(path, _):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE t (a)")


def make_newer(path, store):
    change(shutil.copy(store, path), "UPDATE store_facts SET value = '999' WHERE name = 'schema_version'")


NO_STORES = {
    "notes.txt": (lambda path, _: path.write_text("Some notes\n" * 999), "not a truegreen store"),
    "empty.duckdb": (lambda path, _: path.touch(), "an empty file"),
    "lite.db": (make_sqlite, "a SQLite database"),
    "other.duckdb": (lambda path, _: change(path, "CREATE TABLE t (a INT)"), "another DuckDB database"),
    "views.duckdb": (lambda path, _: change(path, "CREATE VIEW v AS SELECT 1"), "another DuckDB database"),
    "rows.csv": (lambda path, _: path.write_text("a,b\n1,2\n"), "not a truegreen store"),
    "rows.parquet": (lambda path, _: duckdb.sql("SELECT 1").write_parquet(str(path)), "a Parquet file"),
    "folder": (lambda path, _: path.mkdir(), "a folder"),
    "cut.duckdb": (lambda path, store: path.write_bytes(store.read_bytes()[:20_000]), "is damaged"),
    "rotten.duckdb": (
        lambda path, store: path.write_bytes(store.read_bytes()[:12_288].ljust(9**7)),
        "damaged",
    ),
    "newer.duckdb": (make_newer, "Upgrade truegreen"),
}


@pytest.mark.parametrize("name", NO_STORES)
def test_a_file_that_is_no_store_is_named_and_left_alone(db, original, reports, name):
    make, cause = NO_STORES[name]
    make(path := db.with_name(name), original)
    before = files(db)
    for command in (["summary"], ["ingest", reports], ["forget", "--run", "r0"]):
        code, err = invoke(*command, "--db", path)
        assert (code, name in err, cause in err) == (1, True, True), err
    assert files(db) == before


@pytest.mark.parametrize(
    "command",
    [
        *("summary", "families", "gate", "schema", "weekly", "postmortem", "sql select(1)", "review"),
        *("review --approve abcdef --reason x", "forget --run r0", "forget --run r0 --dry-run"),
    ],
)
def test_only_an_ingest_creates_a_store(tmp_path, command):
    code, err = invoke(*command.split(), "--db", "new/s.duckdb")
    assert (code, "there is no store" in err, list(tmp_path.iterdir())) == (1, True, [])


@pytest.fixture
def unprivileged():
    """A command prefix under which file modes bind even root."""
    if os.geteuid():
        return []
    wrapper = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    if not shutil.which("setpriv") or subprocess.run([*wrapper, "true"], check=False).returncode:
        pytest.skip("root cannot give up its privileges here")
    return wrapper


@pytest.mark.parametrize("protected", ["file", "folder"])
def test_a_read_only_store_is_read_even_if_outdated(stored, reports, tmp_path, unprivileged, protected):
    (tmp_path / "truegreen.toml").write_text("[aliases]\ncart = 'basket'")
    before = files(stored)
    (stored if protected == "file" else stored.parent).chmod(0o555)
    read = run("sql", "SELECT family FROM families", "--format", "csv", "--db", stored, wrapper=unprivileged)
    code, _, err = run("ingest", reports, "--db", stored, wrapper=unprivileged)
    stored.parent.chmod(0o755)
    assert (read[0], read[1].split()) == (0, ["family", "basket"])
    assert (code, "is read-only" in err) == (1, True)
    assert files(stored) == before
