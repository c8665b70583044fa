"""Reads the views one period at a time, within the user's filters."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, datetime, tzinfo

import polars as pl

from ...core.db.database import Database
from ...core.time_zones import read_zone
from ..filters import Filters, apply_filters
from .calendar import YEARS, Week, read_week

_THREADS = 4
_DATED = f"year(ordered_at) BETWEEN {YEARS[0]} AND {YEARS[-1]}"


@dataclass(frozen=True)
class Periods:
    """Runs queries over a period, within the user's filters.

    `filters` is what the user asked for; `since` and `until` are its period, as instants.
    """

    database: Database
    filters: Filters
    zone: tzinfo
    since: datetime | None
    until: datetime | None

    @classmethod
    def within(cls, database: Database, filters: Filters, tz: str | tzinfo) -> "Periods":
        apply_filters(database, filters)
        period = database.rows("SELECT getvariable('since')::TIMESTAMPTZ, getvariable('until')::TIMESTAMPTZ")
        return cls(database, filters, read_zone(tz), *period[0])

    def narrowed(self, filters: Filters) -> "Periods":
        return Periods(self.database, self.filters | filters, self.zone, self.since, self.until)

    def read(self, query: str, since: datetime | None = None, until: datetime | None = None) -> pl.DataFrame:
        since = max(filter(None, (since, self.since)), default=None)
        until = min(filter(None, (until, self.until)), default=None)
        # A cursor has its own variables, so several threads can each read a period.
        with self.database.connection.cursor() as cursor:
            database = Database(cursor)
            database.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            apply_filters(database, self.filters | {"since": since, "until": None})
            # Set apart, since the two periods may not overlap, which is no fault of the user's.
            database.execute("SET VARIABLE until = ?", [until])
            # Fetched straight into a frame, the query would be bound twice, which takes half as long again.
            database.execute(f"CREATE TEMPORARY TABLE period_rows AS {query}")
            return database.frame("FROM period_rows")

    def during(self, week: Week, query: str) -> pl.DataFrame:
        return self.read(query, week.since, week.until)

    def each_week(self, weeks: Sequence[Week], query: str) -> pl.DataFrame:
        """Return the query's rows for one week after another."""
        # Most of the time goes to planning each query, which DuckDB does on one core.
        with ThreadPoolExecutor(_THREADS) as threads:
            return pl.concat(threads.map(lambda week: self.during(week, query), weeks))

    def choose(self, week: str | date | None) -> Week | None:
        """The week asked for, else the latest with data."""
        return self.last_week() if week is None else read_week(week, self.zone)

    def first_week(self, since: datetime | None = None) -> Week | None:
        return self._week(self.read(f"SELECT min(ordered_at) FROM attempts WHERE {_DATED}", since=since))

    def last_week(self, until: datetime | None = None) -> Week | None:
        return self._week(self.read(f"SELECT max(ordered_at) FROM attempts WHERE {_DATED}", until=until))

    def undated_attempts(self) -> int:
        """Count the attempts that lie in no week."""
        return int(self.read(f"SELECT count(*) FROM attempts WHERE ({_DATED}) IS NOT true").item())

    def _week(self, moment: pl.DataFrame) -> Week | None:
        return None if moment.item() is None else Week.of(moment.item(), self.zone)
