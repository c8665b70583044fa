"""What a check accepts, in one form for all the ways of writing it."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .quantifiers import unquantified
from .terms import FALSE, NULL, TRUE, Term, attr, lit, mapping, name, negate, node
from .vocabulary import is_in, lookup, matchers, name_key, spellings, table

_RULE = re.compile(r"(not )?(\w+)(?: of (\w+:?))?(?: = (\w+))?( web)?")
_FIXED = {"null": NULL, "true": TRUE, "false": FALSE, **{str(n): lit(n) for n in range(4)}}
MIRRORED = {"above": "below", "below": "above", "at_least": "at_most", "at_most": "at_least"}
_OPPOSITE = {"above": "at_most", "below": "at_least", "at_least": "below", "at_most": "above"}
_STATES = ("truthy", "visible", "attached", "enabled", "checked", "focused", "editable", "in_viewport")
CALL_RELATIONS = ("called_with", "last_called_with", "only_called_with")


@dataclass(frozen=True, slots=True)
class Claim:
    """What one check accepts: a subject, a relation and what is expected."""

    subject: Term
    relation: str
    expected: Term | None = None
    negated: bool = False
    tolerance: Term | None = None
    """A tolerance, or options that loosen the match."""
    alternatives: tuple["Claim", ...] = ()
    """Of the relation `either`: one of these must hold."""
    matcher_variant: str = ""
    """How the matcher differs from its synonyms, if it does."""
    argument_count: int = 0
    """Of a claim on some of a call's arguments: how many the call has."""
    is_unread: bool = False
    """Made by a helper or a matcher whose code is not at hand.

    `expected` lists what that is given. If the term of the step is a call, it is the helper's.
    """

    @property
    def requirement(self) -> tuple[object, ...]:
        """The claim without its subject."""
        others = tuple(claim.requirement for claim in self.alternatives)
        return (self.relation, self.expected, self.negated, self.tolerance, others)

    @property
    def aspect(self) -> str:
        return str(self.subject.value) if self.subject.op == "aspect" else ""

    @property
    def target(self) -> Term:
        """The thing whose aspect is checked."""
        return self.subject.args[0] if self.aspect else self.subject


def is_web_matcher(matcher: str) -> bool:
    return str(table("matchers", "expect").get(name_key(matcher), "")).endswith(" web")


def is_known(style: str, matcher: str) -> bool:
    return name_key(matcher) in matchers(style)


def accepts_anything(subject: Term) -> Claim:
    """Return a claim on the subject that cannot fail."""
    return Claim(Term("aspect", "size", (canonical(subject),)), "at_least", lit(0))


def is_constant(term: Term) -> bool:
    if term.op in ("list", "dict", "pair"):
        return all(is_constant(arg) for arg in term.args)
    return term.op in ("lit", "regex")


def is_locator(term: Term) -> bool:
    if term.op == "or":
        return any(is_locator(arg) for arg in term.args)
    links = list(term.chain())
    if f"{links[-1].label}." in spellings("command_chains") and any(
        link.label in spellings("chain_queries") for link in links
    ):
        return True
    return any(link.op == "call" and is_in("locators", link.label) for link in links)


