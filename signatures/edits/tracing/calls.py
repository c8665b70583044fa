"""Turns an ordinary call into a step: an action, a wait or a mock."""

from ..model.claims import Claim, from_matcher, is_locator
from ..model.suite import UNKNOWN_AMOUNT, Role
from ..model.terms import FALSE, NULL, Term, attr, call, lit, mapping, name, node, split_words
from ..model.vocabulary import is_in, name_key, spellings, table
from .recorder import StepRecorder

_LENGTHS = {"short": 1, "medium": 2, "long": 3, "extra": 1, "very": 1}
_SETTINGS = ("timeout", "force")


def timeout_in(term: Term) -> float | None:
    option = term.options.get("timeout")
    return amount_of(option) if option else None


def amount_of(term: Term) -> float:
    """Return a time or a number of retries; of several that it may be, the greatest."""
    if term.op in ("choose", "or", "??"):
        return max(map(amount_of, term.args[-2:]))
    if term.number is not None:
        return term.number
    return UNKNOWN_AMOUNT - sum(_LENGTHS.get(word, 0) for word in split_words(term.label))


def without_settings(term: Term) -> Term:
    """Return the call without its `timeout` and `force` options."""
    if not any(setting in term.options for setting in _SETTINGS):
        return term
    kept = []
    for argument in term.arguments:
        rest = {key: value for key, value in argument.entries.items() if key not in _SETTINGS}
        if rest or not argument.entries:
            kept.append(mapping(rest) if rest else argument)
    return call(term.args[0], *kept)


def step_of_call(recorder: StepRecorder, written: Term) -> Term:
    """Records what the call does and returns its value."""
    term, label, path = without_settings(written), written.label, written.path
    receiver, timeout = term.receiver, timeout_in(written)
    if is_in("logging", path.partition(".")[0]) or is_in("logging", label):
        return term
    if is_in("skips", path):
        recorder.record(Role.SKIP, name(label))
    elif mock := _mock(term):
        recorder.record(Role.MOCK, mock)
    elif is_in("waits", label):
        step = recorder.record(Role.WAIT, term, timeout)
        step.claim, step.incidental = _awaited_state(term), True
    elif receiver and _is_script_click(term):
        recorder.record(Role.ACTION, call(attr(_clicked(term, receiver), "click"))).forced = True
    elif is_in("interactions", label) or not _only_reads(term):
        recorder.record(Role.ACTION, term, timeout).forced = _is_forced(written)
        if receiver and path.startswith(spellings("command_chains")) and is_in("interactions", label):
            return receiver
    elif timeout is not None:
        return Term("call", None, term.args, timeout)
    return term


def _is_forced(term: Term) -> bool:
    return is_in("interactions", term.label) and term.options.get("force", FALSE) not in (FALSE, NULL)


def _only_reads(term: Term) -> bool:
    label = name_key(term.label)
    known = label in table("calls", "aspects") or label in table("calls", "predicates")
    return (
        known
        or label in spellings("size_functions")
        or is_in("lossless_conversions", label)
        or is_locator(term)
    )


def _is_script_click(term: Term) -> bool:
    if name_key(term.label) in spellings("event_senders"):
        return term.arguments[:1] == (lit("click"),)
    return is_in("scripts", term.label) and any(
        part.label == "click" or ".click()" in (part.text or "")
        for argument in term.arguments
        for part in argument.walk()
    )


def _clicked(script: Term, receiver: Term) -> Term:
    """The element that a script clicks, as a locator would find it."""
    queries = (
        part for part in script.walk() if part.op == "call" and part.label in spellings("script_queries")
    )
    selector = next((query.arguments[:1] for query in queries), script.arguments[:1])
    if is_locator(receiver) or not selector or not selector[0].text:
        return receiver
    return call(attr(receiver, "locator"), *selector)


def _mock(term: Term) -> Term | None:
    """Return the term mock(what is replaced, its answers...), if the call supplies an answer."""
    arguments, receiver = term.arguments, term.receiver
    if is_in("mocks", term.path) and arguments:
        by_member = len(arguments) > 1 and arguments[1].text and term.label in spellings("member_mocks")
        target = attr(arguments[0], str(arguments[1].text)) if by_member else arguments[0]
        return node("mock", target, *arguments[2 if by_member else 1 :])
    if receiver and is_in("mock_responses", term.label):
        spied = receiver.arguments
        if len(spied) > 1 and spied[1].text:
            return node("mock", attr(spied[0], spied[1].text), *arguments)
        return node("mock", spied[0] if spied else receiver, *arguments)
    # A route that hands on the server's own answer supplies nothing.
    verbs = {part.label for part in term.walk()} if term.label == "route" else ()
    if "fulfill" in verbs and "fetch" not in verbs and arguments:
        return node("route", *arguments)
    if is_in("routes", term.path) and arguments:
        address, *answers = arguments
        return node("route", address, *(answers or arguments))
    if receiver and term.label == "reply" and term.path.startswith(spellings("replying_routes")):
        return node("route", receiver, *arguments)
    if term.path in spellings("interceptors") and len(arguments) > 1 and arguments[-1].text is None:
        answer = arguments[-1]
        if answer.op != "regex" and (answer.op != "func" or any(p.label == "reply" for p in answer.walk())):
            return node("route", node("list", *arguments[:-1]), answer)
    return None


def _awaited_state(term: Term) -> Claim | None:
    """Return the claim that a wait makes, if it waits for an element or a URL."""
    label, receiver, arguments = name_key(term.label), term.receiver, term.arguments
    if receiver is None:
        return None
    if label in spellings("address_waits") and arguments:
        return from_matcher("expect", "toHaveURL", receiver, arguments[:1])[0]
    if label in spellings("selector_waits") and arguments:
        receiver = call(attr(receiver, "locator"), arguments[0])
    elif label not in spellings("element_waits"):
        return None
    state = term.options.get("state", lit("visible")).text
    relation = "attached" if state in ("attached", "detached") else "visible"
    return Claim(receiver, relation, negated=state in ("hidden", "detached"))
