"""One run counts once, however many reports it has."""

import json
from datetime import timedelta

import pytest
from histories import LOOSE, START, STRICT, TITLED, playwright_report, spec

import truegreen

ATTEMPTS = (
    "select attempt_id, family, started_at, status, retry, tests, executions from attempts order by all"
)


def ingested(tmp_path, *steps, name="store"):
    store = truegreen.open(tmp_path / f"{name}.duckdb")
    for step in steps:
        assert store.ingest(step).refused == []
    return store


def shard(folder, minute, which, files, **more):
    run = playwright_report(folder, minute, files, argv=[f"--shard={which}"], **more)
    report = json.loads((run / "results.json").read_text())
    current, total = map(int, which.split("/"))
    report["config"] |= {"shard": {"current": current, "total": total}, "fullyParallel": True}
    (run / "results.json").write_text(json.dumps(report))
    return run


def junit(path, second, lasted=5, classname="cart.spec.ts", **statuses):
    cases = "".join(
        f'<testcase name="{title}" classname="{classname}" time="0.2">'
        f"{'<failure>AssertionError: no</failure>' * (status == 'failed')}</testcase>"
        for title, status in statuses.items()
    )
    moment = (START + timedelta(seconds=second)).isoformat()
    path.write_text(f'<testsuite name="{classname}" timestamp="{moment}" time="{lasted}">{cases}</testsuite>')
    return path


def test_a_report_lacks_sources_only_if_its_whole_run_does(tmp_path):
    sources = {"cart.spec.ts": spec(adds=STRICT)}
    run = playwright_report(tmp_path, 0, {"cart.spec.ts": {"adds": "failed"}}, sources=sources)
    store = ingested(tmp_path, run)
    (other := tmp_path / "other").mkdir()
    junit(other / "same.xml", 0, adds="failed")
    junit(other / "later.xml", 3600, adds="passed")
    result = store.ingest(other)
    assert (result.read, result.without_sources) == (2, 1)


@pytest.mark.slow
def test_every_reporter_of_the_real_loops_adds_no_attempt_in_either_order(shared, tmp_path):
    rich, other = shared / "loops/playwright-json", shared / "loops/other-formats"
    alone = ingested(tmp_path, rich, name="alone")
    for name, steps in (("last", (other, rich)), ("first", (rich, other))):
        store = ingested(tmp_path, *steps, name=name)
        assert store.sql(ATTEMPTS).equals(alone.sql(ATTEMPTS))
        assert store.overview().equals(alone.overview())
        assert store.sql("select count(*) > 44, count(distinct run_id) from reports").row(0) == (True, 44)


def test_runs_in_different_formats_are_one_history_with_no_false_finding(shared, tmp_path):
    family = "search-filters"
    store = ingested(
        tmp_path,
        [
            shared / f"loops/playwright-json/{family}/attempt-00",
            shared / f"loops/other-formats/{family}/attempt-01/junit.xml",
            shared / f"loops/playwright-json/{family}/attempt-02",
        ],
    )
    assert store.attempts()["retry"].to_list() == [0, 1, 2]
    assert store.findings().filter(test="finds a product by keyword").is_empty()


def test_a_page_that_only_the_poorer_report_kept_still_grounds_the_failure(tmp_path):
    waited = "TimeoutError: locator.click: Timeout 500ms exceeded.\nCall log:\n"
    waited += "  - waiting for getByRole('button', { name: 'Buy' })"
    run = playwright_report(tmp_path, 0, {"cart.spec.ts": {"sums": "failed"}})
    report = json.loads((run / "results.json").read_text())
    report["suites"][0]["specs"][0]["tests"][0]["results"][0]["errors"] = [{"message": waited}]
    (run / "results.json").write_text(json.dumps(report))
    page = tmp_path / "other/test-results/cart-sums/error-context.md"
    page.parent.mkdir(parents=True)
    page.write_text('# Page snapshot\n\n```yaml\n- button "Pay"\n```\n')
    same_run = junit(tmp_path / "other/junit.xml", 0, sums="failed")
    attachment = "<system-out>[[ATTACHMENT|test-results/cart-sums/error-context.md]]</system-out>"
    same_run.write_text(same_run.read_text().replace("<failure>", f"{attachment}<failure>"))
    store = ingested(tmp_path, run, same_run)
    assert store.attempts().height == 1
    assert store.sql("select grounding from locator_failures").rows() == [("hallucinated",)]


def test_a_spec_under_another_machines_path_is_the_same_spec(tmp_path):
    places = ("/ci/7/tests/cart.spec.ts", "C:\\work\\tests\\cart.spec.ts")
    runs = [
        junit(tmp_path / f"{number}.xml", number * 60, classname=place, sums=status)
        for number, (place, status) in enumerate(zip(places, ("failed", "passed"), strict=True))
    ]
    store = ingested(tmp_path, runs)
    assert store.attempts()["retry"].to_list() == [0, 1]
    assert store.findings().is_empty()


def test_reruns_with_the_same_results_stay_apart(tmp_path):
    runs = [playwright_report(tmp_path, minute, {"cart.spec.ts": {"sums": "failed"}}) for minute in (0, 1)]
    same_run, later = (
        junit(tmp_path / "a.xml", 60, sums="failed"),
        junit(tmp_path / "b.xml", 70, sums="failed"),
    )
    again = junit(tmp_path / "c.xml", 71, sums="failed")
    assert ingested(tmp_path, [*runs, same_run, later, again]).attempts()["retry"].to_list() == [0, 1, 2, 3]