def from_matcher(
    style: str, matcher: str, subject: Term, arguments: Sequence[Term], negated: bool = False
) -> list[Claim]:
    """The claims of one matcher call. One that the tables lack is a relation of its own."""
    rule = _RULE.fullmatch(matchers(style).get(name_key(matcher), ""))
    if rule is None:
        return [Claim(canonical(subject), name_key(matcher), node("list", *arguments), negated)]
    inverted, relation, aspect, fixed, web = rule.groups()
    negated ^= bool(inverted)
    values = list(arguments)
    defaults = table("matchers", "defaults").get(name_key(matcher), {})
    options = {name_key(key): lit(value) for key, value in defaults.items()}
    named_snapshot = relation == "snapshot" and bool(values) and bool(values[0].text or _loosening(values[0]))
    is_keywords = relation not in CALL_RELATIONS and bool(values) and values[-1].ref == "named"
    if values and values[-1].op == "dict" and (web or relation == "near" or is_keywords or named_snapshot):
        options |= {name_key(key): value for key, value in values.pop().entries.items()}
    negated ^= options.pop(relation, None) == FALSE
    if aspect and aspect.endswith(":") and values:
        key = values.pop(0)
        if aspect == "member:" and key.text:
            for member in key.text.split("."):
                subject = attr(subject, member)
        else:
            subject = Term("aspect", aspect[:-1], (canonical(subject), key))
            if key == lit("class"):
                subject = Term("aspect", "class", subject.args[:1])
        if not values:
            return _normalise(Claim(canonical(subject), "equals", NULL, not negated))
    elif aspect == "ok":
        subject = attr(subject, aspect)
    elif aspect:
        subject = Term("aspect", aspect, (canonical(subject),))
    expected = values[0] if values and relation not in _STATES else None
    if fixed:
        expected = _FIXED.get(fixed, name(fixed))
    if matcher in spellings("self_filling_snapshots") and expected is None:
        return [accepts_anything(subject)]  # The runner fills it in with whatever it gets.
    if expected is not None and expected.op == "func" and (web or relation == "satisfies"):
        if expected.args[:1] == (TRUE,) and not negated:
            return [accepts_anything(subject.args[0] if aspect else subject)]
        relation = "satisfies"
    if matcher.endswith("Snapshot") and expected is not None and expected.text:
        expected = lit(textwrap.dedent(expected.text).strip())
    tolerance = _loosening(mapping(options))
    if relation in (*CALL_RELATIONS, "nth_called_with"):
        expected = node("list", *values)
    elif relation == "between" and len(values) > 1:
        subject = canonical(subject)
        return [Claim(subject, "at_least", values[0], negated), Claim(subject, "at_most", values[1], negated)]
    elif relation == "within_delta" and len(values) > 1:
        relation, tolerance = "near", values[1]
    elif relation == "near" and name_key(matcher).endswith("close"):
        limits = dict(zip(("rtol", "atol"), values[1:], strict=False)) | options
        tolerance = _tolerance(expected or NULL, limits)
    elif relation == "near":
        given = [
            *values[1:],
            *(options[key] for key in spellings("digit_options") if key in options),
        ]
        places = given[0].number if given else None
        digits = places if places is not None else 2 if style == "expect" else 7
        tolerance = options.get("delta", lit(0.5 * 10 ** -max(-20, min(digits, 20))))
    matcher_variant = table("matchers", "matcher_variant").get(name_key(matcher), "")
    return [
        replace(c, matcher_variant=matcher_variant)
        for c in _normalise(Claim(subject, relation, expected, negated, tolerance))
    ]


def _loosening(options: Term) -> Term | None:
    """Return those of a matcher's options that make it accept more."""
    directions = table("matchers", "loosening")
    kept = {
        name_key(key): value
        for key, value in options.entries.items()
        if name_key(key) in directions
        and value not in ((FALSE, lit(0)) if directions[name_key(key)] == "more" else (TRUE,))
    }
    return mapping(kept) if kept else None


def _tolerance(expected: Term, limits: dict[str, Term]) -> Term:
    """The widest difference allowed by a relative and an absolute limit, however they are named."""
    scale = abs(expected.number or 1)
    relative = [value.number or 0 for key, value in limits.items() if key.startswith(("rel", "rtol"))]
    absolute = [value.number or 0 for key, value in limits.items() if key.startswith(("abs", "atol"))]
    return lit(sum(absolute) + scale * sum(relative) or scale * 1e-6)


def from_condition(condition: Term, negated: bool = False) -> list[Claim]:
    """The claims that together say that a boolean expression is true."""
    op, args = condition.op, condition.args
    if op == "not":
        return from_condition(args[0], not negated)
    if op in ("and", "or"):
        claims = [claim for arg in args for claim in from_condition(arg, negated)]
        return claims if (op == "and") != negated else [any_of(claims)]
    if (simpler := unquantified(condition, negated)) is not None:
        return from_condition(simpler, negated)
    if op in table("matchers", "operators"):
        return from_matcher("operators", op, args[0], args[1:], negated)
    label, arguments, receiver = condition.label, condition.arguments, condition.receiver
    if label in spellings("truth_conversions") and len(arguments) == 1:
        return from_condition(arguments[0], negated)
    if label in spellings("instance_tests") and len(arguments) == 2:
        return [Claim(canonical(arguments[0]), "instance", arguments[1], negated)]
    if label in lookup("type_tests") and arguments:
        return [Claim(canonical(arguments[0]), "instance", name(lookup("type_tests")[label]), negated)]
    if label in spellings("member_tests") and len(arguments) == 2 and arguments[1].text:
        return [Claim(attr(canonical(arguments[0]), arguments[1].text), "equals", NULL, not negated)]
    if label in spellings("comparing_functions") and len(arguments) > 1:
        return from_matcher("assert", label, arguments[0], arguments[1:], negated)
    if label in (*spellings("subset_tests"), *spellings("superset_tests")) and receiver and arguments:
        whole, part = (
            (arguments[0], receiver) if label in spellings("subset_tests") else (receiver, arguments[0])
        )
        return [Claim(canonical(whole), "includes", part, negated)]
    if condition.path in lookup("searches") and len(arguments) > 1 and arguments[0].text:
        pattern = Term("regex", lookup("searches")[condition.path].format(arguments[0].text), arguments[2:3])
        return [Claim(canonical(arguments[1]), "contains", pattern, negated)]
    if receiver and receiver.op == "regex" and label == "test" and arguments:
        return [Claim(canonical(arguments[0]), "contains", receiver, negated)]
    if receiver and (matcher := table("calls", "predicates").get(name_key(label))):
        return from_matcher("expect", matcher, receiver, arguments, negated)
    subject = canonical(condition)
    if subject.op == "aspect" and subject.value == "size":
        return _normalise(Claim(subject, "above", lit(0), negated))
    return [Claim(subject, "truthy", None, negated)]


