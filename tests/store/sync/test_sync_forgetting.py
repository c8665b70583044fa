"""What was forgotten stays forgotten in a shared history."""

import os
import shutil
from pathlib import Path

import polars as pl
import pytest
from exchanges import contents
from heal_samples import scenario, votes
from shared_history import HUB, files, machine, packs, pushed, report, runs

import truegreen
from truegreen.store.exchange.tables import EXPORTED_TABLES
from truegreen.store.sync.packs import read_index
from truegreen.store.sync.remote import PACKS, Remote
from truegreen.store.sync.storage import Folder

pytestmark = pytest.mark.slow

SECRET = "LEAKED"


def shared_text():
    """All that the folder's files hold, unpacked."""
    remote = Remote(Folder(HUB, must_exist=True), Path(), truegreen.SyncResult())
    remote.list_files()
    indexes = [read_index(remote, name) for name in remote.names(PACKS)]
    return str([indexes, [pl.read_parquet(path).rows() for path in files()]])


@pytest.mark.parametrize(
    "choices",
    [
        [{"family": "login", "before": "2026-03-03"}, {"family": "test_cart"}, {"commits": True}],
        [{"before": "2026-03-03"}],
    ],
)
def test_every_store_ends_as_the_one_that_forgot(every_kind, choices):
    holder = truegreen.open(shutil.copy(every_kind.path, "holder.duckdb"))
    every_kind.sync(HUB)
    for choice in choices:
        every_kind.forget(**choice)
    expected = contents(every_kind, EXPORTED_TABLES)
    assert expected != contents(holder, EXPORTED_TABLES)
    fresh = machine("fresh")
    for store in (every_kind, holder, fresh):
        store.sync(HUB)
        assert contents(store, EXPORTED_TABLES) == expected
    views = ("attempts", "findings", "agent_logs")
    assert contents(holder, views) == contents(every_kind, views)
    assert holder.sync(HUB) == truegreen.SyncResult()


def test_a_secret_leaves_every_store_and_after_compaction_the_folder():
    leak = report(1, error=f"No {SECRET}", family=SECRET)
    one, holder = pushed("one", leak, report(2)), machine("holder")
    holder.sync(HUB)
    assert one.forget(run="r1").is_shared
    one.sync(HUB, pull=True)
    assert runs(one) == ["r2"]
    assert "--compact" in one.sync(HUB).remarks[0]
    assert SECRET in shared_text()
    abandoned = packs()[0].with_name(".incomplete-1")
    abandoned.write_text(SECRET)
    os.utime(abandoned, (0, 0))
    assert one.sync(HUB, compact=True).compacted == 1
    assert SECRET not in shared_text()
    assert one.sync(HUB, compact=True).compacted == 0

    assert SECRET.encode() in holder.path.read_bytes()
    assert "Removed from the store" in holder.sync(HUB, pull=True).remarks[0]
    assert SECRET.encode() not in holder.path.read_bytes()
    stale = pushed("stale", leak, report(3))
    one.ingest("one.jsonl")
    one.sync(HUB)
    assert (runs(stale), runs(one)) == (["r3"], ["r2", "r3"])
    assert SECRET not in shared_text()


def test_a_push_that_was_under_way_brings_nothing_back():
    one = pushed("one", report(1, error=f"No {SECRET}"))
    [pack] = packs()
    late = pack.read_bytes()
    one.forget(run="r1")
    one.sync(HUB, compact=True)
    assert packs() == []
    pack.write_bytes(late)
    fresh = machine("fresh")
    assert fresh.sync(HUB, compact=True).pulled == {}
    assert (runs(fresh), packs()) == ([], [])


def test_the_earlier_copy_of_a_forgotten_sheet_or_votes_file_stays_out():
    one = machine("one")
    for names in ("a", "ab"):
        rows = "".join(f"{name},cart,drift,1,not recovered\n" for name in names)
        Path("scores.csv").write_text("agent,flow,failure_class,rerun,outcome\n" + rows)
        Path("votes.json").write_text(votes(*map(scenario, names)))
        one.ingest("scores.csv", "votes.json", run="bench")
        one.sync(HUB)
    one.forget(sheet="scores.csv")
    one.forget(run="bench")
    one.sync(HUB)
    assert machine("fresh").sync(HUB).pulled == {}


def test_before_the_first_sync_ingesting_again_undoes_a_forget():
    one = machine("one", report(1), report(2))
    assert not one.forget(before="2026-04-01").is_shared
    one.ingest(machine("again", report(2)).path)
    pushed("other", report(1))
    one.sync(HUB)
    assert runs(one) == ["r2"]


def test_nothing_is_exchanged_while_the_list_of_the_forgotten_is_damaged():
    one = pushed("one", report(1))
    one.forget(run="r1")
    one.sync(HUB)
    [listed] = HUB.glob("*/forgotten/*")
    listed.write_bytes(b"PAR1")
    fresh = machine("fresh", report(2))
    with pytest.raises(truegreen.TruegreenError, match=rf"{listed.name}.*Nothing was exchanged"):
        fresh.sync(HUB)
    listed.unlink()
    one.sync(HUB)
    fresh.sync(HUB)
    assert runs(fresh) == ["r2"]