def test_reports_of_one_moment_that_disagree_are_two_runs(tmp_path):
    run = playwright_report(tmp_path, 0, {"cart.spec.ts": {"sums": "failed"}})
    store = ingested(tmp_path, [run, junit(tmp_path / "a.xml", 0, sums="passed")])
    assert store.attempts().height == 2
    store = ingested(tmp_path, name="branches")
    store.ingest(run, branch="main")
    store.ingest(junit(tmp_path / "b.xml", 0, sums="failed"), branch="fix")
    assert store.attempts().height == 2


def test_a_poorer_report_lends_the_tags_that_the_richer_lacks(tmp_path):
    store = ingested(tmp_path, playwright_report(tmp_path, 0, {"cart.spec.ts": {"sums": "failed"}}))
    store.ingest(junit(tmp_path / "a.xml", 0, sums="failed"), agent="healer")
    assert store.attempts().select("agent", "executions").rows() == [("healer", 1)]


@pytest.mark.parametrize("one_by_one", [False, True])
def test_shards_are_one_attempt_and_a_whole_set_is_no_filter(tmp_path, one_by_one):
    shards = [
        shard(tmp_path, 0, "2/2", {"cart.spec.ts": {"sums": "failed"}}),
        shard(tmp_path, 1, "1/2", {"cart.spec.ts": {"opens": "passed", "ships": "passed"}}),
        shard(tmp_path, 10, "1/2", {"cart.spec.ts": {"opens": "passed"}}),
        shard(tmp_path, 11, "2/2", {"cart.spec.ts": {"ships": "passed"}}),
    ]
    store = ingested(tmp_path, *(reversed(shards) if one_by_one else [shards]))
    assert store.attempts().select("status", "tests", "duration_ms").rows() == [
        ("failed", 3, 200),
        ("green", 2, 200),
    ]
    assert store.findings().select("kind", "test").rows() == [("test_missing", "sums")]
    assert ingested(tmp_path, shards[:3], name="unfinished").attempts()["status"][-1] == "partial"


def test_a_shard_that_is_run_again_is_a_new_attempt(tmp_path):
    starts = {0: "1/2", 1: "2/2", 9: "1/2", 30: "2/2", 31: "1/2"}
    store = ingested(
        tmp_path,
        [shard(tmp_path, at, which, {"cart.spec.ts": {which: "failed"}}) for at, which in starts.items()],
    )
    assert store.attempts()["tests"].to_list() == [2, 1, 2]


def test_an_edit_between_two_shards_keeps_them_apart(tmp_path):
    before, after = ({"cart.spec.ts": spec(sums=body, opens=TITLED)} for body in (STRICT, LOOSE))
    first = shard(tmp_path, 0, "1/2", {"cart.spec.ts": {"sums": "failed"}}, sources=before)
    second = shard(tmp_path, 1, "2/2", {"cart.spec.ts": {"opens": "passed"}}, sources=after)
    assert ingested(tmp_path, [first, second]).attempts().height == 2


def test_a_failing_spec_that_a_whole_set_of_shards_lacks_is_missing(tmp_path):
    passing = {"passes": "passed"}
    store = ingested(
        tmp_path,
        [
            shard(tmp_path, 0, "1/2", {"cart.spec.ts": {"sums": "failed"}, "home.spec.ts": passing}),
            shard(tmp_path, 1, "2/2", {"pay.spec.ts": passing}),
        ],
    )
    assert store.findings().is_empty()
    store.ingest(shard(tmp_path, 10, "1/2", {"home.spec.ts": passing}))
    assert store.findings().is_empty()
    store.ingest(shard(tmp_path, 11, "2/2", {"pay.spec.ts": passing}))
    assert store.findings().select("family", "kind").rows() == [("cart", "test_missing")]


def test_unmarked_shards_must_have_run_side_by_side(tmp_path):
    first = junit(tmp_path / "1.xml", 0, sums="failed")
    beside, after = junit(tmp_path / "2.xml", 2, opens="passed"), junit(tmp_path / "3.xml", 9, opens="passed")
    assert ingested(tmp_path, [first, beside], name="beside").attempts()["tests"].to_list() == [2]
    assert ingested(tmp_path, [first, after], name="after").attempts()["tests"].to_list() == [1, 1]


def test_shards_and_their_merged_report_are_one_attempt(tmp_path):
    shards = [
        shard(tmp_path, 0, "1/2", {"cart.spec.ts": {"sums": "failed"}}),
        shard(tmp_path, 1, "2/2", {"cart.spec.ts": {"opens": "passed"}}),
    ]
    merged = junit(tmp_path / "merged.xml", 0, lasted=61, sums="failed", opens="passed")
    assert ingested(tmp_path, merged, shards).attempts().select("tests", "executions").rows() == [(2, 2)]


@pytest.mark.parametrize(("minutes_apart", "has_sources"), [(30, [True]), (180, [False, False])])
def test_shards_share_their_folder_s_sources_only_if_they_are_one_run(tmp_path, minutes_apart, has_sources):
    (folder := tmp_path / "both").mkdir()
    (folder / "cart.spec.ts").write_text(spec(adds=STRICT, sums=STRICT))
    for minute, which, title in ((0, "1/2", "adds"), (minutes_apart, "2/2", "sums")):
        run = shard(tmp_path, minute, which, {"cart.spec.ts": {title: "passed"}})
        (run / "results.json").rename(folder / f"{title}.json")
    assert ingested(tmp_path, folder).attempts()["has_sources"].to_list() == has_sources


def test_a_shard_stays_apart_if_it_repeats_a_test_of_any_other(tmp_path):
    titles = ("adds", "sums", "clears", "adds")
    files = [junit(tmp_path / f"{n}.xml", n, **{title: "passed"}) for n, title in enumerate(titles)]
    assert ingested(tmp_path, files).sql("select tests from attempts order by position").rows() == [
        (3,),
        (1,),
    ]
