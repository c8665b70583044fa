"""Recognises the checks, stubs, skips and waits of RSpec, Minitest, test-unit, Mocha and Capybara."""

import re
from collections.abc import Sequence

from ...model.claims import Claim, from_condition
from ...model.suite import UNKNOWN_AMOUNT, Role
from ...model.terms import NULL, Term, attr, call, lit, name, negate, node
from ...tracing.calls import amount_of
from ...tracing.tracer import Loader
from ...tracing.values import Closure, Scope
from .assertions import assertion_claims, opaque_claim
from .capybara import PAGE, locator, page_condition, text_of
from .idioms import split_options, words
from .lowering import RAISED, RETRY, lower
from .matchers import BLOCK_SUBJECT, call_claims, claims_of, is_matcher, matcher, member, raises
from .tracer import RubyTracer, passed

CHECK_NAME = re.compile(
    r"(?:assert|refute|expect|verify|should|must|ensure)_\w+[!?]?|check_\w+|\w+_should_\w+"
)
_EXPECTATIONS = ("expect", "expect_any_instance_of", "_", "value")
_STUBS = ("allow", "allow_any_instance_of")
_VERBS = {"to": False, "should": False, "not_to": True, "to_not": True, "should_not": True}
_MOCK_CHAINS = ("expects", "stubs", "should_receive", "should_not_receive", "stub_request")
_SPEC_STYLE = re.compile(r"(must|wont)_(\w+)")
_SPEC_STYLE_NAMES = {"raise": "raises", "be": "operator", "close_to": "in_delta", "within_delta": "in_delta"}
_SUBJECT_FIRST = ("nil", "empty", "include", "respond_to", "operator")
_FAILURES = ("Exception", "ExpectationNotMetError", "Assertion", "AssertionFailedError")
_RETRY_NAME = re.compile(r"(?:with_)?retr(?:y|ies|iable|yable)\w*")
_CONDITION_IN_BLOCK = re.compile(r"refute|assert(?:_block|_true|_false|_eventually|_until)?")
_SKIP_HELPER = re.compile(r"skip_(?:if|unless|on|in|for|when|without)(?:_\w+)?!?")
_MAX_EXPRESSION = 200


