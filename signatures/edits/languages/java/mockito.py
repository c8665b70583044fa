"""The claims of Mockito's and WireMock's verifications."""

from ...model.claims import Claim, from_condition
from ...model.quantifiers import substitute
from ...model.terms import NULL, Term, attr, call, lit, name, node
from .vocabulary import is_among

VERIFIED = "verified"
"""The operator of `verify(mock, mode)`, whose next call says what must have been called."""

_COUNTS = {"never": 0, "atLeastOnce": 1, "atMostOnce": 1, "only": 1}


def verification(mock: Term, mode: Term, method: str, arguments: tuple[Term, ...], order: str) -> list[Claim]:
    """Return the claims on how often, and with what, a mock's method was called.

    `order` is the matcher variant that says where in a sequence of calls this one must come.
    """
    calls = Term("aspect", "calls", (attr(mock, method),))
    relation, count = "equals", lit(1)
    for part in mode.chain():
        if part.label in ("times", "atLeast", "atMost", "calls", *_COUNTS):
            count = part.arguments[0] if part.arguments else lit(_COUNTS.get(part.label, 1))
            is_least = part.label.startswith("atLeast") or part.label == "calls"
            relation = "at_least" if is_least else "at_most" if part.label.startswith("atMost") else "equals"
    claims = [Claim(calls, relation, count, matcher_variant=order)]
    is_required = relation != "at_most" and (relation, count) != ("at_least", lit(0))
    for test in filter(None, map(_test_of, arguments if is_required and count != lit(0) else ())):
        claims += from_condition(substitute(test, name("argument0"), attr(calls.args[0], "argument")))
    if arguments and is_required:
        given = node("list", *map(_argument, arguments))
        claims.append(Claim(calls, "called_with", given, count == lit(0), matcher_variant="in_any_order"))
    return claims


def request_claims(arguments: tuple[Term, ...]) -> list[Claim]:
    """Return the claims of WireMock's `verify(2, getRequestedFor(url))`; none for any other `verify`."""
    *links, request = arguments[-1].chain()
    if not request.label.endswith("RequestedFor"):
        return []
    count = arguments[0] if len(arguments) > 1 else call(name("moreThanOrExactly"), lit(1))
    relation = {"moreThanOrExactly": "at_least", "moreThan": "above", "lessThan": "below"}.get(count.label)
    number = count.arguments[0] if count.arguments else count
    parts = [Claim(request, link.label, node("list", *link.arguments)) for link in links]
    return [Claim(Term("aspect", "calls", (request,)), relation or "equals", number), *parts]


def time_allowed(mode: Term) -> Term | None:
    return next(
        (part.arguments[0] for part in mode.chain() if part.label == "timeout" and part.arguments), None
    )


def _test_of(matcher: Term) -> Term | None:
    """Return the condition of `argThat(x -> ...)`."""
    function = matcher.arguments[0] if matcher.label == "argThat" and matcher.arguments else NULL
    return function.args[0] if function.op == "func" and function.args and function.args[0].args else None


def _argument(matcher: Term) -> Term:
    """Return what an argument matcher accepts, in the model's terms."""
    label, first = matcher.label, matcher.arguments[0] if matcher.arguments else NULL
    if matcher.op != "call" or matcher.receiver:
        return matcher
    if is_among("wildcards", label):
        return name("any")
    if label in ("eq", "same", "isNull"):
        return first
    return (
        call(name("stringContaining"), first) if label in ("contains", "startsWith", "endsWith") else matcher
    )
