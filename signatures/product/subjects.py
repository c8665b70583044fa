"""What a test, and one of its checks, is about: the names and texts that it uses."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...sources.inline_tests import product_part
from ...sources.languages import has_inline_tests
from .edits import is_product
from .words import block_at, code_lines, defined_by, imported_names, names_in, texts_in, without_texts

_ASSIGNMENT = re.compile(
    r"(?:\b(?:def|class|function|func|fn|const|let(?: mut)?|var) +|^\s*(?:self\.|this\.|@)?)"
    r"([\w$]+)(?: *[=(:{]| extends | implements )|^\s*(?:let!?|subject)\(:"
    r"|^\s*(?:(?:public|private|protected|internal|static|final) |[A-Z]\S* \w+ = )|:= "
)
_OWN_NAME = re.compile(
    r"(?:\b(?:def|class|function|func|fn|void|const|let(?: mut)?|var|as|for) +|\blet!?\(:)([\w$]+)"
    r"|^\s*([\w$]+) :?= ",
    re.MULTILINE,
)
_TEST_METHOD = re.compile(r"\s*(?:async )?def test")
_STEPS_FOLLOWED = 3


@dataclass(frozen=True)
class Subject:
    """The code that a check or a test consists of."""

    code: str
    setup: str = ""
    """The definitions in the test file that the code leads to: variables, fixtures and helpers."""
    own_names: frozenset[str] = frozenset()
    """Names that the test file defines, and so are not the product's."""
    inputs: str = ""
    """The part of `setup` that lies within the test."""

    @cached_property
    def names(self) -> set[str]:
        return self._used(self.code)

    @cached_property
    def setup_names(self) -> set[str]:
        return self._used(self.setup)

    @cached_property
    def texts(self) -> set[str]:
        return texts_in(self.code) | texts_in(self.inputs)

    def _used(self, code: str) -> set[str]:
        bare = without_texts(code)
        members = re.findall(r"(?<!self)(?<!this)\.([\w$]+)|[(,{]\s*([\w$]+)[=:]", bare)
        # A string such as "shop.cart.total" names a key, or what a mock replaces.
        keys = (text for text in texts_in(code) if " " not in text)
        used = (names_in(bare) - self.own_names).union(*members, *map(names_in, keys))
        return used - {""}


class TestFile:
    """One version of a test file."""

    def __init__(self, path: str, source: str) -> None:
        numbered = code_lines(path, source)
        if has_inline_tests(path) and is_product(path):
            product = {number for number, _ in code_lines(path, product_part(path, source))}
            numbered = [each for each in numbered if each[0] not in product]
        self._numbers = [number for number, _ in numbered]
        self._lines = [text for _, text in numbered]
        self.code = "\n".join(self._lines)
        self.imports = imported_names(self.code)
        defined = (line for line in self._lines if not re.search(r"\b(?:require|import)\(| override ", line))
        self._own = frozenset(a or b for a, b in _OWN_NAME.findall("\n".join(defined)))
        self._definitions: dict[str, list[int]] = {}
        for at, line in enumerate(self._lines):
            if (name := defined_by(line)) and _ASSIGNMENT.search(line):
                self._definitions.setdefault(name, []).append(at)

    def test_at(self, line: int) -> Subject:
        """Return the test that is declared at a line."""
        return self._subject(self._block(line), line)

    def check(self, code: str, test_line: int) -> Subject:
        """Return a check of the test that is declared at a line."""
        return self._subject([code], test_line)

    def class_setup(self, name: str) -> Subject | None:
        """Return a Python class without its tests, or None if the file has no such class."""
        for at in self._definitions.get(name, ()):
            if self._lines[at].lstrip().startswith("class "):
                lines = block_at(self._lines, at)
                tests = (n for n, line in enumerate(lines) if _TEST_METHOD.match(line))
                skipped = {n + step for n in tests for step in range(len(block_at(lines, n)))}
                setup = "\n".join(line for n, line in enumerate(lines) if n not in skipped)
                return Subject("", setup, self._own)
        return None

    def _block(self, line: int) -> Sequence[str]:
        at = bisect_left(self._numbers, line)
        return block_at(self._lines, at) if at < len(self._lines) else []

    def _subject(self, lines: Sequence[str], test_line: int) -> Subject:
        code = "\n".join(lines)
        start = bisect_left(self._numbers, test_line)
        inside = range(start, start + len(self._block(test_line)))
        seen: set[str] = set()
        setup, inputs, latest = "", "", code
        for _ in range(_STEPS_FOLLOWED):
            names = (names_in(without_texts(latest)) & self._definitions.keys()) - seen
            seen |= names
            places = sorted(at for name in names for at in self._visible(name, inside))
            latest = "\n".join(line for at in places for line in block_at(self._lines, at))
            setup += f"{latest}\n"
            inputs += "".join(f"{self._lines[at]}\n" for at in places if at in inside)
        return Subject(code, setup, self._own, inputs)

    def _visible(self, name: str, test: range) -> list[int]:
        """Return where a name is defined for a test: within it, or else the nearest place above or below."""
        places = self._definitions[name]
        above = [at for at in places if at < test.start]
        # A constructor bears its class's name, and is only a part of it.
        classes = [at for at in places if re.search(rf"\bclass {name}\b", self._lines[at])]
        if len(classes) == 1 and any(f" {name}(" in self._lines[at] for at in places if at not in classes):
            return classes
        return [at for at in places if at in test] or above[-1:] or places[:1]
