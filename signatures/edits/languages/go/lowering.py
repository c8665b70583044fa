"""From a Go syntax tree to neutral statements. A branch that fails the test becomes a check."""

import re
from functools import partial, reduce

from tree_sitter import Language, Node, Parser

from ...model.syntax import Block, Function, Site, Statement, parse, parts_of, site_of, text_of
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, name, negate, node
from ...tracing.outcomes import contains, skips
from ..lowering import load_grammar
from .constraints import CONSTRAINT, constraint_of
from .expressions import HANDLE_TYPE, Expressions, type_name
from .loops import ASSERT, check_of, poll, search

SKIP = call(attr(name("the test"), "skip"))
OUTPUT = name("printed output")
_FAILURE = call(ASSERT, FALSE)
_HANDLES = re.compile(rf"(\w+) +\*?{HANDLE_TYPE}\b(?![.(])")
_FAILS = ("Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow")
_SKIPS = ("Skip", "Skipf", "SkipNow")
_ABORTS = ("panic", "log.Fatal", "log.Fatalf", "log.Fatalln", "log.Panic", "log.Panicf")
_SORTS = re.compile(r"sort\.(?:Strings|Ints|Slice|SliceStable)|slices\.Sort\w*")
_TIMER = re.compile(r"(?i)after$|timer|timeout|deadline|(?:ctx|context)\w*\.Done$")
_RETRY = re.compile(r"(?i)attempt|retr[yi]|tries")
_OUTPUT = re.compile(r"(?im)^\s*//\s*(unordered )?output:(.*(?:\n\s*//.*)*)\s*\}\Z")


def grammar_of(file: str) -> Language:
    return load_grammar("tree_sitter_go")


def lower(source: str, file: str) -> Block:
    """Parse the source and return its declarations. A method is named `Type.Method`, a type `type Name`."""
    root = parse(Parser(grammar_of(file)), source, tolerant=True)
    condition, site = constraint_of(file, root)
    declarations = _Lowering(file, {"t", *_HANDLES.findall(source)}).block(root)
    return (Statement("declare", site, (CONSTRAINT, condition)), *declarations)


