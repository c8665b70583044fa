"""Recognises the calls of Java's test libraries, and unknown helpers that are named like checks."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...model.claims import Claim, from_condition
from ...model.suite import Role, Step
from ...model.syntax import Statement
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, mapping, name, node
from ...tracing.calls import amount_of
from ...tracing.flow import rows_to_follow
from ...tracing.tracer import Loader
from ...tracing.values import Closure, Scope, rows_of
from . import errors, fluent, responses
from .assertions import assertion, style_of
from .claims import hamcrest, helper_claim, is_hamcrest, joined, raises, standard_form
from .expressions import Written
from .idioms import constant, size_of, value_of
from .lowering import RAISED
from .mockito import VERIFIED, request_claims, time_allowed, verification
from .recognition import Recogniser
from .traits import TRAITS
from .vocabulary import is_among
from .waits import element, polled_condition, wait

_HELPER = re.compile(
    r"(?:assert|verify|check|expect|validate|ensure|should|then|test|doTest|runTest|compare)(?![a-z])"
)
_METHOD = re.compile(
    r"assert(?![a-z])|(?:verify|expect|should)[A-Z]|should$|expected\w*(?:Count|Received)$|[a-z]+AndAssert"
)
_EXCEPTION_TYPE = re.compile(r"(?:assertThat|then)(\w*Exception)(OfType)?")
_VERIFIER = re.compile(r"(?i:mock|server)|Verifier")
_POLLS = re.compile(r"a?wait(?![a-z])|pollUntil|eventually|assertEventually")
_SKIPS = re.compile(r"assum(?:e(?!Role)|ing)(?![a-z])|skip(?:Test)?(?:If|Unless|On|When)[A-Z]")
_SOFT = ("SoftAssertions", "SoftAssert", "BDDSoftAssertions")


class JavaTracer(Recogniser):
    traits = TRAITS

    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self.how_written = Written()
        """Of the call that is being recognised."""
        self.unreported: list[Step] = []
        """The soft checks that no `assertAll` has followed yet."""
        self.orders: set[Term] = set()
        """The `InOrder` objects through which the test has verified a call."""
        self._is_soft = False

    def rewrite_call(self, written: Term, scope: Scope) -> Term:
        is_library = isinstance(written.ref, Written) and written.ref.library
        if is_library or written.label == "assertThat":
            return _unresolved(written)
        return super().rewrite_call(written, scope)

    def evaluate(self, term: Term, scope: Scope) -> Term:
        if term.op in ("name", "attr") and term.ref is _AS_WRITTEN:
            return attr(self.evaluate(term.args[0], scope), term.label) if term.args else name(term.label)
        start, value = len(self.steps), super().evaluate(term, scope)
        if term.op == "attr":
            return constant(value)
        if term.op == "call" and _POLLS.match(term.label):
            for function in (each for each in term.arguments if each.op == "func"):
                polled_condition(self, self.evaluate(function, scope))
        if term.op == "call" and len(self.steps) > start:
            checks = [step for step in self.steps[start:] if step.claim]
            for step in checks if checks and self._is_helper(term, scope) else ():
                step.helpers += (term.label,)
        is_followed = value.op == "call" and isinstance(value.args[0].ref, Closure)
        if is_followed and term.label.startswith(("assert", "verify")) and value.label == term.label:
            # A helper that only throws is a check all the same.
            steps = self.steps[start:]
            if not any(step.role is Role.CHECK and not step.incidental for step in steps):
                for step in steps:
                    step.incidental &= step.role is not Role.CHECK
        return value

    def _is_helper(self, written: Term, scope: Scope) -> bool:
        return written.receiver is None and any(self.methods_named(written.label, scope))

    def check(self, claims: Sequence[Claim], timeout: float | None = None) -> list[Step]:
        standard = map(standard_form, claims)
        steps = super().check([claim for claim in standard if not self._narrows_error(claim)], timeout)
        for step in steps:
            step.fails_on_null = True
        return steps

    def _expected_error(self) -> Step | None:
        return next((s for s in reversed(self.steps) if s.claim and _must_throw(s.claim)), None)

    def expect_error(self, code: Term) -> None:
        """Record that the code must throw, unless the test already expects an exception."""
        if self._expected_error() is None:
            self.check([raises(code, name("Throwable"))])

    def _narrows_error(self, claim: Claim) -> bool:
        """Merge a claim on the type or presence of the exception into the check that it is thrown."""
        step = self._expected_error() if claim.subject == RAISED else None
        if step is None or step.claim is None or step.guards != self.flow.guards:
            return False
        if claim.relation == "instance" and not claim.negated and claim.expected and claim.expected.entries:
            step.claim, step.site = replace(step.claim, expected=claim.expected), self.site
        elif (claim.expected, claim.negated) != (NULL, True):
            return False
        step.incidental = False
        return True

    def check_unread(self, label: str, arguments: Sequence[Term], receiver: Term | None = None) -> None:
        """Record a check whose code is not at hand."""
        for step in self.check([replace(helper_claim(label, arguments, receiver), is_unread=True)]):
            step.term = call(name(label), *arguments, *filter(None, [receiver]))

    def expression_statement(self, value: Term) -> None:
        if value.op == fluent.ASSERTED and isinstance(value.ref, str):
            self.check_unread(value.ref, value.args)

    def framework_call(self, term: Term, start: int) -> Term | None:
        written = self.written.ref if isinstance(self.written.ref, Written) else Written()
        outer, site, self.how_written = self.how_written, self.site, written
        self.site, before = written.site or site, len(self.steps)
        value = self._link(term) or self._library_call(term) or self._helper(term)
        if value is not None:
            # To compute what is checked is no action of the test.
            self.steps[start:before] = [
                step for step in self.steps[start:before] if step.role is not Role.ACTION
            ]
        value = value or wait(self, term, start) or self._other_call(term)
        if value is None and "Else" not in term.label:
            self._check_not_called(term.arguments)
        self.how_written, self.site = outer, site
        return value

    def _check_not_called(self, arguments: Sequence[Term]) -> None:
        """Record a check for each callback that fails the test whenever it is called."""
        for function in (each.ref.function for each in arguments if isinstance(each.ref, Closure)):
            if failure := next(filter(_is_failure, function.body), None):
                self.site = failure.site
                self.check([Claim(name("failure"), "reached", negated=True)])

    def run_code(self, function: Term) -> Term:
        """Follow code that is expected to throw or not to, and return the subject that stands for it."""
        start = len(self.steps)
        summary = self.callback(function)
        return self.code_since(start, summary.args[0] if summary.args else function)

    def code_since(self, start: int, result: Term = NULL) -> Term:
        actions = [step.term for step in self.steps[start:] if step.role is Role.ACTION]
        return node("func", actions[-1] if actions and result.op != "call" else result)

    def check_no_error(self, code: Term) -> None:
        """Record that the code must not throw. The step's term is the call, which asks as much by itself."""
        self.check([Claim(code, "raises", negated=True)])[0].term = code.args[0]

    def combine(self, functions: Sequence[Term], subject: Term, negated: bool) -> None:
        """Follow functions of which just one, or with `negated` none, needs to pass its checks."""
        options = []
        for function in functions:
            start = len(self.steps)
            self.callback(function, subject)
            claims = [step.claim for step in self.steps[start:] if step.claim]
            options.append([replace(claim, negated=claim.negated != negated) for claim in claims])
            del self.steps[start:]
        self.check(joined(options, any_of=not negated))

    def _link(self, term: Term) -> Term | None:
        """Follow a call that continues a chain of checks."""
        label, chain, arguments = term.label, term.receiver, term.arguments
        if chain is None:
            return None
        if chain.op == fluent.ASSERTED and label == "should":
            return Term(
                VERIFIED, None, (chain.args[0], *arguments[-1:]), next(filter(_is_order, arguments), None)
            )
        if chain.op in (fluent.ASSERTED, fluent.THROWN):
            start, value = len(self.steps), fluent.link(self, chain, label, arguments)
            if self._is_soft:
                self.unreported += self.steps[start:]
            return value
        if chain.op == VERIFIED:
            self._verify(chain.args[0], chain.args[-1], label, arguments, self._place_in(chain.ref))
            return NULL
        is_request = label == "then" and not arguments and is_among("requests", chain.label)
        if is_request or chain.path in ("StepVerifier.create", "StepVerifier.withVirtualTime"):
            source = chain if is_request else next(iter(chain.arguments), chain)
            chain = responses.response(source.args[0] if source.op == "func" and source.args else source)
        if chain.op == responses.RESPONSE and errors.signal(self, chain.args[0], label, arguments):
            return chain
        if chain.op == responses.RESPONSE or is_among("response_starts", label):
            given = tuple(self.callback(each, responses.response(chain).args[0]) for each in arguments)
            value, claims = responses.link(responses.response(chain), label, given)
            if not any(isinstance(each.ref, Closure) for each in arguments) or label.endswith("Matches"):
                self.check(claims)
            return value
        return None

    def _place_in(self, order: object) -> str:
        """Return where a verification comes among those of an `InOrder`, if it is made through one."""
        if not isinstance(order, Term):
            return "in_any_order"
        is_first = order not in self.orders
        self.orders.add(order)
        return "first_in_order" if is_first else "later_in_order"

    def _verify(
        self, mock: Term, mode: Term, method: str, arguments: Sequence[Term], order: str = "in_any_order"
    ) -> None:
        self.check(verification(mock, mode, method, tuple(map(self.callback, arguments)), order))
        if limit := time_allowed(mode):
            self.record(Role.WAIT, attr(mock, method), amount_of(limit))

    def _library_call(self, term: Term) -> Term | None:
        label, receiver, arguments = term.label, term.receiver, term.arguments
        if _SKIPS.match(label) and (
            receiver is None or (receiver.op == "name" and receiver.label[:1].isupper())
        ):
            return self._assume(term)
        if label == "assertAll":
            self.unreported.clear()
            for each in arguments:
                for function in rows_of(each) or (each,):
                    self.callback(function)
            return NULL
        if found := _EXCEPTION_TYPE.fullmatch(label):
            kind = arguments[0] if arguments else name(found[1])
            return node(fluent.THROWN, NULL, NULL if found[1] == "NoException" else kind)
        if not arguments:
            return None
        if label.startswith("verify"):
            return self._mockito(term)
        if is_among("run_functions", label) and (value := self._run(term)):
            return value
        if label in ("assertThat", "checkThat") and len(arguments) > 1 and arguments[-1].op != "name":
            if len(arguments) == 2 and arguments[0].text and not is_hamcrest(arguments[1]):
                self.check(from_condition(arguments[1]))
            else:
                self.check(hamcrest(arguments[-2], arguments[-1]))
            return NULL
        is_soft = receiver is not None and receiver.op == "call" and receiver.label in _SOFT
        if len(arguments) == 1 and (
            label.startswith("assertThat") or (label == "then" and (is_soft or not receiver))
        ):
            self._is_soft = is_soft
            is_known = label in ("assertThat", "then")
            return Term(fluent.ASSERTED, None, arguments, None if is_known else label)
        if label == "assertWith" and len(arguments) > 1:
            return fluent.link(self, fluent.asserted(arguments[0]), "satisfies", arguments[1:])
        if label == "assertWithMessage":
            return fluent.asserted(NULL)
        if errors.expected_by_rule(self, term):
            return NULL
        if (
            label.startswith("assert")
            and (claims := assertion(label[6:], arguments, self._style(term))) is not None
        ):
            if receiver and receiver.label == "JSONAssert" and arguments[-1] in (FALSE, name("LENIENT")):
                claims = [replace(claim, tolerance=mapping({"anyorder": TRUE})) for claim in claims]
            steps = self.check(claims)
            self.unreported += steps if is_soft else []
            return arguments[1] if label == "assertInstanceOf" else NULL
        return None

    def _style(self, term: Term) -> str:
        """Return the library whose order of arguments an `assert...` call follows."""
        imports, library = self.imports_of(self.site.file), self.how_written.library
        if term.receiver:
            return "testng" if term.receiver.label == "SoftAssert" else ""
        owners = [library, *imports.meanings(library)] if library else imports.owners(term.label)
        frameworks = [
            f"{owner}.{each}" for owner, each in imports.classes if each in ("Test", "TestCase", "*")
        ]
        return next(filter(None, map(style_of, (*owners, *frameworks))), "")

    def _assume(self, term: Term) -> Term:
        if term.label == "assumingThat" and len(term.arguments) == 2:
            with self.only_if(term.arguments[0]):
                self.callback(term.arguments[1])
        else:
            self.record(Role.SKIP, term)
        return NULL

    def _run(self, term: Term) -> Term | None:
        """Follow a call that is given code, and checks whether that throws or how long it takes."""
        label, arguments = term.label, term.arguments
        function = next((each for each in arguments if isinstance(each.ref, Closure)), None)
        if not label.startswith(("assert", "expectThrows", "catch", "then")):
            return None
        start, at = len(self.steps), arguments.index(function) if function else min(1, len(arguments) - 1)
        code = self.run_code(arguments[at])
        kind = next(
            (each for each in arguments if each.op in ("name", "attr", "list") and each is not arguments[at]),
            None,
        )
        if label.startswith("assertTimeout"):
            self.check([Claim(name("elapsed"), "at_most", arguments[0])])
        elif label == "assertDoesNotThrow":
            self.check_no_error(code)
        elif label.endswith(("By", "Code")):
            return node(fluent.THROWN, code, name("Throwable"))
        else:
            if kind and kind.label in ("AssertionError", "AssertionFailedError", "Throwable"):
                self.swallow(start, "its failure is now expected")
            claim = raises(code, kind or name("Throwable"), exactly=label.endswith("Exactly"))
            self.check([claim])[0].incidental = label.startswith("catch")
            return RAISED
        return code.args[0]

    def _mockito(self, term: Term) -> Term | None:
        label, receiver, arguments = term.label, term.receiver, term.arguments
        if is_among("no_interactions", label):
            for mock in arguments:
                calls = Term("aspect", "calls", (attr(mock, "others") if "More" in label else mock,))
                self.check([Claim(calls, "equals", lit(0))])
            return NULL
        if label != "verify":
            return None
        if requests := request_claims(arguments):
            self.check(requests)
            return NULL
        if receiver and isinstance(arguments[0].ref, Closure):
            static = self.callback(arguments[0]).args[0]
            self._verify(static.receiver or receiver, arguments[-1], static.label, static.arguments)
            return NULL
        is_mockito = receiver is None or _is_order(receiver)
        is_chained = is_mockito and not self.how_written.is_statement
        return Term(VERIFIED, None, arguments, receiver) if is_chained else None

    def _helper(self, term: Term) -> Term | None:
        """Record a call whose code is not at hand, if it is named like a check."""
        label, receiver = term.label, term.receiver
        is_own = receiver is None or receiver.label in ("this", "super")
        is_static = receiver is not None and receiver.op == "name" and receiver.label[:1].isupper()
        is_support = is_static and receiver is not None and re.search("Test|Assert|Verif", receiver.label)
        is_named = _HELPER.match(label) if is_own or is_support else _METHOD.match(label)
        if receiver and label == "verify":
            is_named = _VERIFIER.search(receiver.path)
        if not is_named or not (
            self.how_written.is_statement or label.startswith(("assert", "shouldBe", "shouldHave"))
        ):
            return None
        start = len(self.steps)
        arguments = tuple(map(self.callback, term.arguments))
        if not any(step.role is Role.CHECK for step in self.steps[start:]):
            self.check_unread(label, arguments, None if is_own or is_static or arguments else receiver)
        return call(term.args[0], *arguments)

    def _other_call(self, term: Term) -> Term | None:
        label, receiver, arguments = term.label, term.receiver, term.arguments
        function = arguments[0] if len(arguments) == 1 and isinstance(arguments[0].ref, Closure) else None
        if receiver is None:
            return NULL if label == "fail" else value_of(term)
        if function and label == "forEach":
            for row in rows_to_follow(rows_of(receiver), receiver):
                self.callback(function, row)
            return NULL
        if function and label == "ifPresent":
            with self.only_if(node("!=", size_of(receiver), lit(0))):
                return self.callback(function, receiver)
        if function and label.endswith("Match"):
            return value_of(call(term.args[0], self.callback(function)))
        if label in ("findElement", "findElements") and arguments:
            return element(receiver, arguments[0])
        if label == "executeScript" and len(arguments) > 1 and ".click()" in (arguments[0].text or ""):
            self.record(Role.ACTION, call(attr(arguments[1], "click"))).forced = True
            return NULL
        if stubbed := _stubbed(term):
            self.record(Role.MOCK, node("mock", stubbed, name("answer")))
        return value_of(term)


