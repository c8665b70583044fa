"""Turns a pattern into the condition under which it matches, and the names that it binds."""

from collections.abc import Callable
from functools import reduce

from tree_sitter import Node

from ...model.syntax import parts_of, text_of
from ...model.terms import NULL, TRUE, Term, attr, lit, name, negate, node
from .values import ANYTHING, all_of, error_of, includes, is_null, is_ok, is_type_name, size_of, structure

_WRAPPERS = ("ref_pattern", "mut_pattern", "reference_pattern")
_WILDCARDS = ("_", "remaining_field_pattern")


class Pattern:
    """A pattern that is matched against one value."""

    def __init__(self, syntax: Node | None, value: Term, term: Callable[[Node | None], Term]) -> None:
        self.bindings: dict[str, Term] = {}
        self._term = term
        self.condition = self._match(syntax, value) if syntax else TRUE

    def _match(self, syntax: Node, value: Term) -> Term:
        kind, parts = syntax.type, parts_of(syntax)
        if kind == "or_pattern" and parts:
            return reduce(lambda a, b: node("or", a, b), [self._match(part, value) for part in parts])
        if kind == "captured_pattern" and parts:
            self.bindings[text_of(parts[0])] = value
            return self._match(syntax.children[-1], value)
        if kind in _WRAPPERS:
            return self._match(syntax.children[-1], value)
        if kind == "range_pattern":
            low, high = syntax.child_by_field_name("left"), syntax.child_by_field_name("right")
            below = "<=" if "..=" in text_of(syntax) else "<"
            return all_of(node(op, value, self._term(end)) for op, end in ((">=", low), (below, high)) if end)
        head, members = _head(syntax), _members(syntax)
        if head in ("Some", "Ok", "Err") and members:
            inner = error_of(value) if head == "Err" else value
            within = self._match(members[0], inner)
            if head == "Ok":
                return all_of([is_ok(value), within])
            return negate(is_null(inner)) if within == TRUE else within
        if kind in ("tuple_pattern", "slice_pattern"):
            return self._match_sequence(syntax, value)
        shape = self._shape(syntax, value)
        if shape == ANYTHING:
            return TRUE
        return includes(value, shape) if shape.op == "dict" else node("==", value, shape)

    def _match_sequence(self, syntax: Node, value: Term) -> Term:
        members = _members(syntax)
        rest = next((at for at, each in enumerate(members) if text_of(each).endswith("..")), None)
        conditions = []
        if syntax.type == "slice_pattern":
            count = lit(len(members) - (rest is not None))
            conditions.append(node("==" if rest is None else ">=", size_of(value), count))
        for at, member in enumerate(members):
            position = at if rest is None or at <= rest else at - len(members)
            conditions.append(self._match(member, node("index", value, lit(position))))
        return all_of(conditions)

    def _shape(self, syntax: Node, value: Term) -> Term:
        """Return the value that a pattern describes, without the members that may be anything."""
        kind, head, members = syntax.type, _head(syntax), _members(syntax)
        if kind in _WILDCARDS:
            return ANYTHING
        if kind in _WRAPPERS or (kind == "captured_pattern" and members):
            self.bindings |= {text_of(members[0]): value} if kind == "captured_pattern" else {}
            return self._shape(syntax.children[-1], value)
        if kind == "identifier" and not head[:1].isupper():
            self.bindings[head] = value
            return ANYTHING
        if text_of(syntax) in ("None", "Option::None"):
            return NULL
        if head in ("Some", "Ok") and members:
            return self._shape(members[0], value)
        if kind == "struct_pattern":
            return structure(head, _demanding([self._field(member, value) for member in members]))
        if kind in ("tuple_struct_pattern", "tuple_pattern", "slice_pattern"):
            places = [
                attr(value, str(at)) if head else node("index", value, lit(at)) for at in range(len(members))
            ]
            shapes = list(map(self._shape, members, places))
            fields = _demanding([(str(at), shape) for at, shape in enumerate(shapes)])
            return structure(head, fields) if head else node("list", *shapes)
        if is_type_name(head):
            return structure(head)
        return name("".join(text_of(syntax).split())) if kind.endswith("_pattern") else self._term(syntax)

    def _field(self, syntax: Node, value: Term) -> tuple[str, Term]:
        key, inner = text_of(syntax.child_by_field_name("name")), syntax.child_by_field_name("pattern")
        if inner is None:
            self.bindings[key] = attr(value, key)
        return key, self._shape(inner, attr(value, key)) if inner else ANYTHING


def _demanding(fields: list[tuple[str, Term]]) -> list[tuple[str, Term]]:
    return [(key, shape) for key, shape in fields if shape != ANYTHING]


def _head(syntax: Node) -> str:
    """Return the last name in the path with which a pattern starts."""
    is_path = syntax.type in ("identifier", "scoped_identifier")
    return text_of(syntax if is_path else syntax.child_by_field_name("type")).rpartition("::")[2].strip()


def _members(syntax: Node) -> list[Node]:
    head = syntax.child_by_field_name("type")
    return [c for c in syntax.children if (c.is_named or c.type == "_") and not c.is_extra and c != head]
