"""The claims of Java's matchers: those of a table, of Hamcrest, of exceptions and of unknown helpers."""

from collections.abc import Sequence
from dataclasses import replace

from ...model import claims as model
from ...model.claims import Claim, accepts_anything, canonical, from_condition, from_matcher, is_known
from ...model.quantifiers import EACH, SOME
from ...model.terms import FALSE, NULL, SUBSTRING, TRUE, Term, attr, call, lit, mapping, name, node
from ...model.vocabulary import name_key, table
from ...tracing.values import item_of
from .idioms import is_fixed, read, size_of, whole_match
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
    if is_among("identities", matcher) and values and not is_fixed(values[0]):
        return [replace(claim, matcher_variant="identity") for claim in claims]
    if matcher == "isExactlyInstanceOf":
        return [replace(claim, matcher_variant="exact_type") for claim in claims]
    return [plainer for claim in claims for plainer in _without_booleans(claim)]


def standard_form(claim: Claim) -> Claim:
    """Return one form for the ways in which Java asks for a type, an order or a part of a text."""
    subject, expected = claim.subject, claim.expected
    if claim.alternatives:
        return replace(claim, alternatives=tuple(map(standard_form, claim.alternatives)))
    if expected is None:
        return claim
    if subject.label == "compareTo" and subject.receiver and subject.arguments and expected == lit(0):
        return replace(claim, subject=canonical(subject.receiver), expected=subject.arguments[0])
    if claim.relation == "contains" and subject.ref == "String" and expected.text:
        return replace(claim, expected=Term("lit", expected.text, ref=SUBSTRING))
    if claim.relation == "instance" and expected.op == "list" and not claim.negated:
        options = [[standard_form(replace(claim, expected=kind))] for kind in expected.args]
        return next(iter(joined(options, any_of=True)), claim)
    if claim.relation == "equals":
        for value, kind in ((subject, expected), (expected, subject)):
            if value.label == "class" and value.receiver and kind.op == "name":
                owner = canonical(value.receiver)
                return Claim(owner, "instance", _type(kind), claim.negated, matcher_variant="exact_type")
    if claim.relation == "instance" and expected.op == "name" and expected.label != "Object":
        return replace(claim, expected=_type(expected))
    return claim


def _type(kind: Term) -> Term:
    """Return what a type asks of a value. A narrower type asks all that a wider one does, and more."""
    required = {} if kind.label in ("Exception", "Throwable") else {"subclass": TRUE}
    while parent := table("java/matchers", "superclasses").get(name_key(kind.label)):
        required[kind.label], kind = TRUE, name(parent)
    is_general = kind.label in ("RuntimeException", "Throwable")
    return mapping(required | {"type": name("Exception") if is_general else kind})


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
    return [model.any_of(claims)] if any_of and len(parts) > 1 and claims else claims


def raises(code: Term, kind: Term, exactly: bool = False) -> Claim:
    """Return the claim that the code throws."""
    if kind.label == "Throwable" and not exactly:
        return Claim(code, "raises")
    return Claim(code, "raises", mapping(_type(kind).entries | ({"exactly": TRUE} if exactly else {})))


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
    if label in ("anExistingFile", "anExistingFileOrDirectory", "anExistingDirectory"):
        tests = ["exists", *([] if negated or "Or" in label else [label.replace("anExisting", "is")])]
        return [claim for test in tests for claim in from_condition(read(subject, test), negated)]
    if negated and label in ("emptyOrNullString", "isEmptyOrNullString", "blankOrNullString"):
        return equality(size_of(subject), lit(0), negated)
    if label == "hasToString":
        return inner(read(subject, "toString"), first)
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
