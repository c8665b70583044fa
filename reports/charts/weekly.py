"""The weekly report's trends."""

import math
from typing import TYPE_CHECKING

import polars as pl

from .theme import SERIES_COLOURS, STATUS_COLOURS, chart_data

if TYPE_CHECKING:
    import altair as alt

_HEIGHT = 80
_MOST_LABELS = 3


def rate_chart(points: pl.DataFrame, title: str) -> "alt.LayerChart":
    """Draw a rate by week, with its interval.

    `points` has a `week`, its `rate`, the `low` and `high` of its interval, and the `figure` as text. Where
    the rate is a range, `floor` is its lower end.
    """
    import altair as alt

    colour = SERIES_COLOURS[0]
    axis = alt.Axis(format="~%", tickCount=2, title=None, minExtent=32)
    scale = alt.Scale(zero=True, nice=True)
    tooltip = [
        alt.Tooltip("week:N", title="Week"),
        alt.Tooltip("figure:N", title=title),
        alt.Tooltip("low:Q", title="95% interval from", format=".0%"),
        alt.Tooltip("high:Q", title="to", format=".0%"),
    ]
    base = alt.Chart().encode(x=_week_axis(points), tooltip=tooltip)
    rate = alt.Y("rate:Q", axis=axis, scale=scale)
    return alt.LayerChart(
        data=chart_data(points),
        layer=[
            base.mark_bar(color=colour, opacity=0.22, size=7, cornerRadius=2).encode(
                y=alt.Y("low:Q", axis=axis, scale=scale), y2="high:Q"
            ),
            base.mark_line(color=colour, strokeWidth=1.5).encode(y=rate),
            base.mark_point(color=colour, filled=True, opacity=1, size=30).encode(y=rate),
            base.mark_point(color=colour, size=30)
            .encode(y=alt.Y("floor:Q", axis=axis, scale=scale))
            .transform_filter("datum.floor < datum.rate"),
        ],
        title=_title(title),
        width="container",
        height=_HEIGHT,
    )


def count_chart(points: pl.DataFrame, title: str) -> "alt.LayerChart":
    """Draw a count by week. `points` has a `week` and its `count`."""
    import altair as alt

    axis = alt.Axis(
        format=",d", values=[0, points.select(pl.max("count")).item() or 1], title=None, minExtent=32
    )
    tooltip = [alt.Tooltip("week:N", title="Week"), alt.Tooltip("count:Q", title=title)]
    bars = alt.Chart().mark_bar().encode(x=_week_axis(points), y=alt.Y("count:Q", axis=axis), tooltip=tooltip)
    return alt.LayerChart(
        data=chart_data(points), layer=[bars], title=_title(title), width="container", height=_HEIGHT
    )


def cost_chart(weeks: pl.DataFrame) -> "alt.LayerChart":
    """Draw each week's cost, with the wasted part over it. A week of unknown cost has no bar."""
    import altair as alt

    costs = weeks.select("week", "cost_usd", "wasted_cost_usd")
    colours = alt.Scale(domain=["productive", "wasted"], range=[SERIES_COLOURS[0], STATUS_COLOURS["failed"]])
    tooltip = [
        alt.Tooltip("week:N", title="Week"),
        alt.Tooltip("cost_usd:Q", title="Cost", format="$,.2f"),
        alt.Tooltip("wasted_cost_usd:Q", title="Wasted", format="$,.2f"),
    ]
    axis = alt.Axis(format="$,.2~f", tickCount=2, title=None, minExtent=32)
    bars = [
        alt.Chart()
        .transform_calculate(part=repr(part))
        .mark_bar()
        .encode(
            x=_week_axis(costs),
            y=alt.Y(f"{column}:Q", axis=axis),
            color=alt.Color("part:N", scale=colours, legend=None),
            tooltip=tooltip,
        )
        for column, part in (("cost_usd", "productive"), ("wasted_cost_usd", "wasted"))
    ]
    return alt.LayerChart(
        data=chart_data(costs), layer=bars, title=_title("Cost"), width="container", height=_HEIGHT
    )


def _title(text: str) -> "alt.Title":
    """Return a title that fits half the width of a phone."""
    import altair as alt

    return alt.Title(text, fontSize=11)


def _week_axis(points: pl.DataFrame) -> "alt.X":
    """Return the x axis of weeks, including those with no data. It labels the last week and a few before."""
    import altair as alt

    weeks = points["week"].to_list()
    labelled = weeks[:: -max(math.ceil(len(weeks) / _MOST_LABELS), 1)][::-1]
    return alt.X(
        "week:O",
        scale=alt.Scale(domain=weeks, paddingInner=0.4, paddingOuter=0.2),
        axis=alt.Axis(title=None, labelAngle=0, labelExpr="slice(datum.label, 5)", values=labelled),
    )
