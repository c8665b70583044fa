"""From a C# file to its classes, in the form that `languages/classes.py` describes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from tree_sitter import Language, Node, Parser

from ...model.syntax import Block, Class, Function, Statement, parse, parts_of, site_of, text_of
from ...model.terms import Term, call, lit, name, node
from ..classes import Mark, field_of, has_mark, marks_of_field
from ..lowering import load_grammar
from .expressions import TYPE_ARGUMENTS
from .literals import type_name
from .preprocessor import regions_of
from .statements import Statements, gives_task, returns_nothing
from .traits import TRAITS

GATE = "#if"
"""The mark of a class or method, and the named argument of an attribute, that is compiled on a condition."""
OTHER_PARTS = "."
"""After the name of a partial class, this names the base class that stands for its parts in other files."""
VALUES = "#values"
"""The mark of a method that holds one of its parameters, then the values that are listed on it."""

_CLASSES = ("class_declaration", "struct_declaration", "record_declaration", "interface_declaration")


def grammar_of(file: str) -> Language:
    return load_grammar("tree_sitter_c_sharp")


def lower(source: str, file: str) -> Block:
    """Parse the source and return its classes, whatever their namespaces."""
    parser = Parser(grammar_of(file))
    regions = regions_of(source)
    root = parse(parser, regions.text, tolerant=True)
    if root.has_error and regions.conditions:
        # Branches that split a statement or a signature do not parse side by side.
        regions = regions_of(source, with_alternatives=False)
        root = parse(parser, regions.text, tolerant=True)
    return _Declarations(file, regions).members(root, [])


def merged(block: Block) -> Block:
    """Join the classes that have one name: the parts of a partial class, or the branches of an `#if`."""
    found: dict[object, Statement] = {}
    for statement in block:
        value = statement.terms[-1]
        key = value.value if isinstance(value.ref, Class) else id(statement)
        first = found[key].terms[-1].ref if key in found else None
        if isinstance(first, Class) and isinstance(value.ref, Class):
            marks = (*first.decorators, *value.ref.decorators)
            whole = Class((*first.bases, *value.ref.bases), merged((*first.body, *value.ref.body)), marks)
            statement = replace(found[key], terms=(statement.terms[0], Term("class", value.value, ref=whole)))
        found[key] = statement
    return tuple(found.values())


class _Declarations(Statements):
    def members(self, syntax: Node | None, gates: list[Mark]) -> Block:
        found = [each for part in parts_of(syntax) for each in self._member(part, gates)]
        # A constant may be used above its declaration.
        return merged(tuple(sorted(found, key=lambda each: not has_mark(marks_of_field(each), "const"))))

    def function(self, syntax: Node, marks: tuple[Mark, ...] = ()) -> Term:
        field, site = syntax.child_by_field_name, site_of(self.file, syntax).opening()
        if written := field("name"):
            before = (syntax.text or b"")[: written.start_byte - syntax.start_byte].count(b"\n")
            site = replace(site, text=text_of(syntax).split("\n", before + 1)[before].strip())
        if generic := field("type_parameters"):
            listed = (name(text_of(each.child_by_field_name("name"))) for each in parts_of(generic))
            marks = (*marks, (call(name(TYPE_ARGUMENTS), *listed), site))
        parameters = tuple(self._parameters(field("parameters")))
        if any(text_of(each).startswith("this ") for each in parts_of(field("parameters"))[:1]):
            marks = (*marks, (name("extension"), site))
        for part in parts_of(field("parameters")):
            listed_for = name(text_of(part.child_by_field_name("name")))
            marks += tuple(
                (call(name(VALUES), listed_for, *mark.arguments), at)
                for mark, at in self._marks(part)
                if mark.label in ("Values", "CombinatorialValues") and mark.arguments
            )
        function = Function(parameters, partial(self._function_body, syntax), site, gives_task(syntax), marks)
        return Term("func", type_name(written), ref=function)

    def _function_body(self, syntax: Node) -> Block:
        body = syntax.child_by_field_name("body") or next(reversed(parts_of(syntax)), None)
        if body is None or body.type == "block":
            return self.body(body)
        if body.type == "arrow_expression_clause":
            body = next(iter(parts_of(body)), body)
        elif syntax.type != "lambda_expression":
            return ()
        site = site_of(self.file, body)
        effect = self.effect(body, site, awaited=True)
        if returns_nothing(syntax) or effect[0].kind != "do" or effect[0].terms[0].op != "await":
            return tuple(effect)
        return (Statement("return", site, effect[0].terms),)

    def _parameters(self, syntax: Node | None) -> Iterator[Term]:
        if syntax is not None and syntax.type == "implicit_parameter":
            yield name(text_of(syntax))
        for part in parts_of(syntax):
            written = part.child_by_field_name("name")
            if part.type == "parameter" and written:
                parameter = name(text_of(written), type_name(part.child_by_field_name("type")))
                default = parts_of(part)[-1]
                yield parameter if default == written else node("default", parameter, self.term(default))
        if syntax is not None and (rest := syntax.child_by_field_name("name")):
            yield node("spread", name(text_of(rest)))

    def _member(self, syntax: Node, outer: list[Mark]) -> Iterator[Statement]:
        kind, field, site = syntax.type, syntax.child_by_field_name, site_of(self.file, syntax).opening()
        gates = [*outer, *((call(name(GATE), condition), at) for condition, at in self._own_gates(syntax))]
        identifier, marks = text_of(field("name")), (*gates, *self._marks(syntax))
        if kind.endswith("namespace_declaration") or kind == "ERROR":
            yield from self.members(field("body") or syntax, gates)
        elif kind == "using_directive" and "static" in text_of(syntax).split():
            yield Statement("import", site, (name("*"), lit(type_name(parts_of(syntax)[-1])), lit("*")))
        elif kind in _CLASSES:
            listed = [
                each for part in parts_of(syntax) if part.type == "base_list" for each in parts_of(part)
            ]
            bases = [type_name(each).partition("(")[0] for each in listed if each.type != "argument_list"]
            bases += [identifier + OTHER_PARTS] if has_mark(marks, "partial") else []
            definition = Class(
                tuple(map(name, bases)), self.members(field("body"), gates), marks[len(gates) :]
            )
            yield Statement("declare", site, (name(identifier), Term("class", identifier, ref=definition)))
        elif kind in ("method_declaration", "constructor_declaration"):
            identifier = identifier if kind == "method_declaration" else TRAITS.constructor_name
            yield Statement("declare", site, (name(identifier), self.function(syntax, marks)))
        elif kind == "field_declaration" and parts_of(syntax):
            for first, *value in filter(None, map(parts_of, parts_of(parts_of(syntax)[-1])[1:])):
                yield field_of(text_of(first), self.term(value[-1]) if value else None, marks, site)
        elif kind == "property_declaration":
            getters = [each for each in parts_of(field("accessors")) if each.child_by_field_name("body")]
            if getters:
                getter = Term("func", identifier, ref=self.function(getters[0], marks).ref)
                yield Statement("declare", site, (name(identifier), getter))
            else:
                yield field_of(
                    identifier, self.field(syntax, "value") if field("value") else None, marks, site
                )

    def _own_gates(self, syntax: Node) -> list[Mark]:
        """A declaration starts at its attributes, which may have conditions of their own."""
        gates, last = self.gates(syntax), syntax.child_by_field_name("body") or syntax
        rows = {row + 1 for _, row in self._regions.conditions.get(last.start_point[0], ())}
        return [gate for gate in gates if gate[1].line in rows]

    def _marks(self, syntax: Node) -> Iterator[Mark]:
        conditions = self._regions.conditions
        for part in parts_of(syntax):
            if part.type == "modifier":
                yield name(text_of(part)), site_of(self.file, part)
            for attribute in parts_of(part) if part.type == "attribute_list" else ():
                written = attribute.child_by_field_name("name")
                listed = next((each for each in parts_of(attribute) if each != written), None)
                arguments = self.arguments(listed, written)
                shared = conditions.get((syntax.child_by_field_name("body") or syntax).start_point[0], ())
                if own := [each[0] for each in conditions.get(part.start_point[0], ()) if each not in shared]:
                    named = arguments.pop().args if arguments and arguments[-1].ref == "named" else ()
                    gate = node("pair", lit(GATE), name(own[-1]))
                    arguments.append(Term("dict", None, (*named, gate), "named"))
                label = type_name(written).removesuffix("Attribute")
                yield call(name(label), *arguments), site_of(self.file, part)
