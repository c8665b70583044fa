"""What a postmortem reads from the views, all as of one moment."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import polars as pl

from ...analysis.gate.replay import Replay, replay
from ...analysis.scope import Filters
from ...core.database import Database
from ...core.errors import UsageError
from ...core.records import UNASSIGNED
from ...core.settings import GateSettings
from ...core.wording import did_you_mean
from ..anchors import anchor_for
from ..blocks import Badge, Chart, Link, Section, Table
from ..excerpts import shortened
from .limits import NAME_LENGTH

if TYPE_CHECKING:
    import altair as alt

Row = dict[str, Any]

_NAMES_SHOWN = 3
OUTCOMES = {
    "false_green": Badge("false green", "bad"),
    "not_converged": Badge("not converged", "bad"),
    "unverified": Badge("green, unverified", "doubt"),
    "repaired": Badge("repaired", "good"),
    "first_pass": Badge("first pass", "good"),
}


@dataclass
class Evidence:
    database: Database
    filters: Filters
    totals: Row
    spent: Row
    families: pl.DataFrame
    """Those that need attention first."""
    replay: Replay
    stories: dict[str, Section] = field(default_factory=dict)
    charts: "dict[str, alt.TopLevelMixin]" = field(default_factory=dict)
    _views: dict[str, pl.DataFrame] = field(default_factory=dict)

    def view(self, name: str) -> pl.DataFrame:
        """Read once, however many sections use it."""
        if name not in self._views:
            self._views[name] = self.database.frame(f"FROM {name}")
        return self._views[name]

    def with_outcome(self, outcome: str) -> pl.DataFrame:
        return self.families.filter(pl.col("family") != UNASSIGNED, outcome=outcome)

    def regressions(self) -> pl.DataFrame:
        """Phases are judged on the whole store, which says nothing about one family."""
        regressed = self.view("phases").filter(regression=True)
        return regressed if self.filters.get("family") is None else regressed.clear()

    def link(self, family: str) -> Link | str:
        """The family's name, leading to its story if the page has room for that."""
        name = shortened(family, NAME_LENGTH)
        return Link(name, anchor_for("family", family)) if family in self.stories else name

    def names(self, families: list[str]) -> Iterator[str | Link]:
        """The first few as links, to end a sentence with."""
        for index, family in enumerate(families[:_NAMES_SHOWN]):
            if index:
                yield ", "
            yield self.link(family)
        more = len(families) - _NAMES_SHOWN
        yield f" and {more:,} more." if more > 0 else "."

    def chart(self, name: str, chart: "alt.TopLevelMixin", caption: str, table: Table | None = None) -> Chart:
        """The block for a chart, which the report also offers under `name`."""
        self.charts[name] = chart
        return Chart(chart, caption, table)


def read_evidence(database: Database, filters: Filters, policy: GateSettings) -> Evidence:
    totals, spent = (
        database.frame(f"FROM {view}").row(0, named=True) for view in ("overview", "waste_totals")
    )
    families = database.frame("FROM family_outcomes")
    return Evidence(database, filters, totals, spent, families, replay(database, policy))


def asked_for(filters: Filters) -> str:
    return ", ".join(f"{name} {value}" for name, value in filters.items() if value is not None)


def check_family(database: Database, family: str) -> None:
    """Refuse a name that the store does not know under any filter."""
    known = [name for (name,) in database.rows("SELECT DISTINCT family FROM derived_attempts ORDER BY 1")]
    if not known or family in known:
        return
    wanted, by_lower = family.casefold(), {name.casefold(): name for name in known}
    containing = sorted((name for name in by_lower if wanted in name or name in wanted), key=len)
    near = list(dict.fromkeys([*get_close_matches(wanted, by_lower), *containing]))[:3]
    advice = did_you_mean([repr(by_lower[name]) for name in near], "`truegreen families` lists them")
    raise UsageError(f"no family is named {family!r}; {advice}")
