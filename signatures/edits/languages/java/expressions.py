"""From Java's expressions to neutral terms."""

import re
import textwrap
from abc import abstractmethod
from dataclasses import dataclass

from tree_sitter import Node

from ...model.syntax import Block, Function, Site, Statement, parts_of, site_of, text_of, unescape
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, name, node
from ..lowering import Lowering, number
from .vocabulary import is_among

_CONSTANTS = {"true": TRUE, "false": FALSE, "null_literal": NULL}
_TYPES = ("generic_type", "scoped_type_identifier", "array_type", "annotated_type", "class_literal")
_QUALIFIED = re.compile(r"(?:org|javax?|jakarta|com|io|net|junit)(?:\.[a-z]\w*)+\.([A-Z]\w*)")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)", re.DOTALL)
_QUOTED_LINES = 5


@dataclass(frozen=True, slots=True)
class Written:
    """How a call is written. It is the call's `ref`."""

    library: str = ""
    """The test library's class on which it is made, as in `Assert.assertEquals`."""
    is_statement: bool = False
    """Its result is not used."""
    site: Site | None = None
    """Of a link so far down its chain that a quotation of the statement would leave it out."""


def type_name(syntax: Node | None) -> str:
    """Return a type's name without its package, outer classes and type arguments."""
    return re.sub(r"<.*|\.class$", "", text_of(syntax), flags=re.DOTALL).rpartition(".")[2].strip()


