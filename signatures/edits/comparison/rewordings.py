"""Rules of `match_claims` for one expectation that another kind of check now states."""

from dataclasses import replace

from ..model.claims import Claim, canonical
from ..model.terms import Term, lit, split_words, words
from . import ranks
from .rules import ClaimMatch, changed
from .same_subject import match_same_subject
from .subjects import accessor, asks_absence, asks_presence, is_element, sought_text

_COMMON_VALUES = ("", "0", "1", "True", "False", "None")


def change_restated(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match "x changes by 1" and `x == before + 1`, or "x starts at 1" and `x == 1`, in either order."""
    for change, value in ((old, new), (new, old)):
        if change.aspect not in ("change", "start") or change.target != value.subject:
            continue
        amount = _difference(value) if change.aspect == "change" else value.expected
        if (change.relation, change.expected, change.negated) == (value.relation, amount, value.negated):
            return ClaimMatch(ranks.SAME_TARGET + ranks.IMPLIES_OLD)
    return None


def _difference(claim: Claim) -> Term | None:
    """Return by how much the expected value differs from the subject as it was noted earlier."""
    expected = claim.expected
    if expected is None or canonical(expected) == claim.subject:
        return expected and lit(0)
    if expected.op not in ("+", "-") or canonical(expected.args[0]) != claim.subject:
        return None
    amount = expected.args[1]
    return amount if expected.op == "+" else lit(-amount.number) if amount.number else None


def one_side_kept(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `x == null` that became `y == x`, as where the expected value is written on the other side."""
    if new.relation != "equals" or new.expected is None or canonical(new.expected) != old.subject:
        return None
    return match_same_subject(old, replace(new, subject=old.subject, expected=new.subject), ranks.SAME_SHAPE)


def text_became_element(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a text that was sought in a whole document, and by which an element must now be found."""
    if old.relation != "contains" or old.negated or is_element(old) or not is_element(new):
        return None
    if old.expected is None or not asks_presence(new) or asks_absence(new):
        return None
    in_selector = len(words(old.expected)) > 1 and words(old.expected) <= words(new.target)
    return ClaimMatch(ranks.SAME_SHAPE) if in_selector or sought_text(new.target) == old.expected else None


def other_member(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a comparison with another member, which keeps the value in another form or the name's words."""
    owner = old.subject.receiver
    if owner is None or owner != new.subject.receiver or (old.relation, new.relation) != ("equals", "equals"):
        return None
    was, now = (_only_literal(claim.expected) for claim in (old, new))
    fewer, more = sorted((split_words(accessor(claim.subject)) for claim in (old, new)), key=len)
    if (was == now and was not in _COMMON_VALUES) or (len(fewer) > 1 and fewer < more):
        return changed(ranks.SIMILARITY_ALONE, "The check reads another member.")
    return None


def flag_renamed(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `x.is_open == true` that became `x.open?`: a predicate, which gives only true or false."""
    was, now = accessor(old.subject), accessor(new.subject)
    if now != f"{was.removeprefix('is_')}?" or old.subject.receiver != new.subject.receiver:
        return None
    if (old.relation, old.expected, old.negated) != ("equals", lit(not new.negated), False):
        return None
    return ClaimMatch(ranks.KNOWN_REWRITE) if new.relation == "truthy" else None


def _only_literal(value: Term | None) -> str:
    literals = [part for part in value.walk() if part.op == "lit"] if value else []
    return str(literals[0].value) if len(literals) == 1 else ""
