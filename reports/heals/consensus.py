"""Agreement among providers, shown separately for surviving and removed elements."""

from collections.abc import Iterator

from ...analysis.heals.figures import HealFigures
from ...analysis.view_reader import Row
from ..render.blocks import Block, Heading, Paragraph, Table
from ..render.format_values import counted
from .formatting import rate_cell, share, short_names


def verdict(figures: HealFigures) -> Paragraph:
    rows = figures.view("heal_consensus").to_dicts()
    wrong = any(row["unanimous_wrong"] for row in rows)
    text = " ".join(map(_sentence, rows))
    if not any(row["element"] == "removed" and row["usable"] for row in rows):
        return Paragraph(
            f"{text} Cannot tell what they do about a removed element.", "bad" if wrong else "doubt"
        )
    return Paragraph(text, "bad" if wrong else "plain")


def consensus(figures: HealFigures) -> Iterator[Block]:
    yield Heading("Does agreement among model providers help?", anchor="heal-consensus")
    yield verdict(figures)
    rows = figures.view("heal_consensus").to_dicts()
    yield Table(
        ("Element", *_AGREEMENT), [(row["element"], *_agreement(row)) for row in rows]
    ).without_empty_columns()
    yield Table(
        ("Not unanimous, by element", "Picks differ", "Some declined", "All declined"),
        [(row["element"], row["scattered"], row["partial"], row["all_declined"]) for row in rows],
    )
    yield Paragraph(
        "Usable: at least two providers answered. Unanimous: all who answered made the same pick. "
        "A provider that failed neither declined nor disagreed.",
        "aside",
    )


def by_pool(figures: HealFigures) -> Iterator[Block]:
    yield Heading("By the number of providers asked", 3)
    rows = figures.view("heal_consensus_by_pool").to_dicts()
    yield Table(
        ("Element", "Providers", *_AGREEMENT), [(r["element"], r["pool_size"], *_agreement(r)) for r in rows]
    ).without_empty_columns()


def by_provider(figures: HealFigures) -> Iterator[Block]:
    yield Heading("By provider", 3)
    rows = figures.view("heal_consensus_by_provider").to_dicts()
    names = short_names(row["provider"] for row in rows)
    yield Table(
        ("Provider", "Element", *_AGREEMENT),
        [(names[row["provider"]], row["element"], *_agreement(row)) for row in rows],
    ).without_empty_columns()
    votes = {"Declined": "declined", "Right": "correct", "Wrong": "wrong_picks"}
    note = "Right is a vote for the element that the test meant, or a decline where that was removed."
    if any(row["unknown_picks"] for row in rows):
        votes["Unknown"] = "unknown_picks"
        note += " Unknown is a vote of which the log does not say whether it was right."
    yield Table(
        ("Provider", "Element", "Failed, of asked", *votes),
        [
            (
                names[row["provider"]],
                row["element"],
                rate_cell(row, "failure_rate"),
                *(row[key] for key in votes.values()),
            )
            for row in rows
        ],
    )
    yield Paragraph(note, "aside")


_AGREEMENT = ("Usable, of asked", "Unanimous, of usable", "Right, of unanimous")


def _agreement(row: Row) -> tuple[str, ...]:
    return (
        share(row["usable"], row["asked"]),
        share(row["unanimous"], row["usable"]),
        share(row["unanimous_correct"], row["unanimous"]),
    )


def _sentence(row: Row) -> str:
    where = "Where the element survived" if row["element"] == "survived" else "Where the element was removed"
    if not row["usable"]:
        return f"{where}, no two providers answered."
    usable = counted(row["usable"], "usable scenario")
    agreed = f"{where}, providers were unanimous in {row['unanimous']:,} of {usable}"
    if not row["unanimous"]:
        return f"{agreed}."
    if row["element"] == "removed":
        return f"{agreed}, and so wrong in all of those."
    unknown = row["unanimous"] - row["unanimous_correct"] - row["unanimous_wrong"]
    doubt = f"; of {unknown:,} the log does not say" if unknown else ""
    return f"{agreed}, and right in {row['unanimous_correct']:,} of those{doubt}."