class CheckTracer(RubyTracer):
    subject: Term | None = None
    """Of `its`, the subject in place of the group's."""

    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self.custom_matchers: dict[str, Closure] = {}

    def evaluate(self, term: Term, scope: Scope) -> Term:
        if term.op in ("call", "attr"):
            if term.label in _VERBS and term.arguments and (target := self._target(term, scope)):
                return self._expectation(target, term, scope)
            if any(link.label in _MOCK_CHAINS and link.arguments for link in term.chain()):
                return self._mock_chain(term, scope)
            if term.label.endswith(("_difference", "_changes")) and term.arguments:
                term = call(term.args[0], self._as_code(term.arguments[0]), *term.arguments[1:])
        elif term.args and term.args[0].op == "attr" and term.args[0].label in ("should", "should_not"):
            actual, expected = (self.evaluate(each, scope) for each in (term.args[0].args[0], term.args[-1]))
            written = matcher("match", expected) if term.op == "=~" else node(term.op, name("be"), expected)
            self.check(claims_of(actual, written, _VERBS[term.args[0].label]))
            return NULL
        return super().evaluate(term, scope)

    def library_call(
        self, receiver: Term | None, method: str, given: list[Term], block: Term | None
    ) -> Term | None:
        if method.endswith("?"):
            return page_condition(receiver or PAGE, method, given)
        if method in ("find", "all", "first") and given and _is_on_page(receiver, given[0]):
            return self._find(receiver or PAGE, method, given)
        if method in ("find_field", "find_button", "find_link") and given:
            return self._find(receiver or PAGE, method, given)
        if method in words("polls") and block and (receiver is None or receiver.path == "Timeout"):
            limits = [*given[:1], *map(split_options(given)[1].get, ("max", "timeout", "wait"))]
            if limit := next((each for each in limits if each and each.op != "dict"), None):
                self.record(Role.WAIT, name(method), milliseconds(limit))
            return call(name(method), self.summary(block))
        if method in ("current_path", "current_url") and receiver in (None, PAGE):
            return attr(PAGE, "url")
        if method == "text" and receiver == PAGE:
            return text_of(PAGE)
        if method in ("using_wait_time", "with_wait_time") and given and block:
            start = len(self.steps)
            self.summary(block)
            for step in self.steps[start:]:
                step.amount = step.amount or milliseconds(given[0])
            return NULL
        if receiver is None:
            return self._function(method, given, block)
        if style := _SPEC_STYLE.fullmatch(method):
            return self._spec_style(receiver, style, given)
        if method == "stub" and given:
            self.record(Role.MOCK, node("mock", member(receiver, given[0]), *map(self.callback, given[1:])))
            return self.summary(block) if block else NULL
        if method == "expect" and len(given) > 1:  # Minitest::Mock
            self.check(call_claims(member(receiver, given[0]), {"with": given[2].args} if given[2:] else {}))
            return receiver
        if method == "verify" and not given and "Mock" in receiver.path:
            self.check([Claim(receiver, "verified")])
            return NULL
        if method.startswith(("assert", "refute")) and not isinstance(receiver.ref, type(self.root)):
            return self._assertion(method, given, block)
        return None

    def _function(self, method: str, given: list[Term], block: Term | None) -> Term | None:
        """Handle a call that has no receiver."""
        if method in words("skips"):
            self.skip()
        elif method in ("omit_if", "omit_unless") and given:
            self.skip(given[0] if method == "omit_if" else negate(given[0]))
        elif _SKIP_HELPER.fullmatch(method):
            self.skip(call(name(method), *given))
        elif method == "described_class":
            return next((group.described for group in self.group.ancestry() if group.described), None)
        elif method == "subject":
            described = self.library_call(None, "described_class", [], None)
            return described and attr(described, "new")
        elif method == "is_expected":
            return matcher("expect", self.subject or self.dispatch(None, "subject", [], None))
        elif method in (*_EXPECTATIONS, *_STUBS) and (given or block):
            subject = given[0] if given else block
            if subject is None or (not isinstance(subject.ref, Closure) and given):
                return matcher(method, *given[:1])
            return matcher(method, BLOCK_SUBJECT, self.summary(subject))
        elif method in ("raise_error", "raise_exception") and block:
            self.callback(block, RAISED)
            return matcher(method, *given)
        elif method == "loop" and block and isinstance(block.ref, Closure):
            self.repeat(block.ref)
        elif method == RETRY.label or (block and _RETRY_NAME.fullmatch(method)):
            self.record(Role.RETRIES, NULL, UNKNOWN_AMOUNT)
            return self.summary(block) if block else NULL
        elif method == "suppress" and block:
            start = len(self.steps)
            self.summary(block)
            self.swallow(start, "its failure is suppressed")
        elif method in ("assert", "refute") or CHECK_NAME.fullmatch(method):
            return self._assertion(method, given, block)
        else:
            return None
        return NULL

    def _assertion(self, method: str, given: list[Term], block: Term | None) -> Term:
        start = len(self.steps)
        values = [_read(self, each) for each in given]
        if block and method.endswith(("_select", "_dom")):
            self.check(assertion_claims(method, values) or [opaque_claim(method, values)])
            return self.summary(block)
        result = self.summary(block) if block else NULL
        if _CONDITION_IN_BLOCK.fullmatch(method) and result.args:
            condition = negate(result.args[0]) if method == "assert_false" else result.args[0]
            self.check(from_condition(condition, method == "refute"), _wait_in(values))
            return NULL
        if "_raise" in method and any(each.label in _FAILURES for each in given):
            self.swallow(start, "its failure is now expected")
        claims = assertion_claims(method, values)
        self._check([opaque_claim(method, values)] if claims is None else claims, values, result)
        return RAISED if "_raise" in method else call(name(method), *values)

    def _check(self, claims: Sequence[Claim], arguments: Sequence[Term], block: Term) -> None:
        """Record checks. That a block raises nothing is a check of the call with which it ends."""
        starts = {claim.target for claim in claims if claim.aspect == "start"}
        known_ends = starts & {claim.subject for claim in claims}
        for step in self.check(claims, _wait_in(arguments)):
            # Of a change from one value to another, those values say all.
            step.incidental = step.term.value == "change" and step.term.args[:1] in [(e,) for e in known_ends]
            if step.claim == raises((), negated=True) and block.op == "func" and block.args:
                step.term = block.args[0]
            elif step.claim and step.claim.is_unread:
                step.term = name(step.claim.relation)  # A subject that is a call is not the matcher's.

    def _spec_style(self, receiver: Term, style: re.Match[str], given: list[Term]) -> Term:
        """Handle `_(actual).must_equal expected` as the assertion that it stands for."""
        actual = receiver.arguments[0] if receiver.label in _EXPECTATIONS and receiver.arguments else receiver
        kind = style[2].removeprefix("be_")
        kind = _SPEC_STYLE_NAMES.get(kind, kind.replace("same_as", "same").removeprefix("have_"))
        if kind in _SUBJECT_FIRST:
            given = [actual, *given]
        elif isinstance(actual.ref, Closure):
            self.callback(actual)
        elif actual not in (BLOCK_SUBJECT, PAGE):
            given = [*given[:1], actual, *given[1:]]
        return self._assertion(f"{'assert' if style[1] == 'must' else 'refute'}_{kind}", given, None)

    def _target(self, written: Term, scope: Scope) -> Term | None:
        """Return `expect(...)` or `allow(...)`, if the call is the verb of an expectation."""
        if written.label.startswith("should"):
            if written.receiver:
                return matcher("expect", self.evaluate(written.receiver, scope))
            return self.library_call(None, "is_expected", [], None)
        if written.receiver is None or (
            written.label == "to" and written.receiver.label in ("change", "from")
        ):
            return None
        start, target = len(self.steps), self.evaluate(written.receiver, scope)
        if target.label in (*_EXPECTATIONS, *_STUBS) and target.arguments:
            return target
        if target.label == "wait_for" and target.arguments:
            return matcher("expect", BLOCK_SUBJECT, target.arguments[0])
        if target.label.startswith("expect") or written.label != "to":
            return matcher("expect", target)
        del self.steps[start:]
        return None

    def _expectation(self, target: Term, written: Term, scope: Scope) -> Term:
        start, subject = len(self.steps), target.arguments[0]
        found = self.evaluate(written.arguments[0], scope)
        answers = [
            self.callback(
                self.evaluate(a.args[0], scope), *([RAISED] if found.path.startswith("raise_") else [])
            )
            for a in written.arguments
            if a.op == "block"
        ]
        self.steps[start:] = [step for step in self.steps[start:] if step.role is Role.CHECK]
        links = [*found.chain()]
        root = links[-1]
        is_polled = written.receiver is not None and written.receiver.label == "wait_for"
        if (is_polled or root.label in ("eventually", "become")) and subject == BLOCK_SUBJECT:
            subject = next(iter(target.arguments[-1].args), subject)
        if root.label.startswith("receive") and root.arguments:
            self._stub(subject, links, answers)
        if root.label == "raise_error" and any(each.label in _FAILURES for each in root.arguments):
            for step in self.steps[:start]:
                if step.site.file == self.site.file and step.site.line >= self.site.line:
                    step.swallow("its failure is now expected", self.site.opening())
        if len(links) == 1 and (condition := self._custom_condition(root, subject)):
            self.check(from_condition(condition, _VERBS[written.label]))
        elif target.label not in _STUBS:
            self._check(
                claims_of(subject, found, _VERBS[written.label]), root.arguments, target.arguments[-1]
            )
        return NULL

    def _custom_condition(self, used: Term, subject: Term) -> Term | None:
        """Return what the `match` block of a matcher that the tests define says of a subject."""
        if (definition := self.custom_matchers.get(used.label)) is None:
            return None
        scope = Scope(definition.scope)
        for parameter, value in zip(
            definition.function.parameters, passed(definition.function, used.arguments, None), strict=True
        ):
            self.bind(parameter, value, scope)
        for statement in definition.function.body:
            term = statement.terms[0] if statement.kind == "do" else NULL
            if term.path == "match" and term.arguments and term.args[-1].op == "block":
                start, block = len(self.steps), self.evaluate(term.args[-1].args[0], scope).ref
                result = self.follow(block, [subject]) if isinstance(block, Closure) else None
                self.steps[start:] = [step for step in self.steps[start:] if step.role is Role.CHECK]
                return result
        return None

    def _stub(self, owner: Term, links: Sequence[Term], answers: list[Term]) -> None:
        """Record the answers that a chain of calls, listed from its end, gives to a method."""
        first = links[-1].arguments[0]
        for link in links:
            answers += [a for a in link.arguments if link.label in words("responses") or a.op == "func"]
        # The name of a factory is no value that a check could expect.
        answers = [name(each.label) if each.label in words("factories") else each for each in answers]
        for method, answer in first.entries.items():
            self.record(Role.MOCK, node("mock", attr(owner, method), answer))
        if answers and not first.entries:
            self.record(Role.MOCK, node("mock", member(owner, first), *answers))

    def _mock_chain(self, written: Term, scope: Scope) -> Term:
        """Handle Mocha's `expects` and `stubs`, RSpec's older `should_receive`, and WebMock's stubs."""
        links = []
        for link in written.chain():
            given = (self.evaluate(a.args[0] if a.op == "block" else a, scope) for a in link.arguments)
            links.append(matcher(link.label, *map(self.callback, given)))
            if link.label in _MOCK_CHAINS and link.arguments:
                break
        root, owner = links[-1], self.evaluate(link.receiver, scope) if link.receiver else name("self")
        if root.label == "stub_request":
            answers = [a for each in links if each.label in words("responses") for a in each.arguments]
            self.record(Role.MOCK, node("route", node("list", *root.arguments), *answers))
            return root
        self._stub(owner, links, [])
        if root.label != "stubs":
            chained = {each.label: each.arguments for each in links[:-1]}
            for method in [*map(lit, root.arguments[0].entries)] or root.arguments[:1]:
                self.check(call_claims(member(owner, method), chained, "not" in root.label))
        return NULL

    def _find(self, scope: Term, method: str, given: list[Term]) -> Term:
        """Return an element. `find` fails without it, and so can stand in for a check of its presence."""
        selector, options = split_options(given)
        options.pop("wait", None)
        element = locator(scope, method.partition("_")[2] or "css", selector, options)
        if method != "all":
            step = self.record(Role.WAIT, element, _wait_in(given))
            step.claim, step.incidental = Claim(element, "visible"), True
        return element

    def _as_code(self, written: Term) -> Term:
        """Return what Rails reads for `assert_difference "Post.count"`."""
        if written.op in ("list", "dict"):
            return node(written.op, *map(self._as_code, written.args))
        if written.op == "pair":
            return node("pair", self._as_code(written.args[0]), written.args[1])
        text = written.args[0].text if written.op == "template" and len(written.args) == 1 else None
        block = lower(text, self.site.file) if text and len(text) < _MAX_EXPRESSION else ()
        return block[0].terms[0] if len(block) == 1 and block[0].kind == "do" else written


def _read(tracer: CheckTracer, value: Term) -> Term:
    """Return an argument with each lambda in it replaced by what that reads."""
    if isinstance(value.ref, Closure):
        return tracer.follow(value.ref) or value
    if value.op in ("list", "dict", "pair") and any(part.op == "func" for part in value.walk()):
        return node(value.op, *(_read(tracer, part) for part in value.args))
    return value


def _is_on_page(receiver: Term | None, selector: Term) -> bool:
    if selector.op == "func" or is_matcher(selector):
        return False
    return receiver is None or receiver.path.partition(".")[0] == PAGE.label


def _wait_in(arguments: Sequence[Term]) -> float | None:
    wait = split_options(arguments)[1].get("wait")
    return milliseconds(wait) if wait else None


def milliseconds(seconds: Term) -> float:
    amount = amount_of(seconds)
    return amount * 1000 if amount > 0 else amount
