"""From C# expressions and patterns to terms."""

import re
from abc import abstractmethod
from functools import reduce

from tree_sitter import Node

from ...model.syntax import parts_of, text_of
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, name, negate, node
from ..lowering import Lowering
from .literals import interpolated, literal, type_name, type_term

TYPE_ARGUMENTS = "<>"
"""The name of the named argument that holds a call's type arguments."""

_TRANSPARENT = {
    *("parenthesized_expression", "postfix_unary_expression", "checked_expression", "ref_expression"),
    *("argument", "collection_element", "expression_element", "arrow_expression_clause", "as_expression"),
}
_SEQUENCES = {
    "collection_expression",
    "tuple_expression",
    "tuple_pattern",
    "parenthesized_variable_designation",
}
_COLLECTION = re.compile(
    r"I?(?:\w*(?:List|Set|Queue|Stack|Bag|Dictionary|Enumerable)|Collection|TheoryData)$"
)
_CONSTANTS = {"string.Empty": lit(""), "String.Empty": lit(""), "TimeSpan.Zero": lit(0)}
_ASSERT_CLASSES = ("Assert", "ClassicAssert")
# These check a delegate, and so must not be taken for a call of it.
_DELEGATE_CHECK = re.compile(r"Should((?:Not)?Throw(?:Async)?)")


