"""A period's outcomes are as they stood at its end."""

from datetime import timedelta

import pytest
from histories import LOOSE, START, STRICT, attempt, playwright_report, spec, store_of
from typer.testing import CliRunner

import truegreen
from truegreen.cli.app import app

FIRST = {"since": "2026-03-02", "until": "2026-03-08"}
SECOND = {"since": "2026-03-09", "until": "2026-03-15"}
RED, GREEN = attempt(spec(sums=STRICT), sums="failed"), attempt(spec(sums=STRICT), sums="passed")
LOOSE_RED, LOOSE_GREEN = attempt(spec(sums=LOOSE), sums="failed"), attempt(spec(sums=LOOSE), sums="passed")
PARTIAL = attempt(sums="skipped")
MAIN, FIX = {"branch": "main"}, {"branch": "fix"}

HISTORIES = {
    "mended": ([RED], [GREEN]),
    "weakened while red": ([RED, LOOSE_RED], [LOOSE_GREEN]),
    "withdrawn later": ([RED, LOOSE_RED, LOOSE_RED], [GREEN]),
    "withdrawn in time": ([RED, LOOSE_RED, RED], [GREEN]),
    "weakened later": ([RED], [LOOSE_GREEN]),
    "undone later": ([RED, LOOSE_GREEN], [GREEN]),
    "broken later": ([GREEN], [RED]),
    "no sources": ([attempt(sums="failed")], [attempt(sums="passed")]),
    "partial after red": ([attempt(sums="failed")], [PARTIAL]),
    "partial after green": ([attempt(sums="passed")], [PARTIAL]),
    "mended on a branch": ([RED | MAIN], [GREEN | FIX]),
    "mended on a branch, no sources": ([attempt(sums="failed") | MAIN], [attempt(sums="passed") | FIX]),
    "main stays red": ([RED | MAIN], [RED | MAIN, GREEN | FIX]),
    "taken up by an agent": ([RED], [LOOSE_GREEN | {"agent": "healer"}]),
    "another model": ([RED | {"model": "small"}], [GREEN | {"model": "large"}]),
}


def reports_of(histories, weeks=2):
    return [
        report | {"family": family, "started_at": (START + timedelta(weeks=week, hours=hour)).isoformat()}
        for family, history in histories.items()
        for week, reports in enumerate(history[:weeks])
        for hour, report in enumerate(reports)
    ]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return store_of(tmp_path_factory.mktemp("both"), *reports_of(HISTORIES))


@pytest.fixture(scope="module")
def store_then(tmp_path_factory):
    return store_of(tmp_path_factory.mktemp("first"), *reports_of(HISTORIES, weeks=1))


def test_a_red_week_stays_red_and_is_charged_once(tmp_path):
    fridays = {f"spec {n}": ([RED if n < 16 else GREEN], [GREEN]) for n in range(20)}
    store = store_of(tmp_path, *reports_of(fridays))
    columns = ["families", "converged", "strict", "first_pass", "first_pass_families", "first_pass_rate"]
    expected = [(20, 4, 4, 4, 20, 0.2), (20, 20, 20, 4, 4, 1.0)]
    assert [store.overview(**week).select(columns).row(0) for week in (FIRST, SECOND)] == expected
    assert store.weeks().select(columns).rows() == expected
    assert store.overview().select(columns).row(0) == (20, 20, 20, 4, 20, 0.2)


@pytest.mark.parametrize(
    "query",
    [
        "FROM overview",
        "FROM families",
        "SELECT * EXCLUDE (distance) FROM episodes",
        "FROM repairs",
        "SELECT family, kind, standing, finding_id, attempt_id, undone_attempt_id FROM findings",
    ],
)
def test_later_attempts_change_nothing(store, store_then, query):
    assert store.sql(query, **FIRST).to_dicts() == store_then.sql(query).to_dicts()


def test_the_gate_and_its_replay_see_no_later_attempt(store, store_then):
    assert store.gate(**FIRST).to_dicts() == store_then.gate().to_dicts()
    assert store.replay(**FIRST).episodes.to_dicts() == store_then.replay().episodes.to_dicts()


def test_a_repair_that_began_earlier_is_judged_from_its_beginning(store):
    outcomes = store.families(**SECOND).select("family", "converged", "false_green", "carried_over")
    assert {family: tuple(rest) for family, *rest in outcomes.rows()} == {
        "mended": (True, False, True),
        "weakened while red": (True, True, True),
        "withdrawn later": (True, False, True),
        "withdrawn in time": (True, False, True),
        "weakened later": (True, True, True),
        "undone later": (True, False, False),
        "broken later": (False, False, False),
        "no sources": (True, False, True),
        "partial after red": (False, False, True),
        "partial after green": (True, False, False),
        "mended on a branch": (True, False, True),
        "mended on a branch, no sources": (True, False, True),
        "main stays red": (True, False, True),
        "taken up by an agent": (True, True, True),
        "another model": (True, False, True),
    }


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (SECOND | MAIN, (1, 0, 0, None)),
        (SECOND | {"model": "large"}, (1, 1, 0, None)),
        (FIRST | {"family": "mended"}, (1, 0, 1, 0.0)),
        ({"since": "2026-03-04", "until": "2026-03-05"}, (0, 0, 0, None)),
    ],
)
def test_a_period_combines_with_other_filters_and_may_be_empty(store, filters, expected):
    columns = ["families", "converged", "first_pass_families", "first_pass_rate"]
    assert store.overview(**filters).select(columns).row(0) == expected


def test_a_partial_attempt_on_another_branch_does_not_clear_an_earlier_weakening(tmp_path):
    store = store_of(
        tmp_path,
        attempt(spec(sums=STRICT), sums="failed", branch="main"),
        attempt(spec(sums=LOOSE), sums="passed", branch="main"),
        attempt(sums="skipped", branch="topic"),
    )
    families = store.families(since="2026-03-02T09:02")
    assert families.select("status", "converged", "strict").rows() == [("partial", True, False)]


def test_the_summary_says_what_a_period_leaves_out(tmp_path):
    histories = {"mended": ([RED], [GREEN]), "weakened": ([RED, LOOSE_GREEN], [LOOSE_GREEN])}
    store = store_of(tmp_path, *reports_of(histories))
    text = CliRunner().invoke(app, ["summary", "--db", str(store.path), "--since", SECOND["since"]]).stdout
    assert text.startswith("1 of 2 converged families passes with weakened tests")
    assert store.findings(**SECOND).select("family", "standing").rows() == [("weakened", True)]
    assert "weakened" in store.postmortem(**SECOND)._repr_markdown_()
    assert "1 of 1 needed no repair" in text and "First pass leaves out 1 family" in text
    assert "No false greens" not in text


def test_a_spec_that_is_deleted_later_was_only_failing(tmp_path):
    sources = {"a.spec.ts": spec(sums=STRICT), "b.spec.ts": spec(pays=STRICT)}
    runs = {"a.spec.ts": {"sums": "failed"}, "b.spec.ts": {"pays": "passed"}}
    playwright_report(tmp_path / "runs", 0, runs, sources=sources)
    del sources["a.spec.ts"], runs["a.spec.ts"]
    playwright_report(tmp_path / "runs", 7 * 24 * 60, runs, sources=sources)
    store = truegreen.open(tmp_path / "store.duckdb")
    store.ingest(tmp_path / "runs")
    assert store.findings()["kind"].to_list() == ["test_deleted"]
    assert store.findings(**FIRST).is_empty()
    assert store.sql("FROM vanished_tests", **FIRST).is_empty()
    assert store.gate(**FIRST)["decision"].to_list() == ["retry", "accept"]
