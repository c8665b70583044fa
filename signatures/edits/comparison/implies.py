"""Whether everything that one claim accepts is accepted by another, taking their subjects as one."""

from dataclasses import replace

from ..model.claims import CALL_RELATIONS, Claim, is_constant, is_locator
from ..model.terms import FALSE, MAY_HAVE_CHANGED, NULL, TRUE, Term, lit, node
from ..model.vocabulary import is_subtype, name_key, spellings, table
from .bounds import excess, tolerance_size, tolerance_within
from .patterns import matches_anything, text_within
from .subjects import reads_other_attribute

LOWER_BOUNDS, UPPER_BOUNDS = ("above", "at_least"), ("below", "at_most")
_TEXT_RELATIONS = ("equals", "contains", "starts", "ends")


def strength(claim: Claim) -> int:
    """Return how much a claim tells, for ordering claims of which neither implies the other."""
    if claim.negated and claim.relation == "equals":
        return 1
    return int(table("matchers", "strength").get(name_key(claim.relation), 3))


def is_tautology(claim: Claim) -> bool:
    """Whether the claim holds whatever the code under test does."""
    if claim.alternatives:
        options = claim.alternatives
        opposed = any(
            (a.subject, a.relation, a.expected) == (b.subject, b.relation, b.expected)
            and a.negated != b.negated
            for a in options
            for b in options
        )
        return opposed or any(map(is_tautology, options))
    if claim.relation == "at_least" and claim.aspect in ("size", "calls") and claim.expected == lit(0):
        return True
    if (
        claim.relation == "contains"
        and claim.expected
        and not claim.negated
        and matches_anything(claim.expected)
    ):
        return True
    if claim.relation == "among" and claim.expected and {TRUE, FALSE} <= set(claim.expected.args):
        return not claim.negated
    if claim.relation == "instance" and name_key(claim.subject.label) in table("calls", "predicates"):
        return not claim.negated
    if claim.relation == "truthy" and claim.subject.op == "list" and not claim.negated:
        return any(item.op in table("matchers", "operators") for item in claim.subject.args)
    if claim.subject.ref is MAY_HAVE_CHANGED:
        return False
    if claim.subject.op == "lit" and (claim.expected is None or is_constant(claim.expected)):
        return _accepts(claim, claim.subject) is True
    is_plain_null_test = claim.negated and claim.expected == NULL
    if (claim.relation == "truthy" and not claim.negated) or is_plain_null_test:
        return (
            is_locator(claim.subject) and claim.subject.path.startswith("page.") and _is_query(claim.subject)
        )
    return False


def _is_query(term: Term) -> bool:
    """Whether the term makes a locator that is truthy even if it finds nothing."""
    return term.op == "call" and name_key(term.label).startswith(spellings("lazy_locators"))


def implies(strict: Claim, loose: Claim) -> bool:
    """Whether all that `strict` accepts is certainly accepted by `loose`."""
    if reads_other_attribute(strict, loose):
        return False
    if strict.requirement == loose.requirement and strict.aspect == loose.aspect:
        return True
    if loose.expected and loose.expected.op == "choose":
        return all(implies(strict, replace(loose, expected=value)) for value in loose.expected.args[1:])
    if strict.alternatives:
        return all(implies(option, loose) for option in strict.alternatives)
    if loose.alternatives:
        return any(implies(strict, option) for option in loose.alternatives)
    if _asks_emptiness(strict) and _asks_emptiness(loose):
        return True
    if strict.aspect != loose.aspect:
        return _implies_existence(strict, loose)
    if strict.negated and loose.negated:
        return implies(_affirmed(loose), _affirmed(strict))
    if strict.negated:
        return False
    if (strict.relation, strict.expected) == (loose.relation, loose.expected) and not loose.negated:
        return tolerance_within(strict.tolerance, loose.tolerance)
    value = strict.expected if strict.relation == "equals" else None
    if value is not None and (verdict := _accepts(loose, value)) is not None:
        return verdict and (strict.tolerance is None or strict.tolerance == loose.tolerance)
    if strict.relation == "among" and strict.expected is not None:
        return all(_accepts(loose, option) for option in strict.expected.args)
    return _implies_existence(strict, loose) or (not loose.negated and _implies_by_relation(strict, loose))


