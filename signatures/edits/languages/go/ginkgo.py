"""Finds the specs of Ginkgo, with their containers' hooks, decorators and table entries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...model.suite import Role, Step
from ...model.syntax import Site
from ...model.terms import NULL, Term, name, negate, show
from ...tracing.calls import amount_of
from ...tracing.tracer import Loader
from ...tracing.values import Closure
from .checks import GoTracer

_NODE = re.compile(r"([FPX]?)(Describe|Context|When|It|Specify|DescribeTable|DescribeTableSubtree)")
_ENTRY = re.compile(r"([FPX]?)Entry")
_BEFORE = ("BeforeAll", "BeforeEach", "JustBeforeEach")
_AFTER = ("JustAfterEach", "AfterEach", "AfterAll")
_DECORATORS = ("Label", "Focus", "Pending", "Serial", "FlakeAttempts", "SpecTimeout", "NodeTimeout", "Offset")


@dataclass(frozen=True)
class Spec:
    """A container or a spec, with all that its containers pass on."""

    titles: tuple[str, ...] = ()
    site: Site = field(default_factory=lambda: Site("", 1, ""))
    settings: tuple[Step, ...] = ()
    hooks: tuple[list[tuple[str, Closure]], ...] = ()
    """One list for each container, which grows until that container ends."""
    focus: Site | None = None
    body: Closure | None = None
    arguments: tuple[Term, ...] = ()


class GinkgoTracer(GoTracer):
    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self._container = Spec(hooks=([],))
        self._specs: list[Spec] = []

    def framework_call(self, term: Term, start: int) -> Term | None:
        is_ginkgo = term.receiver is None or "ginkgo" in term.receiver.label
        body = next((each.ref for each in term.arguments if isinstance(each.ref, Closure)), None)
        if is_ginkgo and (kind := _NODE.fullmatch(term.label)) and term.arguments:
            self._node(kind[2], self._within(self._container, kind[1], term), body, term)
        elif is_ginkgo and _ENTRY.fullmatch(term.label):
            return term
        elif is_ginkgo and body and term.label in (*_BEFORE, *_AFTER):
            self._container.hooks[-1].append((term.label, body))
        else:
            return super().framework_call(term, start)
        return NULL

    def _within(self, outer: Spec, prefix: str, term: Term) -> Spec:
        """Return a node of the container, with what its prefix and its decorators set."""
        marks = {each.label: each for each in term.arguments[1:] if _is_decorator(each)}
        site, start = self.site.opening(), len(self.steps)
        if prefix in ("P", "X") or "Pending" in marks:
            self.record(Role.SKIP, name("skip"))
        for label, role in (("FlakeAttempts", Role.RETRIES), ("SpecTimeout", Role.TIME_LIMIT)):
            for amount in marks.get(label, NULL).arguments[:1]:
                self.record(role, NULL, amount_of(amount))
        settings = [replace(step, site=site) for step in self.steps[start:]]
        settings += [Step(Role.SKIP, negate(guard.args[0]), site) for guard in self.flow.guards]
        del self.steps[start:]
        first = term.arguments[0]
        title = first.text if first.text is not None else ", ".join(map(show, term.arguments[1:4]))
        focus = site if prefix == "F" or "Focus" in marks else outer.focus
        return Spec((*outer.titles, title), site, (*outer.settings, *settings), outer.hooks, focus)

    def _node(self, kind: str, spec: Spec, body: Closure | None, term: Term) -> None:
        cases = [spec]
        if kind.startswith("DescribeTable"):
            listed = (each.args[0] if each.op == "spread" else each for each in term.arguments)
            rows = (row for each in listed for row in (each.args if each.op == "list" else (each,)))
            cases = [
                replace(
                    self._within(spec, entry[1], row),
                    arguments=tuple(each for each in row.arguments[1:] if not _is_decorator(each)),
                )
                for row in rows
                if (entry := _ENTRY.fullmatch(row.label)) and row.arguments
            ] or cases
        for case in cases:
            if kind in ("It", "Specify", "DescribeTable"):
                self._specs.append(replace(case, body=body))
            elif body:
                outer, self._container = self._container, replace(case, hooks=(*case.hooks, []))
                self.invoke(body, case.arguments)
                self._container = outer

    def specs(self) -> Iterator[tuple[Spec, list[Step]]]:
        """Follow each spec that has been declared, and yield it with its steps."""
        focus = next((spec.focus for spec in self._specs if spec.focus), None)
        for spec in list(self._specs):
            unfocused = [Step(Role.SKIP, name("only"), focus)] if focus and not spec.focus else []
            with self.one_test([*spec.settings, *unfocused]) as steps:
                self._hooks(spec, _BEFORE)
                self.site = spec.site
                if spec.body:
                    self.invoke(spec.body, spec.arguments)
                else:
                    self.record(Role.SKIP, name("skip"))
                start = len(steps)
                self._hooks(spec, _AFTER)
                self.as_teardown(start)
            yield spec, steps

    def _hooks(self, spec: Spec, kinds: tuple[str, ...]) -> None:
        for kind in kinds:
            for hook in (hook for level in spec.hooks for label, hook in level if label == kind):
                self.invoke(hook)


def _is_decorator(term: Term) -> bool:
    return term.label in _DECORATORS and (term.receiver is None or "ginkgo" in term.receiver.label)
