"""Finds the tests of a C# file as its runner would, with their data rows, skips, retries and time limits."""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, product

from ...model.suite import Role, Test
from ...model.syntax import Block, Site
from ...model.terms import FALSE, NULL, TRUE, Term, call, lit, name, node, show, split_words
from ...tracing.calls import amount_of
from ...tracing.flow import CAUGHT, MAX_ROWS
from ...tracing.guards import guards_for
from ...tracing.tracer import Loader
from ...tracing.values import Scope, rows_of
from ..class_tests import Case, Purpose
from ..classes import Declared, Mark, Method, has_mark
from .checks import CheckTracer
from .declarations import GATE, OTHER_PARTS, VALUES
from .idioms import arguments_of
from .matching import Assertion, record

_XUNIT_TEST = re.compile(r"\w*(?:Fact|Theory)(?![a-z])")
_OTHER_TEST = re.compile(
    r"(?!Quarantined|Outerloop|Flaky)\w*Test(?:Method\w*|Case|CaseSource|On[A-Z]\w+)?$|Scenario$"
)
_SET_UP = ("SetUp", "OneTimeSetUp", "TestInitialize", "ClassInitialize", "Before")
_TEAR_DOWN = ("TearDown", "OneTimeTearDown", "TestCleanup", "After")
_ROWS = re.compile(r"\w*Inline\w*Data$|TestCase$|DataRow$|Arguments$")
_SOURCES = ("MemberData", "TestCaseSource", "DynamicData", "MethodDataSource", "ClassData")
_ROW_CLASSES = ("TestCaseData", "TheoryDataRow", "TestDataRow")
_SKIPS = ("Ignore", "Explicit", "Skip")
# A project's own attributes are known by their names.
_SKIP_WORDS = split_words(
    "skip ignore explicit disabled quarantined quarantine outerloop only requires conditional condition"
    " platform issue outer manual windows linux unix osx mac"
)
_ANALYSER_HINT = re.compile(
    r"(?:Uns|S)upportedOS|Requires(?:Unreferenced|Dynamic|Assembly|Preview|Thread)|\w*Issue$"
)
_EXCLUDED_CATEGORIES = split_words("flaky quarantine quarantined manual skip ignore disabled broken")
_NARROW_CATCH = re.compile(r"[}\s]*catch\s*\((?!(?:System\.)?Exception\b|[\w.]*(?:Xunit|Assert))")
_UNCONDITIONAL = name("skip")


def collect(block: Block, file: str, load: Loader) -> list[Test]:
    """Return the tests of the lowered file."""
    return _Collector(file, load).tests(block)


