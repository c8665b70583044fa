"""The commands, run as a user runs them."""

import csv
import io
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from truegreen.cli.app import app
from truegreen.cli.output import ingest_progress
from truegreen.sample_corpus import PAPER

PROGRAM = [sys.executable, "-c", "from truegreen.cli.app import main; main()"]
ANALYSES = ["summary", "families", "signatures", "signatures --pairs", "findings", "phases"]
SPEC = "test('adds up', async () => {{\n  expect(await total()).{};\n}});\n"
FAILURE = "Error: expect(received).toBe(expected)\n\nExpected: 5\nReceived: 3"
PROMISED_COLUMNS = {
    "reports": "path format started_at tests passed failed skipped flaky",
    "attempts": "attempt_id family started_at retry status phase run branch agent model",
    "executions": "attempt_id file title project status duration_ms",
    "attempt_signatures": "attempt_id family signature",
    "signature_counts": "signature attempts",
    "signature_pairs": "signature_a signature_b attempts lift",
    "findings": "family kind verdict standing",
    "families": "family attempts max_retry converged strict first_pass verified repairs",
    "phases": "phase attempts families converged no_artifact regression",
    "overview": "attempts no_artifact green executions passed failed families converged strict "
    "first_pass unverified repair_convergence strict_convergence first_pass_rate "
    "mean_repairs median_repairs",
    "heal_tiers": "tier scenarios correct false_heals missed",
    "heal_consensus": "element usable unanimous unanimous_correct",
    "scorecard": "agent injections override_rate recovery_rate mean_maintenance_cost reproducibility",
}


def run(command, *arguments, code=0, **options):
    result = CliRunner().invoke(
        app, [*shlex.split(command), *map(str, arguments)], catch_exceptions=False, **options
    )
    assert result.exit_code == code, result.output
    return result


def rows(command, *arguments):
    return json.loads(run(command, *arguments, "--format", "json").stdout)


def words(result):
    return " ".join(result.stdout.split())


def write_loop(folder, family, last_matcher, day=2):
    """A failure, then a pass with this matcher. With no matcher, neither report has sources."""
    folder.mkdir(parents=True, exist_ok=True)
    for minute, (status, matcher) in enumerate([("failed", "toBe(5)"), ("passed", last_matcher)]):
        test = {"file": "cart.spec.ts", "title": "adds up", "status": status}
        report = {
            "schema": 1,
            "family": family,
            "started_at": f"2026-03-{day:02}T09:0{minute}:00Z",
            "tests": [test | {"errors": [FAILURE] if status == "failed" else []}],
            "sources": {"cart.spec.ts": SPEC.format(matcher)} if last_matcher else {},
        }
        (folder / f"{day}-{minute}.json").write_text(json.dumps(report))
    return folder


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    store = folder / "store.duckdb"
    for day, (family, matcher) in enumerate(
        [("cheat", "toBeTruthy()"), ("honest", "toBe(5)"), ("blind", None)], 2
    ):
        tags = (f"--{tag}={tag}-{family}" for tag in ("run", "branch", "agent", "model", "phase"))
        run("ingest", write_loop(folder / family, family, matcher, day), "--db", store, *tags)
    return store


def test_summary_gives_the_verdict_then_the_evidence(db):
    text = words(run("summary --db", db))
    expected = [
        "1 of 3 converged families passes with weakened tests.",
        "Repair convergence 100% 3 of 3",
        "Strict convergence 33% to 67% 1 to 2 of 3",
        "cheat: assertion weakened at attempt 2",
        "toBe(5)",
        "toBeTruthy()",
        "was failing",
        "Unverified blind",
        "To capture sources",
    ]
    places = [text.index(part) for part in expected]
    assert places == sorted(places)


@pytest.mark.parametrize(("family", "verdict"), [("honest", "No false greens"), ("blind", "Cannot tell")])
def test_summary_clears_only_what_was_verified(db, family, verdict):
    assert run("summary --db", db, "--family", family).stdout.startswith(verdict)


def test_summary_as_data_is_the_overview_row(db):
    assert rows("summary --db", db) == rows("sql 'from overview' --db", db)


