"""Waits: Awaitility, Selenium, and calls that are given a time."""

import re

from ...model.claims import Claim, from_condition
from ...model.suite import Role
from ...model.terms import NULL, Term, attr, call, lit, name, node
from ...model.vocabulary import matchers, name_key
from ...tracing.calls import amount_of
from ...tracing.values import Closure
from .claims import claims_of, hamcrest, helper_claim, joined
from .idioms import duration_in
from .recognition import Recogniser

_AWAITILITY_DEFAULT = lit(10_000)
_TAKES_TIME = re.compile(r"(?:a?wait|poll|block|tryAcquire|tryLock)\w*|get|join|receive")
_LIMITS = ("atMost", "timeout", "waitAtMost", "withTimeout", "WebDriverWait")


def wait(tracer: Recogniser, term: Term, start: int) -> Term | None:
    """Record a wait and what it checks, and return its value; None if the call is no wait."""
    label, receiver, arguments = term.label, term.receiver, term.arguments
    if label == "sleep":
        return NULL
    if label.startswith("until") and arguments and receiver:
        del tracer.steps[start:]
        return _until(tracer, receiver, arguments)
    timed = duration_in(arguments)
    if not timed and arguments and label in ("implicitlyWait", "block", "setDefaultTimeout"):
        timed = arguments[0], ()
    if timed and label in ("implicitlyWait", "setDefaultTimeout"):
        tracer.record(Role.TIME_LIMIT, NULL, amount_of(timed[0]))
        return NULL
    if timed and _TAKES_TIME.fullmatch(label):
        plain = call(term.args[0], *map(tracer.callback, timed[1]))
        tracer.record(Role.WAIT, plain, amount_of(timed[0]))
        return receiver if receiver and label in ("get", "block") else plain
    return None


def polled_condition(tracer: Recogniser, function: Term) -> None:
    """Record the condition that a project's own helper waits for. It can stand in for a check."""
    start = len(tracer.steps)
    condition = tracer.callback(function).args[0]
    has_checks = any(step.role is Role.CHECK for step in tracer.steps[start:])
    del tracer.steps[start:]
    for step in tracer.check([] if has_checks or condition == NULL else from_condition(condition)):
        step.incidental = True


def element(driver: Term, selector: Term) -> Term:
    """Return the element that a Selenium `By` finds, as the model's locators are written."""
    return call(attr(driver, "locator"), selector)


def _until(tracer: Recogniser, waiter: Term, arguments: tuple[Term, ...]) -> Term:
    condition, start, found = arguments[0], len(tracer.steps), NULL
    limit, driver = _AWAITILITY_DEFAULT, name("driver")
    for part in waiter.chain():
        if part.label == "WebDriverWait" and len(part.arguments) > 1:
            driver, limit = part.arguments[:2]
        elif part.label in _LIMITS and part.arguments:
            limit = (duration_in(part.arguments) or part.arguments)[0]
    if isinstance(condition.ref, Closure):
        found = tracer.callback(condition).args[0]
        if len(arguments) > 1 and isinstance(arguments[1].ref, Closure):
            tracer.check(from_condition(tracer.callback(arguments[1], found).args[0]))
        elif len(arguments) > 1:
            tracer.check(hamcrest(found, arguments[1]))
        elif found != NULL and not any(step.role is Role.CHECK for step in tracer.steps[start:]):
            tracer.check(from_condition(found))
    elif len(arguments) > 1:
        tracer.check(hamcrest(condition, arguments[1]))
    else:
        claims = _expected_condition(driver, condition)
        found = claims[0].target if claims else NULL
        for step in tracer.check(claims):
            # Where the result is used, the wait is the way to find the element.
            step.incidental = not tracer.how_written.is_statement or "Clickable" in condition.label
    subjects = [step.term for step in tracer.steps[start:] if step.claim]
    tracer.record(Role.WAIT, call(name("until"), *subjects[:1]), amount_of(limit))
    return found


def _expected_condition(driver: Term, condition: Term, negated: bool = False) -> list[Claim]:
    """Return the claims of one of Selenium's `ExpectedConditions`."""
    label, arguments = condition.label, condition.arguments
    if label in ("not", "and", "or", "refreshed") and arguments:
        negated ^= label == "not"
        parts = [_expected_condition(driver, each, negated) for each in arguments]
        return joined(parts, any_of=(label == "or") != negated)
    if name_key(label) not in matchers("java/selenium") or not arguments:
        return (
            [helper_claim(label, arguments)]
            if condition.op == "call"
            else from_condition(node("truth", condition))
        )
    if label.startswith(("url", "title")):
        return claims_of("selenium", label, driver, arguments, negated)
    target = element(driver, arguments[0]) if arguments[0].path.startswith("By.") else arguments[0]
    return claims_of("selenium", label, target, arguments[1:], negated)
