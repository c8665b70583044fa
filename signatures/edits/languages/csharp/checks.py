"""Recognises the calls of assertion libraries, of Playwright, and of helpers that are named like checks."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...model.claims import Claim, canonical, from_matcher, is_locator
from ...model.suite import Role, Step
from ...model.terms import NULL, TRUE, Term, attr, call, lit, mapping, name, node
from ...model.vocabulary import is_in, name_key, table
from ...tracing.calls import amount_of, step_of_call
from ...tracing.values import Closure, Scope, item_of
from .constraints import is_constraint, record_constraint
from .idioms import DURATION, RAISED, Arguments, arguments_of, fields_of, library_value, size_of
from .matching import Assertion, record, rule_of, unknown_claim
from .mocks import mock_call
from .restatements import restated
from .support import SupportTracer

_CHECK_NAME = re.compile(
    r"(?:Assert|Should|Expect|Must)(?![a-z])|\w+(?:Should|Assert)(?:[A-Z]\w*)?$|EnsureSuccess"
)
# Product code has such names too, so they count only where the result is not used.
_LIKELY_CHECK_NAME = re.compile(r"(?:Verify|Check|Validate|Ensure|Confirm|Compare|Then)(?![a-z])|\w+Matches$")
_CHECK_CLASS = re.compile(
    r"\w*(?:Assert(?:s|ions?|Ex|Helpers?|Extensions|Utils?)?|Verifier|Approvals|Snapshot)$"
)
_SKIP_NAME = re.compile(r"(?:Skip|Ignore|Inconclusive)(?:Test)?(?:If|On|When|Unless|For|In)(?![a-z])")
_LOOKUPS = ("TryGetValue", "TryGetProperty", "TryGetPropertyValue")
_TIMED = re.compile(r"Wait|Await|CancelAfter|CancellationTokenSource|\w*Timeout|Within")
_OPERANDS = (
    "expected",
    "actual",
    "condition",
    "collection",
    "value",
    "testCode",
    "action",
    "filter",
    "object",
)


class CheckTracer(SupportTracer):
    framework = "xunit"
    """That of the test being followed: they give one name different meanings."""
    _created: frozenset[str] = frozenset()

    def evaluate(self, term: Term, scope: Scope) -> Term:
        if term.op == "new":
            self._created |= {term.args[0].label}
        if term.label in _LOOKUPS and term.receiver and len(term.arguments) == 2:
            holder, key = self.evaluate(term.receiver, scope), self.evaluate(term.arguments[0], scope)
            self.bind(term.arguments[1], item_of(holder, key), scope)
            return call(attr(holder, "includes"), key)
        value = super().evaluate(term, scope)
        owner = value.args[0] if term.op == value.op == "attr" else NULL
        if owner.op == "assertion" and term.label in ("And", "Or"):
            return RAISED if owner.args[1] == RAISED else owner
        if owner.op == "assertion" and term.label in ("Which", "Subject", "WhoseValue"):
            return owner.args[1]
        if owner.op == "expectation" and term.label == "Not":
            return Term("expectation", not owner.value, owner.args)
        return value

    def check(self, claims: Sequence[Claim], timeout: float | None = None) -> list[Step]:
        last = self.steps[-1] if self.steps else None
        if last and last.claim and last.term.op == "call" and last.term.label.startswith("Should"):
            # A call whose result is checked, as in `Assert.True(policy.ShouldRetry())`, is no check itself.
            if last.claim.subject != last.term and any(claim.subject == last.term for claim in claims):
                last.role, last.claim = Role.ACTION, None
        return super().check([each for claim in claims for each in restated(claim)], timeout)

    def expression_statement(self, value: Term) -> None:
        is_own = value.receiver is None or (value.receiver.op == "name" and value.path[:1].isupper())
        last = self.steps[-1] if self.steps else None
        if not (last and last.role is Role.ACTION and last.term == value):
            return
        if is_own and _SKIP_NAME.match(value.label):
            self.record(Role.SKIP, value)
        elif _LIKELY_CHECK_NAME.match(value.label):
            if is_own or value.label.startswith("Verify") or value.label.endswith("Matches"):
                self._unknown_check(value)

    def framework_call(self, term: Term, start: int) -> Term | None:
        if is_constraint(term):
            return term
        first = len(self.steps)
        value = self._library_check(term)
        if value is None:
            return mock_call(self, term) or self._ordinary_call(term)
        # NUnit's asynchronous assertions block until they are done.
        blocks = self.framework == "nunit" and term.path.startswith("assert.")
        if term.label.endswith("Async") and not blocks:
            for step in self.steps[first:]:
                step.needs_await = step.role is Role.CHECK
        return value

    def _library_check(self, term: Term) -> Term | None:
        label, receiver, given = term.label.removesuffix("Async"), term.receiver, arguments_of(term)
        if receiver is None or receiver == name("Assertions"):
            if label == "Should" and given.values:
                return node("assertion", given.values[0], given.values[0])
            if label == "Expect" and len(term.arguments) == 1 and given.values:
                return Term("expectation", False, given.values)
            is_imported = any(each.endswith("Assert") for each in self.imported_statics())
            return self._assert(label, "assert", given) if is_imported and rule_of("assert", label) else None
        if receiver.op == "expectation":
            return self._web_check(label, receiver, given)
        if receiver.op == "assertion":
            return self._fluent(label, receiver, given)
        if receiver.op == "name" and receiver.label in (
            "assert",
            "StringAssert",
            "CollectionAssert",
            "Should",
        ):
            return self._assert(label, receiver.label, given)
        if receiver.op == "name" and receiver.label.endswith("Assert") and rule_of("assert", label):
            return self._assert(label, "assert", given)
        if label.startswith("Should") and rule_of("should", label.removeprefix("Should").removeprefix("Not")):
            return self._fluent(
                label.removeprefix("Should"), node("assertion", receiver, receiver), given
            ).args[1]
        return None

    def _assert(self, label: str, owner: str, given: Arguments) -> Term:
        """Record a static method of `Assert` or its like, whose arguments are in the library's own order."""
        named = sorted(given.named, key=lambda key: ("actual" in key, not key.startswith("expected")))
        values = [*given.values, *(given.named[key] for key in named if key.startswith(_OPERANDS))]
        if label in ("Multiple", "EnterMultipleScope", "Scope", "Fail") or not values:
            for each in values:
                self.callback(each)
            return NULL
        if label == "That":
            if len(values) > 1 and is_constraint(values[1]):
                record_constraint(self, values[0], values[1])
                return NULL
            summary = self.callback(values[0])
            values[0], label = summary.args[0] if summary.op == "func" else summary, "True"
        special = table("csharp/matchers", "meanings")
        keys = (f"{self.framework} {owner}.{label}", f"{owner}.{label}")
        label = next((special[name_key(key)] for key in keys if name_key(key) in special), label)
        rule, functions = rule_of("assert", label), [isinstance(each.ref, Closure) for each in values]
        if rule.endswith("raises"):
            at = functions.index(True) if any(functions) else int(values[0].label.endswith("Exception"))
        elif any(functions):
            at = functions.index(False) if not all(functions) else 0
        elif rule.endswith("between") and self.framework == "mstest":
            at = 2
        elif rule.endswith("instance"):
            at = int(self.framework != "mstest" and not given.types)
        else:
            at = int(name_key(label) in table("csharp/matchers", "expected_first"))
        if label == "AreEqual" and values[2:3] == [TRUE]:
            given = replace(given, ignores_case=True)
        subject = values.pop(min(at, len(values) - 1))
        if rule.endswith("raises") and label == "Throws" and values and values[0].text and owner == "assert":
            record(
                self, Assertion("should", "WithParameterName", RAISED, replace(given, values=(values[0],)))
            )
        return record(self, Assertion("assert", label, subject, replace(given, values=tuple(values))))

    def _fluent(self, label: str, chain: Term, given: Arguments) -> Term:
        """Record one link of a chain, and return the chain with what `Which` would give."""
        subject, which = chain.args
        if label in ("Because", "As", "Equals"):
            return chain
        negated = not rule_of("should", label) and "Not" in label
        matcher = label.replace("Not", "", 1) if negated else label
        if which == RAISED and label.startswith(("With", "Where")):
            subject = attr(RAISED, "Message") if label.startswith("WithMessage") else RAISED
            subject = attr(RAISED, "InnerException") if label.startswith("WithInner") else subject
        operands = [
            each for key, each in given.named.items() if key.startswith(("expect", "unexpect", "pred"))
        ]
        given = replace(given, values=(*operands, *given.values))
        if matcher.endswith("EquivalentOf") and given.values and given.values[0].text:
            given = replace(given, ignores_case=True)
        value = record(self, Assertion("should", matcher, subject, given, negated))
        return node("assertion", chain.args[0], RAISED if which == RAISED else value)

    def _web_check(self, label: str, expectation: Term, given: Arguments) -> Term:
        values = [_options(each) for each in (*given.values, *given.named.values())]
        timeout = values[-1].entries.get("timeout") if values else None
        claims = from_matcher("expect", label, expectation.args[0], values, bool(expectation.value))
        self.check(claims, amount_of(timeout) if timeout else None)
        return NULL

    def _ordinary_call(self, written: Term) -> Term:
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
            values = tuple(map(_options, values))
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
                _CHECK_NAME.match(label) or re.match(r"Verify(?![a-z])", label)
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
        if receiver is None or (receiver.op == "name" and receiver.label[:1].isupper()):
            at = next((at for at, each in enumerate(values) if each.op not in ("lit", "list", "dict")), None)
            receiver = name(term.label) if at is None else values.pop(at)
        if term.label == "Verify" and not values:
            claim = Claim(canonical(receiver), "snapshot")
        else:
            claim = unknown_claim(term.label, receiver, (*values, *given.types))
        return self.check([claim], amount_of(limits[0]) if limits else None)


def _options(value: Term) -> Term:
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
