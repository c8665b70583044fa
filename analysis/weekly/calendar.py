"""ISO weeks in a time zone, and the ways in which people spell both."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Self

from ...core.errors import UsageError

YEARS = range(1900, 9999)

_WEEK = re.compile(r"(\d{4})(?:[-/ ]?W|[-/ ]WEEK ?)(\d{1,2})(?:-[1-7])?")
_DAY = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")


@dataclass(frozen=True)
class Week:
    """From Monday's midnight to the next, by the zone's clocks: 167 or 169 hours when they change."""

    monday: date
    zone: tzinfo

    @classmethod
    def of(cls, moment: date, zone: tzinfo) -> Self:
        if isinstance(moment, datetime):
            moment = (moment.astimezone(zone) if moment.tzinfo else moment).date()
        return cls(moment - timedelta(moment.weekday()), zone)

    @property
    def name(self) -> str:
        year, number, _ = self.monday.isocalendar()
        return f"{year}-W{number:02}"

    @property
    def sunday(self) -> date:
        return self.monday + timedelta(6)

    @property
    def since(self) -> datetime:
        return datetime.combine(self.monday, time(), self.zone).astimezone(UTC)

    @property
    def until(self) -> datetime:
        return self.shifted(1).since

    def shifted(self, weeks: int) -> "Week":
        return Week(self.monday + timedelta(weeks=weeks), self.zone)


def read_week(given: str | date, zone: tzinfo) -> Week:
    """The week with this name, or the one that holds this date or time."""
    moment = given if isinstance(given, date) else _moment_in(str(given))
    if moment.year not in YEARS:
        raise UsageError(f"week: the year of {given} is not between {YEARS[0]} and {YEARS[-1]}")
    return Week.of(moment, zone)


def _moment_in(given: str) -> date:
    text = given.strip().upper().replace("–", "-")
    try:
        if named := _WEEK.fullmatch(text):
            year, number = map(int, named.groups())
            last = date(year, 12, 28).isocalendar().week
            if not 1 <= number <= last:
                raise UsageError(f"week: there is no {given}; the ISO year {year} has weeks 1 to {last}")
            return date.fromisocalendar(year, number, 1)
        if day := _DAY.fullmatch(text):
            return date(*map(int, day.groups()))
        return datetime.fromisoformat(text)
    except ValueError as error:
        raise UsageError(
            f"week: cannot read {given!r}; write it as 2026-W10, or give any of its days, as 2026-03-04"
        ) from error
