"""The values of C# literals, and the names of types."""

import re
from collections.abc import Callable
from textwrap import dedent

from tree_sitter import Node

from ...model.syntax import parts_of, text_of, unescape
from ...model.terms import NULL, Term, lit, name, node
from ..lowering import number

_ESCAPE = re.compile(r"\\(?:u\w{4}|U\w{8}|x[0-9a-fA-F]{1,4}|.)")
_QUALIFIER = re.compile(r"\w+(?:\.|::)|[\s?]")


def literal(syntax: Node) -> Term | None:
    """Return the value of a literal that holds no expression."""
    kind, text = syntax.type, text_of(syntax)
    if kind == "null_literal":
        return NULL
    if kind == "boolean_literal":
        return lit(text == "true")
    if kind in ("integer_literal", "real_literal"):
        digits = text.replace("_", "").lower()
        return number(digits.rstrip("ul" if digits.startswith("0x") else "ulfdm"))
    text = text.removesuffix("u8")
    if kind in ("string_literal", "character_literal"):
        return lit(_unescaped(text[1:-1]))
    if kind == "verbatim_string_literal":
        return lit(text[2:-1].replace('""', '"'))
    if kind == "raw_string_literal":
        return lit(_without_margin(text.strip('"')))
    return None


def interpolated(syntax: Node, lower: Callable[[Node], Term]) -> Term:
    """Return the template of an interpolated string."""
    text, holes = "", list[Term]()
    opening = text_of(syntax)[:8].lstrip("$")
    for part in parts_of(syntax):
        if part.type == "interpolation":
            inner = [each for each in parts_of(part) if not each.type.startswith("interpolation_")]
            holes.append(lower(inner[0]) if inner else NULL)
            text += "\0"
        elif not part.type.startswith("interpolation_"):
            text += text_of(part).replace("\0", "")
    if opening.startswith('"""'):
        pieces = _without_margin(text).split("\0")
    else:
        pieces = text.replace("{{", "{").replace("}}", "}").split("\0")
        pieces = [each.replace('""', '"') if opening[:1] == "@" else _unescaped(each) for each in pieces]
    parts = [part for pair in zip(map(lit, pieces), [*holes, lit("")], strict=True) for part in pair]
    return node("template", *(part for part in parts if part != lit("")))


def type_name(syntax: Node | None) -> str:
    """Return a type's name without its namespace and its type arguments."""
    return str(type_term(syntax).value).partition("<")[0]


def type_term(syntax: Node | None) -> Term:
    """Return a type as a name, the same however it is qualified."""
    return name(_QUALIFIER.sub("", text_of(syntax)))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: unescape(found[0]), text)


def _without_margin(text: str) -> str:
    return dedent(text).strip("\n") if "\n" in text else text
