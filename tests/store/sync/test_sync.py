"""Sharing a history through a folder."""

import hashlib
import shutil
from pathlib import Path

import polars as pl
import pytest
from exchanges import all_views, column, contents
from heal_samples import scenario, votes
from histories import LOOSE, STRICT, attempt, playwright_report, spec, timed
from processes import run
from shared_history import HUB, files, machine, packs, pushed, report, runs

import truegreen
from truegreen.core.errors import UsageError
from truegreen.store.exchange.tables import EXPORTED_TABLES
from truegreen.store.sync import packs as pack_files
from truegreen.store.sync import remote, storage, sync

pytestmark = pytest.mark.slow

LOOP = timed(
    [attempt(spec(sums=body), sums=status) for body, status in [(STRICT, "failed"), (LOOSE, "passed")]]
)


@pytest.fixture
def reads(monkeypatch):
    """The name and length of each read from the folder."""
    seen, read = [], storage.Folder.read
    monkeypatch.setattr(
        storage.Folder, "read", lambda self, *at: seen.append((at[0], at[2] - at[1])) or read(self, *at)
    )
    return seen


def test_every_kind_travels_once_and_gives_the_views_of_one_store(every_kind, reads):
    one, other = machine("one", LOOP[0]), every_kind
    whole = truegreen.open(shutil.copy(other.path, "whole.duckdb"))
    whole.ingest("one.jsonl")
    assert one.sync(HUB).pushed == {"report": 1}
    result = other.sync(HUB)
    assert result.pulled == {"report": 1}
    assert list(result.pushed) == [
        *("agent log", "commit", "heal", "heal recipe", "report", "review decision", "score sheet")
    ]
    assert one.sync(HUB).pulled == result.pushed
    before = files()
    assert all(path.stem == hashlib.sha256(path.read_bytes()).hexdigest() for path in before)
    reads.clear()
    assert [store.sync(HUB) for store in (one, other)] == [truegreen.SyncResult()] * 2
    assert (files(), reads) == (before, [])

    assert one.sync(HUB, compact=True).compacted == 2
    fresh = machine("fresh")
    assert fresh.sync(HUB).pushed == {}
    assert other.sync(HUB, push=True).pushed == {}
    assert len(packs()) == 1
    views = [*all_views(whole), *EXPORTED_TABLES]
    assert contents(fresh, views) == contents(whole, views)
    assert contents(one, EXPORTED_TABLES) == contents(whole, EXPORTED_TABLES)


def test_a_report_that_gains_sources_and_a_changed_review_travel():
    for name, captured in (("bare", False), ("full", True)):
        for minute, (body, status) in enumerate([(STRICT, "failed"), (LOOSE, "passed")]):
            sources = {"cart.spec.ts": spec(sums=body)} if captured else None
            playwright_report(Path(name), minute, {"cart.spec.ts": {"sums": status}}, sources=sources)
    one, other = machine("one"), machine("other")
    one.ingest("bare")
    one.sync(HUB)
    other.sync(HUB)
    one.ingest("full")
    assert one.sync(HUB).pushed == other.sync(HUB).pulled == {"report": 2}
    [finding] = other.findings()["finding_id"]
    for decision, strict in [("approved", True), ("reopened", False)]:
        other.review(finding, decision=decision, reason="agreed", reviewer="qa")
        assert other.sync(HUB).pushed == one.sync(HUB).pulled == {"review decision": 1}
        assert column(one, "SELECT strict FROM families") == [strict]


def test_a_superseded_copy_is_not_pushed_again_after_compaction():
    stale, grown = machine("stale"), machine("grown")
    for store, names in [(stale, "a"), (grown, "ab")]:
        Path("votes.jsonl").write_text(votes(*map(scenario, names)))
        store.ingest("votes.jsonl")
        store.sync(HUB, push=True)
    assert grown.sync(HUB, compact=True).compacted == 2
    assert stale.sync(HUB, push=True).pushed == {}
    assert stale.sync(HUB).pushed == {}
    assert contents(stale, ["raw_heals"]) == contents(grown, ["raw_heals"])


def test_filters_choose_what_is_pulled_and_a_wider_pull_gets_the_rest(reads, monkeypatch):
    monkeypatch.setattr(remote, "_SMALL_BYTES", 0)
    pushed("old", report(1, branch="main"), report(2, branch="fix", family="search"))
    [old] = packs()
    pushed("new", report(20, branch="main", agent="healer"))
    store = truegreen.open("part.duckdb", settings=truegreen.Settings(aliases={"search": "find"}))
    reads.clear()
    assert store.sync(HUB, pull=True, since="2026-03-10").pulled == {"report": 1}
    assert (old.relative_to(HUB).as_posix(), old.stat().st_size) not in reads
    assert store.sync(HUB, pull=True, agent="healer").pulled == {}
    store.sync(HUB, pull=True, family="find", until="2026-03-02")
    assert runs(store) == ["r2", "r20"]
    assert store.sync(HUB) == truegreen.SyncResult(pulled={"report": 1})
    assert runs(store) == ["r1", "r2", "r20"]


def test_a_large_push_is_split_and_a_wiped_folder_is_filled_again(monkeypatch):
    monkeypatch.setattr(sync, "_PACK_ITEMS", 2)
    store = pushed("one", report(1), report(2), report(3))
    assert len(packs()) == 2
    shutil.rmtree(HUB)
    assert store.sync(HUB, push=True).pushed == {"report": 3}


