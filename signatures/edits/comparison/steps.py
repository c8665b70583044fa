"""Aligns the actions and waits of two versions of a test."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ..model.suite import Role, Step, Test
from ..model.terms import Term
from .subjects import similarity_of

Pair = tuple[Step | None, Step | None]
_MEASURED = (Role.ACTION, Role.WAIT, Role.CHECK, Role.MOCK)
_LOOK_AHEAD = 40
"""How many of the next unpaired steps may be the counterpart of a changed one."""


def align(before: Sequence[Step], after: Sequence[Step]) -> Iterator[Pair]:
    """Yield each step with its counterpart, or with None where it was added or removed."""
    olds, news = ([step for step in steps if step.role in _MEASURED] for steps in (before, after))
    matcher = SequenceMatcher(None, [s.identity for s in olds], [s.identity for s in news], autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        free = news[new_start:new_end]
        if tag == "equal":
            yield from zip(olds[old_start:old_end], free, strict=True)
            continue
        for old in olds[old_start:old_end]:
            score, at = max(
                ((_step_similarity(old, new), -i) for i, new in enumerate(free[:_LOOK_AHEAD])), default=(0, 0)
            )
            yield old, free.pop(-at) if score >= 0.5 else None
        yield from ((None, new) for new in free)


def changed_steps(old: Test, new: Test) -> list[Pair]:
    """The aligned steps of two tests, without those that stayed as they were."""
    return [
        (a, b)
        for a, b in align(old.steps, new.steps)
        if not (a and b and (a.state, a.term, a.site.text) == (b.state, b.term, b.site.text))
    ]


def _step_similarity(old: Step, new: Step) -> float:
    if old.role is not new.role:
        return 0
    same_verb = verb_of(old) == verb_of(new) or old.role is Role.WAIT
    return (
        0.5 * same_verb + 0.5 * (target_of(old) == target_of(new)) + 0.6 * similarity_of(old.term, new.term)
    )


def verb_of(step: Step) -> object:
    return step.claim.requirement if step.claim else step.term.label


def target_of(step: Step) -> Term:
    return step.claim.target if step.claim else step.term.receiver or step.term
