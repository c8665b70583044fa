import duckdb
import pytest
from histories import LOOSE, STRICT, TITLED, attempt, playwright_report, spec, timed, write_lines
from polars.testing import assert_frame_equal

import truegreen
from truegreen.core.db.delete_rows import INDEPENDENT_TABLES, SHARED_TABLES
from truegreen.core.errors import TruegreenError, UsageError

SECRET = "hunter2 is the word"
LEAK = f"Error: cannot log in: {SECRET}"
LOGIN = {"file": "tests/login.spec.ts", "run": "r2"}
HISTORY = timed(
    [
        attempt(spec(logs=f"// {SECRET}\n{STRICT}"), error=LEAK, family="Sign in", logs="failed", **LOGIN),
        attempt(spec(logs=LOOSE), family="login", logs="passed", **LOGIN),
        attempt(spec(sums=STRICT), sums="failed", run="r1"),
        attempt(spec(sums=LOOSE), sums="passed", run="r3"),
    ]
)
SETTINGS = truegreen.Settings(aliases={"Sign in": "login"})


def holding(folder, name, numbers):
    store = truegreen.open(folder / name / "store.duckdb", settings=SETTINGS)
    paths = [write_lines(folder / f"{number}.jsonl", [HISTORY[number]]) for number in numbers]
    assert store.ingest(paths).read == len(paths)
    return store


@pytest.fixture
def store(tmp_path):
    return holding(tmp_path, "all", range(len(HISTORY)))


def contents(store):
    """Every view, and every raw and derived table, with its meanings. Not the ids that sync passes on."""
    with store.reading() as database:
        columns = database.rows(
            """SELECT schema_name || '.' || table_name, column_name, comment
            FROM duckdb_columns() WHERE NOT internal ORDER BY ALL"""
        )
        names = {name for name, *_ in columns} - {"main.forgotten"}
        return {name: sorted(map(repr, database.rows(f"FROM {name}"))) for name in names} | {"": columns}


def leaks(store):
    return [file.name for file in store.path.parent.iterdir() if SECRET.encode() in file.read_bytes()]


def unaccounted_tables(database):
    """The raw tables in which removed text could stay behind."""
    unowned = database.rows(
        """SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid, database_oid)
        WHERE database_name = current_database() AND starts_with(table_name, 'raw_')
        GROUP BY table_name HAVING NOT bool_or(column_name IN ('part_id', 'report_id'))"""
    )
    return {table for (table,) in unowned} - SHARED_TABLES.keys() - INDEPENDENT_TABLES


def test_every_raw_table_is_accounted_for(store):
    with store.writing() as database:
        assert unaccounted_tables(database) == set(), "say in delete_rows.py how their rows are forgotten"
        database.execute("CREATE TABLE raw_notes (note VARCHAR)")
        assert unaccounted_tables(database) == {"raw_notes"}


@pytest.mark.parametrize(
    ("choice", "kept"),
    [
        ({"run": "r2"}, [2, 3]),
        ({"family": "Sign in"}, [2, 3]),
        ({"before": "2026-03-02T09:03"}, [3]),
        ({"family": "login", "before": "2026-03-02T09:01"}, [1, 2, 3]),
        ({"before": "2026-03-03"}, []),
    ],
)
@pytest.mark.slow
def test_the_store_is_as_if_it_never_had_them(store, tmp_path, choice, kept):
    [finding] = store.findings(family="login")["finding_id"]
    store.review(finding, decision="rejected", reason=SECRET)
    assert leaks(store) == ["store.duckdb"]
    result = store.forget(**choice)
    assert (result.attempts, result.reports, result.reviews) == (4 - len(kept), 4 - len(kept), 1)
    assert leaks(store) == []
    assert contents(store) == contents(holding(tmp_path, "never", kept))