class Expressions(Lowering):
    _accessed = NULL
    """What stands before the nearest `?.`."""

    @abstractmethod
    def function(self, syntax: Node) -> Term:
        """Return the term of a lambda or a method."""

    def expression(self, syntax: Node) -> Term | None:
        kind, field = syntax.type, syntax.child_by_field_name
        if kind == "identifier":
            text = text_of(syntax).removeprefix("@")
            return name("assert" if text in _ASSERT_CLASSES else text)
        if kind.endswith("_literal"):
            return literal(syntax)
        parts = parts_of(syntax)
        if kind.endswith("fix_unary_expression") and {"++", "--"} & {each.type for each in syntax.children}:
            return node("set", *self.terms(syntax)[:1], node("updated", *self.terms(syntax)))
        if kind in _TRANSPARENT and parts:
            return self.term(parts[-1 if kind == "argument" else 0])
        if kind in _SEQUENCES:
            return node("list", *self.terms(syntax))
        match kind:
            case "base":
                return name("super")
            case "generic_name" | "alias_qualified_name" | "predefined_type":
                return name(type_name(syntax))
            case "member_access_expression":
                member = type_name(field("name"))
                if member in _ASSERT_CLASSES:
                    return name("assert")
                owner = self.field(syntax, "expression")
                if member == "Result" and owner.op == "call" and owner.label.endswith("Async"):
                    return node("await", owner)
                if member == "HasValue":
                    return node("!=", owner, NULL)
                return _CONSTANTS.get(f"{owner.value}.{member}") or attr(owner, member)
            case "conditional_access_expression" if parts:
                outer, self._accessed = self._accessed, self.term(parts[0])
                value, self._accessed = self.term(parts[-1]), outer
                return value
            case "member_binding_expression":
                return attr(self._accessed, type_name(field("name")))
            case "element_binding_expression":
                return node("index", self._accessed, *(self.terms(syntax) or [NULL]))
            case "element_access_expression":
                return node(
                    "index", self.field(syntax, "expression"), *(self.terms(field("subscript")) or [NULL])
                )
            case "invocation_expression":
                return self._invocation(syntax)
            case "interpolated_string_expression":
                return interpolated(syntax, self.term)
            case "await_expression" if parts:
                return node("await", self.term(parts[0]))
            case "prefix_unary_expression" if parts:
                operator = {"!": "not", "-": "negative", "^": "negative"}.get(syntax.children[0].type)
                return node(operator, self.term(parts[0])) if operator else None
            case "binary_expression":
                return _without_boolean_comparison(self.binary(syntax))
            case "conditional_expression" if len(parts) == 3:
                return node("choose", *self.terms(syntax))
            case "assignment_expression":
                return self._assignment(syntax)
            case "cast_expression":
                return self.field(syntax, "value")
            case "declaration_expression" if parts:
                return self.term(parts[-1])
            case "typeof_expression":
                return type_term(field("type"))
            case "is_expression":
                return node("instanceof", self.field(syntax, "left"), type_term(field("right")))
            case "is_pattern_expression":
                return self.pattern(self.field(syntax, "expression"), field("pattern"))
            case "lambda_expression" | "anonymous_method_expression":
                return self.function(syntax)
            case "spread_element" if parts:
                return node("spread", self.term(parts[0]))
            case "initializer_expression":
                return self._initializer(syntax)
            case "array_creation_expression" | "implicit_array_creation_expression" if parts:
                return self.term(parts[-1]) if parts[-1].type == "initializer_expression" else None
            case "object_creation_expression" | "implicit_object_creation_expression":
                return self._creation(syntax)
            case "anonymous_object_creation_expression":
                return self._anonymous_object(parts)
        return None

    def arguments(self, syntax: Node | None, types: Node | None = None) -> list[Term]:
        """Return the positional arguments, then one `dict` of the named ones and the type arguments."""
        positional, named = [], []
        for part in parts_of(syntax):
            value = self.term(parts_of(part)[-1] if parts_of(part) else part)
            if key := part.child_by_field_name("name"):
                named.append(node("pair", lit(text_of(key)), value))
            else:
                positional.append(value)
        while types is not None and types.type not in ("generic_name", "identifier"):
            types = types.child_by_field_name("name")
        if types is not None and types.type == "generic_name":
            listed = map(type_term, parts_of(parts_of(types)[-1]))
            named.append(node("pair", lit(TYPE_ARGUMENTS), node("list", *listed)))
        return [*positional, Term("dict", None, tuple(named), "named")] if named else positional

    def pattern(self, subject: Term, syntax: Node | None) -> Term:
        """Return the condition under which a value matches a pattern."""
        parts = parts_of(syntax)
        if syntax is None or not parts:
            return TRUE
        if syntax.type == "negated_pattern" and text_of(parts[0]).startswith(("null and", "null or")):
            # `not` binds more tightly than the grammar has it.
            first, *rest = (self.pattern(subject, part) for part in parts_of(parts[0]))
            return node(parts[0].type.removesuffix("_pattern"), negate(first), *rest)
        match syntax.type:
            case "negated_pattern":
                return negate(self.pattern(subject, parts[0]))
            case "parenthesized_pattern":
                return self.pattern(subject, parts[0])
            case "and_pattern" | "or_pattern":
                sides = (self.pattern(subject, part) for part in (parts[0], parts[-1]))
                return node(syntax.type.removesuffix("_pattern"), *sides)
            case "relational_pattern":
                return node(syntax.children[0].type, subject, self.term(parts[0]))
            case "constant_pattern" if parts[0].type == "identifier" and not text_of(parts[0]).isupper():
                return node("instanceof", subject, type_term(parts[0]))
            case "constant_pattern":
                return _without_boolean_comparison(node("==", subject, self.term(parts[0])))
            case "type_pattern" | "declaration_pattern":
                return node("instanceof", subject, type_term(parts[0]))
            case "recursive_pattern":
                clauses = [
                    parts_of(each) for part in parts for each in parts_of(part) if each.type == "subpattern"
                ]
                tests = [
                    self.pattern(reduce(attr, text_of(each[0]).split("."), subject), each[-1])
                    for each in clauses
                    if each
                ]
                if kind := syntax.child_by_field_name("type"):
                    tests.insert(0, node("instanceof", subject, type_term(kind)))
                return reduce(lambda a, b: node("and", a, b), tests or [node("!=", subject, NULL)])
        return node("==", subject, name("".join(text_of(syntax).split())))

    def _invocation(self, syntax: Node) -> Term:
        written = syntax.child_by_field_name("function")
        callee = self.term(written)
        arguments = self.arguments(syntax.child_by_field_name("arguments"), written)
        if callee == name("nameof") and arguments:
            return lit(arguments[0].label)
        if callee.op == "attr":
            owner, label = callee.args[0], callee.label
            if label == "Should" and not arguments:
                return call(name(label), owner)
            if check := _DELEGATE_CHECK.fullmatch(label):
                return call(attr(name("Should"), check[1]), owner, *arguments)
            if label in ("GetAwaiter", "Wait") and not arguments:
                return node("await", owner)
            if owner.op == "call" and owner.path == "assert.That" and owner.args[0].op == "attr":
                return call(attr(call(name("Should"), *owner.arguments[:1]), label), *arguments)
            if label == "ConfigureAwait" or (label == "GetResult" and owner.op == "await"):
                return owner
        return call(callee, *arguments)

    def _assignment(self, syntax: Node) -> Term:
        left, right = self.field(syntax, "left"), self.field(syntax, "right")
        operator = next((each.type for each in syntax.children if not each.is_named), "=")
        if operator == "=":
            return node("set", left, right)
        if right.op == "func":
            return call(attr(left, "subscribe"), right)
        return node("set", left, node("updated", left, right))

    def _initializer(self, syntax: Node) -> Term:
        parts = parts_of(syntax)
        if not parts or any(part.type != "assignment_expression" for part in parts):
            return node("list", *self.terms(syntax))
        pairs = []
        for part in parts:
            key = self.field(part, "left")
            pairs.append(
                node("pair", key.args[1] if key.op == "index" else lit(key.label), self.field(part, "right"))
            )
        return node("dict", *pairs)

    def _creation(self, syntax: Node) -> Term:
        parts = {part.type: part for part in parts_of(syntax)}
        written = syntax.child_by_field_name("type") or _declared_type(syntax)
        kind, arguments = type_name(written) or "new", self.arguments(parts.get("argument_list"))
        content = self.term(parts["initializer_expression"]) if "initializer_expression" in parts else None
        is_collection = bool(_COLLECTION.match(kind))
        if content and content.args and (is_collection or (kind == "new" and not arguments)):
            if "Dictionary" in kind and all(
                each.op == "list" and len(each.args) == 2 for each in content.args
            ):
                return node("dict", *(node("pair", *each.args) for each in content.args))
            return content
        if is_collection and not arguments:
            return node("list")
        if kind == "Mock":
            arguments = self.arguments(None, written)
        return node("new", name(kind), *arguments, *([content] if content and content.args else []))

    def _anonymous_object(self, parts: list[Node]) -> Term:
        pairs, key = [], ""
        for part in parts:
            if part.next_sibling and part.next_sibling.type == "=":
                key = text_of(part)
            else:
                value = self.term(part)
                pairs.append(node("pair", lit(key or value.label), value))
                key = ""
        return node("dict", *pairs)


def _declared_type(creation: Node) -> Node | None:
    """The type of the variable or property that `new()` initialises."""
    holder = creation.parent
    if holder and holder.type in ("variable_declarator", "arrow_expression_clause"):
        holder = holder.parent
    is_typed = holder and holder.type in ("variable_declaration", "property_declaration")
    return holder.child_by_field_name("type") if holder and is_typed else None


def _without_boolean_comparison(term: Term) -> Term:
    if term.op in ("==", "!=") and term.args[1] in (TRUE, FALSE):
        return term.args[0] if (term.args[1] == TRUE) == (term.op == "==") else negate(term.args[0])
    return term
