"""Findings, each with its evidence."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .render.blocks import Block, Code, Edit, Heading, Paragraph, Phrase, Table, Tone

if TYPE_CHECKING:
    import polars as pl


def finding_blocks(findings: "pl.DataFrame") -> Iterator[Block]:
    if findings.is_empty():
        clean = "No findings. Only verified families can be called clean: see "
        yield Paragraph(Phrase(clean, Code("truegreen families"), "."))
        return
    columns = ["family", "kind", "verdict", "standing"]
    if findings["change_id"].count():
        columns = [*["family"] * bool(findings["family"].count()), "file", *columns[1:], "proof"]
    if findings["decision"].count():
        columns.append("decision")
    yield Table.of(findings.select(columns))
    groups: dict[str, list[Edit]] = {"Standing": [], "Approved": [], "History": []}
    for row in findings.to_dicts():
        is_approved = row["decision"] == "approved" and not row["undone_attempt_id"]
        group = "Standing" if row["standing"] else "Approved" if is_approved else "History"
        groups[group].append(finding_edit(row))
    for heading, edits in groups.items():
        if edits:
            yield Heading(heading)
            yield from edits


def finding_edit(finding: dict[str, Any]) -> Edit:
    """Return the block for one row of the findings view."""
    more = len(finding.get("tests") or ()) - 1
    test = f"{finding['test']} and {more:,} more" if more > 0 else finding["test"]
    return Edit(
        title=_title(finding),
        tone=_tone(finding),
        context=known_facts(test=test, file=file_and_line(finding), change=_change_text(finding)),
        before=finding["before"] or "",
        after=finding["after"] or "",
        consequences=known_facts(
            why=finding["reason"],
            explained=finding.get("explained_by"),
            **{"was failing": None if finding.get("evidence") else finding["hidden_failure"]},
            proof=finding.get("proof"),
            evidence=finding.get("evidence"),
            decision=decision_text(finding),
            decided=finding.get("reviewed_at") and f"{finding['reviewed_at']:%Y-%m-%d}",
            since=history_text(finding),
            id=Code(finding["finding_id"]),
        ),
        anchor=finding["finding_id"],
    )


def _title(finding: dict[str, Any]) -> str:
    kind = finding["kind"].replace("_", " ")
    if finding.get("change_id"):
        return f"{'Proven false green' if finding['is_proven'] else finding['file']}: {kind}"
    where = "" if finding["position"] is None else f" at attempt {finding['position'] + 1}"
    return f"{finding['family']}: {kind}{where}"


def _tone(finding: dict[str, Any]) -> Tone:
    if not finding["standing"]:
        return "plain"
    return "bad" if finding.get("is_proven") else tone_of(finding["verdict"])


def _change_text(finding: dict[str, Any]) -> str | None:
    """Say which change a recorded finding belongs to."""
    if not finding.get("change_id"):
        return None
    day = finding["started_at"] and f"{finding['started_at']:%Y-%m-%d}"
    return ", ".join(
        filter(None, [(finding.get("commit") or "")[:8], finding["branch"], finding["agent"], day])
    )


def tone_of(verdict: str) -> Tone:
    return "bad" if verdict == "weakened" else "doubt"


def file_and_line(finding: dict[str, Any]) -> str:
    return ":".join(str(finding[part]) for part in ("file", "line") if finding[part])


def known_facts(**facts: str | None) -> list[tuple[str, str]]:
    return [(label, text) for label, text in facts.items() if text]


def decision_text(finding: dict[str, Any]) -> str | None:
    """Say what a person decided, such as `approved by ana: the feature is gone`."""
    if not finding.get("decision"):
        return None
    who = f" by {finding['reviewer']}" if finding.get("reviewer") else ""
    why = f": {finding['review_reason']}" if finding["review_reason"] else ""
    return f"{finding['decision']}{who}{why}"


def history_text(finding: dict[str, Any]) -> str | None:
    """Say why an attempt's finding does not stand, unless an approval is all the reason."""
    if finding.get("undone_attempt_id"):
        return "A later attempt undid it."
    if finding["standing"] or not finding.get("attempt_id") or finding["decision"] == "approved":
        return None
    return "No repair loop ended with it, so no rate counts it."
