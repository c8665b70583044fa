"""Decides whether a new claim replaces an old one, and what was lost.

`RULES`, at the end, gives the order: the first rule that applies decides. Each rule is given the similarity
of the two targets.
"""

from dataclasses import replace

from ..changes import Kind
from ..model.claims import MIRRORED, Claim, canonical
from ..model.quantifiers import EACH, SOME, substitute
from ..model.terms import Term, lit, split_words
from ..model.vocabulary import spellings
from . import ranks
from .built_values import built_on_the_left, operand_changed
from .conversions import conversion_changed, filter_added, status_or_ok
from .covered_by import asks_for_key, covers
from .elements import match_elements
from .helpers import handed_to_helper
from .implies import is_tautology, only_asks_existence
from .mock_calls import signature_changed, verification_follows_signature
from .restatements import (
    accessor_renamed,
    computed_by_test,
    elements_as_text,
    function_replaced,
    member_renamed,
    part_became_whole,
    sample_renamed,
    size_became_elements,
    sought_in_more,
    status_renamed,
    stream_changed,
)
from .rewordings import (
    change_restated,
    flag_renamed,
    one_side_kept,
    other_member,
    text_became_element,
)
from .rules import UNRELATED, ClaimMatch, Rule, apply_rules, changed, weaker
from .same_subject import match_same_subject
from .subjects import accessor, is_element, is_part_of, reads_other_attribute, similarity_of

_GETTER = {"get", "is"}


def match_claims(old: Claim, new: Claim) -> ClaimMatch | None:
    """Return how the new claim replaces the old one; None if it does not."""
    return apply_rules(RULES, old, new, similarity_of(old.target, new.target))


