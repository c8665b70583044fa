"""From C# statements to neutral ones."""

import re
from dataclasses import replace
from functools import reduce

from tree_sitter import Node

from ...model.syntax import Block, Site, Statement, parts_of, site_of, text_of
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, name, negate, node
from ...model.vocabulary import name_key, table
from .expressions import Expressions
from .literals import type_name, type_term
from .preprocessor import Regions

SKIP = call(name("skip"))
_SKIP_ERROR = re.compile(r"Skip|Ignore|Inconclusive")
_CHECK_ERROR = re.compile(r"Xunit|Assert")
_CHECK = re.compile(r"Assert\.(?!Fail)|\.Should")
_FLUENT_CHECK = re.compile(r"\.\s*Should\w*[(<]")


class Statements(Expressions):
    def __init__(self, file: str, regions: Regions) -> None:
        super().__init__(file)
        self._regions = regions

    def gates(self, syntax: Node) -> list[tuple[Term, Site]]:
        """Return the `#if` conditions that hold for a node, and not for the whole of its parent."""
        conditions = self._regions.conditions
        own, parent = conditions.get(syntax.start_point[0], ()), syntax.parent
        outer = conditions.get(parent.start_point[0], ()) if parent and parent.parent else ()
        return [
            (name(text), Site(self.file, row + 1, f"#if {text}"))
            for text, row in own
            if (text, row) not in outer
        ]

    def body(self, syntax: Node | None) -> Block:
        """Return the statements of a block, or of the one statement that stands in its place."""
        if syntax is None or syntax.type != "block":
            return tuple(self.statements(syntax)) if syntax else ()
        found: list[Statement] = []
        for part in parts_of(syntax):
            lowered = self.statements(part)
            for condition, site in self.gates(part) if self._regions.conditions else ():
                if any(each.kind != "declare" for each in lowered):
                    lowered = _gated(found, condition, site, tuple(lowered))
            found += lowered
        return tuple(found)

    def statements(self, syntax: Node) -> list[Statement]:
        field, parts = syntax.child_by_field_name, parts_of(syntax)

        def one(kind: str, *terms: Term, blocks: tuple[Block, ...] = ()) -> list[Statement]:
            return [self.statement(kind, syntax, *terms, blocks=blocks)]

        match syntax.type:
            case "expression_statement" if parts:
                return self.effect(parts[0], site_of(self.file, syntax))
            case "local_declaration_statement" | "variable_declaration":
                declaration = syntax if syntax.type == "variable_declaration" else parts[-1]
                return [each for part in parts_of(declaration)[1:] for each in self._variable(part, syntax)]
            case "local_function_statement":
                return one("declare", name(text_of(field("name"))), self.function(syntax))
            case "block":
                return one("block", blocks=(self.body(syntax),))
            case "if_statement":
                branches = self.body(field("consequence")), self.body(field("alternative"))
                return [
                    *self._bindings(field("condition")),
                    *one("if", self.field(syntax, "condition"), blocks=branches),
                ]
            case "foreach_statement":
                terms = self.field(syntax, "left"), self.field(syntax, "right")
                return one("for", *terms, blocks=(self.body(field("body")),))
            case "for_statement":
                return one("for", *self._counted(syntax), blocks=(self.body(field("body")),))
            case "while_statement" | "do_statement":
                return one("while", self.field(syntax, "condition"), blocks=(self.body(field("body")),))
            case "using_statement" if parts:
                head = self.statements(parts[0]) or one("do", self.term(parts[0]))
                return [*head, *self.body(field("body"))]
            case "lock_statement" | "checked_statement" | "unsafe_statement" | "fixed_statement" if parts:
                return list(self.body(parts[-1]))
            case "labeled_statement" if parts:
                return self.statements(parts[-1])
            case "try_statement":
                return self._try(syntax)
            case "switch_statement":
                return list(self._switch(syntax))
            case "return_statement" if parts and not self._returns_value(syntax):
                return [*self.effect(parts[0], site_of(self.file, syntax), awaited=True), *one("return")]
            case "return_statement":
                return one("return", *self.terms(syntax))
            case "yield_statement":
                return one("do", call(name("yield"), self.term(parts[0]))) if parts else one("return")
            case "throw_statement":
                return [_thrown(self.terms(syntax), site_of(self.file, syntax))]
            case "break_statement" | "continue_statement":
                return one("leave")
        return []

    def effect(self, syntax: Node, site: Site, awaited: bool = False) -> list[Statement]:
        """Lower an expression whose value is not used."""
        if syntax.type == "throw_expression":
            return [_thrown(self.terms(syntax), site)]
        term = self.term(syntax)
        if term.op == "set" and term.args[0] != name("_"):
            return [Statement("assign", site, term.args)]
        term = term.args[1] if term.op == "set" else term
        found = _ending(term, site) or Statement("do", site, (node("await", term) if awaited else term,))
        for optional in reversed(self._optional_subjects(syntax)):
            found = Statement("if", site, (node("!=", optional, NULL),), ((found,), ()))
        return [found]

    def _optional_subjects(self, syntax: Node) -> list[Term]:
        """Return each value before a `?.` that, if null, keeps a fluent check from running."""
        while syntax.type in ("assignment_expression", "await_expression") and parts_of(syntax):
            syntax = parts_of(syntax)[-1]
        found: list[Term] = []
        while syntax.type == "conditional_access_expression" and _FLUENT_CHECK.search(
            text_of(parts_of(syntax)[-1])
        ):
            self._accessed = self.term(parts_of(syntax)[0])
            found.append(self._accessed)
            syntax = parts_of(syntax)[-1]
        return found

    def _returns_value(self, syntax: Node) -> bool:
        """Whether the function around a `return` gives more than a bare task."""
        around = syntax.parent
        while around and not around.type.endswith(("_declaration", "function_statement", "_expression")):
            around = around.parent
        return not (around and returns_nothing(around))

    def _variable(self, declarator: Node, declaration: Node) -> list[Statement]:
        parts = parts_of(declarator)
        if not parts:
            return []
        target = self.term(parts[0])
        value = self.term(parts[-1]) if len(parts) > 1 else target
        if value.op == "name" and value.label == "default":
            value = NULL
        # A counter or a flag may be changed by a callback or a loop, which are not followed to their end.
        if value.op == "lit" and not value.text and _is_changed(target.label, declaration.parent):
            value = target
        if target == name("_"):
            return [self.statement("do", declaration, value)]
        return [self.statement("declare", declaration, target, value)]

    def _bindings(self, condition: Node | None) -> list[Statement]:
        """Declare `y` as `x` for each `x is T y` in a condition."""
        if condition is None or " is " not in text_of(condition):
            return []
        if condition.type != "is_pattern_expression":
            return [each for part in parts_of(condition) for each in self._bindings(part)]
        named = re.search(r"(?<!\bis)(?<!\bnot)(?<!\bor)(?<!\band) ([a-z_]\w*)$", text_of(condition))
        subject = self.field(condition, "expression")
        return [self.statement("declare", condition, name(named[1]), subject)] if named else []

    def _counted(self, loop: Node) -> tuple[Term, Term]:
        """Return the counter of a `for` loop and what it runs through."""
        start = loop.child_by_field_name("initializer")
        declared = [each for part in parts_of(start)[1:2] for each in parts_of(part)]
        counter = name(text_of(declared[0])) if declared else name("_")
        return counter, call(name("range"), *self.field(loop, "condition").args[1:])

    def _try(self, syntax: Node) -> list[Statement]:
        body, final = self.body(syntax.child_by_field_name("body")), Block()
        caught, handlers = list[Term](), list[Block]()
        for clause in parts_of(syntax)[1:]:
            parts = {part.type: part for part in parts_of(clause)}
            inner, head = self.body(parts.get("block")), parts.get("catch_declaration")
            if clause.type == "finally_clause":
                final = inner
                continue
            kind = type_term(head.child_by_field_name("type")) if head else name("Exception")
            caught.append(name("Exception") if _CHECK_ERROR.search(kind.label) else kind)
            if variable := head and head.child_by_field_name("name"):
                inner = (self.statement("declare", clause, name(text_of(variable)), name("raised")), *inner)
            handlers.append((self.statement("block", clause, blocks=(inner,)),))
        is_expected = bool(handlers) and (
            caught[0] != name("Exception") or _CHECK.search(text_of(parts_of(syntax)[1])) is not None
        )
        if len(body) > 1 and body[-1].kind == "assert" and is_expected:
            # `try { act(); Assert.Fail(); } catch (T) { ... }` expects a T.
            expected = call(attr(name("assert"), "Catch"), caught[0], name("block"))
            return [*body[:-1], replace(body[-1], kind="do", terms=(expected,)), *handlers[0], *final]
        return [self.statement("try", syntax, *caught, blocks=(body, final, *handlers))]

    def _switch(self, syntax: Node) -> Block:
        subject = self.field(syntax, "value")
        arms, tests, otherwise = list[tuple[Term, Node, Block]](), list[Term](), Block()
        for section in parts_of(syntax.child_by_field_name("body")):
            parts = parts_of(section)
            tests += [self.pattern(subject, part) for part in parts if part.type.endswith("_pattern")]
            lowered = [each for part in parts for each in self.statements(part)]
            if not lowered:
                continue  # Its labels belong to the next section too.
            body = _without_break(tuple(lowered))
            if tests:
                arms.append((reduce(lambda a, b: node("or", a, b), tests), section, body))
            else:
                otherwise = body
            tests = []
        for test, section, body in reversed(arms):
            otherwise = (self.statement("if", section, test, blocks=(body, otherwise)),)
        return otherwise


