"""Collects the tests of classes whose methods are marked as tests, as set-up or as tear-down."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from ..model.suite import Step, Test
from ..model.syntax import Block
from ..model.terms import Term
from ..tracing.flow import MAX_ROWS, run_block
from ..tracing.values import Scope
from .classes import ClassTracer, Declared, Mark, Members, Method, has_mark


class Purpose(Enum):
    TEST = auto()
    SET_UP = auto()
    TEAR_DOWN = auto()


@dataclass(frozen=True, slots=True)
class Case:
    """One run of a test method."""

    title: str
    arguments: tuple[Term | None, ...] = ()
    """A parameter without an argument stands for itself."""
    marks: tuple[Mark, ...] = ()
    """Those that apply to this case alone."""
    is_exhaustive: bool = False


class ClassCollector(ClassTracer):
    """Finds and follows a file's tests. A subclass says what its frameworks' marks mean."""

    @abstractmethod
    def purpose(self, method: Method, declared: Declared) -> Purpose | None:
        """Return what the runner does with a method that the class declares or inherits."""

    @abstractmethod
    def apply_mark(self, mark: Term, scope: Scope) -> None:
        """Record the skip, retries or time limit that a mark, as written, of a test or its classes sets."""

    def cases(self, method: Method, declared: Declared) -> Sequence[Case]:
        """Return the runs of a test method. The steps that this takes are dropped."""
        return [Case(method.name)]

    def is_collected(self, declared: Declared, outer: Sequence[Declared]) -> bool:
        """Return whether the runner looks for tests in a class that lies in the outer ones."""
        return True

    def shares_outer_instance(self, declared: Declared) -> bool:
        """Return whether a nested class's tests get the fields, set-up and marks of the class around it."""
        return False

    def run_test(self, method: Method, case: Case) -> None:
        """Follow the method itself. A subclass adds what wraps it, such as an expected exception."""
        self.invoke(method.closure, case.arguments)

    def tests(self, block: Block) -> list[Test]:
        scope = Scope()
        run_block(self, block, scope)
        return list(self._tests_in(scope, (), ()))

    def _tests_in(
        self, scope: Scope, outer: tuple[Declared, ...], instances: tuple[Declared, ...]
    ) -> Iterator[Test]:
        classes = [
            value.ref
            for key, value in scope.values.items()
            if isinstance(value.ref, Declared) and value.ref.name == key and value.ref not in outer
        ]
        extended = {base for each in classes for base in self.lineage(each)[1:]}
        for declared in classes:
            # An abstract class's tests run in its subclasses. Where those are elsewhere, it stands for them.
            is_covered = declared in extended and has_mark(declared.definition.decorators, "abstract")
            if is_covered or not self.is_collected(declared, outer):
                continue
            chain = (*instances, declared) if self.shares_outer_instance(declared) else (declared,)
            groups, statics = tuple(each.name for each in (*outer, declared)), self.statics(declared)
            for method in self._having(Purpose.TEST, statics):
                with self.one_test(()):
                    cases = self.cases(method, declared)
                # Rows that go to the constructor differ only in their titles, and are followed once.
                followed: dict[object, list[Step]] = {}
                for case in islice(cases, MAX_ROWS):
                    key, site = (case.arguments, case.marks), method.closure.function.site
                    if key in followed:
                        steps = [step.copy() for step in followed[key]]
                    else:
                        steps = followed[key] = self._follow(method, case, chain)
                    yield Test(
                        groups,
                        case.title,
                        site,
                        steps,
                        method.name,
                        self.traits,
                        is_exhaustive=case.is_exhaustive,
                    )
            # A nested class that extends the one around it inherits itself and its siblings.
            inherited = {
                key for each in outer if each in self.lineage(declared) for key in self.statics(each).values
            }
            nested = {key: value for key, value in statics.values.items() if key not in inherited}
            yield from self._tests_in(Scope(None, nested), (*outer, declared), chain)

    def _having(self, purpose: Purpose, members: Members) -> list[Method]:
        """Return the methods with a purpose that no subclass overrides: base class first, then by line."""
        declared = members.owner_class
        if declared is None:
            return []
        visible: dict[tuple[object, ...], Method] = {}
        for overloads in members.methods.values():
            for method in overloads:
                types = (
                    (each.args[0] if each.args else each).ref for each in method.closure.function.parameters
                )
                visible.setdefault((method.name, *types), method)
        lineage = self.lineage(declared)
        found = [method for method in visible.values() if self.purpose(method, declared) is purpose]
        return sorted(found, key=lambda each: (-lineage.index(each.owner), each.closure.function.site.line))

    def _follow(self, test: Method, case: Case, chain: tuple[Declared, ...]) -> list[Step]:
        with self.one_test(()) as steps:
            objects: list[Members] = []
            for declared in chain:
                for each in reversed(self.lineage(declared)):
                    for mark, self.site in each.definition.decorators:
                        self.apply_mark(mark, self.statics(each))
                objects.append(self.instance(declared, objects[-1] if objects else None))
                self.construct(objects[-1])
            function = test.closure.function
            method = next(
                each for each in objects[-1].methods[test.name] if each.closure.function is function
            )
            for mark, self.site in (*method.marks, *case.marks):
                self.apply_mark(mark, method.closure.scope)
            for members in objects:
                for hook in self._having(Purpose.SET_UP, members):
                    self.invoke(hook.closure)
            self.site = function.site
            self.run_test(method, case)
            for members in reversed(objects):
                for hook in self._having(Purpose.TEAR_DOWN, members):
                    self.invoke(hook.closure)
        return steps
