import json
import runpy
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from random import Random

import duckdb
import pytest
from histories import LOOSE, NO_CODE, STRICT, attempt, spec, store_of, timed, write_lines
from typer.testing import CliRunner

import truegreen
from truegreen.cli.app import app
from truegreen.core.errors import UsageError
from truegreen.sample_corpus import PAPER

SIMULATION = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "phase_accuracy.py"))


def repaired(names, **tags):
    return [attempt(adds=status, family=f"f{n}", **tags) for n in names for status in ("failed", "passed")]


def unrepaired(names, **tags):
    return [attempt(adds="failed", family=f"f{n}", **tags) for n in names for _ in range(3)]


def empty(count, **tags):
    return [attempt(errors=[NO_CODE], **tags)] * count


def verdicts(store, **options):
    return store.phases(**options).select("phase", "verdict").rows()


def corpus(*without):
    lines = (line for path in sorted(PAPER.glob("*.jsonl")) for line in path.read_text("utf-8").splitlines())
    return [{key: value for key, value in json.loads(line).items() if key not in without} for line in lines]


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    store = truegreen.open(tmp_path_factory.mktemp("paper") / "store.duckdb")
    store.ingest(PAPER)
    return store


@pytest.fixture(scope="module")
def drop(tmp_path_factory):
    """Thirty families are repaired, and under a new model the next thirty are not."""
    before, after = (
        repaired(range(30), model="m-1", commit="aaa"),
        unrepaired(range(30, 60), model="m-2", commit="bbb"),
    )
    return store_of(tmp_path_factory.mktemp("drop"), *before, *after)


def test_only_the_labelled_collapse_regresses(paper):
    phases = paper.phases()
    assert phases["regression"].to_list() == [False, False, False, True]
    assert not phases["detected"].any()
    assert "0 of 54 to 113 of 114 attempts" in phases["reasons"][3]
    assert "model coder-2.1 → coder-3.0-preview" in phases["changed"][3]


@pytest.mark.parametrize("without", [(), ("run", "model", "agent", "commit", "retry")])
def test_the_collapse_is_found_without_labels(tmp_path, without):
    store = store_of(tmp_path, *corpus("phase", *without))
    with duckdb.connect(store.path, read_only=True) as stock:
        found = stock.sql("SELECT attempts, no_artifact, detected, regression FROM phases").fetchall()
    assert found == [(187, 0, True, False), (113, 113, True, True)]


def test_a_drop_in_convergence_is_found_and_explained(drop):
    first, second = drop.phases().to_dicts()
    assert (first["attempts"], second["families"], second["converged"]) == (60, 30, 0)
    assert second["reasons"].startswith("convergence fell from 30 of 30 to 0 of 30 trials (-100 points")
    assert second["changed"] == "model m-1 → m-2; commit aaa → bbb"
    assert drop.families()["phase"].value_counts().sort("phase").rows() == [
        ("Detected 1", 30),
        ("Detected 2", 30),
    ]


def test_the_order_of_ingestion_changes_nothing(tmp_path):
    reports = timed([*repaired(range(20)), *unrepaired(range(20, 40))])
    whole = store_of(tmp_path, *reports)
    Random(1).shuffle(reports)
    pieces = truegreen.open(tmp_path / "pieces.duckdb")
    for half in (0, 1):
        pieces.ingest(write_lines(tmp_path / f"{half}.jsonl", reports[half::2]))
    assert pieces.phases().equals(whole.phases())
    assert whole.phases()["regression"].to_list() == [False, True]


def test_reports_with_no_time_go_in_path_order(tmp_path):
    for n in range(40):
        failure = '<failure message="wrong"/>' if n >= 20 else ""
        case = f'<testcase name="adds" file="test_{n}.py" classname="test_{n}">{failure}</testcase>'
        (tmp_path / f"run-{n}.xml").write_text(f'<testsuite name="s{n}">{case}</testsuite>')
    store = truegreen.open(tmp_path / "store.duckdb")
    store.ingest(tmp_path.glob("*.xml"))
    assert store.phases().select("attempts", "regression").rows() == [(20, False), (20, True)]


def test_a_label_parts_the_unlabelled_attempts_around_it(tmp_path):
    store = store_of(
        tmp_path,
        *repaired(range(20)),
        *repaired(range(20, 40), phase="Detected 1"),
        *unrepaired(range(40, 60)),
    )
    assert store.phases().select("phase", "detected", "verdict").rows() == [
        ("Detected 2", True, None),
        ("Detected 1", False, "no_change"),
        ("Detected 3", True, "regressed"),
    ]


def test_weakened_repairs_regress_strictness_until_they_are_approved(tmp_path):
    def loops(names, fix, phase):
        steps = ((STRICT, "failed"), (fix, "passed"))
        return [
            attempt(spec(adds=body), adds=status, family=f"f{n}", phase=phase)
            for n in names
            for body, status in steps
        ]

    store = store_of(tmp_path, *loops(range(12), STRICT, "a"), *loops(range(12, 24), LOOSE, "b"))
    assert store.phases()["reasons"][1].startswith("strict convergence fell from 12 of 12 to 0 of 12")
    store.review(*store.findings()["finding_id"], decision="approved", reason="intended", reviewer="qa")
    assert not store.phases()["regression"].any()


