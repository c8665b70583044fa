"""A check or a test that is now written twice, once for each side of a condition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..changes import Kind
from ..model.suite import ComparisonCache, Role, Step, Test
from ..model.terms import Term, negate
from .conditions import StepFinding, findings_of_check, new_skip
from .match_claims import match_claims


def findings_across_branches(old: Step, new: Step, steps: Sequence[Step]) -> Iterator[StepFinding]:
    """Yield the findings on a check. A new condition bypasses nothing if its other side checks as much."""
    added = new.guards - old.guards
    if len(added) != 1 or not (old.claim and new.claim):
        yield from findings_of_check(old, new)
        return
    (guard,) = added
    condition, subject, rest = guard.args[0], new.claim.subject, new.guards - added
    # A condition on the checked value chooses the branch that passes.
    is_independent = set(condition.walk()).isdisjoint(subject.chain())
    for other in steps if is_independent else ():
        if not other.claim or other.claim.subject != subject or other.swallowed or other.incidental:
            continue
        conditions = [each.args[0] for each in other.guards - rest]
        if len(conditions) != 1 or not _are_opposite(condition, conditions[0]):
            continue
        match = match_claims(old.claim, other.claim)
        if match and match.kind in (None, Kind.EXPECTED_VALUE_CHANGED):
            if match.kind:
                yield StepFinding(match.kind, old, other, match.reason)
            new = replace(new, guards=rest)
            break
    yield from findings_of_check(old, new)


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
    return replace(test, steps=[step for step in test.steps if step is not skip], cache=ComparisonCache())
