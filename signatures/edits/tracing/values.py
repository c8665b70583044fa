"""Scopes, and what can be known about a value from the source alone."""

import operator
from dataclasses import dataclass, field

from ..model.quantifiers import substitute
from ..model.syntax import Class, Function
from ..model.terms import MAY_HAVE_CHANGED, Term, attr, lit, mapping, name, node, show
from ..model.vocabulary import spellings

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_LONGEST_FOLDED_TEXT = 20_000
_EMPTY = frozenset({lit(""), lit(0), node("list"), node("dict")})
EACH = name("each")
WHOLE_EXPORT = "(whole export)"


@dataclass(eq=False, slots=True)
class Scope:
    parent: "Scope | None" = None
    values: dict[str, Term] = field(default_factory=dict)

    def owner(self, identifier: str) -> "Scope | None":
        scope: Scope | None = self
        while scope is not None and identifier not in scope.values:
            scope = scope.parent
        return scope

    def get(self, identifier: str) -> Term | None:
        owner = self.owner(identifier)
        return owner.values[identifier] if owner else None


@dataclass(frozen=True, slots=True)
class Closure:
    function: Function
    scope: Scope
    this: Term | None = None


@dataclass(frozen=True, slots=True)
class Type:
    """A class whose body has been read; inherited members are among its own."""

    definition: Class
    bases: tuple[Term, ...]
    members: Scope


@dataclass(frozen=True, slots=True)
class Import:
    importer: str
    module: str
    member: str
    """Empty for the whole module."""


def member_of(owner: Term, member: str) -> Term:
    members = owner.ref.members if isinstance(owner.ref, Type) else owner.ref
    if isinstance(members, Scope) and (found := members.values.get(member)):
        if isinstance(found.ref, Closure) and owner.op != "module":
            return Term("attr", member, (owner,), Closure(found.ref.function, found.ref.scope, owner))
        return _mark_mutable(found)
    if owner.op == "list" and member == "length" and is_literal_list(owner):
        return _mark_mutable(lit(len(owner.args)))
    return _mark_mutable(owner.entries.get(member) or attr(owner, member))


def _mark_mutable(term: Term) -> Term:
    """Mark a literal that is read out of an object, which the code under test may have changed."""
    return Term("lit", term.value, ref=MAY_HAVE_CHANGED) if term.op == "lit" else term


def item_of(owner: Term, key: Term) -> Term:
    if is_literal_list(owner) and isinstance(key.value, int) and 0 <= key.value < len(owner.args):
        return _mark_mutable(owner.args[key.value])
    found = owner.entries.get(show(key)) if key.op == "lit" else None
    return _mark_mutable(found or node("index", owner, key))


def is_literal_list(term: Term) -> bool:
    return term.op == "list" and bool(term.args) and all(arg.op != "spread" for arg in term.args)


def rows_of(term: Term) -> tuple[Term, ...] | None:
    """Return the elements of an iterable, where the source lists them."""
    if is_literal_list(term):
        return term.args
    if term.entries:
        return tuple(map(lit, term.entries))
    if term.op == "+":
        left, right = map(rows_of, term.args)
        return left + right if left and right else None
    if term.op == "comprehension" and len(term.args) == 2 and len(term.args[1].args) == 2:
        body, (variable, listed) = term.args[0], term.args[1].args
        rows = rows_of(listed) if variable.op == "name" else None
        return rows and tuple(substitute(body, variable, row) for row in rows)
    source = term.arguments[0] if term.arguments else term.receiver
    if term.op != "call" or source is None:
        return None
    if term.path in spellings("same_elements"):
        return rows_of(source)
    if term.path == "zip" and all(map(is_literal_list, term.arguments)):
        return tuple(node("list", *row) for row in zip(*(a.args for a in term.arguments), strict=False))
    if term.label == "slice" and term.receiver and is_literal_list(term.receiver):
        bounds = [int(a.number) if a.number is not None else None for a in term.arguments]
        return term.receiver.args[slice(*[*bounds, None, None][:2])]
    if source.entries and term.label in spellings("entry_listers"):
        return tuple(node("list", lit(key), value) for key, value in source.entries.items())
    if source.entries and term.label in ("keys", "values"):
        return tuple(lit(key) if term.label == "keys" else value for key, value in source.entries.items())
    if term.label in spellings("enumerators") and is_literal_list(source):
        return tuple(node("list", lit(index), row) for index, row in enumerate(source.args))
    return None


def fold_constants(op: str, args: tuple[Term, ...]) -> Term:
    """Return an operation on resolved operands, computed where they are constants."""
    if op in ("list", "dict"):
        spread = [arg.args[0].args if arg.op == "spread" and arg.args[0].op == op else (arg,) for arg in args]
        term = node(op, *(item for items in spread for item in items))
        known = op == "dict" and all(pair.op == "pair" and pair.args[0].op == "lit" for pair in term.args)
        return mapping(term.entries) if known else term
    if op == "index":
        return item_of(args[0], args[1])
    if op in ("??", "or") and args[1] in _EMPTY and args[0].op != "lit":
        return args[0]  # An empty fallback is there for the type checker.
    if op == "negative" and args[0].number is not None:
        return lit(-args[0].number)
    if op == "not" and args[0].op == "lit":
        return lit(not args[0].value)
    if op == "choose" and args[0].op == "lit":
        return args[1] if args[0].value else args[2]
    if op in _ARITHMETIC and args[0].number is not None and args[1].number:
        return lit(_ARITHMETIC[op](args[0].number, args[1].number))
    if op == "template" or (op == "+" and any(arg.text is not None for arg in args)):
        return _join(args)
    return Term(op, None, args)


def _join(parts: tuple[Term, ...]) -> Term:
    joined: list[Term] = []
    for part in parts:
        text = str(part.value)
        if part.op == "lit" and joined and joined[-1].op == "lit" and len(text) < _LONGEST_FOLDED_TEXT:
            joined[-1] = lit(f"{joined[-1].value}{text}")
        else:
            joined.append(lit(text) if part.op == "lit" else part)
    if len(joined) == 1 and joined[0].op == "lit":
        return joined[0]
    return node("template", *joined) if joined else lit("")


def element_of(iterable: Term) -> Term:
    return node("index", iterable, EACH)
