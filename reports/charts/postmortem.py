"""The charts of a postmortem."""

from typing import TYPE_CHECKING, Any

import polars as pl

from ..render.format_values import printable
from ..render.labels import distinct_labels
from .theme import SERIES_COLOURS, STATUS_COLOURS, chart_data

if TYPE_CHECKING:
    import altair as alt

_STATUSES = ("green", "false_green", "failed", "partial", "no_artifact")
_ROW_HEIGHT = 22
_NAME_LENGTH = 200
_LABEL_LENGTH = 26
_FEWEST_CELLS = 12
_LABEL_WITH_SPACES = "replace(datum.label, regexp('_', 'g'), ' ')"
_STATUS_IN_WORDS = "replace(replace({}, 'no_artifact', 'nothing ran'), '_', ' ')"
_TIME_FORMATS: dict[str, Any] = {
    **dict.fromkeys(("quarter", "month", "week", "date"), "%b %d"),
    **dict.fromkeys(("hours", "minutes"), "%H:%M"),
    "seconds": "%H:%M:%S",
}


def timeline(attempts: pl.DataFrame) -> "alt.Chart":
    """Draw a row for each family, with a cell for each attempt. A column `href` makes the cells links."""
    import altair as alt

    cells = attempts.with_columns(place=pl.int_range(1, pl.len() + 1).over("family"))
    most = max(cells["place"].to_list())
    scale = alt.Scale(domain=[0.5, max(most, _FEWEST_CELLS) + 0.5], nice=False, zero=False)
    # Where a row begins later than its family's first attempt, numbers on the axis would misname the cells.
    begins_later = "attempt" in cells and (cells["place"] != cells["attempt"]).any()
    axis = alt.Axis(values=[]) if begins_later else _integer_axis(most)
    chart: alt.Chart = (
        _family_rows(cells)
        .transform_calculate(left="datum.place - 0.42", right="datum.place + 0.42")
        .mark_bar(height=_ROW_HEIGHT - 7, orient="horizontal")
        .encode(
            x=alt.X("left:Q", title="attempts, oldest first", scale=scale, axis=axis),
            x2="right:Q",
        )
    )
    return chart


def calendar(attempts: pl.DataFrame) -> "alt.Chart":
    """Draw a row for each family, with a tick at the time of each attempt."""
    import altair as alt

    axis = alt.Axis(
        tickCount=6, labelOverlap=True, labelSeparation=6, format=alt.TimeFormatSpecifier(**_TIME_FORMATS)
    )
    chart: alt.Chart = (
        _family_rows(attempts.drop_nulls("started_at"))
        .transform_calculate(time="toDate(datum.started_at)")
        .mark_tick(thickness=3, size=_ROW_HEIGHT - 7, opacity=1)
        .encode(x=alt.X("time:T", title=None, scale=alt.Scale(type="utc", padding=6), axis=axis))
    )
    return chart


def attempt_bars(counts: pl.DataFrame, name: str) -> "alt.LayerChart":
    """Draw a bar of `attempts` for each value of the column `name`, in the frame's order."""
    import altair as alt

    most = max(counts["attempts"].to_list())
    bars = alt.Chart(chart_data(counts.select(name, "attempts", "families"))).encode(
        y=alt.Y(f"{name}:N", title=None, sort=None, axis=alt.Axis(labelExpr=_LABEL_WITH_SPACES, ticks=False)),
        x=alt.X("attempts:Q", scale=alt.Scale(domain=[0, most * 1.15]), axis=_integer_axis(most)),
        tooltip=[f"{name}:N", "attempts:Q", "families:Q"],
    )
    numbers = bars.mark_text(align="left", dx=4).encode(text=alt.Text("attempts:Q", format=","))
    return alt.LayerChart(
        layer=[bars.mark_bar(color=SERIES_COLOURS[0]), numbers],
        width="container",
        height=alt.Step(_ROW_HEIGHT + 2),
    )


