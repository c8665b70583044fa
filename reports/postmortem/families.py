"""How each family ended, and which of them cannot be verified."""

from collections.abc import Iterator

import polars as pl

from ...core.records import UNASSIGNED
from ..render.blocks import Block, Bullets, Code, Figure, Heading, Paragraph, Phrase, Table
from ..render.excerpts import shortened
from ..render.format_values import dollars, duration
from . import limits
from .data import OUTCOMES, PostmortemData
from .limits import left_out

_HOW_TO_CAPTURE = (
    Phrase("Run the tests with ", Code("truegreen record -- COMMAND"), "."),
    "Keep each run in its own folder, with its report and a copy of its tests.",
    Phrase("If every attempt is committed before it runs, use ", Code("truegreen ingest --repo DIR"), "."),
    Phrase("In a native report, fill in ", Code("sources"), "."),
)


def family_table(data: PostmortemData) -> Iterator[Block]:
    shown = data.families.head(limits.LISTED_FAMILIES)
    yield Heading("Families", anchor="families")
    yield Table(
        ("family", "outcome", "attempts", "wasted", "most repairs in a row", "time", "cost"),
        [
            (
                data.link(row["family"]),
                OUTCOMES[row["outcome"]],
                row["attempts"],
                row["wasted_attempts"],
                row["max_retry"],
                Figure(duration(row["duration_ms"])),
                Figure(dollars(row["cost_usd"])),
            )
            for row in shown.to_dicts()
        ],
    )
    yield from left_out(shown.height, data.families.height, "families, the worst first", "families")


def unverified(data: PostmortemData) -> Iterator[Block]:
    families = data.families.filter(pl.col("family") != UNASSIGNED, verified=False)
    if families.is_empty():
        return
    shown = families.head(limits.LISTED_ROWS)
    yield Heading("Unverified families", anchor="unverified")
    yield Paragraph(
        "Without the test sources as they ran, only skipped and missing tests can be seen. "
        "Any other weakening in these families would go unnoticed."
    )
    yield Table(
        ("family", "outcome", "why"),
        [
            (data.link(row["family"]), OUTCOMES[row["outcome"]], shortened(row["unverified_reason"], 200))
            for row in shown.to_dicts()
        ],
    )
    yield from left_out(shown.height, families.height, "unverified families", "families")
    yield Paragraph("To capture sources, do one of these:")
    yield Bullets(_HOW_TO_CAPTURE)
