import json

import polars as pl
import pytest
from histories import attempt, store_of

import truegreen
from truegreen.core.errors import UsageError
from truegreen.sample_corpus import HEALS

FAILED = "failed"


def scenario(name, outcome, score, **votes):
    """A vote is a candidate, None for a decline, or FAILED."""
    removed = outcome in ("CorrectDecline", "FalseHealOnRemoved")
    healed = outcome in ("CorrectHeal", "FalseHeal", "FalseHealOnRemoved")
    return {
        "ScenarioId": name,
        "MutationKind": "RemovedElement" if removed else "CompoundDrift",
        "Outcome": outcome,
        "ProviderVotes": {who: None if vote == FAILED else vote for who, vote in votes.items()},
        "ProviderMessages": {who: "failed: 429" if vote == FAILED else "ok" for who, vote in votes.items()},
        "AgreedProviders": [who for who, vote in votes.items() if healed and vote == "c0"],
        "Score": score,
    }


def benchmark(folder, **runs):
    store = truegreen.open(folder / "heals.duckdb")
    for run, scenarios in runs.items():
        (path := folder / f"{run}.json").write_text(json.dumps(scenarios))
        assert store.ingest(path, run=run).refused == []
    return store


def tiers(store, **filters):
    return store.heal_tiers(**filters).select("tier", "scenarios", "correct", "false_heals", "missed").rows()


def test_the_sample_corpus_gives_both_tables_of_the_study(tmp_path):
    store = truegreen.open(tmp_path / "corpus.duckdb")
    store.ingest(HEALS)
    assert tiers(store) == [
        ("RenamedAutomationId", 42, 40, 0, 2),
        ("NameDrift", 25, 23, 0, 2),
        ("PositionShift", 42, 34, 0, 8),
        ("CompoundDrift", 25, 6, 2, 17),
        ("RemovedElement", 42, 25, 17, 0),
    ]
    assert store.heal_consensus().select("element", "usable", "unanimous", "unanimous_correct").rows() == [
        ("survived", 55, 52, 52),
        ("removed", 78, 34, 0),
    ]
    totals = store.sql("FROM heal_totals").row(0, named=True)
    assert (totals["precision"], totals["recall"], totals["review_rate"]) == (103 / 122, 103 / 134, 54 / 176)
    assert (totals["false_heals_per_accepted"], totals["false_heals_per_removed"]) == (19 / 122, 17 / 42)
    assert store.sql("SELECT separable FROM heal_overlap").item() is False


def test_voted_and_unvoted_scenarios_count_unless_a_baseline_holds_them(tmp_path):
    live = [scenario("a", "FalseHeal", 0.8, x="c0", y="c0"), scenario("b", "MissedHeal", 0.6)]
    again = [scenario("b", "CorrectHeal", 0.6, x="c0", y="c0")]
    assert tiers(benchmark(tmp_path, live=live, again=again)) == [("CompoundDrift", 3, 1, 1, 1)]

    store = benchmark(tmp_path, baseline=[scenario("a", "CorrectHeal", 0.8)])
    assert tiers(store) == [("CompoundDrift", 3, 2, 0, 1)]
    assert store.sql("SELECT set_aside FROM heal_totals").item() == 1
    assert tiers(store, run="live") == [("CompoundDrift", 2, 0, 1, 1)]
    assert store.heal_consensus()["usable"].to_list() == [2]


def test_the_sweep_only_ever_declines_more(tmp_path):
    run = [
        scenario("a", "CorrectHeal", 0.9),
        scenario("b", "CorrectHeal", 0.7),
        scenario("ambiguous", "MissedHeal", 0.95),
        scenario("c", "FalseHealOnRemoved", 0.655),
        scenario("d", "FalseHealOnRemoved", 0.8),
        scenario("e", "CorrectDecline", 0.3),
    ]
    store = benchmark(tmp_path, run=run)
    columns = ("threshold", "known", "correct_heals", "false_heals", "recall", "precision")
    at = {threshold: tuple(rest) for threshold, *rest in store.heal_sweep().select(columns).rows()}
    assert at[0.65] == (False, None, None, None, None)
    assert at[0.655] == (True, 2, 2, 2 / 3, 0.5)
    assert at[0.7] == (True, 2, 1, 2 / 3, 2 / 3)
    assert at[0.81] == (True, 1, 0, 1 / 3, 1)
    assert at[0.91] == (True, 0, 0, 0, None)
    unbeaten = store.heal_sweep().filter("unbeaten")
    assert [round(step * 100) for step in unbeaten["threshold"]] == [*range(66, 71), *range(81, 91)]
    # Wilson's intervals for 1 of 3 and for 0 of 3.
    ends = ("recall_low", "recall_high", "false_heals_per_removed_low", "false_heals_per_removed_high")
    assert unbeaten.select(ends).row(-1) == pytest.approx((0.0615, 0.7923, 0, 0.5615), abs=1e-4)
    overlap = (
        "SELECT separable, surviving_in_overlap, removed_in_overlap, correct_above_false FROM heal_overlap"
    )
    assert store.sql(overlap).row(0) == (False, 1, 1, 1)


