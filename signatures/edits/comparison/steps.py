"""Aligns the actions and waits of two versions of a test, and measures the distance between them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ..model.claims import is_locator
from ..model.suite import Role, Step
from ..model.terms import Term
from .subjects import likeness

Pair = tuple[Step | None, Step | None]
_MEASURED = (Role.ACTION, Role.WAIT, Role.CHECK, Role.MOCK)


def align(before: Sequence[Step], after: Sequence[Step]) -> Iterator[Pair]:
    """Each step with its counterpart, or with None where it was added or removed."""
    olds, news = ([step for step in steps if step.role in _MEASURED] for steps in (before, after))
    matcher = SequenceMatcher(None, [s.identity for s in olds], [s.identity for s in news], autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        free = news[new_start:new_end]
        if tag == "equal":
            yield from zip(olds[old_start:old_end], free, strict=True)
            continue
        for old in olds[old_start:old_end]:
            score, at = max(((_affinity(old, new), -i) for i, new in enumerate(free)), default=(0, 0))
            yield old, free.pop(-at) if score >= 0.5 else None
        yield from ((None, new) for new in free)


def _affinity(old: Step, new: Step) -> float:
    if old.role is not new.role:
        return 0
    same_verb = _verb(old) == _verb(new) or old.role is Role.WAIT
    return 0.5 * same_verb + 0.5 * (_target(old) == _target(new)) + 0.6 * likeness(old.term, new.term)


def _verb(step: Step) -> object:
    return step.claim.demand if step.claim else step.term.label


def _target(step: Step) -> Term:
    return step.claim.target if step.claim else step.term.receiver or step.term


def measure(pairs: Sequence[Pair]) -> Counter[str]:
    """Counts, named as the fields of Distance."""
    counts: Counter[str] = Counter()
    for old, new in pairs:
        if old and new:
            if old.state == new.state:
                continue
            relocated = _target(old) != _target(new) and (
                is_locator(_target(old)) or is_locator(_target(new))
            )
            rewritten = old.identity != new.identity and (not relocated or _verb(old) != _verb(new))
            counts["steps_modified"] += 1
            counts["locator_changes"] += relocated
            counts["assertion_changes"] += old.role is Role.CHECK and rewritten
            counts["wait_changes"] += old.amount != new.amount or (old.role is Role.WAIT and rewritten)
            counts["control_flow_changes"] += _flow(old) != _flow(new)
        elif step := old or new:
            counts["steps_removed" if old else "steps_added"] += 1
            counts["assertion_changes"] += step.role is Role.CHECK
            counts["wait_changes"] += step.role is Role.WAIT
            counts["control_flow_changes"] += any(_flow(step))
    return counts


def _flow(step: Step) -> tuple[int, bool, bool]:
    return len(step.guards), bool(step.swallowed), step.repeated
