"""Follows Rust's expressions, and recognises the checks that are not assertion macros."""

import re

from ...model.claims import Claim, canonical, from_condition, is_constant
from ...model.suite import Role, Step
from ...model.syntax import Class, Statement
from ...model.terms import NULL, TRUE, Term, attr, call, lit, mapping, name, negate, node, split_words
from ...model.vocabulary import matchers, name_key
from ...tracing.calls import amount_of
from ...tracing.flow import run_block
from ...tracing.outcomes import fails
from ...tracing.tracer import Loader, Tracer
from ...tracing.values import Closure, Import, Scope, Type
from .idioms import (
    any_fits,
    compared,
    computed,
    element,
    is_absent,
    is_comparison,
    is_iterator,
    is_predicate,
    plain_value,
    satisfies,
)
from .items import Module
from .traits import TRAITS
from .values import all_of, error_of, is_ok, structure

_ASSERTS = re.compile(r"_?(?:assert|expect_\w+!|verify_that!|expect_that!)")
_CHECKS = re.compile(r"(?:check|verify|expect|ensure|should|must|test|run_test|snapshot)(?:_|!|$)")
_POLLS = re.compile(r"^(?:wait|poll|retry)_(?:for|until)|eventually")
_READS_FILE = re.compile(r"(?:\bfs(?:_err)?\.(?:read\w*|metadata)|File\.open)$")
_AWAITS_FILE = re.compile(r"wait_(?:for|until)_(?:file|path|dir)(?:_content|_exists)?$")
_COMMAND_SETUP = ("arg", "args", "env", "envs", "env_remove", "current_dir")
_FRESH = ("new", "default", "with_capacity")


