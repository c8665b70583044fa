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


TABLE = """
describe Die do
  let(:seventh) { subject.back_of(7) }
  include FairnessTests
  around { |example| with_seed(1, &example.method(:run)) }
  where(:face, :opposite) do
    1 | 6
    2 | 5
  end
  with_them do
    it("has a back") { expect(subject.back_of(face)).to eq opposite }
  end
  it "raises NoSuchFace for a seventh" do
    expect { seventh }.to raise_error(Die::Faces::NoSuchFace)
  end
end
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("    2 | 5\n", "", ["test_deleted"]),
        ("1 | 6\n    2 | 5", "[[2, 5], [1, 6]]", []),
        ("2 | 5", "2 | 4", ["expected_value_changed"]),
        ("  include FairnessTests\n", "", ["test_deleted"]),
        ("with_seed(1, &example.method(:run))", "with_seed(1)", ["test_skipped"]),
        (
            'NoSuchFace for a seventh" do\n    expect { seventh }.to raise_error(Die::Faces::NoSuchFace',
            'past the end" do\n    expect { seventh }.to raise_error(RangeError',
            ["expected_value_changed"],
        ),
    ],
)
def test_edits_to_a_group(old, new, expected):
    assert kinds(diff_tests(TABLE, TABLE.replace(old, new), "die_spec.rb")) == expected


@pytest.mark.parametrize(("line", "verdict"), [("# to be written", "clean"), ("prove :fair", "cannot_tell")])
def test_the_first_test_of_a_file(line, verdict):
    empty = f"class DieTest < Minitest::Test\n  {line}\nend\n"
    filled = empty.replace(line, "def test_sides = assert_equal(6, Die.sides)")
    assert diff_tests(empty, filled, "die_test.rb").verdict == verdict
