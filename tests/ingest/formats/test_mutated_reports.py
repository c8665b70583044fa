"""A damaged report either loads or is refused by name. It never crashes an ingest, and never half-loads."""

import random
import re
from pathlib import Path

import pytest
from heal_samples import HEAL_SAMPLES
from mutations import mutants, saved
from report_samples import MAPPINGS, SAMPLES

import truegreen
from truegreen.ingest.files.find import find_files, read_file
from truegreen.ingest.formats.mapped import reader as mapped
from truegreen.ingest.formats.registry import READERS

CUTS = 20
SETTINGS = truegreen.Settings(mappings=MAPPINGS)

each_sample = pytest.mark.parametrize(("name", "ending", "text"), SAMPLES, ids=[s[0] + s[1] for s in SAMPLES])


def read(path):
    return read_file(find_files([path])[0], SETTINGS.mappings)


def test_every_format_has_a_sample():
    assert {name for name, _, _ in SAMPLES} | HEAL_SAMPLES.keys() == {reader.FORMAT for reader in READERS} | {
        mapped.FORMAT
    }


@pytest.fixture(scope="module")
def ingested(tmp_path_factory):
    """One store for all formats, since making a store takes longer than filling it."""
    paths = {
        (name, ending): saved(
            [text.encode(), *mutants(ending, text, random.Random(name))],
            ending,
            tmp_path_factory.mktemp(name),
        )
        for name, ending, text in SAMPLES
    }
    store = truegreen.open(tmp_path_factory.mktemp("store") / "a.duckdb", settings=SETTINGS)
    return paths, store, store.ingest(*paths.values())


@pytest.mark.slow
def test_what_was_loaded_can_be_added_up(ingested):
    _, store, _ = ingested
    for view in ("reports", "executions"):
        [(least, total)] = store.sql(f"SELECT min(duration_ms), sum(duration_ms) FROM {view}").rows()
        assert 0 <= least < total < 1e16


@each_sample
def test_a_mutated_report_is_stored_whole_or_refused_by_name(ingested, name, ending, text):
    every_path, store, result = ingested
    paths = every_path[name, ending]
    stored = dict(store.sql("SELECT path, tests FROM reports").rows())
    assert read(paths[0]).reports
    assert any(str(path) in stored for path in paths)
    for path in paths:
        content = read(path)
        refusals = [refusal for refusal in result.refused if refusal.startswith(f"{path}: ")]
        assert bool(refusals) != bool(content.reports), path.read_bytes()
        if str(path) in stored:
            [report] = content.reports
            assert stored[str(path)] == len(report.tests) + sum(group.tests for group in report.unlisted)


@each_sample
def test_a_cut_report_is_refused_by_name(name, ending, text):
    # A sheet that ends within its header line has no rows yet, which is no fault.
    first = text.index("\n") + 2 if ending == ".csv" else 1
    lengths = random.Random(name).sample(range(first, len(text)), CUTS)
    lengths += [found.end() for found in re.finditer("\n", text) if found.end() > first]
    for path in saved([text[:length].encode() for length in lengths], ending, Path.cwd()):
        content = read(path)
        if name == "go-json" and content.reports:  # Its events also end early when `go test` is killed.
            assert any("end before" in str(test.executions) for test in content.reports[0].tests)
            continue
        assert not content.reports, path.read_bytes()
        assert content.refusals[0].startswith(f"{path}: ")
