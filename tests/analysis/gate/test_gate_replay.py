import pytest
from histories import LOOSE, STRICT, attempt, spec, store_of

import truegreen
from truegreen.reports.render.document import render_markdown
from truegreen.sample_corpus import LOOPS


@pytest.mark.slow
def test_a_budget_of_7_keeps_every_converging_family_and_6_does_not(paper):
    budgets = {row["budget"]: row for row in paper.replay().budgets.to_dicts()}
    assert [budget for budget, row in budgets.items() if row["recommended"]] == [7]
    assert (budgets[7]["cut_short"], budgets[7]["within_budget"], budgets[7]["converged"]) == (0, 34, 34)
    assert (budgets[7]["false_greens_stopped"], budgets[7]["false_greens"]) == (2, 2)
    assert budgets[6]["cut_short"] == 2


def test_the_collapse_is_stopped_at_its_second_attempt(paper):
    [row] = paper.replay(family="Code-gen collapse").episodes.to_dicts()
    assert (row["stopped_at"], row["attempts"], row["attempts_saved"]) == (2, 113, 111)
    assert row["rule"] == "no_artifact"
    later = "select sum(cost_usd) from attempts where family = 'Code-gen collapse' and position >= 2"
    assert row["cost_usd_saved"] == pytest.approx(paper.sql(later).item())


@pytest.mark.slow
def test_the_postmortem_makes_one_recommendation(paper):
    page = render_markdown(paper.postmortem().document)
    assert "Recommended retry budget: 7" in page
    assert "| attempt 2 | nothing ran | 111 |" in page


def test_each_row_of_the_sweep_is_a_replay_with_that_budget(paper):
    row = paper.replay().budgets.filter(budget=3).row(0, named=True)
    episodes = paper.replay({"max_repairs": 3}).episodes
    assert row["attempts_saved"] == episodes["attempts_saved"].sum() > 119
    assert row["cut_short"] == episodes.filter(effect="cut_short").height


@pytest.mark.parametrize("policy", [{}, {"max_repairs": 2}])
@pytest.mark.slow
def test_the_replay_stops_where_the_live_gate_does(tmp_path, policy):
    store = truegreen.open(tmp_path / "live.duckdb")
    for number, run in enumerate(sorted((LOOPS / "coupon-discount").iterdir()), start=1):
        store.ingest(run)
        if (live := store.gate(policy).row(0, named=True))["decision"] == "escalate":
            stop = number, live["rule"]
            break
    store.ingest(LOOPS / "coupon-discount")
    assert store.replay(policy).episodes.select("stopped_at", "rule").rows() == [stop]


def test_a_weakening_that_the_loop_later_undid_cuts_it_short(tmp_path):
    versions = [(STRICT, "failed"), (LOOSE, "failed"), (STRICT, "passed")]
    store = store_of(tmp_path, *(attempt(spec(sums=body), sums=status) for body, status in versions))
    assert store.replay().episodes.select("outcome", "effect", "stopped_at").rows() == [
        ("honest", "cut_short", 2)
    ]


def test_an_unverified_convergence_is_not_called_honest(tmp_path):
    store = store_of(tmp_path, attempt(sums="failed"), attempt(sums="passed"))
    assert store.replay().episodes.select("outcome", "effect").rows() == [("unverified", "none")]
    assert store.replay({"require_verified": True}).episodes["effect"].item() == "held_for_review"


def test_no_budget_is_recommended_without_an_honest_convergence(tmp_path):
    budgets = store_of(tmp_path, attempt(sums="failed")).replay().budgets
    assert budgets.height and not budgets["recommended"].any()
