"""A check or a test that is now written twice, once for each side of a condition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..changes import Kind
from ..model.suite import Role, StateCache, Step, Test
from ..model.terms import Term, negate
from .conditions import StepFinding, findings_of_check, new_skip
from .match_claims import match_claims


def findings_across_branches(old: Step, new: Step, steps: Sequence[Step]) -> Iterator[StepFinding]:
    """Yield the findings on a check. A new condition bypasses nothing if its other side checks as much."""
    counterparts = [
        (match, other)
        for other in _on_other_side(new, new.guards - old.guards, steps)
        if old.claim and other.claim and (match := match_claims(old.claim, other.claim))
        if match.kind in (None, Kind.EXPECTED_VALUE_CHANGED)
    ]
    if counterparts:
        match, other = max(counterparts, key=lambda each: (each[0].kind is None, each[0].rank))
        if match.kind:
            yield StepFinding(match.kind, old, other, match.reason)
        new = replace(new, guards=new.guards & old.guards)
    yield from findings_of_check(old, new)


def _on_other_side(check: Step, added: frozenset[Term], steps: Sequence[Step]) -> Iterator[Step]:
    """Yield the checks on the same subject that run when the one added guard does not hold."""
    if len(added) != 1 or check.claim is None:
        return
    condition, subject = next(iter(added)).args[0], check.claim.subject
    if not set(condition.walk()).isdisjoint(subject.chain()):
        return  # A condition on the checked value chooses the branch that passes.
    for other in steps:
        if other.claim and other.claim.subject == subject and not (other.swallowed or other.incidental):
            own = other.guards - (check.guards - added)
            if len(own) == 1 and _are_opposite(condition, next(iter(own)).args[0]):
                yield other


def split_by_condition(old: Test, new: Test, added: Sequence[Test]) -> list[Test]:
    """Return a newly skipped test and the added one that runs in its place, without their skips."""
    skip = new_skip(old, new) if added and old.state != new.state else None
    if skip is None or skip.guards:
        return []
    for other in added:
        if (other.site.file, other.name) == (new.site.file, new.name):
            for opposite in other.having(Role.SKIP):
                if not opposite.guards and _are_opposite(skip.term, opposite.term):
                    return [_without(new, skip), _without(other, opposite)]
    return []


def _are_opposite(one: Term, other: Term) -> bool:
    return one == negate(other) or other == negate(one)


def _without(test: Test, skip: Step) -> Test:
    return replace(test, steps=[step for step in test.steps if step is not skip], cache=StateCache())
