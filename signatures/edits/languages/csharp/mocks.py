"""The answers and the verifications of Moq, NSubstitute and FakeItEasy."""

import re

from ...model.claims import Claim, canonical, from_condition, from_matcher
from ...model.quantifiers import substitute
from ...model.suite import Role
from ...model.terms import NULL, Term, attr, lit, name, node
from ...model.vocabulary import name_key, table
from ...tracing.guards import conjuncts
from ...tracing.tracer import Tracer
from ...tracing.values import Closure
from .idioms import arguments_of, fields_of

_ANY = name("ANY")
_WILDCARDS = ("Ignored", "_", "default")
_MATCHER_CLASSES = ("It", "ItExpr", "Arg", "A")
_RECEIVED = re.compile(r"(Received|DidNotReceive)(?:WithAnyArgs)?")
_ANSWERS = ("Returns", "ReturnsAsync", "ReturnsForAnyArgs", "ReturnsLazily")


def mock_call(tracer: Tracer, term: Term) -> Term | None:
    """Record what a call of a mocking library does, and return its value; None for any other call."""
    label, receiver, given = term.label, term.receiver, arguments_of(term)
    if receiver is None:
        return None
    values = (*given.values, *given.named.values())
    first = values[0] if values else NULL
    is_lambda = isinstance(first.ref, Closure)
    if receiver.op == "name" and receiver.label in _MATCHER_CLASSES:
        return _argument_matcher(tracer, label, first)
    if receiver.op == "received":
        mock, times = receiver.args
        _verify(tracer, attr(mock, label), tuple(_ANY if receiver.value else each for each in values), times)
    elif (received := _RECEIVED.fullmatch(label)) and len(values) < 2:
        usual = name("AtLeastOnce") if received[1] == "Received" else lit(0)
        return Term("received", label.endswith("Args"), (receiver, first if values else usual))
    elif label.startswith("MustHaveHappened") or label == "MustNotHaveHappened":
        times = name(label) if not values else first
        _verify(tracer, receiver.args[0] if receiver.op == "call" else receiver, receiver.arguments, times)
    elif label in ("Verify", "VerifyGet", "VerifySet") and (is_lambda or receiver.label == "Protected"):
        called = _called(tracer, first, receiver) if is_lambda else attr(receiver, str(first.value))
        times = next((each for each in values if each.path.startswith("Times.")), name("AtLeastOnce"))
        _verify(tracer, called.args[0] if called.op == "call" else called, called.arguments, times)
    elif label in ("Setup", "SetupGet", "SetupSequence") and is_lambda:
        return _called(tracer, first, receiver)
    elif label in _ANSWERS and values:
        replaced = receiver.args[0] if receiver.op == "call" else receiver
        tracer.record(Role.MOCK, node("mock", replaced, *map(tracer.callback, values)))
        return receiver
    else:
        return None
    return NULL


def _called(tracer: Tracer, function: Term, *mock: Term) -> Term:
    """Return the call that a lambda names, which is not made."""
    start = len(tracer.steps)
    summary = tracer.callback(function, *mock)
    tracer.steps[start:] = [step for step in tracer.steps[start:] if step.claim]
    return summary.args[0] if summary.args else summary


def _argument_matcher(tracer: Tracer, label: str, first: Term) -> Term | None:
    if label in ("IsAny", "Any", "Do"):
        tracer.callback(first)
        return _ANY
    if label == "CallTo":
        return _called(tracer, first)
    if label == "Is":
        return node("matching", _called(tracer, first)) if isinstance(first.ref, Closure) else first
    return None


def _verify(tracer: Tracer, method: Term, arguments: tuple[Term, ...], times: Term) -> None:
    """Record how often a method must be called, and all that is asked of its arguments."""
    method = (
        attr(canonical(method.args[0]), method.label.removesuffix("Async")) if method.op == "attr" else method
    )
    calls = Term("aspect", "calls", (method,))
    rule = table("csharp/matchers", "times").get(name_key(times.label))
    if rule:
        counts = from_matcher("csharp/times", times.label, method, times.arguments[:2])
    else:
        counts = [Claim(calls, "equals", times)]
    given = arguments_of(Term("call", None, (method, *arguments)))
    values = (*given.values, *given.named.values())
    asked = [fields_of(each) for each in values if each != _ANY and each.label not in _WILDCARDS]
    never = counts[0].relation == "equals" and counts[0].expected == lit(0)
    conditions = [each.args[0] for each in asked if each.op == "matching"]
    asked = [each for each in asked if each.op != "matching"]
    listed = node("list", *asked, *(part for each in conditions if never for part in conjuncts(each)))
    subject = Term("aspect", "arguments", (method,))
    tracer.check([*counts, Claim(subject, "includes", listed, never, argument_count=len(values))])
    if never:
        return
    argument = attr(method, "argument")
    for condition in conditions:
        tracer.check(from_condition(substitute(condition, name("argument0"), argument)))
    # A value can take the place of a condition.
    for step in tracer.check([Claim(argument, "equals", each) for each in asked]):
        step.incidental = True
