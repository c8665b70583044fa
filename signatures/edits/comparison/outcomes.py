"""Recognises a test whose outcome has changed in kind: an error for a result, or a promise for a callback."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ..model.claims import Claim, from_condition
from ..model.suite import Role, Step
from ..model.terms import FALSE, NULL, TRUE, Term, lit, name
from ..model.vocabulary import spellings
from .subjects import accessor, is_part_of

_CALLBACK_ERROR = name("argument0")
_ONE_VARIABLE = re.compile(r"^[\w.]+\(\w+[,)]")


def are_opposed(old: Claim, new: Claim) -> bool:
    """Whether just one claim expects an error, or one says yes and the other no about one member."""
    if expects_error(old) != expects_error(new):
        return True
    if (accessor(old.target), old.aspect) != (accessor(new.target), new.aspect):
        return False
    if (old.relation, old.expected) == (new.relation, new.expected):
        return old.negated != new.negated
    return _says_no(old) != _says_no(new)


def expects_error(claim: Claim) -> bool:
    if claim.alternatives:
        return all(map(expects_error, claim.alternatives))
    if claim.aspect == "error":
        return not _expects_null(claim) and (claim.expected == NULL or not claim.negated)
    return claim.relation == "raises" and not claim.negated


def is_error_guard(step: Step) -> bool:
    """Whether a check only says that a call returned no error."""
    return step.claim is not None and step.claim.aspect == "error" and _expects_null(step.claim)


def went_with_its_step(lost: Step, before: Sequence[Step], after: Sequence[Step]) -> bool:
    """Whether a check guarded a call that is gone, or that no longer returns an error.

    A test's last check is no guard: with it goes what the test was for.
    """
    if lost.claim is None or not is_error_guard(lost):
        return False
    label = lost.claim.target.label
    had, has = (
        [s for s in steps if s.role is Role.ACTION and s.term.label == label] for steps in (before, after)
    )
    if lost.claim.target.op == "call" and not had:
        return False  # The call was made for the check alone.
    if sum(step.ignores_error for step in has) > sum(step.ignores_error for step in had):
        return False
    checks = [step for step in before if step.role is Role.CHECK and not step.incidental]
    return bool(checks) and (len(has) >= len(had) > 0 or not (lost.tests_its_call or lost is checks[-1]))


def is_still_called(lost: Step, after: Sequence[Step]) -> bool:
    """Whether a check only said that a call raises nothing, and an error from it still fails the test."""
    if lost.claim is None or lost.claim.requirement != Claim(NULL, "raises", negated=True).requirement:
        return False
    if lost.term == lost.claim.subject or any(step.claim and expects_error(step.claim) for step in after):
        return False
    return any(lost.term in step.term.walk() for step in after if not (step.swallowed or step.guards))


def is_read_later(lost: Step, after: Sequence[Step]) -> bool:
    """Whether a check only said that a value is not null, and one that reads a member of it remains."""
    claim = lost.claim
    if claim is None or claim.aspect or claim.requirement != Claim(NULL, "equals", NULL, True).requirement:
        return False
    # What is not held in a variable may be another value after an action.
    is_variable = _ONE_VARIABLE.search(lost.site.text) is not None
    return any(
        is_part_of(step.claim.subject, claim.subject)
        for step in after
        if step.claim and step.fails_on_null and not (step.claim.alternatives or step.swallowed)
        if step.guards <= lost.guards and (is_variable or step.actions_before <= lost.actions_before)
    )


def _says_no(claim: Claim) -> bool:
    if claim.relation == "equals" and claim.expected in (NULL, FALSE, lit(0), lit("")):
        return not claim.negated
    return claim.negated and (claim.relation == "truthy" or claim.expected == TRUE)


def is_other_outcome(old: Claim, new: Claim) -> bool:
    """Whether an error is expected in just one version, or nothing is where something was."""
    return expects_error(old) != expects_error(new) or (_expects_null(new) and not _says_no(old))


def _expects_null(claim: Claim) -> bool:
    return claim.relation == "equals" and claim.expected == NULL and not claim.negated


def went_with_outcome(lost: Claim, old: Claim, new: Claim) -> bool:
    """Whether a claim read the error or the result that is gone, now that `old` has become `new`."""
    if old.aspect == "error":
        return lost.subject == old.subject if expects_error(old) else old.target in lost.subject.walk()
    if expects_error(old):
        return lost.subject.path.startswith("raised.")
    if not expects_error(new):
        return old.subject == new.subject and is_part_of(lost.subject, new.subject)
    result = next((link for link in old.target.chain() if link.op == "call"), None)
    return result is not None and result in lost.target.chain()


def only_printed(before: Sequence[Step], after: Sequence[Step]) -> Iterator[Step]:
    """Yield the old steps that threw on a condition which now only leads to a printed message."""
    had, has = (
        {
            claim
            for step in steps
            if step.role is Role.ACTION and step.term.label in spellings("printers")
            for guard in step.guards
            for claim in from_condition(guard.args[0], negated=True)
        }
        for steps in (before, after)
    )
    if printed := has - had:
        printed -= {step.claim for step in after if step.claim}
        yield from (step for step in before if step.incidental and step.claim in printed)


def flipped_result(lost: Claim, before: Sequence[Step], after: Sequence[Step]) -> Step | None:
    """Return the new check by which a call that a claim read must now fail, where it had to succeed.

    Or the reverse. Either check may be a side effect of using the result.
    """
    had, has = (
        {s.claim: s for s in steps if s.claim and s.claim.aspect == "error" and not s.claim.alternatives}
        for steps in (before, after)
    )
    for was in had if had and has else ():
        if was not in has and was.target in lost.subject.walk():
            for now, step in has.items():
                is_same_call = now.target.label == was.target.label
                if now not in had and is_same_call and expects_error(now) != expects_error(was):
                    return step
    return None


def is_awaited_instead(lost: Claim, before: Sequence[Step], after: Sequence[Step]) -> bool:
    """Whether a claim said that a callback got no error, and an `await`, which throws, has replaced it.

    For each such claim that is gone, a callback must be gone too, and a call without one must have come.
    """
    if not _expects_no_callback_error(lost):
        return False
    had, has = (
        sum(_expects_no_callback_error(s.claim) for s in steps if s.claim) for steps in (before, after)
    )
    was, now = ([step.term for step in steps if step.role is Role.ACTION] for steps in (before, after))
    with_callback, still = (Counter(t.label for t in terms if _takes_callback(t)) for terms in (was, now))
    added = [term for term in (Counter(now) - Counter(was)).elements() if not _takes_callback(term)]
    return had - has <= min((with_callback - still).total(), len(added))


def _expects_no_callback_error(claim: Claim) -> bool:
    return claim.subject == _CALLBACK_ERROR and (_says_no(claim) or claim.relation == "iferror")


def _takes_callback(action: Term) -> bool:
    return any(given.op == "func" for given in action.arguments[-1:])
