import random
from itertools import product

from truegreen.analysis.scorecard.pairs import sign_flip_p


def test_the_exact_p_is_the_share_of_all_swaps_that_are_as_extreme():
    rng = random.Random(1)
    for _ in range(200):
        step = rng.choice([1, 7, 60])
        sixtieths = [rng.randint(-6, 9) * step for _ in range(rng.randrange(8))]
        totals = [abs(sum(swap)) for swap in product(*((value, -value) for value in sixtieths))]
        expected = sum(total >= abs(sum(sixtieths)) for total in totals) / len(totals)
        assert sign_flip_p([value / 60 for value in sixtieths]) == expected


def test_huge_differences_are_compared_too():
    assert sign_flip_p([4e12 + 1, 5e12, 6e12, -1e12]) == 0.25
