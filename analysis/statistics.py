"""Significance tests on counts."""

from collections.abc import Sequence
from math import exp, lgamma

# Tables whose probabilities differ by rounding alone are equally likely.
_TIE = 1 + 1e-7


def fisher_exact(a: int, n1: int, b: int, n2: int) -> float:
    """Fisher's two-sided p for `a` of `n1` against `b` of `n2`. It is 1 where either side is empty."""
    if not (0 <= a <= n1 and 0 <= b <= n2):
        raise ValueError(f"{a} of {n1} against {b} of {n2} are not two proportions")
    hits, total = a + b, n1 + n2
    mode = (hits + 1) * (n1 + 1) // (total + 2)
    margins = _log_choose(total, hits)
    observed = exp(_log_choose(n1, a) + _log_choose(n2, b) - margins)
    if observed == 0:
        return 0.0

    # Walk outwards from the likeliest table, and stop where the rest of a tail no longer adds to the sum.
    peak = exp(_log_choose(n1, mode) + _log_choose(n2, hits - mode) - margins)
    if peak <= observed * _TIE:
        return 1.0
    p = 0.0
    for count, size, other in ((mode, n1, n2), (hits - mode, n2, n1)):
        chance = peak
        while chance > observed * 1e-17 and chance > 1e-300:
            chance *= (size - count) * (hits - count) / ((count + 1) * (other - hits + count + 1))
            count += 1
            if chance <= observed * _TIE:
                p += chance
    return min(p, 1.0)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for having made all of these comparisons, in the order given."""
    adjusted = [1.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = max(floor, min(1.0, p_values[index] * (len(p_values) - rank)))
        adjusted[index] = floor
    return adjusted


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
