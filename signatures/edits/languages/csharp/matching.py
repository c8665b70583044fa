"""Turns one assertion of any library into checks, by its rule in matchers.toml."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...model.claims import Claim, canonical, from_condition, from_matcher, is_constant
from ...model.quantifiers import EACH, SOME
from ...model.suite import Role
from ...model.terms import (
    FALSE,
    NULL,
    SUBSTRING,
    TRUE,
    Term,
    attr,
    call,
    lit,
    mapping,
    name,
    node,
    show,
    split_words,
)
from ...model.vocabulary import matchers, name_key, table
from ...tracing.tracer import Tracer
from ...tracing.values import Closure, item_of
from .idioms import RAISED, SAME_OBJECT, Arguments, fields_of, pattern_of, size_of

_TOLERANCE_WORDS = frozenset({"tolerance", "delta", "epsilon", "precision", "eps"})
_TEXT_MEMBER = re.compile(
    r"(?:Message|Text|String|Output|Std[Oo]ut|Std[Ee]rr|StandardError|Json|Html|Serialize|ReadToEnd)$"
)
_IDENTITY = re.compile(r"(?:Are|Be|Is)?Same(?:As|ReferenceAs)?")
_MOST_DECIMAL_PLACES = 15
_BY_FUNCTION = ("all", "inspects", "respectively", "satisfies")
_VARIADIC = ("among", "ordered", "every", "overlaps", "respectively", "sequence")


@dataclass(frozen=True, slots=True)
class Assertion:
    """One call of a matcher: its section of matchers.toml, its name, and what it is given."""

    style: str
    matcher: str
    subject: Term
    given: Arguments
    negated: bool = False


def rule_of(style: str, matcher: str) -> str:
    return str(matchers(f"csharp/{style}").get(name_key(matcher), ""))


def record(tracer: Tracer, assertion: Assertion) -> Term:
    """Record an assertion's checks. Returns what it hands on: the exception, the one element, the subject."""
    rule, subject, given = rule_of(assertion.style, assertion.matcher), assertion.subject, assertion.given
    negated, relation = assertion.negated != rule.startswith("not "), rule.removeprefix("not ")
    values = given.values
    first = values[0] if values else NULL
    if relation.endswith("raises"):
        return _raises(tracer, subject, given, negated, exact=relation != "raises")
    if subject == RAISED and (relation == "equals = null" or (relation.endswith("instance") and not negated)):
        # The exception that `Record.Exception` or a `catch` took from the last call.
        action = next((step.term for step in reversed(tracer.steps) if step.role is Role.ACTION), NULL)
        is_absent = relation == "equals = null" and not negated
        return _raises(tracer, action, given, is_absent, exact=relation == "exact_instance")
    takes_function = relation in _BY_FUNCTION or isinstance(first.ref, Closure)
    if takes_function and (element := _by_function(tracer, relation, subject, values, negated)):
        return element
    if relation == "single":
        tracer.check(_basic("equals", size_of(subject), lit(1), negated))
        return item_of(subject, lit(0))
    if relation in _VARIADIC and not (len(values) == 1 and first.op not in ("lit", "attr")):
        values = (node("list", *values),)
    # An option's lambda is followed before it is judged, so that its text does not count.
    values = tuple(fields_of(tracer.callback(each)) for each in values)
    claims = _claims(replace(assertion, given=replace(given, values=values)), relation, negated)
    if subject.ref is SAME_OBJECT or _IDENTITY.fullmatch(assertion.matcher):
        claims = [
            claim if is_constant(claim.expected or NULL) else replace(claim, matcher_variant="identity")
            for claim in claims
        ]
    if options := _loosening(values, given):
        claims = [replace(claim, tolerance=claim.tolerance or options) for claim in claims]
    tracer.check(claims)
    gives_entry = "Key" in assertion.matcher or (assertion.style, relation) == ("assert", "contains")
    return item_of(subject, first) if gives_entry else subject


def _basic(relation: str, subject: Term, expected: Term, negated: bool = False) -> list[Claim]:
    return from_matcher("csharp/relations", relation, subject, [expected], negated)