class _Lowering(Expressions):
    def __init__(self, file: str, handles: set[str]) -> None:
        super().__init__(file)
        self._handles = handles

    def block(self, syntax: Node | None) -> Block:
        found = list(super().block(syntax))
        for at in range(len(found) - 1, 0, -1):
            if found[at - 1].kind == "for" and _is_failure(found[at]):
                found[at - 1 : at + 1] = search(found[at - 1], found[at])
        return tuple(found)

    def statements(self, syntax: Node) -> list[Statement]:
        field = syntax.child_by_field_name
        match syntax.type:
            case "expression_statement":
                return self._call(syntax, next(iter(self.terms(syntax)), NULL))
            case "go_statement":
                return [self.statement("do", syntax, *self.terms(syntax)[:1] or [NULL])]
            case "send_statement":
                sent = self.field(syntax, "value")
                return [self.statement("do", syntax, _FAILURE if _reports_error(syntax, sent) else sent)]
            case "defer_statement":
                return [self.statement("do", syntax, node("defer", *self.terms(syntax)))]
            case "short_var_declaration" | "assignment_statement":
                return self._assignment(syntax, self.terms(field("left")), self.terms(field("right")))
            case "var_spec" | "const_spec":
                names = [self.term(each) for each in syntax.children_by_field_name("name") if each.is_named]
                if values := self.terms(field("value")):
                    return self._assignment(syntax, names, values)
                kind = type_name(field("type"))
                return [self.statement("declare", syntax, each, _variable(each, kind)) for each in names]
            case "type_spec" | "type_alias":
                defined = Term("type", ref=self.type(field("type")))
                return [self.statement("declare", syntax, name(f"type {text_of(field('name'))}"), defined)]
            case "function_declaration" | "method_declaration":
                function = self.function(syntax)
                return [self.statement("declare", syntax, name(str(function.value)), function)]
            case "import_spec":
                path = self.field(syntax, "path").text or ""
                package = re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
                local = name(text_of(field("name")) or package)
                return [self.statement("import", syntax, local, lit(path), lit(package))]
            case "return_statement":
                values = [term for part in parts_of(syntax) for term in self.terms(part)]
                return [self.statement("return", syntax, node("results", *values))]
            case "break_statement" | "continue_statement":
                return [self.statement("leave", syntax)]
            case "if_statement":
                then = self.block(field("consequence"))
                otherwise = tuple(self._optional(field("alternative")))
                site = site_of(self.file, syntax)
                return self._scoped(syntax, _branch(site, self.field(syntax, "condition"), then, otherwise))
            case "expression_switch_statement" | "type_switch_statement":
                return self._scoped(syntax, self._switch(syntax))
            case "select_statement":
                return self._select(syntax)
            case "for_statement":
                return self._loop(syntax)
            case "block":
                return [_in_scope(site_of(self.file, syntax), self.block(syntax))]
            case "statement_list" | "labeled_statement" | "var_spec_list" | "import_spec_list" | "ERROR":
                return list(self.block(syntax))
        return list(self.block(syntax)) if syntax.type.endswith("_declaration") else []

    def function(self, syntax: Node) -> Term:
        field, site = syntax.child_by_field_name, site_of(self.file, syntax).opening()
        identifier = text_of(field("name"))
        for receiver in parts_of(field("receiver")):
            owner = text_of(receiver.child_by_field_name("type")).lstrip("*").partition("[")[0]
            identifier = f"{owner}.{identifier}"
        parameters = (*self.parameters(field("receiver")), *self.parameters(field("parameters")))
        body = partial(self._example if identifier.startswith("Example") else self.block, field("body"))
        return Term("func", identifier, ref=Function(parameters, body, site))

    def _example(self, body: Node | None) -> Block:
        """Lower an example, whose last comment says what it must print."""
        text = text_of(body)
        if body is None or not (output := _OUTPUT.search(text)):
            return self.block(body)
        lines = [line.strip().removeprefix("//").strip() for line in output[2].strip().split("\n")]
        printed = call(name("sorted"), OUTPUT) if output[1] else OUTPUT
        expected = lit("\n".join(sorted(lines) if output[1] else lines).strip())
        quoted = output[0].strip()[:-1].strip()
        site = Site(self.file, body.start_point[0] + 1 + text.count("\n", 0, output.start(2)), quoted)
        return (*self.block(body), check_of(site, node("==", printed, expected)))

    def _optional(self, syntax: Node | None) -> list[Statement]:
        if syntax is None:
            return []
        return list(self.block(syntax)) if syntax.type == "block" else self.statements(syntax)

    def _scoped(self, syntax: Node, statements: list[Statement]) -> list[Statement]:
        """Put a statement's initializer before it, in a scope of their own."""
        first = self._optional(syntax.child_by_field_name("initializer"))
        return [_in_scope(site_of(self.file, syntax), (*first, *statements))] if first else statements

    def _call(self, syntax: Node, term: Term) -> list[Statement]:
        label, receiver, path = term.label, term.receiver, term.path
        is_handle = receiver is not None and receiver.label in ("T", "GinkgoT", *self._handles)
        if (is_handle and label in _FAILS) or _is_library_failure(term):
            term = _FAILURE
        elif (is_handle and label in _SKIPS) or path in ("Skip", "ginkgo.Skip"):
            term = SKIP
        elif path in _ABORTS or (path == "os.Exit" and term.arguments and term.arguments[0].number):
            return [self.statement("throw", syntax)]
        elif _SORTS.fullmatch(path) and term.arguments and (items := term.arguments[0]).op == "name":
            return [self.statement("assign", syntax, items, node("sorted", items))]
        elif path == "os.Exit":
            return [self.statement("do", syntax, term), self.statement("return", syntax)]
        return [self.statement("do", syntax, node("discard", term) if term not in (_FAILURE, SKIP) else term)]

    def _assignment(self, syntax: Node, targets: list[Term], values: list[Term]) -> list[Statement]:
        kind = "assign" if syntax.type == "assignment_statement" else "declare"
        if (operator := text_of(syntax.child_by_field_name("operator"))) not in ("", "=") and targets:
            values = [node("*" if operator == "*=" and values else "updated", targets[0], *values)]
        if len(values) == 1 and len(targets) > 1:
            return [self.statement(kind, syntax, node("tuple", *targets), node("several", values[0]))]
        found = []
        for target, value in zip(targets, values, strict=False):
            is_blank = value.op == "call" and value.path in ("make", "new")
            if kind == "declare" and (is_blank or _is_accumulator(syntax, target, value)):
                value = _variable(target, value)
            found.append(self.statement(kind, syntax, target, value))
        return found

    def _cases(self, syntax: Node) -> list[tuple[Node, Block]]:
        cases = []
        for case in (part for part in parts_of(syntax) if part.type.endswith("_case")):
            body = self.block(next((p for p in parts_of(case) if p.type == "statement_list"), None))
            cases.append((case, tuple(each for each in body if each.site.text != "break")))
        return cases

    def _switch(self, syntax: Node) -> list[Statement]:
        value, cases = self.field(syntax, "value"), self._cases(syntax)
        default = next((body for case, body in cases if case.type == "default_case"), ())
        branches = []
        for case, body in (each for each in cases if each[0].type != "default_case"):
            options = self.terms(case.child_by_field_name("value"))
            tests = options if value == NULL else [node("==", value, option) for option in options]
            kinds = (each for each in case.children_by_field_name("type") if each.is_named)
            tests += [node("instanceof", value, type_name(each)) for each in kinds]
            branches.append((site_of(self.file, case), any_of(tests), body))
        aliases = self.terms(syntax.child_by_field_name("alias"))
        found = [self.statement("declare", syntax, alias, value) for alias in aliases]
        passing = [test for _, test, body in branches if not _fails(body)]
        if _fails(default) and len(passing) > 1:
            found.append(check_of(site_of(self.file, syntax), any_of(passing)))
            default = ()
        for site, test, body in reversed(branches):
            default = tuple(_branch(site, test, body, default))
        return [*found, *default]

    def _select(self, syntax: Node) -> list[Statement]:
        """Lower a `select`. One that fails when its time is up checks that something arrives before."""
        arrivals, found, limit = list[tuple[Site, Term, Block]](), list[Statement](), None
        for case, body in self._cases(syntax):
            site, message = site_of(self.file, case), case.child_by_field_name("communication")
            source = self.field(message, "right") if message else NULL
            if message and (targets := self.terms(message.child_by_field_name("left"))):
                body = (*self._assignment(message, targets, [source]), *body)
            channel = source.args[0] if source.op == "receive" else source
            if message and message.type == "send_statement":
                channel = self.field(message, "channel")
            is_timer = message is None or bool(_TIMER.search(channel.path))
            if is_timer and _fails(body):
                limit = channel.arguments[0] if channel.arguments else NULL
            elif _fails(body) or not is_timer:
                arrivals.append((site, node("ready", channel), body))
            else:
                found += _branch(site, name("timed out"), body, ())
        passing = [each for each in arrivals if not _fails(each[2])]
        if limit is not None and passing:
            awaited = any_of([test for _, test, _ in passing])
            found.append(self.statement("do", syntax, call(ASSERT, awaited, limit)))
        for site, test, body in arrivals:
            is_certain = limit is not None and len(passing) == 1 and not _fails(body)
            found += [_in_scope(site, body)] if is_certain else _branch(site, test, body, ())
        return found

    def _loop(self, syntax: Node) -> list[Statement]:
        body, head = self.block(syntax.child_by_field_name("body")), next(iter(parts_of(syntax)), syntax)
        variables, source = list[Term](), name("repetitions")
        if head.type == "range_clause":
            variables, source = self.terms(head.child_by_field_name("left")), self.field(head, "right")
        elif head.type == "for_clause":
            variables = [each.terms[0] for each in self._optional(head.child_by_field_name("initializer"))]
            if (test := self.field(head, "condition")).op == "<" and test.args[0] in variables[:1]:
                source = test.args[1]
        if source.path == "len" and source.arguments:
            source = source.arguments[0]
        retries = head.type != "block" and _RETRY.search(text_of(head)[:80]) and len(variables) < 2
        rows = node("attempts" if retries else "range", source)
        loop = self.statement("for", syntax, node("row", *variables), rows, blocks=[body])
        if head.type in ("range_clause", "for_clause"):
            return [loop]
        return poll(loop, TRUE if head.type == "block" else self.term(head))


