"""Reports that arrive a few at a time give just what deriving everything at once gives."""

from random import Random

import pytest
from histories import LOOSE, MISMATCH, NO_CODE, STRICT, TITLED, attempt, spec, timed, write_lines

import truegreen
from truegreen.analysis.derive.history import rebuild, walk_jobs
from truegreen.analysis.derive.refresh import outdate

INVENTED = "TypeError: cart.teleport is not a function"


def any_attempt(rng):
    tags = {
        "family": rng.choice(["cart", "cart", "basket", "pay"]),
        "branch": rng.choice(["main", "main", "main", None, "fix"]),
        "agent": rng.choice([None, None, "healer", "fixer"]),
    }
    if rng.random() < 0.08:
        return attempt(errors=[NO_CODE], **tags)
    bodies = {"sums": rng.choice([STRICT] * 5 + [LOOSE]), "opens": TITLED}
    if rng.random() < 0.08:
        del bodies["opens"]
    statuses = {title: rng.choice(["passed"] * 7 + ["failed"] * 2 + ["skipped"]) for title in bodies}
    source = spec(**bodies) if rng.random() < 0.85 else None
    return attempt(source, error=rng.choice([MISMATCH, INVENTED]), **statuses, **tags)


def derived(store):
    with store.reading() as database:
        return {table: database.rows(f"FROM {table} ORDER BY ALL") for table in rebuild.HISTORY_TABLES}


def derived_anew(store):
    with store.writing() as database:
        outdate(database)
    return derived(store)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_any_order_of_arrival_gives_the_same_history(tmp_path, seed):
    rng = Random(seed)
    reports = timed([any_attempt(rng) for _ in range(120)])
    out_of_order = [
        report for _, report in sorted((n + rng.expovariate(0.3), r) for n, r in enumerate(reports))
    ]
    store = truegreen.open(settings=truegreen.Settings(aliases={"basket": "cart"}))
    for start in range(0, len(out_of_order), 8):
        store.ingest(write_lines(tmp_path / f"{start}.jsonl", out_of_order[start : start + 8]))
    stepwise = derived(store)
    assert all(stepwise[table] for table in ("derived_findings", "derived_edits", "derived_inventions"))
    assert stepwise == derived_anew(store)


def test_one_more_report_walks_only_what_follows_the_last_settled_attempt(tmp_path, monkeypatch):
    reports = timed([attempt(sums=status) for status in ["failed", "passed"] * 20 + ["failed", "failed"]])
    store = truegreen.open()
    store.ingest(write_lines(tmp_path / "old.jsonl", reports[:-1]))
    written = []
    rows = walk_jobs.attempt_rows
    monkeypatch.setattr(walk_jobs, "attempt_rows", lambda each: written.extend(each) or rows(each))
    store.ingest(write_lines(tmp_path / "new.jsonl", reports[-1:]))
    assert [(each.position, each.retry) for each in written] == [(40, 0), (41, 1)]
