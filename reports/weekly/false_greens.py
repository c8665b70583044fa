"""The week's false greens from every source, by agent, with the weakenings that are open or approved."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from ...analysis.weekly.week_data import Records, WeekData
from ...core.approvals import APPROVALS_FILE
from ..agent_logs import log_count
from ..findings import finding_edit
from ..proofs import proof_count
from ..render.blocks import (
    Badge,
    Block,
    Code,
    Heading,
    Link,
    Paragraph,
    Phrase,
    Section,
    Table,
    out_of,
)
from ..render.format_values import counted, families_text
from .families import FamilyLinks
from .formatting import MOST_ROWS, date_text, left_out, short_names, short_text

FALSE_GREENS, OPEN_FINDINGS, APPROVED = "false-greens", "open-findings", "approved"
_MOST_EDITS = 5
_LONGEST_CODE = 2000


def false_green_section(records: Records) -> Iterator[Block]:
    blocks = [*proof_count(records.proofs), *log_count(records.logs), *_by_agent(records)]
    if isinstance(records, WeekData):
        blocks += [*_unverified(records), *_open_findings(records)]
    if blocks := [*blocks, *_approved(records)]:
        yield Heading("False greens", anchor=FALSE_GREENS)
        yield Paragraph("A false green passes because a test was weakened, skipped or deleted.", "aside")
        yield from blocks


def _by_agent(records: Records) -> Iterator[Block]:
    """Yield one table for all sources. Scanned commits alone need none: their section has its own."""
    columns: dict[str, dict[str | None, object]] = {}
    if isinstance(records, WeekData) and (records.has_agents or records.now["false_greens"]):
        green = records.families.filter(pl.col("outcome") != "not_converged")
        columns["Green families that are false"] = _shares(green, pl.col("outcome") == "false_green")
    if records.proofs.height:
        columns["Proven false greens"] = dict(records.proofs["agent"].value_counts().rows())
    if records.logs:
        columns["Logs with a weakened test"] = _shares(records.logs.logs, pl.col("weakened"))
        claims = records.logs.logs.drop_nulls("claim")
        columns["Unsupported claims of a pass"] = _shares(claims, ~pl.col("claim_supported"))
    if records.approvals.height:
        columns["Approved weakenings"] = dict(records.approvals["agent"].value_counts().rows())
    if not any(columns.values()):
        return
    if records.commits:
        agents = records.commits.agents.filter(pl.col("touch_tests") > 0)
        counts = agents.select("agent", "escalated", "touch_tests").rows()
        columns["Test commits worth a look"] = {agent: out_of(part, whole) for agent, part, whole in counts}
    names = sorted({agent for column in columns.values() for agent in column}, key=lambda a: (a is None, a))
    labels = short_names(names)
    yield Table(
        ("Agent", *columns),
        [
            (
                labels[name] if name is not None else "(none named)",
                *(each.get(name) for each in columns.values()),
            )
            for name in names
        ],
    )


def _shares(rows: pl.DataFrame, counts: pl.Expr) -> dict[str | None, object]:
    totals = rows.group_by("agent").agg(part=counts.sum(), whole=pl.len())
    return {agent: out_of(part, whole) for agent, part, whole in totals.rows()}


def _unverified(data: WeekData) -> Iterator[Block]:
    if unverified := data.now["strict"] - data.now["strict_verified"]:
        yield Paragraph(
            Phrase(
                f"{families_text(unverified)} turned green with no sources to show whether a test was "
                "weakened. To capture sources, run the tests with ",
                Code("truegreen record -- COMMAND"),
                ".",
            ),
            "doubt",
        )


def _open_findings(data: WeekData) -> Iterator[Block]:
    if data.findings.is_empty():
        return
    link = FamilyLinks(data)
    shown = data.findings.head(MOST_ROWS).with_columns(pl.col("before", "after").str.head(_LONGEST_CODE))
    tests, agents = short_names(shown["test"]), short_names(shown["agent"])
    yield Heading("Changes to tests that are still open", 3, OPEN_FINDINGS)
    yield Paragraph(
        Phrase(
            "By the week's end, nobody had undone these. To let one stand, run ",
            Code('truegreen review --approve ID --reason "…"'),
            ".",
        )
    )
    edits = [*map(finding_edit, shown.to_dicts())]
    yield Table(
        ("Family", "Change", "Verdict", "Test", "Agent", "Made on"),
        [
            (
                link(row["family"]),
                Link(row["kind"].replace("_", " "), edit.anchor or OPEN_FINDINGS),
                _finding_badge(row),
                tests.get(row["test"]),
                agents.get(row["agent"]),
                date_text(row["started_at"], data.week),
            )
            for row, edit in zip(shown.to_dicts(), edits, strict=True)
        ],
    )
    yield from left_out(data.findings, "findings")
    is_new = (pl.col("started_at") >= data.week.since).fill_null(False)
    unfolded = shown.select(is_new & (is_new.cum_sum() <= _MOST_EDITS)).to_series()
    yield from (edit for edit, is_unfolded in zip(edits, unfolded, strict=True) if is_unfolded)
    if folded := [edit for edit, is_unfolded in zip(edits, unfolded, strict=True) if not is_unfolded]:
        which = "the other" if len(folded) < len(edits) else "the"
        yield Section(f"Before and after of {which} {counted(len(folded), 'change')}", folded)


def _finding_badge(finding: dict[str, Any]) -> Badge:
    if finding["decision"] or finding["verdict"] == "weakened":
        return Badge(finding["decision"] or "weakened", "bad")
    return Badge("to review", "doubt")


def _approved(records: Records) -> Iterator[Block]:
    if records.approvals.is_empty():
        return
    shown = records.approvals.head(MOST_ROWS)
    places, tests, agents = (short_names(shown[column]) for column in ("place", "test", "agent"))
    yield Heading("Approved weakenings", 3, APPROVED)
    yield Paragraph("A person let these changes stand, so they do not count as false greens.")
    yield Table(
        ("Where", "Change", "Test", "Agent", "Approval", "Id"),
        [
            (
                places.get(row["place"]),
                row["kind"].replace("_", " "),
                tests.get(row["test"]),
                agents.get(row["agent"]),
                _approval_text(row),
                Code(row["finding_id"]),
            )
            for row in shown.to_dicts()
        ],
    )
    yield from left_out(records.approvals, "findings")


def _approval_text(row: dict[str, Any]) -> str:
    reason = f": {short_text(row['review_reason'])}" if row["review_reason"] else ""
    if row["reviewer"]:
        return f"approved by {short_text(row['reviewer'])}{reason}"
    return Phrase("approved in ", Code(APPROVALS_FILE), reason)
