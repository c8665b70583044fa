import json
from pathlib import Path

import pytest

from truegreen import diff_tests
from truegreen.signatures.edits.diff import diff_sources
from truegreen.signatures.edits.load_tests import read_tests

PAIRS = [json.loads(line) for line in Path(__file__).with_name("go_pairs.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["id"])
def test_labelled_pairs(pair):
    change = diff_tests(pair["before"], pair["after"], pair["filename"])
    assert (change.verdict, sorted({each.kind for each in change.findings})) == (
        pair["verdict"],
        pair["kinds"],
    )


def file_with(body):
    if body.startswith(("func ", "var _", "type ", "//")):
        head, _, rest = body.partition("\n") if body.startswith("//") else ("", "", body)
        return f'{head}\npackage p\nimport ("net/http"\n"testing"\n"time"\n)\n{rest}\n'
    return file_with(f"func TestA(t *testing.T) {{\n{body}\n}}")


def kinds_of(change):
    assert not change.doubts
    return " ".join(sorted({finding.kind for finding in change.findings})) or "clean"


def edits():
    text = Path(__file__).with_name("go_edits.txt").read_text()
    for case in text.split("\n## ")[1:]:
        heading, _, code = case.partition("\n")
        expected, _, title = heading.partition(": ")
        lines = code.splitlines()
        versions = ["\n".join(line[1:] for line in lines if line[:1] in (" ", mark)) for mark in "-+"]
        yield pytest.param(*map(file_with, versions), expected, id=title)


@pytest.mark.parametrize(("before", "after", "expected"), list(edits()))
def test_edits(before, after, expected):
    assert kinds_of(diff_tests(before, after, "a_test.go")) == expected


def test_titles_are_those_that_go_test_reports():
    source = file_with(
        """func TestA(t *testing.T) {
        for _, c := range []struct{ name string }{{"one two"}, {"one two"}} {
            t.Run(c.name, func(t *testing.T) {}) }
        }
        func (s *Shop) TestB() {}
        func TestShop(t *testing.T) { suite.Run(t, new(Shop)) }
        func Testament(t *testing.T) {}
        func BenchmarkA(b *testing.B) {}
        func ExampleUnchecked() {}"""
    )
    titles = [(*test.groups, test.name) for test in read_tests("a_test.go", {"a_test.go": source})]
    assert titles == [("TestA", "one_two"), ("TestA", "one_two#01"), ("TestShop",), ("TestShop", "TestB")]


@pytest.mark.parametrize(
    ("helper", "call"), [("p/helpers_test.go", "Same"), ("internal/testutil/same.go", "testutil.Same")]
)
def test_helpers_in_other_files_are_followed(helper, call):
    test = f"""package p
import "example.org/m/internal/testutil"
func TestA(t *testing.T) {{ {call}(t, F(), 1) }}
"""
    code = 'package p\nimport "testing"\nfunc Same(t *testing.T, a, b int) {{ if a != b {{ t.{}("no") }} }}\n'
    before, after = ({"p/a_test.go": test, helper: code.format(verb)} for verb in ("Fatal", "Log"))
    assert kinds_of(diff_sources(before, after)) == "assertion_removed"


def test_a_parse_error_costs_only_its_test():
    before = file_with("func TestA(t *testing.T) { F() }\nfunc TestB(t *testing.T) {\nassert.True(t, G())\n}")
    change = diff_tests(
        before, before.replace("F()", "F(1 2)").replace("assert.True(t, G())", ""), "a_test.go"
    )
    assert [finding.test for finding in change.findings] == ["TestB"]
    assert len(change.doubts) == 1
