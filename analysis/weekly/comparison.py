"""Whether a rate really moved, or only seems to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from ..statistics import fisher_exact, holm
from .figures import RATES, Figures, Rate

ALPHA = 0.05
FEWEST_TO_TEST = 5
FEWEST_TO_CALL_STEADY = 10

Verdict = Literal["worse", "better", "no clear change", "too few to tell", "cannot tell"]
Reference = Literal["last week", "baseline"]
Subject = tuple[str, str] | None
"""("agent", name) or ("model", name); None for everything."""


@dataclass(frozen=True)
class Comparison:
    """`p_value` allows for all the comparisons made together, and is None where none was made."""

    subject: Subject
    reference: Reference
    rate: Rate
    now: Figures
    then: Figures
    verdict: Verdict
    p_value: float | None

    @property
    def change(self) -> float:
        return float(self.now[self.rate.name] - self.then[self.rate.name])


def compare(pairs: Iterable[tuple[Subject, Reference, Figures, Figures | None]]) -> list[Comparison]:
    """Every rate that both sides of a pair have."""
    comparisons = [
        _test(subject, reference, rate, now, then)
        for subject, reference, now, then in pairs
        for rate in RATES
        if then and now[rate.whole] and then[rate.whole]
    ]
    adjusted = iter(holm([each.p_value for each in comparisons if each.p_value is not None]))
    return [each if each.p_value is None else _judged(each, next(adjusted)) for each in comparisons]


def _test(subject: Subject, reference: Reference, rate: Rate, now: Figures, then: Figures) -> Comparison:
    """The p-value before any adjustment, with the verdict that holds unless it proves small."""
    size, size_then = (round(side[f"effective_{rate.whole}"]) for side in (now, then))
    if min(size, size_then) < FEWEST_TO_TEST:
        return Comparison(subject, reference, rate, now, then, "too few to tell", None)
    (low, high), (low_then, high_then) = _range(rate, now), _range(rate, then)

    def p_value(share: float, share_then: float) -> float:
        return fisher_exact(round(share * size), size, round(share_then * size_then), size_then)

    # A change must hold whatever the unverified families did, so it is tested where the ranges come closest.
    closest = (
        p_value(high, low_then) if high < low_then else p_value(low, high_then) if low > high_then else 1
    )
    verdict: Verdict = "no clear change"
    if min(size, size_then) < FEWEST_TO_CALL_STEADY:
        verdict = "too few to tell"
    elif (low, low_then) != (high, high_then) and min(
        p_value(low, high_then), p_value(high, low_then)
    ) < ALPHA:
        verdict = "cannot tell"
    return Comparison(subject, reference, rate, now, then, verdict, closest)


def _range(rate: Rate, figures: Figures) -> tuple[float, float]:
    return figures[rate.low or rate.part] / figures[rate.whole], figures[rate.name]


def _judged(comparison: Comparison, p_value: float) -> Comparison:
    if p_value >= ALPHA:
        return replace(comparison, p_value=p_value)
    improved = (comparison.change > 0) == comparison.rate.higher_is_better
    return replace(comparison, p_value=p_value, verdict="better" if improved else "worse")
