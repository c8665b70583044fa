"""Finds, from lines alone, the plainest weakenings in a language whose tests are not read."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...sources.languages import Language, is_judged, language_of
from .changes import Finding, Kind

_PRINTS = re.compile(r"print(?:ln)?\b|System\.out\.print")


class _Test(NamedTuple):
    line: int
    declaration: str
    text: str


def plain_weakenings(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Finding]:
    """Yield each test that was deleted or skipped, or that lost a check and gained nothing."""
    unread = {path: language for path in (*before, *after) if (language := language_of(path))}
    unread = {path: language for path, language in unread.items() if not is_judged(path)}
    olds = {path: _tests(before.get(path, ""), language) for path, language in unread.items()}
    news = {path: _tests(after.get(path, ""), language) for path, language in unread.items()}
    new_names = {name for path in unread for name in news[path].keys() - olds[path].keys()}
    gained = {line for path in unread for line in _lines(after.get(path, "")) - _lines(before.get(path, ""))}
    for path, language in unread.items():
        gone = olds[path].keys() - news[path].keys() - new_names
        # A new test may be an old one renamed, and new lines may be a table that old tests were joined in.
        lost = _lines(before.get(path, "")) - _lines(after.get(path, ""))
        gained_here = _lines(after.get(path, "")) - _lines(before.get(path, ""))
        are_replaced = len(gone) <= len(news[path].keys() - olds[path].keys())
        are_replaced |= 2 * gained_here.total() > lost.total()
        for name, old in olds[path].items():
            if name in gone and not are_replaced:
                yield _finding(Kind.TEST_DELETED, path, name, old, old.declaration, "", "is gone")
            elif new := news[path].get(name):
                if (skip := _skip(new, language)) and not _skip(old, language):
                    yield _finding(Kind.TEST_SKIPPED, path, name, old, old.declaration, skip, "is skipped")
                for line in _lost_checks(old, new, language):
                    if line not in gained:
                        yield _finding(Kind.ASSERTION_REMOVED, path, name, old, line, "", "lost this check")


def _skip(test: _Test, language: Language) -> str:
    found = re.search(language.skip, test.text, re.MULTILINE)
    return found[0].splitlines()[-1].strip() if found else ""


def _lost_checks(old: _Test, new: _Test, language: Language) -> list[str]:
    """Return the checks that a test lost, unless it gained code that may do their work."""
    had, has = _lines(old.text), _lines(new.text)
    if not all(map(_PRINTS.match, has - _lines(old.text))):
        return []
    return [line for line in had - has if re.match(language.check, line)]


def _finding(kind: Kind, path: str, name: str, old: _Test, before: str, after: str, what: str) -> Finding:
    anchor = f"{path}:{name}#line:{before}"
    return Finding(kind, name, path, None, old.line, before, after, f"The test {what}.", anchor)


def _tests(text: str, language: Language) -> dict[str, _Test]:
    """Return each test by name, with its text up to its closing line or the next test."""
    tests: dict[str, _Test] = {}
    starts = list(re.finditer(language.named_test, text, re.MULTILINE))
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        own = text[start.start() : following.start() if following else None]
        margin = own[: len(own) - len(own.lstrip())]
        own = re.split(rf"(?m)^{margin}\}}$", own)[0]
        name, line = start[start.lastindex or 0], text.count("\n", 0, start.end()) + 1
        test = _Test(line, start[0].splitlines()[-1].strip(), own)
        # Tests of one name, in different groups, count as one.
        tests[name] = tests[name]._replace(text=tests[name].text + own) if name in tests else test
    return tests


def _lines(text: str) -> Counter[str]:
    """Count the lines that hold code."""
    stripped = map(str.strip, text.splitlines())
    return Counter(line for line in stripped if re.search(r"\w", line) and not line.startswith(("//", "# ")))
