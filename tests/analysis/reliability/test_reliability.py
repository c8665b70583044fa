"""Red runs, the default branch, and flaky, broken and slower tests."""

from datetime import UTC, timedelta

import pytest
from histories import MISMATCH, START, STRICT, TITLED, attempt, playwright_report, spec, store_of

import truegreen
from truegreen.analysis.reliability.figures import read_reliability, reliability_trend
from truegreen.analysis.weekly.calendar import Week
from truegreen.analysis.weekly.comparison import compare
from truegreen.analysis.weekly.figures import trend, week_with_references
from truegreen.analysis.weekly.periods import Periods

HOUR = timedelta(hours=1)
WEEK = Week.of(START, UTC)
REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:3000"


def at(hours):
    return (START + hours * HOUR).isoformat()


def run(family, hours, *, error=MISMATCH, project="", ms=None, tests=None, **fields):
    """A report. `tests` maps a title to its status, or to its milliseconds if it passed."""
    cases = [
        {"file": f"{family}.spec.ts", "title": title, "project": project}
        | (
            {"status": result, "duration_ms": ms, "errors": [error] * (result == "failed")}
            if isinstance(result, str)
            else {"status": "passed", "duration_ms": result}
        )
        for title, result in tests.items()
    ]
    return {"schema": 1, "family": family, "started_at": at(hours), "tests": cases} | fields


def series(family, results, *, first=0, **fields):
    """Hourly runs of the test `t`, whose results are spelled like `PFS`, beside one that passes."""
    words = {"P": "passed", "F": "failed", "S": "skipped"}
    return [
        run(family, first + n, tests={"t": words[letter], "other": "passed"})
        | {name: value[n] if isinstance(value, list) else value for name, value in fields.items()}
        for n, letter in enumerate(results)
    ]


def reliability(store, week=WEEK, **filters):
    with store.reading() as database:
        return read_reliability(Periods.within(database, filters, UTC), week)


OLD, NEW = ({"t.spec.ts": spec(t=body, other=TITLED)} for body in (STRICT, f"await go(); {STRICT}"))
THREE, SIX = (dict.fromkeys(titles, "failed") for titles in ("abc", "abcdef"))
CASES = {
    "rerun": (lambda f: series(f, "PFPP", commit=f), (1, 4)),
    "short_id": (lambda f: series(f, "FPP", commit=["9F2C1E7", "9f2c1e7" + "a" * 33, "9f2c1e7aaa"]), (1, 3)),
    "ids_that_begin_alike": (lambda f: series(f, "FPP", commit=["abc1234", "abc12340", "abc12341"]), None),
    "same_sources": (lambda f: series(f, "FP", sources=OLD), (1, 2)),
    "later_commits_count_as_runs": (lambda f: series(f, "FPPS", commit=["a", "a", "b", "b"]), (1, 3)),
    "retry": (lambda f: [run(f, 0, tests={"t": "failed"}) | {"tests": RETRIED}], (1, 1)),
    "break_and_fix": (lambda f: series(f, "PFFP", commit=["a", "b", "b", "c"]), None),
    "product_fix": (lambda f: series(f, "FP", commit=["a", "b"], sources=OLD), None),
    "edited_tree": (lambda f: series(f, "FP", commit=f, sources=[OLD, NEW]), None),
    "agent_without_sources": (lambda f: series(f, "FP", commit=f, agent="healer"), None),
    "repair_without_sources": (lambda f: series(f, "FP", commit=f, retry=[0, 1]), None),
    "unknown_code": (lambda f: series(f, "FPFP"), None),
    "skipped": (lambda f: series(f, "FS", commit=f), None),
    "one_project": (
        lambda f: [
            run(f, hour, commit=f, project=project, tests={"t": result})
            for hour, (project, result) in enumerate([("a", "failed"), ("b", "passed")] * 2)
        ],
        None,
    ),
    "one_parallel_job": (
        lambda f: [
            run(f, hour + lag, commit=f, ms=60_000, tests={"t": result})
            for hour in (0, 1)
            for lag, result in ((0, "failed"), (0.001, "passed"))
        ],
        None,
    ),
    "most_tests_failed": (
        lambda f: [
            run(f, 0, commit=f, tests=SIX | {"g": 1}),
            run(f, 1, commit=f, tests=dict.fromkeys("abcdefg", 1)),
        ],
        None,
    ),
    "refused_connections": (
        lambda f: [
            run(f, 0, commit=f, error=REFUSED, tests=THREE | dict.fromkeys("defg", 1)),
            run(f, 1, commit=f, tests=dict.fromkeys("abcdefg", 1)),
        ],
        None,
    ),
}
RETRIED = [{"title": "t", "status": "failed", "errors": [MISMATCH]}, {"title": "t", "status": "passed"}]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    reports = [each | {"branch": name} for name, (make, _) in CASES.items() for each in make(name)]
    return store_of(tmp_path_factory.mktemp("flaky"), *reports)


