"""The analyses as tables for a person: the columns that matter, within 80 characters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .render.blocks import Block, Facts, Figure, Heading, Paragraph, Table
from .render.format_values import percent

if TYPE_CHECKING:
    import polars as pl


def family_blocks(families: "pl.DataFrame") -> Iterator[Block]:
    yield Table(
        ("family", "outcome", "attempts", "repairs", "verified"),
        [
            (row["family"], _outcome(row), row["attempts"], row["max_retry"], row["verified"])
            for row in families.to_dicts()
        ],
    )


def repair_blocks(repairs: "pl.DataFrame", strategies: "pl.DataFrame") -> Iterator[Block]:
    if repairs.is_empty():
        yield Paragraph("No test has been repaired.")
        return
    yield Table(
        ("family", "attempt", "strategy", "distance", "verdict", "then"),
        [
            (
                row["family"],
                row["position"] + 1,
                (row["strategy"] or "cannot tell") + (" (back again)" if row["oscillates"] else ""),
                row["distance"],
                row["verdict"].replace("_", " "),
                row["status"],
            )
            for row in repairs.to_dicts()
        ],
    )
    if not strategies.is_empty():
        yield Heading("Strategies in order")
        yield Facts(strategies.select("family", "strategies").rows())


def vanished_blocks(tests: "pl.DataFrame") -> Iterator[Block]:
    if tests.is_empty():
        yield Paragraph("No test has vanished from a report.")
        return
    yield Table(
        ("family", "attempt", "test", "what happened", "now found as"),
        [
            (row["family"], row["position"] + 1, row["title"], row["explanation"], _new_file_or_title(row))
            for row in tests.to_dicts()
        ],
    )


def _new_file_or_title(test: dict[str, Any]) -> str | None:
    place: str | None = test["new_file" if test["explanation"] == "moved" else "new_title"]
    return place


def signature_blocks(counts: "pl.DataFrame") -> Iterator[Block]:
    if counts.is_empty():
        yield Paragraph("No failure has a signature.")
        return
    yield Table(
        ("signature", "attempts", "of", "share", "families"),
        [
            (
                row["signature"],
                row["attempts"],
                row["all_attempts"],
                Figure(percent(row["share"])),
                row["families"],
            )
            for row in counts.to_dicts()
        ],
    )


def pair_blocks(pairs: "pl.DataFrame") -> Iterator[Block]:
    if pairs.is_empty():
        yield Paragraph("No attempt has two signatures.")
        return
    yield pair_table(pairs)
    yield Paragraph("A lift above 1 means that the two occur together more often than by chance.", "aside")


def pair_table(pairs: "pl.DataFrame") -> Table:
    return Table(
        ("signature", "with", "attempts", "lift"),
        [
            (row["signature_a"], row["signature_b"], row["attempts"], Figure(f"{row['lift']:.2f}"))
            for row in pairs.to_dicts()
        ],
    )


def _outcome(family: dict[str, Any]) -> str:
    if not family["converged"]:
        return f"open: {family['status'].replace('no_artifact', 'nothing ran')}"
    if family["false_green"]:
        return "false green"
    if not family["verified"]:
        return "green, unverified"
    return "first pass" if family["first_pass"] else "repaired"
