"""What another threshold would have done on the benchmark."""

from collections.abc import Iterator

import polars as pl

from ...analysis.heals.figures import HealFigures
from ...analysis.view_reader import Row
from ..render.blocks import Block, Chart, Heading, Link, Paragraph, Phrase, Table
from ..render.format_values import counted
from .formatting import interval_cell, rate_cell, score, score_range

_NO_FALSE_HEAL = "no-false-heal"


def sweep(figures: HealFigures, *, charts: bool = False) -> Iterator[Block]:
    overlap, steps = figures.row("heal_overlap"), figures.view("heal_sweep")
    yield Heading("Would another threshold help?", anchor="heal-sweep")
    yield separation(overlap)
    if charts and not (bins := figures.score_bins()).is_empty():
        from ..charts.heals import score_chart

        band = " The shaded band is where the two overlap." if overlap["separable"] is False else ""
        yield Chart(score_chart(bins, overlap), f"Scores of the picks, accepted or not.{band}")
    if steps.is_empty():
        yield Paragraph("No accepted heal has a score, so there is no threshold to sweep.", "doubt")
        return
    if overlap["highest_false"] is not None:
        totals = figures.row("heal_totals")
        yield Paragraph(
            Phrase(
                "Stopping every scored false heal takes ",
                Link(f"a threshold above {score(overlap['highest_false'])}", _NO_FALSE_HEAL),
                f". That keeps {overlap['correct_above_false']:,} of "
                f"{counted(totals['correct_heals'], 'correct heal')}.",
            )
        )
    yield Paragraph(
        "These figures are hindsight. A threshold picked from them is fitted to these very scenarios, and "
        "is likely to do worse on new ones. Try it on another benchmark run before you rely on it.",
        "doubt",
    )
    if charts:
        from ..charts.heals import sweep_chart

        yield Chart(
            sweep_chart(steps), "Surviving elements found (recall) and false heals, at each threshold."
        )
    yield _sweep_table(steps)
    yield Paragraph(
        "The first row is the healer as it ran. The others are every threshold, in steps of 0.01, that no "
        "other beats: none finds as many elements with fewer false heals, or more with as few. Brackets "
        "hold 95% intervals, which treat the scenarios as independent and do not allow for the hindsight.",
        "aside",
    )
    yield Paragraph(_unknown_range_note(overlap), "doubt")
    note = "A declined heal stays declined at every threshold: it may have been ambiguous, or lost a vote."
    if overlap["unscored"]:
        note += (
            f" {counted(overlap['unscored'], 'accepted heal')} with no score count as accepted throughout."
        )
    yield Paragraph(note, "aside")


def separation(overlap: Row) -> Paragraph:
    if overlap["separable"] is None:
        lacking = "removed" if overlap["surviving"] else "surviving"
        return Paragraph(
            f"Cannot tell whether a threshold separates the two kinds: no {lacking} element has a score.",
            "doubt",
        )
    surviving, removed = (
        score_range(overlap[f"{kind}_low"], overlap[f"{kind}_high"]) for kind in ("surviving", "removed")
    )
    ranges = (
        f"Surviving elements score {surviving}, and the best wrong picks (decoys) for removed ones {removed}."
    )
    low, high = score(overlap["surviving_low"]), score(overlap["removed_high"])
    if overlap["separable"]:
        return Paragraph(
            f"In this log, a threshold above {high} and up to {low} separates removed from surviving "
            f"elements. {ranges} That rests on {overlap['surviving']:,} surviving and "
            f"{overlap['removed']:,} removed, and need not hold for others."
        )
    return Paragraph(
        f"No threshold separates removed from surviving elements. {ranges} "
        f"{overlap['removed_in_overlap']:,} of {counted(overlap['removed'], 'decoy')} reach {low}, and "
        f"{overlap['surviving_in_overlap']:,} of "
        f"{counted(overlap['surviving'], 'surviving element')} score no more than {high}.",
        "bad",
    )


def _unknown_range_note(overlap: Row) -> str:
    why = (
        "the one in force"
        if overlap["stated_threshold"] is not None
        else "the lowest accepted score (it does not state the threshold in force)"
    )
    return (
        f"The log cannot speak for thresholds below {score(overlap['known_from'])}, {why}. They could accept "
        "picks that were declined, and whether those were right is not in the log."
    )


def _sweep_table(steps: pl.DataFrame) -> Table:
    """Return the lowest known threshold and the unbeaten ones. Those that do the same share a row."""
    known = steps.filter("known")
    shown = (
        known.group_by("correct_heals", "false_heals", maintain_order=True)
        .agg(pl.all().first(), highest=pl.col("threshold").last())
        .filter(pl.col("unbeaten") | (pl.col("threshold") == known["threshold"][0]))
        .to_dicts()
    )
    return Table(
        ("Threshold", "Found, of surviving", "False, of accepted", "False, of removed", "Declined, of all"),
        [
            (
                score_range(row["threshold"], row["highest"]),
                interval_cell(row, "recall"),
                interval_cell(row, "false_heals_per_accepted"),
                interval_cell(row, "false_heals_per_removed"),
                rate_cell(row, "review_rate"),
            )
            for row in shown
        ],
        [_NO_FALSE_HEAL if row is shown[-1] and not row["false_heals"] else None for row in shown],
    ).without_empty_columns()
