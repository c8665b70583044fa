"""From Java's declarations and statements to neutral ones."""

import re
from functools import partial, reduce

from tree_sitter import Language, Node, Parser

from ...model.syntax import Block, Class, Function, Site, Statement, parse, parts_of, site_of, text_of
from ...model.terms import NULL, TRUE, Term, attr, call, lit, name, negate, node
from ...tracing.outcomes import fails, has_check
from ...tracing.values import EACH
from ..classes import Mark, field_of
from ..lowering import load_grammar
from .expressions import Expressions, Written, type_name
from .idioms import DECLARED_TYPES
from .traits import TRAITS

RAISED = attr(name("raised"), "value")
"""The exception that a check expects or a handler catches."""

_CLASSES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_QUOTED_HEADING = 200
_SKIP = Term("call", None, (name("skip"),), Written("Assumptions"))
_SKIP_ERROR = re.compile(r"(?:Skip\w*|TestAborted|AssumptionViolated)Exception")
_ASSERTION_ERROR = re.compile(r"Throwable|Error|Assertion\w*Error|ComparisonFailure")


def grammar_of(file: str) -> Language:
    return load_grammar("tree_sitter_java")


def lower(source: str, file: str) -> Block:
    """Parse the source and return its language-neutral statements."""
    return _Lowering(file).block(parse(Parser(grammar_of(file)), source, tolerant=True))


