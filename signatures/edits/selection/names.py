"""Which of a helper's top-level names an edit bears on. A test that mentions none of them is unchanged."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node, Parser

from ....sources.languages import shares_names
from ..digest import node_digest
from ..languages import front_end_of
from ..model.syntax import UnreadableError, parse, parts_of, text_of
from .members import EVERYTHING as EVERYTHING
from .members import members

WORD = re.compile(r"[\w$]+")
_RENAMING = re.compile(r"([\w$]+)(?:\s+as\s+|\s*:\s*)([\w$]+)")
_UNASKED = re.compile(r"pytest|collect_ignore|__|(?i:(?:set_?up|tear_?down)_?(?:module|function)?$)")
_UNASKED_FIXTURE = re.compile(r"autouse|\bname\s*=")
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")
_FUNCTIONS = ("arrow_function", "function_expression", "lambda")
_CALLS = ("call", "call_expression", "new_expression")
_DEFINITIONS = (
    *("function_definition", "class_definition", "function_declaration", "generator_function_declaration"),
    *("class_declaration", "abstract_class_declaration", "enum_declaration"),
    *("interface_declaration", "type_alias_declaration"),
)


class Statement(NamedTuple):
    syntax: Node
    names: frozenset[str]
    """What it defines."""
    words: frozenset[str]
    """What it may use."""
    owner: str = ""
    """The class of which it is a part."""

    @property
    def key(self) -> tuple[str, bytes | None]:
        return self.owner, self.syntax.text


def changed_names(path: str, old: str, new: str) -> set[str]:
    """Return the names that are defined differently, with those whose definitions use them."""
    try:
        had, has = _statements(path, old), _statements(path, new)
    except UnreadableError:
        return {EVERYTHING}
    texts = [Counter(each.key for each in side) for side in (had, has)]
    edited = [
        [
            ((each.owner, node_digest(each.syntax)), each)
            for each in side
            if texts[0][each.key] != texts[1][each.key]
        ]
        for side in (had, has)
    ]
    digests = [Counter(digest for digest, _ in side) for side in edited]
    names = {
        name
        for digest, each in (*edited[0], *edited[1])
        if digests[0][digest] != digests[1][digest]
        for name in each.names
    }
    kept = [[each.key for each in side if texts[0][each.key] == texts[1][each.key]] for side in (had, has)]
    if shares_names(path):
        return _with_users([*had, *has], names)
    if kept[0] != kept[1]:
        names.add(EVERYTHING)  # The order of statements can matter.
    names = _with_users([*had, *has], names)
    # A star import can bring in tests without naming them.
    tests = (each for each in (*had, *has) if b"def test" in (each.syntax.text or b""))
    return {EVERYTHING} if any(each.names & names and not _is_fixture(each) for each in tests) else names


def names_using(path: str, text: str, names: set[str]) -> set[str]:
    """Return the names, with those that a file defines by using them."""
    if EVERYTHING in names:
        return {EVERYTHING}
    try:
        return _with_users(_statements(path, text), set(names))
    except UnreadableError:
        return {EVERYTHING}


def mentions(text: str, names: set[str]) -> bool:
    """Return whether code that imports these names can be affected by them."""
    likely = (name for name in names if name in text)
    return EVERYTHING in names or any(re.search(rf"{re.escape(n)}(?![\w$])", text) for n in likely)


def _is_fixture(statement: Statement) -> bool:
    return statement.syntax.type == "decorated_definition" and bool(
        re.match(r"@[\w.]*fixture\b", text_of(statement.syntax))
    )


def _with_users(statements: list[Statement], names: set[str]) -> set[str]:
    while more := {n for each in statements if not names.isdisjoint(each.words) for n in each.names} - names:
        names |= more
    return names


@lru_cache(maxsize=64)
def tree_of(path: str, text: str) -> Node:
    """Return a file's syntax tree. Raises UnreadableError if it has none."""
    front_end = front_end_of(path)
    if front_end is None:
        raise UnreadableError("is in no judged language")
    return parse(Parser(front_end.grammar(path)), text, front_end.tolerates_errors)


