"""The analyses as tables for a person: the columns that matter, within 80 characters."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .blocks import Block, Paragraph, Table

if TYPE_CHECKING:
    import polars as pl


def family_blocks(families: "pl.DataFrame") -> Iterator[Block]:
    yield Table(
        ("family", "outcome", "attempts", "max retry", "verified"),
        [
            (row["family"], _outcome(row), row["attempts"], row["max_retry"], row["verified"])
            for row in families.to_dicts()
        ],
    )


def signature_blocks(counts: "pl.DataFrame") -> Iterator[Block]:
    yield Paragraph("No failure has a signature.") if counts.is_empty() else Table.of(counts)


def pair_blocks(pairs: "pl.DataFrame") -> Iterator[Block]:
    if pairs.is_empty():
        yield Paragraph("No attempt has two signatures.")
        return
    yield Table(
        ("signature", "with", "attempts", "lift"),
        pairs.select("signature_a", "signature_b", "attempts", "lift").rows(),
    )
    yield Paragraph("A lift above 1 means that the two occur together more often than by chance.", "aside")


def phase_blocks(phases: "pl.DataFrame") -> Iterator[Block]:
    if phases.is_empty():
        yield Paragraph("No attempt has a phase. Give reports one with truegreen ingest --phase NAME.")
        return
    yield Table.of(phases)


def _outcome(family: dict[str, Any]) -> str:
    return str(family["status"])