class _Lowering(Expressions):
    def statements(self, syntax: Node) -> list[Statement]:
        field, one = syntax.child_by_field_name, self.statement
        match syntax.type:
            case "expression_statement":
                return [each for part in parts_of(syntax) for each in self._effect(syntax, part)]
            case "local_variable_declaration":
                return [
                    one("declare", syntax, self.field(each, "name"), self._initial(each))
                    for each in syntax.children_by_field_name("declarator")
                ]
            case "block" | "constructor_body" | "synchronized_statement" | "labeled_statement" | "ERROR":
                return list(self.block(syntax))
            case "enum_body_declarations":
                return list(self.block(syntax))
            case "if_statement":
                branches = (self.body(field("consequence")), self.body(field("alternative")))
                return [one("if", syntax, self.field(syntax, "condition"), blocks=branches)]
            case "enhanced_for_statement":
                variable, source = self.field(syntax, "name"), self.field(syntax, "value")
                return [one("for", syntax, variable, source, blocks=[self.body(field("body"))])]
            case "for_statement":
                return [self._counted_loop(syntax)]
            case "while_statement" | "do_statement":
                return [
                    one("while", syntax, self.field(syntax, "condition"), blocks=[self.body(field("body"))])
                ]
            case "try_statement" | "try_with_resources_statement":
                return self._try(syntax)
            case "switch_expression":
                return list(self._switch(syntax))
            case "assert_statement":
                return [one("assert", syntax, next(iter(self.terms(syntax)), TRUE))]
            case "return_statement":
                return [one("return", syntax, *self.terms(syntax)[:1])]
            case "throw_statement":
                error = next(iter(self.terms(syntax)), NULL)
                if error.op == "new" and _SKIP_ERROR.fullmatch(error.args[0].label):
                    return [one("do", syntax, _SKIP)]
                return [one("throw", syntax, error)]
            case "break_statement" | "continue_statement":
                return [one("leave", syntax)]
        return self._declaration(syntax)

    def body(self, syntax: Node | None) -> Block:
        return tuple(self.statements(syntax)) if syntax else ()

    def function(self, syntax: Node) -> Term:
        field = syntax.child_by_field_name
        label = field("name") or syntax
        marks = self._marks(syntax)
        if text_of(field("type")) == "void":
            marks += ((name("void"), site_of(self.file, label)),)
        site = self._heading(syntax)
        body = partial(self.block, field("body"))
        found = Function(self.parameters(field("parameters")), body, site, decorators=marks)
        return Term("func", text_of(label), ref=found)

    def _heading(self, syntax: Node) -> Site:
        """Return the line of a declaration's name, without the annotations above it."""
        row = (syntax.child_by_field_name("name") or syntax).start_point[0]
        lines = (syntax.text or b"").split(b"\n", row - syntax.start_point[0] + 1)
        text = lines[row - syntax.start_point[0]].decode(errors="replace").strip()
        return Site(self.file, row + 1, text[:_QUOTED_HEADING], syntax.start_point[1])

    def _declaration(self, syntax: Node) -> list[Statement]:
        field = syntax.child_by_field_name
        match syntax.type:
            case "import_declaration":
                path = re.sub(r"^import\s+(?:static\s+)?|[\s;]", "", text_of(syntax))
                owner, _, member = path.rpartition(".")
                is_static = any(part.type == "static" for part in syntax.children)
                local = name("static" if is_static else "class")
                return [self.statement("import", syntax, local, lit(owner), lit(member))]
            case "field_declaration" | "constant_declaration":
                site, marks = site_of(self.file, syntax), self._marks(syntax)
                if syntax.type == "constant_declaration":
                    marks += ((name("const"), site),)
                return [
                    field_of(self.field(each, "name").label, self._initial(each), marks, site)
                    for each in syntax.children_by_field_name("declarator")
                ]
            case "method_declaration" | "constructor_declaration":
                value = self.function(syntax)
                label = str(value.value) if field("type") else TRAITS.constructor_name
                return [Statement("declare", self._heading(syntax), (name(label), value))]
            case kind if kind in _CLASSES:
                label, site = text_of(field("name")), self._heading(syntax)
                lists = (p for p in parts_of(syntax) if p.type in ("super_interfaces", "extends_interfaces"))
                bases = [
                    *parts_of(field("superclass")),
                    *(base for each in lists for part in parts_of(each) for base in parts_of(part)),
                ]
                marks = self._marks(syntax)
                if kind != "class_declaration":
                    marks += ((name("abstract"), site), (name("static"), site))
                definition = Class(tuple(map(_base, bases)), self.block(field("body")), marks)
                return [Statement("declare", site, (name(label), Term("class", label, ref=definition)))]
        return []

    def _marks(self, syntax: Node) -> tuple[Mark, ...]:
        modifiers = next((part for part in syntax.children if part.type == "modifiers"), None)
        parts = [part for part in modifiers.children if not part.is_extra] if modifiers else []
        return tuple((self._mark(part), site_of(self.file, part)) for part in parts)

    def _mark(self, syntax: Node) -> Term:
        """Lower a modifier to its name, and an annotation to a call with named arguments."""
        if not syntax.is_named:
            return name(syntax.type)
        pairs = []
        for part in parts_of(syntax.child_by_field_name("arguments")):
            is_pair = part.type == "element_value_pair"
            key = text_of(part.child_by_field_name("key")) if is_pair else "value"
            pairs.append(node("pair", lit(key), self.field(part, "value") if is_pair else self.term(part)))
        return call(name(type_name(syntax.child_by_field_name("name"))), node("dict", *pairs))

    def _initial(self, declarator: Node) -> Term:
        value = self.field(declarator, "value" if declarator.child_by_field_name("value") else "name")
        kind = type_name(declarator.parent and declarator.parent.child_by_field_name("type"))
        is_marked = kind in DECLARED_TYPES and value.op == "call"
        return call(attr(name(kind), "declared"), value) if is_marked else value

    def _effect(self, statement: Node, syntax: Node) -> list[Statement]:
        """Lower an expression that stands as a statement. An assumption becomes a skip under a condition."""
        if syntax.type == "switch_expression":
            return self.statements(syntax)
        term = self.term(syntax)
        if term.op == "set":
            return [self.statement("assign", statement, *term.args)]
        is_bare = term.op == "call" and term.receiver is None
        if is_bare and term.label in ("assumeTrue", "assumeFalse") and term.arguments:
            given = next((each for each in term.arguments if not _is_message(each)), term.arguments[0])
            condition = negate(given) if term.label == "assumeTrue" else given
            skip = (self.statement("do", statement, _SKIP),)
            return [self.statement("if", statement, condition, blocks=(skip, ()))]
        is_skip = is_bare and term.label in ("abort", "assumeNoException")
        return [self.statement("do", statement, _SKIP if is_skip else term)]

    def _counted_loop(self, syntax: Node) -> Statement:
        """Lower `for (;;)`. Its counter stands for any position, so `xs.get(i)` is any element."""
        field = syntax.child_by_field_name
        starts = [each for part in syntax.children_by_field_name("init") for each in self.statements(part)]
        counters = [self.statement("declare", syntax, each.terms[0], EACH) for each in starts]
        condition = self.field(syntax, "condition")
        limit = call(name("range"), *condition.args[-1:])
        return self.statement("for", syntax, NULL, limit, blocks=[(*counters, *self.body(field("body")))])

    def _switch(self, syntax: Node) -> Block:
        subject, otherwise = self.field(syntax, "condition"), Block()
        for group in reversed(parts_of(syntax.child_by_field_name("body"))):
            labels = [part for part in parts_of(group) if part.type == "switch_label"]
            body = tuple(each for each in self.block(group) if each.kind != "leave")
            if tests := [node("==", subject, value) for label in labels for value in self.terms(label)]:
                condition = reduce(partial(node, "or"), tests)
                body = (self.statement("if", group, condition, blocks=(body, otherwise)),)
            otherwise = body
        return otherwise

    def _try(self, syntax: Node) -> list[Statement]:
        field = syntax.child_by_field_name
        resources = [
            self.statement("declare", each, self.field(each, "name"), self.field(each, "value"))
            for each in parts_of(field("resources"))
            if each.child_by_field_name("value")
        ]
        body, final = (*resources, *self.block(field("body"))), Block()
        handlers: list[Block] = []
        for clause in parts_of(syntax):
            if clause.type == "finally_clause":
                final = self.block(clause)
            elif clause.type == "catch_clause":
                head = next(iter(parts_of(clause)), clause)
                kinds = [type_name(k) for p in parts_of(head) if p.type == "catch_type" for k in parts_of(p)]
                error, handler = self.field(head, "name"), self.block(clause.child_by_field_name("body"))
                if kinds and _expects_error(body, kinds, handler):
                    types = name(kinds[0]) if len(kinds) == 1 else node("list", *map(name, kinds))
                    given = types, self.closure(site_of(self.file, syntax), body[:-1])
                    check = Term("call", None, (name("assertThrows"), *given), Written("Assertions"))
                    body = (self.statement("declare", syntax, error, check), *handler)
                elif kinds != ["InterruptedException"]:
                    caught = (self.statement("declare", clause, error, RAISED), *handler)
                    handlers.append((self.statement("block", clause, blocks=[caught]),))
        if not handlers and not final:
            return list(body)
        # Any handler can bypass the checks that follow the call which throws.
        types_caught = [name("Exception")] * len(handlers)
        return [self.statement("try", syntax, *types_caught, blocks=(body, final, *handlers))]


def catches_failures(clause: str) -> bool:
    """Whether a `catch` clause, given as text, takes the error of a failed check."""
    return any(map(_ASSERTION_ERROR.fullmatch, re.findall(r"\w+", clause.partition(")")[0])))


def _expects_error(body: Block, kinds: list[str], handler: Block) -> bool:
    """Whether a `try` is of the form `act(); fail();` and this handler lets the test go on."""
    if not body or body[-1].blocks or not fails(body[-1:]) or fails(handler):
        return False
    if body[-1].kind == "throw" and "Assertion" not in body[-1].site.text:
        return False
    return not any(map(_ASSERTION_ERROR.fullmatch, kinds)) or has_check(handler)


def _is_message(term: Term) -> bool:
    return term.text is not None or term.op in ("+", "func") or term.label in ("format", "formatted")


def _base(syntax: Node) -> Term:
    written = re.sub(r"<.*", "", text_of(syntax), flags=re.DOTALL).split(".")
    first, *rest = [part for part in written if part[:1].isupper()] or written
    return reduce(attr, rest, name(first))