def any_of(claims: Sequence[Claim]) -> Claim:
    """Return the claim that at least one of these holds."""
    options = tuple(option for claim in claims for option in claim.alternatives or (claim,))
    values = [option.expected for option in options if option.expected]
    if [Claim(options[0].subject, "equals", value) for value in values] == list(options):
        return Claim(options[0].subject, "among", node("list", *values))
    return Claim(options[0].subject, "either", alternatives=options)


def canonical(term: Term) -> Term:
    """Return one form for a value however it is read: a function and a member may both give its size."""
    label, receiver, arguments = term.label, term.receiver, term.arguments
    if term.op in ("or", "??") and is_constant(term.args[1]) and not term.args[1].value:
        return canonical(term.args[0])
    if (
        term.op == "call"
        and is_in("lossless_conversions", label)
        and len(arguments) == (0 if receiver else 1)
    ):
        return canonical(receiver or arguments[0])
    if label == "next" and len(arguments) == 1 and arguments[0].label == "iter" and arguments[0].arguments:
        return node("index", arguments[0].arguments[0], lit(0))
    if label in spellings("size_functions") and len(arguments) == 1:
        return Term("aspect", "size", (canonical(arguments[0]),))
    if receiver and label in spellings("member_readers") and arguments and arguments[0].text:
        return canonical(attr(receiver, arguments[0].text))
    if label == "length" and receiver and receiver.path.endswith(spellings("recorded_calls")):
        return Term("aspect", "calls", (canonical(receiver.args[0].args[0]),))
    if label == "ok" and receiver and not arguments:
        return attr(canonical(receiver), label)
    if name_key(label) == "getattribute" and receiver and arguments == (lit("class"),):
        return Term("aspect", "class", (canonical(receiver),))
    if (
        term.path in spellings("location_readers")
        and arguments[:1] in ((lit("pathname"),), (lit("href"),))
        and receiver
    ):
        return Term("aspect", "url", (receiver,))
    aspect = table("calls", "aspects").get(name_key(label))
    if receiver and aspect and len(arguments) == (aspect == "attribute"):
        return Term("aspect", aspect, (canonical(receiver), *arguments))
    if receiver and label in spellings("locator_unions") and arguments:
        return node("or", canonical(receiver), canonical(arguments[0]))
    key = (arguments[0].text if arguments else None) or ""
    if (
        receiver
        and label == "get"
        and key.isidentifier()
        and not term.path.startswith(spellings("command_chains"))
    ):
        member = attr(canonical(receiver), key)
        has_fallback = len(arguments) == 2 and arguments[1].op == "lit" and arguments[1].value
        return node("??", member, arguments[1]) if has_fallback else member
    if receiver and term.op == "attr":
        return attr(canonical(receiver), label)
    if receiver and term.op == "index" and term.args[1].text:
        return attr(canonical(receiver), term.args[1].text)
    if receiver and term.op == "index":
        return node("index", canonical(receiver), term.args[1])
    return term


def _is_condition(term: Term) -> bool:
    return (
        term.op in ("not", "and", "or")
        or term.op in table("matchers", "operators")
        or name_key(term.label) in table("calls", "predicates")
        or term.label in spellings("conditions")
    )


