import pytest

from truegreen.core.wording import clipped, did_you_mean, first_few, listed


@pytest.mark.parametrize(("items", "text"), [("", ""), ("a", "a"), ("ab", "a and b"), ("abc", "a, b and c")])
def test_a_list_ends_in_and(items, text):
    assert listed(list(items)) == text


def test_the_rest_of_a_long_list_is_counted():
    assert first_few([1, 2], 2) == "1, 2"
    assert first_few(range(1202), 2) == "0, 1 and 1,200 more"


def test_the_ellipsis_counts_towards_the_length():
    assert [clipped(text, 3) for text in ("abc", "abcd")] == ["abc", "ab…"]


def test_other_advice_is_given_only_where_no_name_is_near():
    assert did_you_mean(["a", "b"], "list them") == "did you mean a or b?"
    assert did_you_mean([], "list them") == "list them"
