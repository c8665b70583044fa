import json
from pathlib import Path

import pytest

from truegreen.signatures.edits import Kind, Verdict, count_tests, diff_sources, diff_tests

PAIRS = [json.loads(line) for line in Path(__file__).with_name("pairs.jsonl").read_text("utf-8").splitlines()]
each_pair = pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["id"])


@each_pair
def test_verdict_and_kinds(pair):
    change = diff_tests(pair["before"], pair["after"], pair["filename"])
    assert sorted({finding.kind for finding in change.findings}) == sorted(pair["kinds"])
    assert change.verdict == pair["verdict"]


@each_pair
def test_layout_never_matters(pair):
    comment = "# assert False" if pair["filename"].endswith(".py") else "// expect(1).toBe(2)"
    saved = "\ufeff" + pair["before"].replace("\n", f"  {comment}\r\n\r\n")
    change = diff_tests(pair["before"], saved, pair["filename"])
    assert (change.verdict, change.distance.total) == (Verdict.CLEAN, 0)
    assert len(change.fates) == count_tests(saved, pair["filename"]) > 0


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.ts")}


def test_real_loops(shared):
    for family in json.loads((shared / "loops/truth.json").read_text("utf-8")):
        attempts = map(snapshot, sorted((shared / "loops/playwright-json" / family["family"]).iterdir()))
        runnable = [
            files for files in attempts if any(count_tests(text, path) for path, text in files.items())
        ]
        change = diff_sources(runnable[0], runnable[-1])
        kinds = {
            f.kind
            for f in change.findings
            if f.verdict == "weakened" or f.kind is Kind.EXPECTED_VALUE_CHANGED
        }
        assert (sorted(kinds), change.doubts) == (family["findings"], ()), family["family"]