class _Collector(CheckTracer):
    _rows: list[tuple[Term, Site]] | None = None
    """While a source of data rows is followed, those that it yields or adds."""

    def purpose(self, method: Method, declared: Declared) -> Purpose | None:
        if self._framework_of(method):
            # Each part of a partial class is judged with its own file.
            return None if has_mark(method.owner.definition.decorators, OTHER_PARTS) else Purpose.TEST
        if has_mark(method.marks, *_SET_UP) or method.name == "InitializeAsync":
            return Purpose.SET_UP
        if has_mark(method.marks, *_TEAR_DOWN) or method.name in ("Dispose", "DisposeAsync"):
            return Purpose.TEAR_DOWN
        return None

    def _framework_of(self, method: Method) -> str | None:
        """Return the framework whose attribute, or a subclass of it, marks the method as a test."""
        for mark, _ in method.marks:
            own = (method.owner.scope.get(f"{mark.label}Attribute") or NULL).ref
            bases = own.definition.bases if isinstance(own, Declared) else ()
            for label in (mark.label, *(base.label.removesuffix("Attribute") for base in bases)):
                # FsCheck's `Property` marks a test; NUnit's gives one a name and a value.
                if _XUNIT_TEST.match(label) or (label == "Property" and len(mark.arguments) < 2):
                    return "xunit"
                if _OTHER_TEST.match(label):
                    return "mstest" if "TestMethod" in label else "nunit"
        return None

    def apply_mark(self, mark: Term, scope: Scope) -> None:
        if mark.op != "call":
            return
        label, words = mark.label, split_words(mark.label)
        named = mark.arguments[-1].entries if mark.arguments and mark.arguments[-1].ref == "named" else {}
        values = [each for each in mark.arguments if each.ref != "named"]
        if _ROWS.match(label) or label in _SOURCES:
            return  # What it sets holds for its own rows.
        is_test = _XUNIT_TEST.match(label) or _OTHER_TEST.match(label)
        if label == GATE or (GATE in named and is_test):
            self.record(Role.SKIP, node("not", named.get(GATE) or values[0]))
        skips = [
            key
            for key in named
            if key.startswith((*_SKIPS, "IgnoreReason")) and named[key] not in (NULL, FALSE)
        ]
        cases = [case for each in values if not each.text for case in _flags(each)]
        if cases and words & {"skip", "ignore", "issue"} and any(each.op == "attr" for each in cases):
            self.record(Role.SKIP, reduce(lambda a, b: node("or", a, b), cases))
        elif label in _SKIPS or (skips and "IgnoreMessage" not in skips):
            conditions = [named[key] for key in ("SkipWhen", "SkipUnless", GATE) if key in named]
            reason = self.evaluate(named.get("Skip", lit("")), scope)
            if reason != NULL:
                self.record(
                    Role.SKIP, next(iter(conditions), _UNCONDITIONAL if reason.op == "lit" else reason)
                )
        elif (words & _SKIP_WORDS and not _ANALYSER_HINT.match(label)) or label == "ActiveIssue":
            self.record(Role.SKIP, call(name(label), *(each for each in values if not each.text)))
        elif label in ("Trait", "Category", "TestCategory") and any(map(_is_excluded, values[-1:])):
            self.record(Role.SKIP, mark)
        if words & {"retry", "flaky"}:
            self.record(Role.RETRIES, NULL, amount_of(self.evaluate(values[0], scope) if values else NULL))
        limits = values if label in ("Timeout", "CancelAfter", "MaxTime") else []
        for limit in (*limits[:1], *(value for key, value in named.items() if key == "Timeout")):
            self.record(Role.TIME_LIMIT, NULL, amount_of(self.evaluate(limit, scope)))

    def run_test(self, method: Method, case: Case) -> None:
        self.framework = self._framework_of(method) or self.framework
        result = self.invoke(method.closure, case.arguments)
        for step in self.steps:
            # A handler of one kind of exception lets a check fail, but such an exception bypasses it.
            if step.swallowed == CAUGHT and _NARROW_CATCH.match(step.swallowed_at[-1].text):
                step.guards |= guards_for(name("no exception"), *step.swallowed_at)
                step.swallowed, step.swallowed_at = "", ()
        for mark, self.site in (*method.marks, *case.marks):
            given = arguments_of(mark)
            if mark.label == "ExpectedException":
                matcher = "Catch" if given.named.get("AllowDerivedTypes") == TRUE else "ThrowsExactly"
                actions = [step.term for step in self.steps if step.role is Role.ACTION]
                record(self, Assertion("assert", matcher, actions[-1] if actions else NULL, given))
            elif mark.label == "Row" and (expected := given.named.get("ExpectedResult")):
                returned = result or name("result")
                record(self, Assertion("should", "Be", returned, arguments_of(call(NULL, expected))))

    def framework_call(self, term: Term, start: int) -> Term | None:
        if self._rows is not None and term.label in ("yield", "Add") and term.arguments:
            is_one = len(term.arguments) == 1
            self._rows.append((term.arguments[0] if is_one else node("list", *term.arguments), self.site))
            return NULL
        return super().framework_call(term, start)

    def cases(self, method: Method, declared: Declared) -> Sequence[Case]:
        statics, parameters = self.statics(declared), method.closure.function.parameters
        found: list[Case] = []
        for row, site, named in self._all_rows(method, statics):
            links = list(row.chain())
            if links[-1].op == "call" and links[-1].label in _ROW_CLASSES:
                cells = [each for each in links[-1].arguments if each.op != "dict"]
                named = named | links[-1].options | {link.label: link for link in links[:-1]}
                if "Returns" in named:
                    named["ExpectedResult"] = next(iter(named.pop("Returns").arguments), NULL)
            elif row.op == "list" and (len(parameters) > 1 or len(row.args) == 1):
                cells = list(row.args)
            else:
                cells = (
                    [row]
                    if len(parameters) == 1
                    else [node("index", row, lit(at)) for at in range(len(parameters))]
                )
            options = Term("dict", None, tuple(node("pair", lit(k), v) for k, v in named.items()), "named")
            marks: list[Mark] = [(call(name("Row"), options), site)]
            if GATE in named:
                marks.append((call(name(GATE), named[GATE]), site))
            found.append(Case(self._title(method, cells), tuple(cells), tuple(marks)))
        unlisted = [mark for mark in method.marks if mark[0].label in _SOURCES and not found]
        return found or [
            Case(method.name, (), tuple((call(name("Row"), *m.arguments[-1:]), s) for m, s in unlisted))
        ]

    def _all_rows(self, method: Method, statics: Scope) -> Iterator[tuple[Term, Site, dict[str, Term]]]:
        """Yield each data row, with its place and the named arguments of its attribute."""
        listed = {mark.arguments[0]: mark.arguments[1:] for mark, _ in method.marks if mark.label == VALUES}
        function = method.closure.function
        columns = [listed.get(each, (each,)) for each in function.parameters]
        for row in islice(product(*columns), MAX_ROWS) if listed else ():
            yield self.evaluate(node("list", *row), statics), function.site, {}
        for mark, site in method.marks:
            if not (_ROWS.match(mark.label) or mark.label in _SOURCES):
                continue
            values = [self.evaluate(each, statics) for each in mark.arguments if each.ref != "named"]
            named = {key: self.evaluate(each, statics) for key, each in arguments_of(mark).named.items()}
            if mark.label not in _SOURCES:
                is_whole = (
                    len(values) == 1 < len(method.closure.function.parameters) and values[0].op == "list"
                )
                yield values[0] if is_whole else node("list", *values), site, named
            elif member := next((each.text for each in values if each.text), None):
                owners = [
                    each for each in (named.get("MemberType"), *values) if each and self.members_of(each)
                ]
                rows = self._rows_of(member, (owners and self.members_of(owners[0])) or statics, site)
                yield from ((row, at, named) for row, at in islice(rows, MAX_ROWS))

    def _rows_of(self, member: str, members: Scope, site: Site) -> list[tuple[Term, Site]]:
        source = members.get(member)
        self._rows = found = list[tuple[Term, Site]]()
        if source is None and (method := next(self.methods_named(member, members), None)):
            source = self.invoke(method.closure)
        self._rows = None
        return [(row, site) for row in rows_of(source or NULL) or ()] or found

    def _title(self, method: Method, cells: Sequence[Term]) -> str:
        shown = [_shown(cell) for cell in cells]
        framework = self._framework_of(method)
        if framework != "xunit":
            return f"{method.name}{' ' if framework == 'mstest' else ''}({','.join(shown)})"
        names = ((each.args[0] if each.args else each).label for each in method.closure.function.parameters)
        return f"{method.name}({', '.join(map('{}: {}'.format, names, shown))})"


def _is_excluded(category: Term) -> bool:
    return bool(split_words(category.text or category.label) & _EXCLUDED_CATEGORIES)


def _flags(value: Term) -> list[Term]:
    return [flag for each in value.args for flag in _flags(each)] if value.op == "|" else [value]


def _shown(value: Term) -> str:
    if value.text is not None:
        return '"' + " ".join(value.text.split("\n"))[:50] + '"'
    return "null" if value == NULL else value.label if value.op == "attr" else show(value, 2)[:50]
