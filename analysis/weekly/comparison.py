"""Whether a rate really moved, or only seems to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ..statistics import fisher_exact, holm
from .figures import RATES, Figures, Rate, Reference, WeekWithReferences

ALPHA = 0.05
FEWEST_TO_CALL_STEADY = 10

Verdict = Literal["worse", "better", "no clear change", "too few to tell", "cannot tell"]
Subject = tuple[str, str] | None
"""("agent", name) or ("model", name); None for everything."""


@dataclass(frozen=True)
class Comparison:
    """One rate of a week against the same rate of a reference.

    `p_value` allows for all the comparisons made together, and is None where none was made.
    """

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


def compare(weeks: Mapping[Subject, WeekWithReferences]) -> list[Comparison]:
    """Every rate of each subject, against each reference that has it too."""
    comparisons = [
        _test(subject, reference, rate, week.now, then)
        for subject, week in weeks.items()
        for reference, then in week.references.items()
        for rate in RATES
        if week.now[rate.whole] and then[rate.whole]
    ]
    adjusted = iter(holm([each.p_value for each in comparisons if each.p_value is not None]))
    return [each if each.p_value is None else _judged(each, next(adjusted)) for each in comparisons]


def _test(subject: Subject, reference: Reference, rate: Rate, now: Figures, then: Figures) -> Comparison:
    """The p-value before any adjustment, with the verdict that holds unless it proves small."""
    (low, high, size), (low_then, high_then, size_then) = _rate_bounds(rate, now), _rate_bounds(rate, then)

    def p_value(share: float, share_then: float) -> float | None:
        return _fisher(round(share * size), size, round(share_then * size_then), size_then)

    # A change must hold whatever the unverified families did, and point the same way as the rate shown.
    if now[rate.name] < then[rate.name]:
        closest = p_value(min(high, low_then), low_then)
    else:
        closest = p_value(max(low, high_then), high_then)
    verdict: Verdict = "no clear change"
    if min(round(side[f"effective_{rate.whole}"]) for side in (now, then)) < FEWEST_TO_CALL_STEADY:
        verdict = "too few to tell"
    elif (low, low_then) != (high, high_then):
        farthest = (p_value(low, high_then), p_value(high, low_then))
        if any(each is not None and each < ALPHA for each in farthest):
            verdict = "cannot tell"
    return Comparison(subject, reference, rate, now, then, verdict, closest)


def _rate_bounds(rate: Rate, figures: Figures) -> tuple[float, float, int]:
    """The least and the most that the rate is among independent units, and how many of those there are.

    An outage is one event, however many families it fails, so they may be counted either way.
    """
    outage = figures[rate.outage] if rate.outage else 0
    if rate.loops:
        bad, loops = figures[rate.loops], figures["loops"]
        return max(bad - outage, 0) / loops, bad / loops, loops
    low, high = (figures[part] / figures[rate.whole] for part in (rate.low or rate.part, rate.part))
    return low, min(high + outage / figures[rate.whole], 1), figures[f"effective_{rate.whole}"]


def _fisher(hits: int, size: int, hits_then: int, size_then: int) -> float | None:
    """None where no split of these hits could be significant: such a test would only dilute the others."""
    total = hits + hits_then
    extremes = (min(total, size), max(total - size_then, 0))
    if all(fisher_exact(most, size, total - most, size_then) >= ALPHA for most in extremes):
        return None
    return fisher_exact(hits, size, hits_then, size_then)


def _judged(comparison: Comparison, p_value: float) -> Comparison:
    if p_value >= ALPHA or not comparison.change:
        return replace(comparison, p_value=p_value)
    improved = (comparison.change > 0) == comparison.rate.higher_is_better
    return replace(comparison, p_value=p_value, verdict="better" if improved else "worse")