def any_of(conditions: list[Term]) -> Term:
    return reduce(lambda left, right: node("or", left, right), conditions) if conditions else FALSE


def _variable(target: Term, kind: Term) -> Term:
    """Return the value of a variable that is filled in later, by code that may not be followed."""
    return Term("variable", target.label, ref=kind)


def _is_accumulator(declaration: Node, target: Term, value: Term) -> bool:
    """Whether a variable starts from its zero value and is written to further on."""
    if value.op != "lit" or value.value or declaration.type == "const_spec":
        return False
    around = declaration.parent
    while around and around.type not in ("statement_list", "source_file"):
        around = around.parent
    word = re.escape(target.label)
    return len(re.findall(rf"&{word}\b|\b{word}(?:, \w+)* ?(?:[:+|-]?=(?!=)|\+\+|--)", text_of(around))) > 1


def _reports_error(send: Node, sent: Term) -> bool:
    """Whether a branch sends an error to a channel, which is how a goroutine fails its test."""
    block = send.parent.parent if send.parent else None
    is_branch = block is not None and block.parent is not None and block.parent.type == "if_statement"
    return is_branch and (sent.path in ("err", "fmt.Errorf", "errors.New"))


def _is_library_failure(term: Term) -> bool:
    if term.label not in ("Fail", "Failf", "FailNow", "FailNowf") or not term.arguments:
        return False
    owner = term.receiver.label.lower() if term.receiver else "ginkgo"
    return owner in ("ginkgo", "assert", "require", "s", "r") or owner.endswith("suite")


def _in_scope(site: Site, block: Block) -> Statement:
    """Return a statement that gives the block a scope, as a `try` without handlers does."""
    return Statement("try", site, (), (block, ()))


def _is_failure(statement: Statement) -> bool:
    return statement.kind == "do" and statement.terms[0] == _FAILURE


def _fails(block: Block) -> bool:
    return any(map(_is_failure, block))


def _branch(site: Site, condition: Term, then: Block, otherwise: Block) -> list[Statement]:
    for failing, passing, holds in ((then, otherwise, negate(condition)), (otherwise, then, condition)):
        if _fails(failing):
            lead = failing[: next(at for at, each in enumerate(failing) if _is_failure(each))]
            escapes = skips(lead) or any(contains((s,), "return", "leave") for s in lead if s.kind != "for")
            exits = [Statement("if", site, (negate(holds),), (lead, ()))] if escapes else []
            return [*exits, check_of(site, holds), *([_in_scope(site, passing)] if passing else [])]
    if then and then[-1].terms == (SKIP,):
        condition = node("skipped if", condition)
    return [Statement("if", site, (condition,), (then, otherwise))]
