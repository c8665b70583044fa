"""What the failures have in common, and what they cost."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from ..charts import postmortem as charts
from ..failures import waste_table
from ..listings import pair_table
from ..phases import verdict_badge
from ..render.blocks import Block, Figure, Heading, Paragraph, Table, out_of
from ..render.format_values import percent
from ..render.labels import distinct_labels
from ..replay import effects, recommendation, stops, sweep_table
from . import limits
from .data import PostmortemData
from .limits import NAME_LENGTH, left_out
from .words import phase_name, regressed_text, regression_text


def phases(data: PostmortemData) -> Iterator[Block]:
    found = data.view("phases")
    regressed = data.regressions().tail(limits.CHART_BARS).to_dicts()
    if found.height < 2 and not regressed:
        return
    shown = found.tail(limits.LISTED_ROWS)
    yield Heading("Phases", anchor="phases")
    for phase in regressed:
        yield Paragraph(f"{regressed_text(phase)}. {regression_text(data, phase)}", "bad")
    if not regressed:
        yield Paragraph("No regression was found.")
    labels = distinct_labels(shown["phase"], NAME_LENGTH)
    yield Table(
        ("phase", "from", "ended green", "with no test weakened", "nothing ran", "against the one before"),
        [
            (
                phase_name(row) if row["detected"] else labels[row["phase"]],
                row["started_at"] and row["started_at"].date(),
                out_of(row["converged"], row["families"]),
                out_of(row["strict"], row["families"]),
                out_of(row["no_artifact"], row["attempts"]),
                verdict_badge(row["verdict"]),
            )
            for row in shown.to_dicts()
        ],
    )
    yield from left_out(shown.height, found.height, "phases, the latest", "phases")
    if shown["detected"].any():
        note = "Where the reports name no phase, a new one begins wherever the results clearly changed."
        yield Paragraph(note, "aside")


def waste(data: PostmortemData) -> Iterator[Block]:
    yield Heading("Where time and money went", anchor="waste")
    yield Paragraph(
        "An attempt is wasted if it produced nothing runnable, failed only on the environment, "
        "or ended just like an earlier attempt of its repair loop. Any other counts as productive."
    )
    yield waste_table(data.view("waste").filter(pl.col("attempts") > 0))


def replay(data: PostmortemData) -> Iterator[Block]:
    episodes, budgets = data.replay
    if not budgets.is_empty():
        yield Heading("What the gate would have done", anchor="replay")
        yield from effects(budgets)
        yield from stops(episodes)
        if data.filters.get("family") is None:
            yield from _retry_budget(data)


def _retry_budget(data: PostmortemData) -> Iterator[Block]:
    sweep, by_family = data.replay.budgets, data.view("retry_budget")
    if sweep.is_empty() or not sweep["converged"][0]:
        return
    yield Heading("Retry budget", 3, anchor="retry-budget")
    yield Paragraph(recommendation(sweep))
    yield sweep_table(sweep)
    if by_family.height > 1 and data.totals["converged"]:
        # The curves are flat between the budgets at which some family converges.
        gains = pl.col("converged").diff().fill_null(1) > 0
        steps = by_family.filter(gains | (pl.col("budget") == pl.col("budget").max()))
        caption = (
            "By family: the share that would have ended green, had each been stopped after so many repairs."
        )
        yield data.chart(
            "retry_budget", partial(charts.retry_budget, steps.head(limits.LISTED_ROWS)), caption
        )


def signatures(data: PostmortemData) -> Iterator[Block]:
    counts = data.view("signature_counts")
    if counts.is_empty():
        return
    shown = counts.head(limits.CHART_BARS)
    names = shown["signature"].to_list()
    yield Heading("Failure signatures", anchor="signatures")
    caption = f"Attempts with each signature, of {data.totals['attempts']:,}. One attempt can have several."
    table = Table(
        ("signature", "attempts", "share", "families"),
        [
            (
                row["signature"],
                out_of(row["attempts"], row["all_attempts"]),
                Figure(percent(row["share"])),
                row["families"],
            )
            for row in shown.to_dicts()
        ],
    )
    yield data.chart("signatures", partial(charts.attempt_bars, shown, "signature"), caption, table)
    yield from left_out(shown.height, counts.height, "signatures", "signatures")

    pairs = data.view("signature_pairs").filter(
        pl.all_horizontal(pl.col("signature_a", "signature_b").is_in(names))
    )
    if pairs.is_empty():
        yield Paragraph("No attempt has two signatures.", "aside")
        return
    caption = "Attempts in which two signatures occur together."
    yield data.chart(
        "signature_pairs", partial(charts.pair_heat_map, pairs, names), caption, pair_table(pairs)
    )


def stages(data: PostmortemData) -> Iterator[Block]:
    found = data.view("stages")
    if found.is_empty():
        return
    shown = found.head(limits.CHART_BARS)
    shown = shown.with_columns(
        pl.col("stage").replace(distinct_labels(shown["stage"].drop_nulls(), NAME_LENGTH))
    )
    yield Heading("Failures by stage", anchor="stages")
    caption = f"Attempts with a failure in each stage of the pipeline, of {data.totals['attempts']:,}."
    yield data.chart("stages", partial(charts.attempt_bars, shown, "stage"), caption, Table.of(shown))
    yield from left_out(shown.height, found.height, "stages", "waste")
