"""What each function, field and class of a file defines, in languages that share names without imports."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from ..model.syntax import parts_of, text_of

EVERYTHING = "*"
"""Stands for code that runs without being asked for by name."""

_CONTAINERS = (
    *("class_declaration", "interface_declaration", "record_declaration", "struct_declaration"),
    *("namespace_declaration", "class", "module", "singleton_class", "mod_item", "impl_item", "trait_item"),
)
_LISTS = (
    *("const_declaration", "var_declaration", "var_spec_list", "type_declaration"),
    *("file_scoped_namespace_declaration", "preproc_if", "preproc_else"),
)
_VARIABLES = ("field_declaration", "variable_declaration", "constant_declaration")
# An import holds for its own file, and a new use of it changes the code too.
_IMPORT = re.compile(r"(?:package|import|using|(?:pub )?use|extern|require\w*|namespace)\b")
_MARKED = re.compile(r"\s*(?:@(?!Override|Suppress)|\[)")
_RUN_BY_CLASS = re.compile(
    r"(?i)(?:before_|after_)?(?:set_?up|tear_?down)(?:test|suite|subtest)?$|(?:before|after)test$"
    r"|initialize(?:async)?$|dispose(?:async)?$|included$|drop$|test_"
)
_RUN_BY_PACKAGE = ("init", "TestMain")
_GROUP = re.compile(r"(?:_ = )?(?:\w+\.)?[xfXFP]?(?i:describe\w*|context|feature|when)\b")
_TITLED = re.compile(r"""[\w.:]+[ (]\s*(?::(\w+)|(['"])(.+?)\2)""")
_HOOK = re.compile(r"(?i)\b(?:before|after|around|setup|teardown|include|extend|prepend|skip|filter_run)")


def members(block: Node | None, owner: str = "") -> Iterator[tuple[list[Node], list[str], str]]:
    """Yield each part of a block with its attributes, the names that lead other code to it, and its class."""
    marks: list[Node] = []
    title = block.child_by_field_name("name") if block else None
    for syntax in (each for each in parts_of(block) if each != title):
        field = syntax.child_by_field_name
        if syntax.type == "attribute_item":  # It stands before its item, and not within it.
            marks.append(syntax)
            continue
        if syntax.type in _LISTS:
            yield from members(syntax, owner)
        elif syntax.type in _CONTAINERS and (body := field("body")):
            own = _last_word(text_of(field("name") or field("type")).partition("<")[0]) or owner
            heading = (each for each in (*marks, *parts_of(syntax)) if each != body)
            yield from (([each], [own], own) for each in heading)
            yield from members(body, own)
        else:
            receiver = field("receiver") if field("name") else None
            own = _last_word(text_of(receiver).partition("[")[0]) or owner
            yield [*marks, syntax], _names(syntax, own), own
        marks = []


def is_import(source: str) -> bool:
    return _IMPORT.match(source) is not None


def containers_of(syntax: Node) -> Iterator[str]:
    """Yield the names of the classes and modules around a node."""
    around = syntax.parent
    while around is not None:
        if around.type in _CONTAINERS and around.child_by_field_name("name"):
            yield _last_word(text_of(around.child_by_field_name("name")))
        around = around.parent


def _names(syntax: Node, owner: str) -> list[str]:
    source, field = text_of(syntax), syntax.child_by_field_name
    if syntax.type == "inner_attribute_item":  # It holds for all that lies beside it.
        return [owner or EVERYTHING]
    if is_import(source) or _GROUP.match(source):
        return []
    if syntax.type in _VARIABLES:
        return [name for part in parts_of(syntax) for name in _declared(part)]
    name = text_of(field("name") or field("left"))
    if name in _RUN_BY_PACKAGE and not owner:
        return [EVERYTHING]
    if name and name != "_":
        is_run_by_class = owner and (_MARKED.match(source) or _RUN_BY_CLASS.match(name))
        return [name, owner] if is_run_by_class else [_last_word(name)]
    # Shared examples and custom matchers are asked for by their titles.
    if not owner and (titled := _TITLED.match(source)):
        return [titled[1] or max(re.findall(r"\w+", titled[3]), key=len, default=EVERYTHING)]
    return [owner or EVERYTHING] if owner or _HOOK.search(source) else []


def _declared(syntax: Node) -> list[str]:
    if syntax.type == "variable_declarator":
        return [text_of(syntax.child_by_field_name("name"))]
    return _names(syntax, "") if syntax.type in _VARIABLES else []


def _last_word(text: str) -> str:
    return next(reversed(re.findall(r"\w+", text)), "")
