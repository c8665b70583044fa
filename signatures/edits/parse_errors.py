"""Confines a parse error to the tests that hold it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from tree_sitter import Parser

from ...sources.inline_tests import has_test_part, part_for_tests
from ...sources.roles import is_test_code
from .languages import front_end_of
from .model.suite import Test
from .model.syntax import parse

_Lines = tuple[int, float]
"""The first line of a part of a file, and the line after its last."""


def without_unparsed(
    path: str, had: Sequence[Test], has: Sequence[Test], before: Mapping[str, str], after: Mapping[str, str]
) -> tuple[list[Test], list[Test], list[str]]:
    """Leave out of both versions the tests whose code changed and does not parse, with a doubt for each part.

    A part runs from one test's first line to the next one's. Of a helper file, the whole is one part.
    """
    front_end = front_end_of(path)
    if not front_end or not front_end.tolerates_errors or path not in before or path not in after:
        return list(had), list(has), []
    files = {path, *(step.site.file for test in (*had, *has) for step in test.steps)}
    changed = sorted(
        file for file in files if file in before and file in after and before[file] != after[file]
    )
    lost, doubts = set[str](), list[str]()
    versions = (("old", had, before, has, after), ("new", has, after, had, before))
    for file in changed:
        for version, tests, sources, others, other_sources in versions:
            rows, other_text = sources[file].splitlines(), " ".join(other_sources[file].split())
            starts = sorted({test.site.line for test in tests if test.site.file == file == path})
            for line, (first, end) in _broken_parts(file, sources[file], starts):
                text = " ".join(" ".join(rows[first - 1 : int(min(end - 1, len(rows)))]).split())
                if file == path and text in other_text:
                    continue
                doubts.append(f"The {version} version of {file} does not parse at line {line}.")
                lost.update(test.title for test in tests if _runs_code_in(test, file, (first, end)))
                # The error may hide a test's declaration, or every check of a helper.
                hidden = {test.title for test in others} - {test.title for test in tests}
                lost.update(t.title for t in others if t.title in hidden and _is_declared_in(t, text))
                lost.update(t.title for t in others if file != path and _runs_code_in(t, file, (first, end)))
    olds, news = ([test for test in tests if test.title not in lost] for tests in (had, has))
    return olds, news, list(dict.fromkeys(doubts))


def _broken_parts(file: str, text: str, starts: Sequence[int]) -> Iterator[tuple[int, _Lines]]:
    for first, last in _errors(file, text):
        begin = max((start for start in starts if start <= first), default=1)
        yield first, (begin, min((start for start in starts if start > last), default=math.inf))


@lru_cache(maxsize=64)
def _errors(file: str, text: str) -> tuple[tuple[int, int], ...]:
    """Return the first and the last line of each stretch that does not parse."""
    if (front_end := front_end_of(file)) is None:
        return ()
    if has_test_part(file, text) and not is_test_code(file):
        text = part_for_tests(file, text)
    found, pending = [], [parse(Parser(front_end.grammar(file)), text, tolerant=True)]
    while pending:
        syntax = pending.pop()
        broken = [child for child in syntax.children if child.has_error]
        if syntax.is_error or (syntax.has_error and not broken):
            found.append((syntax.start_point[0] + 1, syntax.end_point[0] + 1))
        else:
            pending += broken
    return tuple(sorted(found))


def _runs_code_in(test: Test, file: str, lines: _Lines) -> bool:
    sites = (test.site, *(step.site for step in test.steps))
    return any(site.file == file and lines[0] <= site.line < lines[1] for site in sites)


def _is_declared_in(test: Test, text: str) -> bool:
    names = (test.template, test.name, *test.groups[-1:])
    return any(each and each in text for each in (*names, " ".join(test.site.opening().text.split())))
