"""Rules of `match_claims` for the calls that a mock expects, when the method's signature changes."""

from collections import Counter

from ..model.claims import Claim
from ..model.terms import NULL, Term, split_words
from ..model.vocabulary import spellings
from . import ranks
from .rules import ClaimMatch, changed, weaker


def verification_follows_signature(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a verification that the compiler made follow its method: more arguments, or a longer name."""
    if old.matcher_variant != new.matcher_variant or not old.matcher_variant.endswith("_order"):
        return None
    if (old.relation, old.negated) != (new.relation, new.negated) or not (old.expected and new.expected):
        return None
    if old.target.receiver != new.target.receiver:
        return None
    fewer, more = sorted((split_words(claim.target.label) for claim in (old, new)), key=len)
    if not fewer <= more or not (more - fewer).isdisjoint(("no", "not")):
        return None
    rest = iter(new.expected.args)
    keeps_all = old.relation == "called_with" and all(each in rest for each in old.expected.args)
    # A call that must not be made is allowed again by each further argument that is named.
    if keeps_all and old.negated:
        keeps_all = _required(old.expected) == _required(new.expected)
    if not (keeps_all or old.expected == new.expected):
        return None
    return ClaimMatch(ranks.SAME_TARGET if fewer == more else ranks.SAME_SHAPE + similarity)


def signature_changed(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match the arguments of a method of one mock that has another name, or takes more of them."""
    if not (old.relation == new.relation == "called_with" and old.expected and new.expected):
        return None
    if old.negated != new.negated:
        return None
    had, has = _required(old.expected), _required(new.expected)
    if old.target != new.target:
        is_sibling = old.target.op == new.target.op == "attr" and old.target.receiver == new.target.receiver
        if is_sibling and (had & has or not had) and old.expected != new.expected:
            return changed(ranks.SAME_SHAPE + similarity, "Another method of the mock is expected.")
        return None
    if len(new.expected.args) > len(old.expected.args) and not old.negated and has < had:
        return weaker(ranks.SAME_TARGET, "Any value now passes for an argument that was checked.")
    return None


def _required(arguments: Term) -> Counter[Term]:
    return Counter(
        each for each in arguments.args if each != NULL and each.label not in spellings("wildcards")
    )
