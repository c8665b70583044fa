"""Gives one form to claims that C# can state in several ways, as analysers and migrations rewrite them."""

from dataclasses import replace
from http import HTTPStatus

from ...model.claims import Claim, canonical, from_condition
from ...model.terms import NULL, Term, attr, call, lit, node
from ...model.vocabulary import name_key
from .idioms import size_of

_STATUSES = {name_key(key): lit(int(status)) for key, status in HTTPStatus.__members__.items()}
_LAST_SUCCESS = lit(299)


def restated(claim: Claim) -> list[Claim]:
    """Return the claims that say the same as this one, in their standard form."""
    claim = _with_status_numbers(claim)
    if claim.expected and claim.expected.op == "attr" and claim.expected.label in ("Count", "Length"):
        claim = replace(claim, expected=size_of(claim.expected.args[0]))
    subject, expected, negated = claim.subject, claim.expected, claim.negated
    is_equality = claim.relation == "equals" and expected is not None
    if claim.aspect == "size" and (some := _any_chosen(claim.target)) and expected and not negated:
        if is_equality and expected == lit(0):
            return from_condition(some, negated=True)
        if claim.relation in ("equals", "at_least") and (expected.number or 0) >= 1:
            return [*([claim] if is_equality or expected != lit(1) else []), *from_condition(some)]
    if subject.op == "index" and subject.args[1] == lit(0) and (some := _any_chosen(subject.args[0])):
        if is_equality and expected == NULL:
            return from_condition(some, not negated)
        if claim.relation == "instance" and not negated:
            return [claim, *from_condition(some)]
    if is_equality and expected and expected != NULL and (owner := subject.receiver):
        if subject.op == "attr" and subject.label == "Value":
            return [replace(claim, subject=owner)]  # A nullable is compared alike with and without it.
        if subject.label == "GetType" and expected.op == "name" and not negated:
            return [Claim(canonical(owner), "instance", expected), Claim(canonical(owner), "exact_type")]
    return [claim]


def _with_status_numbers(claim: Claim) -> Claim:
    """Return a claim on an HTTP status as one on its number."""
    response = claim.subject.receiver
    if response and claim.relation == "truthy" and claim.subject.label == "IsSuccessStatusCode":
        return Claim(attr(response, "StatusCode"), "above" if claim.negated else "at_most", _LAST_SUCCESS)
    return replace(claim, expected=_status_number(claim.expected)) if claim.expected else claim


def _status_number(value: Term) -> Term:
    if value.op == "list" and any(each.op == "attr" for each in value.args):
        return node("list", *map(_status_number, value.args))
    is_status = value.op == "attr" and value.args[0].label == "HttpStatusCode"
    return _STATUSES.get(name_key(value.label), value) if is_status else value


def _any_chosen(collection: Term) -> Term | None:
    """Return `xs.any(f)` for `xs.filter(f)`; None for any other term."""
    if collection.label != "filter" or not collection.receiver or len(collection.arguments) != 1:
        return None
    return call(attr(collection.receiver, "any"), *collection.arguments)
