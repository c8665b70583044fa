"""Finds the tests of a Rust file as `cargo test` would, with their attributes, cases and fixtures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product

from ...model.claims import Claim, from_condition
from ...model.suite import Role, Step, Test
from ...model.syntax import Block, Function
from ...model.terms import NULL, TRUE, Term, mapping, name, negate, node, show
from ...tracing.calls import amount_of
from ...tracing.flow import MAX_ROWS, run_block
from ...tracing.guards import conjuncts
from ...tracing.tracer import Loader
from ...tracing.values import Closure, Scope, rows_of
from .checks import RustTracer
from .items import TEST, Mark, Module, is_gate
from .values import error_of

_MAX_FIXTURE_DEPTH = 5


@dataclass(slots=True)
class _Case:
    title: str = ""
    values: dict[int, Term] = field(default_factory=dict)
    """By the position of the parameter."""
    marks: list[Mark] = field(default_factory=list)


def collect(block: Block, file: str, load: Loader) -> list[Test]:
    """Return the tests of the lowered file."""
    tracer, scope = _Rust(file, load), Scope()
    return list(tracer.tests(block, scope, (), []))


class _Rust(RustTracer):
    def tests(self, block: Block, scope: Scope, groups: tuple[str, ...], gates: list[Mark]) -> Iterator[Test]:
        run_block(self, block, scope)
        gates = gates + [(s.terms[0].args[0], s.site) for s in block if s.terms and s.terms[0].op == "gate"]
        for statement in block:
            value = statement.terms[1] if statement.kind == "declare" else NULL
            if isinstance(value.ref, Module):
                own = [(mark.arguments[0], site) for mark, site in value.ref.marks if is_gate(mark)]
                inner = (*groups, str(value.value)) if value.value else groups
                yield from self.tests(value.ref.body, Scope(scope), inner, gates + own)
            elif isinstance(value.ref, Function) and any(mark == TEST for mark, _ in value.ref.decorators):
                test, identifier = Closure(value.ref, scope), str(value.value)
                marks = self._with_template(value.ref.decorators, scope)
                shared, cases = self._cases(test, marks)
                for case in cases:
                    steps = self._follow(test, case, shared, gates)
                    title = f"{identifier}::{case.title}" if case.title else identifier
                    yield Test(groups, title, value.ref.site, steps, identifier, self.traits)

    def _with_template(self, marks: Sequence[Mark], scope: Scope) -> list[Mark]:
        """Return the marks with those of the rstest_reuse template that they apply."""
        templates = (
            scope.get(mark.arguments[0].label)
            for mark, _ in marks
            if mark.label == "apply" and mark.arguments
        )
        functions = [each.ref.function for each in templates if each and isinstance(each.ref, Closure)]
        return [*(mark for function in functions for mark in function.decorators), *marks]

    def _cases(self, test: Closure, marks: list[Mark]) -> tuple[list[Mark], list[_Case]]:
        """Return the marks that apply to every case, and the cases."""
        of_parameters = [(int(m.args[0].number or 0), m.args[1]) for m, _ in marks if m.op == "parameter"]
        columns = list(dict.fromkeys(at for at, mark in of_parameters if mark.label == "case"))
        rows, pending = list[_Case](), list[Mark]()
        count = sum(mark.path.partition(".")[0] == "case" for mark, _ in marks)
        tables = [(at, mark.arguments) for at, mark in of_parameters if mark.label == "values"]
        shared = []
        for mark, site in marks:
            if mark.path.partition(".")[0] == "case":
                # In rstest, the attributes above a case apply to that case alone.
                title = f"case_{len(rows) + 1:0{len(str(count))}}" + f"_{mark.label}" * (mark.path != "case")
                values = zip(columns or range(len(mark.arguments)), mark.arguments, strict=False)
                rows.append(_Case(title, dict(values), pending))
                pending = []
            elif mark.label == "test_case" and len(mark.arguments) > 1:
                named, expectation, *given = mark.arguments
                title = re.sub(r"\W+", "_", str(named.value).lower()).strip("_")
                is_mark = expectation.label in ("ignore", "should_panic")
                own = expectation if is_mark else node("expects", expectation)
                rows.append(_Case(title, dict(enumerate(given)), [(own, site)] * (expectation != NULL)))
            elif mark.label == "test_matrix":
                tables += [(at, rows_of(each) or (each,)) for at, each in enumerate(mark.arguments)]
            elif is_gate(mark) and not rows:
                shared.append((mark, site))
            else:
                pending.append((mark, site))
        cases = []
        for row, *cells in islice(product(rows or [_Case()], *(each for _, each in tables)), MAX_ROWS):
            assert isinstance(row, _Case)
            chosen = {at: cell for (at, _), cell in zip(tables, cells, strict=True) if isinstance(cell, Term)}
            titles = [
                row.title,
                *(show(cell) if cell.op != "struct" else str(cell.value) for cell in chosen.values()),
            ]
            cases.append(_Case("::".join(filter(None, titles)), row.values | chosen, row.marks))
        return shared + pending, cases

    def _follow(self, test: Closure, case: _Case, shared: list[Mark], gates: list[Mark]) -> list[Step]:
        marks = [*shared, *case.marks]
        self.caught.clear()
        self.inspected.clear()
        with self.one_test(()) as steps:
            for condition, self.site in gates:
                self._gate(condition)
            for mark, self.site in marks:
                self._apply(mark, test.scope)
            self.site = test.function.site
            given = {at: self.evaluate(value, test.scope) for at, value in case.values.items()}
            start, result = len(steps), self._run(test, given, 0)
            for mark, self.site in marks:
                if mark.op == "expects":
                    scope = Scope(test.scope, {"$result": result or name("result")})
                    self.check(from_condition(self.evaluate(mark.args[0], scope)))
                elif mark.label == "should_panic":
                    self._expect_panic(mark, start)
            self._mark_unchecked_results()
            # A use that repeats a written check is all that a later version needs to keep that check.
            written = {step.claim for step in steps if step.claim and not step.incidental}
            steps[:] = [step for step in steps if not (step.incidental and step.claim in written)]
        return steps

    def _mark_unchecked_results(self) -> None:
        """Mark the actions whose error no check reads, and swallow the panics that such a result holds."""
        claims = {step.claim for step in self.steps if not step.swallowed}
        subjects = {claim.subject for claim in claims if claim}
        read = {link for s in self.steps if s.claim and not s.incidental for link in s.claim.subject.walk()}
        for step in self.steps:
            if (
                step.claim
                and step.claim.aspect == "error"
                and step.claim.negated
                and step.claim.subject not in read
            ):
                step.incidental = False  # No setup is meant to fail.
            step.tests_its_call = not step.incidental  # Setup is unwrapped, and not asserted.
            if step.role is Role.ACTION:
                step.ignores_error = Claim(error_of(step.term), "equals", NULL) not in claims
                if step.term in self.inspected and error_of(step.term) not in subjects:
                    step.swallow("its error is let pass", step.site)
        for result, held in self.caught.items():
            for step in () if Claim(error_of(result), "equals", NULL) in claims else held:
                step.swallow("its panic is caught", step.site)

    def _run(self, function: Closure, given: dict[int, Term], depth: int) -> Term | None:
        """Follow a test or a fixture, with the fixtures that its other parameters name."""
        arguments: list[Term | None] = []
        for at, parameter in enumerate(function.function.parameters):
            found = self.evaluate(parameter, function.scope).ref if at not in given else None
            is_fixture = isinstance(found, Closure) and any(
                m.label == "fixture" for m, _ in found.function.decorators
            )
            if isinstance(found, Closure) and is_fixture and depth < _MAX_FIXTURE_DEPTH:
                arguments.append(self._run(found, {}, depth + 1))
            else:
                arguments.append(given.get(at))
        return self.invoke(function, arguments)

    def _gate(self, condition: Term) -> None:
        for part in conjuncts(condition):
            self.record(Role.SKIP, negate(part)).at_build_time = True

    def _apply(self, mark: Term, scope: Scope) -> None:
        """Record the skip, gate, retries or time limit that an attribute stands for."""
        first = mark.arguments[0] if mark.arguments else NULL
        if mark.op == "when" and mark.args[1].label in ("ignore", "should_panic"):
            self.record(Role.SKIP, name("skip") if mark.args[0] == TRUE else mark.args[0])
        elif mark.label == "ignore":
            self.record(Role.SKIP, name("skip"))
        elif mark.path.startswith("test_with."):
            self.record(Role.SKIP, mark)
        elif is_gate(mark):
            self._gate(first)
        elif mark.label == "timeout":
            self.record(Role.TIME_LIMIT, NULL, amount_of(self.evaluate(first, scope)))
        elif mark.label in ("retry", "flaky_test"):
            self.record(Role.RETRIES, NULL, amount_of(first))

    def _expect_panic(self, mark: Term, start: int) -> None:
        self.swallow(start, "its failure is now expected")
        given = [each.args[-1] if each.op == "set" else each for each in mark.arguments]
        texts = {"match": Term("regex", re.escape(given[0].text))} if given and given[0].text else {}
        self.check([Claim(name("block"), "raises", mapping({"type": name("panic")} | texts))])
