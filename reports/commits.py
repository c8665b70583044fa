"""The scanned commits, as `scan`, the postmortem and the weekly report show them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

import polars as pl

from ..analysis.commits import CommitFigures
from .findings import file_and_line, known_facts, tone_of
from .render.blocks import (
    Badge,
    Block,
    Code,
    Edit,
    Figure,
    Heading,
    Paragraph,
    Phrase,
    Section,
    Table,
    out_of,
)
from .render.format_values import counted, percent

_COMMITS_SHOWN = 20
_FINDINGS_SHOWN = 3
_SUBJECT_LENGTH = 60
_NO_AGENT = "(none named)"


def commit_section(figures: CommitFigures | None) -> Iterator[Block]:
    """Yield a report's section, with the evidence for each commit that it lists."""
    if figures is None:
        return
    yield Heading("Commits", anchor="commits")
    yield from _totals(figures)
    yield from _agents(figures, level=3)
    if figures.escalated.height:
        yield Heading("Worth a look", 3)
    for commit, findings in _worth_a_look(figures):
        edits: list[Block] = [_edit(finding) for finding in findings[:_FINDINGS_SHOWN]]
        if more := len(findings[_FINDINGS_SHOWN:]):
            edits.append(Paragraph(f"And {counted(more, 'more finding')}.", "aside"))
        edits.append(Paragraph(Phrase("For all of it, run ", Code(_check_command(commit))), "aside"))
        short_id, day, who, subject = _describe(commit)
        badges = [Badge(f"{who}, {day}", "plain"), Badge(_kinds(findings), "bad")]
        yield Section(f"{short_id} {subject}", edits, badges=badges)
    yield from _left_out(figures)


def scan_blocks(figures: CommitFigures) -> Iterator[Block]:
    """Yield what `scan` prints."""
    if figures.commits.is_empty():
        yield Paragraph("No commit lies in this range and passes the filters.", "doubt")
        return
    yield from _totals(figures)
    if listed := list(_worth_a_look(figures)):
        yield Heading("Worth a look")
        rows = [[*_describe(commit), _kinds(findings)] for commit, findings in listed]
        yield Table(["Commit", "Date", "By", "Subject", "What blocks"], rows)
        yield from _left_out(figures)
        yield Paragraph(f"For the evidence on the first, run {_check_command(listed[0][0])}", "aside")
    yield from _agents(figures, level=2)


def _totals(figures: CommitFigures) -> Iterator[Block]:
    commits, escalated = figures.commits, figures.escalated.height
    touching = int(figures.agents["touch_tests"].sum())
    scanned = f"{counted(commits.height, 'commit')} scanned"
    if touching:
        worth = counted(touching, "that touches tests", "that touch tests")
        verb = "is" if escalated == 1 else "are"
        text = f"{scanned}. Of {worth}, {escalated:,} {verb} worth a look."
        yield Paragraph(text, "bad" if escalated else "good")
    else:
        yield Paragraph(f"{scanned}. None that was checked touches tests.")
    unchecked = commits.filter(pl.col("decision").is_null())
    if unchecked.height:
        first = unchecked.row(0, named=True)
        cause = f"{first['commit'][:8]}: {' '.join(first['doubts'])}"
        yield Paragraph(f"{counted(unchecked.height, 'commit')} could not be checked. {cause}", "doubt")
    if partly := commits.filter(pl.col("doubts").list.len() > 0, "touches_tests", decision="accept").height:
        accepted = counted(partly, "accepted commit was", "accepted commits were")
        yield Paragraph(f"{accepted} judged only in part: see doubts in the view commits.", "doubt")


def _agents(figures: CommitFigures, level: Literal[2, 3]) -> Iterator[Block]:
    yield Heading("By agent", level)
    rows = [
        [agent or _NO_AGENT, Figure(f"{commits:,}"), out_of(escalated, touching), Figure(percent(rate))]
        for agent, commits, touching, escalated, rate in figures.agents.rows()
    ]
    yield Table(["Agent", "Commits", "Worth a look", "Rate"], rows)
    note = "Rates are out of the commits that touch tests. An agent that signs nothing cannot be told"
    yield Paragraph(f"{note} from a person.", "aside")


def _worth_a_look(figures: CommitFigures) -> Iterator[tuple[dict[str, Any], list[dict[str, Any]]]]:
    for commit in figures.escalated.head(_COMMITS_SHOWN).to_dicts():
        yield commit, figures.findings.filter("blocking", change_id=commit["change_id"]).to_dicts()


def _left_out(figures: CommitFigures) -> Iterator[Block]:
    if (older := figures.escalated.height - _COMMITS_SHOWN) > 0:
        query = "truegreen sql \"from commits where decision = 'escalate'\""
        yield Paragraph(Phrase(f"And {counted(older, 'older commit')}: ", Code(query)), "aside")


def _describe(commit: dict[str, Any]) -> tuple[str, str, str, str]:
    subject = commit["subject"]
    if len(subject) > _SUBJECT_LENGTH:
        subject = subject[: _SUBJECT_LENGTH - 1] + "…"
    day = f"{commit['committed_at']:%Y-%m-%d}" if commit["committed_at"] else "undated"
    return commit["commit"][:8], day, commit["agent"] or commit["author"], subject


def _kinds(findings: list[dict[str, Any]]) -> str:
    if not findings:
        return "not fully judged"
    kinds = Counter(finding["kind"].replace("_", " ") for finding in findings)
    return ", ".join(kind if count == 1 else f"{kind} ({count})" for kind, count in kinds.most_common())


def _check_command(commit: dict[str, Any]) -> str:
    return f"truegreen check {commit['base'][:8]}..{commit['commit'][:8]}"


def _edit(finding: dict[str, Any]) -> Edit:
    first, *others = finding["tests"] or [None]
    return Edit(
        title=finding["kind"].replace("_", " ").capitalize(),
        tone=tone_of(finding["verdict"]),
        context=known_facts(
            test=f"{first} and {len(others):,} more" if others else first, file=file_and_line(finding)
        ),
        before=finding["before"],
        after=finding["after"],
        consequences=known_facts(why=finding["reason"], id=Code(finding["finding_id"])),
        anchor=finding["finding_id"],
    )
