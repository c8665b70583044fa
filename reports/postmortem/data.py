"""The data that a postmortem reads, all from one state of the store."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from ...analysis.filters import Filters, describe_filters
from ...analysis.gate.replay import Replay, replay
from ...analysis.view_reader import Row, Views
from ...core.db.database import Database
from ...core.records import UNASSIGNED
from ...core.settings import GateSettings
from ..charts.deferred import DeferredCharts
from ..render.anchors import anchor_for
from ..render.blocks import Badge, Build, Chart, Link, Section, Table
from ..render.labels import distinct_labels
from ..summary import JUDGED_FINDINGS, false_green_findings
from . import limits

_NAMES_SHOWN = 3
OUTCOMES = {
    "false_green": Badge("false green", "bad"),
    "not_converged": Badge("not green", "bad"),
    "unverified": Badge("green, unverified", "doubt"),
    "repaired": Badge("repaired", "good"),
    "first_pass": Badge("first pass", "good"),
}


@dataclass
class PostmortemData:
    database: Database
    views: Views
    filters: Filters
    totals: Row
    waste_totals: Row
    families: pl.DataFrame
    """Sorted with those that need attention first."""
    replay: Replay
    stories: dict[str, Section] = field(default_factory=dict)
    with_cards: set[tuple[str, str]] = field(default_factory=set)
    """The id and family of each finding that has a card so far. Families that made one edit share its id."""
    charts: DeferredCharts = field(default_factory=DeferredCharts)

    def view(self, name: str) -> pl.DataFrame:
        return self.views.view(name)

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each family's name, shortened if it is very long."""
        return distinct_labels(self.families["family"], limits.NAME_LENGTH)

    @cached_property
    def weakenings(self) -> pl.DataFrame:
        """The findings that make families false greens, in the order of those families."""
        families = self.with_outcome("false_green")
        findings = false_green_findings(self.view("findings"), self.view(JUDGED_FINDINGS), families)
        return families.select("family").join(findings, on="family", maintain_order="left_right")

    @cached_property
    def approved(self) -> pl.DataFrame:
        """The findings that would stand, had a person not approved them."""
        in_place = self.view(JUDGED_FINDINGS).filter("approved", "stands")
        found = self.view("findings").filter(decision="approved")
        found = found.join(in_place, on=("finding_id", "attempt_id"), how="semi", maintain_order="left")
        return found.unique("finding_id", keep="first", maintain_order=True)

    @cached_property
    def findings(self) -> pl.DataFrame:
        """The findings that the page has room for, those that matter most first."""
        found = pl.concat(
            [self.weakenings.select(self.approved.columns), self.approved, self.view("findings")]
        )
        key = ("finding_id", "attempt_id", "test", "standing")
        return found.unique(key, keep="first", maintain_order=True).head(limits.FINDINGS)

    @cached_property
    def earlier_attempts(self) -> set[str]:
        """The attempts that brought in a standing weakening before the period, and so are in no story."""
        if self.filters.get("since") is None:
            return set()
        earlier = self.view("findings").join(self.view("judged_attempts"), on="attempt_id", how="anti")
        return set(earlier["attempt_id"].drop_nulls())

    def wasted(self) -> list[Row]:
        """Return the kinds of waste that occur, the commonest first."""
        kinds = self.view("waste").filter(pl.col("attempts") > 0, pl.col("category") != "productive")
        return kinds.sort("attempts", descending=True, maintain_order=True).to_dicts()

    def with_outcome(self, outcome: str) -> pl.DataFrame:
        return self.families.filter(pl.col("family") != UNASSIGNED, outcome=outcome)

    def regressions(self) -> pl.DataFrame:
        """Return the regressed phases. None for a single family, as phases are judged on the whole store."""
        regressed = self.view("phases").filter(regression=True)
        return regressed if self.filters.get("family") is None else regressed.clear()

    def link(self, family: str) -> Link | str:
        """Return the family's name, as a link if the page includes its story."""
        name = self.labels.get(family) or distinct_labels([family], limits.NAME_LENGTH)[family]
        return Link(name, anchor_for("family", family)) if family in self.stories else name

    def names(self, families: list[str]) -> Iterator[str | Link]:
        """Yield the first few families as links, then a count of the rest and a full stop."""
        for index, family in enumerate(families[:_NAMES_SHOWN]):
            if index:
                yield ", "
            yield self.link(family)
        more = len(families) - _NAMES_SHOWN
        yield f" and {more:,} more." if more > 0 else "."

    def chart(self, name: str, build: Build, caption: str, table: Table | None = None) -> Chart:
        """Return the block for a chart, and add the chart to the report under `name`."""
        self.charts.add(name, build)
        return self.charts.block(name, caption, table)


def read_postmortem_data(database: Database, filters: Filters, policy: GateSettings) -> PostmortemData:
    views = Views(database.frame)
    totals, waste_totals, families = (
        views.row("overview"),
        views.row("waste_totals"),
        views.view("family_outcomes"),
    )
    return PostmortemData(database, views, filters, totals, waste_totals, families, replay(database, policy))


def attempt_link(attempt_id: str, position: int) -> Link:
    return Link(f"attempt {position + 1}", attempt_id)


def separated(links: Iterable[Link], separator: str) -> list[str | Link]:
    parts: list[str | Link] = []
    for link in links:
        parts += [separator, link]
    return parts[1:]


def filters_text(filters: Filters) -> str:
    return ", ".join(describe_filters(filters))
