from datetime import timedelta

import pytest
from histories import LOOSE, NO_CODE, START, STRICT, attempt, spec, store_of

import truegreen
from truegreen.analysis.weekly.week_data import read_week_data
from truegreen.sample_corpus import PAPER


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    store = truegreen.open(tmp_path_factory.mktemp("paper") / "paper.duckdb")
    store.ingest(PAPER)
    return store


def in_week(number, *reports):
    """The reports, a second apart, in that week of 2026."""
    start = START + timedelta(weeks=number - 10)
    return [
        report | {"started_at": (start + timedelta(seconds=n)).isoformat()}
        for n, report in enumerate(reports)
    ]


def families(passing, failing=0, **fields):
    statuses = ["passed"] * passing + ["failed"] * failing
    return [
        attempt(family=f"f{n}", file=f"f{n}.spec.ts", sums=each, **fields) for n, each in enumerate(statuses)
    ]


def week_data(store, week=None, tz="UTC", **filters):
    with store.reading() as database:
        return read_week_data(database, week, tz, filters)


def verdict(found, rate, reference="last week", subject=None):
    wanted = (rate, reference, subject)
    return next(c.verdict for c in found.comparisons if (c.rate.name, c.reference, c.subject) == wanted)


@pytest.mark.parametrize("filters", [{}, {"agent": "grid-agent"}])
def test_each_week_has_the_figures_of_its_summary(paper, filters):
    weeks = paper.weeks(last=3, **filters)
    days = [("2026-04-20", "2026-04-26"), ("2026-04-27", "2026-05-03"), ("2026-05-04", "2026-05-10")]
    assert weeks["week"].to_list() == ["2026-W17", "2026-W18", "2026-W19"]
    for row, (since, until) in zip(weeks.to_dicts(), days, strict=True):
        summary = paper.overview(since=since, until=until, **filters).row(0, named=True)
        assert {name: row[name] for name in summary} == summary


@pytest.mark.slow
def test_the_collapse_is_a_regression_and_two_families_are_too_few(paper):
    found = week_data(paper)
    assert (found.week.name, found.now["no_artifact"], found.now["attempts"]) == ("2026-W19", 113, 114)
    assert verdict(found, "no_artifact_rate", "baseline") == "worse"
    assert verdict(found, "repair_convergence") == "too few to tell"
    assert found.groups["model"]["coder-3.0-preview"].now["no_artifact"] == 113
    assert found.regressed_phases["phase"].to_list() == ["Phase 4"]


def test_an_episode_is_judged_against_its_beginning_in_the_week_before(tmp_path):
    store = store_of(
        tmp_path,
        *in_week(10, attempt(spec(sums=STRICT), sums="failed")),
        *in_week(11, attempt(spec(sums=LOOSE), sums="passed")),
    )
    found = week_data(store)
    assert [found.now[name] for name in ("attempts", "false_greens", "first_pass")] == [1, 1, 0]
    assert found.findings["kind"].to_list() == ["assertion_weakened"]


def test_the_zone_decides_the_week_and_empty_weeks_keep_their_row(tmp_path):
    store = store_of(
        tmp_path,
        attempt(sums="passed", started_at="2026-12-20T12:00:00Z"),
        attempt(sums="passed", started_at="2027-01-03T23:30:00Z"),
    )
    weeks = store.weeks()
    assert weeks.select("week", "attempts").rows() == [("2026-W51", 1), ("2026-W52", 0), ("2026-W53", 1)]
    assert weeks["repair_convergence_ci_low"].to_list() == pytest.approx([0.2065, None, 0.2065], abs=1e-4)
    assert weeks["cost_usd"].null_count() == 3
    assert store.weeks(tz="Europe/Berlin", last=1)["week"].item() == "2027-W01"
    assert store.weeks(since="2027-01-01")["week"].to_list() == ["2026-W53"]
    assert store.weeks("2026-W51", since="2027-01-01")["attempts"].to_list() == [0]
    assert store.weeks(agent="nobody").columns == weeks.columns


@pytest.mark.slow
def test_a_fall_is_traced_to_its_agent_and_its_families(tmp_path):
    steady = [report | {"family": f"g{n}"} for n, report in enumerate(families(12, agent="steady"))]
    store = store_of(
        tmp_path,
        *in_week(10, *families(30, agent="healer"), *steady),
        *in_week(11, *families(10, 20, agent="healer"), *steady),
    )
    found = week_data(store)
    assert verdict(found, "repair_convergence") == "worse"
    assert verdict(found, "repair_convergence", subject=("agent", "healer")) == "worse"
    assert verdict(found, "repair_convergence", subject=("agent", "steady")) == "no clear change"
    assert found.slipped.height == 20


def test_one_stuck_loop_is_one_piece_of_evidence(tmp_path):
    stuck = [attempt(family="stuck", errors=[NO_CODE])] * 60
    found = week_data(store_of(tmp_path, *in_week(10, *families(20)), *in_week(11, *families(20), *stuck)))
    assert found.now["no_artifact_rate"] == 0.75
    assert found.now["effective_attempts"] == pytest.approx(80**2 / (60**2 + 20))
    assert verdict(found, "no_artifact_rate") == "too few to tell"


def test_unverified_repairs_are_not_called_a_change_in_strictness(tmp_path):
    store = store_of(tmp_path, *in_week(10, *families(20)), *in_week(11, *families(0, 20), *families(20)))
    found = week_data(store)
    assert verdict(found, "strict_convergence") == "cannot tell"
    assert verdict(found, "first_pass_rate") == "worse"


@pytest.mark.slow
def test_the_baseline_pools_four_weeks_and_counts_a_family_once(tmp_path):
    weeks = (report for week in (10, 11, 12, 14, 15) for report in in_week(week, *families(3)))
    baseline = week_data(store_of(tmp_path, *weeks)).overall.baseline
    assert [baseline[name] for name in ("weeks", "families", "effective_families")] == [3, 9, 3]
    assert baseline["cost_usd"] is None


@pytest.mark.slow
def test_clusters_come_and_go_across_an_empty_week(tmp_path):
    def failing(*names):
        return [attempt(family=name, sums="failed", error=f"Error: {name} broke") for name in names]

    store = store_of(
        tmp_path,
        *in_week(10, *failing("returning")),
        *in_week(11, *failing("ongoing", "vanished")),
        *in_week(13, *failing("ongoing", "returning", "new")),
    )
    found = week_data(store)
    assert (found.last, found.previous.name) == (None, "2026-W11")
    assert sorted(found.clusters.select("change", "families", "ran").rows()) == [
        (name, [name], name != "vanished") for name in ("new", "ongoing", "returning", "vanished")
    ]


@pytest.mark.slow
def test_repairs_still_under_way_do_not_make_the_latest_week_worse(tmp_path):
    store = store_of(
        tmp_path, *in_week(10, *families(20, 20)), *in_week(11, *families(40), *families(20, 20))
    )
    found = week_data(store)
    assert (found.last["converged"], found.now["converged"]) == (20, 20)
    assert verdict(found, "repair_convergence") == "no clear change"