def test_equal_scores_do_not_separate_and_one_kind_alone_cannot_tell(tmp_path):
    kept, gone = scenario("a", "CorrectHeal", 0.8), scenario("b", "FalseHealOnRemoved", 0.8)
    query = "SELECT separable FROM heal_overlap"
    assert benchmark(tmp_path, kept=[kept]).sql(query).item() is None
    assert benchmark(tmp_path, low=[scenario("c", "CorrectDecline", 0.79)]).sql(query).item() is True
    assert benchmark(tmp_path, gone=[gone]).sql(query).item() is False


def test_a_failure_is_no_decline_and_a_majority_is_not_unanimous(tmp_path):
    run = [
        scenario("failure", "CorrectHeal", 0.8, x="c0", y="c0", z=FAILED),
        scenario("decline", "CorrectHeal", 0.8, x="c0", y="c0", z=None),
        scenario("majority", "CorrectHeal", 0.8, x="c0", y="c0", z="c1"),
        scenario("overruled", "MissedHeal", 0.8, x="c1", y="c1"),
        scenario("alone", "CorrectDecline", 0.8, x="c0", y=FAILED, z=FAILED),
        scenario("nobody", "CorrectDecline", 0.8, x=None, y=None, z=FAILED),
        scenario("decoy", "FalseHealOnRemoved", 0.8, x="c0", y="c0", z="c0"),
    ]
    store = benchmark(tmp_path, run=run)
    assert store.heal_consensus().drop("unanimous_rate").rows() == [
        # asked, usable, unanimous, of which right and wrong, scattered, partial, all declined
        ("survived", 4, 4, 2, 1, 0, 1, 1, 0),
        ("removed", 3, 2, 1, 0, 1, 0, 0, 1),
    ]
    assert store.heal_consensus(by="pool").select("element", "pool_size", "usable").rows() == [
        ("survived", 2, 1),
        ("survived", 3, 3),
        ("removed", 3, 2),
    ]
    providers = store.heal_consensus(by="provider").filter(pl.col("provider") != "y")
    assert providers.select("failed", "declined", "correct", "wrong_picks", "unknown_picks").rows() == [
        (0, 0, 3, 0, 1),
        (1, 1, 0, 1, 0),
        (0, 1, 1, 2, 0),
        (2, 0, 0, 1, 0),
    ]
    with pytest.raises(UsageError, match="provider or pool"):
        store.heal_consensus(by="model")


def heal(key, **fields):
    sound = {"verified": True, "score": 0.9, "runner_up_score": 0.8, "threshold": 0.8}
    return {"locator_key": key, "old_locator": "#a", "new_locator": "#b", **sound, **fields}


def test_the_queue_has_the_worst_first_and_reviews_give_a_rate(tmp_path):
    heals = [
        heal("sound", old_name="Sign in", new_name="Log in", old_role="button", new_role="Button"),
        heal("unrecorded", verified=None),
        heal("thin", runner_up_score=0.87),
        heal("role", old_role="button", new_role="link", verified=False),
        heal("name", old_name="Invoices", new_name="Help"),
        heal("action", old_name="Submit", new_name="Cancel"),
        heal("by locator", old_locator="#save", new_locator="#delete", score=0.95),
        heal("declined", old_name="Submit", new_name="Cancel", accepted=False),
    ]
    store = store_of(tmp_path, attempt(heals=heals))
    queue = store.heal_queue()
    assert queue["locator_key"].to_list() == ["action", "by locator", "role", "name", "thin", "unrecorded"]
    assert queue["reasons"][2].to_list() == [
        "the role changed from button to link",
        "accepted without a verified retry",
    ]
    totals = (
        'SELECT accepted, correct_heals, "unknown", suspects, false_heals_per_judged FROM heal_production'
    )
    assert store.sql(totals).row(0) == (7, 0, 7, 6, None)
    assert store.heal_tiers().is_empty()

    store.review_heals(queue["heal_id"][0][:10], correct=False, reason="Submit is gone")
    store.review_heals(queue["heal_id"][4][:10], correct=True, reason="It only moved")
    assert store.sql(totals).row(0) == (7, 1, 5, 4, 0.5)


def test_a_native_benchmark_needs_no_score_and_a_correct_pick_shows_survival(tmp_path):
    pick = {"old_locator": "#a", "new_locator": "#b", "tier": "Moved"}
    heals = [pick | {"correct": True}, {"old_locator": "#c", "tier": "Moved", "element": "survived"}]
    store = store_of(tmp_path, attempt(heals=heals))
    assert store.heal_tiers().select("correct", "missed", "recall").rows() == [(1, 1, 0.5)]
    report = store.heal_report()
    assert report.charts == {}
    assert "no threshold to sweep" in report.save(tmp_path / "heals.md").read_text(encoding="utf-8")
