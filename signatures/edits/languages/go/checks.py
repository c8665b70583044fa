"""Recognises the calls that check: testify, Gomega, quicktest, gotest.tools, mocks and unseen helpers."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...comparison.outcomes import is_error_guard
from ...model.claims import Claim, canonical, from_matcher, is_constant, is_known
from ...model.suite import Role, Step
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, name, negate, node, show, split_words
from ...tracing.calls import amount_of
from ...tracing.guards import guards_for
from ...tracing.values import Closure, Scope
from .loops import ASSERT
from .lowering import SKIP
from .matchers import file_exists, named, of_checker, of_condition, of_gomega, of_testify, panics
from .standard import OWN_CONTAINS, OWN_POINTER, is_settled, standard_value
from .values import HANDLE, GoValues

SUITE = "suite"
_PANIC = name("panic")
_ASSERTIONS = name("assertions")
_LIBRARIES = ("assert", "require", "is", "must", "test", "qt", "quicktest")
_GOMEGA_SUBJECT = re.compile(r"(Expect|Ω|Eventually|Consistently)(WithOffset)?")
_GOMEGA_VERBS = {"To": False, "Should": False, "ToNot": True, "NotTo": True, "ShouldNot": True}
_GOMEGA_TIMEOUT = 1000
_DURATION = re.compile(r"(\d+(?:\.\d+)?)(ms|s|m|h)")
_UNITS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000}
_SKIPS_BY_NAME = re.compile(r"(?:[Mm]aybe|[Tt]est)?[Ss]kip(?:[A-Z]\w*)?|\w+OrSkip")
_NEEDS_BY_NAME = re.compile(r"(?:[Rr]equires?|[Nn]eeds?|[Mm]ustHave)(?!No[A-Z]|Empty|Clean|Valid)[A-Z]\w*")
_WAITS_BY_NAME = re.compile(r"(?i)wait(?:for|until)|eventually|^poll")
_CHECK_BY_NAME = re.compile(r"(?:[Aa]ssert|[Ee]xpect|verify)(?:[A-Z]\w*)?")
_MESSAGE = re.compile(r'(?:\.(?:Error|Fatal)f?\(|, )"((?:[^"\\]|\\.)*)"')
_READERS = ("os.ReadFile", "os.ReadDir", "os.Open", "ioutil.ReadFile")
_CALL_COUNTS = {"Once": 1, "Twice": 2, "AnyTimes": 0, "Maybe": 0}


class GoTracer(GoValues):
    def evaluate(self, term: Term, scope: Scope) -> Term:
        match term.op:
            case "call" if term.args[0] == ASSERT:
                return self._assert(*(self.evaluate(each, scope) for each in term.arguments))
            case "call" if term == SKIP:
                self.record(Role.SKIP, name("skip"))
                return NULL
            case "call" if term.args[0].op == "name" and _is_plain_helper(term):
                value = call(term.args[0], *(self.evaluate(each, scope) for each in term.arguments))
                return standard_value(value) or value
            case "call" if term.label in _GOMEGA_VERBS and term.arguments and self._gomega(term, scope):
                return TRUE
            case "call" if term.label in ("As", "ErrorAs"):
                value = super().evaluate(term, scope)
                names = [each for each in term.arguments if each.op == "name"][-2:]
                if len(names) == 2 and (error := self.evaluate(names[0], scope)).op == "aspect":
                    self.bind(names[1], error, scope, declare=False)
                return value
            case "skipped if":
                return self._skipped_if(self.evaluate(term.args[0], scope))
            case "discard":
                value = self.evaluate(term.args[0], scope)
                if self.steps and self.steps[-1].term is value:
                    self.note_error(value)
                    self._unused_result(value)
                return value
            case "defer":
                start = len(self.steps)
                for each in term.args:
                    self.evaluate(node("discard", each), scope)
                self.as_teardown(start)
                self._recovered(start)
                return NULL
        return super().evaluate(term, scope)

    def check(self, claims: Sequence[Claim], timeout: float | None = None) -> list[Step]:
        steps = super().check(claims, timeout)
        for step in steps:
            step.message = "".join(_MESSAGE.findall(self.site.text)[-1:])
        for step in filter(is_error_guard, steps):
            called = step.claim.target if step.claim else NULL
            if called.path in _READERS and called.arguments:
                self._implied(file_exists(called.arguments[0]))
            outer = self.site
            for site, failure in self.failures.get(called, ()):
                self.site = site
                super().check(of_condition(negate(failure)))
            self.site = outer
        return steps

    def _implied(self, claim: Claim) -> None:
        """Record what a check ensures by the way, unless the test has asked for it already."""
        if all(step.claim != claim for step in self.steps):
            super().check([claim])[0].incidental = True

    def as_teardown(self, start: int) -> None:
        """Take the error guards from `start` on for parts of the clean-up, which may come and go."""
        for step in self.steps[start:]:
            step.incidental |= is_error_guard(step)

    def _recovered(self, start: int) -> None:
        """Guard what follows a deferred `recover` that fails nothing, since a panic now passes."""
        deferred = self.steps[start:]
        if any(step.term == _PANIC for step in deferred) and not _has_check(deferred):
            self.flow.guards |= guards_for(negate(_PANIC), self.site.opening())

    def _assert(self, condition: Term, limit: Term = NULL) -> Term:
        if condition == FALSE and is_settled(condition):
            # A failure that no condition of its own leads to, as in a callback that must not be called.
            self.check([Claim(name("failure"), "reached", negated=True)])
        elif not is_settled(condition):
            start = len(self.steps)
            self.check(of_condition(condition))
            if limit != NULL:
                self._limit(start, amount_of(limit))
        return NULL

    def _skipped_if(self, condition: Term) -> Term:
        """Record that an error is looked at, though it now leads to a skip."""
        if not is_settled(condition):
            for claim in of_condition(negate(condition)):
                if claim.aspect == "error" and claim.expected == NULL and not claim.negated:
                    self.check([claim])[0].swallow("the test is skipped instead", self.site)
        return condition

    def framework_call(self, term: Term, start: int) -> Term | None:
        label, receiver, arguments = term.label, term.receiver, term.arguments
        if label in ("T", "GinkgoT", "GinkgoTB") and not arguments:
            return HANDLE
        if label == "recover" and not receiver:
            return self.record(Role.ACTION, _PANIC).term
        if label in ("Require", "Assert") and receiver and not arguments:
            return _ASSERTIONS
        if (
            label in ("New", "NewRelaxed")
            and receiver
            and receiver.label in _LIBRARIES
            and HANDLE in arguments
        ):
            return HANDLE if receiver.label in ("qt", "quicktest") else _ASSERTIONS
        if self._assertion(term) or self._mock_check(term):
            return TRUE
        if receiver == HANDLE and label in ("Log", "Logf", "Helper", "Parallel"):
            return NULL
        if label == "ContainsFunc" and len(arguments) == 2:
            found = self.callback(arguments[1], node("index", arguments[0], name("some")))
            return found.args[0] if found.op == "func" and found.args else term
        if _WAITS_BY_NAME.search(label) and (awaited := self._awaited(arguments)):
            limits = [each for each in arguments if each.number]
            return self._assert(awaited, *limits[:1]) if HANDLE in arguments else awaited
        if (value := standard_value(term)) is not None:
            return value
        if _is_unseen_skip(term):
            self.record(Role.SKIP, name(label))
            return term
        begun = len(self.steps)
        for argument in (*arguments, *(receiver.arguments if receiver else ())):
            if argument.op in ("dict", "list"):
                self.follow_stored(argument)
        term = call(term.args[0], *map(self._followed, arguments))
        if label in ("Cleanup", "DeferCleanup"):
            self.as_teardown(begun)
        self.record(Role.WAIT if label == "Sleep" else Role.ACTION, term)
        return term

    def _followed(self, argument: Term) -> Term:
        """Follow a function that is handed over. Its steps stay out of the term, which they would bloat."""
        if not isinstance(argument.ref, Closure):
            return argument
        return node("func", self.callback(argument).args[0])

    def _assertion(self, term: Term) -> bool:
        """Record an assertion of testify or of a library like it. Return whether the call is one."""
        label, receiver, arguments = term.label, term.receiver, term.arguments
        if receiver is None:
            return False
        if receiver in (_ASSERTIONS, HANDLE) or receiver.label == SUITE:
            arguments = arguments[arguments[:1] == (HANDLE,) :]
        elif (
            receiver.op == "name"
            and arguments
            and (receiver.label in _LIBRARIES[:2] or arguments[0] == HANDLE)
        ):
            arguments = arguments[1:]
        else:
            return False
        if not arguments or (receiver == HANDLE and label not in ("Assert", "Check")):
            return False
        if label.endswith("f") and not is_known("go/testify", label):
            label = label[:-1]
        is_gotest = isinstance(receiver.ref, str) and receiver.ref.startswith("gotest.tools")
        if is_gotest and label in ("Equal", "Error"):
            label, arguments = ("Equal", arguments[1::-1]) if label == "Equal" else ("EqualError", arguments)
        if label in ("Assert", "Check") and (is_gotest or receiver == HANDLE or receiver.label in _LIBRARIES):
            self.check(_of_comparison(arguments, is_gotest))
        elif is_known("go/testify", label):
            self.check(of_testify(label, arguments))
        elif label in ("Eventually", "Never", "Condition", "EventuallyWithT"):
            start, result = len(self.steps), self._polled(arguments[0])
            if label != "EventuallyWithT":
                self.check(of_condition(negate(result) if label == "Never" else result))
            if label.startswith("Eventually") and len(arguments) > 1:
                self._limit(start, amount_of(arguments[1]))
        elif label in ("Panics", "NotPanics", "PanicsWithValue", "PanicsWithError"):
            expected = arguments[:1] if "With" in label else ()
            self.callback(arguments[min(len(expected), len(arguments) - 1)])
            self.check([panics(expected, label == "NotPanics")])
        else:
            return False
        return True

    def _awaited(self, arguments: Sequence[Term]) -> Term | None:
        """Return the condition that an unseen helper is given to poll, if it is given one."""
        for each in arguments:
            if isinstance(each.ref, Closure) and "func() bool" in each.ref.function.site.text:
                return self._polled(each)
        return None

    def _polled(self, source: Term) -> Term:
        """Return the value that a polled function gives."""
        if isinstance(source.ref, Closure):
            start = len(self.steps)
            value = self.invoke(source.ref) or call(
                name("polled"), self.steps[-1].term if self.steps else NULL
            )
            for step in self.steps[start:]:
                step.ignores_error = False  # An error only leads to another try.
            self.failures[value] = self.failures.pop(source.ref.function, [])
            return value
        return call(source) if source.op == "attr" else source

    def _limit(self, start: int, timeout: float) -> None:
        """Record the wait for the last check since `start`. As a step of its own, a first one is clean."""
        for step in [step for step in self.steps[start:] if step.claim][-1:]:
            self.record(Role.WAIT, node("within", step.term), timeout)

    def _gomega(self, written: Term, scope: Scope) -> bool:
        """Record `Expect(x).To(matcher)` or one of its relatives. Return whether the call is one."""
        links = list((written.receiver or NULL).chain())
        head = next(
            (each for each in links if _GOMEGA_SUBJECT.fullmatch(each.label) and each.arguments), None
        )
        if head is None:
            return False
        start = len(self.steps)
        given = [self.evaluate(each, scope) for each in head.arguments[head.label.endswith("Offset") :]] or [
            NULL
        ]
        if given[0].label.lower().endswith(("ctx", "context")) and len(given) > 1:
            given.pop(0)
        subject, polls = given[0], head.label.startswith(("Eventually", "Consistently"))
        if polls or isinstance(subject.ref, Closure):
            subject = self._polled(subject)
        if any(link.label == "Error" for link in links):
            self._implied(Claim(subject, "equals", NULL))  # Gomega wants the other results to be zero.
            subject = Term("aspect", "error", (subject,))
        begun, matcher = len(self.steps), self.evaluate(written.arguments[0], scope)
        self.steps[begun:] = [step for step in self.steps[begun:] if step.claim]
        if subject.op == "tuple" and subject.args and matcher.label not in ("Succeed", "HaveOccurred"):
            subject = subject.args[0]
        if not (
            polls
            and subject.path == "polled"
            and matcher.label == "Succeed"
            and _has_check(self.steps[start:])
        ):
            self.check(of_gomega(subject, matcher, _GOMEGA_VERBS[written.label]))
        if head.label.startswith("Eventually"):
            chained = [link.arguments for link in links if link.label in ("WithTimeout", "Within")]
            limits = [self.evaluate(each[0], scope) for each in chained if each] or given[1:2]
            self._limit(start, _milliseconds(limits[0]) if limits else _GOMEGA_TIMEOUT)
        return True

    def _mock_check(self, term: Term) -> bool:
        """Record a check on one of testify's mocks. Return whether the call is one."""
        label, receiver, arguments = term.label, term.receiver, term.arguments[1:]
        if not (receiver and arguments and arguments[0].text):
            return False
        method, rest = attr(receiver, arguments[0].text), arguments[1:]
        if label == "AssertNumberOfCalls":
            self.check(from_matcher("expect", "toHaveBeenCalledTimes", method, rest))
        elif label in ("AssertCalled", "AssertNotCalled"):
            rest = tuple(name("ANY") if each.label == "Anything" else each for each in rest)
            matcher = "toHaveBeenCalledWith" if rest else "toHaveBeenCalled"
            self.check(from_matcher("expect", matcher, method, rest, label == "AssertNotCalled"))
        return label in ("AssertNumberOfCalls", "AssertCalled", "AssertNotCalled")

    def _unused_result(self, term: Term) -> None:
        """Record the check that a call stands for when it is a statement of its own."""
        links = [link for link in term.chain() if link.op == "call"]
        if any(link.label in ("EXPECT", "On") for link in links[1:]):
            self._expected_calls(links)
        elif _is_unseen_check(term):
            self.steps.pop()
            self.check(_of_helper(term))

    def _expected_calls(self, links: list[Term]) -> None:
        """Record how often a mock must be called. One that only supplies an answer is setup."""
        at = next(at for at, link in enumerate(links) if at and link.label in ("EXPECT", "On"))
        first = links[at]
        method = (first.arguments[0].text if first.arguments else None) or links[at - 1].label
        calls = Term("aspect", "calls", (canonical(attr(first.receiver or NULL, method)),))
        counts = [link for link in links[:at] if link.label in _CALL_COUNTS or link.label.endswith("Times")]
        claims = [] if counts else [Claim(calls, "at_least" if first.label == "On" else "equals", lit(1))]
        for link in counts:
            count = link.arguments[0] if link.arguments else lit(_CALL_COUNTS.get(link.label, 1))
            relation = {
                "MinTimes": "at_least",
                "AnyTimes": "at_least",
                "Maybe": "at_least",
                "MaxTimes": "at_most",
            }
            claims.append(Claim(calls, relation.get(link.label, "equals"), count))
        for step in self.check(claims):
            step.incidental = not counts and (
                first.label == "On" or any("Return" in link.label for link in links)
            )


