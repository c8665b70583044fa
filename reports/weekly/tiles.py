"""The first screen's figures. Each leads to its evidence, and none holds text that users wrote."""

from collections.abc import Iterator

import polars as pl

from ...analysis.weekly.week_data import Records, WeekData
from ..render.blocks import Tile, Tone
from ..render.format_values import counted, percent
from .causes import CAUSES
from .ci_tables import span_text
from .false_greens import APPROVED, FALSE_GREENS
from .families import FAMILIES
from .formatting import LABELS, RATES_BY_NAME, TONES, cost_text, count_text, rate_text, red_branch_note
from .rates import FIGURES


def tiles(records: Records) -> Iterator[Tile]:
    if isinstance(records, WeekData):
        yield from _of_runs(records)
        yield from _of_attempts(records)
    yield from _of_changes(records)


def _of_runs(data: WeekData) -> Iterator[Tile]:
    ci, branch = data.reliability, data.reliability.branch
    if branch:
        label = "Default branch" if branch.name else "CI"
        if branch.red_since:
            detail = f"for {span_text(ci.as_of - branch.red_since)}" if ci.as_of > branch.red_since else ""
            yield Tile(label, "red", detail or "at the week's end", "bad", "branch-health")
        elif branch.green_runs:
            median = branch.median_time_to_green
            detail = "all week" if median is None else f"time to green: {span_text(median)}"
            yield Tile(label, "green", detail, "good", "branch-health")
    if ci.is_mostly_repairs:
        if ci.plain_runs:
            detail = f"{ci.red_plain_runs:,} of {counted(ci.plain_runs, 'run')}, agents' runs aside"
            yield Tile(
                "Red runs", percent(ci.red_plain_runs / ci.plain_runs), detail, leads_to="branch-health"
            )
    elif ci.runs:
        detail = f"{ci.red_runs:,} of {counted(ci.runs, 'run')}"
        for last in data.reliability_trend.filter(week=data.week.shifted(-1).name).to_dicts():
            detail += f"; last week {last['red_runs']:,} of {last['runs']:,}" if last["runs"] else ""
        yield Tile("Red runs", percent(ci.red_runs / ci.runs), detail, leads_to="branch-health")
    if flaky := ci.flaky_tests.height:
        yield Tile("Flaky tests", f"{flaky:,}", "failed and passed on the same code", "doubt", "flaky-tests")


def _of_attempts(data: WeekData) -> Iterator[Tile]:
    now = data.now
    if now["families"]:
        yield _rate_tile(data, "repair_convergence", FAMILIES)
    if now["converged"] and (data.has_agents or now["false_greens"]):
        yield _rate_tile(data, "strict_convergence", FALSE_GREENS)
    if data.has_agents and now["wasted_attempts"]:
        yield _rate_tile(data, "wasted_share", CAUSES if data.clusters.height else FIGURES)
    if now["cost_usd"] is not None:
        last = data.last if data.last and data.last["cost_usd"] is not None else None
        detail = f"last week {cost_text(last)}" if last else "of model calls"
        yield Tile("Cost", cost_text(now), detail, leads_to=FAMILIES)


def _rate_tile(data: WeekData, name: str, anchor: str) -> Tile:
    rate, last = RATES_BY_NAME[name], data.last
    changes = [*data.changes("worse"), *data.changes("better")]
    tone: Tone = next((TONES[each.verdict] for each in changes if each.rate == rate), "plain")
    singular = {"families": "family", "attempts": "attempt"}[rate.whole]
    detail = f"{count_text(rate, data.now)} {singular if data.now[rate.whole] == 1 else rate.whole}"
    if note := red_branch_note(data, rate, data.now):
        detail, tone = f"{detail}, {note}", "doubt"
    elif last and last[rate.whole]:
        detail += f"; last week {count_text(rate, last)}"
    return Tile(LABELS[name], rate_text(rate, data.now), detail, tone, anchor)


def _of_changes(records: Records) -> Iterator[Tile]:
    if records.commits:
        escalated, touching = records.commits.escalated.height, records.commits.agents["touch_tests"].sum()
        detail = f"of {touching:,} that touch tests; {records.commits.commits.height:,} scanned"
        yield Tile("Commits worth a look", f"{escalated:,}", detail, _tone(escalated), "commits")
    if records.logs:
        logs = records.logs.logs
        suspect = logs.filter(pl.col("weakened") | ~pl.col("claim_supported")).height
        detail = f"of {logs.height:,}: a weakened test or an unsupported claim"
        yield Tile("Agent logs worth a look", f"{suspect:,}", detail, _tone(suspect), "agent-logs")
    if approved := records.approvals.height:
        yield Tile("Approved weakenings", f"{approved:,}", "not counted as false greens", leads_to=APPROVED)


def _tone(count: int) -> Tone:
    return "bad" if count else "plain"
