"""Checks that moved into, or out of, a helper whose code is not at hand."""

import re
from collections.abc import Sequence

from ..model.claims import Claim, canonical, is_constant
from ..model.suite import Step
from ..model.terms import Term, words
from . import ranks
from .rules import ClaimMatch, changed
from .subjects import sought_text

_VARIABLE = re.compile(r'(?<![\w."])(?!(?:true|false|null|nil|this)\b)[a-z]\w+(?=[.,)\[]| =)')


def handed_to_helper(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a check whose place an unread helper took, given its values or named for its subject."""
    if old.is_unread == new.is_unread:
        return None
    plain, helper = (new, old) if old.is_unread else (old, new)
    given = set(helper.expected.walk()) if helper.expected and helper.expected.op == "list" else set()
    text = plain.expected if plain.expected and plain.expected.text else sought_text(plain.target)
    is_named = not given and helper.subject.op == "name" and words(helper.subject) & words(plain.target)
    if text in given or {plain.subject, plain.expected} <= given or is_named:
        return changed(ranks.LAST_RESORT, "One version leaves the check to code that is not at hand.")
    return None


def moved_to_or_from_helper(
    lost: Step, unpaired: Sequence[Step], before: Sequence[Step], after: Sequence[Step]
) -> Step | None:
    """Return the new step that may make a lost check, where either is a helper that cannot be read."""
    for new in unpaired:
        if _may_check(new, lost) or _may_check(lost, new):
            return new
    # The value may be obtained in another way, and yet be in the same variable.
    read = set(_VARIABLE.findall(lost.site.text))
    for new in unpaired:
        if _calls_helper(new) and not _calls_helper(lost) and read & set(_VARIABLE.findall(new.site.text)):
            return new
    # The helper that made the check is still called, but is now defined elsewhere.
    still_read = {label for step in after for label in step.helpers}
    moved = set(lost.helpers) - still_read - {step.term.label for step in before} if lost.helpers else ()
    return next((new for new in after if new.term.label in moved and _is_function_call(new.term)), None)


def _is_function_call(term: Term) -> bool:
    """Whether the term calls a function, or a method of a class and not of an object."""
    owner = term.receiver
    return term.op == "call" and (owner is None or (owner.op == "name" and owner.label[:1].isupper()))


def _calls_helper(step: Step) -> bool:
    return step.claim is not None and step.claim.is_unread and step.term.op == "call"


def _may_check(helper: Step, check: Step) -> bool:
    """Whether the helper is given what the check reads, or is given nothing and so finds its own subject."""
    if not _calls_helper(helper):
        return False
    given = [each for each in helper.term.arguments if not is_constant(each)]
    read = {canonical(link) for each in (check.term, *check.term.arguments) for link in each.chain()}
    return not given or any(canonical(link) in read for each in given for link in each.chain())
