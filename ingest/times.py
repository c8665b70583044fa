"""Points in time, as runners write them and as people type them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_EPOCH = re.compile(r"0|\d{9,13}(?:\.\d+)?")
_FIRST_EPOCH_IN_MS = 1e11
_CLOCK = re.compile(
    r"(?:T|,? (?:at )?)(\d{1,2}):(\d\d)(:\d\d(?:[.,]\d+)?)? ?([AP]M)?"
    r" ?(?:Z|UTC|GMT)? ?([+-]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d{1,2})([/-])(\d{1,2})\2(\d{4})")
_DAY_SPELLINGS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_ADVICE = "write it like 2026-03-02T09:14:00Z"


def parse_time(value: object) -> datetime:
    """The instant in UTC, which a time without a zone is taken to be. Raises ValueError with the cause."""
    text = " ".join(str(value).split())
    try:
        moment = _parse(text)
        if moment is not None:
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        pass
    raise ValueError(f"{text!r:.60} is not a date and time; {_ADVICE}")


def _parse(text: str) -> datetime | None:
    if _EPOCH.fullmatch(text):
        number = float(text)
        return datetime.fromtimestamp(number / 1000 if number >= _FIRST_EPOCH_IN_MS else number, UTC)
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    clock = _CLOCK.search(text)
    day = _parse_day(text[: clock.start()] if clock else text)
    with suppress(ValueError):
        if day is None:
            return parsedate_to_datetime(text) if re.match(r"[A-Za-z]{3}, \d", text) else None
        if clock is None:
            return day
        hour, minute, seconds, half, offset = clock.groups("")
        hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
        return datetime.fromisoformat(f"{day.date()}T{hours:02}:{minute}{seconds}{offset}")
    return None


def _parse_day(text: str) -> datetime | None:
    spellings: tuple[str, ...] = _DAY_SPELLINGS
    if match := _YEAR_LAST.fullmatch(text):
        first, second = int(match[1]), int(match[3])
        if first != second and max(first, second) <= 12:
            raise ValueError(f"in {text!r} the day cannot be told from the month; {_ADVICE}")
        spellings = ("%d %m %Y", "%m %d %Y")
    elif "." in text:
        spellings += ("%d %m %Y",)
    words = re.sub(r"[-/., ]+", " ", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)).strip()
    for spelling in spellings:
        with suppress(ValueError):
            return datetime.strptime(words, spelling)
    return None