def test_only_a_failure_and_a_pass_on_unchanged_code_are_flaky(cases):
    found = {row[0]: row[1:] for row in cases.sql("SELECT family, flaky_runs, runs FROM flaky_tests").rows()}
    assert found == {name: counts for name, (_, counts) in CASES.items() if counts}


def test_flakiness_counts_a_failure_that_passed_on_a_rerun(cases):
    assert cases.sql("FROM flakiness", family="rerun").row(0) == (4, 1, 0.25)
    assert cases.sql("SELECT flaky_loops FROM sample_sizes", family="rerun").item() == 0.5


def test_flakiness_is_judged_as_of_the_end_of_the_period(cases):
    def flaky(family, **period):
        return cases.sql("SELECT flaky_runs, runs FROM flaky_tests", family=family, **period).rows()

    assert flaky("same_sources", until=at(0.5)) == []
    assert flaky("rerun", since=at(0.5), until=at(1.5)) == [(1, 1)]
    assert flaky("rerun", since=at(1.5)) == []


def test_a_test_that_playwright_repeats_is_flaky_within_the_run(tmp_path):
    results = {"a": "failed", "a again": "passed", "b": "failed", "b again": "failed", "c": "passed"}
    path = playwright_report(tmp_path, 0, {"cart.spec.ts": results}) / "results.json"
    path.write_text(path.read_text().replace(" again", ""))
    store = truegreen.open(tmp_path / "store.duckdb")
    store.ingest(path)
    assert store.sql("SELECT title, flaky_runs, runs FROM flaky_tests").rows() == [("a", 1, 1)]


def test_failures_on_unknown_code_are_counted(cases):
    assert reliability(cases, family="unknown_code").unknown_code_runs == 2
    assert reliability(cases, family="break_and_fix").unknown_code_runs == 0


def test_the_reports_of_one_run_count_once(tmp_path):
    def reports(minutes, families, red="", **tags):
        return [
            run(name, (minutes + n / 10) / 60, tests={"t": "failed" if name in red else "passed"}, **tags)
            for n, name in enumerate(families)
        ]

    store = store_of(
        tmp_path,
        *reports(0, "abc", red="ab"),
        *reports(1, "a"),
        *reports(2, "abc"),
        *reports(3, "bc", red="c"),
        *reports(600, "a", run="nightly"),
        *reports(700, "b", run="nightly"),
        *reports(900, "d"),
    )
    week = reliability(store)
    assert (week.runs, week.red_runs) == (6, 2)
    with store.reading() as database:
        weeks = reliability_trend(Periods.within(database, {}, UTC), [WEEK, WEEK.shifted(1)])
    assert weeks.select("runs", "red_share").rows() == [(6, 2 / 6), (0, None)]


@pytest.fixture(scope="module")
def branch(tmp_path_factory):
    return store_of(
        tmp_path_factory.mktemp("branch"),
        *series("unit", "PFFP", commit=["a", "b", "c", "d"], branch="main"),
        *series("e2e", "PF", first=10, commit=["e", "f"], branch="main"),
        *series("unit", "P", first=12, commit="g", branch="main"),
        *series("unit", "F", first=13, commit="x", branch="topic"),
        *series("e2e", "F", first=170, commit="h", branch="main"),
        *series("e2e", "P", first=340, commit="i", branch="main"),
    )


