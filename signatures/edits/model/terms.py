"""Expressions of any language, free of layout, quotes, comments and types."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2s

Scalar = str | int | float | bool | None
MAY_HAVE_CHANGED = object()
"""The `ref` of a literal read out of an object, which the code under test may have written to since."""


@dataclass(frozen=True, slots=True, eq=False)
class Term:
    """One node of an expression. Named arguments are a trailing `dict`, as JavaScript writes options."""

    op: str
    """lit, name, attr, index, call, list, dict, pair, spread, regex, func, aspect, an operator, ..."""
    value: Scalar = None
    args: tuple["Term", ...] = ()
    ref: object = None
    """The function, class or instance behind the term; no part of its identity."""
    key: bytes = field(init=False)
    size: int = field(init=False)

    def __post_init__(self) -> None:
        # A digest makes equality cheap even where substitution has made the tree huge.
        content = ascii((self.op, self.value)).encode() + b"".join(arg.key for arg in self.args)
        object.__setattr__(self, "key", blake2s(content, digest_size=12).digest())
        object.__setattr__(self, "size", 1 + sum(arg.size for arg in self.args))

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
    def label(self) -> str:
        """The last name in the term: `click` for `a.click` and for `a.click()`."""
        if self.op == "call":
            return self.args[0].label
        return str(self.value) if self.op in ("name", "attr") else ""

    @property
    def path(self) -> str:
        """The dotted names of a chain, without its calls: `cy.get.click`."""
        if self.op == "attr":
            return f"{self.args[0].path}.{self.value}"
        return self.args[0].path if self.op == "call" else self.label

    @property
    def receiver(self) -> "Term | None":
        if self.op == "call":
            return self.args[0].receiver if self.args[0].op == "attr" else None
        return self.args[0] if self.op in ("attr", "index", "aspect") else None

    @property
    def arguments(self) -> tuple["Term", ...]:
        return self.args[1:] if self.op == "call" else ()

    @property
    def entries(self) -> dict[str, "Term"]:
        pairs = self.args if self.op == "dict" else ()
        return {show(pair.args[0]): pair.args[1] for pair in pairs if pair.op == "pair"}

    @property
    def options(self) -> dict[str, "Term"]:
        return {key: value for argument in self.arguments for key, value in argument.entries.items()}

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
    """A short spelling, for titles and keys."""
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
    return len(first & second) / len(first | second) if first or second else 1.0
