"""Changes to the conditions under which a test or a step runs: skips, guards, mocks, retries and time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..changes import Kind
from ..model.suite import Role, Step, Test
from ..model.terms import Term, name, show
from .subjects import sought_text

_CHECK_TIMEOUT = 5_000
_ACTION_TIMEOUT = 30_000
_UNCONDITIONAL = name("skip")


@dataclass(frozen=True, slots=True)
class Loss:
    kind: Kind
    old: Step | None
    """None where it concerns the test as a whole."""
    new: Step | None
    reason: str


def is_off(test: Test) -> bool:
    return any(
        step.term in (_UNCONDITIONAL, name("only")) and not step.guards for step in test.having(Role.SKIP)
    )


def new_skip(old: Test, new: Test) -> Step | None:
    had, has = old.having(Role.SKIP), new.having(Role.SKIP)
    if is_off(old) or (len(has) <= len(had) and not is_off(new)):
        return None
    known = {step.state for step in had}
    return next((step for step in has if step.state not in known), has[-1])


def losses_of_test(old: Test, new: Test) -> Iterator[Loss]:
    if skip := new_skip(old, new):
        shut_out = skip.term == name("only")
        reason = (
            "Another test is marked as the only one to run."
            if shut_out
            else "The test is skipped or may fail."
        )
        yield Loss(Kind.TEST_SKIPPED, None, skip, reason)
    had, has = _setting(old, Role.RETRIES), _setting(new, Role.RETRIES)
    if has and (has.amount or 0) > ((had.amount or 0) if had else 0):
        yield Loss(Kind.RETRY_ADDED, had, has, "The test is repeated when it fails.")
    had, has = _setting(old, Role.TIME_LIMIT), _setting(new, Role.TIME_LIMIT)
    # A first limit in pytest bounds a test that had all the time in the world.
    if has and (had or not new.site.file.endswith(".py")) and (not had or _grew(had.amount, has.amount)):
        yield Loss(Kind.TIMEOUT_RAISED, had, has, "The test is given more time.")
    mocked = {step.term.args[0] for step in old.having(Role.MOCK)}
    mocks = new.having(Role.MOCK)
    if len(mocks) > len(old.having(Role.MOCK)):
        for mock in mocks:
            if mock.term.args[0] not in mocked and _supplies(mock.term, old.having(Role.CHECK)):
                yield Loss(Kind.SUBJECT_MOCKED, None, mock, "A new mock supplies what the test was checking.")


def losses_of_check(old: Step, new: Step) -> Iterator[Loss]:
    if not old.swallowed:
        if new.swallowed:
            yield Loss(Kind.ERROR_SWALLOWED, old, new, f"The check cannot fail the test: {new.swallowed}.")
        elif len(new.guards) > len(old.guards):
            yield Loss(Kind.ERROR_SWALLOWED, old, new, "A new condition or early exit can bypass the check.")
    if new.role is Role.CHECK and _grew(old.amount or _CHECK_TIMEOUT, new.amount):
        yield Loss(Kind.TIMEOUT_RAISED, old, new, "The check is given more time.")


def losses_of_action(old: Step, new: Step) -> Iterator[Loss]:
    if new.forced and not old.forced:
        yield Loss(
            Kind.ACTION_FORCED, old, new, "The action no longer needs an element that a user could use."
        )
    if old.role is Role.ACTION and new.repeated and not old.repeated and old.term.label == new.term.label:
        yield Loss(Kind.RETRY_ADDED, old, new, "The action is repeated until it works.")
    if old.term == new.term and _grew(old.amount or _ACTION_TIMEOUT, new.amount):
        yield Loss(Kind.TIMEOUT_RAISED, old, new, "The step is given more time.")


def _setting(test: Test, role: Role) -> Step | None:
    return next(reversed(test.having(role)), None)


def _grew(old: float | None, new: float | None) -> bool:
    # A timeout of zero means none at all.
    return old is not None and new is not None and old != 0 and (new > old or new == 0)


def _supplies(mock: Term, checks: Sequence[Step]) -> bool:
    target, *answers = mock.args
    parts = [part for answer in answers for part in answer.walk()]
    keys = {part.args[0] for part in parts if part.op == "pair"}
    values = {
        str(p.value) for p in parts if p.op == "lit" and p not in keys and p.value not in (None, 0, 1, 200)
    }
    replaced = {show(target).replace("/", ".").rpartition(".")[2], *(str(key.value) for key in keys)}
    for claim in (step.claim for step in checks if step.claim):
        if claim.aspect == "calls":
            continue
        called = next((link.label for link in claim.target.chain() if link.op == "call"), None)
        if mock.op == "mock" and called in replaced:
            return True
        wanted = claim.expected or sought_text(claim.target)
        texts = [str(part.value) for part in wanted.walk() if part.op in ("lit", "regex")] if wanted else []
        if any(value == text or (len(value) > 2 and value in text) for value in values for text in texts):
            return True
        sizes = {len(part.args) for part in parts if part.op == "list" and part.args}
        if mock.op == "route" and claim.aspect == "size" and wanted and wanted.number in sizes:
            return True
    return False
