import json
from pathlib import Path

import pytest

from truegreen import diff_tests

PAIRS = [json.loads(line) for line in Path(__file__).with_name("ruby_pairs.jsonl").read_text().splitlines()]


def kinds(change):
    assert not change.doubts
    return sorted({finding.kind for finding in change.findings})


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["id"])
def test_labelled_pairs(pair):
    assert kinds(diff_tests(pair["before"], pair["after"], pair["filename"])) == pair["kinds"]


def example(body):
    return 'describe Thing do\n  it "works" do\n' + body.replace("; ", "\n") + "\n  end\nend\n"


@pytest.mark.parametrize("row", Path(__file__).with_name("ruby_edits.txt").read_text().splitlines()[1:])
def test_edits_to_one_example(row):
    expected, before, after = row.split(" ~ ")
    found = kinds(diff_tests(example(before), example(after), "thing_spec.rb"))
    assert (" ".join(found) or "clean") == expected
