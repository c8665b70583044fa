import json
from pathlib import Path

import pytest

from truegreen.signatures.edits import diff_tests

PAIRS = [json.loads(line) for line in Path(__file__).with_name("rust_pairs.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["id"])
def test_labelled_pair(pair):
    change = diff_tests(pair["before"], pair["after"], pair["filename"])
    assert (change.verdict, sorted({each.kind for each in change.findings})) == (
        pair["verdict"],
        pair["kinds"],
    )
