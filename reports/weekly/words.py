"""How the weekly report spells its figures, dates and verdicts."""

from datetime import date, datetime

from ...analysis.weekly.calendar import Week
from ...analysis.weekly.comparison import Comparison, Reference, Subject, Verdict
from ...analysis.weekly.digest import Digest
from ...analysis.weekly.figures import RATES, Figures, Rate
from ..blocks import Badge, Tone
from ..text import counted, dollars, percent

RATE_NAMED = {rate.name: rate for rate in RATES}
LABELS = {
    "repair_convergence": "Convergence",
    "strict_convergence": "Strict convergence",
    "first_pass_rate": "First-pass rate",
    "no_artifact_rate": "No-artifact rate",
    "wasted_share": "Waste",
    "flaky_rate": "Flakiness",
}
TONES: dict[Verdict | None, Tone] = {"worse": "bad", "better": "good", "cannot tell": "doubt"}
_OUTCOME_TONES: dict[str, Tone] = {"false_green": "bad", "not_converged": "bad", "unverified": "doubt"}
_LONGEST_TEXT = 160


def rate_text(rate: Rate, figures: Figures) -> str:
    """`70%`, or `50%–70%` where unverified families leave it open."""
    high = percent(figures[rate.name])
    low = percent(figures[f"{rate.name}_low"]) if rate.low else high
    return high if low == high else f"{low} to {high}"


def count_text(rate: Rate, figures: Figures) -> str:
    low, high = figures[rate.low or rate.part], figures[rate.part]
    return f"{'' if low == high else f'{low:,} to '}{high:,} of {figures[rate.whole]:,}"


def rate_with_count(rate: Rate, figures: Figures | None) -> str:
    if figures is None or not figures[rate.whole]:
        return "no data"
    return f"{rate_text(rate, figures)} ({count_text(rate, figures)})"


def cost_text(figures: Figures) -> str:
    """A cost that only some reports state is a floor."""
    if figures["cost_usd"] is None:
        return "unknown"
    return ("at least " if figures["costed_attempts"] < figures["attempts"] else "") + dollars(
        figures["cost_usd"]
    )


def families_text(number: int) -> str:
    return counted(number, "family", "families")


def comparison_of(
    digest: Digest, rate: Rate, reference: Reference, subject: Subject = None
) -> Comparison | None:
    wanted = (rate, reference, subject)
    return next(
        (each for each in digest.comparisons if (each.rate, each.reference, each.subject) == wanted), None
    )


def verdict_badge(comparison: Comparison | None) -> Badge | None:
    return comparison and Badge(comparison.verdict, TONES.get(comparison.verdict, "aside"))


def outcome_badge(outcome: str | None) -> Badge | None:
    return Badge(outcome.replace("_", " "), _OUTCOME_TONES.get(outcome, "good")) if outcome else None


def day_text(moment: date, week: Week) -> str:
    day = moment.astimezone(week.zone) if isinstance(moment, datetime) else moment
    return f"{day.day} {day:%b %Y}"


def previous_text(digest: Digest) -> str:
    """The week that families and failures are set against."""
    return f"in {digest.previous.name}" if digest.previous and not digest.last else "last week"


def listed(items: list[str]) -> str:
    """`a`, `a and b`, `a, b and c`."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"