def returns_nothing(function: Node) -> bool:
    """Return whether a method is declared `void` or gives a bare task."""
    declared = function.child_by_field_name("returns") or function.child_by_field_name("type")
    is_method = function.type in ("method_declaration", "local_function_statement")
    return is_method and type_term(declared).label in ("void", "Task", "ValueTask")


def gives_task(function: Node) -> bool:
    declared = function.child_by_field_name("returns") or function.child_by_field_name("type")
    return type_name(declared) in ("Task", "ValueTask")


def _is_changed(variable: str, block: Node | None) -> bool:
    word = re.escape(variable)
    changes = rf"\b{word}\s*(?:\+\+|--|[-+|&*?]*=(?![=>]))|(?:\+\+|--|\b(?:ref|out) ){word}\b"
    return len(re.findall(changes, text_of(block))) > 1


def _gated(earlier: list[Statement], condition: Term, site: Site, block: Block) -> list[Statement]:
    """Return a block under an `#if`, joined to the last of the earlier statements if that is under it too."""
    last = earlier[-1] if earlier and earlier[-1].kind == "if" else None
    if last and last.site == site:
        return [replace(earlier.pop(), blocks=((*last.blocks[0], *block), ()))]
    if last and condition.label == f"!({last.terms[0].label})":
        return [replace(earlier.pop(), blocks=(last.blocks[0], (*last.blocks[1], *block)))]
    return [Statement("if", site, (condition,), (block, ()))]


