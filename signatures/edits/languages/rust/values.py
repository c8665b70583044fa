"""How Rust's values are put in the shared model.

`Some(x)` and `Ok(x)` are `x`, `None` is null, and the error of a result is its aspect `error`. A struct or a
variant is a mapping of its fields, with its name under `VARIANT`.
"""

from collections.abc import Iterable
from functools import reduce

from ...model.terms import NULL, TRUE, VARIANT, Term, attr, call, lit, name, negate, node

EPSILON = 2.0**-52
ANYTHING = name("ANY")


def is_type_name(identifier: str) -> bool:
    """Return whether a name is written as that of a type or a variant, and not of a constant."""
    return identifier[:1].isupper() and (not identifier.isupper() or len(identifier) == 1)


def structure(variant: str, fields: Iterable[tuple[str, Term]] = ()) -> Term:
    entries = {VARIANT: lit(variant)} | dict(fields)
    return node("dict", *(node("pair", lit(key), entries[key]) for key in sorted(entries)))


def variant_of(value: Term) -> str | None:
    return value.entries.get(VARIANT, NULL).text


def error_of(result: Term) -> Term:
    return Term("aspect", "error", (result,))


def is_null(value: Term) -> Term:
    return node("==", value, NULL)


def is_ok(result: Term) -> Term:
    return is_null(error_of(result))


def size_of(value: Term) -> Term:
    return call(name("len"), value)


def includes(value: Term, shape: Term) -> Term:
    """Return the condition that a value has at least the members of a shape."""
    return call(attr(value, "issuperset"), shape)


def all_of(conditions: Iterable[Term]) -> Term:
    needed = [condition for condition in conditions if condition != TRUE]
    return reduce(lambda left, right: node("and", left, right), needed) if needed else TRUE


def equality(left: Term, right: Term) -> Term:
    """Return the condition that two resolved values are equal, in the form that a pattern would give."""
    if left.op in ("dict", "list", "ok", "lit") and right.op not in ("dict", "list", "ok", "lit"):
        left, right = right, left
    if right.op == "ok" and left.op != "ok":
        inner = right.args[0]
        return all_of([is_ok(left), TRUE if inner == name("()") else equality(left, inner)])
    if variant_of(right) == "Err" and "0" in right.entries:
        return equality(error_of(left), right.entries["0"])
    if variant_of(right) and len(right.args) == 1:
        return includes(left, right)
    if right.op == "lit" and isinstance(right.value, bool) and left.op != "lit":
        return left if right.value else negate(left)
    return node("==", left, right)