def _normalise(claim: Claim) -> list[Claim]:
    """Return the claim in its standard form, so that equivalent checks compare equal."""
    subject, relation, expected, negated = claim.subject, claim.relation, claim.expected, claim.negated
    if relation == "truthy":
        return from_condition(subject, negated)
    if expected is None:
        return [replace(claim, subject=canonical(subject))]
    if relation == "equals" and expected in (TRUE, FALSE) and _is_condition(subject):
        return from_condition(subject if expected == TRUE else negate(subject), negated)
    read = canonical(subject) if relation == "equals" and expected == NULL else NULL
    if (read.op, read.value, read.args[1:]) == ("aspect", "attribute", (lit("disabled"),)):
        return [Claim(read.args[0], "enabled", None, negated)]
    if subject.label in spellings("position_finders") and subject.receiver and subject.arguments:
        found = {("equals", -1): False, ("above", -1): True, ("at_least", 0): True}
        if (
            is_found := found.get((relation, int(expected.number or 0)))
        ) is not None and expected.op == "lit":
            return [Claim(canonical(subject.receiver), "contains", subject.arguments[0], is_found == negated)]
    if relation == "among" and expected.op != "list":
        subject, relation, expected = expected, "contains", subject
    elif relation == "contains" and subject.op == "list" and not is_constant(expected):
        subject, relation, expected = expected, "among", subject
    elif relation in ("equals", *MIRRORED) and (
        (is_constant(subject) and not is_constant(expected)) or subject.label in spellings("approximations")
    ):
        subject, relation, expected = expected, MIRRORED.get(relation, relation), subject
    if negated and relation in _OPPOSITE:
        relation, negated = _OPPOSITE[relation], False
    claim = Claim(canonical(subject), relation, expected, negated, claim.tolerance)
    return [_normalise_counts(_normalise_expected(claim, expected))]


def _normalise_expected(claim: Claim, expected: Term) -> Claim:
    """Turn an expected value such as an approximate number or a pattern into the relation that it means."""
    first = expected.arguments[0] if expected.arguments else NULL
    if (expected.path in spellings("pattern_makers")) and first.text is not None:
        expected = Term("regex", first.text, expected.arguments[1:])
        claim = replace(claim, expected=expected)
    distance = (
        claim.subject.arguments[0] if claim.subject.label == "abs" and claim.subject.arguments else NULL
    )
    if distance.op == "-" and claim.relation in ("below", "at_most"):
        return Claim(canonical(distance.args[0]), "near", distance.args[1], tolerance=expected)
    if claim.relation == "at_least" and expected.op == "list":
        return replace(claim, relation="includes")
    if (
        claim.relation == "instance"
        and expected.op == "name"
        and expected.label in spellings("primitive_wrappers")
    ):
        return replace(claim, expected=lit(expected.label.lower()))
    if claim.relation != "equals":
        return claim
    if expected.path in spellings("any_of_type"):
        return _normalise_expected(replace(claim, relation="instance", expected=first), first)
    if expected.path in spellings("any_value"):
        return replace(claim, expected=NULL, negated=not claim.negated)
    if expected.path in lookup("matching_values") and expected.arguments:
        matcher = lookup("matching_values")[expected.path]
        return from_matcher("expect", matcher, claim.subject, expected.arguments, claim.negated)[0]
    if expected.path.startswith(spellings("negated_values")):
        claim = replace(claim, negated=not claim.negated)
    if expected.op == "regex":
        return replace(claim, relation="contains")
    if claim.subject.label == "type" and len(claim.subject.arguments) == 1 and not claim.subject.receiver:
        return replace(claim, subject=canonical(claim.subject.arguments[0]), relation="instance")
    if claim.subject.op == "typeof":
        return replace(claim, subject=canonical(claim.subject.args[0]), relation="instance")
    if expected.label in spellings("approximations"):
        given = [argument for argument in expected.arguments[1:] if argument.op != "dict"]
        limits = dict(zip(("rel", "abs"), given, strict=False)) | expected.options
        return replace(claim, relation="near", expected=first, tolerance=_tolerance(first, limits))
    if expected.label in spellings("partial_structures"):
        return replace(claim, relation="includes", expected=first)
    if expected.label in spellings("partial_texts"):
        return replace(claim, relation="contains", expected=first)
    if expected.op == "list" and not expected.args:
        return replace(claim, subject=Term("aspect", "size", (claim.subject,)), expected=lit(0))
    return claim


def _normalise_counts(claim: Claim) -> Claim:
    """Rewrite a bound on a count in one form: `> 0` and `!= 0` both become `>= 1`."""
    number = claim.expected.number if claim.expected else None
    if claim.aspect not in ("size", "calls", "returns") or number is None:
        return claim
    if claim.relation == "equals" and claim.negated and number == 0:
        return Claim(claim.subject, "at_least", lit(1))
    if claim.relation == "above":
        return Claim(claim.subject, "at_least", lit(number + 1))
    if claim.relation == "below":
        claim = Claim(claim.subject, "at_most", lit(number - 1))
    if claim.relation == "at_most" and claim.expected == lit(0):
        return Claim(claim.subject, "equals", lit(0))
    return claim
