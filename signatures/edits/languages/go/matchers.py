"""Turns the matchers of testify, Gomega and their like into claims."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from ...model.claims import Claim, canonical, from_condition, from_matcher, is_known
from ...model.quantifiers import EACH, SOME
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, name, node
from ...model.vocabulary import matchers, name_key, table
from ...tracing.values import item_of
from .standard import KEYS, compared, equality, error_of, opposite, pattern, substring, type_of

_OTHER_MATCHERS = ("Not", "And", "Or", "SatisfyAll", "SatisfyAny", "WithTransform", "Receive", "PointTo")


@cache
def named(group: str) -> frozenset[str]:
    return frozenset(table("go/matchers", "names")[name_key(group)].split())


def of_condition(condition: Term) -> list[Claim]:
    """Return the claims that a condition holds."""
    claims = _uniform(from_condition(condition))
    if isinstance(condition.ref, int) and condition.op == "==":
        return [replace(claim, tolerance=lit(condition.ref)) for claim in claims]
    return claims


def of_testify(matcher: str, arguments: Sequence[Term]) -> list[Claim]:
    """Return the claims of an assertion, given its arguments after the test's handle."""
    rule = matchers("go/testify")[name_key(matcher)]
    wanted = 1 if "=" in rule or "truthy" in rule else 3 if rule in ("within_delta", "between") else 2
    values = list(arguments[:wanted])
    if len(values) < wanted:
        return []
    if matcher in named("expected_first") or (matcher == "ElementsMatch" and values[0].op == "list"):
        values[:2] = values[1], values[0]
    if matcher == "DeepEqual":
        return of_condition(equality(values[0], values[1], tuple(arguments[2:])))
    return _claims("go/testify", matcher, values[0], values[1:], negated=False)


def of_gomega(subject: Term, matcher: Term, negated: bool = False) -> list[Claim]:
    """Return the claims that a subject satisfies a matcher, or equals a plain value."""
    label, arguments = matcher.label, matcher.arguments
    if not _is_matcher(matcher):
        return _claims("go/gomega", "Equal", subject, [matcher], negated)
    match label, arguments:
        case "Not", (inner,):
            return of_gomega(subject, inner, not negated)
        case "And" | "SatisfyAll" | "Or" | "SatisfyAny", (_, *_):
            claims = [claim for each in arguments for claim in of_gomega(subject, each, negated)]
            if (label in ("And", "SatisfyAll")) != negated or len(claims) < 2:
                return claims
            return [Claim(claims[0].subject, "either", alternatives=tuple(claims))]
        case "HaveValue" | "PointTo", (inner,):
            return of_gomega(subject, inner, negated)
        case "ContainElement", (inner, *_) if _is_matcher(inner):
            if inner.label == "Equal":
                return of_checker(subject, label, inner.arguments, negated)
            return of_gomega(node("index", subject, EACH if negated else SOME), inner, negated)
        case "HaveEach", (inner,):
            return of_gomega(node("index", subject, EACH), inner, negated)
        case "HaveField", (member, inner) if member.text:
            for each in member.text.split("."):
                subject = attr(subject, each)
            return of_gomega(subject, inner, negated)
        case "HaveKeyWithValue", (key, inner):
            return of_gomega(item_of(subject, key), inner, negated)
        case "WithTransform", (transform, inner):
            return of_gomega(node("transformed", subject, name(transform.label)), inner, negated)
        case "MatchError", (inner, *_) if _is_matcher(inner):
            return of_gomega(error_of(subject), inner, negated)
        case "MatchFields", (_, fields) if fields.entries and not negated:
            return [c for key, each in fields.entries.items() for c in of_gomega(attr(subject, key), each)]
        case "Receive", _:
            inner_claims = (
                of_gomega(node("receive", subject), each) for each in arguments if _is_matcher(each)
            )
            return [*from_condition(node("ready", subject), negated), *(c for cs in inner_claims for c in cs)]
        case "BeNumerically" | "BeTemporally", (comparator, value, *margin):
            if comparator.text == "~" or margin:
                return _claims("go/testify", "InDelta", subject, [value, *(margin or [lit(1e-8)])], negated)
            return from_matcher("operators", comparator.text or "==", subject, [value], negated)
        case "Panic" | "PanicWith", _:
            return [panics(arguments, negated)]
        case "ContainElements" | "ConsistOf" | "HaveExactElements" | "BeElementOf", _:
            only = arguments[0] if len(arguments) == 1 else NULL
            listed = (
                only.args[0]
                if only.op == "spread"
                else only
                if only.op == "list"
                else node("list", *arguments)
            )
            if label != "ContainElements":
                arguments = (listed,)
            elif listed.op == "list" and not negated:
                return [
                    c
                    for each in listed.args
                    for c in _claims("go/gomega", "Contains", subject, [each], False)
                ]
    return of_checker(subject, label, arguments, negated)