def test_one_long_failing_episode_is_one_observation(tmp_path):
    store = store_of(tmp_path, *repaired(range(30), phase="a"), *[attempt(adds="failed", phase="b")] * 80)
    assert verdicts(store) == [("a", None), ("b", "too_few")]


def test_a_streak_is_no_collapse_where_streaks_are_usual(tmp_path):
    usual = [each for n in range(5) for each in (*empty(6, family=f"f{n}"), *repaired([n, n + 10]))]
    assert verdicts(store_of(tmp_path, *usual, *empty(30))) == [("Detected 1", None)]


def test_a_collapse_that_ended_is_a_phase_of_its_own(tmp_path):
    store = store_of(tmp_path, *repaired(range(15)), *empty(100), *repaired(range(15, 30)))
    assert store.phases().select("attempts", "regression").rows() == [(30, False), (100, True), (30, False)]


def test_a_short_collapse_counts_where_it_fills_a_labelled_phase(tmp_path):
    store = store_of(
        tmp_path, *repaired(range(9), phase="a"), *empty(20, phase="b"), *repaired(range(9), phase="c")
    )
    assert store.phases()["regression"].to_list() == [False, True, False]


def test_one_bad_run_is_no_phase_but_shows_by_run(tmp_path):
    reports = [
        attempt(adds="failed" if run == 7 else "passed", family=f"f{n}", run=f"r{run}")
        for run in range(8)
        for n in range(30)
    ]
    store = store_of(tmp_path, *reports)
    assert verdicts(store) == [("Detected 1", None)]
    assert store.phases(by="run").filter("regression")["phase"].to_list() == ["r7"]


def test_filters_change_verdicts_only_with_by(drop):
    since = "2026-03-02T09:58Z"
    assert drop.phases(since=since).select("attempts", "verdict").rows() == [(2, None), (90, "regressed")]
    assert drop.phase_comparisons(since=since).equals(drop.phase_comparisons())
    assert verdicts(drop, by="phase", since=since)[1] == ("Detected 2", "too_few")
    assert drop.phases(by="phase").equals(drop.phases())
    assert verdicts(drop, by="model") == [("m-1", None), ("m-2", "regressed")]
    assert drop.phases(by="model", family="none").is_empty()
    assert drop.phase_comparisons(by="week", family="none").is_empty()


def test_weeks_begin_in_the_given_zone(tmp_path):
    store = store_of(tmp_path, *repaired([1]), step=timedelta(days=6, hours=14))
    assert store.phases(by="week")["phase"].to_list() == ["2026-W10"]
    assert store.phases(by="week", tz="asia/tokyo")["phase"].to_list() == ["2026-W10", "2026-W11"]


@pytest.mark.parametrize("options", [{"by": "moon"}, {"by": "week", "tz": "Mars/Base"}, {"tz": "UTC"}])
def test_a_bad_grouping_is_refused(drop, options):
    with pytest.raises(UsageError):
        drop.phases(**options)


def test_a_shift_of_signatures_is_shown_but_is_no_regression(tmp_path):
    timeout = "TimeoutError: page.goto: Timeout 30000ms exceeded."
    store = store_of(
        tmp_path, *repaired(range(15), phase="a"), *repaired(range(15, 30), phase="b", error=timeout)
    )
    mix = store.phase_comparisons().row(-1, named=True)
    assert (mix["metric"], mix["verdict"], abs(mix["difference"])) == ("signature_mix", "shifted", 1)
    assert not store.phases()["regression"].any()


def test_the_command_explains_a_detected_phase(drop):
    text = " ".join(CliRunner().invoke(app, ["phases", "--db", str(drop.path)]).output.split())
    assert "“Detected 2” numbers a phase that no report labels" in text
    assert "share that ended green fell from 30 of 30 to 0 of 30 repair loops" in text
    assert not any(word in text for word in ("artifact", "converge", "episode", "trials"))


def test_the_command_gives_verdict_evidence_and_doubt(paper):
    def run(*arguments):
        result = CliRunner().invoke(app, ["phases", "--db", str(paper.path), *arguments])
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split())

    assert run().startswith("1 of 4 phases regressed. 2 have too few repair loops to tell.")
    assert "share of attempts that ran nothing rose from 0 of 54 to 113 of 114 attempts" in run()
    assert "Phase 4 against Phase 3" in run("--comparisons")
    assert "2026-W19" in run("--by", "WEEK", "--tz", "Europe/Berlin")
    assert "verdicts are those of the whole store" in run("--agent", "grid-agent")
    assert "No attempt matches --agent nobody" in run("--agent", "nobody")


@pytest.mark.slow
def test_simulated_steady_histories_seldom_raise_an_alarm():
    shapes = [shape for shape in SIMULATION["STEADY"].values() if shape.trials <= 400]
    histories = [SIMULATION["simulate"](Random(seed), shape) for seed in range(5) for shape in shapes]
    histories += [SIMULATION["labelled"](history, 4) for history in histories]
    assert sum(map(SIMULATION["is_flagged"], histories)) <= 0.02 * len(histories)


def test_a_dip_in_the_midst_of_a_history_is_found_at_both_ends():
    usual = SIMULATION["Shape"](trials=600)
    history = SIMULATION["simulate"](Random(1), usual, replace(usual, trials=60, no_artifact=0.7), usual)
    assert SIMULATION["phases_of"](history)["verdict"].to_list() == [None, "regressed", "improved"]
