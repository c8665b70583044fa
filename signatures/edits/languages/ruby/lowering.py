"""From a Ruby syntax tree to neutral statements and terms.

A call without arguments is an `attr` or a `name`, and a block is a call's last argument.
"""

import re
import textwrap
from functools import cache, cached_property, partial, reduce

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from ...model.syntax import Block, Class, Function, Statement, parse, parts_of, site_of, text_of, unescape
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, name, node
from ...tracing.outcomes import contains, statements_in
from ..lowering import Lowering, load_grammar, number

BLOCK = name("&", "block")
"""The parameter that receives a method's block."""
RETRY = name("retry")
RAISED = attr(name("raised"), "value")
"""The error that a block has raised."""

_CONSTANTS = {"true": TRUE, "false": FALSE, "nil": NULL}
_LISTS = {"array", "string_array", "symbol_array", "left_assignment_list", "right_assignment_list"}
_TEXTS = {"string", "bare_string", "bare_symbol", "delimited_symbol"}
_CONDITIONALS = {"if", "elsif", "unless", "if_modifier", "unless_modifier"}
_LOOPS = {"while", "until", "while_modifier", "until_modifier"}
_COMPOUND = {*_CONDITIONALS, *_LOOPS, "for", "begin", "case", "case_match", "rescue_modifier"}
_JUMPS = {"return": "return", "next": "leave", "break": "leave"}
_DEFINITIONS = {"method", "singleton_method", "class", "module", "singleton_class"}
_PARAMETERS = {
    "splat_parameter": "rest",
    "hash_splat_parameter": "options",
    "block_parameter": "block",
    "keyword_parameter": "keyword",
}
# Whatever a `rescue` names, that error takes the test past the checks that follow it.
_ANY_ERROR = name("Exception")


def grammar_of(file: str) -> Language:
    return load_grammar("tree_sitter_ruby")


def lower(source: str, file: str) -> Block:
    """Parse the source and return its language-neutral statements."""
    root = parse(Parser(grammar_of(file)), source, tolerant=True)
    return _Lowering(file, root).block(root)


@cache
def _heredoc_query() -> Query:
    return Query(grammar_of(""), "(heredoc_beginning) @start (heredoc_body) @body")