def pair_heat_map(pairs: pl.DataFrame, order: list[str]) -> "alt.LayerChart":
    """Draw how often two signatures occur together.

    Each pair appears both ways round, so that one row holds all that a signature occurs with.
    """
    import altair as alt

    mirrored = pairs.rename({"signature_a": "signature_b", "signature_b": "signature_a"}).select(
        pairs.columns
    )
    both = pl.concat([pairs, mirrored])
    names = [printable(name) for name in order if name in both["signature_a"]]
    cells = alt.Chart(chart_data(both)).encode(
        x=alt.X(
            "signature_b:N",
            title=None,
            sort=names,
            axis=alt.Axis(labelAngle=-40, labelExpr=_LABEL_WITH_SPACES),
        ),
        y=alt.Y("signature_a:N", title=None, sort=names, axis=alt.Axis(labelExpr=_LABEL_WITH_SPACES)),
        tooltip=[
            alt.Tooltip("signature_a:N", title="signature"),
            alt.Tooltip("signature_b:N", title="with"),
            alt.Tooltip("attempts:Q", format=","),
            alt.Tooltip("lift:Q", format=".2f"),
        ],
    )
    # Strength is shown by opacity, which reads the same on a light page and on a dark one.
    strength = alt.Opacity("attempts:Q", legend=None, scale=alt.Scale(zero=True, range=[0.08, 0.85]))
    return alt.LayerChart(
        layer=[
            cells.mark_rect(color=SERIES_COLOURS[0]).encode(opacity=strength),
            cells.mark_text(fontSize=11).encode(text=alt.Text("attempts:Q", format=",")),
        ],
        width="container",
        height=alt.Step(30),
    )


def retry_budget(budgets: pl.DataFrame) -> "alt.Chart":
    """Draw repair and strict convergence against the retry budget.

    A third line appears if some strict families are unverified.
    """
    import altair as alt

    lines = {"converged": "repair_convergence", "strict": "strict_convergence"}
    if (budgets["strict"] != budgets["strict_verified"]).any():
        lines["strict_verified"] = "strict_convergence_low"
    names = {"converged": "ended green", "strict": "no test weakened", "strict_verified": "verified too"}
    points = pl.concat(
        budgets.select(
            "budget", "families", "attempts_beyond", line=pl.lit(names[count]), count=count, rate=rate
        )
        for count, rate in lines.items()
    )
    domain, most = [names[count] for count in lines], max(budgets["budget"].to_list())
    chart: alt.Chart = (
        alt.Chart(chart_data(points), width="container", height=220)
        .mark_line(interpolate="step-after", point=True)
        .encode(
            x=alt.X(
                "budget:Q", title="repairs allowed", axis=_integer_axis(most), scale=alt.Scale(nice=False)
            ),
            y=alt.Y(
                "rate:Q", title=None, axis=alt.Axis(format="%", tickCount=5), scale=alt.Scale(domain=[0, 1])
            ),
            color=alt.Color(
                "line:N",
                title=None,
                scale=alt.Scale(domain=domain, range=SERIES_COLOURS[:3]),
                legend=alt.Legend(symbolType="stroke", symbolSize=300),
            ),
            # Dashes keep a line visible where it lies on another.
            strokeDash=alt.StrokeDash(
                "line:N", title=None, scale=alt.Scale(domain=domain, range=[[1, 0], [6, 4], [2, 3]])
            ),
            tooltip=[
                "budget:Q",
                alt.Tooltip("line:N", title="families that"),
                "count:Q",
                alt.Tooltip("families:Q", title="of"),
                alt.Tooltip("attempts_beyond:Q", title="attempts past it"),
            ],
        )
    )
    return chart


def _family_rows(attempts: pl.DataFrame) -> "alt.Chart":
    import altair as alt

    # One record for each family, which the chart flattens, avoids repeating its name for every attempt.
    names = attempts["family"].unique().to_list()
    records = attempts.group_by("family", maintain_order=True).agg(pl.all())
    labelled = records.with_columns(
        family=pl.col("family").replace(distinct_labels(names, _NAME_LENGTH)),
        label=pl.col("family").replace(distinct_labels(names, _LABEL_LENGTH)),
    )
    statuses = [status for status in _STATUSES if status in attempts["status"]]
    colours = alt.Scale(domain=statuses, range=[STATUS_COLOURS[status] for status in statuses])
    chart: alt.Chart = (
        alt.Chart(chart_data(labelled), width="container", height=alt.Step(_ROW_HEIGHT))
        .transform_flatten([*records.columns[1:]])
        .transform_calculate(
            when="datum.started_at && utcFormat(toDate(datum.started_at), '%Y-%m-%d %H:%M UTC')",
            result=_STATUS_IN_WORDS.format("datum.status"),
        )
        .encode(
            y=alt.Y(
                "label:N",
                title=None,
                sort=None,
                axis=alt.Axis(ticks=False, domain=False, labelPadding=6, labelLimit=0),
            ),
            color=alt.Color(
                "status:N",
                title=None,
                scale=colours,
                legend=alt.Legend(labelExpr=_STATUS_IN_WORDS.format("datum.label"), symbolType="square"),
            ),
            tooltip=["family:N", "attempt:Q", "result:N", "when:N"],
            href="href:N" if "href" in attempts else alt.Undefined,
        )
    )
    return chart


def _integer_axis(most: int) -> "alt.Axis":
    import altair as alt

    return alt.Axis(format=",d", tickMinStep=1, tickCount=min(most, 8), grid=False)