class Expressions(Lowering):
    @abstractmethod
    def function(self, syntax: Node) -> Term:
        """Lower a method or a constructor."""

    def expression(self, syntax: Node) -> Term | None:
        kind, field = syntax.type, syntax.child_by_field_name
        match kind:
            case "identifier" | "type_identifier":
                return name(text_of(syntax))
            case "method_invocation":
                return self._invocation(syntax)
            case "string_literal" | "character_literal":
                return lit(_string(text_of(syntax)))
            case "field_access":
                if qualified := _QUALIFIED.fullmatch(text_of(syntax)):
                    return name(qualified[1])
                owner, member = self.field(syntax, "object"), text_of(field("field"))
                return name(member) if member == "this" else attr(owner, member)
            case "binary_expression":
                return self.binary(syntax)
            case "unary_expression" if (sign := text_of(field("operator"))) in ("!", "-"):
                return node("not" if sign == "!" else "negative", self.field(syntax, "operand"))
            case "parenthesized_expression":
                return next(iter(self.terms(syntax)), NULL)
            case "cast_expression":
                return self.field(syntax, "value")
            case "ternary_expression":
                parts = (self.field(syntax, each) for each in ("condition", "consequence", "alternative"))
                return node("choose", *parts)
            case "array_access":
                return node("index", self.field(syntax, "array"), self.field(syntax, "index"))
            case "array_initializer" | "element_value_array_initializer":
                return node("list", *self.terms(syntax))
            case "array_creation_expression" if field("value"):
                return self.field(syntax, "value")
            case "assignment_expression":
                target, value = self.field(syntax, "left"), self.field(syntax, "right")
                is_plain = text_of(field("operator")) == "="
                return node("set", target, value if is_plain else node("updated", target, value))
            case "update_expression":
                target = next(iter(self.terms(syntax)), NULL)
                return node("set", target, node("updated", target))
            case "instanceof_expression":
                value = self.field(syntax, "left")
                subject = node("set", self.field(syntax, "name"), value) if field("name") else value
                return node("instanceof", subject, name(type_name(field("right") or field("pattern"))))
            case "object_creation_expression":
                return self._creation(syntax)
            case "lambda_expression":
                return self._lambda(syntax)
            case "method_reference":
                return self._reference(syntax)
        if kind.endswith(("integer_literal", "floating_point_literal")):
            digits = text_of(syntax).replace("_", "")
            return number(digits.rstrip("lL" if digits[:2].lower() == "0x" else "lLfFdD"))
        return name(type_name(syntax)) if kind in _TYPES else _CONSTANTS.get(kind)

    def parameters(self, syntax: Node | None) -> tuple[Term, ...]:
        found = []
        for part in [syntax] if syntax and syntax.type == "identifier" else parts_of(syntax):
            if part.type == "spread_parameter":
                found.append(node("spread", name(text_of(parts_of(part)[-1]))))
            else:
                identifier = text_of(part.child_by_field_name("name") or part)
                found.append(name(identifier, type_name(part.child_by_field_name("type"))))
        return tuple(found)

    def closure(self, site: Site, body: Block, *parameters: Term) -> Term:
        return Term("func", "", ref=Function(parameters, body, site))

    def _invocation(self, syntax: Node) -> Term:
        field = syntax.child_by_field_name
        member, library, site = field("name"), "", None
        callee = name(text_of(member))
        if owner := field("object"):
            receiver = self.term(owner)
            if receiver.op == "name" and is_among("library_classes", receiver.label):
                library = text_of(owner)
            else:
                callee = attr(receiver, callee.label)
        if member and member.start_point[0] - syntax.start_point[0] > _QUOTED_LINES:
            where = site_of(self.file, member)
            text = f".{where.text}{site_of(self.file, field('arguments') or member).text}"
            site = Site(self.file, where.line, text, where.column)
        is_statement = syntax.parent is not None and (
            syntax.parent.type == "expression_statement"
            or (syntax.parent.type == "lambda_expression" and callee.label.startswith(("verify", "check")))
        )
        arguments = self.terms(field("arguments"))
        return Term("call", None, (callee, *arguments), Written(library, is_statement, site))

    def _creation(self, syntax: Node) -> Term:
        """Lower `new`. The methods of an anonymous class count as functions that it is given."""
        body = next((part for part in parts_of(syntax) if part.type == "class_body"), None)
        methods = [self.function(part) for part in parts_of(body) if part.type == "method_declaration"]
        kind = name(type_name(syntax.child_by_field_name("type")))
        arguments = self.terms(syntax.child_by_field_name("arguments"))
        if len(methods) == 1 and is_among("functional_interfaces", kind.label):
            return methods[0]
        return call(kind, *arguments, *methods) if methods else node("new", kind, *arguments)

    def _lambda(self, syntax: Node) -> Term:
        body, site = syntax.child_by_field_name("body"), site_of(self.file, syntax)
        parameters = self.parameters(syntax.child_by_field_name("parameters"))
        if body is None or body.type == "block":
            return self.closure(site, self.block(body), *parameters)
        return self.closure(site, (self.statement("return", body, self.term(body)),), *parameters)

    def _reference(self, syntax: Node) -> Term:
        """Lower `a::b` to the lambda that it stands for. Its use tells whether that has a parameter."""
        owner, member = self.term(syntax.children[0]), text_of(syntax.children[-1])
        user = syntax.parent.parent if syntax.parent else None
        takes_none = user is not None and is_among("run_functions", text_of(user.child_by_field_name("name")))
        given = () if takes_none else (name("element"),)
        if owner.op == "name" and is_among("library_classes", owner.label):
            result = call(name(member), *given)
        elif given and owner.op == "name" and owner.label[:1].isupper() and owner.label != "Objects":
            result = call(attr(given[0], member))
        else:
            result = call(attr(owner, member), *given)
        site = site_of(self.file, syntax)
        return self.closure(site, (Statement("return", site, (result,)),), *given)


def _string(written: str) -> str:
    body = written[1:-1]
    if written.startswith('"""'):
        *lines, last = written[3:-3].split("\n")[1:] or [""]
        # The line of the closing quotes takes part in setting the margin.
        body = textwrap.dedent("\n".join([*map(str.rstrip, lines), f"{last}|"]))[:-1].rstrip(" \t")
    return _ESCAPE.sub(lambda escape: unescape(escape[0]), body)