def _claims(assertion: Assertion, relation: str, negated: bool) -> list[Claim]:
    subject, given = assertion.subject, assertion.given
    values = given.values
    first = values[0] if values else NULL
    match relation:
        case "truthy":
            return from_condition(subject, negated)
        case "equals" if first in (TRUE, FALSE) and not negated:
            return from_condition(subject, first == FALSE)
        case "equals" if given.named.get("ignoreOrder") == TRUE:
            return _basic("same_members", subject, first, negated)
        case "equals" | "near" | "sequence":
            tolerance = _tolerance(assertion, relation)
            if tolerance is None:
                return _basic("equals", subject, first, negated)
            return [Claim(canonical(subject), "near", first, negated, tolerance)]
        case "equivalent":
            is_ordered = any(
                part.label == "WithStrictOrdering" for each in values[1:] for part in each.walk()
            )
            loose = "same_members" if first.op == "list" and len(first.args) > 1 else "equals"
            partly = "includes" if first.op == "dict" else loose
            return _basic("equals" if is_ordered else partly, subject, first, negated)
        case "instance" | "exact_instance":
            claims = _basic("instance", subject, given.types[0] if given.types else first, negated)
            is_exact = relation != "instance" and FALSE not in (*values, given.named.get("exactMatch"))
            return [*claims, Claim(canonical(subject), "exact_type")] if is_exact and not negated else claims
        case "pattern":
            return _basic("contains", subject, pattern_of(first), negated)
        case "wildcards":
            return _wildcards(subject, first, negated)
        case "contains" | "every" | "ordered" if first.op == "list" and first.args:
            if relation == "ordered":
                return _basic("includes", subject, first, negated)
            return [claim for each in first.args for claim in _basic("contains", subject, each, negated)]
        case "every" | "ordered":
            return _basic("includes", subject, first, negated)
        case "overlaps" if first.op == "list" and len(first.args) > 1 and not negated:
            options = tuple(claim for each in first.args for claim in _basic("contains", subject, each))
            return [Claim(canonical(subject), "either", alternatives=options)]
        case "contains" if (
            assertion.matcher == "Contain" and len(values) > 1 and values[1].number is not None
        ):
            return _basic("equals", item_of(subject, first), values[1], negated)
        case "contains" if first.text and _is_text(subject, assertion):
            return _basic("contains", subject, Term("lit", first.text, ref=SUBSTRING), negated)
        case "same_size":
            return _basic("equals", size_of(subject), size_of(first), negated)
        case "entry" if len(values) > 1:
            return _basic("equals", item_of(subject, first), values[1], negated)
        case "parameter":
            return _basic("equals", attr(subject, "ParamName"), first, negated)
        case "":
            return [unknown_claim(assertion.matcher, subject, (*values, *given.types), negated)]
    count = 2 if relation == "between" else 0 if "=" in relation else 1
    return from_matcher(
        f"csharp/{assertion.style}", assertion.matcher, subject, values[:count], assertion.negated
    )


def _is_text(subject: Term, assertion: Assertion) -> bool:
    """Whether something is sought in a text, and not in a collection."""
    if assertion.given.compares_texts or assertion.matcher in ("HasText", "Substring"):
        return True
    return _TEXT_MEMBER.search(subject.label) is not None


def unknown_claim(matcher: str, subject: Term, values: Sequence[Term], negated: bool = False) -> Claim:
    """Return the claim of a check whose meaning is not known: a relation of its own."""
    return Claim(canonical(subject), name_key(matcher), node("list", *values), negated)


