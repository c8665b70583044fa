"""Finds where the tests of a file are declared, by the look of its lines."""

import re
from collections.abc import Iterator, Sequence

from ...signatures.product.words import block_at

DECLARES_TEST = re.compile(
    r"""\s*(?:(?:async )?def (test\w*)|(?:test|it)(?:\.(?:only|skip|concurrent))?\(\s*['"`](.*?)['"`],"""
    r"""|(?:test|it|specify|scenario) ['"](.*?)['"](?=,| do\b| \{)"""
    r"|func (?:\([^()]*\) )?((?:Test(?!Main\b)|Example|Fuzz|Benchmark)\w*)(?=\())"
)
_TEST_MARK = re.compile(
    r"\s*(?:@(?:[\w.]+\.)?(?:\w*Test|TestFactory|TestTemplate)\b|#\[(?:\w+::)*(?:\w*test(?:_case)?)\b"
    r"|\[(?:.*[ ,.])?(?:\w*(?:Fact|Theory|TestMethod)|Test|TestCase|TestCaseSource)[](,])"
)
_FUNCTION = re.compile(r"\s*(?:@\w+ |#?\[[\w:]+\] ?)*(?:[a-z]+ )*(?:fn|void|Task|ValueTask) (\w+)\(")
_CLASS = re.compile(r"^([ \t]*)(?:@\w+ |\[\w+\] |[a-z]+ )*(?:class|interface|record|enum|struct) (\w+)", re.M)


def classes_in(source: str) -> list[str]:
    """Return the names of the outermost classes of a Java or C# file."""
    found = _CLASS.findall(source)
    return [name for margin, name in found if len(margin) <= len(found[0][0])]


def tests_in(lines: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Yield each test's name and lines, with its annotations. None of `lines` may be blank."""
    for at, line in enumerate(lines):
        if found := DECLARES_TEST.match(line):
            yield found[found.lastindex or 0], span(lines, at)
        elif found := _FUNCTION.match(line):
            block = span(lines, at)
            if any(map(_TEST_MARK.match, lines[block.start : at + 1])):
                yield found[1], block


def span(lines: Sequence[str], at: int) -> range:
    """Return the lines of the statement that starts at a line."""
    block = list(block_at(lines, at))
    start = at - block.index(lines[at])
    return range(start, start + len(block))
