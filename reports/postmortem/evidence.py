"""The findings as cards, each linked to the attempt that brought it in."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from ...analysis.view_reader import Row
from ..findings import decision_text, finding_edit, history_text, tone_of
from ..render.blocks import Badge, Block, Code, Edit, Heading, Link, Paragraph, Phrase, Table
from ..render.excerpts import shortened
from ..render.format_values import counted
from . import limits
from .data import PostmortemData, attempt_link, separated
from .limits import left_out, take_within_limits

_COLUMNS = ("id", "family", "change", "made at", "verdict")


def false_greens(data: PostmortemData) -> Iterator[Block]:
    if data.weakenings.height:
        yield Heading("False greens", anchor="false-greens")
        yield Paragraph(
            "These families pass, but an edit or a false heal made their tests less able to fail."
        )
        yield from _cards(data, data.weakenings, "weakenings")


def review_queue(data: PostmortemData) -> Iterator[Block]:
    queue = data.view("review_queue")
    if queue.is_empty():
        return
    yield Heading("Review queue", anchor="review-queue")
    yield Paragraph(
        Phrase(
            f"{counted(queue.height, 'finding waits', 'findings wait')} for a decision: ",
            Code('truegreen review --approve ID --reason "..."'),
            ", or ",
            Code("--reject ID"),
            ".",
        )
    )
    listed = queue.head(limits.LISTED_ROWS).to_dicts()
    yield Table(_COLUMNS, [_row(data, finding) for finding in listed])
    yield from left_out(len(listed), queue.height, "findings", "review")
    others = queue.join(data.weakenings, on="finding_id", how="anti", maintain_order="left")
    yield from _cards(data, others, "edits that are not among the false greens")


def approved(data: PostmortemData) -> Iterator[Block]:
    if data.approved.height:
        yield Heading("Approved", anchor="approved")
        yield Paragraph("These edits are still in the tests. A person approved each, so no rate counts it.")
        yield from _cards(data, data.approved, "approved edits")


def other_findings(data: PostmortemData, shown: set[str]) -> Iterator[Block]:
    """Yield the findings that have no card yet: as cards, then as rows. `shown` holds the anchors so far."""
    rows = [
        each
        for each in data.findings.unique(
            ("finding_id", "family"), keep="first", maintain_order=True
        ).to_dicts()
        if (each["finding_id"], each["family"]) not in data.with_cards
        and (each["attempt_id"] or each["finding_id"] not in shown)
    ]
    if not rows:
        return
    yield Heading(counted(len(rows), "other finding"), anchor="other-findings")
    cards = _first_cards(data, rows)
    yield from cards
    if rest := rows[len(cards) :]:
        states = (decision_text(each) or history_text(each) for each in rest)
        yield Table(
            (*_COLUMNS, "note"),
            [
                (*_row(data, each), state and shortened(state, limits.NAME_LENGTH))
                for each, state in zip(rest, states, strict=True)
            ],
            anchors=[each["finding_id"] for each in rest],
        )
    everything = data.view("findings")["finding_id"].n_unique()
    yield from left_out(data.findings["finding_id"].n_unique(), everything, "findings", "findings")


def _cards(data: PostmortemData, findings: pl.DataFrame, what: str) -> Iterator[Block]:
    cards = _first_cards(data, findings.head(limits.CARDS).to_dicts())
    data.with_cards.update(findings.head(len(cards)).select("finding_id", "family").rows())
    yield from cards
    if len(cards) < findings.height:
        text = f"This shows {len(cards):,} of {findings.height:,} {what}. The rest are among the "
        yield Paragraph(Phrase(text, Link("other findings", "other-findings"), "."), "aside")


def _first_cards(data: PostmortemData, findings: list[Row]) -> list[Edit]:
    return take_within_limits((_card(data, each) for each in findings), limits.CARDS, limits.CARDS_BYTES)


def _card(data: PostmortemData, finding: Row) -> Edit:
    """Return the finding's card, with a link to each attempt of its family that made the same edit."""
    card = finding_edit(finding | {"family": data.labels.get(finding["family"], finding["family"])})
    if not finding["attempt_id"]:
        return card
    if finding["attempt_id"] in data.earlier_attempts:
        day = f" on {finding['started_at']:%Y-%m-%d}," if finding["started_at"] else ""
        return replace(card, context=[*card.context, ("made", f"{day} before this period".strip())])
    alike = data.findings.filter(finding_id=finding["finding_id"], family=finding["family"])
    attempts = {finding["attempt_id"]: finding["position"]}
    attempts.update(alike.select("attempt_id", "position").drop_nulls().rows())
    parts = separated((attempt_link(*attempt) for attempt in attempts.items()), ", ")
    return replace(card, context=[*card.context, ("story", Phrase(*parts))])


def _row(data: PostmortemData, finding: Row) -> tuple[object, ...]:
    return (
        Link(finding["finding_id"], finding["finding_id"]),
        finding["family"] and data.link(finding["family"]),
        finding["kind"].replace("_", " "),
        finding["attempt_id"] and attempt_link(finding["attempt_id"], finding["position"]),
        Badge(finding["verdict"], tone_of(finding["verdict"])),
    )
