"""Finds the tests of a Java file as JUnit 3, 4 and 5 and TestNG would."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial, reduce

from tree_sitter import Parser

from ...model.suite import UNKNOWN_AMOUNT, Role, Step, Test
from ...model.syntax import Block, parse
from ...model.terms import FALSE, NULL, TRUE, Term, lit, name, negate, node, show
from ...tracing.calls import amount_of
from ...tracing.flow import CAUGHT, run_block
from ...tracing.guards import guards_for
from ...tracing.outcomes import has_check
from ...tracing.tracer import Loader
from ...tracing.values import Scope, rows_of
from ..class_tests import Case, Purpose
from ..classes import Declared, Method, has_mark
from .cases import Row, listed, rows_of_source
from .checks import JavaTracer
from .claims import claims_of, raises
from .errors import REST_OF_TEST
from .idioms import message_of, milliseconds
from .lowering import RAISED, catches_failures, grammar_of, lower
from .vocabulary import is_among

_TEST = re.compile(
    r"(?!Before|After|PrepareFor|Flaky|Slow)\w*Test|Test(?:Factory|Template|With\w*)|Theory|Property|Example"
)
_SKIP = re.compile(
    r"(?:Disabled|Ignored?|Requires|Assume)(?![a-z])\w*|(?:Disable|Skip)(?:On|If|For|When|Unless|Test)\w*|Skip"
    r"|ExpectedToFail|AwaitsFix|NotYetImplemented"
)
_ONLY_IF = re.compile(r"Enabled(?![a-z])\w*|IfProfileValue|RunOnly\w+")
_RETRY = re.compile(r"Retry\w*|RepeatedIfExceptionsTest|Flaky\w*")
_REMARKS = ("disabledReason", "reason", "description")
_TITLE_WIDTH = 80


def collect(block: Block, file: str, load: Loader) -> list[Test]:
    """Return the tests of a lowered file, with those that its classes inherit."""
    return _Java(file, load).tests(block)


def helpers(source: str, file: str) -> list[Test] | None:
    """Return a base class's methods as if each were a test, and its hooks as one more; else None."""
    if parse(Parser(grammar_of(file)), source, tolerant=True).has_error:
        return None
    return _Java(file, lambda importer, module: None).helpers(lower(source, file))


