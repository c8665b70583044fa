"""Each line of the two tables reads `outcome: old check ==> new check`. All are synthetic."""

from pathlib import Path

import pytest

from truegreen.signatures.edits import diff_tests

KINDS = {
    "weakened": {"assertion_weakened"},
    "removed": {"assertion_removed"},
    "changed": {"expected_value_changed"},
    "clean": set(),
}


def script(body):
    return f"test('t', async ({{ page }}) => {{ const L = page.getByTestId('c'); {body} }});"


def python(body):
    return "def test_t(page):\n    L = page.locator('c')\n    " + body.replace("; ", "\n    ") + "\n"


def rows(table):
    return Path(__file__).with_name(table).read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    ("wrap", "filename", "row"),
    [(script, "a.spec.ts", row) for row in rows("accepted_script.txt")]
    + [(python, "test_a.py", row) for row in rows("accepted_python.txt")],
)
def test_outcome(wrap, filename, row):
    outcome, _, edit = row.partition(": ")
    change = diff_tests(*map(wrap, edit.split(" ==> ")), filename)
    assert ({finding.kind for finding in change.findings}, change.doubts) == (KINDS[outcome], ())


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("f() >= 5", "f() >= 1", "The lower bound fell from 5 to 1."),
        ("abs(f() - 1) < 0.01", "abs(f() - 1) < 0.5", "The tolerance grew from 0.01 to 0.5."),
        ("f() == 'a'", "f() == 'b'", 'The expected value changed from "a" to "b".'),
        ("f() == [1, 2]", "sorted(f()) == [1, 2]", "Order no longer matters."),
    ],
)
def test_reason(before, after, reason):
    change = diff_tests(python(f"assert {before}"), python(f"assert {after}"), "test_a.py")
    assert [finding.reason for finding in change.findings] == [reason]


def test_an_empty_string_on_another_subject_is_a_removal():
    change = diff_tests(python("assert f().a == ''"), python("assert g().b == 'x'"), "test_a.py")
    assert [finding.kind for finding in change.findings] == ["assertion_removed"]