def _asks_emptiness(claim: Claim) -> bool:
    if claim.aspect == "size":
        return claim.requirement == Claim(NULL, "equals", lit(0)).requirement
    if claim.requirement == Claim(NULL, "equals", lit("")).requirement:
        return not claim.aspect
    return not claim.aspect and claim.negated and claim.relation == "truthy"


def _affirmed(claim: Claim) -> Claim:
    return Claim(claim.subject, claim.relation, claim.expected, False, claim.tolerance)


def only_asks_existence(claim: Claim) -> bool:
    if claim.negated:
        return claim.relation == "equals" and claim.expected == NULL
    return claim.relation in ("truthy", "attached")


def _implies_existence(strict: Claim, loose: Claim) -> bool:
    is_number = strict.relation in (*LOWER_BOUNDS, *UPPER_BOUNDS, "near") and not strict.negated
    if is_number and only_asks_existence(loose) and not (strict.aspect or loose.aspect):
        return loose.negated or not _accepts(strict, lit(0))  # A number is never null, but 0 is falsy.
    if (
        strict.negated
        or strict.relation in (*UPPER_BOUNDS, "raises")
        or strict.expected in (NULL, FALSE, lit(0))
    ):
        return False
    if loose.aspect == "size" and loose.requirement == Claim(NULL, "at_least", lit(1)).requirement:
        return strict.aspect != "size" and strict.relation != "instance"
    if only_asks_existence(strict) and loose.relation == "truthy":
        return False
    return only_asks_existence(loose) and loose.aspect in ("", strict.aspect)


def _implies_by_relation(strict: Claim, loose: Claim) -> bool:
    """Whether one claim implies the other, by the rule for their two relations."""
    tight, wide = strict.expected, loose.expected
    relations = strict.relation, loose.relation
    if relations == ("in_viewport", "visible"):
        return True
    if strict.relation in CALL_RELATIONS and loose.relation in ("at_least", "equals"):
        return wide == lit(1) and (loose.relation == "at_least" or strict.relation == "only_called_with")
    if strict.relation == "nth_called_with" and tight is not None:
        if loose.relation == strict.relation:
            return wide is not None and _fits(tight, wide)
        return implies(replace(strict, relation="called_with", expected=node("list", *tight.args[1:])), loose)
    if relations == ("snapshot", "snapshot") and wide is not None and wide.op == "dict":
        return tight is None or (tight.op == "dict" and tight.entries.keys() <= wide.entries.keys())
    if relations == ("raises", "raises"):
        return wide is None or (tight is not None and _error_within(tight, wide))
    if tight is None or wide is None:
        return False
    if strict.relation in CALL_RELATIONS and loose.relation in CALL_RELATIONS:
        return CALL_RELATIONS.index(strict.relation) >= CALL_RELATIONS.index(loose.relation) and _fits(
            tight, wide
        )
    if relations == ("instance", "instance"):
        return wide.label in spellings("root_types") or _error_within(tight, wide)
    if (gap := excess(tight, wide)) is not None:
        if relations == ("near", "near"):
            return abs(gap) + tolerance_size(strict.tolerance) <= tolerance_size(loose.tolerance) != 0
        for side, sign in ((LOWER_BOUNDS, 1), (UPPER_BOUNDS, -1)):
            if strict.relation in side and loose.relation in side:
                return gap * sign > 0 or (gap == 0 and strict.relation == side[0])
            if strict.relation == "equals" and loose.relation in side:
                return gap * sign > 0
    if relations in (("contains", "contains"), ("contains", "includes")) and tight.op in ("list", "dict"):
        return _fits(tight, wide, partly=True)
    if relations == ("contains", "contains") and wide.label.endswith("Containing"):
        return _fits(tight, wide)
    if strict.aspect == "aria" and tight.text and wide.text:
        lines = iter(line.strip() for line in tight.text.splitlines())
        return all(any(line.startswith(part.strip()) for line in lines) for part in wide.text.splitlines())
    if relations in (("starts", "starts"), ("ends", "ends")) and tight.text is not None:
        return any(_holds(replace(loose, expected=each), tight) for each in wide.args or (wide,))
    if relations == ("equals", "equals") and wide.op != "regex":
        return False
    if strict.relation in _TEXT_RELATIONS and loose.relation in ("contains", strict.relation):
        return text_within(tight, wide)
    if relations == ("same_members", "contains"):
        return wide in tight.args
    if relations in (("includes", "includes"), ("same_members", "includes")):
        return _fits(tight, wide, partly=True)
    return tight == wide and relations in (("above", "at_least"), ("below", "at_most"))


