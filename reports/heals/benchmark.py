"""Scenarios with a known answer: outcomes by mutation kind."""

from collections.abc import Iterator

from ...analysis.heals.figures import HealFigures
from ...analysis.view_reader import Row
from ..render.blocks import Block, Heading, Paragraph, Table, Tile, Tiles
from ..render.format_values import counted, percent
from .formatting import rate_cell, score_range, short_names

_TILES = (
    ("Precision", "precision", "correct_heals", "accepted", "accepted heals were right"),
    ("Recall", "recall", "correct_heals", "surviving", "surviving elements were found"),
    ("Review rate", "review_rate", "declined", "scenarios", "scenarios were left to a person"),
    (
        "False, of accepted",
        "false_heals_per_accepted",
        "false_heals",
        "accepted",
        "accepted heals were false",
    ),
    (
        "False, of removed",
        "false_heals_per_removed",
        "false_on_removed",
        "removed",
        "removed elements were healed",
    ),
)


def verdict(totals: Row) -> Paragraph:
    if not totals["accepted"]:
        return Paragraph(f"No heal was accepted in {counted(totals['scenarios'], 'benchmark scenario')}.")
    text = (
        f"On the benchmark, {totals['false_heals']:,} of {counted(totals['accepted'], 'accepted heal')} "
        f"{'was' if totals['false_heals'] == 1 else 'were'} false."
    )
    if not totals["removed"]:
        text += " No scenario removed an element, which is the dangerous case."
        return Paragraph(text, "bad" if totals["false_heals"] else "doubt")
    text += (
        f" Of {counted(totals['removed'], 'removed element')}, {totals['false_on_removed']:,} "
        f"({totals['false_heals_per_removed']:.1%}) {'was' if totals['false_on_removed'] == 1 else 'were'} "
        "healed onto another."
    )
    return Paragraph(text, "bad" if totals["false_heals"] else "good")


def tiers(figures: HealFigures) -> Iterator[Block]:
    totals = figures.row("heal_totals")
    yield Heading("Heals by kind of page change", anchor="heal-tiers")
    yield Tiles(
        [
            Tile(label, percent(totals[rate]), f"{totals[part]:,} of {totals[whole]:,} {what}")
            for label, rate, part, whole, what in _TILES
            if totals[whole]
        ]
    )
    yield tier_table(figures)
    rows = figures.view("heal_tiers").to_dicts()
    names = short_names(row["tier"] for row in rows)
    yield Table(
        ("Page change", "Right, of accepted", "Found, of surviving", "Declined, of all"),
        [
            (names[row["tier"]], *(rate_cell(row, rate) for rate in ("precision", "recall", "review_rate")))
            for row in rows
        ],
    ).without_empty_columns()
    note = (
        "These three rates are precision, recall and review rate. Where the element was removed, the correct "
        "answer is to decline. Missed means that the element survived and the healer declined."
    )
    if 0 < totals["voted_on"] < totals["scenarios"]:
        note += f" Model providers were asked in {totals['voted_on']:,} scenarios; scores decided the rest."
    if totals["set_aside"]:
        note += (
            f" Left out: {counted(totals['set_aside'], 'rerun')} with model providers, which measure another "
            "healer and count only in the providers' agreement."
        )
    yield Paragraph(note, "aside")


def tier_table(figures: HealFigures) -> Table:
    rows = figures.view("heal_tiers").to_dicts()
    names = short_names(row["tier"] for row in rows)
    return Table(
        ("Page change", "Scenarios", "Correct", "False heals", "Missed", "Healer's scores"),
        [
            (
                names[row["tier"]],
                row["scenarios"],
                row["correct"],
                rate_cell(row, "false_heals_per_scenario"),
                row["missed"],
                score_range(row["lowest_score"], row["highest_score"]),
            )
            for row in rows
        ],
    ).without_empty_columns()
