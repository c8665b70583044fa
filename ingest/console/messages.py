"""Finds the message of a failure in the lines around the one that names it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from .runners import MESSAGE

_MOST_SEARCHED = 300
_MOST_KEPT = 12
_FIRST_LINE = re.compile(MESSAGE)
_END = re.compile(
    r"at |\u276f |>? ?\d+ ?\||[-=_⎯─]{5}|# \./"
    r"|note: run with|[Ss]tack (?:back)?[Tt]race:|failures:|rspec |=== |\d+\) "
)
_COMPILER_ERROR = re.compile(
    r"(?:vet: )?\S+\.go:\d+:\d+: |(?:\[ERROR\] )?\S+\.java:(?:\d+: error:|\[\d+,\d+\]) "
    r"|error(?:\[E\d+\])?: .*\n\s*--> "
)
_AFTER_COMPILER_ERROR = re.compile(r"$|\[INFO\]|\[ERROR\] -> |\d+ errors?$|FAIL\s|# |\d* *\|")
_HEADING = re.compile(r"_+ (?:ERROR at \w+ of )?(\S.*?) _+|\d+\) (.+)")


class Messages:
    """The search stops at the next line that the table knows, so no line is searched often."""

    def __init__(self, lines: Sequence[str], known: Sequence[int]) -> None:
        self._lines = lines
        self._stops = [-1, *sorted(known), len(lines)]

    def below(self, at: int, prefix: str, is_next: bool = False) -> str:
        return self._first(at + 1, self._end_below(at), prefix, is_next)

    def compiler_error(self, at: int, prefix: str) -> str:
        """Return the first error of a compiler around the line that says that a build failed."""
        around = self._lines[self._start_above(at) : self._end_below(at)]
        lines = [line.removeprefix(prefix).strip() for line in around]
        for number in range(len(lines)):
            if _COMPILER_ERROR.match("\n".join(lines[number : number + 2])):
                own = lines[number : number + _MOST_KEPT]
                return "\n".join(takewhile(lambda line: not _AFTER_COMPILER_ERROR.match(line), own))
        return ""

    def above(self, at: int, prefix: str) -> str:
        start = self._start_above(at)
        last = next((n for n in range(at - 1, start - 1, -1) if "error: " in self._lines[n]), start)
        return self._first(last, at, prefix)

    def under_heading(self, name: str) -> str:
        """Return the message that pytest or RSpec prints apart from its list of failed tests."""
        return self._headed.get(name.replace("::", "."), "")

    def last_raised(self) -> str:
        """Return pytest's last message, whose heading `tail` may have cut off."""
        marked = [at for at, line in enumerate(self._lines) if line.startswith("E  ")]
        starts = sorted(set(marked).difference(at + 1 for at in marked))
        return self._first(starts[-1], len(self._lines), "") if starts else ""

    @cached_property
    def _headed(self) -> dict[str, str]:
        headings = [
            (at, match[1] or match[2])
            for at, line in enumerate(self._lines)
            if (match := _HEADING.fullmatch(line.strip())) and not line.startswith("_ _")
        ]
        ends = [*(at for at, _ in headings[1:]), len(self._lines)]
        found: dict[str, str] = {}
        for (at, name), end in zip(headings, ends, strict=False):
            raised = next((n for n in range(at + 1, end) if self._lines[n].startswith("E  ")), at + 1)
            # Tests of one name in two files cannot be told apart.
            key = name.replace("::", ".")
            found[key] = "" if key in found else self._first(raised, end, "")
        return found

    def _start_above(self, at: int) -> int:
        return max(self._stops[bisect_left(self._stops, at) - 1] + 1, at - _MOST_SEARCHED)

    def _end_below(self, at: int) -> int:
        return min(self._stops[bisect_right(self._stops, at)], at + _MOST_SEARCHED)

    def _first(self, start: int, end: int, prefix: str, is_next: bool = False) -> str:
        kept: list[str] = []
        for at in range(start, end):
            line = self._lines[at].removeprefix(prefix).strip()
            if (kept or is_next) and (len(kept) == _MOST_KEPT or _END.match(line)):
                break
            if kept and kept[0].startswith("E  ") and not line.startswith("E"):
                break
            if kept or _FIRST_LINE.match(line) or (is_next and line not in ("", "Error Message:")):
                kept.append(line)
        return "\n".join(re.sub(r"^E(?:  +|$)|^→ ", "", line) for line in kept).strip()