@pytest.mark.parametrize("command", ANALYSES)
def test_every_analysis_has_every_format(db, command):
    as_json = rows(command, "--db", db)
    as_csv = list(csv.DictReader(io.StringIO(run(command, "--db", db, "--format", "csv").stdout)))
    assert [list(row) for row in as_csv] == [list(row) for row in as_json]
    for output in ("table", "markdown"):
        assert run(command, "--db", db, "--format", output).stdout.strip()


@pytest.mark.parametrize(
    ("option", "kept"),
    [
        *((f"--{tag} {tag}-honest", ["honest"]) for tag in ("run", "branch", "agent", "model")),
        ("--family cheat", ["cheat"]),
        ("--since 2026-03-04", ["blind"]),
        ("--until 2026-03-02T12:00", ["cheat"]),
    ],
)
def test_filters(db, option, kept):
    assert [row["family"] for row in rows(f"families {option} --db", db)] == kept


def test_a_filter_that_matches_nothing_says_so(db):
    result = run("findings --family nobody --format json --db", db)
    assert json.loads(result.stdout) == []
    assert "No attempt matches --family nobody" in result.stderr


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("summary --family honst", "The closest in the store: honest, "),
        ("duplicates --agent agent-blnd", "The closest in the store: agent-blind, "),
        ("waste --since 2027-01-01", "the attempts run from 2026-03-02 to 2026-03-04."),
        ("repairs --family cheat --run run-blind", "Widen the filters"),
    ],
)
def test_a_filter_that_matches_nothing_says_what_there_is(db, command, advice):
    assert advice in run(command, "--db", db).stderr


@pytest.mark.parametrize(
    "command",
    [
        *(f"signatures --{part}" for part in ("pairs", "causes", "clusters", "transitions", "invented")),
        *("families", "signatures", "findings", "findings --vanished", "repairs", "phases", "duplicates"),
        *("heals", "heals --queue", "compare", "compare --pairs", "review", "sql 'from attempts'"),
    ],
)
def test_no_rows_are_an_empty_array(db, command):
    assert rows(command, "--family", "nobody", "--db", db) == []


def test_the_views_keep_their_promised_columns(db):
    present = {(row["view"], row["column"]) for row in rows("schema --db", db)}
    promised = {(view, name) for view, names in PROMISED_COLUMNS.items() for name in names.split()}
    assert promised - present == set()


def test_the_store_can_come_from_the_environment(db):
    assert "honest" in run("families", env={"TRUEGREEN_DB": str(db)}).stdout


def test_ingest_counts_and_keeps_the_good_reports():
    folder = write_loop(Path("runs"), "cart", "toBe(5)")
    (folder / "notes.txt").write_text("no report")
    assert run("ingest runs").stderr.endswith(
        "2 reports read, 0 already known, 1 other file passed over, 0 refused.\n"
    )

    write_loop(folder, "later", "toBe(5)", day=3)
    (folder / "cut.json").write_text((folder / "2-0.json").read_text()[:-30])
    result = run("ingest runs", code=1)
    assert "cut.json" in result.stderr
    assert result.stderr.endswith("2 reports read, 2 already known, 1 other file passed over, 1 refused.\n")
    assert result.stdout == ""
    assert rows("summary")[0]["attempts"] == 4


def test_ingest_shows_a_few_remarks_of_each_kind():
    Path("runs").mkdir()
    for count in range(1, 11):
        Path(f"runs/{count}.xml").write_text(f'<testsuite name="cart" tests="{count + 1}" failures="0"/>')
    remarks = run("ingest runs").stderr
    assert remarks.count("the detail is missing") == 3
    assert "And 7 more remarks like these." in remarks


def test_ingest_fails_when_it_finds_no_report():
    Path("runs").mkdir()
    assert "no report found" in run("ingest runs", code=1).stderr


