"""Finds the tests of a Python module as pytest would, with their marks, cases and fixtures."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, product

from ...model.suite import UNKNOWN_AMOUNT, Role, Step, Test
from ...model.syntax import Block, Site
from ...model.terms import FALSE, NULL, TRUE, Term, call, lit, mapping, name, node
from ...model.vocabulary import is_in
from ...tracing.calls import amount_of, step_of_call
from ...tracing.flow import MAX_ROWS, run_block
from ...tracing.tracer import Loader
from ...tracing.values import Closure, Scope, Type, item_of, member_of, rows_of
from .. import IN_EVERY_FOLDER
from .checks import PythonTracer

_SKIPS = {"skip", "skipif", "skipIf", "skipUnless", "xfail", "expectedFailure"}
# A marker that is defined elsewhere is known by its name.
_SKIP_BY_NAME = re.compile(r"(?:skip|xfail|requires?|needs)(?:_|[A-Z])")
_DECORATED = name("decorated test")
_PARAM = "param:"
"""Before a fixture's name, the key of its `request.param` among the values of a case."""
_MODULE_SET_UP = ("setUpModule", "setup_module", "setup_function")
_SET_UP = ("setUpClass", "setup_class", "setUp", "asyncSetUp", "setup_method")
_TEAR_DOWN = ("tearDown", "asyncTearDown", "teardown_method")

Mark = tuple[Term, Site]


@dataclass
class _Case:
    identifier: str
    values: dict[str, Term]
    marks: list[Mark] = field(default_factory=list)


def collect(block: Block, file: str, load: Loader) -> list[Test]:
    """Return the tests that pytest would collect from the lowered module."""
    return list(_Python(file, load).tests(block))


