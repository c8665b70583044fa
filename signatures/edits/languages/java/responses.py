"""The chains that check a response or a stream: MockMvc, WebTestClient, REST Assured and StepVerifier."""

import re
from http import HTTPStatus

from ...model.claims import Claim
from ...model.terms import Term, attr, call, lit, node, show
from ...model.vocabulary import name_key
from .claims import claims_of, equality, hamcrest, helper_claim, is_hamcrest
from .vocabulary import is_among

RESPONSE = "response"
"""The operator of such a chain. Its operands are the response and the part that the next link checks."""

_STATUSES = {name_key(f"is{key}"): int(status) for key, status in HTTPStatus.__members__.items()}
_FAMILY = re.compile(r"is([1-5])xx\w+")


def response(value: Term) -> Term:
    return value if value.op == RESPONSE else node(RESPONSE, value, value)


def link(chain: Term, label: str, arguments: tuple[Term, ...]) -> tuple[Term, list[Claim]]:
    """Return the chain with one more link, and the claims of that link."""
    whole, part = chain.args
    if is_among("response_ends", label):
        return call(attr(whole, label), *arguments), []
    if is_among("response_asides", label):
        return chain, []
    if label in ("andExpect", "andExpectAll"):
        return chain, [claim for matcher in arguments for claim in _result_matcher(whole, matcher)]
    if is_among("response_parts", label):
        return node(RESPONSE, whole, _part(whole, label, arguments)), []
    if (
        label in ("statusCode", "body", "header", "contentType", "cookie", "time")
        and arguments
        and part == whole
    ):
        if len(arguments) == 1:
            return chain, _matches(_part(whole, label, ()), arguments[0])
        pairs = zip(arguments[::2], arguments[1::2], strict=False)
        return chain, [
            claim for key, value in pairs for claim in _matches(_part(whole, label, (key,)), value)
        ]
    return chain, _claims(part, label, arguments)


def _part(whole: Term, label: str, keys: tuple[Term, ...]) -> Term:
    if label in ("status", "statusCode", "expectStatus"):
        return attr(whole, "status")
    return attr(whole, " ".join([label, *map(show, keys)]))


def _result_matcher(whole: Term, matcher: Term) -> list[Claim]:
    """Return the claims of one of MockMvc's matchers, such as `status().isOk()`."""
    label, source, arguments = matcher.label, matcher.receiver, matcher.arguments
    if source is not None:
        return _claims(_part(whole, source.label, source.arguments), label, arguments)
    if arguments and is_hamcrest(arguments[-1]):
        return hamcrest(_part(whole, label, arguments[:-1]), arguments[-1])
    return _claims(_part(whole, label, ()), label, arguments)


def _claims(subject: Term, label: str, arguments: tuple[Term, ...]) -> list[Claim]:
    if subject.label == "status" and (status := _STATUSES.get(name_key(label))):
        return equality(subject, lit(status))
    if family := _FAMILY.fullmatch(label):
        codes = sorted({code for code in _STATUSES.values() if code // 100 == int(family[1])})
        return [Claim(subject, "among", node("list", *map(lit, codes)))]
    if is_among("response_values", label) and arguments:
        for key in arguments[:-1]:
            subject = attr(subject, show(key))
        return _matches(subject, arguments[-1])
    if not arguments and is_among("response_states", label):
        return claims_of("response", label, subject, ())
    return [helper_claim(label, arguments, subject)]


def _matches(subject: Term, value: Term) -> list[Claim]:
    return hamcrest(subject, value) if is_hamcrest(value) else equality(subject, value)
