"""Puts a part of a test file into the test and the group that are not shown, by `snippet_frames.toml`."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from ...sources.languages import language_of
from ...sources.roles import declarations

_SKIPPED = r"""/\*(?s:.*?)\*/|'(?:\\.|[^'\\\n])'|"(?:\\.|[^"\\\n])*"|`[^`]*`"""
_BRACKETS = re.compile(rf"//.*|{_SKIPPED}|(?P<opens>[({{])|(?P<closes>[)}}])")
_KEYWORDS = re.compile(
    rf"#.*|'(?:\\.|[^'\\\n])*'|{_SKIPPED}|(?P<closes>[)}}]|(?<![\w.:])end\b(?!:))"
    r"|(?P<opens>[({]|(?<![\w.:])do\b|(?:^|=)[ \t]*(?:def|class|module|if|unless|case|begin|while|until)\b)",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Frame:
    test: list[str]
    inner: dict[str, str]
    group: list[str] | None = None
    groups_all: bool = False
    file: str = ""
    mark: str = ""
    unmarked: str = "(?!)"
    when: str = ""


def frame_for(path: str, text: str) -> Frame | None:
    """Return the frame that suits a file and what is shown of it, if its language has any."""
    language = language_of(path)
    frames = (Frame(**each) for each in _frames().get(language.key if language else "", ()))
    return next((frame for frame in frames if re.search(frame.when, f"{path}\n{text}", re.MULTILINE)), None)


def framed(frame: Frame, path: str, old: str, new: str, name: str) -> Iterator[tuple[str, str]]:
    """Yield the ways to complete both parts alike, likeliest first. Not each of them parses."""
    if (found := re.match(rf"\s*{frame.unmarked}", old)) and re.search(rf"\b{found[1]}\(", new):
        old, new = f"{frame.mark}\n{old}", f"{frame.mark}\n{new}"
    (closed, opened), (new_closed, new_opened) = _unmatched(frame, old), _unmatched(frame, new)
    if ([end for _, end in closed], opened) != ([end for _, end in new_closed], new_opened):
        return
    declared = declarations(path, old)
    first = old.find(declared[0]) if declared else len(old)
    lead = sum(at < first for at, _ in closed)
    # What closes last before a declaration is a test. With none, all may close within one test.
    shows_tests = bool(declared or declarations(path, new))
    choices = [*range(lead - 1, -1, -1), None] if shows_tests else [lead, *range(lead - 1, -1, -1)]
    for test_at in choices:
        start, finish = "", "".join(f"\n{each}" for each in reversed(opened))
        finish += ";" if opened[:1] == [")"] else ""
        for at, (_, end) in enumerate(closed):
            is_group = frame.group and (test_at is None or at > test_at)
            opening = frame.test[0] if at == test_at else frame.inner.get(end, "")
            start = f"{frame.group[0] if frame.group and is_group else opening}\n{start}"
        if test_at == len(closed):
            start, finish = f"{frame.test[0]}\n{start}", f"{finish}\n{frame.test[1]}"
        if frame.group and frame.groups_all:
            start, finish = f"{frame.group[0]}\n{start}", f"{finish}\n{frame.group[1]}"
        start = start.replace("NAME", name)
        yield f"{start}{old}{finish}\n", f"{start}{new}{finish}\n"


def _unmatched(frame: Frame, text: str) -> tuple[list[tuple[int, str]], list[str]]:
    """Return where and how the text closes what it did not open, and the ends of what it leaves open."""
    closed: list[tuple[int, str]] = []
    opened: list[str] = []
    done = 0
    for token in (_KEYWORDS if "end" in frame.inner else _BRACKETS).finditer(text):
        if token["opens"]:
            opened.append({"(": ")", "{": "}"}.get(token[0], "end"))
        elif token["closes"] and token.start() >= done:
            if opened:
                opened.pop()
                continue
            rest = re.sub(r"\s+(?=\w)", " ", text[token.start() : token.start() + 200])
            end = next(each for each in frame.inner if rest.startswith(each))
            closed.append((token.start(), end))
            done = token.start() + len(end.partition(" ")[0])
    return closed, opened


@cache
def _frames() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("snippet_frames.toml").read_text(encoding="utf-8"))
