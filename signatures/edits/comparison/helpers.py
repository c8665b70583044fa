"""Checks that moved into, or out of, a helper whose code is not at hand."""

import re
from collections.abc import Sequence

from ..model.claims import canonical, is_constant
from ..model.suite import Step
from ..model.terms import Term

_VARIABLE = re.compile(r'(?<![\w."])(?!(?:true|false|null|nil|this)\b)[a-z]\w+(?=[.,)\[]| =)')


def moved_to_or_from_helper(
    lost: Step, unpaired: Sequence[Step], before: Sequence[Step], after: Sequence[Step]
) -> Step | None:
    """Return the new step that may make a lost check, where either is a helper that cannot be read."""
    for new in unpaired:
        if (new.is_unread and _may_check(new.term, lost)) or (lost.is_unread and _may_check(lost.term, new)):
            return new
    # The value may be obtained in another way, and yet be in the same variable.
    read = set(_VARIABLE.findall(lost.site.text))
    for new in unpaired:
        if new.is_unread and not lost.is_unread and not read.isdisjoint(_VARIABLE.findall(new.site.text)):
            return new
    # The helper that made the check is still called, but is now defined elsewhere.
    still_read = {label for step in after for label in step.helpers}
    moved = set(lost.helpers) - still_read - {step.term.label for step in before} if lost.helpers else ()
    return next((new for new in after if new.term.label in moved and _is_function_call(new.term)), None)


def _is_function_call(term: Term) -> bool:
    """Whether the term calls a function, or a method of a class and not of an object."""
    owner = term.receiver
    return term.op == "call" and (owner is None or (owner.op == "name" and owner.label[:1].isupper()))


def _may_check(helper: Term, check: Step) -> bool:
    """Whether the helper is given what the check reads, or is given nothing and so finds its own subject."""
    given = [each for each in helper.arguments if not is_constant(each)]
    read = {canonical(link) for each in (check.term, *check.term.arguments) for link in each.chain()}
    return not given or any(canonical(link) in read for each in given for link in each.chain())