class _Python(PythonTracer):
    def tests(self, block: Block) -> Iterator[Test]:
        self.scope = Scope()
        run_block(self, block, self.scope)
        self.inherited = [step for step in self.steps if step.role in (Role.SKIP, Role.MOCK)]
        shared = self.module(self.site.file, f"{IN_EVERY_FOLDER}.conftest")
        fixtures = self._fixtures(shared) if shared else {}
        return self._members(self.scope, block, (), [], fixtures)

    def _members(
        self,
        scope: Scope,
        block: Block,
        groups: tuple[str, ...],
        marks: list[Mark],
        fixtures: dict[str, Closure],
    ) -> Iterator[Test]:
        if scope.values.get("__test__") == FALSE:
            return
        fixtures = fixtures | self._fixtures(scope)
        if written := scope.values.get("pytestmark"):
            site = next((s.site for s in block if s.terms[:1] == (name("pytestmark"),)), self.site)
            marks = [*marks, *((mark, site) for mark in rows_of(written) or (written,))]
        for identifier, value in list(scope.values.items()):
            found = value.ref
            if isinstance(found, Closure) and identifier.startswith("test") and identifier not in fixtures:
                own = [*marks, *self._resolved(found.function.decorators, Scope(self.scope, scope.values))]
                for case in _cases([*own, *self._fixture_cases(found, fixtures)]):
                    title = f"{identifier}[{case.identifier}]" if case.values else identifier
                    steps = self._follow(found, scope if groups else None, own, case, fixtures)
                    yield Test(groups, title, found.function.site, steps, identifier, self.traits)
            elif isinstance(found, Type) and _is_collected(identifier, found):
                own = [*marks, *self._resolved(found.definition.decorators, self.scope)]
                yield from self._members(
                    found.members, found.definition.body, (*groups, identifier), own, fixtures
                )

    def _resolved(self, marks: tuple[Mark, ...], scope: Scope) -> list[Mark]:
        with self.one_test(()):
            return [(self.evaluate(mark, scope), site) for mark, site in marks]

    def _fixtures(self, scope: Scope) -> dict[str, Closure]:
        return {
            identifier: value.ref
            for identifier, value in scope.values.items()
            if isinstance(value.ref, Closure) and _fixture_mark(value.ref)
        }

    def _fixture_cases(self, test: Closure, fixtures: dict[str, Closure]) -> list[Mark]:
        """Return a `parametrize` mark for each fixture with `params` that the test uses."""
        marks: list[Mark] = []
        used = [parameter.label for parameter in test.function.parameters]
        for identifier in used:
            if (fixture := fixtures.get(identifier)) is None:
                continue
            used += [each.label for each in fixture.function.parameters if each.label not in used]
            if "params" in (mark := _fixture_mark(fixture) or NULL).options:
                ((resolved, site),) = self._resolved(((mark, fixture.function.site),), fixture.scope)
                table = lit(_PARAM + identifier), resolved.options["params"], mapping(resolved.options)
                marks.append((call(name("parametrize"), *table), site))
        return marks

    def _follow(
        self,
        test: Closure,
        members: Scope | None,
        marks: list[Mark],
        case: _Case,
        fixtures: dict[str, Closure],
    ) -> list[Step]:
        this = name("self", Scope(None, dict(members.values))) if members else None
        values = dict(case.values)
        self.in_async_test = test.function.is_async

        def run(closure: Closure, param: Term | None = None) -> Term | None:
            wanted = [parameter.label for parameter in closure.function.parameters if parameter.op == "name"]
            is_method = wanted[:1] in (["self"], ["cls"])
            request = {"request": name("request", Scope(None, {"param": param}))} if param else {}
            given = mapping({each: request.get(each) or provide(each) for each in wanted[is_method:]})
            bound = Closure(closure.function, closure.scope, this if is_method else None)
            return self.invoke(bound, [Term("dict", None, given.args, "named")] if given.args else [])

        def provide(identifier: str) -> Term:
            if identifier not in values:
                values[identifier] = name(identifier)
                if identifier in fixtures:
                    param = values.get(_PARAM + identifier)
                    values[identifier] = run(fixtures[identifier], param) or name(identifier)
            return values[identifier]

        def hooks(names: tuple[str, ...]) -> None:
            for hook in names:
                if this and isinstance(closure := member_of(this, hook).ref, Closure):
                    self.invoke(closure)

        with self.one_test(self.inherited) as steps:
            for mark, self.site in (*marks, *case.marks):
                self._apply(mark)
                if mark.label == "usefixtures":
                    for used in mark.arguments:
                        provide(str(used.value))
            for identifier, fixture in fixtures.items():
                if (_fixture_mark(fixture) or NULL).options.get("autouse") == TRUE:
                    provide(identifier)
            for hook in _MODULE_SET_UP:
                if isinstance(closure := self.scope.values.get(hook, NULL).ref, Closure):
                    self.invoke(closure)
            hooks(_SET_UP)
            start = len(steps)
            run(test)
            for mark, _ in marks:
                self._wrap(mark, steps[start:])
            hooks(_TEAR_DOWN)
        return steps

    def framework_call(self, term: Term, start: int) -> Term | None:
        if term.label in ("add_marker", "applymarker") and term.arguments:
            self._apply(term.arguments[0])
            return NULL
        if term.path == "expect.set_options" and "timeout" in term.options:
            self.record(Role.TIME_LIMIT, term.args[0], amount_of(term.options["timeout"]))
            return NULL
        return super().framework_call(term, start)

    def _wrap(self, decorator: Term, wrapped: list[Step]) -> None:
        """Give every step of a test the guards, catches and retries that a decorator puts around its call."""
        if not isinstance(decorator.ref, Closure):
            return
        start = len(self.steps)
        wrapper = self.invoke(decorator.ref, [_DECORATED])
        if wrapper and isinstance(wrapper.ref, Closure):
            self.invoke(wrapper.ref)
        elif wrapper and wrapper.op == "call" and wrapper.arguments == (_DECORATED,):
            self._apply(wrapper.args[0])
        own = self.steps[start:]
        self.steps[start:] = [step for step in own if step.role is Role.SKIP]
        calls = [step for step in own if step.term.op == "call" and step.term.args[0] == _DECORATED]
        if not calls:
            return
        for step in wrapped:
            step.guards |= frozenset.intersection(*(each.guards for each in calls))
            if all(each.swallowed for each in calls):
                step.swallow(calls[0].swallowed, *calls[0].swallowed_at)
        if any(each.repeated for each in calls):
            self.site = calls[0].site
            self.record(Role.RETRIES, NULL, UNKNOWN_AMOUNT)

    def _apply(self, mark: Term) -> None:
        """Record the skip, retries, time limit or mock that a mark stands for."""
        if isinstance(mark.ref, Closure):
            return
        label, options = mark.label, mark.options
        first = mark.arguments[0] if mark.arguments else NULL
        if label in _SKIPS:
            conditional = label in ("skipif", "skipIf", "skipUnless") or first.op not in ("lit", "dict")
            if not conditional or first != (TRUE if label == "skipUnless" else FALSE):
                self.record(Role.SKIP, first if conditional else name("skip"))
        elif _SKIP_BY_NAME.match(label) and "mark." not in mark.path:
            self.record(Role.SKIP, mark)
        elif label in ("flaky", "retry"):
            times = options.get("reruns") or options.get("max_runs") or options.get("retries") or first
            self.record(Role.RETRIES, NULL, amount_of(times))
        elif label == "timeout":
            self.record(Role.TIME_LIMIT, NULL, options.get("timeout", first).number)
        elif is_in("mocks", mark.path):
            step_of_call(self, mark)


