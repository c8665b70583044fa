"""Phases and their comparisons, for a person."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .render.blocks import Badge, Block, Facts, Figure, Heading, Paragraph, Table, Tone, out_of
from .render.format_values import counted, p_value, percent

if TYPE_CHECKING:
    import polars as pl

_VERDICTS: dict[str, tuple[str, Tone]] = {
    "regressed": ("regressed", "bad"),
    "improved": ("improved", "good"),
    "shifted": ("shifted", "doubt"),
    "no_change": ("no change", "plain"),
    "too_few": ("too few to tell", "doubt"),
}
_METRICS = {
    "convergence": "ended green",
    "strict_convergence": "none weakened",
    "first_pass_rate": "first pass",
    "no_artifact_rate": "nothing ran",
    "signature_mix": "signature mix",
}
_PLAIN_WORDS = {
    "strict convergence": "share that ended green with no test weakened",
    "convergence": "share that ended green",
    "first-pass rate": "share that was green at the first try",
    "no-artifact rate": "share of attempts that ran nothing",
    "trials": "repair loops and greens outside one",
}


def plain_reasons(reasons: str) -> list[str]:
    """Return each of a phase's stored reasons, in words that need no glossary."""
    for term, words in _PLAIN_WORDS.items():
        reasons = reasons.replace(term, words)
    return reasons.split("; ")


def phase_blocks(phases: "pl.DataFrame") -> Iterator[Block]:
    rows = phases.to_dicts()
    if not rows:
        yield Paragraph("No attempt belongs to a phase.")
        return
    yield _headline(rows)
    yield Table(
        ("phase", "attempts", "ended green", "none weakened", "nothing ran", "verdict"),
        [
            (
                row["phase"],
                row["attempts"],
                out_of(row["converged"], row["families"]) if row["families"] else None,
                row["strict"] if row["families"] else None,
                row["no_artifact"],
                verdict_badge(row["verdict"]),
            )
            for row in rows
        ],
    )
    yield Paragraph(
        "Ended green counts families: spec files, or the units that reports name. Each counts in the phase "
        "of its last attempt. A verdict weighs every repair loop that began in the phase against those of "
        "the phase before.",
        "aside",
    )
    if detected := [row["phase"] for row in rows if row["detected"]]:
        yield Paragraph(
            f"A name such as “{detected[-1]}” numbers a phase that no report labels. A new one begins "
            "wherever the results clearly changed.",
            "aside",
        )
    for row in rows:
        if row["regression"] or (row["verdict"] and (row["detected"] or row["verdict"] == "improved")):
            yield Heading(row["phase"], 3)
            yield Facts(list(_phase_facts(row)))


def comparison_blocks(comparisons: "pl.DataFrame") -> Iterator[Block]:
    if comparisons.is_empty():
        yield Paragraph("There are no two phases to compare.")
        return
    for (phase, previous), boundary in comparisons.group_by("phase", "previous", maintain_order=True):
        rows = boundary.to_dicts()
        yield Heading(f"{phase} against {previous}")
        yield Table(
            ("metric", "before", "after", "h", "adj. p", "verdict"),
            [
                (
                    _METRICS[row["metric"]],
                    _share(row["previous_count"], row["previous_total"]),
                    _share(row["count"], row["total"]),
                    None if row["effect_size"] is None else Figure(f"{row['effect_size']:+.2f}"),
                    _p_cell(row["adjusted_p"]),
                    verdict_badge(row["verdict"]),
                )
                for row in rows
            ],
        )
        for row in rows:
            if row["note"]:
                yield Paragraph(f"This is {row['note']}.")
            if row["signature"]:
                yield Paragraph(f"The signature shown is {row['signature']}.", "aside")
    yield Paragraph(
        "Nothing ran counts attempts, and the signature mix repair loops. The rest count repair loops, and "
        "green attempts outside one. h is Cohen's effect size: 0.2 is small and 0.8 large.",
        "aside",
    )


def _headline(rows: list[dict[str, Any]]) -> Paragraph:
    verdicts = [row["verdict"] for row in rows if row["verdict"]]
    if not verdicts:
        if rows[0]["detected"]:
            return Paragraph("No change was detected. A short history may hold too few repair loops to tell.")
        return Paragraph("There is one phase, and none before it to compare it with.")
    regressed, unknown = verdicts.count("regressed"), verdicts.count("too_few")
    doubt = f" {counted(unknown, 'has', 'have')} too few repair loops to tell." if unknown else ""
    if regressed:
        return Paragraph(f"{regressed:,} of {counted(len(rows), 'phase')} regressed.{doubt}", "bad")
    return Paragraph(f"No regression was found.{doubt}", "doubt" if unknown else "good")


def _phase_facts(phase: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if phase["started_at"]:
        yield "began", f"{phase['started_at']:%Y-%m-%d %H:%M} UTC"
    if phase["reasons"]:
        yield from (("regressed", reason) for reason in plain_reasons(phase["reasons"]))
    yield "changed", phase["changed"] or "no model, agent or commit that the reports name"


def verdict_badge(verdict: str | None) -> Badge | None:
    return Badge(*_VERDICTS[verdict]) if verdict else None


def _share(count: int, total: int) -> Figure | None:
    return Figure(f"{count:,}/{total:,} {percent(count / total):>4}") if total else None


def _p_cell(p: float | None) -> Figure | None:
    return None if p is None else Figure(p_value(p))
