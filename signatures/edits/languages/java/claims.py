"""The claims of Java's matchers: those of a table, of Hamcrest, of exceptions and of unknown helpers."""

from collections.abc import Sequence

from ...model.claims import Claim, accepts_anything, canonical, from_condition, from_matcher, is_known
from ...model.quantifiers import EACH, SOME
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, mapping, name, node
from ...tracing.values import item_of
from .idioms import is_fixed, size_of, whole_match
from .vocabulary import is_among

_IGNORING_CASE = Term("dict", None, mapping({"ignoreCase": TRUE}).args, "named")


def claims_of(
    style: str, matcher: str, subject: Term, arguments: Sequence[Term], negated: bool = False
) -> list[Claim]:
    """Return the claims of a matcher in a section of matchers.toml, whatever form its arguments take."""
    style, values = f"java/{style}", list(arguments)
    plain = matcher.replace("IgnoringCase", "").replace("IgnoreCase", "")
    options = [_IGNORING_CASE] if plain != matcher and is_known(style, plain) else []
    matcher = plain if options else matcher
    listed = values[0].args if len(values) == 1 and values[0].op == "list" else tuple(values)
    # AssertJ's `contains` looks for each argument; Hamcrest's is given the whole list.
    is_contains = matcher == "contains"
    if listed and (is_among("take_each", matcher) or (is_contains and style == "java/fluent")):
        each = [from_matcher(style, matcher, subject, [value, *options], negated) for value in listed]
        return joined(each, any_of=negated != is_among("take_any", matcher))
    if (is_contains or is_among("take_list", matcher)) and not (
        len(values) == 1 and matcher in ("isIn", "isNotIn", "in")
    ):
        values = [node("list", *listed)]
    elif is_among("take_pattern", matcher) and values and values[0].text is not None:
        values = [
            whole_match(values[0])
            if "atch" in matcher.removeprefix("containsMatch")
            else Term("regex", values[0].text)
        ]
    claims = from_matcher(style, matcher, subject, [*values, *options], negated)
    return [plainer for claim in claims for plainer in _without_booleans(claim)]


def _without_booleans(claim: Claim) -> list[Claim]:
    """In Java only a boolean equals `true`, so that is the same as being true."""
    if claim.relation == "equals" and claim.expected in (TRUE, FALSE):
        return from_condition(claim.subject, (claim.expected == FALSE) != claim.negated)
    return [claim]


def equality(actual: Term, expected: Term, negated: bool = False) -> list[Claim]:
    """Return the claims that two values are equal. Where just one is a constant, that is what is expected."""
    if is_fixed(actual) and not is_fixed(expected):
        actual, expected = expected, actual
    return claims_of("assert", "equals", actual, [expected], negated)


def joined(parts: Sequence[list[Claim]], any_of: bool) -> list[Claim]:
    claims = [claim for part in parts for claim in part]
    if not any_of or len(parts) < 2 or not claims:
        return claims
    options = tuple(option for claim in claims for option in claim.alternatives or (claim,))
    values = [option.expected for option in options if option.expected]
    if [Claim(options[0].subject, "equals", value) for value in values] == list(options):
        return [Claim(options[0].subject, "among", node("list", *values))]
    return [Claim(options[0].subject, "either", alternatives=options)]


def raises(code: Term, kind: Term, exactly: bool = False) -> Claim:
    """Return the claim that the code throws. A narrower type asks all that a wider one does, and more."""
    if kind.label == "Throwable" and not exactly:
        return Claim(code, "raises")
    required = {"type": name("Exception") if kind.label == "RuntimeException" else kind}
    if kind.label != "Exception":
        required["subclass"] = TRUE
    return Claim(code, "raises", mapping(required | ({"exactly": TRUE} if exactly else {})))


def helper_claim(label: str, arguments: Sequence[Term], receiver: Term | None = None) -> Claim:
    """Return the claim of a check whose code is not at hand: its constants are what it expects."""
    values = [each for each in arguments if not is_fixed(each)]
    subject = receiver or (values[0] if values else name(label))
    expected = [each for each in arguments if is_fixed(each) or (receiver and each.op != "func")]
    return Claim(canonical(subject), label.lower(), node("list", *expected))


def is_hamcrest(term: Term) -> bool:
    return (
        term.op == "call"
        and term.receiver is None
        and (is_among("hamcrest_combinators", term.label) or is_known("java/hamcrest", term.label))
    )


def hamcrest(subject: Term, matcher: Term, negated: bool = False) -> list[Claim]:
    """Return the claims of a Hamcrest matcher. A plain value stands for `equalTo`."""
    label, arguments, receiver = matcher.label, matcher.arguments, matcher.receiver
    first = arguments[0] if arguments else NULL

    def inner(value: Term, part: Term, opposite: bool = negated) -> list[Claim]:
        return hamcrest(value, part, opposite) if is_hamcrest(part) else equality(value, part, opposite)

    if matcher.op != "call":
        return [Claim(canonical(subject), "satisfies", matcher, negated)]
    if label in ("and", "or") and receiver:
        return joined(
            [hamcrest(subject, each, negated) for each in (receiver, first)], (label == "or") != negated
        )
    if label in ("allOf", "anyOf", "both", "either"):
        return joined([hamcrest(subject, each, negated) for each in arguments], (label == "anyOf") != negated)
    if label in ("is", "not", "equalTo"):
        return inner(subject, first, negated != (label == "not"))
    if label == "anything":
        return [accepts_anything(subject)]
    if label in ("hasSize", "iterableWithSize", "arrayWithSize", "aMapWithSize", "hasLength"):
        return inner(size_of(subject), first)
    if label == "everyItem" or (
        label == "hasItem" and is_hamcrest(first) and first.label not in ("is", "equalTo")
    ):
        return inner(node("index", subject, EACH if (label == "everyItem") != negated else SOME), first)
    if label in ("hasProperty", "hasEntry") and len(arguments) == 2:
        is_property = label == "hasProperty" and first.text
        return inner(
            call(attr(subject, str(first.value))) if is_property else item_of(subject, _plain(first)),
            arguments[1],
        )
    return claims_of("hamcrest", label, subject, list(map(_plain, arguments)), negated)


def _plain(value: Term) -> Term:
    return _plain(value.arguments[0]) if value.path in ("is", "equalTo") and value.arguments else value
