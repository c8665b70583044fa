"""The last weeks, as one grid of small charts."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from ...analysis.weekly.figures import RATES, Rate
from ...analysis.weekly.week_data import WeekData
from ..charts.deferred import DeferredCharts
from ..charts.weekly import cost_chart, count_chart, rate_chart
from ..render.blocks import Block, Build, Figure, Heading, Paragraph, Section, Table
from ..render.format_values import percent
from .formatting import LABELS, branch_name, cost_text, rate_with_count, shown_rates

if TYPE_CHECKING:
    import altair as alt

_RED_RUNS, _FLAKY_TESTS, _COST = "red_share", "flaky_tests", "cost"
_TITLES = {_RED_RUNS: "Red runs", _FLAKY_TESTS: "Flaky tests", _COST: "Cost"} | LABELS


def trend_charts(data: WeekData) -> DeferredCharts:
    """Return every chart by its name, also those that the page leaves out. None until two weeks have data."""
    weeks, runs = data.trend, data.reliability_trend
    if weeks.filter(pl.col("attempts") > 0).height < 2:
        return DeferredCharts()
    charts: dict[str, Build] = {
        _RED_RUNS: partial(rate_chart, _red_run_points(runs), _TITLES[_RED_RUNS]),
        _FLAKY_TESTS: partial(
            count_chart,
            runs.select("week", count=pl.when(pl.col("runs") > 0).then("flaky_tests")),
            _TITLES[_FLAKY_TESTS],
        ),
        **{rate.name: partial(rate_chart, _points(weeks, rate), _TITLES[rate.name]) for rate in RATES},
    }
    if weeks["cost_usd"].is_not_null().any():
        charts[_COST] = partial(cost_chart, weeks)
    return DeferredCharts({name: partial(_named, build, name) for name, build in charts.items()})


def _named(build: Build, name: str) -> "alt.TopLevelMixin":
    return build().properties(name=name)


def trend_section(data: WeekData, charts: DeferredCharts) -> Iterator[Block]:
    if not (columns := _columns(data) if charts else {}):
        return
    weeks = data.trend
    yield Heading("Trends")
    yield from (charts.block(name, "", is_small=True) for name in columns)
    notes = ["A pale bar is a rate's 95% interval: taller is less certain."]
    if "strict_convergence" in columns and (weeks["strict_verified"] < weeks["strict"]).any():
        notes.append("A ring counts only the families whose sources were captured.")
    if _COST in columns and weeks["wasted_cost_usd"].sum():
        notes.append("The red part of a cost was wasted.")
    if data.is_branch_red:
        notes.append(
            f"Rates of green count each family's last run on any branch; {branch_name(data)} is still red."
        )
    yield Paragraph(" ".join(notes), "aside")
    rows = zip(weeks["week"], weeks["attempts"], *columns.values(), strict=True)
    table = Table(
        ("Week", *(_TITLES[name] for name in columns)),
        [(week, *map(Figure, texts)) for week, attempts, *texts in rows if attempts][::-1],
    )
    yield Section("The trends as a table", [table])


def _columns(data: WeekData) -> dict[str, list[str]]:
    """Return each trend that has something in it, as a text for each week."""
    weeks, runs = data.trend.to_dicts(), data.reliability_trend
    columns = {}
    if runs["red_runs"].sum() and not data.reliability.is_mostly_repairs:
        columns[_RED_RUNS] = [_red_runs_text(row) for row in runs.to_dicts()]
    if runs["flaky_tests"].sum():
        columns[_FLAKY_TESTS] = [f"{count:,}" for count in runs["flaky_tests"]]
    for rate in shown_rates(weeks):
        is_for_agents = rate.name in ("first_pass_rate", "wasted_share") or (
            rate.name == "strict_convergence" and not data.trend["false_greens"].sum()
        )
        if rate.name != "flaky_rate" and (data.has_agents or not is_for_agents):
            columns[rate.name] = [rate_with_count(rate, row) for row in weeks]
    if data.trend["cost_usd"].sum():
        columns[_COST] = [cost_text(row) for row in weeks]
    return columns


def _red_runs_text(row: dict[str, Any]) -> str:
    return (
        f"{percent(row['red_share'])} ({row['red_runs']:,} of {row['runs']:,})" if row["runs"] else "no data"
    )


def _red_run_points(runs: pl.DataFrame) -> pl.DataFrame:
    return runs.select(
        "week",
        rate="red_share",
        floor="red_share",
        low=pl.lit(None, pl.Float64),
        high=pl.lit(None, pl.Float64),
        figure=pl.Series([_red_runs_text(row) for row in runs.to_dicts()]),
    )


def _points(weeks: pl.DataFrame, rate: Rate) -> pl.DataFrame:
    return weeks.select(
        "week",
        rate=rate.name,
        floor=f"{rate.name}_low" if rate.low else rate.name,
        low=f"{rate.name}_ci_low",
        high=f"{rate.name}_ci_high",
        figure=pl.Series([rate_with_count(rate, row) for row in weeks.to_dicts()]),
    )
