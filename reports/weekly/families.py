"""The week's families, and the links that lead to them."""

from collections.abc import Iterator

import polars as pl

from ...analysis.weekly.week_data import WeekData
from ..render.anchors import anchor_for
from ..render.blocks import Block, Code, Figure, Heading, Link, Paragraph, Phrase, Section, Table
from ..render.format_values import dollars, duration, families_text
from .formatting import outcome_badge, previous_text, short_names, short_text

FAMILIES = "families"
_COSTLIEST = 10
_MOST_LISTED = 5000


class FamilyLinks:
    """Gives a family one short name for the whole page, as a link to its row if it has one."""

    def __init__(self, data: WeekData) -> None:
        named = data.families["family"], data.findings["family"], data.clusters["families"].explode()
        self._labels = short_names(pl.concat(named).unique())

    def __call__(self, family: str) -> Link:
        return Link(self._labels[family], anchor_for("family", family))


def family_section(data: WeekData, link: FamilyLinks) -> Iterator[Block]:
    families = data.families
    needs_attention = pl.col("outcome").is_in(["false_green", "not_converged"])
    listed = families.head(_MOST_LISTED)
    urgent, others = listed.filter(needs_attention), listed.filter(~needs_attention)
    yield Heading("Families", anchor=FAMILIES)
    if slipped := data.slipped.height:
        before = previous_text(data)
        yield Paragraph(f"{families_text(slipped)} passed {before} and ended this week red or falsely green.")
    if urgent.height:
        yield _table(data, urgent, link)
    if others.height:
        table = _table(data, others, link)
        yield Section(f"{families_text(others.height)} that ended green", [table])
    if families.height > listed.height:
        note = f"Of {families_text(families.height)}, {listed.height:,} are listed. For all, run "
        yield Paragraph(Phrase(note, Code("truegreen families"), "."), "aside")
    if data.now["cost_usd"] is not None and families.height > _COSTLIEST:
        costliest = families.drop_nulls("cost_usd").sort("cost_usd", descending=True, maintain_order=True)
        yield Heading("Families that cost most", 3)
        yield Table(
            ("Family", "Cost", "Attempts"),
            [
                (link(row["family"]), Figure(dollars(row["cost_usd"])), row["attempts"])
                for row in costliest.head(_COSTLIEST).to_dicts()
            ],
        )


def _table(data: WeekData, families: pl.DataFrame, link: FamilyLinks) -> Table:
    last_errors = data.causes.explode("red_families").unique("red_families", keep="first")
    errors = dict(last_errors.select("red_families", "gist").rows())
    agents = short_names(families["agent"])
    columns = ["Family", "Outcome", previous_text(data).replace("last", "Last").replace("in ", "In ")]
    columns += ["Agent", "Attempts", "Wasted", "Run time", "Cost", "Last error"]
    rows = [
        (
            link(row["family"]).text,
            outcome_badge(row["outcome"]),
            outcome_badge(row["outcome_before"]),
            agents.get(row["agent"]),
            row["attempts"],
            row["wasted_attempts"] if data.has_agents and data.now["wasted_attempts"] else None,
            Figure(duration(row["duration_ms"])) or None,
            Figure(dollars(row["cost_usd"])) or None,
            short_text(errors.get(row["family"]) or ""),
        )
        for row in families.to_dicts()
    ]
    return Table(columns, rows, [link(family).anchor for family in families["family"]])