_AS_WRITTEN = object()


def _is_order(term: Term) -> bool:
    return "inorder" in term.label.lower()


def _is_failure(statement: Statement) -> bool:
    if statement.kind == "throw":
        return "Assertion" in statement.site.text
    return statement.kind in ("do", "return") and any(each.path == "fail" for each in statement.terms)


def _must_throw(claim: Claim) -> bool:
    return claim.relation == "raises" and not claim.negated


def _unresolved(written: Term) -> Term:
    """Return the call such that no method of the test's own is taken for the library's."""
    callee = written.args[0]
    return Term(
        "call",
        None,
        (Term(callee.op, callee.value, callee.args, _AS_WRITTEN), *written.arguments),
        written.ref,
    )


def _stubbed(term: Term) -> Term | None:
    """Return the method for which `when(a.b()).thenReturn(c)` or `doReturn(c).when(a).b()` sets an answer."""
    receiver = term.receiver
    if receiver is None or receiver.label not in ("when", "given") or not receiver.arguments:
        return None
    target = receiver.arguments[0]
    if receiver.receiver and receiver.receiver.label in ("doReturn", "doAnswer"):
        return attr(target, term.label)
    is_answer = term.label in ("thenReturn", "thenAnswer", "willReturn", "willAnswer")
    return target.args[0] if is_answer and target.op == "call" else None
