"""From the bodies of Rust functions to neutral statements and terms.

A block that stands where a value is wanted becomes an `inline` term, which holds its statements. Those that
give the block's value hold a `value` term.
"""

import re
from abc import abstractmethod
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Self

from tree_sitter import Node

from .....sources.inline_tests import items_of
from ...model.syntax import Block, Function, Site, Statement, parts_of, site_of, text_of, unescape
from ...model.terms import FALSE, NULL, SUBSTRING, TRUE, Term, attr, call, lit, name, negate, node
from ...tracing.outcomes import statements_in
from ..lowering import Lowering, number
from .patterns import Pattern
from .tokens import Tokens, parsed, source_of
from .values import all_of, is_type_name, size_of

_TRANSPARENT = ("parenthesized_expression", "await_expression", "type_cast_expression", "generic_function")
_BLOCKS = ("async_block", "unsafe_block", "const_block", "try_block")
_FLOW = {
    *("block", "if_expression", "match_expression", "for_expression", "while_expression", "loop_expression"),
    *("return_expression", "break_expression", "continue_expression", "unsafe_block", "macro_invocation"),
}
_SHARED_CELL = re.compile(r"(?:[\w:]*(?:Arc|Rc)::new\(\s*)?[\w:]*(?:Atomic\w+|Mutex|RwLock|Cell)::new\(")
_ESCAPE = re.compile(r"\\(?:\n\s*|u\{\w+\}|x\w\w|.)")
_SUFFIX = re.compile(r"[iu](?:8|16|32|64|128|size)$|(?<=[\d.])f(?:32|64)$")


def inline(block: Iterable[Statement]) -> Term:
    return Term("inline", ref=tuple(block))


