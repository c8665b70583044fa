"""Recognises the calls of assertion libraries and of Playwright."""

from dataclasses import replace

from ...model.claims import from_matcher
from ...model.suite import Role
from ...model.terms import NULL, TRUE, Term, attr, name, node
from ...model.vocabulary import name_key, table
from ...tracing.calls import amount_of
from ...tracing.values import Closure, Scope
from .calls import CallTracer, web_options
from .constraints import is_constraint, record_constraint
from .idioms import RAISED, Arguments, arguments_of
from .matching import Assertion, record, rule_of
from .mocks import mock_call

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


class CheckTracer(CallTracer):
    framework = "xunit"
    """That of the test being followed: they give one name different meanings."""

    def evaluate(self, term: Term, scope: Scope) -> Term:
        value = super().evaluate(term, scope)
        owner = value.args[0] if term.op == value.op == "attr" else NULL
        if owner.op == "assertion" and term.label in ("And", "Or"):
            return RAISED if owner.args[1] == RAISED else owner
        if owner.op == "assertion" and term.label in ("Which", "Subject", "WhoseValue"):
            return owner.args[1]
        if owner.op == "expectation" and term.label == "Not":
            return Term("expectation", not owner.value, owner.args)
        return value

    def framework_call(self, term: Term, start: int) -> Term | None:
        if is_constraint(term):
            return term
        first = len(self.steps)
        value = self._library_check(term)
        if value is None:
            return mock_call(self, term) or self.ordinary_call(term)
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
        values = [web_options(each) for each in (*given.values, *given.named.values())]
        timeout = values[-1].entries.get("timeout") if values else None
        claims = from_matcher("expect", label, expectation.args[0], values, bool(expectation.value))
        self.check(claims, amount_of(timeout) if timeout else None)
        return NULL
