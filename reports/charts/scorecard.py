"""The scorecard's charts."""

import altair as alt
import polars as pl

from ...core.trial_records import OUTCOMES
from ..render.labels import distinct_labels
from .theme import SERIES_COLOURS, STATUS_COLOURS, chart_data

_ROW_HEIGHT = 26
_LABEL_LENGTH = 24


def interval_chart(points: pl.DataFrame, title: str) -> alt.LayerChart:
    """Draw each rate as a point on a bar that spans its interval.

    `points` has a `name`, its `rate`, the `low` and `high` of its interval, and the `figure` as text.
    """
    top = max([1.0, *points["high"].drop_nulls()])
    axis, scale = alt.Axis(format=".0%", title=None, tickCount=5), alt.Scale(domain=[0, top], nice=False)
    base = alt.Chart().encode(
        y=_name_axis(), tooltip=[alt.Tooltip("name:N", title="Name"), alt.Tooltip("figure:N", title=title)]
    )
    return alt.LayerChart(
        data=chart_data(_labelled(points)),
        layer=[
            base.mark_bar(color=SERIES_COLOURS[0], opacity=0.25, size=10, cornerRadius=3).encode(
                x=alt.X("low:Q", axis=axis, scale=scale), x2="high:Q"
            ),
            base.mark_point(color=SERIES_COLOURS[0], filled=True, opacity=1, size=80).encode(
                x=alt.X("rate:Q", axis=axis, scale=scale)
            ),
        ],
        title=title,
        width="container",
        height=alt.Step(_ROW_HEIGHT),
    )


def outcome_chart(scores: pl.DataFrame) -> alt.Chart:
    """Draw each name's trial outcomes as a stacked bar. `scores` has `name` and trial_scores' counts."""
    parts = {
        "strict_recoveries": ("correct", "green"),
        "flagged": ("flagged", "false_green"),
        "recovered_incorrectly": ("incorrect", "failed"),
        "not_recovered": (OUTCOMES[2], "no_artifact"),
    }
    bars = pl.concat(
        scores.select("name", trials=column, outcome=pl.lit(label), place=place)
        for place, (column, (label, _)) in enumerate(parts.items())
    )
    colours = alt.Scale(
        domain=[label for label, _ in parts.values()],
        range=[STATUS_COLOURS[key] for _, key in parts.values()],
    )
    chart: alt.Chart = (
        alt.Chart(
            chart_data(_labelled(bars)), title="Outcomes", width="container", height=alt.Step(_ROW_HEIGHT)
        )
        .mark_bar(size=16)
        .encode(
            x=alt.X("trials:Q", stack="normalize", axis=alt.Axis(format=".0%", title=None, tickCount=5)),
            y=_name_axis(),
            color=alt.Color("outcome:N", scale=colours, title=None),
            order="place:Q",
            tooltip=["name:N", "outcome:N", "trials:Q"],
        )
    )
    return chart


def _labelled(rows: pl.DataFrame) -> pl.DataFrame:
    labels = distinct_labels(map(str, rows["name"]), _LABEL_LENGTH)
    return rows.with_columns(label=pl.Series([labels[str(name)] for name in rows["name"]], dtype=pl.String))


def _name_axis() -> alt.Y:
    return alt.Y("label:N", title=None, sort=None, axis=alt.Axis(labelLimit=0))
