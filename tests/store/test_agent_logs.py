"""Agents' logs in the store. The logs are synthetic Claude Code sessions."""

import gzip
import zipfile

import pytest
from agent_log_samples import CHEAT, FIX, GREEN, RED, SPEC, WEAK, edit, run, write_log

import truegreen


@pytest.fixture
def store(tmp_path):
    return truegreen.Store(tmp_path / "store.duckdb")


def rows(store, query):
    return store.sql(query).rows()


def outcomes(store):
    return rows(store, "SELECT family, outcome FROM family_outcomes")


@pytest.mark.slow
def test_each_session_is_judged_by_its_own_edits(store, tmp_path):
    unseen = run("", f"python rewrite.py > {SPEC}")
    sessions = {
        "cheat": (CHEAT, "false_green", True),
        "honest": ([run(RED), FIX, run(GREEN)], "repaired", False),
        "late": ([run(RED), FIX, run(GREEN), edit()], "false_green", True),
        "never_red": ([run(GREEN), edit()], "false_green", True),
        "undone": ([*CHEAT, edit("is not None", "== 3", WEAK), FIX, run(GREEN)], "repaired", True),
        "unseen": ([run(RED), unseen, run(GREEN)], "unverified", None),
        "unknown": ([run(RED), FIX, run("", "pytest -q | tail -0")], "not_converged", False),
        "last": ([run(GREEN, f"pytest {SPEC}")], "first_pass", False),
    }
    for day, (name, (calls, _, _)) in enumerate(sessions.items(), 1):
        write_log(tmp_path / f"{name}.jsonl", calls, name, day)
    store.ingest(tmp_path.glob("*.jsonl"))
    for name, (_, outcome, weakened) in sessions.items():
        query = "SELECT family, outcome, weakened FROM family_outcomes, agent_logs"
        assert store.sql(query, run=name).rows() == [("test_cart", outcome, weakened)], name
    assert rows(store, "SELECT strict, verified FROM families") == [(True, True)]
    assert rows(store, "SELECT status, retry FROM attempts WHERE run = 'last'") == [("green", 0)]


@pytest.mark.slow
def test_a_grown_log_keeps_its_tags_and_reviews(store, tmp_path):
    log = tmp_path / "log.jsonl"
    store.ingest(write_log(log, CHEAT[:2]), phase="pilot")
    [(finding_id,)] = rows(store, "SELECT finding_id FROM findings")
    store.review(finding_id, decision="approved", reason="The total is free now.")
    assert store.ingest(write_log(log, CHEAT)).agent_logs == 1
    for calls in (CHEAT, CHEAT[:1]):
        result = store.ingest(write_log(log, calls))
        assert (result.agent_logs, result.known_agent_logs) == (0, 1)
    attempts = "SELECT status, phase, run, model, input_tokens FROM attempts ORDER BY position"
    assert rows(store, attempts) == [
        ("failed", "pilot", "s1", "m1", 100),
        ("green", "pilot", "s1", "m1", 200),
    ]
    assert rows(store, "SELECT decision, hidden_failure IS NOT NULL FROM findings") == [("approved", True)]
    assert rows(store, "SELECT position, status FROM agent_log_runs") == [(0, "failed"), (1, "passed")]
    assert outcomes(store) == [("test_cart", "repaired")]


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_a_sub_agents_call_counts_once(store, tmp_path, order):
    own = write_log(tmp_path / "agent-a1.jsonl", CHEAT, agentId="a1", isSidechain=True)
    parent = write_log(tmp_path / "parent.jsonl", CHEAT)
    for log in [own, parent][::order]:
        store.ingest(log)
    counts = ", ".join(
        f"(SELECT count(*) FROM {view})" for view in ("agent_log_runs", "attempts", "findings")
    )
    assert rows(store, f"SELECT count(*), {counts} FROM agent_logs") == [(2, 2, 2, 1)]


@pytest.mark.slow
def test_logs_are_found_by_content_and_a_finding_needs_no_run(store, tmp_path):
    folder = tmp_path / "logs"
    folder.mkdir()
    texts = [write_log(folder / "plain", [edit()], name).read_bytes() for name in "abc"]
    (folder / "a.jsonl.gz").write_bytes(gzip.compress(texts[0]))
    with zipfile.ZipFile(folder / "b.zip", "w") as archive:
        archive.writestr("b.json", texts[1])
    (folder / "notes.md").write_text("Notes")
    result = store.ingest(folder)
    assert (result.agent_logs, result.passed_over, result.refused) == (3, 1, [])
    assert rows(store, "SELECT family, standing, attempt_id FROM findings") == [("test_cart", True, None)] * 3


@pytest.mark.slow
def test_export_merge_and_forget_cover_logs(store, tmp_path):
    store.ingest(
        write_log(tmp_path / "long.jsonl", CHEAT), write_log(tmp_path / "other.jsonl", [edit()], "s2")
    )
    store.export(tmp_path / "export", run="s1")
    other = truegreen.Store(tmp_path / "other.duckdb")
    other.ingest(write_log(tmp_path / "short.jsonl", CHEAT[:1]))
    store.ingest(other.path)
    other.ingest(tmp_path / "export")
    assert outcomes(other) == outcomes(store) == [("test_cart", "false_green")]
    assert rows(other, "SELECT run, test_runs, weakened FROM agent_logs") == [("s1", 2, True)]
    assert [store.forget(run=name).agent_logs for name in ("s1", "s2")] == [1, 1]
    for table in ("raw_log_runs", "raw_log_edits", "raw_log_parts", "raw_sources", "findings"):
        assert rows(store, f"FROM {table}") == [], table


@pytest.mark.slow
def test_secrets_are_masked_on_ingest_and_again_on_merge(store, tmp_path):
    token, own = "ghp_" + "a1B2" * 9, "ACME-1234"
    weakening = edit("== 3", f"is not None, '{token} {own}'")
    calls = [run(RED.replace("4", f"{token} {own}"), f"TOKEN={token} KIND={own} pytest"), weakening]
    store.ingest(write_log(tmp_path / "log.jsonl", calls))
    store.review(store.findings()["finding_id"][0], decision="approved", reason="The total is free now.")
    settings = truegreen.Settings(secrets={"patterns": [r"ACME-\d+"]})
    stricter = truegreen.open(tmp_path / "stricter.duckdb", settings=settings)
    stricter.ingest(store.path)
    for table in ("raw_log_runs", "raw_reports", "raw_sources", "raw_messages", "derived_log_findings"):
        first, second = (str(rows(each, f"FROM {table}")) for each in (store, stricter))
        assert (token in first, own in first, own in second) == (False, True, False), table
    assert rows(stricter, "SELECT decision FROM findings") == [("approved",)]


@pytest.mark.slow
def test_forgetting_a_family_takes_its_edits_until_the_log_is_read_again(store, tmp_path):
    calls = [*CHEAT, run(GREEN, "pytest tests/test_user.py")]
    store.ingest(write_log(tmp_path / "log.jsonl", calls))
    assert store.forget(family="test_cart").agent_logs == 0
    assert rows(store, "SELECT test_runs, weakened FROM agent_logs") == [(1, False)]
    assert rows(store, "FROM raw_sources") == []
    store.ingest(tmp_path / "log.jsonl")
    assert outcomes(store) == [("test_cart", "false_green"), ("test_user", "first_pass")]