def test_what_is_pulled_is_masked_with_the_stores_patterns():
    pushed("one", report(1, error="No ACME-424242"))
    store = truegreen.open("two.duckdb", settings=truegreen.Settings(secrets={"patterns": [r"ACME-\d+"]}))
    store.sync(HUB, pull=True)
    [message] = column(store, "SELECT message FROM raw_messages")
    assert message.startswith("No MASKED_")


def test_a_killed_push_leaves_nothing_that_is_read():
    store = machine("one", report(1))
    kill = (
        "import os, shutil\nshutil.copyfileobj = lambda a, b: (b.write(a.read(999)), b.flush(), os._exit(9))"
    )
    assert run("sync", HUB, "--push", "--db", store.path, prelude=kill)[0] == 9
    assert [path.stat().st_size for path in files()] == [999]
    other = machine("other")
    assert other.sync(HUB) == truegreen.SyncResult()
    assert store.sync(HUB).pushed == other.sync(HUB).pulled == {"report": 1}


def test_damaged_and_foreign_files_are_named_and_the_rest_is_pulled():
    one = pushed("one", report(1))
    [cut] = packs()
    cut.write_bytes(cut.read_bytes()[:-50])
    pushed("two", report(2))
    pl.DataFrame({"a": [1]}).write_parquet("foreign")
    foreign = Path("foreign").rename(cut.with_stem(hashlib.sha256(Path("foreign").read_bytes()).hexdigest()))
    cut.with_name("notes.txt").write_text("ours")
    altered, sound = machine("altered", report(3, error="Its own")), set(packs())
    with altered.writing() as database:
        database.execute("DELETE FROM raw_messages")
    altered.sync(HUB, push=True)
    [dangling] = set(packs()) - sound

    store = machine("three", report(4))
    status, _, err = run("sync", HUB, "--compact", "--db", store.path)
    assert status == 1
    assert [err.count(path.name) for path in (cut, foreign, dangling, Path("notes.txt"))] == [1] * 4
    assert runs(store) == ["r2", "r4"]
    assert {cut, foreign, dangling} < set(packs())
    for path in (cut, foreign, dangling):
        path.unlink()
    assert one.sync(HUB).pushed == store.sync(HUB).pulled == {"report": 1}


def test_what_a_newer_release_wrote_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pack_files, "MIGRATIONS", [*pack_files.MIGRATIONS, "next"])
        pushed("one", report(1))
    [refusal] = machine("two").sync(HUB, compact=True).refused
    assert "Upgrade truegreen" in refusal
    (HUB / "truegreen-v2").mkdir()
    with pytest.raises(truegreen.TruegreenError, match="layout version 2"):
        machine("three").sync(HUB)
    assert not Path("three.duckdb").exists()


@pytest.mark.parametrize("compacts", [False, True])
def test_files_that_another_compacts_away_meanwhile_are_followed(compacts):
    one, _ = pushed("one", report(1)), pushed("two", report(2))
    store = machine("three")
    if compacts:
        store.sync(HUB)
    stage = pack_files.stage_packs

    def after_compaction(*arguments):
        monkeypatch.undo()
        one.ingest(machine("four", report(4)).path)
        assert one.sync(HUB, compact=True).compacted == 3
        return stage(*arguments)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(remote, "_SMALL_BYTES", 0)
        module = "truegreen.store.sync." + ("compact" if compacts else "sync")
        monkeypatch.setattr(f"{module}.stage_packs", after_compaction)
        store.sync(HUB, compact=compacts)
    assert len(packs()) == 1
    store.sync(HUB)
    assert runs(store) == ["r1", "r2", "r4"]


def test_a_listing_that_misses_a_file_and_its_replacement_is_not_trusted(monkeypatch):
    pushed("one", report(1))
    answers, sizes = [{}], storage.Folder.sizes
    monkeypatch.setattr(storage.Folder, "sizes", lambda *given: answers.pop() if answers else sizes(*given))
    assert machine("two").sync(HUB).pulled == {"report": 1}


@pytest.mark.parametrize(
    ("url", "options", "error", "message"),
    [
        ("hub", {"run": "r1"}, UsageError, "need --pull"),
        (".", {"pull": True, "since": "soon"}, UsageError, "cannot read 'soon'"),
        ("", {}, UsageError, "is empty"),
        ("ftp://me:hunter2@127.0.0.1/x", {}, UsageError, "cannot sync with ftp://;"),
        ("hub", {"pull": True}, truegreen.TruegreenError, "no such folder"),
        (__file__, {}, truegreen.TruegreenError, "it is a file"),
        ("hub", {"push": True}, truegreen.TruegreenError, "one.duckdb"),
    ],
)
def test_misuse_is_refused_and_makes_nothing(url, options, error, message):
    with pytest.raises(error, match=message):
        machine("one").sync(url, **options)
    assert list(Path().iterdir()) == []


def test_a_folder_needs_no_extra():
    machine("one", report(1))
    said = "Pulled nothing new. Pushed 1 report.\n"
    prelude = "import sys\nsys.modules['obstore'] = None"
    assert run("sync", "hub", "--db", "one.duckdb", prelude=prelude) == (0, "", said)
