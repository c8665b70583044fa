"""Agents or models side by side on their own attempts, where there is no score sheet."""

from collections.abc import Iterator

from ...analysis.scorecard.comparing import AttemptComparison
from ...analysis.view_reader import Row
from ..render.blocks import Block, Code, Heading, Paragraph, Phrase
from ..render.format_values import counted, dollars
from .formatting import RowFormatters, amount, differences, distance, rate_chart, rate_text, side_by_side

_TEMPLATE = Code("truegreen compare --template")
_CONVERGED = ("repair_convergence", "converged", "families")
_STRICT = ("strict_convergence", "strict", "families", "strict_convergence_interval")


def _cost(row: Row) -> str:
    if row["cost_usd"] is None:
        return "not reported"
    return ("at least " if row["costed_attempts"] < row["attempts"] else "") + dollars(row["cost_usd"])


_ROWS: RowFormatters = {
    "Attempts / families": lambda row: f"{row['attempts']:,} / {row['families']:,}",
    "Ended green": lambda row: rate_text(row, *_CONVERGED),
    "Green with no test weakened": lambda row: rate_text(row, *_STRICT),
    "False greens / unverified": lambda row: f"{row['false_greens']:,} / {row['unverified']:,}",
    "Repairs: median, mean": lambda row: (
        f"{amount(row['median_repairs'])}, {amount(row['mean_repairs'])} (n={row['converged']:,})"
        if row["converged"]
        else "none ended green"
    ),
    "Steps changed: median, mean": distance,
    "Rejected findings": lambda row: f"{row['rejected_findings']:,} of {row['findings']:,}",
    "Cost": _cost,
}


def attempt_blocks(compared: AttemptComparison, *, detailed: bool) -> Iterator[Block]:
    by, scores = compared.by, compared.scores
    if scores.is_empty():
        advice = Phrase(
            f"Nothing to compare: found no trial, and no attempt that names its {by}. ",
            "Ingest a score sheet, or reports with ",
            Code(f"--{by} NAME"),
            ". ",
            _TEMPLATE,
            " starts a sheet.",
        )
        yield Paragraph(advice, "doubt")
        return
    yield Heading("Side by side, on their attempts")
    yield from side_by_side(scores, by, _ROWS)
    notes = [
        "Square brackets hold 95% intervals. A family is a spec file, or the unit that a report names.",
        "A false green passes with a weakened test.",
    ]
    if scores["unverified"].sum():
        notes.append("The edits of an unverified family could not be judged, and count as weakening no test.")
    if compared.unnamed:
        notes.append(f"Left out: {counted(compared.unnamed, 'attempt')} with no {by}.")
    if scores.height == 1:
        notes.append(f"There is no second {by} to compare with.")
    notes.append("Behaviour patterns need a score sheet: see ")
    yield Paragraph(Phrase(" ".join(notes), _TEMPLATE, "."), "aside")
    if detailed:
        yield from rate_chart(scores, by, "Ended green", _CONVERGED, "Of the families, with 95% intervals.")
        yield from rate_chart(
            scores, by, "Green with no test weakened", _STRICT, "Of the families, with 95% intervals."
        )
    yield from differences(compared.pairs, "family", "families", detailed)
