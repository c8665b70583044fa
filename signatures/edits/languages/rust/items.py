"""Lowers a Rust file's test part: its modules, functions, `impl` blocks, constants and imports.

The product's own items are left out, so that nothing in them is taken for a check.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace

from tree_sitter import Node

from .....sources import roles
from .....sources.import_rules.rust import used_paths
from .....sources.inline_tests import declares_test, is_all_for_tests, is_for_tests, items_of
from ...model.syntax import Block, Class, Function, Site, Statement, parts_of, text_of
from ...model.terms import NULL, TRUE, Term, attr, call, lit, name, node
from .doc_tests import examples_in
from .macros import MacroLowering, arguments_of, macro_name
from .tokens import Tokens, inside, parsed, source_of, split
from .values import all_of

Mark = tuple[Term, Site]
TEST = name("test")
"""The mark of every function that is a test, whichever attribute says so."""
_NOT_TESTS = ("lazy_static", "thread_local", "mock", "include", "prop_compose", "criterion", "impl", "define")


@dataclass(frozen=True, slots=True)
class Module:
    body: Block
    marks: tuple[Mark, ...]


def lower(source: str, file: str) -> Block:
    """Parse the source and return the language-neutral statements of its test part."""
    root, lowering = parsed(source), _ItemLowering(file)
    items = lowering.items(root, is_wholly_for_tests(file, source, root))
    return (*items, *(lowering.example(*each) for each in examples_in(root)))


def gates_of(file: str, attributes: list[Node]) -> list[Term]:
    """Return the conditions under which an item with these attributes is compiled."""
    return [condition for condition, _ in _ItemLowering(file).gates(attributes)]


def is_wholly_for_tests(file: str, source: str, root: Node) -> bool:
    """Return whether all of a file is test code."""
    top = list(items_of(root))
    has_test_module = any(item.type == "mod_item" and is_for_tests(marks, item) for marks, item in top)
    is_support = roles.is_support(file, source) and not has_test_module
    is_whole = roles.is_test_code(file) or is_support or is_all_for_tests(root)
    # Outside `src/`, a file whose tests stand at its top level is an integration test.
    return is_whole or ("src" not in file.split("/") and any(declares_test(marks) for marks, _ in top))


class _ItemLowering(MacroLowering):
    def items(self, container: Node, is_test_code: bool) -> Block:
        lowered: list[Statement] = []
        for attributes, item in items_of(container):
            is_own = is_test_code or is_for_tests(attributes, item)
            invoked = _invocation(item)
            if invoked and not is_own:
                is_own = macro_name(invoked) in self.definitions
            if item.type == "inner_attribute_item":
                lowered += (Statement("do", site, (node("gate", each),)) for each, site in self.gates([item]))
            elif item.type == "mod_item":
                lowered += self._module(attributes, item, is_own)
            elif item.is_error:
                lowered += self.items(item, is_test_code)
            elif is_own and invoked:
                lowered += self._macro_items(attributes, invoked)
            elif is_own:
                lowered += self.item(attributes, item)
        return tuple(lowered)

    def item(self, attributes: list[Node], syntax: Node) -> list[Statement]:
        identifier = text_of(syntax.child_by_field_name("name"))
        match syntax.type:
            case "function_item":
                value = Term("func", identifier, ref=self._function(attributes, syntax))
            case "const_item" | "static_item":
                value = self.field(syntax, "value")
                value = value if syntax.type == "const_item" else node("variable", lit(identifier), value)
            case "impl_item":
                inner, body = copy(self), syntax.child_by_field_name("body")
                inner.own_type = identifier = self.path(syntax.child_by_field_name("type")).label
                value = Term("impl", identifier, ref=Class((), inner.items(body, True) if body else ()))
            case "use_declaration":
                used = used_paths(text_of(syntax.child_by_field_name("argument")))
                terms = ((lit(local), lit("::".join(path[:-1])), lit(path[-1])) for local, path in used)
                return [self.statement("import", syntax, *each) for each in terms if each[1].text]
            case "macro_definition":
                self.definitions[identifier] = syntax
                return []
            case _:
                return []
        return [Statement("declare", self.site(syntax).opening(), (name(identifier), value))]

    def gates(self, attributes: list[Node]) -> list[Mark]:
        return [(mark.arguments[0], site) for mark, site in self._marks(attributes) if is_gate(mark)]

    def example(self, title: str, row: int, code: str, is_run: bool) -> Statement:
        """Lower an example in a doc comment as a test."""
        inner = copy(self)
        inner.first_row, inner.in_test = row, True
        site = Site(self.file, row + 1, title)
        marks = ((TEST, site),) if is_run else ((TEST, site), (name("ignore"), site))
        root = parsed(f"{{\n{code}\n}}")
        runs_main = (Statement("do", site, (call(name("main")),)),) if "fn main" in code else ()
        if runs_main:
            root = parsed(f"\n{code}")
        function = Function((), lambda: inner.body(root) + runs_main, site, decorators=marks)
        return Statement("declare", site, (name(title), Term("func", title, ref=function)))

    def _module(self, attributes: list[Node], syntax: Node, is_test_code: bool) -> list[Statement]:
        identifier, body = text_of(syntax.child_by_field_name("name")), syntax.child_by_field_name("body")
        marks = self._marks(attributes)
        if body is None:
            file = next(
                (mark.arguments[0] for mark, _ in marks if mark.label == "path" and mark.arguments), None
            )
            terms = lit(identifier), file or lit(identifier), lit("")
            return [self.statement("import", syntax, *terms)] if is_test_code else []
        value = Term("mod", identifier, ref=Module(self.items(body, is_test_code), tuple(marks)))
        return [Statement("declare", self.site(syntax).opening(), (name(identifier), value))]

    def _function(self, attributes: list[Node], syntax: Node) -> Function:
        marks, parameters = self._marks(attributes), list[Node]()
        written = syntax.child_by_field_name("parameters")
        for own, parameter in items_of(written) if written else ():
            if parameter.type == "parameter":
                marks += (
                    (node("parameter", lit(len(parameters)), mark), site) for mark, site in self._marks(own)
                )
                parameters.append(parameter)
        is_test = declares_test(attributes)
        function = self.function(syntax, parameters, is_test)
        return replace(function, decorators=(*marks, *[(TEST, function.site)] * is_test))

    def _marks(self, attributes: Sequence[Node]) -> list[Mark]:
        marks = []
        for each in attributes:
            attribute = next(iter(parts_of(each)), each)
            if not text_of(attribute).startswith(("derive", "allow", "doc", "serde")):
                marks += [(mark, self.site(each)) for mark in self._mark(attribute.children)]
        return marks

    def _mark(self, tokens: Tokens) -> list[Term]:
        """Return an attribute as a name or a call. One under `cfg_attr` is `when(condition, attribute)`."""
        end = next((at for at, each in enumerate(tokens) if each.type in ("=", "token_tree")), len(tokens))
        first, *rest = "".join(source_of(tokens[:end]).split()).split("::")
        path = name(first)
        for segment in rest:
            path = attr(path, segment)
        if end == len(tokens):
            return [path]
        if tokens[end].type == "=":
            return [call(path, self.argument(tokens[end + 1 :]))]
        given = inside(tokens[end])
        if path.label == "test_case":
            return [self._test_case(given)]
        pieces = split(given)
        if path.label == "cfg" and pieces:
            return [call(path, _configuration(pieces[0]))]
        if path.label == "cfg_attr" and pieces:
            condition = _configuration(pieces[0])
            return [node("when", condition, mark) for piece in pieces[1:] for mark in self._mark(piece)]
        return [call(path, *map(self.argument, pieces))]

    def _test_case(self, tokens: Tokens) -> Term:
        """Return `test_case(title, expectation on $result, arguments...)`."""
        case, *title = split(tokens, ";") or [[]]
        arrow = next((at for at, token in enumerate(case) if token.type == "=>"), len(case))
        expected = case[arrow + 1 :]
        word = text_of(expected[0]) if expected else ""
        if word in ("ignore", "inconclusive"):
            expectation = name("ignore")
        elif word == "panics":
            expectation = call(name("should_panic"), *map(self.term, expected[1:2]))
        elif word == "matches":
            expectation = self.matched(name("$result"), expected[1:])
        else:
            expectation = node("==", name("$result"), self.argument(expected)) if expected else NULL
        named = self.argument(title[0]) if title else lit(source_of(case))
        return call(name("test_case"), named, expectation, *map(self.argument, split(case[:arrow])))

    def _macro_items(self, attributes: list[Node], syntax: Node) -> Block:
        """Lower a macro that stands among items, and so may declare tests."""
        tokens, label, site = inside(arguments_of(syntax)), macro_name(syntax), self.site(syntax)
        if expansion := self.expansion(syntax):
            inner, root = expansion
            body = inner.items(root, True)
        elif any(token.type == "fn" for token in tokens):
            inner = copy(self)
            inner.first_row += tokens[0].start_point[0]
            body = inner.items(parsed(_plain_functions(tokens, label == "quickcheck")), True)
        elif tokens and not label.startswith(_NOT_TESTS):
            body = (self._unknown_test(label, tokens, site),)
        else:
            return ()
        marks = tuple(self._marks(attributes))
        return (
            (Statement("declare", site, (name(""), Term("mod", "", ref=Module(body, marks)))),)
            if marks
            else body
        )

    def _unknown_test(self, label: str, tokens: Tokens, site: Site) -> Statement:
        """Take a macro that is defined elsewhere for one test, named by its first word."""
        pieces = split(tokens)
        title = next((text_of(token) for token in tokens if token.type == "identifier"), label)
        given = [self.argument(piece) for piece in pieces if source_of(piece) != title]
        code = [call(each) if each.op == "func" else each for each in given if each.op in ("func", "inline")]
        terms = code or [call(name(f"assert_{label}!"), name(label), *given)]
        body = tuple(Statement("do", site, (term,)) for term in terms)
        function = Function((), body, site.opening(), decorators=((TEST, site),))
        return Statement("declare", site, (name(title), Term("func", title, ref=function)))


def is_gate(mark: Term) -> bool:
    """Return whether an attribute keeps code out of some builds of the tests."""
    return mark.label == "cfg" and mark.arguments not in ((), (TRUE,))


def _configuration(tokens: Tokens) -> Term:
    """Return the predicate of a `cfg` as a condition. `test` holds in every build of the tests."""
    word = text_of(tokens[0])
    if word not in ("all", "any", "not") or tokens[-1].type != "token_tree":
        return TRUE if word == "test" else name("".join(source_of(tokens).split()))
    parts = [_configuration(piece) for piece in split(inside(tokens[-1]))]
    if word == "all":
        return all_of(parts)
    if word == "any" and TRUE in parts:
        return TRUE
    condition = parts[0] if parts else name("any()")
    for part in parts[1:]:
        condition = node("or", condition, part)
    return node("not", condition) if word == "not" else condition


def _invocation(item: Node) -> Node | None:
    inner = parts_of(item)[0] if item.type == "expression_statement" and parts_of(item) else item
    return inner if inner.type == "macro_invocation" else None


def _plain_functions(tokens: Tokens, are_tests: bool) -> str:
    """Return the functions in a macro such as `proptest!` as ordinary ones. Lines keep their numbers."""
    text, row = [], tokens[0].start_point[0]
    for at, token in enumerate(tokens):
        written = text_of(token)
        if at > 1 and tokens[at - 2].type == "fn" and any(text_of(each) == "in" for each in inside(token)):
            written = "(" + "\n" * written.count("\n") + ")"
        gap = " " * (
            token.start_point[1] if token.start_point[0] > row else token.start_byte > tokens[at - 1].end_byte
        )
        text += [
            "\n" * (token.start_point[0] - row),
            gap,
            "#[test] " * (are_tests and written == "fn"),
            written,
        ]
        row = token.end_point[0]
    return "".join(text)
