"""Formats values as text, the same in every output."""

import math
import re
from datetime import date, datetime, time

from ...core.wording import counted as counted

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# Control characters but newline and tab, those that reorder or break a line, and those that are no text.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Remove colour codes, and escape any other character that could control a terminal."""
    text = _COLOUR_CODE.sub("", text).replace("\r\n", "\n")
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def cell_text(value: object) -> str:
    """Format a value of any column type for a person to read."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float() if math.isfinite(value):
            return f"{value:.4g}" if abs(value) < 1 else f"{value:.3f}".rstrip("0").rstrip(".")
        case datetime():
            return value.isoformat(" ", "seconds").replace("+00:00", "Z")
        case date() | time():
            return value.isoformat()
        case bytes():
            return value.hex()
        case list():
            return ", ".join(
                f"[{cell_text(v)}]" if isinstance(v, list | dict) else cell_text(v) for v in value
            )
        case dict():
            return ", ".join(f"{cell_text(key)}: {cell_text(item)}" for key, item in value.items())
    return printable(str(value))


def percent(rate: float | None) -> str:
    """Format a rate from 0 to 1. It is never rounded to 0% or 100%."""
    if rate is None:
        return "n/a"
    if 0 < rate < 0.01:
        return "<1%"
    return ">99%" if 0.99 < rate < 1 else f"{rate:.0%}"


def interval(low: float, high: float) -> str:
    """Format the interval of a rate, as `[27–56%]`."""
    return f"[{low * 100:.0f}–{high:.0%}]"


def duration(milliseconds: float | None) -> str:
    """Format a duration in seconds, minutes or hours. Empty if it is not known."""
    if milliseconds is None:
        return ""
    seconds = milliseconds / 1000
    if seconds < 100:
        return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def dollars(amount: float | None) -> str:
    return "" if amount is None else f"${amount:,.2f}"


def families_text(number: int) -> str:
    return counted(number, "family", "families")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
