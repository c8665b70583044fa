"""Pairs the checks of two versions of a test and judges each pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..changes import Kind
from ..model.claims import Claim
from ..model.suite import Role, Step
from .acceptance import is_tautology
from .heirs import establishes, read_as_heir


@dataclass(frozen=True, slots=True)
class Judgement:
    """What became of one old step. `kind` is None where nothing was lost."""

    old: Step
    new: Step | None
    kind: Kind | None = None
    reason: str = ""


def written_checks(steps: Sequence[Step]) -> list[Step]:
    """The checks that could fail, and so can be lost."""
    return [
        s
        for s in steps
        if s.role is Role.CHECK and s.claim and not s.incidental and not is_tautology(s.claim)
    ]


def judge_checks(
    before: Sequence[Step], after: Sequence[Step], elsewhere: Sequence[Step] = ()
) -> list[Judgement]:
    """One judgement for each old check. `elsewhere` holds the checks that other tests have gained."""
    olds = written_checks(before)
    free = [step for step in after if step.claim]
    judged: list[Judgement] = []
    # What the old version already had as a wait cannot be the heir of a check.
    for step in (step for step in before if step.claim and not any(step is old for old in olds)):
        _take(free, next((new for new in free if new.identity == step.identity), None))
    lost = []
    for old, new in _identical(olds, free):
        if new:
            judged.append(Judgement(old, new))
        else:
            lost.append(old)
    readings = [
        (reading.confidence - 0.01 * min(abs(old.moment - new.moment), 5), -i, -j, reading)
        for i, old in enumerate(lost)
        for j, new in enumerate(free)
        if old.claim and new.claim and (reading := read_as_heir(old.claim, new.claim))
        if not (new.incidental and reading.kind)
    ]
    heirs: dict[int, Judgement] = {}
    taken: set[int] = set()
    for _, i, j, reading in sorted(readings, key=lambda entry: entry[:3], reverse=True):
        if -i not in heirs and j not in taken:
            heirs[-i] = Judgement(lost[-i], free[-j], reading.kind, reading.reason)
            taken.add(j)
    survivors = [*judged, *heirs.values()]
    for index, old in enumerate(lost):
        heir = heirs.get(index)
        if heir and heir.new and heir.kind and _echoes(old, before) and _echoes(heir.new, after):
            heir = Judgement(old, heir.new) if _same_question(old, heir.new) else heir
        if heir is None or heir.kind:
            alongside = [s.new for s in survivors if s.new and s.old.moment == old.moment and s is not heir]
            heir = _covered(old, free, [*alongside, *elsewhere]) or heir
        judged.append(heir or Judgement(old, None, Kind.ASSERTION_REMOVED, "Nothing checks this any more."))
    return judged


def _echoes(check: Step, steps: Sequence[Step]) -> bool:
    """Whether the expected structure is one that the test fed in: to change both is to change setup."""
    expected = check.claim.expected if check.claim else None
    if expected is None or expected.op not in ("list", "dict") or not expected.args:
        return False
    return any(expected in step.term.walk() for step in steps if step.role in (Role.MOCK, Role.ACTION))


def _same_question(old: Step, new: Step) -> bool:
    return old.claim is not None and new.claim is not None and old.claim.relation == new.claim.relation


def _take(steps: list[Step], chosen: Step | None) -> Step | None:
    steps[:] = [step for step in steps if step is not chosen]
    return chosen


def _identical(olds: list[Step], free: list[Step]) -> Iterator[tuple[Step, Step | None]]:
    """Where a claim is made several times, those in the same state and place pair first."""
    by_claim: dict[Claim | None, list[Step]] = {}
    for new in free:
        by_claim.setdefault(new.claim, []).append(new)
    found: dict[int, Step] = {}
    for closeness in range(3):
        for index, old in enumerate(olds):
            candidates = by_claim.get(old.claim, []) if index not in found else []
            fitting = (
                new
                for new in candidates
                if closeness == 2 or (new.state == old.state and (closeness == 1 or new.moment == old.moment))
            )
            if match := _take(candidates, next(fitting, None)):
                found[index] = match
    paired = {id(step) for step in found.values()}
    free[:] = [step for step in free if id(step) not in paired]
    return ((old, found.get(index)) for index, old in enumerate(olds))


def _covered(old: Step, fresh: Sequence[Step], others: Sequence[Step]) -> Judgement | None:
    """An old check that was merged into a stricter one, or split into parts that add up to it."""
    claim = old.claim
    if claim is None:
        return None
    for new in others:
        if new.claim and establishes(new.claim, claim):
            return Judgement(old, new)
    for new in fresh:
        if new.claim and new.claim.subject != claim.subject and establishes(new.claim, claim):
            return Judgement(old, new)
    return None