class RustTracer(Tracer):
    traits = TRAITS

    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self._values: list[list[Term]] = [[]]
        """For each block that stands for a value, the values that its branches give."""
        self.inspected: set[Term] = set()
        """The results that a pattern asks for their error."""
        self.caught: dict[Term, list[Step]] = {}
        """For each result of `catch_unwind` or of a spawned task, the steps whose panic it holds."""

    def evaluate(self, term: Term, scope: Scope) -> Term:
        match term.op:
            case "inline" if isinstance(term.ref, tuple):
                self._values.append([])
                site = self.site
                run_block(self, term.ref, Scope(scope))
                self.site, values = site, list(dict.fromkeys(self._values.pop()))
                return values[0] if len(values) == 1 else node("choose", name("branch"), *values)
            case "aspect":
                self.inspected.add(result := self.evaluate(term.args[0], scope))
                return Term(term.op, term.value, (result,))
            case "index":
                return element(*(self.evaluate(each, scope) for each in term.args))
            case "value":
                self._values[-1].append(self.evaluate(term.args[0], scope))
                return NULL
            case "holds":
                self._awaited(term.args[0], scope)
                return NULL
            case "*" | "+":
                return computed(term.op, *(self.evaluate(each, scope) for each in term.args))
            case "call" if _POLLS.search(term.label) and (polled := _closure_in(term)):
                result = super().evaluate(term, scope)
                return self._awaited(call(polled), scope) or result
            case "call" if _AWAITS_FILE.match(term.label) and term.arguments:
                self._awaited(call(attr(term.arguments[0], "exists")), scope)
            case "discard" | "ignore":
                return self._unused(term, scope)
            case "variable":
                # What may be changed in place is known by its name, not by what it held at first.
                value = self.evaluate(term.args[1], scope)
                is_fresh = value.label in _FRESH and all(map(is_constant, value.arguments))
                is_plain = value.op in ("lit", "list", "dict") or (is_fresh and value.ref is None)
                return name(str(term.args[0].value)) if is_plain else value
            case "struct":
                return self._struct(term, scope)
            case "impl" if isinstance(term.ref, Class):
                return self._implement(term, term.ref, scope)
            case "mod" if isinstance(term.ref, Module):
                inner = Scope(scope)
                run_block(self, term.ref.body, inner)
                return Term("module", term.value, ref=inner)
            case "skip":
                self.record(Role.SKIP, self.evaluate(term.args[0], scope))
                return NULL
            case "attr" if term.args[0] == name("crate"):
                module = self.module(self.site.file, f"crate::{term.value}")
                return Term("module", term.value, ref=module) if module else name(str(term.value))
        value = super().evaluate(term, scope)
        return compared(value.op, *value.args) if is_comparison(term) and is_comparison(value) else value

    def rewrite_call(self, written: Term, scope: Scope) -> Term:
        """Rewrite `map` on an option or a result as `and_then`, or as `map_or` where a default follows."""
        receiver = written.receiver
        if receiver and written.label == "unwrap_or" and receiver.label == "map" and receiver.receiver:
            return call(attr(receiver.receiver, "map_or"), *written.arguments, *receiver.arguments)
        if receiver and written.label == "map" and _closure_in(written) and not is_iterator(receiver):
            return call(attr(receiver, "and_then"), *written.arguments)
        return written

    def _awaited(self, condition: Term, scope: Scope) -> Term | None:
        """Record what a test waits for, which can stand in for a check. Return it, if it is known."""
        start, held = len(self.steps), self.evaluate(condition, scope)
        del self.steps[start:]
        if held.op == "lit" or (held.op == "call" and held.args[0].op == "func"):
            return None
        self.check_once(held)
        return held

    def import_name(self, statement: Statement, scope: Scope) -> None:
        local, module, member = (str(term.value) for term in statement.terms)
        owner = scope.get(module.rpartition("::")[2])
        if owner and owner.op == "module" and isinstance(owner.ref, Scope):
            values = owner.ref.values
            scope.values |= values if member == "*" else {local: values[member]} if member in values else {}
        elif module == "super" and scope.parent:
            return  # The names around an inline module are in sight already.
        elif member.islower() and self.module(statement.site.file, f"{module}::{member}"):
            scope.values[local] = name(member, Import(statement.site.file, f"{module}::{member}", ""))
        else:
            super().import_name(statement, scope)

    def _unused(self, term: Term, scope: Scope) -> Term:
        """Follow an expression whose value is dropped. A call that is named like a check counts as one."""
        written = term.args[0]
        is_ignored = term.op == "ignore" or (written.op == "call" and written.label == "ok")
        start, value = len(self.steps), self.evaluate(written, scope)
        last = self.steps[-1] if len(self.steps) > start else None
        if last is None or last.role is not Role.ACTION or written.op != "call":
            return value
        if is_ignored and last.term == value:
            last.swallow("its result is discarded", last.site)
        is_function = written.receiver is None or (
            written.receiver.op == "name" and not scope.get(written.receiver.label)
        )
        if _CHECKS.match(written.label) and value.arguments and is_function and not is_ignored:
            self._unknown_check(value)
        return value

    def _struct(self, term: Term, scope: Scope) -> Term:
        parts = [self.evaluate(part, scope) for part in term.args]
        fields = {str(part.args[0].value): part.args[1] for part in parts if part.op == "pair"}
        known = self.evaluate(name(str(term.value)), scope)
        if isinstance(known.ref, Type) and parts:
            kept = {key: value for key, value in fields.items() if value.op not in ("lit", "list", "dict")}
            return Term("call", None, (name(str(term.value)),), Scope(None, kept | known.ref.members.values))
        value = structure(str(term.value), fields.items())
        return node("dict", *value.args, *(part for part in parts if part.op == "spread"))

    def _implement(self, term: Term, definition: Class, scope: Scope) -> Term:
        """Return a type with the members of one more `impl` block."""
        earlier = scope.values.get(str(term.value), NULL).ref
        members = earlier.members if isinstance(earlier, Type) else Scope()
        for statement in definition.body:
            if statement.kind == "declare":
                members.values[statement.terms[0].label] = self.evaluate(statement.terms[1], scope)
        return name(str(term.value), Type(definition, (), members))

    def framework_call(self, term: Term, start: int) -> Term | None:
        label, receiver, arguments = term.label, term.receiver, term.arguments
        if is_predicate(term) or (receiver and receiver.op == "call" and is_predicate(receiver)):
            return receiver if label == "unwrap" else term
        if label == "snapshot!":
            self._snapshot(*arguments)
            return NULL
        if receiver and (value := self._method(term, receiver)) is not None:
            return value
        if label in ("catch_unwind", "spawn") and arguments and isinstance(arguments[0].ref, Closure):
            begun, result = len(self.steps), call(name(label), self.callback(arguments[0]))
            self.caught[result] = self.steps[begun:] if label == "catch_unwind" else []
            return result
        if label == "resume_unwind":
            self.caught.clear()
        if label == "timeout" and len(arguments) == 2:
            waited = call(name(label), arguments[1])
            self.record(Role.WAIT, waited, amount_of(arguments[0]))
            return waited
        if _ASSERTS.match(label) and (arguments or (receiver and label != "assert")):
            self._unknown_check(term)
            return receiver or NULL
        return plain_value(term)

    def _method(self, term: Term, receiver: Term) -> Term | None:
        label, arguments = term.label, term.arguments
        closure = arguments[-1].ref if arguments and isinstance(arguments[-1].ref, Closure) else None
        if (
            label == "expect"
            and arguments
            and (arguments[0].number is not None or arguments[0].path == "range")
        ):
            return self._times(receiver, arguments[0])
        if label in ("unwrap", "expect") or (
            label == "unwrap_or_else" and closure and fails(closure.function.body)
        ):
            return self._unwrap(receiver)
        if label in ("unwrap_err", "expect_err"):
            self.check_once(negate(is_ok(receiver)))
            return error_of(receiver)
        if label == "ok" and not arguments:
            return receiver
        if label == "times" and ".expect_" in receiver.path and arguments:
            return self._times(receiver, arguments[0])
        if label in ("once", "never") and ".expect_" in receiver.path:
            return self._times(receiver, lit(int(label == "once")))
        if closure and (condition := self._optional(term, receiver, closure)) is not None:
            return condition
        if label == "and_then" and closure:
            result = self.invoke(closure, [receiver])
            return result if result and receiver in result.walk() else call(term.args[0], result or NULL)
        if label == "any" and closure:
            return any_fits(receiver, self.callback(arguments[-1]))
        if label == "for_each" and closure:
            self.invoke(closure, [node("index", receiver, name("each"))])
            return NULL
        if label == "assert_eq" and len(arguments) == 1:  # expect-test
            self.check(from_condition(compared("==", arguments[0], receiver)))
            return NULL
        return self._output(term, receiver)

    def _optional(self, term: Term, receiver: Term, closure: Closure) -> Term | None:
        """Return the condition that a call such as `is_some_and` stands for."""
        label = term.label
        if label == "map_or" and term.arguments[0].op == "lit" and isinstance(term.arguments[0].value, bool):
            label = "is_none_or" if term.arguments[0] == TRUE else "is_some_and"
        if label not in ("is_some_and", "is_ok_and", "is_err_and", "is_none_or"):
            return None
        holds = self.invoke(closure, [error_of(receiver) if label == "is_err_and" else receiver])
        if holds is None:
            return None
        if label == "is_none_or":
            return node("or", is_absent(receiver), holds)
        return all_of([is_ok(receiver), holds]) if label == "is_ok_and" else holds

    def _output(self, term: Term, receiver: Term) -> Term | None:
        """Record what a link in a chain after `.assert()` checks of a command or a file."""
        label, arguments = term.label, term.arguments
        if label == "assert" and arguments and is_predicate(arguments[0]):
            self.check(from_condition(satisfies(receiver, arguments[0])))
            return receiver
        if label in ("assert", "assert_async") and not arguments:
            if "mock" in receiver.path.lower():
                self.check([Claim(receiver, "satisfied")])
            return Term(receiver.op, receiver.value, receiver.args, "asserted")
        if label in ("success", "failure") and receiver.label != "status" and not arguments:
            if receiver.ref != "asserted" and not re.search(
                rf"\.{label}\(\)\s*(?:;|\.std|\.code)", self.site.text
            ):
                return None
            condition = node("==" if label == "success" else "!=", attr(receiver, "code"), lit(0))
        elif (member := matchers("rust/output").get(name_key(label))) and len(arguments) == 1:
            if receiver.ref != "asserted" and not is_predicate(arguments[0]):
                return None
            condition = satisfies(attr(receiver, member), arguments[0])
        else:
            return None
        for step in self.check(from_condition(condition)):
            step.incidental = label == "success" and _runs_another_program(receiver)
        return Term(receiver.op, receiver.value, receiver.args, "asserted")

    def _unwrap(self, value: Term) -> Term:
        if value.op == "ok":
            return value.args[0]
        if value.op != "lit":
            self.check_once(is_ok(value))
            if _READS_FILE.search(value.path) and value.arguments:
                self.check_once(call(attr(value.arguments[0], "exists")))
            self.check_once(negate(is_absent(value)))
        return value

    def check_once(self, condition: Term) -> None:
        """Record a check that is a side effect of using a value, unless the test has made it already."""
        for claim in from_condition(condition):
            guards = self.flow.guards
            if not any(step.claim == claim and step.guards <= guards for step in self.steps[-40:]):
                self.check([claim])[0].incidental = True

    def _times(self, expectation: Term, count: Term) -> Term:
        calls = Term("aspect", "calls", (expectation,))
        is_range = count.path == "range"
        condition = plain_value(call(attr(count, "contains"), calls)) if is_range else None
        self.check(from_condition(condition or node("==", calls, count)))
        return expectation

    def _snapshot(self, value: Term, expected: Term, is_inline: Term, redactions: Term) -> None:
        while value.label in _COMMAND_SETUP and value.receiver:
            value = value.receiver
        masks = mapping({"mask": redactions}) if redactions.args else None
        if is_inline == TRUE:
            self.check([Claim(canonical(value), "equals", expected, tolerance=masks)])
        else:
            self.check(
                [Claim(canonical(value), "snapshot", None if expected == NULL else expected, tolerance=masks)]
            )

    def _unknown_check(self, term: Term) -> None:
        """Record a call of a helper that is not at hand as one claim about its first computed argument."""
        is_method = term.receiver is not None and term.receiver.op != "module" and not term.arguments[1:]
        given = [self.callback(each) for each in term.arguments]
        rest = [term.receiver, *given] if is_method and term.receiver else given
        # The expected value may come first.
        subject = rest.pop(next((at for at, each in enumerate(rest) if not is_constant(each)), 0))
        relation = name_key(term.label.removesuffix("!"))
        if re.search("contains?$", relation) and rest:
            negated = "not" in relation
            self.check([Claim(canonical(subject), "contains", rest[0], negated)])
        else:
            self.check([Claim(canonical(subject), relation, node("list", *rest))])


def _closure_in(written: Term) -> Term | None:
    return next((each for each in written.arguments if each.op == "func"), None)


def _runs_another_program(command: Term) -> bool:
    """Return whether a command is setup: it runs git, or a program that is found by its name."""
    return any(
        (link.path.endswith("Command.new") and link.arguments and link.arguments[0].text)
        or (link.op == "call" and "git" in split_words(link.label))
        for link in command.chain()
    )
