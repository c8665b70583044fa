"""Decides what was lost between two claims that are taken to be about one subject.

`RULES`, below the rules themselves, gives the order: the first rule that applies decides. Each rule is given
the rank that the similarity of the subjects has earned, and adjusts it.
"""

from dataclasses import replace

from ..model.claims import Claim, is_constant
from ..model.terms import FALSE, NULL, TRUE, VARIANT, Term, lit, words
from ..model.vocabulary import spellings
from . import ranks
from .bounds import tolerance_within
from .built_values import has_other_literals
from .covered_by import covers
from .implies import implies, rejects, strength
from .outcomes import expects_error
from .reasons import why_changed, why_weaker
from .rules import UNRELATED, ClaimMatch, Rule, apply_rules, changed, weaker
from .subjects import accessor, asks_absence, asks_presence, is_element, reads_other_attribute, similarity_of


def match_same_subject(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Return how the new claim replaces the old one on the same subject; None if it does not."""
    return apply_rules(RULES, old, new, rank)


def _other_attribute(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match claims that read different attributes or styles of the target."""
    if reads_other_attribute(old, new):
        return changed(rank + ranks.OTHER_QUESTION, "The check reads another attribute.")
    return None


def _other_matcher_variant(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match near synonyms: `toBeNull` and `toBeUndefined`, or `toStrictEqual` that became `toEqual`."""
    if old.requirement != new.requirement or not old.expected:
        return None
    was, now = old.matcher_variant, new.matcher_variant
    if {was, now} == {"null", "undefined"}:
        return changed(
            rank, f"The {'excluded' if old.negated else 'expected'} value changed from {was} to {now}."
        )
    if (was, now) == ("all_keys", "some_keys") and not old.negated:
        return weaker(rank, "Other keys are now allowed.")
    if was == "identity" != now and not old.negated:
        return weaker(rank, "An equal value now suffices where it had to be the same object.")
    if was == "exact_type" != now and not old.negated:
        return weaker(rank, "A subclass now passes too.")
    if (was, now) == ("later_in_order", "in_any_order"):
        return weaker(rank, "The calls may now come in any order.")
    if (was, now) == ("later_in_order", "first_in_order"):
        return changed(rank, "The calls are expected in another order.")
    # No other value is coerced to a word.
    coerces = (was, now) == ("uncoerced", "coercing") and not any(map(str.isalpha, old.expected.text or ""))
    if not old.negated and (coerces or (was == "strict" != now and old.expected.op == "dict")):
        return weaker(rank, "Strict equality became loose equality.")
    return None


def _size_became_content(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match `len(x) == 2` that became `x == [a, b]`."""
    if old.aspect != "size" or new.aspect:
        return None
    on_new_subject = replace(old, subject=Term("aspect", "size", (new.subject,)))
    if covers(new, on_new_subject):
        return ClaimMatch(rank + ranks.IMPLIES_OLD)
    is_computed = new.expected is not None and not is_constant(new.expected) and new.expected.op != "list"
    if is_computed and old.relation == new.relation == "equals" and not (new.negated or is_element(old)):
        return changed(rank + ranks.OTHER_ASPECT, "The whole value is compared where its size was.")
    return None


def _at_least_as_strict(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match a new claim that implies the old one."""
    return ClaimMatch(rank + ranks.IMPLIES_OLD) if implies(new, old) else None


def _parameter_dropped(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match a claim on a call's arguments that names fewer only because the call has fewer."""
    dropped = old.argument_count - new.argument_count
    if dropped <= 0 or not (old.expected and new.expected) or old.aspect != new.aspect:
        return None
    is_rest = len(old.expected.args) - len(new.expected.args) <= dropped and implies(old, new)
    return ClaimMatch(rank + ranks.EQUIVALENT) if is_rest else None


def _result_checked(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match a call that had only to raise nothing, and whose result is now checked."""
    if old.relation == "raises" != new.relation and old.negated and old.expected is None:
        return ClaimMatch(rank) if new.aspect != "error" else None
    return None


def _presence_restated(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match an element's absence that is asked in another way, or its presence that a new claim needs."""
    if not (is_element(old) and asks_presence(old)) or new.alternatives:
        return None
    if asks_absence(old) and asks_presence(new) and asks_absence(new):
        if new.relation == "visible" != old.relation:
            return weaker(rank, "The element may now be there, as long as it is hidden.")
        return ClaimMatch(rank + ranks.EQUIVALENT)
    if not asks_absence(old) and not new.negated and new.aspect and not asks_absence(new):
        return ClaimMatch(rank)
    return None


def _strictly_looser(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match a new claim that the old one implies."""
    if implies(old, new):
        reason = why_weaker(old, new, "The check accepts all that it did, and more.")
        return weaker(rank + ranks.IMPLIED_BY_OLD, reason)
    return None


def _same_value_of_other_aspect(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match one value that is expected of another aspect, such as an input's value in place of its text."""
    same_value = old.expected is not None and old.expected == new.expected
    if old.aspect == new.aspect or not same_value or old.relation != new.relation:
        return None
    if old.negated != new.negated or not (_reads_content(old) and _reads_content(new)):
        return changed(rank + ranks.OTHER_ASPECT, "The value is now expected of something else.")
    if not tolerance_within(new.tolerance, old.tolerance):
        return weaker(rank + ranks.OTHER_ASPECT, why_weaker(old, new, "The tolerance grew."))
    return ClaimMatch(rank + ranks.OTHER_ASPECT)


def _reads_content(claim: Claim) -> bool:
    return claim.aspect in ("", "text", "value") or claim.subject.args[1:] == (lit("value"),)


def _empty_in_one_version(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match `x == [1]` that became `x == []`, or the reverse."""
    emptied = any(claim.aspect == "size" and claim.expected == lit(0) for claim in (old, new))
    is_exact = old.relation == "equals" and (new.relation == "equals" or new.matcher_variant == "not_empty")
    if emptied and is_exact and "" in (old.aspect, new.aspect):
        return changed(rank + ranks.OTHER_ASPECT, "An empty value is expected in only one of the versions.")
    return None


def _other_variant(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match a value that must now be another variant, or an error, however little else is asked of it."""
    if old.negated or old.relation not in ("equals", "includes"):
        return None
    if new.aspect == "error" != old.aspect and expects_error(new):
        return changed(rank + ranks.OTHER_ASPECT, "An error is now expected in place of the value.")
    was, now = (claim.expected.entries.get(VARIANT) if claim.expected else None for claim in (old, new))
    if not now or was == now or old.aspect != new.aspect:
        return None
    if new.negated:
        return weaker(rank + ranks.IMPLIED_BY_OLD, f"Any variant but {now.value} is now accepted.")
    return changed(rank + ranks.NO_IMPLICATION, f"The variant {now.value} is now expected.")


def _vaguer_aspect(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match a claim that gave way to a weaker one on another aspect, such as the size."""
    if old.aspect in (new.aspect, "url", "title") or new.negated:
        return None
    if strength(new) < strength(old) or (new.aspect == "size" and old.relation == "equals"):
        return weaker(rank + ranks.OTHER_QUESTION, "The new check says less about the same subject.")
    return None


def _other_aspect(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match presence that became absence, or the reverse. Other claims on two aspects are unrelated."""
    if old.aspect == new.aspect:
        return None
    if asks_presence(old) and asks_presence(new):
        return changed(rank + ranks.OTHER_ASPECT, "The opposite state is expected.")
    return UNRELATED


def _unrelated_exclusion(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Rule out `"a" in x` and `"b" not in x`, where the two texts share no word."""
    opposed = old.relation == new.relation == "contains" and old.negated != new.negated
    return UNRELATED if opposed and not _share_words(old, new) else None


def _unrelated_state(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Rule out different states of an element, since one says nothing about another."""
    is_state = old.relation in ("enabled", "checked", "focused", "editable")
    return UNRELATED if is_state and new.relation != old.relation else None


def _opposite_state(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match a yes or a no that the new claim refuses, as when no call was expected and now some call is."""
    state = old.expected if old.relation == "equals" and not old.negated else None
    if state in (NULL, TRUE, FALSE, lit(0)) and state and new.relation != "equals" and rejects(new, state):
        return changed(rank + ranks.NO_IMPLICATION, "The opposite is expected.")
    return None


def _other_choices(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match `x == 403` that became `x in (301, 302)`, which refuses the old value."""
    value = old.expected if old.relation == "equals" and not old.negated else None
    options = new.expected.args if new.relation == "among" and new.expected else ()
    if value and value.op in ("lit", "dict") and any(map(is_constant, options)) and rejects(new, value):
        return changed(rank + ranks.NO_IMPLICATION, why_changed(old, new))
    return None


def _weaker_relation(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match a relation of less strength, where neither claim implies the other."""
    if _differ_only_in_negation(old, new) or (old.negated and not new.negated):
        return None
    if strength(new) < strength(old):
        reason = why_weaker(old, new, "A looser kind of check took its place.")
        return weaker(rank + ranks.NO_IMPLICATION, reason)
    return None


def _same_value_other_tolerance(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match one expected value, however it is obtained, and compare the tolerances."""
    if (old.relation, old.negated) != (new.relation, new.negated) or not _same_value(
        old.expected, new.expected
    ):
        return None
    if tolerance_within(new.tolerance, old.tolerance):
        return ClaimMatch(rank)
    if tolerance_within(old.tolerance, new.tolerance):
        return weaker(rank, why_weaker(old, new, "The tolerance grew."))
    return None


def _fields_dropped(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match a partial comparison of a structure that now names fewer fields."""
    if old.relation == new.relation and not old.negated and (lost := _trimmed_fields(old, new)):
        return weaker(rank, f"These fields are no longer checked: {', '.join(lost)}.")
    return None


def _other_expectation(old: Claim, new: Claim, rank: float) -> ClaimMatch | None:
    """Match whatever is left, as a change of the expected value."""
    similarity = similarity_of(old.expected, new.expected) if old.expected and new.expected else 0
    return changed(rank + ranks.NO_IMPLICATION + ranks.SIMILAR_VALUE * similarity, why_changed(old, new))


RULES: tuple[Rule, ...] = (
    _other_attribute,
    _other_matcher_variant,
    _size_became_content,
    _at_least_as_strict,
    _parameter_dropped,
    _result_checked,
    _presence_restated,
    _strictly_looser,
    _same_value_of_other_aspect,
    _empty_in_one_version,
    _other_variant,
    _vaguer_aspect,
    _other_aspect,
    _unrelated_exclusion,
    _unrelated_state,
    _opposite_state,
    _other_choices,
    _weaker_relation,
    _same_value_other_tolerance,
    _fields_dropped,
    _other_expectation,
)


def _differ_only_in_negation(old: Claim, new: Claim) -> bool:
    return (old.relation, old.expected, old.tolerance) == (new.relation, new.expected, new.tolerance)


def _share_words(old: Claim, new: Claim) -> bool:
    return bool(old.expected and new.expected and words(old.expected) & words(new.expected))


def _same_value(old: Term | None, new: Term | None) -> bool:
    """Whether two terms are equal, or are one computed value that setup code now obtains in another way."""
    if old is None or new is None or old == new:
        return old == new
    if new.op == "index" and new.args[0] == old and not is_constant(old):
        return True
    if is_constant(old) or is_constant(new) or old.op != new.op or old.op == "name":
        return False
    if old.op in ("list", "dict", "pair", "template"):
        return len(old.args) == len(new.args) and all(map(_same_value, old.args, new.args))
    if old.op == "call" and has_other_literals(old, new):
        return False
    return accessor(old) == accessor(new) != ""


def _trimmed_fields(old: Claim, new: Claim) -> list[str]:
    """The fields that left a partial match, unless as many came in their place."""
    had, has = (_fields(claim) for claim in (old, new))
    return sorted(had - has)[:8] if len(had - has) > len(has - had) else []


def _fields(claim: Claim) -> set[str]:
    if claim.expected is None:
        return set()
    partial = [part for part in claim.expected.walk() if part.label in spellings("partial_objects")]
    roots = [claim.expected] if claim.relation == "includes" else partial
    if claim.argument_count:
        roots = [each for each in claim.expected.args if each.op in ("dict", "list")]
    return {key for root in roots for part in root.walk() for key in part.entries}