class BodyLowering(Lowering):
    """Lowers statements and expressions. A subclass adds macros and items."""

    def __init__(self, file: str) -> None:
        super().__init__(file)
        self.own_type = "Self"
        self.in_test = False
        """Whether the function is a test itself, which fails when it returns an error."""
        self.skips_by_return = False
        """Whether the text comes from a macro whose purpose is to leave the test early."""
        self.first_row = 0
        """The row of the file at which the parsed text starts."""
        self.fixed_site: Site | None = None
        """The site of everything, where the parsed text is not in the file."""

    @abstractmethod
    def macro(self, syntax: Node) -> Term:
        """Return what a macro's invocation comes to."""

    @abstractmethod
    def item(self, attributes: list[Node], syntax: Node) -> list[Statement]:
        """Return what a declaration comes to."""

    @abstractmethod
    def gates(self, attributes: list[Node]) -> list[tuple[Term, Site]]:
        """Return the conditions under which code with these attributes is compiled."""

    def site(self, syntax: Node) -> Site:
        if self.fixed_site:
            return self.fixed_site
        site, row = site_of(self.file, syntax), self.first_row
        return replace(site, line=site.line + row) if row else site

    def statement(self, kind: str, syntax: Node, *terms: Term, blocks: Iterable[Block] = ()) -> Statement:
        return Statement(kind, self.site(syntax), terms, tuple(blocks))

    def reparsed(self, tokens: Tokens, before: str = "", after: str = "") -> tuple[Self, Node]:
        """Parse some tokens between two texts. Returns a lowering that knows where they lie, and the root."""
        inner = copy(self)
        inner.first_row += tokens[0].start_point[0] if tokens else 0
        return inner, parsed(f"{before}{source_of(tokens)}\n{after}")

    def argument(self, tokens: Tokens) -> Term:
        """Return the expression that some tokens spell or, if they spell none, a term for their text."""
        if len(tokens) == 1 and tokens[0].type.endswith(("literal", "identifier")):
            return self.term(tokens[0])
        inner, root = self.reparsed(tokens, "(", ");")
        if tokens and not root.has_error:
            return inner.term(parts_of(parts_of(root)[0])[0])
        return node("tokens", *(name("".join(text_of(token).split())) for token in tokens))

    def statements(self, syntax: Node) -> list[Statement]:
        return self.run(syntax, "")

    def body(self, syntax: Node | None, tail: str = "") -> Block:
        """Lower a block or one expression. `tail` says whose value its last expression is, if anyone's."""
        if syntax is None or syntax.type not in ("block", "source_file"):
            return tuple(self.run(syntax, tail)) if syntax else ()
        items = [(marks, item) for marks, item in items_of(syntax) if item.type != "label"]
        lowered: list[Statement] = []
        for at, (marks, item) in enumerate(items, 1):
            if item.type.endswith(("_item", "use_declaration", "macro_definition")):
                lowered += self.item(marks, item)
                continue
            own = self.run(item, tail if at == len(items) and _is_open(item) else "")
            for condition, site in self.gates(marks) if item.type != "let_declaration" else ():
                own = [Statement("if", site, (condition,), (tuple(own), ()))]
            lowered += own
        return tuple(lowered)

    def run(self, syntax: Node, tail: str) -> list[Statement]:
        field, parts = syntax.child_by_field_name, parts_of(syntax)
        match syntax.type:
            case "empty_statement" | "ERROR":
                return []
            case "expression_statement" | "unsafe_block" | "else_clause" if parts:
                inner = self.run(parts[0], tail)
                return (
                    list(inner[0].blocks[0]) if syntax.type == "else_clause" and _is_block(inner) else inner
                )
            case "block":
                return [self.statement("block", syntax, blocks=[self.body(syntax, tail)])]
            case "let_declaration":
                return self._let(syntax)
            case "if_expression":
                first, condition, bound = self._condition(field("condition"), syntax)
                branches = (
                    (*bound, *self.body(field("consequence"), tail)),
                    self.body(field("alternative"), tail),
                )
                return [*first, self.statement("if", syntax, condition, blocks=branches)]
            case "match_expression":
                return self._match(syntax, tail)
            case "for_expression":
                bound = self._bound(Pattern(field("pattern"), name("$element"), self.term), syntax)
                source, rest = self.field(syntax, "value"), (*bound, *self.body(field("body")))
                while source.label == "filter" and source.receiver and len(source.arguments) == 1:
                    chosen = call(source.arguments[0], name("$element"))
                    source, rest = source.receiver, (self.statement("if", syntax, chosen, blocks=[rest, ()]),)
                return [self.statement("for", syntax, name("$element"), source, blocks=[rest])]
            case "while_expression" | "loop_expression":
                first, condition, bound = self._condition(field("condition"), syntax)
                body = (*bound, *self.body(field("body")))
                return [*first, *self._loop(syntax, condition, body)]
            case "break_expression" | "continue_expression":
                values = [each for part in parts if part.type != "label" for each in self.run(part, "value")]
                return [*values, self.statement("leave", syntax)]
            case "return_expression":
                if parts and _is_error(parts[0]):
                    return [self.error(syntax)]
                if self.skips_by_return:
                    return [self.statement("do", syntax, node("skip", name("skip")))]
                return [self.statement("return", syntax, *map(self.term, parts))]
        if tail == "result" and self.in_test and _is_error(syntax):
            return [self.error(syntax)]
        term = self.term(syntax)
        made = term.ref if isinstance(term.ref, tuple) and syntax.type == "macro_invocation" else None
        if made is not None and not (tail and any(each.kind not in ("assert", "throw") for each in made)):
            return list(made)
        if tail == "result":
            return [self.statement("yield", syntax, term)]
        return [self.statement("do", syntax, node(tail or "discard", term))]

    def _loop(self, syntax: Node, condition: Term, body: Block) -> list[Statement]:
        """Lower a loop. If there is one way out of it, the test goes on only once its condition holds."""
        exits = [each for each in statements_in(body) if each.kind in ("leave", "return")]
        if condition != TRUE and not exits:
            ended = self.statement("do", syntax, node("holds", negate(condition)))
            return [self.statement("while", syntax, condition, blocks=[body]), ended]
        for at, each in enumerate(body) if condition == TRUE and len(exits) == 1 else ():
            if each.kind == "if" and any(last is exits[0] for last in each.blocks[0][-1:]):
                body = (*body[:at], Statement("do", each.site, (node("holds", each.terms[0]),)), *body[at:])
        return [self.statement("while", syntax, condition, blocks=[body])]

    def error(self, syntax: Node) -> Statement:
        """Return the statement for returning an error, which a helper's caller may or may not pass on."""
        return self.statement("assert", syntax, FALSE) if self.in_test else self.statement("throw", syntax)

    def _let(self, syntax: Node) -> list[Statement]:
        field = syntax.child_by_field_name
        pattern, value = field("pattern"), self.field(syntax, "value")
        written = text_of(pattern)
        if written == "_":
            value = node("ignore", value)
        if written.isidentifier():
            if field("value") is None:
                value = node("variable", lit(written), NULL)
            elif _SHARED_CELL.match(text_of(field("value"))):
                value = name(written)  # Two counters that start alike are not one value.
            elif any(part.type == "mutable_specifier" for part in syntax.children):
                value = node("variable", lit(written), value)
            return [self.statement("declare", syntax, name(written), value)]
        matched = Pattern(pattern, name("$matched"), self.term)
        lowered = [self.statement("declare", syntax, name("$matched"), value)]
        if pattern and pattern.type == "tuple_pattern" and ".." not in written:
            count = lit(sum(part.is_named or part.type == "_" for part in pattern.children))
            lowered.append(
                self.statement("do", syntax, node("holds", node("==", size_of(name("$matched")), count)))
            )
        if otherwise := field("alternative"):
            branches = self.body(otherwise), ()
            lowered.append(self.statement("if", syntax, negate(matched.condition), blocks=branches))
        return lowered + self._bound(matched, syntax)

    def _bound(self, pattern: Pattern, syntax: Node) -> list[Statement]:
        return [
            self.statement("declare", syntax, name(key), to) for key, to in pattern.bindings.items() if key
        ]

    def _condition(self, syntax: Node | None, owner: Node) -> tuple[list[Statement], Term, list[Statement]]:
        """Return what runs before a condition, the condition, and what binds its names where it holds."""
        if syntax is None:
            return [], TRUE, []
        if syntax.type == "let_chain":
            links = [self._condition(part, owner) for part in parts_of(syntax)]
            first = [each for before, _, bound in links for each in (*before, *bound)]
            return first, all_of(condition for _, condition, _ in links), []
        if syntax.type != "let_condition":
            return [], self.term(syntax), []
        subject = name(f"${syntax.start_byte}")
        pattern = Pattern(syntax.child_by_field_name("pattern"), subject, self.term)
        declared = self.statement("declare", owner, subject, self.field(syntax, "value"))
        return [declared], pattern.condition, self._bound(pattern, owner)

    def _match(self, syntax: Node, tail: str) -> list[Statement]:
        subject, chain = name(f"${syntax.start_byte}"), Block()
        arms = [arm for arm in parts_of(syntax.child_by_field_name("body")) if arm.type == "match_arm"]
        for arm in reversed(arms):
            condition, bound = self.arm(arm, subject)
            body = (*bound, *self.body(arm.child_by_field_name("value"), tail))
            # The arms are exhaustive, so the last one needs no condition.
            place = syntax if arm == arms[0] else arm
            chain = (
                body if arm == arms[-1] else (self.statement("if", place, condition, blocks=[body, chain]),)
            )
        return [self.statement("declare", syntax, subject, self.field(syntax, "value")), *chain]

    def arm(self, arm: Node, subject: Term) -> tuple[Term, list[Statement]]:
        """Return the condition under which an arm of a `match` is taken, and what binds its names."""
        written = arm.child_by_field_name("pattern")
        pattern = Pattern(written.children[0] if written and written.children else None, subject, self.term)
        bound, guard = (
            self._bound(pattern, arm),
            written.child_by_field_name("condition") if written else None,
        )
        if guard is None:
            return pattern.condition, bound
        guarded = inline([*bound, self.statement("do", arm, node("value", self.term(guard)))])
        return all_of([pattern.condition, guarded]), bound

    def matches(self, value: Term, arm: Node) -> Term:
        """Return the condition that a value matches an arm."""
        declared = self.statement("declare", arm, name("$matched"), value)
        return inline(
            [declared, self.statement("do", arm, node("value", self.arm(arm, name("$matched"))[0]))]
        )

    def function(self, syntax: Node, parameters: Iterable[Node], is_test: bool = False) -> Function:
        """Lower a function or a closure. A parameter that is a pattern gets a name by its position."""
        inner = copy(self)
        inner.in_test, names, bound = is_test, [], []
        for at, parameter in enumerate(parameters):
            pattern = parameter.child_by_field_name("pattern") if parameter.type == "parameter" else parameter
            names.append(name(text_of(pattern) if text_of(pattern).isidentifier() else f"${at}"))
            if not text_of(pattern).isidentifier():
                bound += self._bound(Pattern(pattern, names[-1], self.term), syntax)
        body = syntax.child_by_field_name("body")
        return Function(
            tuple(names), lambda: (*bound, *inner.body(body, "result")), self.site(syntax).opening()
        )

    def expression(self, syntax: Node) -> Term | None:
        kind, field = syntax.type, syntax.child_by_field_name
        match kind:
            case "identifier" | "type_identifier" | "scoped_identifier" | "scoped_type_identifier":
                path = self.path(syntax)
                if path.path in ("None", "Option.None"):
                    return NULL
                return Term("struct", path.label) if is_type_name(path.label) else path
            case "field_expression":
                owner, member = self.field(syntax, "value"), text_of(field("field"))
                return node("index", owner, lit(int(member))) if member.isdecimal() else attr(owner, member)
            case "call_expression":
                return self._call(syntax)
            case "macro_invocation":
                return self.macro(syntax)
            case "string_literal" | "char_literal" | "raw_string_literal":
                return lit(string_value(text_of(syntax)))
            case "integer_literal" | "float_literal" | "negative_literal":
                digits = text_of(syntax).replace("_", "")
                return number(digits if re.match("0x[^iu]*$", digits) else _SUFFIX.sub("", digits))
            case "boolean_literal":
                return lit(text_of(syntax) == "true")
            case "binary_expression" if text_of(field("operator")) == ">=" and text_of(field("right")) == "1":
                return node(">", self.field(syntax, "left"), lit(0))  # The literal shows a whole number.
            case "binary_expression":
                return self.binary(syntax)
            case "reference_expression":
                return self.field(syntax, "value")
            case "closure_expression":
                written = field("parameters")
                parameters = [c for c in (written.children if written else ()) if c.is_named or c.type == "_"]
                return Term("func", "", ref=self.function(syntax, parameters))
            case "assignment_expression":
                value = self.field(syntax, "right")
                target = self.field(syntax, "left")
                return node("ignore", value) if target == name("_") else node("set", target, value)
            case "compound_assignment_expr":
                return node("set", self.field(syntax, "left"), node("updated", *self.terms(syntax)))
            case "struct_expression":
                return self._struct(syntax)
            case "array_expression" | "tuple_expression":
                items = [self.term(part) for part in parts_of(syntax) if part.type != "attribute_item"]
                return node("repeat" if field("length") else "list", *items)
            case "index_expression" if len(parts_of(syntax)) == 2:
                owner, key = self.terms(syntax)
                return owner if text_of(parts_of(syntax)[1]) == ".." else node("index", owner, key)
            case "range_expression":
                return self._range(syntax)
        return self._wrapped(syntax)

    def _wrapped(self, syntax: Node) -> Term | None:
        """Lower an expression that holds one other, or statements."""
        kind, parts = syntax.type, parts_of(syntax)
        if not parts:
            return inline(self.run(syntax, "")) if kind in _FLOW else None
        if kind in _TRANSPARENT:
            return self.term(parts[0])
        if kind == "try_expression":
            return call(attr(self.term(parts[0]), "unwrap"))
        if kind == "unary_expression":
            operator, operand = syntax.children[0].type, self.term(parts[0])
            return operand if operator == "*" else node("not" if operator == "!" else "negative", operand)
        if kind in _BLOCKS:
            # A `return` in an async block leaves only that block.
            inner = copy(self)
            inner.in_test = False
            function = Function((), inner.body(parts[-1], "result"), self.site(syntax))
            return call(Term("func", "", ref=function))
        arms = parts_of(syntax.child_by_field_name("body")) if kind == "match_expression" else []
        if [text_of(arm.child_by_field_name("value")) for arm in arms] == ["true", "false"]:
            return self.matches(self.field(syntax, "value"), arms[0])
        return inline(self.run(syntax, "value")) if kind in _FLOW else None

    def path(self, syntax: Node | None) -> Term:
        """Return a path as a chain of names, without type arguments."""
        if syntax is None:
            return NULL
        field = syntax.child_by_field_name
        if syntax.type.startswith("generic_"):
            return self.path(field("type") or field("function"))
        if syntax.type.startswith("scoped_"):
            owner, last = self.path(field("path")), text_of(field("name"))
            is_relative = owner == NULL or owner.label in ("super", "self")
            return name(last) if is_relative else attr(owner, last)
        if syntax.child_count and syntax.type.endswith("expression"):
            return self.term(syntax)
        return name(self.own_type if text_of(syntax) == "Self" else text_of(syntax))

    def _call(self, syntax: Node) -> Term:
        callee = self.path(syntax.child_by_field_name("function"))
        written = parts_of(syntax.child_by_field_name("arguments"))
        arguments = [self.term(part) for part in written if part.type != "attribute_item"]
        if callee.label == "contains" and written and written[0].type.endswith("string_literal"):
            # A vector or a slice would be given a reference.
            arguments[0] = Term("lit", arguments[0].value, ref=SUBSTRING)
        if callee.op == "call" or not is_type_name(callee.label):
            return call(callee, *arguments)
        if callee.label in ("Some", "Ok") and len(arguments) == 1:
            return arguments[0] if callee.label == "Some" else node("ok", arguments[0])
        fields = (node("pair", lit(str(at)), argument) for at, argument in enumerate(arguments))
        return Term("struct", callee.label, tuple(fields))

    def _struct(self, syntax: Node) -> Term:
        fields = []
        for part in parts_of(syntax.child_by_field_name("body")):
            if part.type == "field_initializer":
                key = text_of(part.child_by_field_name("field"))
                fields.append(node("pair", lit(key), self.field(part, "value")))
            elif parts_of(part):
                value = self.term(parts_of(part)[-1])
                is_base = part.type == "base_field_initializer"
                fields.append(node("spread", value) if is_base else node("pair", lit(value.label), value))
        return Term("struct", self.path(syntax.child_by_field_name("name")).label, tuple(fields))

    def _range(self, syntax: Node) -> Term:
        at = next((at for at, child in enumerate(syntax.children) if not child.is_named), 0)
        low, high = (
            self.term(next((child for child in side if not child.is_extra), None))
            for side in (syntax.children[:at], syntax.children[at + 1 :])
        )
        return call(name("range"), low, high, lit(syntax.children[at].type == "..="))


def string_value(literal: str) -> str:
    """Return the text that a literal of a string, bytes or a character stands for."""
    content = literal.lstrip("bcr").strip("#")[1:-1]
    if literal.lstrip("bc").startswith("r"):
        return content
    return _ESCAPE.sub(lambda found: "" if found[0][1] == "\n" else unescape(found[0]), content)


def _is_open(statement: Node) -> bool:
    """Return whether the last statement of a block gives its value."""
    return not statement.children or statement.children[-1].type != ";"


def _is_block(lowered: list[Statement]) -> bool:
    return len(lowered) == 1 and lowered[0].kind == "block"


def _is_error(syntax: Node) -> bool:
    return syntax.type == "call_expression" and text_of(syntax.child_by_field_name("function")) == "Err"
