"""Expressions of any language, free of layout, quotes, comments and types."""

import re
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2s

Scalar = str | int | float | bool | None
VARIANT = "$variant"
"""The key under which a structure holds the name of its variant, in a language with tagged unions."""
MAY_HAVE_CHANGED = object()
"""The `ref` of a literal read out of an object, which the code under test may have written to since."""
SUBSTRING = object()
"""The `ref` of a text that is known to be sought in another text, and not in a collection."""


@lru_cache(maxsize=16384, typed=True)
def _hash(op: str, value: Scalar, keys: bytes) -> bytes:
    return blake2s(ascii((op, value)).encode() + keys, digest_size=12).digest()


class Term:
    """One node of an expression, never changed once made. Named arguments are a trailing `dict`."""

    __slots__ = ("_path", "args", "arguments", "key", "label", "op", "ref", "size", "value")

    def __init__(
        self, op: str, value: Scalar = None, args: tuple["Term", ...] = (), ref: object = None
    ) -> None:
        self.op = op
        """lit, name, attr, index, call, list, dict, pair, spread, regex, func, aspect, an operator, ..."""
        self.value = value
        self.args = args
        self.ref = ref
        """The function, class or instance behind the term; no part of its identity."""
        keys, size = [], 1
        for arg in args:
            keys.append(arg.key)
            size += arg.size
        # A hash makes equality cheap even where substitution has made the tree huge.
        self.key: bytes = _hash(op, value, b"".join(keys))
        self.size: int = size
        self.label: str = args[0].label if op == "call" else str(value) if op in ("name", "attr") else ""
        """The last name in the term: `click` for `a.click` and for `a.click()`."""
        self.arguments = args[1:] if op == "call" else ()
        self._path = None if op in ("call", "attr") else self.label

    def __repr__(self) -> str:
        return f"Term({self.op!r}, {self.value!r}, {self.args!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def text(self) -> str | None:
        return self.value if self.op == "lit" and isinstance(self.value, str) else None

    @property
    def number(self) -> float | None:
        if self.op == "lit" and isinstance(self.value, int | float) and not isinstance(self.value, bool):
            return self.value
        return None

    @property
    def path(self) -> str:
        """The dotted names of a chain, without its calls: `a.b.c` for `a.b(1).c()`."""
        if self._path is None:
            owner = self.args[0].path
            self._path = f"{owner}.{self.value}" if self.op == "attr" else owner
        return self._path

    @property
    def receiver(self) -> "Term | None":
        if self.op == "call":
            return self.args[0].receiver if self.args[0].op == "attr" else None
        return self.args[0] if self.op in ("attr", "index", "aspect") else None

    @property
    def entries(self) -> dict[str, "Term"]:
        if self.op != "dict":
            return {}
        return {show(pair.args[0]): pair.args[1] for pair in self.args if pair.op == "pair"}

    @property
    def options(self) -> dict[str, "Term"]:
        options: dict[str, Term] = {}
        for argument in self.arguments:
            if argument.op == "dict":
                options |= argument.entries
        return options

    def walk(self) -> Iterator["Term"]:
        """Each distinct subterm, outermost first."""
        seen, pending = set(), [self]
        while pending:
            term = pending.pop()
            if term.key not in seen:
                seen.add(term.key)
                yield term
                pending.extend(reversed(term.args))

    def chain(self) -> Iterator["Term"]:
        """The term, its receiver, that one's receiver, and so on."""
        link: Term | None = self
        while link is not None:
            yield link
            link = link.receiver


def lit(value: Scalar) -> Term:
    if isinstance(value, int | float) and abs(value) > 1e300:
        return name("-Infinity" if value < 0 else "Infinity")
    return Term("lit", int(value) if isinstance(value, float) and value.is_integer() else value)


def name(identifier: str, ref: object = None) -> Term:
    return Term("name", identifier, ref=ref)


def attr(owner: Term, member: str) -> Term:
    return Term("attr", member, (owner,))


def call(callee: Term, *arguments: Term) -> Term:
    return Term("call", None, (callee, *arguments))


def node(op: str, *args: Term) -> Term:
    return Term(op, None, args)


def mapping(entries: dict[str, Term]) -> Term:
    return node("dict", *(node("pair", lit(key), entries[key]) for key in sorted(entries)))


def negate(term: Term) -> Term:
    return term.args[0] if term.op == "not" else node("not", term)


TRUE, FALSE, NULL = lit(True), lit(False), lit(None)


def show(term: Term, depth: int = 4) -> str:
    """Return a short text for a term, for titles and keys."""
    if term.op in ("lit", "name", "regex"):
        return str(term.value)
    if depth == 0:
        return "…"
    parts = [show(arg, depth - 1) for arg in term.args[:8]]
    if term.op == "attr":
        return f"{parts[0]}.{term.value}"
    return f"{parts[0]}({', '.join(parts[1:])})" if term.op == "call" else f"[{', '.join(parts)}]"


def split_words(text: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", text))


@lru_cache(maxsize=8192)
def words(term: Term) -> frozenset[str]:
    return split_words(" ".join(str(part.value) for part in term.walk() if part.value is not None))


def overlap(first: frozenset[object], second: frozenset[object]) -> float:
    """Return the share of all their members that two sets have in common."""
    return len(first & second) / len(first | second) if first or second else 1.0
