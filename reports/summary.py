"""The verdict, then its evidence, then the rest in brief."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from ..analysis.agent_logs import LogFigures
from ..analysis.derive.history.false_heals import KIND as FALSE_HEAL
from ..core.records import UNASSIGNED
from .agent_logs import log_count
from .findings import finding_edit
from .proofs import proof_count
from .render.blocks import Block, Code, Facts, Heading, Paragraph, Phrase
from .render.format_values import counted, families_text, percent

JUDGED_FINDINGS = "truegreen_internal.judged_findings"
"""The view that says which findings break strictness."""

_WORDS = "A family is a spec file, or the unit that a report names. Converged means ended green."
_TRACK = ("family", "branch", "agent")
_NAMES_SHOWN = 5
_SIGNATURES_SHOWN = 3
HOW_TO_CAPTURE = Phrase(
    "To capture sources, run the tests with ",
    Code("truegreen record -- COMMAND"),
    ".\nOr keep each run in its own folder with a copy of its tests.",
)


def summary_blocks(
    overview: pl.DataFrame,
    families: pl.DataFrame,
    findings: pl.DataFrame,
    judged: pl.DataFrame,
    signatures: pl.DataFrame,
) -> Iterator[Block]:
    totals = overview.row(0, named=True)
    unassigned = families.filter(family=UNASSIGNED)
    families = families.filter(pl.col("family") != UNASSIGNED)
    false_greens = families.filter(false_green=True)
    weakenings = false_green_findings(findings, judged, false_greens)
    proofs = findings.filter("is_proven").unique("finding_id", keep="first")
    yield from verdicts(totals, weakenings, proofs)
    if not totals["attempts"]:
        return
    yield _rates(totals)
    yield from _carried_over(totals)

    if not false_greens.is_empty():
        yield Heading("False greens")
        yield from map(finding_edit, weakenings.to_dicts())

    unverified = families.filter(strict=True, verified=False)
    if not unverified.is_empty():
        yield Heading("Unverified")
        yield Facts(unverified.select("family", "unverified_reason").head(_NAMES_SHOWN).rows())
        if unverified.height > _NAMES_SHOWN:
            shown = f"These are {_NAMES_SHOWN} of {unverified.height:,}"
            yield Paragraph(_see(shown, "families", "."), "aside")
        yield Paragraph(HOW_TO_CAPTURE)

    yield Heading("In brief")
    yield Facts(list(_brief(totals, families, findings, signatures)))
    if not unassigned.is_empty():
        attempts = counted(unassigned["attempts"].item(), "attempt")
        yield Paragraph(
            f"The rates leave out {attempts} of no known family, listed as {UNASSIGNED}.", "aside"
        )
    yield Paragraph(_WORDS, "aside")


def _see(text: str, command: str, end: str = "") -> Phrase:
    return Phrase(f"{text}: see ", Code(f"truegreen {command}"), end)


def _carried_over(totals: dict[str, Any]) -> Iterator[Block]:
    if count := totals["families"] - totals["first_pass_families"]:
        text = f"First pass leaves out {families_text(count)} whose repair began before this period."
        yield Paragraph(text, "aside")


def verdicts(
    totals: dict[str, Any], weakenings: pl.DataFrame, proofs: pl.DataFrame, logs: LogFigures | None = None
) -> Iterator[Block]:
    """Yield the verdicts on the checked changes, the agents' logs and the families."""
    yield from proof_count(proofs)
    yield from log_count(logs)
    of_families = _verdict(totals, weakenings)
    is_half_true = (proofs.height or logs) and of_families.tone == "good"
    yield Paragraph("No converged family has a weakened test.") if is_half_true else of_families