def _by_function(
    tracer: Tracer, relation: str, subject: Term, values: Sequence[Term], negated: bool
) -> Term | None:
    """Record an assertion that takes predicates, or functions with checks of their own."""
    if relation == "respectively":
        inspectors = values[0].args if len(values) == 1 and values[0].op == "list" else values
        tracer.check(_basic("equals", size_of(subject), lit(len(inspectors))))
        for index, inspector in enumerate(inspectors):
            tracer.callback(inspector, item_of(subject, lit(index)))
        return subject
    if relation == "inspects":
        for inspector in values[:1]:
            tracer.callback(inspector, node("index", subject, EACH))
        if not values or isinstance(values[0].ref, Closure):
            return subject
        relation = "all"
    if relation == "single":
        chosen = call(attr(subject, "filter"), tracer.callback(values[0]))
        tracer.check(_basic("equals", size_of(chosen), lit(1)))
        return node("index", chosen, lit(0))
    if relation in ("all", "contains"):
        element = node("index", subject, EACH if (relation == "all") != negated else SOME)
    elif relation in ("satisfies", "wildcards"):
        element = subject
    else:
        return None
    for function in values if relation == "satisfies" else values[:1]:
        start = len(tracer.steps)
        summary = tracer.callback(function, element)
        if not any(step.claim for step in tracer.steps[start:]) and function.text is None:
            tracer.check(
                from_condition(summary.args[0] if summary.op == "func" else call(function, element), negated)
            )
    return element if relation == "contains" else subject


def _raises(tracer: Tracer, action: Term, given: Arguments, negated: bool, exact: bool) -> Term:
    summary = tracer.callback(action)
    subject = summary.args[0] if summary.op == "func" and summary.args else summary
    if subject.op != "call":
        subject = name("block")
    kinds = [*given.types, *(each for each in given.values if each.label.endswith("Exception"))]
    kind = kinds[0].label if kinds else ""
    requirements = {"type": lit(f"<{kind}>")} if exact and kind else {}
    while kind and kind != "Exception":
        requirements[f"is {kind}"] = TRUE
        kind = table("csharp/matchers", "base_exceptions").get(name_key(kind), "")
    tracer.check([Claim(subject, "raises", None if negated else mapping(requirements), negated)])
    return subject if negated else RAISED


def _wildcards(subject: Term, pattern: Term, negated: bool) -> list[Claim]:
    """Return the claims of a pattern in which `*` stands for any text."""
    if pattern.op == "template":
        pieces = [lit(part.text.replace("*", "")) if part.text else part for part in pattern.args]
        is_open = any("*" in (part.text or "") for part in pattern.args)
        return _basic("contains" if is_open else "equals", subject, node("template", *pieces), negated)
    if "*" not in (text := pattern.text or ""):
        return _basic("equals", subject, pattern, negated)
    if "*" not in text.strip("*"):
        relation = "starts" if text[0] != "*" else "ends" if text[-1] != "*" else "contains"
        return _basic(relation, subject, lit(text.strip("*")), negated)
    return _basic(
        "contains", subject, Term("regex", ".*".join(map(re.escape, text.strip("*").split("*")))), negated
    )


def _tolerance(assertion: Assertion, relation: str) -> Term | None:
    """Return the difference that an equality allows, if it is given one."""
    given = assertion.given
    named = [value for key, value in given.named.items() if key in _TOLERANCE_WORDS]
    found = next(iter((*named, *given.values[1:2])), None)
    if found is None or relation == "near":
        return found
    if not named and found.number is None and _TOLERANCE_WORDS.isdisjoint(split_words(found.label)):
        return None
    places = found.number
    # xUnit takes a whole number for a count of decimal places.
    is_xunit = assertion.matcher.endswith("Equal") and "Are" not in assertion.matcher
    is_places = is_xunit and "tolerance" not in given.named and isinstance(places, int)
    if is_places and places is not None and 0 <= places <= _MOST_DECIMAL_PLACES:
        return lit(0.5 * 10**-places)
    return found if places != 0 else None


def _loosening(values: Sequence[Term], given: Arguments) -> Term | None:
    """Return the options that make a comparison accept more."""
    options = {
        name_key(key): TRUE
        for key, value in given.named.items()
        if key.startswith("ignore") and key != "ignoreOrder" and value == TRUE
    }
    if given.ignores_case:
        options["ignorecase"] = TRUE
    for part in (part for each in values[1:] if each.op == "func" for part in each.walk()):
        if part.op == "call" and part.label.startswith(("Excluding", "Ignoring", "Without")):
            members = (each.args[0].label if each.op == "func" else show(each) for each in part.arguments)
            options[" ".join((part.label, *members))] = TRUE
    return mapping(options) if options else None
