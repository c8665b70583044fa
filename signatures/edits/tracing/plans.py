"""Plans: counts of checks, which fail a test whose checks do not all run."""

from ..model.suite import NOT_AWAITED, Role, Step
from ..model.vocabulary import spellings

PLAN = "plan"
"""The operator of a step's term whose operand is the number of checks that must run."""


def apply_plan(steps: list[Step]) -> None:
    """Mark the checks that a plan forces to run as certain, so that the loss of the plan shows."""
    planned = sum(step.term.args[0].number or 0 for step in steps if step.term.op == PLAN)
    if not planned:
        return
    checks = [(at, step) for at, step in enumerate(steps) if step.role is Role.CHECK and not step.incidental]
    certain = {step.site for _, step in checks if not step.guards and not step.swallowed}
    possible = {step.site for _, step in checks}
    # With no unconditional check, any plan needs one of the others to run.
    if certain and planned < len(possible):
        return
    # A test that waits for the end of a callback runs that callback's checks, with or without a plan.
    awaited = frozenset().union(
        *(step.guards for step in steps if step.term.label in spellings("callback_endings"))
    )
    for at, step in checks:
        if step.guards - awaited or step.swallowed == NOT_AWAITED:
            steps[at] = step.copy()  # The step is shared with the cache of traces.
            steps[at].guards &= awaited
            if step.swallowed == NOT_AWAITED:
                steps[at].swallowed, steps[at].swallowed_at = "", ()
