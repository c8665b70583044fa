import json
from pathlib import Path

import pytest

from truegreen import diff_tests
from truegreen.signatures.edits import diff_sources

PAIRS = [json.loads(line) for line in Path(__file__).with_name("csharp_pairs.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["id"])
def test_labelled_pairs(pair):
    change = diff_tests(pair["before"], pair["after"], pair["filename"])
    assert (change.verdict, sorted({each.kind for each in change.findings})) == (
        pair["verdict"],
        pair["kinds"],
    )


FILE = """namespace Shop.Tests;

public class CartTests : ShopTestBase
{
    [Fact]
    public void Pays()
    {
        Assert.Equal(5, Cart.Total);
    }

    [Fact]
    public void Ships()
    {
        Assert.True(Cart.Ship());
    }
}
"""


def kinds(change):
    return [each.kind for each in change.findings]


def test_byte_order_mark_and_line_endings_change_nothing():
    saved = "\ufeff" + FILE.replace("\n", "\r\n")
    assert diff_tests(FILE, saved, "CartTests.cs").verdict == "clean"
    (finding,) = diff_tests(FILE, saved.replace("Equal(5, ", "NotNull("), "CartTests.cs").findings
    assert (finding.kind, finding.line) == ("assertion_weakened", 8)


def test_parse_error_costs_only_its_test():
    after = FILE.replace("Cart.Ship()", "Cart.Ship( +* )").replace("Equal(5, ", "NotNull(")
    change = diff_tests(FILE, after, "CartTests.cs")
    assert kinds(change) == ["assertion_weakened"]
    assert len(change.doubts) == 1


def test_helper_in_a_base_class_is_followed():
    base = "public class ShopTestBase { protected void Paid(int n) { Assert.Equal(n, Cart.Total); } }"
    files = {"Shop.Tests/CartTests.cs": FILE, "Shop.Tests/Support/ShopTestBase.cs": base}
    extracted = files | {"Shop.Tests/CartTests.cs": FILE.replace("Assert.Equal(5, Cart.Total)", "Paid(5)")}
    assert diff_sources(files, extracted).verdict == "clean"
    loosened = {"Shop.Tests/Support/ShopTestBase.cs": base.replace("Equal(n, ", "NotNull(")}
    assert kinds(diff_sources(extracted, extracted | loosened)) == ["assertion_weakened"]


def test_skip_on_some_platforms_does_not_hide_other_edits():
    before = FILE.replace("[Fact]", "[Test, Skip(On.Linux)]")
    assert kinds(diff_tests(before, before.replace("Assert.True", "Log"), "CartTests.cs")) == [
        "assertion_removed"
    ]