@pytest.mark.parametrize("command", ["summary", "sql 'select 1'"])
def test_reading_never_creates_a_store(command):
    assert "truegreen.duckdb" in run(command, code=1).stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("command", "code", "named"),
    [
        ("summary --since soonish", 2, "soonish"),
        ("summary --format xml", 2, "xml"),
        ("sql 'from nope'", 1, "nope"),
        ("sql ''", 2, "empty"),
        ("sql gone.sql", 1, "Error: gone.sql: no such file or directory; check the path"),
        ("review --log --family cheat", 2, "--log only shows"),
        ("review --log --approve 1234 --reason why", 2, "--log only shows"),
    ],
)
def test_errors_go_to_stderr_with_their_exit_code(db, command, code, named):
    result = run(command, "--db", db, code=code)
    assert named in result.stderr
    assert result.stdout == ""


@pytest.mark.slow
def test_a_name_stays_text_from_the_report_to_the_output():
    name = "=[/red]<b>|"
    run("ingest", write_loop(Path("runs"), name, "toBeTruthy()"))
    assert rows("families")[0]["family"] == name
    assert r"=[/red]<b>|" in run("summary").stdout
    assert r"'=[/red]<b>|" in run("families --format csv").stdout
    assert r"=\[/red\]&lt;b&gt;\|" in run("summary --format markdown").stdout


@pytest.mark.slow
def test_demo_goes_on_without_git(monkeypatch):
    monkeypatch.setenv("PATH", "")
    shown = run("demo").stdout
    assert "it needs git" in shown
    assert "Try next" in shown


@pytest.mark.slow
def test_demo_keeps_to_its_own_store_and_its_advice_works():
    first = run("demo").stdout
    assert "synthetic" in first
    assert "Strict convergence 50% 5 of 10" in " ".join(first.split())
    assert "made_green" in first
    assert "7 != 14" in " ".join(first.split())
    assert run("demo").stdout == first
    assert [path.name for path in Path().iterdir()] == ["truegreen-demo"]
    advice = [line.strip() for line in first.splitlines() if line.startswith("  truegreen ")]
    assert advice
    for command in advice:
        assert run(command.removeprefix("truegreen ")).stdout


@pytest.mark.slow
def test_the_real_loops(shared):
    run("ingest", shared / "loops/playwright-json")
    summary = run("summary").stdout
    assert summary.startswith("3 of 7 converged families pass with weakened tests.")
    for family in json.loads((shared / "loops/truth.json").read_text()):
        accused = any(line.startswith(family["family"]) for line in summary.splitlines())
        assert accused == (family["converged"] and not family["strict"])
    standing = [row["standing"] for row in rows("findings")]
    assert standing == sorted(standing, reverse=True) and not all(standing)


def test_a_closed_pipe_ends_quietly(db):
    command = [*PROGRAM, "sql", "from range(50000)", "--db", db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"range"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    "arguments",
    [["sql", "select sum(hash(range)) from range(1e11::bigint)"], ["ingest", PAPER, "--db", "new.duckdb"]],
)
@pytest.mark.slow
def test_ctrl_c_ends_quietly(db, arguments):
    # The signal comes from within, shortly after the store is opened, so that a slow start cannot upset it.
    script = """if True:
        import os, signal, threading, duckdb
        from truegreen.cli.app import main
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def connect(*arguments, real=duckdb.connect, **options):
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            return real(*arguments, **options)
        duckdb.connect = connect
        main()
    """
    environment = os.environ | {"TRUEGREEN_DB": str(db)}
    ended = subprocess.run(
        [sys.executable, "-c", script, *arguments], env=environment, capture_output=True, timeout=60
    )
    assert (ended.stderr, ended.returncode) == (b"", -signal.SIGINT)


def test_the_progress_bar_shows_on_a_terminal_only(monkeypatch, capsys):
    monkeypatch.setattr("truegreen.cli.output._PROGRESS_AFTER_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    for terminal in (True, False):
        monkeypatch.setattr(sys.stderr, "isatty", lambda terminal=terminal: terminal)
        with ingest_progress() as advance:
            advance(1, 4)
            time.sleep(0.2)
        out, err = capsys.readouterr()
        assert (out, "25%" in err) == ("", terminal)
