"""Turns an ordinary call into a step: an action, a wait or a mock."""

from typing import TYPE_CHECKING

from ..model.claims import Claim, from_matcher, is_locator
from ..model.suite import Role
from ..model.terms import TRUE, Term, attr, call, lit, mapping, name, node
from ..model.vocabulary import is_in, plain, table

if TYPE_CHECKING:
    from .tracer import Tracer

_SETTINGS = ("timeout", "force")


def timeout_in(term: Term) -> float | None:
    option = term.options.get("timeout")
    return option.number if option else None


def without_settings(term: Term) -> Term:
    """The call without options that only say how patiently or forcibly it is made."""
    if not any(setting in term.options for setting in _SETTINGS):
        return term
    kept = []
    for argument in term.arguments:
        rest = {key: value for key, value in argument.entries.items() if key not in _SETTINGS}
        if rest or not argument.entries:
            kept.append(mapping(rest) if rest else argument)
    return call(term.args[0], *kept)


def step_of_call(tracer: "Tracer", written: Term) -> Term:
    """Records what the call does and returns its value."""
    term, label, path = without_settings(written), written.label, written.path
    receiver, timeout = term.receiver, timeout_in(written)
    if is_in("noise", path.partition(".")[0]) or is_in("noise", label):
        return term
    if is_in("skips", path):
        tracer.record(Role.SKIP, name(label))
    elif mock := _mock(term):
        tracer.record(Role.MOCK, mock)
    elif is_in("waits", label):
        step = tracer.record(Role.WAIT, term, timeout)
        step.claim, step.incidental = _awaited_state(term), True
    elif receiver and _is_script_click(term):
        tracer.record(Role.ACTION, call(attr(receiver, "click"))).forced = True
    elif is_in("interactions", label) or not _only_reads(term):
        tracer.record(Role.ACTION, term, timeout).forced = written.options.get("force") == TRUE
        if receiver and path.startswith("cy.") and is_in("interactions", label):
            return receiver
    elif timeout is not None:
        return Term("call", None, term.args, timeout)
    return term


def _only_reads(term: Term) -> bool:
    label = plain(term.label)
    known = label in table("calls", "aspects") or label in table("calls", "predicates")
    return known or label == "len" or is_in("transparent", label) or is_locator(term)


def _is_script_click(term: Term) -> bool:
    if plain(term.label) in ("dispatchevent", "invoke", "trigger"):
        return term.arguments[:1] == (lit("click"),)
    return is_in("scripts", term.label) and any(
        part.label == "click" or ".click()" in (part.text or "")
        for argument in term.arguments
        for part in argument.walk()
    )


def _mock(term: Term) -> Term | None:
    """mock(what is replaced, what it answers...), if the call supplies an answer."""
    arguments, receiver = term.arguments, term.receiver
    if is_in("mocks", term.path) and arguments:
        by_member = len(arguments) > 1 and arguments[1].text and term.label in ("object", "setattr")
        target = attr(arguments[0], str(arguments[1].text)) if by_member else arguments[0]
        return node("mock", target, *arguments[2 if by_member else 1 :])
    if receiver and is_in("mock_responses", term.label):
        spied = receiver.arguments
        if len(spied) > 1 and spied[1].text:
            return node("mock", attr(spied[0], spied[1].text), *arguments)
        return node("mock", spied[0] if spied else receiver, *arguments)
    if term.label == "route" and any(part.label == "fulfill" for part in term.walk()) and arguments:
        return node("route", *arguments)
    if term.path == "cy.intercept" and len(arguments) > 1 and arguments[-1].text is None:
        answer = arguments[-1]
        if answer.op != "regex" and (answer.op != "func" or any(p.label == "reply" for p in answer.walk())):
            return node("route", node("list", *arguments[:-1]), answer)
    return None


def _awaited_state(term: Term) -> Claim | None:
    label, receiver, arguments = plain(term.label), term.receiver, term.arguments
    if receiver is None:
        return None
    if label == "waitforurl" and arguments:
        return from_matcher("expect", "toHaveURL", receiver, arguments[:1])[0]
    if label == "waitforselector" and arguments:
        receiver = call(attr(receiver, "locator"), arguments[0])
    elif label != "waitfor":
        return None
    state = term.options.get("state", lit("visible")).text
    relation = "attached" if state in ("attached", "detached") else "visible"
    return Claim(receiver, relation, negated=state in ("hidden", "detached"))