def _without_break(block: Block) -> Block:
    if block and block[-1].kind == "block":
        return (*block[:-1], *_without_break(block[-1].blocks[0]))
    return block[:-1] if block and block[-1].kind == "leave" else block


def _thrown(values: list[Term], site: Site) -> Statement:
    error = values[0] if values else NULL
    kind = error.args[0].label if error.op == "new" else error.path
    if _SKIP_ERROR.search(kind):
        return Statement("do", site, (SKIP,))
    return Statement("assert", site, (FALSE,)) if _CHECK_ERROR.search(kind) else Statement("throw", site)


def _ending(term: Term, site: Site) -> Statement | None:
    """Return the statement for a call that ends the test, always or on a condition; None for any other."""
    if term.op != "call":
        return None
    rule = table("csharp/matchers", "endings").get(name_key(".".join(term.path.split(".")[-2:])), "")
    given = [
        value
        for each in term.arguments
        for value in (each.entries.values() if each.ref == "named" else [each])
    ]
    first = given[0] if given else NULL
    if rule == "fail" or (rule, first) in (("fail unless", FALSE), ("fail if", TRUE)):
        return Statement("assert", site, (FALSE,))
    if rule == "pass":
        return Statement("return", site)
    if not rule.startswith("skip"):
        return None
    skip = Statement("do", site, (SKIP,))
    if len(given) > 1 and given[1].path.startswith(("Is.", "Has.", "Does.")):
        first = call(given[1], first)
    condition = {"skip if": first, "skip unless": negate(first)}.get(rule, lit(True))
    return skip if condition == TRUE else Statement("if", site, (condition,), ((skip,), ()))
