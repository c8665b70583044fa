"""The filters of an analysis. The views read them from DuckDB variables of the same names."""

from datetime import UTC, date, datetime, time, timedelta
from difflib import get_close_matches
from typing import TypedDict

from ..core.db.database import Database
from ..core.errors import TruegreenError, UsageError
from ..core.wording import did_you_mean

Moment = str | date | datetime


class Filters(TypedDict, total=False):
    """The filters that every analysis takes.

    `since` is inclusive. `until` is exclusive for a time, and takes in the whole of a bare date.
    """

    since: Moment | None
    until: Moment | None
    run: str | None
    branch: str | None
    agent: str | None
    model: str | None
    family: str | None


def apply_filters(database: Database, filters: Filters) -> None:
    """Replace whatever filters the connection had."""
    if unknown := filters.keys() - Filters.__optional_keys__:
        raise UsageError(f"no filter is named {min(unknown)!r}; use {', '.join(Filters.__annotations__)}")
    since = instant("since", filters.get("since"), days_later=0)
    until = instant("until", filters.get("until"), days_later=1)
    if since and until and since >= until:
        raise UsageError("the period is empty: since must be before until")
    values = {**filters, "since": since, "until": until}
    for name in Filters.__annotations__:
        database.execute(f'SET VARIABLE "{name}" = ?', [values.get(name)])


def describe_filters(filters: Filters) -> list[str]:
    """Each filter that is set, such as `branch main`."""
    return [f"{name} {value}" for name, value in filters.items() if value is not None]


def has_attempts(database: Database) -> bool:
    return bool(database.rows("SELECT 1 FROM attempts LIMIT 1"))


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


def require_attempts(database: Database, filters: Filters) -> None:
    """Raise unless an attempt passes the filters, so that no verdict passes with nothing to judge."""
    if has_attempts(database):
        return
    if not database.rows("SELECT 1 FROM derived_attempts LIMIT 1"):
        raise TruegreenError(
            "the store is empty, so there is nothing to judge; run `truegreen record` or `ingest`"
        )
    asked = ", ".join(f"{name} {value!r}" for name, value in filters.items() if value is not None)
    raise TruegreenError(f"no attempt matches {asked}; `truegreen families` lists what there is to judge")


def instant(name: str, moment: Moment | None, *, days_later: int) -> datetime | None:
    """Return the value as a time with a zone. A bare date gives midnight UTC, `days_later` days on."""
    if moment is None:
        return None
    if isinstance(moment, str):
        text = moment.strip().upper().replace("/", "-")
        try:
            moment = datetime.fromisoformat(text) if ":" in text else date.fromisoformat(text)
        except ValueError as error:
            raise UsageError(
                f"{name}: cannot read {moment!r} as a date; write it as 2026-03-02 or 2026-03-02T09:30Z"
            ) from error
    if not isinstance(moment, datetime):
        return datetime.combine(min(moment, date.max - timedelta(1)) + timedelta(days_later), time(), UTC)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
