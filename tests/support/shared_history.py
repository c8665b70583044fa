"""Machines that share a history, for the tests of sync."""

from pathlib import Path

from exchanges import column
from histories import attempt, write_lines

import truegreen

HUB = Path("hub")


def report(day, **fields):
    """A failing report of run `rDAY`, on that day of March."""
    return attempt(sums="failed", run=f"r{day}", started_at=f"2026-03-{day:02}T09:00:00Z", **fields)


def machine(name, *reports):
    store = truegreen.open(f"{name}.duckdb")
    if reports:
        assert store.ingest(write_lines(Path(f"{name}.jsonl"), reports)).refused == []
    return store


def pushed(name, *reports):
    store = machine(name, *reports)
    store.sync(HUB, push=True)
    return store


def runs(store):
    return column(store, "SELECT run FROM attempts ORDER BY started_at, run")


def files():
    return sorted(path for path in HUB.rglob("*") if path.is_file())


def packs():
    return sorted(HUB.glob("*/packs/*.parquet"))