def test_another_suite_does_not_make_the_branch_green(branch):
    health = reliability(branch).branch
    assert (health.name, health.runs, health.red_runs) == ("main", 7, 3)
    assert health.times_to_green == [2 * HOUR]
    assert health.red_since == START + 11 * HOUR


def test_a_broken_test_keeps_its_beginning_until_it_passes(branch):
    columns = "family", "title", "failed_runs", "first_bad_commit", "last_good_commit"
    second, third = (reliability(branch, WEEK.shifted(n)) for n in (1, 2))
    assert second.broken_tests.select(columns).rows() == [("e2e", "t", 2, "f", "e")]
    assert third.broken_tests.is_empty()
    assert third.branch.times_to_green == [329 * HOUR]


def test_the_branch_filter_chooses_the_branch(branch):
    assert reliability(branch, branch="topic").broken_tests["first_bad_commit"].to_list() == ["x"]


def test_what_is_gone_is_not_broken_and_what_cannot_load_is(tmp_path):
    store = store_of(
        tmp_path,
        run("old", -400, tests={"t": "failed"}),
        attempt(spec(a=STRICT, b=TITLED), a="failed", b="failed"),
        attempt(spec(b=TITLED), b="failed"),
        run("load", 5, tests={}, errors=[{"message": "SyntaxError: Unexpected token"}]),
    )
    broken = reliability(store).broken_tests
    assert broken.select("family", "title").rows() == [("cart", "b"), ("load", None)]
    assert "SyntaxError" in broken["gist"][1]


def timings(change, runs=6):
    """Two weeks of daily runs of four files. `change` gives a test's result in the second."""
    return [
        run(
            family,
            24 * (day - 7 * before),
            tests={
                title: ms if before else change(family, title, ms, day)
                for title, ms in {"a": 400 + day, "b": 900 - day, "c": 1500, "tiny": 2}.items()
            }
            | ({} if before or family != "z" else {"added": 60_000}),
        )
        for before in (1, 0)
        for day in range(runs)
        for family in "wxyz"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("runs", [1, 6])
def test_slower_tests_and_files_are_told_from_noise(tmp_path, runs):
    def change(family, title, ms, day):
        if (family, title) == ("y", "b"):
            return "failed" if runs == 1 else ms * (20 if day == 5 else 1)
        return ms * {("w", "a"): 8, ("y", "tiny"): 20}.get((family, title), 1.8 if family == "x" else 1)

    slower = reliability(store_of(tmp_path, *timings(change, runs))).slower_tests
    expected = [("test", "w", "a"), ("file", "x", None)]
    assert slower.select("kind", "family", "title").rows() == expected[: 1 if runs == 1 else 2]
    assert slower["ratio"][0] == pytest.approx(8, rel=0.02)


def test_three_slow_runs_are_enough(tmp_path):
    reports = timings(
        lambda family, title, ms, day: ms * (8 if (family, title) == ("w", "a") and day > 2 else 1)
    )
    assert reliability(store_of(tmp_path, *reports)).slower_tests.select("title", "runs_now").rows() == [
        ("a", 3)
    ]


def test_a_slower_machine_blames_no_test(tmp_path):
    slower = reliability(store_of(tmp_path, *timings(lambda family, title, ms, day: 3 * ms))).slower_tests
    assert slower["kind"].to_list() == ["suite"]


@pytest.mark.parametrize(("error", "verdict"), [(REFUSED, "cannot tell"), (MISMATCH, "worse")])
def test_an_outage_that_a_rerun_made_good_is_no_worse_week(tmp_path, error, verdict):
    results = ((-168, "passed"), (0, "failed"), (1, "passed"))
    store = store_of(
        tmp_path, *(run(f"f{n}", hour, error=error, tests={"t": t}) for n in range(20) for hour, t in results)
    )
    with store.reading() as database:
        periods = Periods.within(database, {}, UTC)
        week = week_with_references(periods, WEEK, trend(periods, WEEK, 2))
    verdicts = {each.rate.name: each.verdict for each in compare({None: week})}
    assert verdicts["first_pass_rate"] == verdict
    assert verdicts["wasted_share"] != "worse"
