"""Completes the parts of a test file that a log shows, so that they parse and can be compared."""

import re
from collections.abc import Iterator
from itertools import product
from textwrap import dedent, indent

from tree_sitter import Parser

from ...core.log_records import SNIPPET_GAP
from ...sources.languages import JAVASCRIPT, PYTHON, language_of
from .languages import front_end_of
from .load_tests import read_tests
from .model.syntax import UnreadableError, parse
from .snippet_frames import frame_for, framed

UNSEEN_TEST = "unseen_test"
"""In the title of a test, or a group, whose declaration is not shown."""

_CONTEXT_LINES = 3
_BRACKETS = re.compile(r"""//.*|/\*(?s:.*?)\*/|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`[^`]*`|([][(){}])""")
_CLOSER = {"(": ")", "[": "]", "{": "}"}


def completed(path: str, before: str, after: str) -> tuple[str, str]:
    """Return an old and a new file that hold each pair of parts that could be completed alike."""
    frame = frame_for(path, before)

    def ways(old: str, new: str, name: str) -> Iterator[tuple[str, str]]:
        if frame:
            return framed(frame, path, old, new, name)
        return filter(None, [(_python if language_of(path) is PYTHON else _javascript)(old, new, name)])

    olds, news = [], []
    pairs = zip(before.split(SNIPPET_GAP), after.split(SNIPPET_GAP), strict=False)
    for number, (old, new) in enumerate(pairs):
        shortened = _with_less_context(old.split("\n"), new.split("\n"))
        for texts in (each for parts in shortened for each in ways(*parts, f"{UNSEEN_TEST}_{number}")):
            if all(parses(path, text) for text in texts):
                olds.append(texts[0])
                news.append(texts[1])
                break
    start = [frame.file] if frame and olds else []
    return "\n".join([*start, *olds]), "\n".join([*start, *news])


def _with_less_context(old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the parts, then without more and more of the unchanged lines, which may be half a statement."""
    for top, bottom in sorted(product(range(_CONTEXT_LINES + 1), repeat=2), key=sum):
        if old[:top] == new[:top] and old[::-1][:bottom] == new[::-1][:bottom]:
            yield "\n".join(old[top : -bottom or None]), "\n".join(new[top : -bottom or None])


def parses(path: str, text: str) -> bool:
    try:
        if (front_end := front_end_of(path)) and front_end.tolerates_errors:
            parse(Parser(front_end.grammar(path)), text)
        read_tests(path, {path: text})
    except UnreadableError:
        return False
    return True


def _python(old: str, new: str, name: str) -> tuple[str, str]:
    def whole(text: str, has_lead: bool) -> str:
        start = re.search(r"(?m)^([ \t]*)(?:@|(?:async )?def test|class )", text)
        lead, rest = (text[: start.start()], text[start.start() :]) if start else (text, "")
        if rest.rstrip().endswith(":"):
            rest = f"{rest.rstrip()} pass"
        if start and start[1]:
            rest = f"class Test_{name}:\n{rest}"
        body = indent(dedent(lead), "    ")
        return f"async def test_{name}(self):\n{body}\n    pass\n{rest}\n" if has_lead else f"{rest}\n"

    has_lead = not re.match(r"\s*(?:@|(?:async )?def test|class |\Z)", old)
    return whole(_reindented(old), has_lead), whole(_reindented(new), has_lead)


def _reindented(text: str) -> str:
    """Give back the indentation of a first line that a replacement starts in the middle of."""
    first, _, rest = text.partition("\n")
    margin = re.search(r"(?m)^ *(?=\S)", rest)
    if first[:1].isspace() or not margin or first.startswith("class "):
        return text
    opens = first.rstrip().endswith((":", "(", "[", "{"))
    return " " * max(0, len(margin[0]) - 4 * opens) + text


def _javascript(old: str, new: str, name: str) -> tuple[str, str] | None:
    (closed, opened), (new_closed, new_opened) = _unmatched(old), _unmatched(new)
    if (closed, opened) != (new_closed, new_opened):
        return None
    ends = re.findall(r"\}\)|.", closed)
    had, has = (re.findall(JAVASCRIPT.declaration, text, re.MULTILINE) for text in (old, new))
    first = old.find(had[0]) if had else len(old)
    # What closes before the first declaration is the rest of a test; what closes later is a group.
    lead_ends = re.findall(r"\}\)|.", _unmatched(old[:first])[0])
    test_at = max((at for at, end in enumerate(lead_ends) if end == "})"), default=None)
    start = ""
    for at, end in enumerate(ends):
        call = "it" if at == test_at else "describe" if at >= len(lead_ends) else "step"
        start = {"})": f"{call}('{name}', async () => {{\n", "}": "{\n", ")": "f(", "]": "["}[end] + start
    finish = "\n" + "".join(_CLOSER[each] for each in reversed(opened)) + ";"
    if test_at is None and not had and not has:
        start, finish = f"it('{name}', async () => {{\n{start}", f"{finish}\n}});"
    return f"{start}{old}{finish}", f"{start}{new}{finish}"


def _unmatched(text: str) -> tuple[str, str]:
    """Return the brackets that close what the text did not open, and those that it leaves open."""
    closed, opened = "", ""
    for bracket in filter(None, _BRACKETS.findall(text)):
        if bracket in _CLOSER:
            opened += bracket
        elif opened:
            opened = opened[:-1]
        else:
            closed += bracket
    return closed, opened
