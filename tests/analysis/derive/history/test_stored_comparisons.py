"""Comparisons are stored, and are passed over where an edit has no bearing, with the same answers."""

from random import Random

import pytest
from histories import LOOSE, SPEC, STRICT, TITLED, attempt, spec, store_of, timed, write_lines

import truegreen
from truegreen.analysis.derive.history import rebuild, track_findings
from truegreen.analysis.derive.refresh import outdate
from truegreen.signatures.edits import diff as diff_module

RED = {"sums": "failed", "opens": "passed"}
GREEN = {"sums": "passed", "opens": "passed"}


def clicking(number, check=TITLED):
    return f"await page.click('#open-{number}');\n  {check}"


@pytest.fixture
def compared(monkeypatch):
    """The pairs of specs that are compared from here on."""
    pairs, diff = [], diff_module.diff_sources

    def recording(before, after, specs, **options):
        pairs.append((before[SPEC], after[SPEC]))
        return diff(before, after, specs, **options)

    monkeypatch.setattr(diff_module, "diff_sources", recording)
    return pairs


def history(store):
    with store.reading() as database:
        return {table: database.rows(f"FROM {table} ORDER BY ALL") for table in rebuild.HISTORY_TABLES}


def history_anew(store):
    with store.writing() as database:
        outdate(database)
    return history(store)


def test_one_more_attempt_of_an_episode_compares_only_its_own_sources(tmp_path, compared):
    # A lone surrogate, a return to earlier code, a weakening and a retarget must all come back whole.
    opens = [clicking(1), clicking(2), clicking(1), "await page.getByText('Leave').click();", clicking(3)]
    versions = [
        spec(sums=LOOSE if at else STRICT, opens=body, **{"\\ud800": TITLED}) for at, body in enumerate(opens)
    ]
    reports = timed([attempt(version, **RED) for version in versions])
    store = truegreen.open()
    store.ingest(write_lines(tmp_path / "old.jsonl", reports[:-1]))
    compared.clear()
    store.ingest(write_lines(tmp_path / "new.jsonl", reports[-1:]))
    assert {after for _, after in compared} == {versions[-1]}

    stepwise = history(store)
    assert stepwise["derived_findings"]
    assert stepwise == history_anew(store)
    assert {after for _, after in compared} == set(versions[1:])


def test_a_repair_of_another_test_is_not_compared_with_the_baseline_of_a_finding(tmp_path, compared):
    strict = spec(sums=STRICT, opens=clicking(0))
    weak = [spec(sums=LOOSE, opens=clicking(number)) for number in range(4)]
    moved = spec(sums=LOOSE, opens=clicking(3, f"{TITLED}\n  {STRICT}"))
    later = [attempt(version, **GREEN) for version in (weak[0], *weak, moved)]
    store = store_of(tmp_path, attempt(strict, **RED), *later)
    assert {after for before, after in compared if before == strict} == {weak[0], moved}
    assert store.findings()["undone_attempt_id"].to_list() == [store.attempts()["attempt_id"][-1]]


@pytest.mark.parametrize("seed", range(2))
def test_passing_over_edits_changes_no_finding(tmp_path, monkeypatch, seed):
    rng, bodies, reports = Random(seed), {"sums": [0, STRICT], "opens": [0, TITLED], "pays": [0, ""]}, []
    for _ in range(60):
        body = rng.choice(list(bodies.values()))
        if rng.random() < 0.6:
            body[0] += 1
        else:
            body[1] = rng.choice([STRICT, LOOSE, TITLED, "", "test.skip();"])
        source = spec(**{title: clicking(*body) for title, body in bodies.items()})
        statuses = {title: rng.choice(["passed"] * 4 + ["failed"]) for title in bodies}
        reports.append(attempt(source, **statuses))
    store = store_of(tmp_path, *reports)
    assert store.findings()["undone_attempt_id"].count()
    passing_over = history(store)
    monkeypatch.setattr(track_findings, "is_about_a_step", lambda _: False)
    assert passing_over == history_anew(store)


def test_forget_leaves_no_text_of_a_comparison(tmp_path):
    private = spec(sums="expect(await total(page)).toBe('Zq7Xw9Kp');", opens=TITLED)
    weak = spec(sums=LOOSE, opens=TITLED)
    store = store_of(tmp_path, attempt(private, run="old", **RED), attempt(weak, run="new", **GREEN))
    query = "SELECT count(*) FROM derived_comparisons WHERE contains(result, 'Zq7Xw9Kp')"
    assert store.sql(query).item() == 1
    store.forget(run="old")
    assert store.sql(query).item() == 0
    assert b"Zq7Xw9Kp" not in (tmp_path / "history.duckdb").read_bytes()
