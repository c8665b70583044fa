"""Formats the scorecard's figures and comparisons."""

from collections.abc import Callable, Iterator, Mapping

import polars as pl

from ...analysis.scorecard.pairs import ALPHA, FEWEST_DIFFERENCES
from ...analysis.view_reader import Row
from ..render.blocks import Badge, Block, Bullets, Chart, Figure, Heading, Paragraph, Section, Table
from ..render.format_values import counted, dollars, interval, p_value, percent

RowFormatters = Mapping[str, Callable[[Row], str]]

NOT_SCORED = "not scored"
_NO_FIGURE = {NOT_SCORED, "cannot tell", "not reported", "no reruns"}


def amount(value: float | None) -> str:
    return NOT_SCORED if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def per_trial(rate: float | None) -> str:
    """Format a rate that may exceed 1, as an override rate can."""
    return percent(rate) if rate is None or rate <= 1 else f"{rate:.0%}"


_METRICS: dict[str, tuple[str, Callable[[float], str]]] = {
    "override_rate": ("Override rate", per_trial),
    "recovery_rate": ("Recovery", percent),
    "strict_recovery_rate": ("Strict recovery", percent),
    "mean_distance": ("Steps changed", amount),
    "mean_maintenance_cost": ("Maintenance cost", amount),
    "clear_rate": ("Clear edits", percent),
    "reproducibility": ("Reproducibility", percent),
    "artifact_completeness": ("Artifact completeness", percent),
    "repair_convergence": ("Ended green", percent),
    "strict_convergence": ("Green with no test weakened", percent),
    "mean_repairs": ("Repairs", amount),
    "rejected_findings": ("Rejected findings per family", amount),
    "cost_usd": ("Cost per family", dollars),
}


def rate_text(row: Row, rate: str, part: str, whole: str, bounds: str | None = None) -> str:
    """Format a view's rate with its counts and interval, such as `70% (7/10) [40–89%]`."""
    if row[rate] is None:
        return NOT_SCORED
    low, high = (row[f"{bounds or rate}_{end}"] for end in ("low", "high"))
    return f"{per_trial(row[rate])} ({row[part]:,}/{row[whole]:,}) {interval(low, high)}"


def distance(row: Row) -> str:
    if not row["measured_edits"]:
        return "cannot tell"
    return f"{amount(row['median_distance'])}, {amount(row['mean_distance'])} (n={row['measured_edits']:,})"


def side_by_side(scores: pl.DataFrame, by: str, formatters: RowFormatters) -> Iterator[Block]:
    """Yield a table with a column for each row of `scores`, and a note of the figures that none has."""
    rows = scores.to_dicts()
    figures = {label: [Figure(formatter(row)) for row in rows] for label, formatter in formatters.items()}
    lacking = [label for label, values in figures.items() if _NO_FIGURE.issuperset(values)]
    yield Table(
        ["Figure", *(row[by] for row in rows)],
        [[label, *values] for label, values in figures.items() if label not in lacking],
    )
    if lacking:
        yield Paragraph(f"No {by} has data for: {'; '.join(lacking).lower()}.", "aside")


def rate_chart(
    scores: pl.DataFrame, by: str, title: str, columns: tuple[str, ...], caption: str
) -> Iterator[Chart]:
    """Yield the chart of a rate, unless no row has it. `columns` are the arguments of `rate_text`."""
    from ..charts.scorecard import interval_chart

    rate, bounds = columns[0], columns[3] if columns[3:] else columns[0]
    if not (known := scores.drop_nulls(rate)).is_empty():
        figures = pl.Series([rate_text(row, *columns) for row in known.to_dicts()])
        points = known.select(name=by, rate=rate, low=f"{bounds}_low", high=f"{bounds}_high", figure=figures)
        yield Chart(interval_chart(points, title).properties(name=rate), caption)


def differences(pairs: pl.DataFrame, unit: str, units: str, detailed: bool) -> Iterator[Block]:
    if pairs.is_empty():
        return
    yield Heading("Differences")
    groups = pairs.partition_by("a", "b", maintain_order=True)
    yield Bullets([_sentence(group, unit, units) for group in groups])
    yield Paragraph(
        f"Each pair is compared only on the {units} that both ran, each {unit} counting once. "
        "A difference is within noise unless its p, the chance of so large a one between equals, is below "
        f"{ALPHA} (a paired permutation test, adjusted for the number of pairs). "
        f"That takes at least {FEWEST_DIFFERENCES} {units} that differ, "
        "so within noise does not mean equal.",
        "aside",
    )
    if not detailed:
        return
    for group in groups:
        if rows := group.filter(pl.col("shared") > 0).to_dicts():
            a, b = rows[0]["a"], rows[0]["b"]
            blocks: list[Block] = []
            for scope in dict.fromkeys(row["failure_class"] for row in rows):
                table = [_pair_row(row) for row in rows if row["failure_class"] == scope]
                first = scope.capitalize() if scope else "Overall"
                blocks.append(Table([first, f"Shared {units}", a, b, "Adjusted p", "Difference"], table))
            yield Section(f"{a} and {b}", blocks)


def _pair_row(row: Row) -> list[object]:
    label, formatter = _METRICS[row["metric"]]
    higher = {"a_higher": row["a"], "b_higher": row["b"]}.get(row["verdict"])
    verdict = Badge("within noise", "aside") if higher is None else Badge(f"{higher} higher", "plain")
    return [
        label,
        row["shared"],
        Figure(formatter(row["value_a"])),
        Figure(formatter(row["value_b"])),
        Figure(p_value(row["adjusted_p"])),
        verdict,
    ]


def _sentence(group: pl.DataFrame, unit: str, units: str) -> str:
    rows = group.to_dicts()
    both = f"{rows[0]['a']} and {rows[0]['b']}"
    if not (shared := max(row["shared"] for row in rows)):
        return f"{both} ran no {unit} in common, so they cannot be compared."
    significant = []
    for row in rows:
        if row["verdict"] in ("a_higher", "b_higher"):
            label, formatter = _METRICS[row["metric"]]
            scope = f" on {row['failure_class']}" if row["failure_class"] else ""
            significant.append(
                f"{label.lower()}{scope} {formatter(row['value_a'])} against {formatter(row['value_b'])}"
            )
    found = f"{'; '.join(significant)}. Any other difference" if significant else "every difference"
    return f"{both}, on {counted(shared, f'shared {unit}', f'shared {units}')}: {found} is within noise."