def of_checker(subject: Term, checker: str, arguments: Sequence[Term], negated: bool = False) -> list[Claim]:
    """Return the claims of a matcher by its name; one that is unknown is a relation of its own."""
    if not is_known("go/gomega", checker):
        return [Claim(canonical(subject), name_key(checker), node("list", *arguments), negated)]
    return _claims("go/gomega", checker, subject, arguments[:1], negated)


def panics(values: Sequence[Term], negated: bool = False) -> Claim:
    if negated:
        return Claim(name("panic"), "equals", NULL)
    return Claim(name("panic"), "equals", values[0]) if values else Claim(name("panic"), "equals", NULL, True)


def file_exists(path: Term, is_there: bool = True) -> Claim:
    return Claim(call(name("file"), path), "exists", TRUE, not is_there)


def _is_about_existence(claim: Claim) -> bool:
    is_stat = claim.target.path in ("os.Stat", "os.Lstat") and bool(claim.target.arguments)
    return (
        is_stat
        and claim.expected is not None
        and (claim.expected == NULL or claim.expected.label == "ErrNotExist")
    )


def _is_matcher(term: Term) -> bool:
    starts = ("Be", "Have", "Contain", "Match", "Equal", "Succeed", "Panic", "Satisfy", "Consist")
    return term.op == "call" and (term.label in _OTHER_MATCHERS or term.label.startswith(starts))


def _claims(style: str, matcher: str, subject: Term, values: Sequence[Term], negated: bool) -> list[Claim]:
    if matcher in named("on_errors"):
        subject = error_of(subject.args[-1] if subject.op == "tuple" and subject.args else subject)
    if matcher in named("patterns"):
        values = [pattern(each) for each in values]
    elif matcher == "ContainSubstring":
        values = [substring(each) for each in values]
    rule = matchers(style)[name_key(matcher)]
    if rule.endswith("exists = true"):
        return [file_exists(subject, negated == rule.startswith("not"))]
    if rule.endswith("instance"):
        values = [type_of(each) for each in values]
    if rule in ("equals", "not equals") and values:
        same = compared("==", subject, values[0])
        return of_condition(opposite(same) if negated != (rule != "equals") else same)
    return _uniform(from_matcher(style, matcher, subject, values, negated))


def _uniform(claims: list[Claim]) -> list[Claim]:
    """Give one form to `s != ""` and `len(s) > 0`, to `ok == true` and `ok`, and to a file's existence."""
    found = []
    for claim in claims:
        if claim.relation == "equals" and claim.expected == lit("") and claim.subject.op != "lit":
            found += from_matcher("go/testify", "Empty", claim.subject, (), claim.negated)
        elif claim.relation == "equals" and claim.expected in (TRUE, FALSE):
            found += from_condition(claim.subject, claim.negated == (claim.expected == TRUE))
        elif claim.relation == "among" and not claim.negated and (claim.expected or NULL).ref is KEYS:
            found.append(replace(claim, relation="among_keys"))  # Such a map lists what is expected.
        elif claim.aspect == "error" and claim.relation == "equals" and _is_about_existence(claim):
            is_there = (claim.expected == NULL) != claim.negated
            found.append(file_exists(claim.target.arguments[0], is_there))
        else:
            found.append(claim)
    return found
