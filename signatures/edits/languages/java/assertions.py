"""The claims of the `assert...` methods of JUnit and TestNG, which differ in the order of their arguments."""

from ...model.claims import Claim, from_condition, is_known
from ...model.terms import NULL, Term, lit
from .claims import claims_of, equality
from .idioms import is_fixed

_EQUALITIES = ("Equals", "ArrayEquals", "IterableEquals", "LinesMatch", "EqualsDeep", "Same")
_ONE_VALUE = ("True", "False", "Null", "NotNull")


def style_of(library: str) -> str:
    """Return the conventions that a class of assertions follows: junit4, junit5, testng, or "" if unknown."""
    if library.startswith("org.testng") and "JUnit" not in library:
        return "testng"
    if "jupiter" in library or library == "Assertions":
        return "junit5"
    return "junit4" if "junit" in library.lower() or "springframework" in library else ""


def assertion(matcher: str, arguments: tuple[Term, ...], style: str) -> list[Claim] | None:
    """Return the claims of `assert` + matcher; None if the libraries have no such method."""
    count = 1 if matcher in _ONE_VALUE else 2
    is_equality = matcher.removeprefix("Not") in _EQUALITIES
    if len(arguments) < count or not (is_equality or is_known("java/assert", matcher)):
        return None
    values = _without_message(arguments, count, style)
    if matcher in ("True", "False"):
        return from_condition(values[0], negated=matcher == "False")
    if count == 1:
        return claims_of("assert", matcher, values[0], ())
    expected, actual = values[1::-1] if style == "testng" else values[:2]
    if not is_equality:
        return claims_of("assert", matcher, actual, [expected])
    negated = matcher.startswith("Not")
    if len(values) > 2 and values[2] != lit(0):
        if actual.op == "lit" != expected.op:
            expected, actual = actual, expected
        return claims_of("assert", "near", actual, [expected, values[2]], negated)
    if matcher == "Same" and not is_fixed(actual):
        return claims_of("fluent", "isSameAs", actual, [expected])
    return equality(actual, expected, negated)


def _without_message(arguments: tuple[Term, ...], count: int, style: str) -> tuple[Term, ...]:
    """Return the values that are compared, and a tolerance if there is one."""
    if len(arguments) == count:
        return arguments
    first, last = arguments[0], arguments[-1]
    is_full = count == 1 or len(arguments) > 3
    if style == "junit4" or (not style and _is_text(first) and (is_full or not _is_text(last))):
        has_message = is_full or _is_text(first) or not _is_tolerance(last) or first == NULL
        return arguments[1:] if has_message else arguments
    return arguments if not is_full and _is_tolerance(last) else arguments[:-1]


def _is_text(term: Term) -> bool:
    is_named = term.label.lower().endswith(("message", "msg")) and term.op == "name"
    return (
        term.text is not None
        or term.op in ("template", "func")
        or term.label in ("format", "formatted")
        or is_named
    )


def _is_tolerance(term: Term) -> bool:
    label = term.label.lower()
    is_named = any(word in label for word in ("delta", "eps", "tol", "precision", "accuracy", "ulp"))
    return term.number is not None or term.op in ("*", "/") or is_named
