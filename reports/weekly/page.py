"""Puts the weekly report together, its most important sections first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...analysis.filters import describe_filters
from ...analysis.weekly.calendar import Week
from ...analysis.weekly.week_data import NoData, Records, WeekData
from ..agent_logs import log_section
from ..charts.deferred import DeferredCharts
from ..commits import commit_section
from ..heals.weekly import week_of_heals
from ..proofs import proof_section
from ..render.blocks import Block, Code, Document, Edit, Phrase, Section, Table
from ..report import Report
from ..scorecard.overrides import override_blocks
from .causes import cause_section
from .ci_branch import branch_health, broken_tests
from .ci_tests import flaky_tests, slower_tests
from .false_greens import false_green_section
from .families import FamilyLinks, family_section
from .formatting import day_text
from .opening import opening
from .rates import against_earlier_weeks, by_agent_and_model
from .trends import trend_charts, trend_section

_TITLE = "Weekly reliability report"


def weekly_report(data: WeekData | NoData) -> Report:
    charts = trend_charts(data) if isinstance(data, WeekData) else DeferredCharts()
    sections = _sections(data, charts) if isinstance(data, WeekData) else _other_sections(data)
    blocks = _tidied([*opening(data), *sections], set())
    return Report(Document(_title(data), _subtitle(data), blocks), charts)


def _title(records: Records) -> str:
    return f"{_TITLE}: {records.week.name}" if records.week else _TITLE


def _sections(data: WeekData, charts: DeferredCharts) -> Iterator[Block]:
    link, ci = FamilyLinks(data), data.reliability
    yield from trend_section(data, charts)
    yield from cause_section(data, link)
    for section in (branch_health, broken_tests, flaky_tests, slower_tests):
        yield from section(ci)
    yield from _other_sections(data)
    yield from against_earlier_weeks(data)
    yield from by_agent_and_model(data)
    yield from family_section(data, link)


def _other_sections(records: Records) -> Iterator[Block]:
    """Yield the sections that need no test run."""
    yield from false_green_section(records)
    yield from proof_section(records.proofs)
    yield from commit_section(records.commits)
    yield from log_section(records.logs)
    if records.heals and (records.heals.totals["events"] or records.heals.suspects.height):
        yield from week_of_heals(records.heals)
    if records.overrides:
        heading, *trials = override_blocks(records.overrides)
        yield heading
        is_of_the_week = records.overrides.has_dated or records.week is None
        yield from trials if is_of_the_week else [Section("Trials with no date", trials)]


def _tidied(blocks: Iterable[Block], anchors: set[str]) -> list[Block]:
    """Leave out empty columns. A finding that two sections show keeps its anchor in the first."""

    def trimmed(block: Block) -> Block:
        if isinstance(block, Section):
            return replace(block, blocks=_tidied(block.blocks, anchors))
        if isinstance(block, Edit) and block.anchor:
            if block.anchor in anchors:
                return replace(block, anchor=None)
            anchors.add(block.anchor)
        if not isinstance(block, Table):
            return block
        kept = [n for n in range(len(block.columns)) if any(row[n] not in (None, "") for row in block.rows)]
        rows = [[row[n] for n in kept] for row in block.rows]
        return replace(block, columns=[block.columns[n] for n in kept], rows=rows)

    return [*map(trimmed, blocks)]


def _subtitle(records: Records) -> str:
    parts = [*([_days(records.week)] if records.week else []), *map(Code, describe_filters(records.filters))]
    return Phrase(*[each for part in parts for each in (" · ", part)][1:])


def _days(week: Week) -> str:
    return f"Monday {day_text(week.monday, week)} to Sunday {day_text(week.sunday, week)}, {week.zone}"
