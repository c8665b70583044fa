"""From Go's expressions and types to terms."""

import re
from abc import abstractmethod

from tree_sitter import Node

from ...model.syntax import parts_of, text_of, unescape
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, name, node
from ..lowering import Lowering, number

HANDLE_TYPE = r"(?:\w+\.(?:T|B|F|TB|C|TestingT|CollectT|GinkgoTInterface)|C|TestingT|GinkgoTInterface)"
"""The types through which code reports to the runner."""
_CONSTANTS = {"true": TRUE, "false": FALSE, "nil": NULL}
_UNARY = {"!": "not", "-": "negative", "<-": "receive"}


class Expressions(Lowering):
    """Lowers expressions. Pointers and conversions are dropped, since they leave the value the same."""

    @abstractmethod
    def function(self, syntax: Node) -> Term:
        """Return the term of a function, a method or a function literal."""

    def expression(self, syntax: Node) -> Term | None:
        kind, field = syntax.type, syntax.child_by_field_name
        if kind in _CONSTANTS:
            return _CONSTANTS[kind]
        match kind:
            case "identifier":
                return name(text_of(syntax))
            case "selector_expression":
                return attr(self.field(syntax, "operand"), text_of(field("field")))
            case "call_expression":
                return call(self.field(syntax, "function"), *self.terms(field("arguments")))
            case "interpreted_string_literal":
                pieces = [(part.type, text_of(part)) for part in parts_of(syntax)]
                return lit(
                    "".join(unescape(text) if of == "escape_sequence" else text for of, text in pieces)
                )
            case "raw_string_literal" | "rune_literal":
                return lit(text_of(syntax)[1:-1])
            case "int_literal" | "float_literal":
                return number(re.sub(r"^0(?=[0-7]+$)", "0o", text_of(syntax)))
            case "binary_expression":
                return self.binary(syntax)
            case "unary_expression":
                operator, operand = text_of(field("operator")), self.field(syntax, "operand")
                if operator == "&" and operand.op == "composite":
                    return node("address", operand)
                return node(_UNARY[operator], operand) if operator in _UNARY else operand
            case "parenthesized_expression" | "literal_element":
                return next(iter(self.terms(syntax)), NULL)
            case "variadic_argument":
                return node("spread", next(iter(self.terms(syntax)), NULL))
            case "index_expression":
                return node("index", self.field(syntax, "operand"), self.field(syntax, "index"))
            case "type_assertion_expression":
                return node("as", self.field(syntax, "operand"), type_name(field("type")))
            case "type_conversion_expression":
                target, operand = field("type"), self.field(syntax, "operand")
                # `F[T](x)` reads the same as a conversion, and is nearly always a call.
                is_call = target is not None and target.type == "generic_type"
                return call(self.type(target), operand) if is_call else operand
            case "type_instantiation_expression":
                return self.type(field("type"))
            case "composite_literal":
                return node("composite", self.type(field("type")), *self.terms(field("body")))
            case "literal_value":
                return node("composite", NULL, *self.terms(syntax))
            case "keyed_element":
                return node("pair", self.field(syntax, "key"), self.field(syntax, "value"))
            case "func_literal":
                return self.function(syntax)
        return type_name(syntax) if kind.endswith("_type") else None

    def type(self, syntax: Node | None) -> Term:
        """Return as much of a type as a literal needs: its elements, or its fields in order."""
        if syntax is None:
            return NULL
        field = syntax.child_by_field_name
        match syntax.type:
            case "slice_type" | "array_type" | "implicit_length_array_type":
                return node("slice", self.type(field("element")))
            case "map_type":
                return node("map", self.type(field("value")))
            case "pointer_type":
                return node("pointer", self.type(next(iter(parts_of(syntax)), None)))
            case "generic_type":
                return self.type(field("type"))
            case "qualified_type":
                return attr(name(text_of(field("package"))), text_of(field("name")))
            case "struct_type":
                fields = (each for part in parts_of(syntax) for each in parts_of(part))
                return node("struct", *(member for each in fields for member in self._fields(each)))
            case "type_identifier":
                return name(text_of(syntax))
        return NULL

    def _fields(self, declaration: Node) -> list[Term]:
        kind = self.type(declaration.child_by_field_name("type"))
        names = declaration.children_by_field_name("name")
        return [Term("field", text_of(each), (kind,)) for each in names] or [
            Term("embedded", kind.label, (kind,))
        ]

    def parameters(self, syntax: Node | None) -> list[Term]:
        patterns = []
        for declared in parts_of(syntax):
            kind = text_of(declared.child_by_field_name("type")).lstrip("*")
            for each in [*map(text_of, declared.children_by_field_name("name"))] or ["_"]:
                pattern = name(each)
                if declared.type == "variadic_parameter_declaration":
                    pattern = node("rest", pattern)
                patterns.append(node("handle", pattern) if re.fullmatch(HANDLE_TYPE, kind) else pattern)
        return patterns


def type_name(syntax: Node | None) -> Term:
    return name("".join(text_of(syntax).split()).replace("interface{}", "any").lstrip("*"))
