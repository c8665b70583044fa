"""What the lowerings of several languages have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node

from ..model.syntax import Block, Statement, parts_of, site_of, text_of
from ..model.terms import NULL, Term, lit, name, node

_OPERATORS = {"&&": "and", "||": "or"}


@cache
def load_grammar(package: str) -> Language:
    """Import a grammar's package, such as `tree_sitter_go`."""
    return Language(import_module(package).language())


class Lowering(ABC):
    """Turns one file's syntax into statements and terms. Where it does not parse, any part may be absent."""

    def __init__(self, file: str) -> None:
        self.file = file

    @abstractmethod
    def statements(self, syntax: Node) -> list[Statement]:
        """Return what one statement or declaration comes to, which may be nothing."""

    @abstractmethod
    def expression(self, syntax: Node) -> Term | None:
        """Return the term for an expression; None if the model has no form of its own for it."""

    def block(self, syntax: Node | None) -> Block:
        return tuple(statement for part in parts_of(syntax) for statement in self.statements(part))

    def statement(self, kind: str, syntax: Node, *terms: Term, blocks: Iterable[Block] = ()) -> Statement:
        return Statement(kind, site_of(self.file, syntax), terms, tuple(blocks))

    def term(self, syntax: Node | None) -> Term:
        if syntax is None:
            return NULL
        if (known := self.expression(syntax)) is not None:
            return known
        parts = self.terms(syntax)
        return node(syntax.type, *parts) if parts else name(text_of(syntax))

    def terms(self, syntax: Node | None) -> list[Term]:
        """Return the terms of a node's named children."""
        return [self.term(part) for part in parts_of(syntax)]

    def field(self, syntax: Node, field: str) -> Term:
        return self.term(syntax.child_by_field_name(field))

    def binary(self, syntax: Node) -> Term:
        """Lower a node that has the fields `left`, `operator` and `right`."""
        operator = text_of(syntax.child_by_field_name("operator"))
        return node(
            _OPERATORS.get(operator, operator), self.field(syntax, "left"), self.field(syntax, "right")
        )


def number(digits: str) -> Term:
    """Return the value of a numeric literal that has no type suffix; else its text as a name."""
    try:
        return lit(int(digits, 0) if digits[:2].lower() in ("0x", "0o", "0b") else float(digits))
    except ValueError:
        return name(digits)
