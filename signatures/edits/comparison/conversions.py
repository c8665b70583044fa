"""Rules of `match_claims` for a subject that is converted, filtered or summarised in another way."""

from dataclasses import replace

from ..model.claims import Claim, canonical
from ..model.quantifiers import EACH, filters
from ..model.terms import Term, lit, node
from ..model.vocabulary import name_key, spellings, table
from . import ranks
from .implies import implies
from .rules import ClaimMatch, weaker
from .same_subject import match_same_subject
from .subjects import accessor, asks_absence, similarity_of


def _unconverted(subject: Term) -> tuple[Term, frozenset[str]]:
    """Return the value before conversions such as `sorted` or `lower`, and what they ignore."""
    ignored = (
        table("matchers", "lossy_conversions").get(name_key(subject.label)) if subject.op == "call" else None
    )
    is_function = subject.receiver is None or subject.receiver.label in spellings("function_namespaces")
    is_function |= subject.label == "join" and subject.receiver is not None and subject.receiver.op == "lit"
    inner = subject.arguments[0] if is_function and subject.arguments else subject.receiver
    if not ignored or inner is None:
        return subject, frozenset()
    if inner.op == "list" and len(inner.args) == 1 and inner.args[0].op == "spread":
        inner = inner.args[0].args[0]
    base, more = _unconverted(canonical(inner))
    return base, more | {ignored}


def conversion_changed(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a subject that gained or lost a conversion such as `sorted` or `lower`."""
    (was, had), (now, has) = _unconverted(old.subject), _unconverted(new.subject)
    if (
        had == has
        or accessor(was) != accessor(now)
        or (was != now and similarity_of(was, now) < ranks.SLIGHTLY_SIMILAR)
    ):
        return None
    before, after = (_as_converted(claim, was, had | has) for claim in (old, new))
    is_exact = new.relation in ("equals", "among") or "Order" not in has - had
    if has > had and is_exact and not new.negated and implies(before, after):
        return weaker(ranks.WRAPPED_TARGET, f"{min(has - had)} no longer matters.")
    return match_same_subject(before, after, ranks.SAME_REQUIREMENT + similarity_of(was, now) / 2)


def _as_converted(claim: Claim, subject: Term, ignored: frozenset[str]) -> Claim:
    expected = _unconverted(claim.expected)[0] if claim.expected else None
    if expected and expected.text and "Letter case" in ignored:
        expected = lit(expected.text.lower())
    if expected and expected.op == "list" and "Order" in ignored:
        expected = node("list", *sorted(expected.args, key=lambda item: item.key))
    return replace(claim, subject=subject, expected=expected)


def filter_added(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a new filter on the elements, where each of them could fail the check."""
    on_each = all(claim.target.op == "index" and claim.target.args[1] == EACH for claim in (old, new))
    (was, had), (now, has) = (filters(c.target.args[0] if on_each else c.target) for c in (old, new))
    limits = old.relation in ("at_most", "below") or (asks_absence(old) and asks_absence(new))
    if has > had and was == now and (on_each or limits) and implies(old, new):
        return weaker(ranks.WRAPPED_TARGET, "A filter keeps more of the elements from the check.")
    return None


def status_or_ok(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match an exact status in the two hundreds that became `response.ok`, or the reverse."""
    for exact, loose in ((old, new), (new, old)):
        status = exact.expected.number if exact.expected and exact.relation == "equals" else None
        on_status = name_key(exact.subject.label) in ("status", "statuscode") and 200 <= (status or 0) < 300
        if (
            on_status
            and loose.subject.label in spellings("success_flags")
            and not (exact.negated or loose.negated)
        ):
            return (
                weaker(ranks.KNOWN_REWRITE, "Any successful status now passes.")
                if exact is old
                else ClaimMatch(ranks.KNOWN_REWRITE)
            )
    return None