def _alternative_added(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a single claim that is now one of several alternatives."""
    if old.alternatives or not new.alternatives:
        return None
    best = max(match.rank if (match := match_claims(old, option)) else 0 for option in new.alternatives)
    return weaker(best, "An alternative now satisfies the check too.") if best else UNRELATED


def _alternatives_edited(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a claim that had alternatives, by comparing each new one with each old one."""
    if not old.alternatives:
        return None
    options = new.alternatives or (new,)
    matches = [[match_claims(earlier, option) for earlier in old.alternatives] for option in options]
    if not any(match for row in matches for match in row):
        return UNRELATED
    if len(options) > len(old.alternatives):
        return weaker(ranks.KNOWN_REWRITE, "An alternative was added.")
    if all(any(match and not match.kind for match in row) for row in matches):
        return ClaimMatch(ranks.KNOWN_REWRITE)
    in_place = [row[at] for at, row in enumerate(matches)] if len(options) == len(old.alternatives) else []
    if in_place and all(match and match.kind in (None, Kind.ASSERTION_WEAKENED) for match in in_place):
        return weaker(ranks.KNOWN_REWRITE, "An alternative accepts more than it did.")
    return changed(ranks.SHARED_CONTENT, "The check accepts other alternatives.")


def _cannot_fail(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a new claim that always holds, such as `len(x) >= 0`."""
    if is_tautology(new):
        return weaker(ranks.SIMILARITY_ALONE + similarity, "The check can no longer fail.")
    return None


def _compared_with_itself(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `x == 5` that became `x == x`."""
    if not (old.expected and new.expected) or new.relation != old.relation or new.negated:
        return None
    is_circular = canonical(new.expected) == new.subject and old.subject not in map(
        canonical, old.expected.walk()
    )
    if is_circular and similarity >= ranks.SIMILAR:
        return weaker(ranks.SIMILARITY_ALONE + similarity, "The value is compared with itself.")
    return None


def _element_relocated(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match two claims on elements with different locators, by the rules of `elements.py`."""
    if is_element(old) and is_element(new) and old.target != new.target:
        return match_elements(old, new, similarity) or UNRELATED
    return None


def _same_target(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match two claims on one target, by the rules of `same_subject.py`."""
    if old.target == new.target:
        return match_same_subject(old, new, ranks.SAME_TARGET) or UNRELATED
    return None


def _each_became_some(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a claim on each element of a collection that is now made on some element."""
    if new.subject != old.subject == substitute(new.subject, SOME, EACH):
        return weaker(ranks.KNOWN_REWRITE, "One element now suffices where all were checked.")
    return None


def _fallback_added(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `x == 5` that became `(x ?? 5) == 5`."""
    if new.subject.op in ("??", "or") and new.subject.args[:2] == (old.subject, new.expected):
        return weaker(ranks.KNOWN_REWRITE, "A missing value now passes too.")
    return None


def _sought_in_more(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `"a" in out` that became `"a" in out + err`."""
    if old.relation != "contains" or old.negated or old.requirement != new.requirement:
        return None
    joined = _joined(new.subject)
    if old.subject in joined and sum(part.op != "lit" for part in joined) > 1:
        return weaker(ranks.WRAPPED_TARGET, "The text may now stand in other output too.")
    return None


def _joined(text: Term) -> list[Term]:
    if text.op not in ("+", "template"):
        return [canonical(text)]
    return [part for each in text.args for part in _joined(each)]


def _each_became_first(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a claim on each element of a collection that is now made on the first."""
    if old.subject == substitute(new.subject, lit(0), EACH) != new.subject:
        return weaker(ranks.KNOWN_REWRITE, "Only the first element is still checked.")
    return None


def _part_of_call(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a claim on a mock's calls that now reads a part of the recorded arguments."""
    on_arguments = set(spellings("recorded_arguments")) & {link.label for link in new.subject.chain()}
    if old.aspect == "calls" and on_arguments and is_part_of(new.subject, old.target):
        return weaker(ranks.PART_OF_REQUIREMENT, "Only a part of the call is still checked.")
    return None


def _key_without_value(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `x["a"] == 5` that became `"a" in x`."""
    if asks_for_key(new, old):
        return weaker(ranks.SAME_REQUIREMENT, "Only the presence of the key is still checked.")
    return None


def _key_in_one_version(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `"a" not in x` that became `x["a"] == 5`, or the reverse."""
    for absence, value in ((old, new), (new, old)):
        if absence.negated and asks_for_key(replace(absence, negated=False), value):
            return changed(ranks.SHARED_CONTENT, "The key is expected in only one of the versions.")
    return None


def _all_became_any(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `all` that became `any`, or `every` that became `some`, whatever their arguments."""
    if (old.subject.label, new.subject.label) in (("all", "any"), ("every", "some")) and not old.negated:
        return weaker(ranks.SAME_REQUIREMENT + similarity, "One element now suffices where all were checked.")
    return None


def _covered_by_new(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a new claim that covers the old one, as `x == {"a": 5}` does `x["a"] == 5`."""
    return ClaimMatch(ranks.COVERED) if covers(new, old) else None


def _part_of_value(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a comparison of a whole value that became a claim on one of its parts."""
    if (
        is_part_of(new.subject, old.subject)
        and old.relation in ("equals", "includes")
        and not is_element(old)
    ):
        # A number, a text or a named constant has no parts, so the value has taken another shape.
        is_plain = old.expected is not None and (
            _is_number_or_text(old.expected) or old.expected.label.isupper()
        )
        if is_plain and old.relation == "equals" and old.requirement == new.requirement and not old.negated:
            return changed(
                ranks.SAME_REQUIREMENT + ranks.EQUIVALENT,
                "The value is now expected in a member of the result.",
            )
        return weaker(ranks.SAME_REQUIREMENT, "Only a part of the value is still checked.")
    return None


def _is_number_or_text(value: Term) -> bool:
    is_computed = value.op in ("*", "/", "-", "**") or (
        value.op == "call" and value.path.startswith(spellings("arithmetic_prefixes"))
    )
    return is_computed or bool(value.text) or value.number is not None


def _sides_swapped(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `a == b` that became `b == a`. Only a bound can be turned round as well."""
    if old.expected and old.subject == new.expected and new.subject == old.expected:
        if new.relation in MIRRORED:
            turned = replace(new, subject=old.subject, relation=MIRRORED[new.relation], expected=new.subject)
            return match_same_subject(old, turned, ranks.COVERED)
        same_relation = (old.relation, old.negated) == (new.relation, new.negated)
        return ClaimMatch(ranks.COVERED) if same_relation else UNRELATED
    return None


def _existence_of_whole(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `x.a == 5` that became a claim that `x` exists."""
    if is_part_of(old.subject, new.subject) and only_asks_existence(new):
        return weaker(ranks.SAME_KIND, "Only the existence of the whole is still checked.")
    return None


def _same_requirement(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match two claims that ask the same of different targets."""
    if old.requirement != new.requirement or old.aspect != new.aspect:
        return None
    if reads_other_attribute(old, new):
        return match_same_subject(old, new, ranks.SAME_REQUIREMENT + similarity)
    was, now = accessor(old.target), accessor(new.target)
    if split_words(was) - _GETTER == split_words(now) - _GETTER or not (was and now):
        return ClaimMatch(ranks.SAME_REQUIREMENT + similarity)
    rank = ranks.SAME_SHAPE + similarity
    if old.target.receiver == new.target.receiver and old.target.op != "call":
        if (
            any(link.label in spellings("argument_tuples") for link in old.target.chain())
            and old.target.op == "index"
        ):
            return ClaimMatch(rank)  # The argument moved in a signature.
        if old.negated and only_asks_existence(old) and not split_words(was) & split_words(now):
            return UNRELATED  # That one member is there says nothing about another.
        return changed(rank, "The check reads another member.")
    distinctive = old.expected is not None and old.expected.value not in (0, 1)
    if distinctive or similarity >= ranks.SIMILAR:
        return ClaimMatch(rank)
    return function_replaced(old, new, similarity) or accessor_renamed(old, new) or UNRELATED


def _renamed_on_both_sides(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a claim that expects a value computed from its own target, which has been renamed."""
    if old.expected is None or old.expected == new.expected or old.aspect != new.aspect:
        return None
    renamed = replace(old, expected=substitute(old.expected, old.target, new.target))
    return ClaimMatch(ranks.SAME_SHAPE + similarity) if renamed.requirement == new.requirement else None


def _same_member(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match claims that read one member of different objects, or two variables with similar names."""
    member = accessor(old.target)
    if member == accessor(new.target) and (member or similarity >= ranks.SLIGHTLY_SIMILAR):
        return match_same_subject(old, new, ranks.SAME_SHAPE + similarity) or UNRELATED
    return None


def _same_expected_text(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match claims that expect one text of slightly similar targets."""
    same_text = old.expected and old.expected == new.expected and old.expected.text
    if same_text and similarity >= ranks.SLIGHTLY_SIMILAR:
        return match_same_subject(old, new, ranks.SIMILARITY_ALONE + similarity) or UNRELATED
    return None


def _member_negated(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `no_cache` that became `cache`, or the reverse, with the opposite value."""
    was, now = (split_words(accessor(claim.target)) for claim in (old, new))
    if was & now and was ^ now in ({"no"}, {"not"}) and old.relation == new.relation:
        return changed(ranks.SAME_SHAPE + similarity, "The check reads the opposite member.")
    return None


def _error_or_result(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match any two claims of which one expects an error."""
    if old.relation == "raises" or (new.relation == "raises" and not new.negated):
        return changed(ranks.LAST_RESORT, "An error was expected in one version and a result in the other.")
    return None


RULES: tuple[Rule, ...] = (
    _alternative_added,
    _alternatives_edited,
    _cannot_fail,
    change_restated,
    _compared_with_itself,
    computed_by_test,
    operand_changed,
    built_on_the_left,
    conversion_changed,
    filter_added,
    status_renamed,
    status_or_ok,
    verification_follows_signature,
    signature_changed,
    _element_relocated,
    _same_target,
    _each_became_some,
    _fallback_added,
    _sought_in_more,
    _each_became_first,
    _part_of_call,
    _key_without_value,
    _key_in_one_version,
    _all_became_any,
    _covered_by_new,
    elements_as_text,
    size_became_elements,
    sought_in_more,
    _part_of_value,
    _sides_swapped,
    _existence_of_whole,
    part_became_whole,
    _member_negated,
    _same_requirement,
    _renamed_on_both_sides,
    _same_member,
    member_renamed,
    _same_expected_text,
    stream_changed,
    _error_or_result,
    sample_renamed,
    function_replaced,
    flag_renamed,
    one_side_kept,
    text_became_element,
    other_member,
    handed_to_helper,
)
