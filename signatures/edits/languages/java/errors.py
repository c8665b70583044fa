"""The ways to expect an exception that span several calls: JUnit 4's rule, and Reactor's StepVerifier."""

import re

from ...model.claims import from_condition
from ...model.terms import NULL, Term, name, node
from ...tracing.values import Closure
from .claims import equality, hamcrest, is_hamcrest, raises
from .idioms import message_of, read
from .lowering import RAISED
from .recognition import Recogniser

REST_OF_TEST = node("func", NULL)
"""The code that a rule expects to throw, until the test has been followed to its end."""

_RULE = re.compile(r"(?:ExpectedException\.)?none|thrown|(?:expected)?[eE]x(?:ception)?(?:Rule)?|expected")
_ERROR_SIGNAL = re.compile(r"(?:expect|verify|consume)Error(\w*)")


def expected_by_rule(tracer: Recogniser, term: Term) -> bool:
    """Record what a call on an `ExpectedException` rule expects; False for any other call."""
    label, given = term.label, term.arguments[0]
    if not (term.receiver and label.startswith("expect") and _RULE.fullmatch(term.receiver.path)):
        return False
    subject = read(RAISED, label.replace("expect", "get")) if label != "expect" else RAISED
    tracer.expect_error(REST_OF_TEST)
    if is_hamcrest(given):
        tracer.check(hamcrest(subject, given))
    else:
        test = node("instanceof", subject, given) if label == "expect" else node("in", given, subject)
        tracer.check(from_condition(test))
    return True


def signal(tracer: Recogniser, stream: Term, label: str, arguments: tuple[Term, ...]) -> bool:
    """Record a step of StepVerifier that expects the end or an error, or looks at an element; else False."""
    given, code = arguments[0] if arguments else NULL, node("func", stream)
    is_function = isinstance(given.ref, Closure)
    if label in ("expectComplete", "verifyComplete"):
        tracer.check_no_error(code)
        return True
    if found := _ERROR_SIGNAL.fullmatch(label):
        is_type = bool(arguments) and not found[1]
        tracer.check([raises(code, given if is_type else name("Throwable"))])
        if found[1] == "Message":
            tracer.check(equality(message_of(RAISED), given))
    elif not (is_function and label in ("assertNext", "consumeNextWith", "expectNextMatches")):
        return False
    if is_function:
        result = tracer.callback(given, RAISED if found else stream).args[0]
        tracer.check(from_condition(result) if label.endswith("Matches") else [])
    return True
