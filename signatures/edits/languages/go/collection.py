"""Finds the tests of a Go file as `go test` would, with their subtests, suites and `TestMain`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from .....sources.import_rules.go import OWN_PACKAGE
from ...comparison.outcomes import is_error_guard
from ...model.suite import Role, Step, Test
from ...model.syntax import Block, Function, Site, Statement
from ...model.terms import FALSE, NULL, TRUE, Term, lit, name, negate
from ...tracing.guards import sites_of
from ...tracing.tracer import Loader
from ...tracing.values import Closure, member_of
from .checks import SUITE
from .ginkgo import GinkgoTracer
from .lowering import OUTPUT, lower
from .packages import Package
from .values import CAST, HANDLE, Struct

_TEST_NAME = re.compile(r"(?:\w+\.)?Test(?![a-z])\w*|(?:Fuzz|Example)(?![a-z])\w*")
_SET_UP = ("SetupSuite", "SetUpSuite", "SetupTest", "SetUpTest", "BeforeTest")
_TEAR_DOWN = ("AfterTest", "TearDownTest", "TearDownSuite")
_SETUP_PACKAGES = ("os", "io", "io/ioutil", "encoding/json", "os/exec")
_RUNNER = name("m")


@dataclass
class _Run:
    """A test or subtest that is being followed."""

    titles: tuple[str, ...]
    site: Site
    template: str
    subtests: Counter[str] = field(default_factory=Counter)


def collect(block: Block, file: str, load: Loader) -> list[Test]:
    """Return the tests of the lowered file."""
    constraint, *declarations = block
    if constraint.terms[1] == FALSE or not file.endswith("_test.go"):
        return []
    siblings = load(file, OWN_PACKAGE)
    return _Go(file, load, Package((*(siblings[1] if siblings else ()), *block))).tests(
        constraint, declarations
    )


def helpers(source: str, file: str) -> list[Test] | None:
    """Return the functions of a test file as if each were a test, and its other code as one more."""
    if not file.endswith("_test.go"):
        return None
    block = lower(source, file)
    return _Go(file, lambda importer, module: None, Package(block)).helpers(block)


class _Go(GinkgoTracer):
    def __init__(self, file: str, load: Loader, package: Package) -> None:
        super().__init__(file, load)
        self._package_scope = package
        self._runs: list[_Run] = []
        self._found: list[Test] = []
        self._suite_runners: dict[str, str] = {}

    def tests(self, constraint: Statement, declarations: Sequence[Statement]) -> list[Test]:
        declared = [each for each in declarations if each.kind == "declare"]
        # A suite's methods come last, since their titles begin with that of the test that runs them.
        for statement in sorted(declared, key=lambda each: "." in each.terms[0].label):
            identifier, value = statement.terms[0].label, statement.terms[1]
            self.site = statement.site
            if identifier == "_":
                self.evaluate(value, self._package_scope)
            elif isinstance(value.ref, Function) and _is_test(identifier, value.ref):
                self._test(identifier, value.ref)
        for spec, steps in self.specs():
            self._add(_Run(spec.titles, spec.site, spec.titles[-1]), steps)
        if self._found:
            self._apply_main()
        if (condition := constraint.terms[1]) != TRUE:
            for test in self._found:
                test.steps.insert(0, Step(Role.SKIP, negate(condition), constraint.site, at_build_time=True))
        return self._found

    def helpers(self, block: Block) -> list[Test]:
        with self.one_test(()) as steps:
            for statement in block:
                if statement.kind == "declare" and statement.terms[0].label == "_":
                    self.site = statement.site
                    self.evaluate(statement.terms[1], self._package_scope)
        self._add(_Run(("_",), block[0].site, "_"), steps)
        for title, statement in self._package_scope.declarations.items():
            function = statement.terms[1].ref
            if isinstance(function, Function) and not title.startswith(("Benchmark", "Example")):
                self._runs = [run := _Run((title,), function.site, title)]
                with self.one_test(()) as steps:
                    self.callback(Term("func", ref=Closure(function, self._package_scope)))
                self._add(run, steps)
        return self._found

    def _test(self, identifier: str, function: Function) -> None:
        owner, _, title = identifier.rpartition(".")
        run = _Run((*([self._suite_runners.get(owner, owner)] if owner else []), title), function.site, title)
        self._runs = [run]
        with self.one_test(()) as steps:
            if owner:
                suite = name(SUITE, Struct(None, self.methods_of(name(owner), self._package_scope)))
                self._methods(suite, _SET_UP)
                self.invoke(Closure(function, self._package_scope, suite))
                start = len(steps)
                self._methods(suite, _TEAR_DOWN)
                self.as_teardown(start)
            else:
                self.invoke(Closure(function, self._package_scope))
        self._runs = []
        self._add(run, steps)

    def _methods(self, suite: Term, names: Sequence[str]) -> None:
        for each in names:
            if isinstance(method := member_of(suite, each).ref, Closure):
                self.invoke(method)

    def framework_call(self, term: Term, start: int) -> Term | None:
        arguments, receiver = term.arguments, term.receiver
        if term.label == "Run" and receiver and len(arguments) == 2 and self._runs:
            if arguments[0] == HANDLE and receiver.label == SUITE:
                made = arguments[1]
                kind = made.ref.label if isinstance(made.ref, Struct) else (*made.arguments, made)[0].label
                self._suite_runners[kind] = self._runs[0].titles[0]
            elif receiver == HANDLE or receiver.label == SUITE:
                self._subtest(*arguments)
                return TRUE
        return super().framework_call(term, start)

    def _subtest(self, title: Term, body: Term) -> None:
        parent = self._runs[-1]
        parts = title.args if title.op == "template" else (title,)
        text = re.sub(r"\s", "_", "".join(str(part.value) if part.op == "lit" else "*" for part in parts))
        repeats = parent.subtests[text]
        parent.subtests[text] += 1
        own = f"{text}#{repeats:02}" if repeats or not text else text
        run = _Run((*parent.titles, own), self.site.opening(), text)
        outer = self.steps
        self.steps = [step.copy() for step in outer if step.role is not Role.CHECK or is_error_guard(step)]
        self._runs.append(run)
        if isinstance(body.ref, Closure):
            self.invoke(body.ref, [HANDLE])
        else:
            self.record(Role.ACTION, body)
        self._runs.pop()
        steps, self.steps = self.steps, outer
        self._add(run, steps)

    def _add(self, run: _Run, steps: list[Step]) -> None:
        """Keep a test, unless it only prepares its subtests."""
        steps = [step for step in steps if not _is_for_other_rows(step)]
        if run.subtests and all(step.role is not Role.CHECK or is_error_guard(step) for step in steps):
            return
        _relate(steps, run.titles[0])
        self._found.append(Test(run.titles[:-1], run.titles[-1], run.site, steps, run.template, self.traits))

    def _apply_main(self) -> None:
        """Give every test what `TestMain` does to it: not run it, or drop its failure."""
        main = (self.lookup("TestMain", self._package_scope) or NULL).ref
        if not isinstance(main, Closure) or _is_test("TestMain", main.function):
            return
        with self.one_test(()) as steps:
            self.invoke(main, [_RUNNER])
        runs = [step for step in steps if step.term.path == "m.Run" or _RUNNER in step.term.arguments]
        if not runs:
            added = [Step(Role.SKIP, name("skip"), main.function.site)]
        else:
            guards = frozenset.intersection(*(step.guards for step in runs))
            added = [Step(Role.SKIP, negate(each.args[0]), sites_of([each])[0]) for each in guards]
        later = steps[steps.index(runs[0]) :] if runs else []
        exits = [step for step in later if step.term.path == "os.Exit" and step.guards <= runs[0].guards]
        for test in self._found:
            test.steps[:0] = added
            if exits and exits[0].term.arguments == (lit(0),):
                for step in test.having(Role.CHECK):
                    step.swallow("`TestMain` exits with 0 whatever the result", exits[0].site)


def _relate(steps: list[Step], title: str) -> None:
    """Fill in what only the whole test tells: which errors are read, and which checks are mere guards."""
    checks = [step for step in steps if step.role is Role.CHECK]
    read = {step.claim.target for step in checks if step.claim and step.claim.aspect == "error"}
    used = {part for step in checks if not is_error_guard(step) for part in step.term.chain()}
    calls: dict[Term, Step] = {}
    actions_before = 0
    for step in steps:
        step.actions_before = actions_before
        if step.role is Role.ACTION:
            actions_before += 1
            step.ignores_error &= step.term not in read
            calls[step.term] = step
        elif step.claim and step is not checks[-1]:
            step.incidental |= step.claim.expected is not None and step.claim.expected.ref is CAST
            # Setup that is not run needs no guard.
            if is_error_guard(step) and (guarded := calls.get(step.claim.target)):
                step.guards -= guarded.guards
        # Where the result is checked, those checks tell whether the call is still tested.
        if step.claim and is_error_guard(step) and step.claim.target not in used:
            step.tests_its_call = _is_under_test(step.claim.target, step.site, checks[-1], title)


def _is_under_test(called: Term, site: Site, last: Step, title: str) -> bool:
    """Whether the test is named after the call, ends on another like it, or goes on when it fails."""
    if called.receiver and called.receiver.ref in _SETUP_PACKAGES:
        return False
    is_last = is_error_guard(last) and last.claim is not None and last.claim.target.label == called.label
    goes_on = "t.Error" in site.text and "return" not in site.text and called.label != "Close"
    return (
        is_last
        or goes_on
        or title.removeprefix("Test").strip("_").partition("_")[0].lower() == called.label.lower()
    )


def _is_test(identifier: str, function: Function) -> bool:
    if not _TEST_NAME.fullmatch(identifier):
        return False
    if identifier.startswith("Example"):  # Without an output it is only compiled.
        return any(OUTPUT in term.walk() for each in function.body[-1:] for term in each.terms)
    given = [parameter.op for parameter in function.parameters["." in identifier :]]
    return given == ["handle"] or ("." in identifier and not given)


def _is_for_other_rows(step: Step) -> bool:
    """Whether the step lies in a branch that this row of a table, or this call of a helper, does not take."""
    causes = [sites_of([guard])[:1] for guard in step.guards if guard.args[0] == FALSE]
    return any(re.match(r"case |if (?!true|false)", site.text) for sites in causes for site in sites)