def _error_within(tight: Term, wide: Term) -> bool:
    """Whether every error or type that `tight` describes is one that `wide` describes."""
    if tight.op == "dict" and wide.op == "dict":
        have = tight.entries
        return all(key in have and _error_within(have[key], value) for key, value in wide.entries.items())
    if wide.op == "list":
        return all(kind in wide.args for kind in (tight.args if tight.op == "list" else (tight,)))
    if (known := is_subtype(tight.label, wide.label)) is not None:
        return known
    return wide.label in spellings("general_errors") or text_within(tight, wide)


def _fits(value: Term, shape: Term, partly: bool = False) -> bool:
    """Whether a value satisfies an expected structure, which may hold wildcards."""
    if value == shape or shape.label in spellings("wildcards"):
        return True
    if shape.label in (*spellings("partial_structures"), *spellings("partial_texts")):
        inner = value.arguments[0] if value.label == shape.label and value.arguments else value
        wanted = shape.arguments[0] if shape.arguments else NULL
        return (
            text_within(inner, wanted)
            if shape.label in spellings("partial_texts")
            else _fits(inner, wanted, True)
        )
    if shape.op == "regex":
        return text_within(value, shape)
    if shape.label in spellings("near_values") and shape.arguments:
        return value == shape.arguments[0]
    if value.op == shape.op == "dict":
        have, want = value.entries, shape.entries
        complete = len(want) == len(shape.args) and (partly or have.keys() == want.keys())
        return complete and all(key in have and _fits(have[key], want[key], partly) for key in want)
    if value.op == shape.op == "list":
        if partly:
            return all(any(_fits(item, wanted) for item in value.args) for wanted in shape.args)
        return len(value.args) == len(shape.args) and all(map(_fits, value.args, shape.args))
    return False


def rejects(claim: Claim, value: Term) -> bool:
    """Whether the claim certainly fails for a subject with this value."""
    return _accepts(claim, value) is False


def _accepts(claim: Claim, value: Term) -> bool | None:
    """Whether the claim holds of a subject with this value; None if that cannot be told."""
    if claim.alternatives:
        return any(_accepts(option, value) for option in claim.alternatives)
    holds = _holds(claim, value)
    return None if holds is None else holds != claim.negated


def _holds(claim: Claim, value: Term) -> bool | None:
    relation, expected = claim.relation, claim.expected
    if relation == "truthy":
        return bool(value.value) if value.op == "lit" else True
    if relation == "instance":
        return True if value != NULL and (is_constant(value) or value.op in ("list", "dict")) else None
    if expected is None:
        return None
    if relation == "equals":
        if claim.tolerance and value.text and expected.text:
            return value.text.lower() == expected.text.lower()
        if _fits(value, expected):
            return True
        return False if (is_constant(value) and is_constant(expected)) or expected == NULL else None
    if relation == "among":
        return any(_fits(value, option) for option in expected.args)
    if relation == "same_members":
        return set(value.args) == set(expected.args) if value.op == "list" else value == expected
    if relation == "includes":
        return _fits(value, expected, partly=True)
    if relation == "contains" and value.op in ("list", "dict"):
        return expected in value.args or expected.text in value.entries or _fits(value, expected, True)
    if relation == "contains":
        return text_within(value, expected) or (False if value.op == "lit" else None)
    if relation in ("starts", "ends") and value.text is not None and expected.text is not None:
        return (
            value.text.startswith(expected.text)
            if relation == "starts"
            else value.text.endswith(expected.text)
        )
    if value == expected and value not in (TRUE, FALSE):
        return {"near": True, "at_least": True, "at_most": True, "above": False, "below": False}.get(relation)
    if value.number is None or expected.number is None:
        return None
    gap = value.number - expected.number
    near = abs(gap) <= tolerance_size(claim.tolerance)
    return {"above": gap > 0, "at_least": gap >= 0, "below": gap < 0, "at_most": gap <= 0, "near": near}.get(
        relation
    )
