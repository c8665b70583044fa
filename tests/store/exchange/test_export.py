import json
from datetime import timedelta
from pathlib import Path

import duckdb
import polars as pl
import pytest
from exchanges import all_views, column, contents
from histories import LOOSE, STRICT, attempt, spec, store_of, timed, write_lines
from report_samples import SAMPLES
from typer.testing import CliRunner

import truegreen
from truegreen.cli.app import app
from truegreen.sample_corpus import HEALS, PAPER, TRIALS
from truegreen.store.exchange import export
from truegreen.store.exchange.manifest import MANIFEST, NO_MONTH
from truegreen.store.exchange.tables import EXPORTED_TABLES


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Attempts in March and April, and one with no time. No test changes it."""
    folder = tmp_path_factory.mktemp("store")
    loop = attempt(spec(sums=STRICT), sums="failed"), attempt(spec(sums=LOOSE), sums="passed")
    store = store_of(folder, *loop, step=timedelta(days=31))
    (folder / "run").mkdir()
    (folder / "run/search.spec.ts").write_text("// only in search")
    (folder / "run/junit.xml").write_text(
        '<testsuite><testcase name="finds" file="search.spec.ts">'
        '<failure message="Lost"/></testcase></testsuite>'
    )
    assert store.ingest(folder / "run").read == 1
    store.review(store.findings()["finding_id"][0], decision="approved", reason="meant", reviewer="qa")
    return store


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file()}


def listed(folder):
    manifest = json.loads(Path(folder, MANIFEST).read_text())
    return manifest["tables"] | manifest["views"]


def listed_files(folder):
    return {MANIFEST} | {file["path"] for dataset in listed(folder).values() for file in dataset["files"]}


def test_every_raw_table_is_exported_and_only_known_tables_are_not(store):
    tables = column(store, "SELECT table_name FROM duckdb_tables() WHERE NOT temporary")
    tables = [name for name in tables if not name.startswith("derived_")]
    assert sorted(tables) == sorted((*EXPORTED_TABLES, "store_facts", "seen_files", "forgotten", "synced"))


@pytest.mark.slow
def test_the_demo_comes_back_with_every_view_equal():
    demo = truegreen.open("demo.duckdb")
    demo.ingest(PAPER, HEALS, TRIALS)
    finding, heal = demo.review_queue()["finding_id"][0], demo.heal_queue()["heal_id"][0]
    for decision in ("approved", "reopened", "rejected"):
        demo.review(
            finding, demo.flagged_trials()["trial_id"][-1], decision=decision, reason="seen", reviewer="qa"
        )
    demo.review_heals(
        heal, correct=False, reason="wrong button", reviewer="qa", family=demo.families()["family"][0]
    )
    demo.correct(demo.clusters()["fingerprint"][0], ["environment"], reason="the proxy", reviewer="qa")
    demo.export("out")
    copy = truegreen.open("copy.duckdb")
    result = copy.ingest("out")
    assert (result.read, result.reviews, result.trials, result.refused) == (300, 8, 90, [])
    views = all_views(demo)
    assert contents(copy, views) == contents(demo, views)
    again = copy.ingest("out", demo.path)
    assert (again.read, again.known, again.heals, again.trials, again.reviews) == (0, 600, 0, 0, 0)
    assert contents(copy, EXPORTED_TABLES) == contents(demo, EXPORTED_TABLES)


@pytest.mark.slow
def test_assertions_page_snapshots_and_pieces_come_back():
    Path("runs").mkdir()
    for name, ending, text in SAMPLES:
        if name in ("playwright-blob", "allure"):
            Path(f"runs/{name}-result{ending}").write_text(text)
    report = attempt(sums="failed")
    report["tests"][0]["page_snapshot"] = '- button "Pay"'
    write_lines(Path("runs/native.jsonl"), timed([report]))
    origin, copy = truegreen.open("origin.duckdb"), truegreen.open("copy.duckdb")
    assert origin.ingest("runs").refused == []
    copy.ingest(origin.export("out").path)
    rows = contents(copy, EXPORTED_TABLES)
    assert rows == contents(origin, EXPORTED_TABLES)
    assert [len(rows[f"raw_{name}"]) for name in ("assertions", "page_snapshots", "pieces")] == [1, 1, 1]


@pytest.mark.slow
def test_other_readers_get_plain_types_and_months(store):
    store.export("it's out")
    plain = (pl.String, pl.Boolean, pl.Int32, pl.Int64, pl.Float64, pl.Datetime("us", "UTC"))
    fresh = duckdb.connect()
    for name, dataset in listed("it's out").items():
        frame = pl.read_parquet(f"it's out/{name}/", hive_partitioning=True)
        names = [each["name"] for each in dataset["columns"]]
        assert (frame.columns, frame.height) == (names + dataset["partitioned_by"], dataset["rows"])
        assert all(getattr(kind, "inner", kind) in plain for kind in frame.select(names).dtypes), name
        assert (
            fresh.sql("FROM read_parquet(?)", params=[f"it's out/{name}/**/*.parquet"]).shape == frame.shape
        )
    for name in ("attempts", "executions", "raw_reports", "raw_executions"):
        months = sorted(path.name for path in Path("it's out", name).iterdir())
        assert months == ["month=2026-03", "month=2026-04", f"month={NO_MONTH}"]
    attempts = pl.read_parquet("it's out/attempts/", hive_partitioning=True).sort("attempt_id")
    assert attempts.drop("month").equals(store.attempts().sort("attempt_id"))
    assert attempts["month"].null_count() == 1
    assert listed("it's out")["heals"]["rows"] == 0


@pytest.mark.parametrize(
    ("kind", "written"),
    [("HUGEINT", "BIGINT"), ("UINTEGER[]", "BIGINT[]"), ("DECIMAL(9,2)", "DOUBLE"), ("ENUM('a')", "VARCHAR")],
)
def test_a_type_that_other_engines_lack_is_converted(kind, written):
    assert export.portable_type(kind) == written


@pytest.mark.slow
def test_exporting_again_leaves_no_stale_file_and_keeps_the_users_own(store):
    store.export("out")
    Path("out/attempts/notes.txt").write_text("mine")
    store.export("out", since="2026-04-01")
    assert files_in("out") == listed_files("out") | {"attempts/notes.txt"}
    assert not Path("out/attempts/month=2026-03").exists()


def test_a_folder_with_other_things_is_refused(store):
    Path("out/attempts").mkdir(parents=True)
    Path("out/attempts/part-0.parquet").write_text("mine")
    for place, cause in (("out", "holds other things, such as attempts"), (store.path, "it is a file")):
        with pytest.raises(truegreen.TruegreenError, match=cause):
            store.export(place)
    assert files_in("out") == {"attempts/part-0.parquet"}


@pytest.mark.slow
def test_an_interrupted_export_is_never_taken_for_a_whole_one(store, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    store.export("out")
    before = listed("out")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(export, "_describe_file", interrupt)
        store.export("out", family="search")
    assert (listed("out"), files_in("out")) == (before, listed_files("out"))

    move = Path.replace
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", lambda a, b: interrupt() if "waste" in b.parts else move(a, b))
        store.export("out")
    [refusal] = truegreen.open("copy.duckdb").ingest("out").refused
    assert f"it has no {MANIFEST}" in refusal
    store.export("out")
    assert files_in("out") == listed_files("out")


@pytest.mark.slow
def test_filters_choose_whole_reports_and_only_what_those_use(store):
    assert store.export("cart", family="cart").rows["raw_reviews"] == 1
    rows = store.export("search", family="search").rows
    names = ("raw_reports", "raw_sources", "raw_messages", "messages", "attempts", "raw_reviews", "reviews")
    assert [rows[name] for name in names] == [1, 1, 1, 1, 1, 0, 0]
    copy = truegreen.open("copy.duckdb")
    copy.ingest("search")
    assert column(copy, "SELECT text FROM raw_sources") == ["// only in search"]
    copy.ingest("cart")
    assert contents(copy) == contents(store)


@pytest.mark.slow
def test_the_commands_say_what_moved(store):
    def run(*words):
        result = CliRunner().invoke(app, list(words))
        return result.exit_code, result.stderr

    code, said = run("export", "out", "--db", str(store.path))
    assert (code, said.startswith("Exported 3 reports, 1 review decision to out")) == (0, True)
    code, said = run("ingest", "out")
    assert (code, "3 new reports and 1 new review decision." in said, "0 other files" in said) == (
        0,
        True,
        True,
    )
    code, said = run("export", "out", "--run", "none")
    assert (code, said.startswith("Nothing matches")) == (0, True)
    assert run("ingest", "out")[0] == 0
    assert run("export", "new", "--db", "absent.duckdb")[0] == 1
    assert not Path("new").exists()
