"""Follows the calls that belong to no assertion library: actions, waits, and helpers named like checks."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...model.claims import Claim, canonical, from_condition, is_locator
from ...model.suite import Role, Step
from ...model.terms import Term, attr, call, lit, mapping, name, node
from ...model.vocabulary import is_in
from ...tracing.calls import amount_of, step_of_call
from ...tracing.values import Closure, Scope, item_of
from .idioms import DURATION, RAISED, arguments_of, fields_of, library_value, size_of
from .matching import unknown_claim
from .restatements import restated
from .support import SupportTracer

_CHECK_NAME = re.compile(
    r"(?:Assert|Should|Expect|Must)(?![a-z])|\w+(?:Should|Assert)(?:[A-Z]\w*)?$|EnsureSuccess"
)
# Product code has such names too, so they count only where the result is not used.
_LIKELY_CHECK_NAME = re.compile(r"(?:Verify|Check|Validate|Confirm|Compare|Then)(?![a-z])|\w+Matches$")
_CHECK_CLASS = re.compile(
    r"\w*(?:Assert(?:s|ions?|Ex|Helpers?|Extensions|Utils?)?|Verifier|Approvals|Snapshot)$"
)
_SKIP_NAME = re.compile(r"(?:Skip|Ignore|Inconclusive)(?:Test)?(?:If|On|When|Unless|For|In)(?![a-z])")
_LOOKUPS = ("TryGetValue", "TryGetProperty", "TryGetPropertyValue")
_POLLING = re.compile(r"Wait(?:Until|For)|Poll|Until(?:Async)?$|Eventually")
_TIMED = re.compile(r"Wait|Await|CancelAfter|CancellationTokenSource|\w*Timeout|Within")


class CallTracer(SupportTracer):
    _created: frozenset[str] = frozenset()

    def evaluate(self, term: Term, scope: Scope) -> Term:
        if term.op == "new":
            self._created |= {term.args[0].label}
        if term.label in _LOOKUPS and term.receiver and len(term.arguments) == 2:
            holder, key = self.evaluate(term.receiver, scope), self.evaluate(term.arguments[0], scope)
            self.bind(term.arguments[1], item_of(holder, key), scope)
            return call(attr(holder, "includes"), key)
        start = len(self.steps)
        value = super().evaluate(term, scope)
        if term.op == "call" and term.receiver is None:
            helper = term.label.removesuffix("Async")
            for step in self.steps[start:]:
                step.helpers += (helper,) if step.claim and step.term.label != helper else ()
        if term.op == "pair":
            self._follow_handler(value.args[1])
        elif term.op == "call" and _POLLING.match(term.label):
            for condition in (each for each in term.arguments if each.op == "func"):
                self._polled(self.evaluate(condition, scope))
        return value

    def _polled(self, condition: Term) -> None:
        """Record what a helper waits for. It throws if that never holds, so it can stand for a check."""
        start = len(self.steps)
        summary = self.callback(condition)
        has_checks = any(step.claim for step in self.steps[start:])
        del self.steps[start:]
        for step in self.check(from_condition(summary.args[0])) if summary.args and not has_checks else ():
            step.incidental = True

    def bind(self, pattern: Term, value: Term | None, scope: Scope, declare: bool = True) -> None:
        if pattern.op in ("attr", "index") and value:
            self._follow_handler(value)
        super().bind(pattern, value, scope, declare)

    def _follow_handler(self, value: Term) -> None:
        """Record the checks of a lambda that is stored in a property, for the code under test to call."""
        if isinstance(value.ref, Closure):
            start, stored = len(self.steps), len(self._overwritten)
            self.callback(value)
            self._forget_assignments(stored)
            self.steps[start:] = [step for step in self.steps[start:] if step.role is Role.CHECK]

    def check(self, claims: Sequence[Claim], timeout: float | None = None) -> list[Step]:
        last = self.steps[-1] if self.steps else None
        asked = [claim.subject for claim in claims if claim.relation == "truthy"]
        # A call whose answer is checked, as in `Assert.True(policy.ShouldRetry())`, is no check itself.
        if last and last.claim and last.term in asked and last.claim.subject != last.term:
            last.role, last.claim = Role.ACTION, None
        return super().check([each for claim in claims for each in restated(claim)], timeout)

    def expression_statement(self, value: Term) -> None:
        is_own = value.receiver is None or (value.receiver.op == "name" and value.path[:1].isupper())
        last = self.steps[-1] if self.steps else None
        if not (last and last.role is Role.ACTION and last.term == value):
            return
        if is_own and (_SKIP_NAME.match(value.label) or value.path.startswith("Skip.")):
            self.record(Role.SKIP, value)
        elif _LIKELY_CHECK_NAME.match(value.label) and (
            is_own or value.label.startswith("Verify") or value.label.endswith("Matches")
        ):
            for step in self._unknown_check(value):
                step.term = value

    def ordinary_call(self, written: Term) -> Term:
        label, receiver = written.label.removesuffix("Async") or written.label, written.receiver
        if label in ("Invoking", "Awaiting", "Enumerating", "ForEach") and receiver and written.arguments:
            element = node("index", receiver, name("each")) if label == "ForEach" else receiver
            return self.callback(written.arguments[0], element)
        start, callee = len(self.steps), attr(receiver, label) if receiver else name(label)
        for argument in written.arguments:
            self._follow_methods(argument)
        term = call(callee if label else written.args[0], *map(self.callback, written.arguments))
        if term.path == "Record.Exception":
            return RAISED
        if label == "EnsureSuccessStatusCode" and receiver:
            self.check(from_condition(attr(receiver, "IsSuccessStatusCode")))
            return receiver
        polled = next((each.args[0] for each in term.arguments if each.op == "func" and each.args), None)
        if polled and label == "SpinUntil":
            return polled
        if term.path == "Task.Run":
            for step in self.steps[start:]:
                step.needs_await = step.role is Role.CHECK
        if (value := library_value(term)) is not None:
            if label in ("First", "Single") and value.op == "index":
                # These throw, so they can take the place of a check on the count.
                count = Claim(canonical(size_of(value.args[0])), "at_least", lit(1))
                for step in self.check([replace(count, relation="equals") if label == "Single" else count]):
                    step.incidental = True
            return value
        given = arguments_of(term)
        values = (*given.values, *given.named.values())
        if term.path in ("Task.Delay", "Thread.Sleep"):
            self.record(Role.WAIT, call(name("sleep"), *values))
            return term
        if self._is_check(term) and not any(step.claim for step in self.steps[start:]):
            result = call(term.args[0], *(each for each in values if each.ref is not DURATION))
            for step in self._unknown_check(term):
                step.term, step.needs_await = result, written.label.endswith("Async")
            return result
        if is_in("interactions", label) or is_in("waits", label) or is_locator(term):
            values = tuple(map(web_options, values))
        limits = [each for each in values if each.ref is DURATION or (each.number and len(values) == 1)]
        if limits and _TIMED.match(label):
            term = call(term.args[0], *(each for each in values if each not in limits))
            self.record(Role.WAIT, term, amount_of(limits[0]))
        else:
            types = [mapping({"<>": node("list", *given.types)})] if given.types and label != "Wait" else []
            term = call(term.args[0], *values) if not types or values else call(term.args[0], *types)
            term = step_of_call(self, term)
        return receiver if receiver and label in ("Wait", "DefaultTimeout", "WithTimeout") else term

    def _is_check(self, term: Term) -> bool:
        label, receiver = term.label, term.receiver
        if receiver is None:
            return label not in self._created and bool(
                _CHECK_NAME.match(label) or re.match(r"Verify(?![a-z])|Validate[A-Z]", label)
            )
        if label.startswith("With") and receiver.op == "call":
            return receiver.label.startswith("Should")
        return bool(
            _CHECK_NAME.match(label) or (receiver.op == "name" and _CHECK_CLASS.match(receiver.label))
        )

    def _unknown_check(self, term: Term) -> list[Step]:
        """Record the call of a check whose code is not at hand."""
        given, receiver = arguments_of(term), term.receiver
        values = [fields_of(each) for each in (*given.values, *given.named.values())]
        limits = [each for each in values if each.ref is DURATION]
        values = [each for each in values if each.ref is not DURATION]
        is_helper = receiver is None or (receiver.op == "name" and receiver.label[:1].isupper())
        if is_helper or receiver is None:
            at = next((at for at, each in enumerate(values) if each.op not in ("lit", "list", "dict")), None)
            receiver = name(term.label) if at is None else values.pop(at)
        if term.label == "Verify" and not values:
            return self.check([Claim(canonical(receiver), "snapshot")])
        claim = unknown_claim(term.label, receiver, (*values, *given.types))
        steps = self.check([replace(claim, is_unread=is_helper)], amount_of(limits[0]) if limits else None)
        for step in steps if is_helper else ():
            step.term = call(name(term.label), *given.values, *given.named.values())
        return steps


def web_options(value: Term) -> Term:
    """Return Playwright's options with the names that they have in its other languages."""
    options = fields_of(value)
    if not options.entries:
        return value
    renamed = {
        key[:1].lower() + key[1:].removesuffix("String").removesuffix("Regex"): each
        for key, each in options.entries.items()
    }
    if "state" in renamed:
        renamed["state"] = lit(renamed["state"].label.lower())
    return mapping(renamed)
