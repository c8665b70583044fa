import pytest

from truegreen.signatures.edits.titles import find_title

TITLES = ["TestA", "TestA › no_coupon", "TestA › rate_*", "tests › works", "CartTest › pays", "works"]


@pytest.mark.parametrize(
    ("reported", "title"),
    [
        ("TestA/no_coupon", "TestA › no_coupon"),
        ("TestA/rate_5", "TestA › rate_*"),
        ("TestA/other", None),
        ("cart::tests::works", "tests › works"),
        ("cart::works", "works"),
        ("pays()", "CartTest › pays"),
        ("pays(int)[2]", "CartTest › pays"),
        ("pays(price: 1.5)", "CartTest › pays"),
        ("paysTwice()", None),
    ],
)
def test_titles_as_compiled_languages_report_them(reported, title):
    assert [TITLES[at] for at in find_title(reported, TITLES)] == ([title] if title else [])
