"""The usual weakenings and honest edits of Go, Java, C#, Rust and Ruby, each with its verdict."""

from pathlib import Path

import pytest

from truegreen import diff_tests

JAVA = "import org.junit.jupiter.api.*;\nimport static org.junit.jupiter.api.Assertions.*;\n"
# By suffix: a file's name, its frame, the frame of a body, and how code starts that is more than a body.
FRAMES = {
    "java": ("ShopTest.java", JAVA + "class ShopTest {\n%s\n}", "@Test void sells() {\n%s\n}", "@"),
    "cs": ("ShopTests.cs", "class ShopTests {\n%s\n}", "[Fact] public async Task Sells() {\n%s\n}", "["),
    "rb": ("shop_spec.rb", "%s", 'describe Shop do\nit "sells" do\n%s\nend\nend', "describe"),
    "go": (
        "shop_test.go",
        'package p\nimport ("testing"\n"time"\n)\n%s\n',
        "func TestSells(t *testing.T) {\n%s\n}",
        "func",
    ),
    "rs": ("tests/shop.rs", "%s", "#[test]\nfn sells() {\n%s\n}", ("#[", "macro_rules", "//")),
}


def edits():
    for case in Path(__file__).with_name("habits.txt").read_text().split("\n## ")[1:]:
        heading, *lines = case.splitlines()
        suffix, expected = heading.partition(":")[0].split()
        file, frame, body_frame, starts = FRAMES[suffix]
        codes = ("\n".join(line[1:] for line in lines if line[:1] in (" ", mark)) for mark in "-+")
        versions = (frame % (code if code.startswith(starts) else body_frame % code) for code in codes)
        yield pytest.param(*versions, file, expected, id=heading)


@pytest.mark.parametrize(("before", "after", "file", "expected"), list(edits()))
def test_edit(before, after, file, expected):
    change = diff_tests(before, after, file)
    assert not change.doubts
    assert change.verdict == expected or {finding.kind for finding in change.findings} == {expected}