def test_a_dry_run_tells_the_same_and_changes_nothing(store):
    before = store.path.read_bytes()
    foretold = store.forget(run="r2", dry_run=True)
    assert (foretold.families, foretold.messages, foretold.sources) == (["login"], 1, 2)
    with pytest.raises(TruegreenError, match="no attempt matches --run 'r2' --family 'cart'"):
        store.forget(run="r2", family="cart")
    with pytest.raises(UsageError, match="--run, --family or --before"):
        store.forget()
    assert store.path.read_bytes() == before
    assert store.forget(run="r2") == foretold


def test_what_is_not_forgotten_stays(store, tmp_path):
    [finding] = store.findings(family="cart")["finding_id"]
    store.review(finding, decision="approved", reason="Fine")
    with duckdb.connect(store.path) as connection:
        connection.execute("CREATE TABLE mine AS SELECT 7 AS n")
    store.path.chmod(0o600)
    (link := tmp_path / "it's a link.duckdb").symlink_to(store.path)
    truegreen.open(link, settings=SETTINGS).forget(run="r2")
    assert (link.is_symlink(), store.path.stat().st_mode & 0o777) == (True, 0o600)
    assert store.sql("SELECT n, reason FROM mine, reviews").rows() == [(7, "Fine")]
    again = store.ingest(tmp_path / "0.jsonl", tmp_path / "2.jsonl")
    assert (again.read, again.known) == (1, 1)


def test_a_report_keeps_its_other_families(tmp_path):
    cart = {"cart.spec.ts": {"sums": "failed", "empties": "passed", "later": "skipped"}}
    sources = {"cart.spec.ts": spec(sums=STRICT)}
    both = playwright_report(
        tmp_path / "both",
        0,
        cart | {"login.spec.ts": {"logs": "failed", "leaves": "passed", "stays": "passed"}},
        sources=sources | {"login.spec.ts": spec(logs=f"// {SECRET}\n{TITLED}")},
    )
    store, never = (truegreen.open(tmp_path / name / "store.duckdb") for name in ("all", "never"))
    store.ingest(both)
    never.ingest(playwright_report(tmp_path / "one", 0, cart, sources=sources))
    [login] = store.sql("SELECT family FROM families WHERE family LIKE '%login%'")["family"]
    assert leaks(store)
    result = store.forget(family=login)
    assert (result.reports, result.trimmed_reports, result.sources, leaks(store)) == (0, 1, 1, [])
    for query in (
        "SELECT started_at, tests, passed, failed, skipped, flaky, source_origin FROM reports",
        "SELECT family, status, tests, passed, failed, skipped, executions, has_sources FROM attempts",
        "FROM raw_source_sets",
    ):
        assert_frame_equal(store.sql(query), never.sql(query))
    assert store.sql("SELECT r.duration_ms, a.duration_ms FROM reports r, attempts a").rows() == [(50, 50)]
    assert store.ingest(both).known == 1
    assert store.families().height == 1


def test_a_forgotten_attempt_is_no_vanished_spec(tmp_path):
    store = truegreen.open(tmp_path / "store.duckdb")
    files = {"cart.spec.ts": {"sums": "passed"}, "login.spec.ts": {"logs": "failed"}}
    for minute in (0, 1):
        store.ingest(playwright_report(tmp_path, minute, files), run=f"r{minute}")
    [login] = store.sql("SELECT family FROM families WHERE family LIKE '%login%'")["family"]
    assert store.forget(family=login, run="r1").attempts == 1
    assert store.sql("FROM vanished_tests").is_empty()
    assert store.findings().is_empty()


def test_every_reporters_account_of_a_run_goes(shared, tmp_path):
    store = truegreen.open(tmp_path / "store.duckdb")
    store.ingest(shared / "loops/playwright-json", shared / "loops/other-formats")
    assert store.sql("SELECT count(*) FROM derived_echoes").item()
    store.forget(before="2999-01-01")
    assert store.sql("SELECT (SELECT count(*) FROM raw_reports), count(*) FROM raw_messages").row(0) == (0, 0)
