"""Formats the weekly report's figures, dates and verdicts."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime

import polars as pl

from ...analysis.weekly.calendar import Week
from ...analysis.weekly.comparison import Comparison, Subject, Verdict
from ...analysis.weekly.figures import RATES, Figures, Rate, Reference
from ...analysis.weekly.week_data import WeekData
from ...core.wording import clipped
from ..render.blocks import Badge, Block, Code, Paragraph, Phrase, Tone
from ..render.format_values import dollars, duration, percent
from ..render.labels import distinct_labels

RATES_BY_NAME = {rate.name: rate for rate in RATES}
LABELS = {
    "repair_convergence": "Ended green",
    "strict_convergence": "Green, none weakened",
    "first_pass_rate": "Green at first try",
    "no_artifact_rate": "Nothing ran",
    "wasted_share": "Wasted attempts",
    "flaky_rate": "Flaky attempts",
}
COUNTED = {
    "repair_convergence": "families that ended green",
    "strict_convergence": "families that ended green with no test weakened",
    "first_pass_rate": "families that were green at the first try",
    "no_artifact_rate": "attempts in which nothing ran",
    "wasted_share": "wasted attempts",
    "flaky_rate": "attempts with a flaky test",
}
TONES: dict[Verdict | None, Tone] = {"worse": "bad", "better": "good", "cannot tell": "doubt"}
_OUTCOMES = {
    "false_green": Badge("false green", "bad"),
    "not_converged": Badge("red", "bad"),
    "unverified": Badge("green, unverified", "doubt"),
    "repaired": Badge("green again", "good"),
    "first_pass": Badge("green", "good"),
}
MOST_ROWS = 25
_LONGEST_TEXT = 160
_LONGEST_NAME = 64


def rate_text(rate: Rate, figures: Figures) -> str:
    """Format a rate as `70%`, or as `50–70%` where some families are unverified."""
    high = percent(figures[rate.name])
    low = percent(figures[f"{rate.name}_low"]) if rate.low else high
    return high if low == high else f"{low.removesuffix('%')}–{high}"


def count_text(rate: Rate, figures: Figures) -> str:
    low, high = figures[rate.low or rate.part], figures[rate.part]
    return f"{'' if low == high else f'{low:,}–'}{high:,} of {figures[rate.whole]:,}"


def rate_with_count(rate: Rate, figures: Figures | None) -> str:
    if figures is None or not figures[rate.whole]:
        return "no data"
    return f"{rate_text(rate, figures)} ({count_text(rate, figures)})"


def cost_text(figures: Figures) -> str:
    return _partial_sum_text(dollars(figures["cost_usd"]), figures["costed_attempts"], figures)


def time_text(figures: Figures) -> str:
    return _partial_sum_text(duration(figures["duration_ms"]), figures["timed_attempts"], figures)


def _partial_sum_text(amount: str, stating: int, figures: Figures) -> str:
    """Prefix a sum with `at least` if only some attempts state their amount."""
    if not stating:
        return "unknown"
    return f"at least {amount}" if stating < figures["attempts"] else amount


def change_text(comparison: Comparison) -> str:
    """Describe a change, such as `wasted attempts rose to 40% (8 of 20) from 5% (1 of 20) last week`."""
    now, then = (rate_with_count(comparison.rate, side) for side in (comparison.now, comparison.then))
    when = "last week" if comparison.reference == "last week" else "in the weeks before"
    verb = "rose" if comparison.change > 0 else "fell"
    return f"{COUNTED[comparison.rate.name]} {verb} to {now} from {then} {when}"


def comparison_of(
    data: WeekData, rate: Rate, reference: Reference, subject: Subject = None
) -> Comparison | None:
    wanted = (rate, reference, subject)
    return next(
        (each for each in data.comparisons if (each.rate, each.reference, each.subject) == wanted), None
    )


def verdict_badge(comparison: Comparison | None) -> Badge | None:
    return Badge(comparison.verdict, TONES.get(comparison.verdict, "aside")) if comparison else None


def outcome_badge(outcome: str | None) -> Badge | None:
    return _OUTCOMES[outcome] if outcome else None


def day_text(moment: date, week: Week) -> str:
    day = moment.astimezone(week.zone) if isinstance(moment, datetime) else moment
    return f"{day.day} {day:%b %Y}"


def date_text(moment: datetime | None, week: Week) -> str | None:
    """Format a date as ISO 8601, so that a table can sort it."""
    return None if moment is None else moment.astimezone(week.zone).date().isoformat()


def previous_text(data: WeekData) -> str:
    """Name the week that families and failures are compared with."""
    return f"in {data.previous.name}" if data.previous and not data.last else "last week"


def short_text(text: str) -> str:
    return clipped(text, _LONGEST_TEXT)


def short_names(names: Iterable[str | None], limit: int = _LONGEST_NAME) -> dict[str, str]:
    """Return a label for each name that tells it from the others."""
    return distinct_labels((name for name in names if name is not None), limit)


def left_out(rows: pl.DataFrame, command: str) -> Iterator[Block]:
    """Yield a note if a table shows only the first MOST_ROWS of these rows."""
    if rows.height > MOST_ROWS:
        note = f"These are {MOST_ROWS} of {rows.height:,}. For all, run "
        yield Paragraph(Phrase(note, Code(f"truegreen {command}"), "."), "aside")


def shown_rates(weeks: Sequence[Figures]) -> list[Rate]:
    """Return the rates that in these weeks are neither always 0 nor always the same as Ended green."""

    def is_telling(rate: Rate, figures: Figures) -> bool:
        if not rate.higher_is_better:
            return bool(figures[rate.part])
        if rate.name == "repair_convergence":
            return bool(figures[rate.whole])
        own = figures[rate.low or rate.part], figures[rate.whole]
        return own != (figures["converged"], figures["families"])

    return [rate for rate in RATES if any(is_telling(rate, figures) for figures in weeks)]


def branch_name(data: WeekData) -> str:
    """Name the default branch, for which the runs that name no branch may stand in."""
    branch = data.reliability.branch
    return "the default branch" if branch and branch.name else "CI"


def red_branch_note(data: WeekData, rate: Rate, figures: Figures) -> str | None:
    """Qualify 100% green while the default branch is red: a green on any branch counts in the rate."""
    is_all_green = rate.higher_is_better and figures[rate.name] == 1
    return f"but {branch_name(data)} is still red" if is_all_green and data.is_branch_red else None