class _Java(JavaTracer):
    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self._class_rows: dict[Declared, list[Row]] = {}

    def helpers(self, block: Block) -> list[Test] | None:
        run_block(self, block, scope := Scope())
        declared = next((each.ref for each in scope.values.values() if isinstance(each.ref, Declared)), None)
        if declared is None:
            return None
        methods, definition = self._methods(declared), declared.definition
        hooks = [each for each in methods if self.purpose(each, declared)]
        if not has_mark(definition.decorators, "abstract") and (definition.bases or not hooks):
            return None
        parts = {"set-up and tear-down": hooks} | {
            f"{each.name}({', '.join(str(p.ref) for p in each.closure.function.parameters if p.ref)})": [each]
            for each in methods
        }
        found = []
        for title, part in parts.items():
            with self.one_test(()) as steps:
                for mark, self.site in definition.decorators if part is hooks else ():
                    self.apply_mark(mark, self.statics(declared))
                for method in part:
                    self.invoke(method.closure)
            found.append(Test((declared.name,), title, declared.site, steps, title, self.traits))
        return found

    def purpose(self, method: Method, declared: Declared) -> Purpose | None:
        marks = method.marks
        labels = [mark.label for mark, _ in marks if mark.op == "call"]
        if any(is_among("set_up", label) for label in labels):
            return Purpose.SET_UP
        if any(is_among("tear_down", label) for label in labels):
            return Purpose.TEAR_DOWN
        if has_mark(marks, "private", "static", "abstract"):
            return None
        if any(map(_TEST.fullmatch, labels)):
            return Purpose.TEST
        if not has_mark(marks, "void"):
            return None
        if method.name in ("setUp", "tearDown") and self._is_junit3(declared):
            return Purpose.SET_UP if method.name == "setUp" else Purpose.TEAR_DOWN
        if self._overrides_unread_test(method, declared):
            return Purpose.TEST
        is_named = method.name.startswith("test") and not method.closure.function.parameters
        is_implied = has_mark(method.owner.definition.decorators, "Test") or (
            is_named and self._is_junit3(declared)
        )
        return (
            Purpose.TEST if (is_implied and has_mark(marks, "public")) or self._has_own_mark(method) else None
        )

    def is_collected(self, declared: Declared, outer: Sequence[Declared]) -> bool:
        marks = declared.definition.decorators
        return not outer or (
            has_mark(marks, "Nested", "static", "abstract") and not has_mark(marks, "private")
        )

    def shares_outer_instance(self, declared: Declared) -> bool:
        return not has_mark(declared.definition.decorators, "static")

    def apply_mark(self, mark: Term, scope: Scope) -> None:
        label = mark.label
        if mark.op != "call":
            return
        if label in ("Disabled", "Ignore"):
            self.record(Role.SKIP, name("skip"))
        elif _SKIP.fullmatch(label) or _ONLY_IF.fullmatch(label):
            condition = _condition(label, self._options(mark, scope))
            self.record(Role.SKIP, negate(condition) if _ONLY_IF.fullmatch(label) else condition)
        elif _RETRY.fullmatch(label):
            amounts = [value.number for value in self._options(mark, scope).values() if value.number]
            self.record(Role.RETRIES, NULL, amounts[0] if amounts else UNKNOWN_AMOUNT)
        elif label in ("Timeout", "Test", "EnumSource", "Testcontainers"):
            self._apply_options(label, self._options(mark, scope))

    def cases(self, method: Method, declared: Declared) -> Sequence[Case]:
        parameters, rows = method.closure.function.parameters, list[Row]()
        for mark, _ in method.marks:
            if mark.label.endswith("Source") or "dataProvider" in mark.options:
                options = self._options(mark, method.closure.scope)
                rows += rows_of_source(mark.label, options, parameters)
                for provider in self._providers(mark.label, options, method, declared):
                    rows += self._provided(provider, len(parameters))
        if rows:
            return [Case(_title(method.name, row), row) for row in rows]
        if any(mark.label == "EnumSource" and "names" not in mark.options for mark, _ in method.marks):
            return [Case(method.name, is_exhaustive=True)]
        if declared not in self._class_rows:
            marked = (each for each in self._methods(declared) if has_mark(each.marks, "Parameters"))
            shared = (each for each in marked if has_mark(each.marks, "static"))
            self._class_rows[declared] = [row for each in shared for row in self._provided(each, 0)]
        return [Case(_title(method.name, row)) for row in self._class_rows[declared]] or [Case(method.name)]

    def run_test(self, method: Method, case: Case) -> None:
        start, function = len(self.steps), method.closure.function
        is_override = has_mark(method.marks, "Override") or not function.body
        if is_override and method.owner.definition.bases and len(self.lineage(method.owner)) == 1:
            own_marks = {site for _, site in method.marks}
            for step in self.steps:
                step.hides_inherited = step.role is Role.SKIP and step.site in own_marks
        super().run_test(method, case)
        for mark, self.site in method.marks:
            if mark.label == "Test" and (
                kind := mark.options.get("expected") or mark.options.get("expectedExceptions")
            ):
                kinds = listed(kind)
                self.check([raises(self.code_since(start), kinds[0] if len(kinds) == 1 else kind)])
                if pattern := mark.options.get("expectedExceptionsMessageRegExp"):
                    self.check(claims_of("fluent", "hasMessageMatching", message_of(RAISED), [pattern]))
        for step in self.steps[start:]:
            if step.claim and step.claim.subject == REST_OF_TEST:
                step.claim = replace(step.claim, subject=self.code_since(start))
        # A test without checks asks only that its last action does not throw.
        own = self.steps[start:]
        if not any(step.role is Role.CHECK for step in own):
            for step in [each for each in own if each.role is Role.ACTION and not each.guards][-1:]:
                step.ignores_error = step.swallowed == CAUGHT

    @contextmanager
    def one_test(self, inherited: Sequence[Step]) -> Iterator[list[Step]]:
        with super().one_test(inherited) as steps:
            self.orders.clear()
            yield steps
            while self.unreported:
                self.unreported.pop().swallow("no `assertAll` reports it")
            for step in steps:
                # A handler of exceptions lets a check fail, but an exception before it bypasses it.
                is_caught = step.swallowed == CAUGHT and not step.ignores_error
                if is_caught and not catches_failures(step.swallowed_at[-1].text):
                    step.guards |= guards_for(name("no exception"), *step.swallowed_at)
                    step.swallowed, step.swallowed_at = "", ()

    def _methods(self, declared: Declared) -> list[Method]:
        return [each for overloads in self.statics(declared).methods.values() for each in overloads]

    def _is_junit3(self, declared: Declared) -> bool:
        bases = [base.label for each in self.lineage(declared) for base in each.definition.bases]
        imported = self.imports_of(declared.site.file).classes
        is_newer = any(
            o.startswith(("org.junit", "org.testng")) and each in ("Test", "*") for o, each in imported
        )
        return "TestCase" in bases or (bool(bases) and not is_newer)

    def _overrides_unread_test(self, method: Method, declared: Declared) -> bool:
        """Whether a method that checks something may get its `@Test` from a base class not at hand."""
        function = method.closure.function
        if function.parameters or not all(has_mark(method.marks, each) for each in ("Override", "public")):
            return False
        is_unread = len(self.lineage(declared)) == 1 and declared.name.endswith(("Test", "Tests", "IT"))
        return is_unread and has_check(function.body)

    def _has_own_mark(self, method: Method) -> bool:
        """Whether a method that checks something has an annotation which may be a project's own `@Test`."""
        unknown = {mark.label for mark, _ in method.marks if mark.op == "call"}
        unknown = {label for label in unknown if not _is_known_mark(label)}
        if not unknown:
            return False
        for other in self._methods(method.owner):
            if any(_TEST.fullmatch(mark.label) for mark, _ in other.marks):
                unknown -= {mark.label for mark, _ in other.marks}
        return bool(unknown) and (
            method.name.startswith(("test", "should")) or has_check(method.closure.function.body)
        )

    def _options(self, mark: Term, scope: Scope) -> dict[str, Term]:
        return {key: self.evaluate(value, scope) for key, value in mark.options.items()}

    def _apply_options(self, label: str, options: dict[str, Term]) -> None:
        if options.get("enabled") == FALSE or options.get("invocationCount") == lit(0):
            self.record(Role.SKIP, name("skip"))
        if options.get("disabledWithoutDocker") == TRUE:
            self.record(Role.SKIP, name("no Docker"))
        if options.get("mode", name("INCLUDE")).label != "INCLUDE":
            self.record(Role.SKIP, _condition(label, {"value": options.get("names", NULL)}))
        for end in ("from", "to"):
            if end in options:
                self.record(Role.SKIP, _condition(label, {end: options[end]}))
        if "retryAnalyzer" in options:
            self.record(Role.RETRIES, NULL, UNKNOWN_AMOUNT)
        limit = options.get("timeout") or options.get("timeOut")
        if label == "Timeout":
            limit = milliseconds(options.get("value", NULL), options.get("unit", name("SECONDS")).label)
        if limit:
            self.record(Role.TIME_LIMIT, NULL, amount_of(limit))

    def _providers(
        self, label: str, options: dict[str, Term], test: Method, declared: Declared
    ) -> list[Method]:
        """Return the methods that give a test its rows."""
        if label == "MethodSource":
            wanted = [str(each.value).rpartition("#")[2] for each in listed(options.get("value"))] or [
                test.name
            ]
            scopes = (self.statics(declared), test.closure.scope)
            found = ([m for scope in scopes for m in self.methods_named(each, scope)] for each in wanted)
            named = ([m for m in each if not m.closure.function.parameters] for each in found)
            return [each[0] for each in named if each]
        return [
            each
            for each in self._methods(declared)
            for mark, _ in each.marks
            if mark.label == "DataProvider"
            and self._options(mark, each.closure.scope).get("name", lit(each.name))
            == options.get("dataProvider")
        ][:1]

    def _provided(self, provider: Method, width: int) -> list[Row]:
        start, result = len(self.steps), self.invoke(provider.closure) or NULL
        added = (step.term for step in self.steps[start:] if step.term.label == "add")
        rows = rows_of(result) or [
            each.arguments[-1] for each in added if each.receiver == result and each.arguments
        ]
        return [
            row.args if row.op == "list" and (width != 1 or len(row.args) == 1) else (row,) for row in rows
        ]


def _is_known_mark(label: str) -> bool:
    is_setting = any(each.fullmatch(label) for each in (_SKIP, _ONLY_IF, _RETRY))
    return is_setting or is_among("other_marks", label) or label.endswith(("Source", "Listener", "Mapping"))


def _condition(label: str, options: dict[str, Term]) -> Term:
    """Return the condition that an annotation such as `@DisabledOnOs({MAC, WINDOWS})` names."""
    settings = [
        node("pair", lit(key), value) for key, value in options.items() if key not in ("value", *_REMARKS)
    ]
    values = listed(options.get("value")) or (NULL,)
    parts = [node(label, name(value.label) if value.label else value, *settings) for value in values]
    return reduce(partial(node, "or"), parts)


def _title(method: str, row: Row) -> str:
    return f"{method}[{', '.join(map(show, row))[:_TITLE_WIDTH]}]"
