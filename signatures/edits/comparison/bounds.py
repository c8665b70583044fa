"""Compares bounds and tolerances, also where they are written in terms of another value."""

from ..model.terms import FALSE, NULL, TRUE, Term
from ..model.vocabulary import name_key, spellings, table


def excess(first: Term, second: Term) -> float | None:
    """Return a positive number if the first term is the larger; None if that cannot be told.

    An unknown amount is taken to be positive.
    """
    (base, scale, offset), (other, other_scale, other_offset) = _linear(first), _linear(second)
    gaps = scale - other_scale, offset - other_offset
    return sum(gaps) if base == other and gaps[0] * gaps[1] >= 0 else None


def _linear(term: Term) -> tuple[Term, float, float]:
    """The term as base * scale + offset."""
    if term.number is not None:
        return NULL, 0, term.number
    if term.op in ("+", "-", "*", "/") and len(term.args) == 2:
        left, right = term.args
        if term.op in ("+", "*") and left.number is not None:
            left, right = right, left
        if amount := right.number:
            base, scale, offset = _linear(left)
            if term.op in ("+", "-"):
                return base, scale, offset + (amount if term.op == "+" else -amount)
            factor = amount if term.op == "*" else 1 / amount
            return base, scale * factor, offset * factor
    if term.label in spellings("durations") and len(term.options) == 1:
        ((unit, value),) = term.options.items()
        if value.number is not None:
            return Term("name", unit), value.number, 0
    return term, 1, 0


def tolerance_size(tolerance: Term | None) -> float:
    """Return a tolerance as a number; 0 if there is none, or it is not a number."""
    return (tolerance.number if tolerance else None) or 0


def tolerance_within(tight: Term | None, wide: Term | None) -> bool:
    """Whether the second tolerance, a number or a set of options, allows all that the first does."""
    if tight is None or tight == wide:
        return True
    if wide is not None and wide.op == "choose":
        return all(tolerance_within(tight, option) for option in wide.args[1:])
    if tight.op != "dict":
        gap = excess(wide, tight) if wide else None
        return gap is not None and gap >= 0
    have, allowed = tight.entries, wide.entries if wide else {}
    return all(key in allowed and _option_within(key, value, allowed[key]) for key, value in have.items())


def _option_within(key: str, tight: Term, wide: Term) -> bool:
    if tight.op == wide.op == "list":
        return len(tight.args) <= len(wide.args)
    if {tight, wide} == {TRUE, FALSE}:
        return (wide == TRUE) == (str(table("matchers", "loosening")[name_key(key)]) == "more")
    return tolerance_within(tight, wide)
