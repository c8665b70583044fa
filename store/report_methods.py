"""The methods of `Store` that build a report, to be saved or shown in a notebook."""

from datetime import date, tzinfo
from typing import TYPE_CHECKING, Unpack

from ..analysis.filters import Filters
from ..core.errors import UsageError

if TYPE_CHECKING:
    from ..reports.report import Report
    from .store import Store


def postmortem(self: "Store", name: str | None = None, /, **filters: Unpack[Filters]) -> "Report":
    """The report on a run, a period or a family, which can be given first or as `family`."""
    from ..reports.postmortem import build_postmortem

    if name is not None:
        if filters.get("family") not in (None, name):
            raise UsageError(f"give one family, not both {name!r} and {filters['family']!r}")
        filters["family"] = name
    with self.reading(**filters) as database:
        return build_postmortem(database, filters, self.settings.gate)


def weekly(
    self: "Store", week: str | date | None = None, tz: str | tzinfo = "UTC", **filters: Unpack[Filters]
) -> "Report":
    """The report on an ISO week (`2026-W10`, or one of its days), by default the latest with data."""
    from ..analysis.weekly.week_data import read_week_data
    from ..reports.weekly.page import weekly_report

    with self.reading(**filters) as database:
        data = read_week_data(database, week, tz, filters)
    return weekly_report(data)


def weekly_digest(
    self: "Store", week: str | date | None = None, tz: str | tzinfo = "UTC", **filters: Unpack[Filters]
) -> str:
    """The first screen of `weekly`, as Markdown short enough for a chat message."""
    from ..reports.weekly.chat import chat_digest

    return chat_digest(self.weekly(week, tz, **filters).document)


def scorecard_report(
    self: "Store", *, by: str = "agent", attempts: bool = False, **filters: Unpack[Filters]
) -> "Report":
    """`compare` as a report with charts."""
    from ..reports.scorecard.page import scorecard_report

    return scorecard_report(self.comparison(by=by, attempts=attempts, **filters), filters)


def heal_report(self: "Store", **filters: Unpack[Filters]) -> "Report":
    """All the heal analyses, with their charts."""
    from ..analysis.heals.figures import HealFigures
    from ..reports.heals.page import heal_report

    with self.reading(**filters) as database:
        return heal_report(HealFigures(database.frame), filters)