def _has_check(steps: Sequence[Step]) -> bool:
    return any(step.role is Role.CHECK for step in steps)


def _is_plain_helper(term: Term) -> bool:
    """Whether the name and the number of arguments tell what a project's own function computes."""
    shape = {1: OWN_POINTER, 2: OWN_CONTAINS}.get(len(term.arguments))
    return shape is not None and bool(shape.fullmatch(term.label))


def _of_comparison(arguments: Sequence[Term], is_gotest: bool) -> list[Claim]:
    """Return the claims of `Assert` or `Check`: of a condition, a comparison, or a value and its checker."""
    first, *rest = arguments
    checker = rest[0] if rest and not is_gotest else NULL
    negated = checker.label == "Not" and bool(checker.arguments)
    if label := (checker.arguments[0] if negated else checker).label:
        return of_checker(first, label, [each for each in rest[1:] if each.label != "Commentf"], negated)
    if first.arguments and first.receiver and first.receiver.label in ("cmp", "is", "qt"):
        if is_known("go/gomega", first.label) or not is_known("go/testify", first.label):
            return of_checker(first.arguments[0], first.label, first.arguments[1:])
        return of_testify(first.label, first.arguments)
    return of_testify("NoError" if first.op == "aspect" and first.value == "error" else "True", [first])


