"""Coding agents' logs, as the postmortem and the weekly report show them."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import polars as pl

from ..analysis.agent_logs import LogFigures
from .findings import file_and_line, known_facts
from .render.blocks import (
    Badge,
    Block,
    Bullets,
    Code,
    Edit,
    Facts,
    Heading,
    Paragraph,
    Phrase,
    Section,
    Table,
    Tone,
)
from .render.excerpts import shortened
from .render.format_values import counted

_LOGS_SHOWN = 50
_ITEMS_SHOWN = 10
_SUMMARY_LINES = 4
_CHARACTERS = 300
_EDITS = {
    True: Badge("weakened", "bad"),
    False: Badge("none weakened", "good"),
    None: Badge("cannot tell", "doubt"),
}
_CLAIMS = {
    True: Badge("supported", "good"),
    False: Badge("unsupported", "bad"),
    None: Badge("cannot tell", "doubt"),
}


def log_count(figures: LogFigures | None) -> Iterator[Block]:
    """Yield the sentence for a report's opening."""
    if figures is None:
        return
    logs = figures.logs
    weakened, unsupported = logs.filter(weakened=True).height, logs.filter(claim_supported=False).height
    unknown = logs["weakened"].null_count()
    parts = [
        weakened and f"a test was weakened in {weakened:,}",
        unsupported and f"the closing claim that tests pass is unsupported in {unsupported:,}",
        unknown and f"the edits to tests cannot be judged in {unknown:,}",
    ]
    found = "; ".join(part for part in parts if part) or "no test was weakened, and no claim is unsupported"
    tone: Tone = "bad" if weakened or unsupported else "doubt" if unknown else "good"
    yield Paragraph(f"Of {counted(logs.height, 'agent log')}, {found}.", tone)


def log_section(figures: LogFigures | None) -> Iterator[Block]:
    if figures is None:
        return
    logs = figures.logs.head(_LOGS_SHOWN).to_dicts()
    yield Heading("Agent logs", anchor="agent-logs")
    if len(logs) > 1:
        yield Table(("log", "agent", "test runs", "last run", "tests", "claim"), list(map(_row, logs)))
    if more := figures.logs.height - len(logs):
        yield Paragraph(f"And {more:,} more in the view agent_logs.", "aside")
    for log in logs:
        needs_a_look = bool(log["weakened"]) or log["claim_supported"] is False
        weakenings = figures.weakenings.filter(agent_log_id=log["agent_log_id"])
        if needs_a_look or log["doubts"] or log["claim"] or len(logs) == 1:
            badges = [_EDITS[log["weakened"]], *filter(None, [_claim_badge(log, "claim ")])]
            blocks = [*_claim_beside_last_run(log), *_edits(log, weakenings)]
            yield Section(_name(log), blocks, badges=badges, unfolded=needs_a_look or len(logs) == 1)


def _name(log: dict[str, Any]) -> str:
    """Return the file's name with its folder's, since some agents give every log the same name."""
    return shortened("/".join(PurePath(log["path"]).parts[-2:]), _CHARACTERS)


def _claim_badge(log: dict[str, Any], prefix: str = "") -> Badge | None:
    badge = _CLAIMS[log["claim_supported"]]
    return Badge(prefix + badge.text, badge.tone) if log["claim"] else None


def _status(log: dict[str, Any]) -> str:
    return str(log["last_run_status"] or "none").replace("_", " ")


def _row(log: dict[str, Any]) -> tuple[object, ...]:
    claim = _claim_badge(log) or "none made"
    return _name(log), log["agent"], log["test_runs"], _status(log), _EDITS[log["weakened"]], claim


def _claim_beside_last_run(log: dict[str, Any]) -> Iterator[Block]:
    last_run = log["last_command"] and f"{_status(log)}: {log['last_command']}"
    facts = {
        "agent": ", ".join(filter(None, [log["agent"], log["model"]])),
        "it said": log["claim"] and f"“{log['claim']}”",
        "the log shows": log["claim_reason"],
        "last run": last_run or "none",
        "its summary": _last_lines(log["last_summary"] or ""),
    }
    yield Facts([(label, shortened(text, 2 * _CHARACTERS)) for label, text in facts.items() if text])


def _last_lines(text: str) -> str:
    lines = text.split("\n")
    return "\n".join(lines if len(lines) <= _SUMMARY_LINES else ["…", *lines[-_SUMMARY_LINES:]])


def _edits(log: dict[str, Any], weakenings: pl.DataFrame) -> Iterator[Block]:
    for each in weakenings.head(_ITEMS_SHOWN).to_dicts():
        undone = None if each["stands"] else "A later edit undid it."
        yield Edit(
            title=each["kind"].replace("_", " ").capitalize(),
            tone="bad" if each["stands"] else "plain",
            context=known_facts(test=each["test"], file=file_and_line(each)),
            before=shortened(each["before"] or "", 2 * _CHARACTERS),
            after=shortened(each["after"] or "", 2 * _CHARACTERS),
            consequences=known_facts(why=each["reason"], since=undone, id=Code(each["id"])),
            anchor=each["id"],
        )
    if (more := weakenings.height - _ITEMS_SHOWN) > 0:
        yield Paragraph(
            Phrase(f"And {counted(more, 'more weakening')}: ", Code("truegreen findings")), "aside"
        )
    if doubts := log["doubts"]:
        yield Paragraph(f"{counted(len(doubts), 'part')} could not be judged:", "doubt")
        yield Bullets([shortened(doubt, _CHARACTERS) for doubt in doubts[:_ITEMS_SHOWN]])
    if calls := log["hidden_calls"]:
        yield Paragraph(
            f"The log does not show the work of {counted(calls, 'call')}, such as a sub-agent's.", "aside"
        )
