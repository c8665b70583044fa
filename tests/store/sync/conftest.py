import os
import shutil

import pytest
from agent_log_samples import CHEAT, GREEN, run, write_log
from heal_samples import DATASET, event, lines, scenario, votes
from histories import LOOSE, STRICT, attempt, playwright_report, spec, timed, write_lines
from repositories import commit, git

import truegreen


@pytest.fixture(autouse=True)
def _no_cloud_settings(monkeypatch):
    """No test may pick up the developer's credentials, endpoints or proxies."""
    for name in list(os.environ):
        if name.upper().startswith(("AWS_", "GOOGLE_", "AZURE_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def _every_kind(tmp_path_factory):
    folder, repo = tmp_path_factory.mktemp("inputs"), tmp_path_factory.mktemp("repo")
    loop = [
        attempt(spec(sums=body), sums=status, family="pay", run="loop", file="pay.spec.ts")
        | {"heals": [{"old_locator": f"#{status}", "new_locator": "#b"}]}
        for body, status in [(STRICT, "failed"), (LOOSE, "passed")]
    ]
    write_lines(folder / "loop.jsonl", timed(loop))
    specs = {"menu.spec.ts": {"opens": "failed"}, "login.spec.ts": {"enters": "failed"}}
    sources = {"menu.spec.ts": spec(opens=STRICT), "login.spec.ts": spec(enters="await enter('LEAKED');")}
    for minute in (5, 3000):
        playwright_report(folder / f"run{minute}", minute, specs, sources=sources)
    write_log(folder / "session.jsonl", [*CHEAT, run(GREEN, "pytest tests/test_user.py")])
    (folder / "heals.jsonl").write_text(lines(event()))
    (folder / "votes.json").write_text(votes(scenario()))
    (folder / "dataset.json").write_text(DATASET)
    (folder / "scores.csv").write_text(
        "agent,flow,failure_class,rerun,outcome\na,cart,drift,1,not recovered\n"
    )
    git(repo, "init")
    for body in (STRICT, LOOSE):
        commit(repo, {"cart.spec.ts": spec(sums=body)})
    store = truegreen.open(tmp_path_factory.mktemp("store") / "store.duckdb")
    assert store.ingest(folder).refused == []
    store.scan(repo=repo)
    store.review(
        store.findings(family="pay")["finding_id"][0], decision="rejected", reason="no", reviewer="qa"
    )
    return store


@pytest.fixture
def every_kind(_every_kind):
    """A store with reports, an agent's log, heals, a score sheet, commits and a review."""
    return truegreen.open(shutil.copy(_every_kind.path, "every-kind.duckdb"))