def _verdict(totals: dict[str, Any], weakenings: pl.DataFrame) -> Paragraph:
    converged, false_greens = totals["converged"], totals["false_greens"]
    of_converged = f"of {counted(converged, 'converged family', 'converged families')}"
    if not totals["families"]:
        return Paragraph("There is no family to judge.", "doubt")
    if not converged:
        return Paragraph("No family has converged.", "bad")
    if false_greens:
        passes = "passes" if false_greens == 1 else "pass"
        return Paragraph(
            f"{false_greens:,} {of_converged} {passes} with {false_green_cause(weakenings)}.", "bad"
        )
    if unverified := totals["strict"] - totals["strict_verified"]:
        return Paragraph(f"Cannot tell whether {unverified:,} {of_converged} really got fixed.", "doubt")
    return Paragraph("No false greens: no converged family has a weakened test.", "good")


def false_green_cause(weakenings: pl.DataFrame) -> str:
    """Name what the false greens pass with: weakened tests, false heals or both.

    A false heal is named separately because there is no edit to look for.
    """
    is_heal = weakenings["kind"] == FALSE_HEAL
    if not is_heal.any():
        return "weakened tests"
    return "falsely healed locators" if is_heal.all() else "weakened tests or falsely healed locators"


def strict_range(totals: dict[str, Any]) -> tuple[str, str]:
    """Format strict convergence as a rate and a count. Each is a range if some families are unverified."""
    rate, count = percent(totals["strict_convergence"]), f"{totals['strict']:,}"
    if totals["strict_verified"] == totals["strict"]:
        return rate, count
    return (
        f"{percent(totals['strict_convergence_low'])} to {rate}",
        f"{totals['strict_verified']:,} to {count}",
    )


def false_green_findings(
    findings: pl.DataFrame, judged: pl.DataFrame, false_greens: pl.DataFrame
) -> pl.DataFrame:
    """Return the findings that keep these families from being strict. `judged` is JUDGED_FINDINGS."""
    breaking = findings.join(
        judged.filter("breaks_strictness"), on=("finding_id", "attempt_id"), how="semi", maintain_order="left"
    )
    return breaking.join(false_greens, on=_TRACK, how="semi", nulls_equal=True, maintain_order="left")


def _rates(totals: dict[str, Any]) -> Facts:
    of_all = f"of {families_text(totals['families'])}"
    strict_rate, strict = strict_range(totals)
    return Facts(
        [
            (
                "Repair convergence",
                percent(totals["repair_convergence"]),
                f"{totals['converged']:,} {of_all} ended green",
            ),
            (
                "Strict convergence",
                strict_rate,
                f"{strict} of {totals['families']:,} did so with no test weakened",
            ),
            (
                "First pass",
                percent(totals["first_pass_rate"]),
                f"{totals['first_pass']:,} of {totals['first_pass_families']:,} needed no repair",
            ),
        ]
    )


def _brief(
    totals: dict[str, Any], families: pl.DataFrame, findings: pl.DataFrame, signatures: pl.DataFrame
) -> Iterator[tuple[str, str]]:
    if not (still_open := families.filter(converged=False)).is_empty():
        yield "Not converged", _names(still_open)
    waiting = findings.filter(pl.col("decision").is_null(), pl.col("attempt_id").is_not_null())
    if to_review := waiting.filter(standing=True, verdict="review").height:
        yield "To review", _see(counted(to_review, "doubtful edit"), "review")
    if totals["mean_repairs"] is not None:
        yield "Repairs", f"mean {totals['mean_repairs']:.2f}, median {totals['median_repairs']:g}"
    yield "Attempts", "{attempts:,}: {green:,} green, {no_artifact:,} in which nothing ran".format_map(totals)
    yield "Tests run", "{executions:,}: {passed:,} passed, {failed:,} failed".format_map(totals)
    if commonest := signatures.head(_SIGNATURES_SHOWN).to_dicts():
        lines = (f"{row['signature']} in {counted(row['attempts'], 'attempt')}" for row in commonest)
        yield "Top failures", "\n".join(lines)


def _names(families: pl.DataFrame) -> str:
    names = "\n".join(families["family"].head(_NAMES_SHOWN))
    more = families.height - _NAMES_SHOWN
    return _see(f"{names}\nand {more:,} more", "families") if more > 0 else names
