"""Changes to the conditions under which a test or a step runs: skips, guards, mocks, retries and time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..changes import Kind
from ..model.suite import UNKNOWN_AMOUNT, Role, Step, Test
from ..model.syntax import Site
from ..model.terms import FALSE, Term, name, negate
from ..model.vocabulary import is_in, lookup, spellings
from ..tracing.guards import conjuncts, guards_for, sites_of
from .mocks import mocks_of_subject
from .wider_conditions import holds_more_often

_CHECK_TIMEOUT = 5_000
_QUOTED_CAUSES = 3
_ACTION_TIMEOUT = 30_000
_UNCONDITIONAL = name("skip")


@dataclass(frozen=True, slots=True)
class StepFinding:
    """A finding on a pair of steps, before it is given its test, lines and anchor."""

    kind: Kind
    old: Step | None
    """None where it concerns the test as a whole."""
    new: Step | None
    reason: str


def is_off(test: Test) -> bool:
    """Whether the test is skipped on every run."""
    return any(
        step.term in (_UNCONDITIONAL, name("only")) and not step.guards for step in test.having(Role.SKIP)
    )


def never_runs(test: Test) -> bool:
    """Whether the test is skipped on every run, and its runner has no option that runs it even so."""
    return is_off(test) and not test.traits.runs_skipped_on_request


def new_skip(old: Test, new: Test) -> Step | None:
    """Return the skip that makes the test run less often than it did, if there is one."""
    had, has = old.having(Role.SKIP), new.having(Role.SKIP)
    if is_off(old):
        return None
    has = [step for step in has if not _was_early_exit(step, old)] if len(has) > len(had) else has
    if _count_skip_conditions(has) <= _count_skip_conditions(had) and not is_off(new):
        pairs = zip(had, has, strict=True) if len(had) == len(has) else ()
        return next((now for was, now in pairs if holds_more_often(_parts(now), _parts(was))), None)
    known = {step.state for step in had}
    return next((step for step in has if step.state not in known), has[-1])


def _was_early_exit(skip: Step, old: Test) -> bool:
    """Whether every old check was bypassed already on the condition on which the test is now skipped."""
    checks = old.having(Role.CHECK)
    if len(skip.guards) != 1 or not checks:
        return False
    bypass = guards_for(negate(next(iter(skip.guards)).args[0]))
    return all(bypass <= step.guards for step in checks if not step.incidental) and any(
        bypass <= step.guards for step in checks
    )


def _parts(step: Step) -> set[Term]:
    """Return the conditions that must all hold for a step to take effect."""
    own = guards_for(step.term) if step.role is Role.SKIP and step.term != _UNCONDITIONAL else ()
    return {guard.args[0] for guard in (*own, *step.guards)}


def _count_skip_conditions(skips: Sequence[Step]) -> int:
    """Count the different conditions on which a test is skipped."""
    conditions = [(step.term, *(guard.args[0] for guard in step.guards)) for step in skips]
    return sum(max(len(conjuncts(negate(each))) for each in terms) for terms in conditions)


def findings_of_test(old: Test, new: Test) -> Iterator[StepFinding]:
    """Yield the findings on a test as a whole: new skips, retries, time limits and mocks."""
    if skip := new_skip(old, new):
        excluded = skip.term == name("only")
        reason = (
            "Another test is marked as the only one to run."
            if excluded
            else "The test is skipped or may fail."
        )
        known = {step.state for step in (*old.having(Role.SKIP), skip)}
        further = [step.site for step in new.having(Role.SKIP) if step.state not in known]
        shown = _shown_with(skip, [*sites_of(skip.guards), *further])
        if skip.at_build_time:
            yield StepFinding(Kind.TEST_DELETED, None, shown, "A build condition now leaves the test out.")
        else:
            yield StepFinding(Kind.TEST_SKIPPED, None, shown, reason)
    had, has = _setting(old, Role.RETRIES), _setting(new, Role.RETRIES)
    if has and has.amount and _more_retries(had.amount if had else None, has.amount):
        yield StepFinding(Kind.RETRY_ADDED, had, has, "The test is repeated when it fails.")
    had, has = _setting(old, Role.TIME_LIMIT), _setting(new, Role.TIME_LIMIT)
    # Where the runner sets no limit, a first one only shortens the time.
    if has and (had or new.traits.has_default_time_limit) and (not had or _grew(had.amount, has.amount)):
        yield StepFinding(Kind.TIMEOUT_RAISED, had, has, "The test is given more time.")
    for mock in mocks_of_subject(old, new):
        yield StepFinding(Kind.SUBJECT_MOCKED, None, mock, "A new mock supplies what the test was checking.")
    yield from _added_retries(old, new)


def _added_retries(old: Test, new: Test) -> Iterator[StepFinding]:
    """Yield a finding for each new interaction that is made when the first try has not worked."""
    had = Counter(step.term for step in old.having(Role.ACTION))
    has = [step for step in new.having(Role.ACTION) if is_in("interactions", step.term.label)]
    retried = [any(step.repeated for step in test.having(Role.CHECK)) for test in (old, new)]
    seen: dict[Term, list[Step]] = {}
    for step in has:
        earlier = seen.setdefault(step.term, [])
        is_new = len(earlier) >= had[step.term]
        falls_back = had[step.term] and any(first.guards < step.guards for first in earlier[-1:])
        if is_new and falls_back and step.forced and not earlier[-1].forced:
            yield StepFinding(Kind.ACTION_FORCED, None, step, "The action is forced when it does not work.")
        elif is_new and (falls_back or (step.repeated and retried == [False, True])):
            yield StepFinding(Kind.RETRY_ADDED, None, step, "An action is repeated until the test passes.")
        earlier.append(step)


def findings_of_check(old: Step, new: Step) -> Iterator[StepFinding]:
    """Yield the findings on a check that can now be bypassed or caught, or has more time."""
    if not old.swallowed:
        added = new.guards - old.guards
        if new.swallowed:
            reason = f"The check cannot fail the test: {new.swallowed}."
            yield StepFinding(Kind.ERROR_SWALLOWED, old, _shown_with(new, new.swallowed_at), reason)
        elif len(new.guards) > len(old.guards) or any(guard.args[0] == FALSE for guard in added):
            reason = "A new condition or early exit can bypass the check."
            yield StepFinding(Kind.ERROR_SWALLOWED, old, _shown_with(new, sites_of(added)), reason)
        elif added and holds_more_often(_parts(old), _parts(new)):
            reason = "A condition or early exit now bypasses the check more often."
            yield StepFinding(Kind.ERROR_SWALLOWED, old, _shown_with(new, sites_of(added)), reason)
    root, dot, _ = (old.claim.target.path if old.claim else "").partition(".")
    usual = lookup("check_timeouts").get(root + dot, _CHECK_TIMEOUT)
    if new.role is Role.CHECK and _grew(old.amount, new.amount, usual):
        yield StepFinding(Kind.TIMEOUT_RAISED, old, new, "The check is given more time.")


def _shown_with(step: Step, causes: Sequence[Site]) -> Step:
    """Return a copy of the step whose quotation includes the nearest causes."""
    nearest = sorted(set(causes), key=lambda site: (abs(site.line - step.site.line), site.text))
    return replace(step, site=step.site.among(nearest[:_QUOTED_CAUSES]))


def findings_of_action(old: Step, new: Step) -> Iterator[StepFinding]:
    """Yield the findings on an action or wait that is now forced or repeated, or has more time."""
    if new.forced and not old.forced:
        yield StepFinding(
            Kind.ACTION_FORCED, old, new, "The action no longer needs an element that a user could use."
        )
    is_dropped = new.ignores_error and not old.ignores_error and old.term.label == new.term.label
    if is_dropped and new.swallowed and not old.swallowed:
        yield StepFinding(Kind.ERROR_SWALLOWED, old, new, f"The step cannot fail the test: {new.swallowed}.")
    if old.role is Role.ACTION and new.repeated and not old.repeated and old.term.label == new.term.label:
        yield StepFinding(Kind.RETRY_ADDED, old, new, "The action is repeated until it works.")
    usual = _CHECK_TIMEOUT if old.term.text in spellings("retrying_checks") else _ACTION_TIMEOUT
    if old.term == new.term and _grew(old.amount, new.amount, usual):
        yield StepFinding(Kind.TIMEOUT_RAISED, old, new, "The step is given more time.")


def _more_retries(old: float | None, new: float) -> bool:
    return not old or new > old > 0


def _setting(test: Test, role: Role) -> Step | None:
    return next(reversed(test.having(role)), None)


def _grew(old: float | None, new: float | None, usual: float | None = None) -> bool:
    """Whether a timeout is longer than it was. `usual` stands in where there was none."""
    if min(old or 0, new or 0) <= UNKNOWN_AMOUNT:
        return old is None or (new is not None and new < old < UNKNOWN_AMOUNT)
    old = usual if old is None else old
    # A timeout of zero means none at all.
    return old is not None and new is not None and old != 0 and (new > old or new == 0)
