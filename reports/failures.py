"""Why attempts failed, and what that cost."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import polars as pl

from ..analysis.view_reader import Row
from .render.blocks import Block, Facts, Figure, Heading, Paragraph, Table
from .render.format_values import counted, dollars, duration, percent

if TYPE_CHECKING:
    from ..signatures.failure import Labels


def label_rows(labels: "Labels") -> pl.DataFrame:
    """Return the labels as the one row that `classify` prints as JSON or CSV."""
    evidence = [asdict(label) for label in (*labels.evidence, *labels.environment_evidence)]
    row = {
        "signatures": list(labels.signatures),
        "environment": labels.environment,
        "fingerprint": labels.fingerprint,
        "gist": labels.gist,
        "evidence": evidence,
    }
    return pl.DataFrame([row])


def label_blocks(labels: "Labels") -> Iterator[Block]:
    yield Facts(
        [
            ("Signatures", "\n".join(labels.signatures) or "unclassified: no rule gives it one"),
            ("Environment", "yes: editing the test cannot help" if labels.environment else "no"),
            ("In short", labels.gist),
            ("Fingerprint", labels.fingerprint),
        ]
    )
    for label in (*labels.evidence, *labels.environment_evidence):
        yield Facts([(label.signature, label.cause), ("rule", label.rule), ("matched", label.matched)])


def labels_text(failure: Row) -> str:
    """Return a failure's signatures as text, with `environment` if that is the cause."""
    return ", ".join(failure["signatures"] + ["environment"] * failure["environment"]) or "unclassified"


def cluster_blocks(clusters: pl.DataFrame) -> Iterator[Block]:
    if clusters.is_empty():
        yield Paragraph("Nothing has failed.")
    for row in clusters.to_dicts():
        seen = f", {row['first_seen']:%Y-%m-%d} to {row['last_seen']:%Y-%m-%d}" if row["first_seen"] else ""
        families = row["families"][0] if len(row["families"]) == 1 else f"{len(row['families']):,} families"
        lines = (
            row["gist"] or "(no message)",
            labels_text(row),
            f"{counted(row['attempts'], 'attempt')} of {families}{seen}",
        )
        yield Facts([(row["fingerprint"], "\n".join(lines))])


def clearance_blocks(clearance: pl.DataFrame, density: pl.DataFrame) -> Iterator[Block]:
    totals = density.row(0, named=True)
    if totals["per_failing_attempt"] is not None:
        yield Paragraph(
            "{signatures:,} signatures: {per_attempt:.2f} for each of {attempts:,} attempts, "
            "{per_failing_attempt:.2f} for each of {failing_attempts:,} failing ones.".format_map(totals)
        )
    if not clearance.is_empty():
        yield Heading("Cleared by the next repair")
        yield Table(
            ("signature", "cleared", "of", "rate"),
            [
                (row["signature"], row["cleared"], row["repairs"], Figure(percent(row["clearance_rate"])))
                for row in clearance.to_dicts()
            ],
        )


def most_wasteful_family(families: pl.DataFrame, wasted: int) -> Row | None:
    """Return the family with more than half of the wasted attempts, if it is one of several."""
    worst = families.sort("wasted_attempts", descending=True, maintain_order=True).row(0, named=True)
    return worst if families.height > 1 and worst["wasted_attempts"] * 2 > wasted else None


def waste_table(waste: pl.DataFrame) -> Table:
    return Table(
        ("category", "attempts", "share", "time", "tokens", "cost"),
        [
            (
                row["category"].replace("no_artifact", "nothing ran").replace("_", " "),
                row["attempts"],
                Figure(percent(row["share"])),
                Figure(duration(row["duration_ms"])),
                Figure("" if row["tokens"] is None else f"{row['tokens']:,}"),
                Figure(dollars(row["cost_usd"])),
            )
            for row in waste.to_dicts()
        ],
    )


def waste_blocks(waste: pl.DataFrame, stages: pl.DataFrame) -> Iterator[Block]:
    yield waste_table(waste)
    if waste["cost_usd"].is_null().all():
        yield Paragraph('No report states its cost: fill in "usage" in a native report.', "aside")
    if not stages.is_empty():
        yield Heading("Failures by stage")
        yield Table.of(stages)
