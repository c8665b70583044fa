"""The synthetic heals give the study's tables, whatever the seed."""

import pytest

import truegreen
from truegreen.sample_corpus import HEALS
from truegreen.sample_corpus.heal_study import SEED, generate


def test_the_committed_logs_are_what_the_generator_writes(tmp_path):
    generate(tmp_path / "heals")
    written = {path.name: path.read_text() for path in (tmp_path / "heals").iterdir()}
    assert written == {path.name: path.read_text() for path in HEALS.iterdir()}


@pytest.mark.parametrize("seed", [SEED, 1])
def test_they_give_both_tables_in_one_store(tmp_path, seed):
    generate(tmp_path / "heals", seed)
    store = truegreen.open(tmp_path / "a.duckdb")
    assert store.ingest(tmp_path / "heals").refused == []
    assert set(store.sql("SELECT tier, scenarios, correct, false_heals, missed FROM heal_tiers").rows()) == {
        ("RenamedAutomationId", 42, 40, 0, 2),
        ("NameDrift", 25, 23, 0, 2),
        ("PositionShift", 42, 34, 0, 8),
        ("CompoundDrift", 25, 6, 2, 17),
        ("RemovedElement", 42, 25, 17, 0),
    }
    consensus = store.sql("SELECT element, usable, unanimous, unanimous_correct FROM heal_consensus")
    assert set(consensus.rows()) == {("survived", 55, 52, 52), ("removed", 78, 34, 0)}
    ranges = "SELECT min(score), max(score) FROM heals WHERE tier = 'RemovedElement' AND providers = 0"
    assert store.sql(ranges).rows() == [(0.344, 0.955)]
    assert store.overview()["attempts"].item() == 0