def _fixture_mark(closure: Closure) -> Term | None:
    return next((mark for mark, _ in closure.function.decorators if mark.label == "fixture"), None)


def _is_collected(identifier: str, found: Type) -> bool:
    return _is_test_case(found) or (identifier.startswith("Test") and "__init__" not in found.members.values)


def _is_test_case(found: Type) -> bool:
    return any(
        _is_test_case(base.ref) if isinstance(base.ref, Type) else "Test" in base.label
        for base in found.bases
    )


def _cases(marks: list[Mark]) -> Iterator[_Case]:
    tables = [_table(mark, site) for mark, site in reversed(marks) if mark.label == "parametrize"]
    if any(mark.label == "parametrize" and mark.arguments[1:2] == (node("list"),) for mark, _ in marks):
        return
    for combination in islice(product(*(table for table in tables if table)), MAX_ROWS * 4):
        yield _Case(
            "-".join(case.identifier for case in combination),
            {key: value for case in combination for key, value in case.values.items()},
            [mark for case in combination for mark in case.marks],
        )


def _table(mark: Term, site: Site) -> list[_Case]:
    named = [mark.options[key] for key in ("argnames", "argvalues") if key in mark.options]
    given_in_order = [*(argument for argument in mark.arguments if argument.ref != "named"), *named]
    if len(given_in_order) < 2:
        return []
    header, source = given_in_order[:2]
    columns = header.text.replace(",", " ").split() if header.text else [str(a.value) for a in header.args]
    identifiers = rows_of(mark.arguments[-1].entries.get("ids", NULL)) or ()
    cases = []
    for index, row in enumerate(rows_of(source) or ()):
        options: dict[str, Term] = {}
        if row.label == "param":
            cells = [cell for cell in row.arguments if cell.ref != "named"]
            options = row.arguments[-1].entries if len(cells) < len(row.arguments) else {}
        elif len(columns) == 1 and header.text:
            cells = [row]
        else:
            cells = [item_of(row, lit(at)) for at in range(len(columns))]
        values = dict(zip(columns, cells, strict=False))
        automatic = "-".join(
            str(v.value) if v.op == "lit" else f"{k.removeprefix(_PARAM)}{index}" for k, v in values.items()
        )
        given = options.get("id", identifiers[index] if index < len(identifiers) else NULL).text
        own = options.get("marks")
        marks = [(each, site) for each in rows_of(own) or (own,)] if own else []
        cases.append(_Case(given or automatic, values, marks))
    return cases