def read_statement(path: str, syntax: Node) -> list[Statement]:
    """Return what a statement defines and uses. An import that renames counts as several."""
    source = text_of(syntax)
    if syntax.type in _IMPORTS or _is_required(source):
        renamed = [Statement(syntax, frozenset([b]), frozenset([a])) for a, b in _RENAMING.findall(source)]
        return [*renamed, Statement(syntax, frozenset(_imported(source, path)), frozenset())]
    declared = syntax.child_by_field_name("declaration") or syntax
    if declared.type == "class_declaration" and _defined(syntax) != [EVERYTHING]:
        return list(_parts_of_class(declared))
    names = (EVERYTHING if path.endswith(".py") and _UNASKED.match(n) else n for n in _defined(syntax))
    return [Statement(syntax, frozenset(names), frozenset(WORD.findall(source)))]


@lru_cache(maxsize=256)
def _statements(path: str, text: str) -> list[Statement]:
    if shares_names(path):
        return [
            Statement(syntax, frozenset(names), frozenset(WORD.findall(text_of(syntax))), owner)
            for nodes, names, owner in members(tree_of(path, text))
            for syntax in nodes
        ]
    return [each for syntax in parts_of(tree_of(path, text)) for each in read_statement(path, syntax)]


def _parts_of_class(syntax: Node) -> Iterator[Statement]:
    """Yield each plain method under its own name, and the rest under that of the class.

    Most tests name a page object, and few of them call the method that changed.
    """
    owner, body = text_of(syntax.child_by_field_name("name")), syntax.child_by_field_name("body")
    for part in (*(each for each in parts_of(syntax) if each != body), *parts_of(body)):
        name = (
            text_of(part.child_by_field_name("name")).lstrip("#") if part.type == "method_definition" else ""
        )
        name = name if WORD.fullmatch(name) and name != "constructor" else owner
        yield Statement(part, frozenset([name]), frozenset(WORD.findall(text_of(part))), owner)


def _is_required(source: str) -> bool:
    return bool(re.fullmatch(r"(?:const|let|var)\b[^=]+=\s*require\([^()]+\);?", source))


def _imported(source: str, path: str) -> set[str]:
    bound = re.sub(r"""^from \S+|(['"]).*\1|#.*|//.*""", "", source)
    names = set(WORD.findall(bound)) - {"import", "from", "as", "type", "const", "let", "var", "require"}
    return {EVERYTHING} if not names or ("*" in bound and path.endswith(".py")) else names


def _defined(syntax: Node) -> Iterable[str]:
    """Return the names that a statement defines; EVERYTHING if it may do more than that."""
    field, parts = syntax.child_by_field_name, parts_of(syntax)
    if syntax.type in _DEFINITIONS:
        return [text_of(field("name"))]
    if syntax.type == "decorated_definition" and not any(
        _UNASKED_FIXTURE.search(text_of(decorator)) for decorator in parts[:-1]
    ):
        return _defined(parts[-1])
    if syntax.type == "export_statement" and all(child.type != "default" for child in syntax.children):
        return _defined(inner) if (inner := field("declaration")) else [EVERYTHING]
    if syntax.type in ("lexical_declaration", "variable_declaration", "expression_statement"):
        return [name for part in parts for name in _defined(part)]
    if syntax.type in ("variable_declarator", "assignment"):
        target = field("name") or field("left")
        if target and target.type == "identifier" and not _runs_code(syntax):
            return [text_of(target)]
    return [] if syntax.type == "string" and "use " not in text_of(syntax)[:5] else [EVERYTHING]


def _runs_code(syntax: Node) -> bool:
    pending = [syntax]
    while pending:
        if (node := pending.pop()).type in _CALLS:
            return True
        pending += () if node.type in _FUNCTIONS else node.named_children
    return False
