"""Tells the tests from the product in a file that holds both."""

import re
from collections.abc import Iterator
from functools import lru_cache

from .languages import language_of

_TOKENS = re.compile(
    r"""//.*|/\*(?s:.*?)\*/|\b[bc]?r(#*)"(?s:.*?)"\1|"(?:\\(?s:.)|[^"\\])*+"|'(?:\\.[^'\n]{0,8}|[^'\\])'"""
    r"|[][(){};]"
)


def has_inline_tests(path: str) -> bool:
    """Return whether the file's language keeps tests among product code."""
    return bool((language := language_of(path)) and language.inline_tests)


@lru_cache(maxsize=256)
def product_part(path: str, text: str) -> str:
    """Return the text with its inline tests blanked out. Lines keep their numbers."""
    pieces, done = [], 0
    for start, end in _spans(path, text):
        pieces += [text[done:start], "\n" * text.count("\n", start, end)]
        done = end
    return "".join([*pieces, text[done:]])


def inline_tests(path: str, text: str) -> str:
    """Return the code in a file that is there only for its tests."""
    return "\n".join(text[start:end] for start, end in _spans(path, text))


def _spans(path: str, text: str) -> Iterator[tuple[int, int]]:
    language = language_of(path)
    end = 0
    for found in re.finditer(language.inline_tests, text, re.M) if language and language.inline_tests else ():
        if found.start() >= end:
            end = _end_of_item(text, found.end())
            yield found.start(), end


def _end_of_item(text: str, start: int) -> int:
    depth = 0
    for token in _TOKENS.finditer(text, start):
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
        if depth <= 0 and token[0] in (";", "}"):
            return token.end()
    return len(text)
