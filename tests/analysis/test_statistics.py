from fractions import Fraction
from itertools import product
from math import comb

import pytest

from truegreen.analysis.statistics import fisher_exact, holm


def test_fisher_agrees_with_exact_arithmetic_on_every_small_table():
    for n1, n2 in product(range(9), repeat=2):
        for a, b in product(range(n1 + 1), range(n2 + 1)):
            ways = [comb(n1, k) * comb(n2, a + b - k) for k in range(a + b + 1)]
            exact = Fraction(sum(each for each in ways if each <= ways[a]), sum(ways))
            assert fisher_exact(a, n1, b, n2) == pytest.approx(float(exact))


def test_fisher_on_large_counts():
    assert fisher_exact(50_000, 100_000, 50_500, 100_000) == pytest.approx(0.0256, abs=1e-4)
    assert fisher_exact(0, 100_000, 100_000, 100_000) == 0


def test_fisher_refuses_a_part_larger_than_its_whole():
    with pytest.raises(ValueError, match="not two proportions"):
        fisher_exact(3, 2, 0, 1)


def test_holm_keeps_the_order_and_never_ranks_a_larger_p_lower():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([]) == []
