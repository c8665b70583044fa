"""Conditional compilation: the conditions under which each line is compiled."""

import re
from dataclasses import dataclass

_DIRECTIVE = re.compile(r"[ \t]*#[ \t]*(if|elif|else|endif)\b([^/]*)")
_NEVER = ("false", "!(true)")


@dataclass(frozen=True, slots=True)
class Regions:
    """A source without its directives and without what is never compiled. Every line keeps its number."""

    text: str
    conditions: dict[int, tuple[tuple[str, int], ...]]
    """For a row within `#if`: each condition, outermost first, with the row of its directive."""


def regions_of(source: str, with_alternatives: bool = True) -> Regions:
    """Return the code of all branches or, without alternatives, of the first of each `#if`."""
    lines = re.split(r"\r\n|\r|\n", source.removeprefix("\ufeff"))
    conditions: dict[int, tuple[tuple[str, int], ...]] = {}
    opened: list[list[tuple[str, int]]] = []  # For each open `#if`, its branches so far.
    for row, line in enumerate(lines):
        found = _DIRECTIVE.match(line)
        if found and (found[1] == "if" or opened):
            branch = "".join(found[2].split()), row
            if found[1] == "if":
                opened.append([branch])
            elif found[1] == "endif":
                opened.pop()
            else:
                opened[-1].append(branch)
            lines[row] = ""
        elif opened:
            taken = [(text or f"!({each[0][0]})", at) for each in opened for text, at in each[-1:]]
            is_alternative = any(text != "false" for each in opened for text, _ in each[:-1])
            if any(text in _NEVER for text, _ in taken) or (is_alternative and not with_alternatives):
                lines[row] = ""
            conditions[row] = tuple(each for each in taken if each[0] not in ("true", "!(false)"))
    return Regions("\n".join(lines), conditions)