class _Lowering(Lowering):
    def __init__(self, file: str, root: Node) -> None:
        super().__init__(file)
        self.root = root

    def block(self, syntax: Node | None) -> Block:
        if syntax is None:
            return ()
        if syntax.type not in ("program", "body_statement", "block_body", "begin", "then", "else", "do"):
            return tuple(self.statements(syntax))
        # What does not parse is an extra node, and may hold whole tests.
        parts = [part for part in syntax.named_children if part.is_error or not part.is_extra]
        clauses = [part for part in parts if part.type in ("rescue", "else", "ensure")]
        body = tuple(each for part in parts if part not in clauses for each in self.statements(part))
        return (self.rescued(syntax, body, clauses),) if clauses else body

    def statements(self, syntax: Node) -> list[Statement]:
        kind, field = syntax.type, syntax.child_by_field_name
        if kind in _CONDITIONALS:
            condition = self.field(syntax, "condition")
            branches = self.block(field("consequence") or field("body")), self.block(field("alternative"))
            condition = node("not", condition) if kind.startswith("unless") else condition
            return [self.statement("if", syntax, condition, blocks=branches)]
        if kind in _LOOPS:
            condition = self.field(syntax, "condition")
            condition = node("not", condition) if kind.startswith("until") else condition
            return [self.statement("while", syntax, condition, blocks=[self.block(field("body"))])]
        if kind in _JUMPS:
            values = [value for part in parts_of(syntax) for value in self.terms(part)]
            return [self.statement(_JUMPS[kind], syntax, *values[:1])]
        if kind in _DEFINITIONS:
            return [Statement("do", site_of(self.file, syntax).opening(), (self.definition(syntax),))]
        match kind:
            case "ERROR" | "parenthesized_statements" | "ensure":
                return [each for part in parts_of(syntax) for each in self.statements(part)]
            case "empty_statement" | "uninterpreted":
                return []
            case "begin":
                return list(self.block(syntax))
            case "for":
                terms = self.field(syntax, "pattern"), *(self.terms(field("value")) or [NULL])
                return [self.statement("for", syntax, *terms, blocks=[self.block(field("body"))])]
            case "case" | "case_match":
                return list(self.case(syntax))
            case "rescue_modifier":
                handler = (self.statement("block", syntax, blocks=[self.block(field("handler"))]),)
                return [
                    self.statement("try", syntax, _ANY_ERROR, blocks=[self.block(field("body")), (), handler])
                ]
            case "binary" | "conditional" if branching := self.branching(syntax):
                return [branching]
        term = self.term(syntax)
        if term.op == "set":
            return [self.statement("assign", syntax, *term.args)]
        if term.path == "flunk":
            return [self.statement("assert", syntax, FALSE)]
        if term.path == "raise":
            return [self.statement("throw", syntax, *term.arguments[:1])]
        return [self.statement("do", syntax, term)]

    def branching(self, syntax: Node) -> Statement | None:
        """Lower `ready or return`, and `again ? retry : raise`, which are branches."""
        field = syntax.child_by_field_name
        sides = field("right") or field("consequence"), field("alternative")
        if not any(re.match(r"\(?(?:return|next|break|raise|flunk|fail|skip)\b", text_of(s)) for s in sides):
            return None
        condition = self.term(field("left") or field("condition"))
        if text_of(field("operator")) in ("or", "||"):
            condition = node("not", condition)
        return self.statement("if", syntax, condition, blocks=map(self.block, sides))

    def case(self, syntax: Node) -> Block:
        value, otherwise = syntax.child_by_field_name("value"), Block()
        for clause in reversed(parts_of(syntax)):
            if clause.type == "else":
                otherwise = self.block(clause)
            elif clause.type in ("when", "in_clause"):
                patterns = clause.children_by_field_name("pattern")
                tests = [self.term(parts_of(p)[0] if p.type == "pattern" else p) for p in patterns] or [NULL]
                tests = [node("==", self.term(value), test) for test in tests] if value else tests
                condition = reduce(lambda left, right: node("or", left, right), tests)
                body = self.block(clause.child_by_field_name("body"))
                otherwise = (self.statement("if", clause, condition, blocks=(body, otherwise)),)
        return otherwise

    def rescued(self, syntax: Node, body: Block, clauses: list[Node]) -> Statement:
        final, handlers = Block(), list[Block]()
        for clause in clauses:
            if clause.type == "else":
                body += self.block(clause)
            elif clause.type == "ensure":
                final += self.block(clause)
            else:
                handler = self.block(clause.child_by_field_name("body"))
                retries = any(each.terms == (RETRY,) for each in statements_in(handler))
                if retries and (contains(handler, "throw") or handler[-1].terms == (RETRY,)):
                    handler += (self.statement("throw", clause),)  # No path lets the test go on.
                for variable in self.terms(clause.child_by_field_name("variable")):
                    handler = (self.statement("declare", clause, variable, RAISED), *handler)
                handlers.append((self.statement("block", clause, blocks=[handler]),))
        return self.statement("try", syntax, *[_ANY_ERROR] * len(handlers), blocks=(body, final, *handlers))

    def definition(self, syntax: Node) -> Term:
        field = syntax.child_by_field_name
        title = text_of(field("name"))
        if syntax.type.endswith("method"):
            function = self.function(syntax, field("body"), BLOCK)
            return Term("def" if syntax.type == "method" else "def self", title, ref=function)
        return Term(
            syntax.type, title, ref=Class(tuple(self.terms(field("superclass"))), self.block(field("body")))
        )

    def function(self, syntax: Node, body: Node | None, *implicit: Term) -> Function:
        parameters = tuple(map(self.parameter, parts_of(syntax.child_by_field_name("parameters"))))
        return Function(
            (*parameters, *implicit), partial(self.block, body), site_of(self.file, syntax).opening()
        )

    def parameter(self, syntax: Node) -> Term:
        """Lower a parameter. The `ref` of its name tells how it is passed, unless that is by position."""
        if syntax.type == "destructured_parameter":
            return node("list", *map(self.parameter, parts_of(syntax)))
        written = name(text_of(syntax.child_by_field_name("name") or syntax), _PARAMETERS.get(syntax.type))
        default = syntax.child_by_field_name("value")
        return node("default", written, self.term(default)) if default else written

    def expression(self, syntax: Node) -> Term | None:
        kind, field = syntax.type, syntax.child_by_field_name
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        if kind in _LISTS:
            return node("list", *self.terms(syntax))
        if kind in _TEXTS:
            return node("template", *self.pieces(syntax))
        if kind in _DEFINITIONS:
            return self.definition(syntax)
        if kind in _COMPOUND or kind in _JUMPS:
            return Term("statements", " ".join(text_of(syntax).split()), ref=tuple(self.statements(syntax)))
        match kind:
            case "call":
                return self.call(syntax)
            case "simple_symbol" | "hash_key_symbol":
                return lit(text_of(syntax).removeprefix(":"))
            case "integer" | "float":
                return number(text_of(syntax))
            case "chained_string":
                return node("template", *self.terms(syntax))
            case "heredoc_beginning":
                return self.heredoc(syntax)
            case "regex":
                flags = [lit("i")] if "i" in text_of(syntax.children[-1]) else []
                return node("pattern", node("template", *self.pieces(syntax, raw=True)), *flags)
            case "scope_resolution":
                member = text_of(field("name"))
                return attr(self.field(syntax, "scope"), member) if field("scope") else name(member)
            case "element_reference":
                owner, *keys = self.terms(syntax)
                return node("index", owner, keys[0] if len(keys) == 1 else node("list", *keys))
            case "hash":
                return node("dict", *self.terms(syntax))
            case "pair":
                key = self.field(syntax, "key")
                return node(
                    "pair", key, self.field(syntax, "value") if field("value") else name(str(key.value))
                )
            case "splat_argument" | "hash_splat_argument":
                return node("spread", *(self.terms(syntax) or [NULL]))
            case "block_argument":
                return node("block", *(self.terms(syntax) or [BLOCK]))
            case "parenthesized_statements" if len(parts_of(syntax)) == 1:
                return self.terms(syntax)[0]
            case "assignment":
                return node("set", self.field(syntax, "left"), self.field(syntax, "right"))
            case "operator_assignment":
                left, right = self.field(syntax, "left"), self.field(syntax, "right")
                return node(
                    "set",
                    left,
                    right if text_of(field("operator")) == "||=" else node("updated", left, right),
                )
            case "binary":
                return self.binary(syntax)
            case "unary" if text_of(field("operator")) == "+":
                return self.field(syntax, "operand")
            case "unary":
                operator = text_of(field("operator"))
                return node(
                    {"!": "not", "-": "negative"}.get(operator, operator), self.field(syntax, "operand")
                )
            case "conditional":
                return node(
                    "choose", *(self.field(syntax, f) for f in ("condition", "consequence", "alternative"))
                )
            case "range":
                return node(
                    text_of(field("operator")), self.field(syntax, "begin"), self.field(syntax, "end")
                )
            case "lambda" if body := field("body"):
                return Term("func", "", ref=self.function(syntax, body.child_by_field_name("body")))
            case "yield":
                given = [each for part in parts_of(syntax) for each in self.arguments(part)]
                return call(attr(BLOCK, "call"), *given)
        return None

    def call(self, syntax: Node) -> Term:
        field = syntax.child_by_field_name
        method, receiver = text_of(field("method")) or "call", field("receiver")
        callee = attr(self.term(receiver), method) if receiver and receiver.type != "self" else name(method)
        arguments = self.arguments(field("arguments"))
        if block := field("block"):
            function = self.function(block, block.child_by_field_name("body"))
            if not function.parameters and (
                implicit := re.search(r"\b(_1|it)(?=[.\[)])", text_of(block)[:200])
            ):
                function.parameters = (name(implicit[1]),)
            arguments.append(node("block", Term("func", "", ref=function)))
        return call(callee, *arguments) if arguments or callee.op == "name" else callee

    def arguments(self, syntax: Node | None) -> list[Term]:
        positional, named, blocks = list[Term](), list[Term](), list[Term]()
        for part in parts_of(syntax):
            is_named = part.type in ("pair", "hash_splat_argument")
            (named if is_named else blocks if part.type == "block_argument" else positional).append(
                self.term(part)
            )
        return [*positional, *([Term("dict", None, tuple(named), "named")] if named else []), *blocks]

    def pieces(self, syntax: Node, raw: bool = False) -> list[Term]:
        pieces = []
        for part in syntax.named_children:
            text = text_of(part)
            if part.type == "interpolation":
                pieces += self.terms(part)[-1:]
            elif part.type == "escape_sequence":
                pieces.append(lit(text.replace("\\/", "/") if raw else unescape(text)))
            elif part.type.endswith("content"):
                is_single_quoted = text_of(syntax).startswith("'")
                pieces.append(lit(re.sub(r"\\([\\'])", r"\1", text) if is_single_quoted else text))
        return pieces

    @cached_property
    def heredocs(self) -> dict[int, Node]:
        """The body of each here-document, by where its opening mark starts."""
        found = QueryCursor(_heredoc_query()).captures(self.root)
        starts, bodies = (sorted(found.get(key, []), key=lambda n: n.start_byte) for key in ("start", "body"))
        return {start.start_byte: body for start, body in zip(starts, bodies, strict=False)}

    def heredoc(self, syntax: Node) -> Term:
        body = self.heredocs.get(syntax.start_byte)
        pieces = self.pieces(body) if body else []
        whole = "".join("\0" if piece.text is None else piece.text.replace("\0", "") for piece in pieces)
        texts = textwrap.dedent(whole.removeprefix("\n").rstrip(" \t")).split("\0")
        values = [*(piece for piece in pieces if piece.text is None), lit("")]
        return node(
            "template", *(part for pair in zip(map(lit, texts), values, strict=True) for part in pair)
        )