def _is_unseen_skip(term: Term) -> bool:
    """Whether a helper that is out of sight is named like `skipOnWindows(t)` or `requireDocker(t)`."""
    if _SKIPS_BY_NAME.fullmatch(term.label):
        return HANDLE in term.arguments or not (term.receiver or term.arguments)
    return bool(_NEEDS_BY_NAME.fullmatch(term.label)) and term.arguments == (HANDLE,)


def _is_unseen_check(term: Term) -> bool:
    words = split_words(term.label)
    if HANDLE not in term.arguments:
        return (
            bool(_CHECK_BY_NAME.fullmatch(term.label)) and term.label != "Expect" and not _is_mock_setup(term)
        )
    if term.label in ("RunSpecs", "RegisterTestingT") or term.path == "suite.Run":
        return False
    is_given_cases = any(each.op == "aspect" or _is_table(each) for each in term.arguments)
    may_check = is_given_cases or term.label.startswith("test") or not words.isdisjoint(named("comparing"))
    return not words.isdisjoint(named("checking")) or (may_check and words.isdisjoint(named("preparing")))


def _is_table(term: Term) -> bool:
    return term.op == "list" and bool(term.args) and term.args[0].op == "dict"


def _is_mock_setup(term: Term) -> bool:
    return (
        term.label.startswith("Expect") and "mock" in term.path.lower() + show(term.receiver or NULL).lower()
    )


def _of_helper(term: Term) -> list[Claim]:
    """Return the claims of a helper that is out of sight: its constants are what it expects."""
    arguments = [each for each in term.arguments if each != HANDLE]
    table = next(filter(_is_table, arguments), None)
    others = [each for each in arguments if each is not table]
    computed, constants = (
        [each for each in others if is_constant(each) == wanted] for wanted in (False, True)
    )
    claim = Claim(call(term.args[0], *computed), "passes", node("list", *constants), is_unread=bool(computed))
    return (
        [replace(claim, expected=node("list", *constants, row)) for row in table.args] if table else [claim]
    )


def _milliseconds(limit: Term) -> float:
    """Return Gomega's timeout, which is a duration or a text such as `2s`."""
    parts = _DURATION.findall(limit.text or "")
    return sum(float(amount) * _UNITS[unit] for amount, unit in parts) if parts else amount_of(limit)
