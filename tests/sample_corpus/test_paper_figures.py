"""Every published figure, computed by the real pipeline from the synthetic reports."""

import pytest

import truegreen
from truegreen.sample_corpus import LOOPS, PAPER
from truegreen.sample_corpus.generate import generate


@pytest.fixture(scope="module", params=["committed", "another seed"])
def rows(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    corpus = PAPER
    if request.param == "another seed":
        corpus = folder / "reports"
        generate(corpus, seed=7)
    with truegreen.open(folder / "paper.duckdb") as store:
        store.ingest(corpus)
        yield lambda query: store.sql(query).rows()


def test_corpus_overview(rows):
    overview = "select attempts, no_artifact, green, executions, passed, failed from overview"
    assert rows(overview) == [(300, 113, 42, 636, 204, 432)]
    assert rows("select count(distinct file) from executions") == [(7,)]


def test_window_is_126_days(rows):
    days = (
        "select max(day) - min(day) + 1 from (select epoch_ms(started_at) // 86400000 as day from attempts)"
    )
    assert rows(days) == [(126,)]


def test_convergence(rows):
    assert rows("select families, converged, strict, first_pass, unverified from overview") == [
        (10, 7, 5, 1, 0)
    ]
    [figures] = rows(
        "select repair_convergence, strict_convergence, first_pass_rate, mean_repairs, median_repairs"
        " from overview"
    )
    assert figures == pytest.approx((0.7, 0.5, 0.1, 24 / 7, 4))


def test_final_runs_of_converged_families_hold_13_tests(rows):
    assert rows("""
        select count(*) from executions where attempt_id in (
            select arg_max(attempt_id, started_at) from attempts
            where family in (select family from families where converged) group by family)
    """) == [(13,)]


def test_family_outcomes(rows):
    assert set(rows("select family, attempts, max_retry, converged, strict, first_pass from families")) == {
        ("Basic interaction", 11, 1, True, True, False),
        ("Advanced features", 34, 5, True, False, False),
        ("Tab/refresh", 28, 4, True, True, False),
        ("Accessibility", 6, 0, True, True, True),
        ("Detail/refresh", 40, 6, True, True, False),
        ("Selection/navigation", 45, 7, True, False, False),
        ("Status transitions", 11, 1, True, True, False),
        ("Tab/errors", 6, 0, False, False, False),
        ("Details/refresh (early)", 6, 0, False, False, False),
        ("Code-gen collapse", 113, 16, False, False, False),
    }


def test_standing_findings(rows):
    assert rows("select family, kind, verdict from findings where standing order by family") == [
        ("Advanced features", "assertion_weakened", "weakened"),
        ("Basic interaction", "expected_value_changed", "review"),
        ("Selection/navigation", "test_deleted", "weakened"),
    ]


def test_collapse_is_the_last_113_attempts(rows):
    latest = rows("select family, status from attempts order by started_at desc limit 113")
    assert set(latest) == {("Code-gen collapse", "no_artifact")}


def test_signature_counts(rows):
    assert dict(rows("select signature, attempts from signature_counts where attempts > 0")) == {
        "method_contract_mismatch": 132,
        "navigation_timeout": 120,
        "non_executable_output": 113,
        "selector_readiness": 96,
        "assertion_mismatch": 78,
        "visibility_assertion": 72,
        "closed_context": 48,
        "hallucinated_api_or_selector": 36,
    }


def test_signatures_per_failing_attempt(rows):
    assert rows("select count(*) from attempt_signatures") == [(695,)]
    assert rows("select count(*) from attempts where status <> 'green'") == [(258,)]


def test_phases(rows):
    assert rows("select phase, attempts, families, converged, no_artifact from phases") == [
        ("Phase 1", 18, 2, 1, 0),
        ("Phase 2", 114, 4, 4, 0),
        ("Phase 3", 54, 2, 1, 0),
        ("Phase 4", 114, 2, 1, 113),
    ]
    spread = "select count(*) from attempts where family = 'Status transitions' group by phase order by phase"
    assert rows(spread) == [(1,), (6,), (3,), (1,)]


def test_example_loops_end_as_their_readme_says(tmp_path):
    with truegreen.open(tmp_path / "loops.duckdb") as store:
        store.ingest(LOOPS)
        outcomes = store.sql("select attempts, converged, strict from families order by family").rows()
    assert outcomes == [(5, True, False), (3, True, True), (4, True, False)]
