"""A digest of a file's code that is blind to how the code is laid out."""

import re
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2s

from tree_sitter import Node, Parser

from ...sources.roles import without_product
from .languages import front_end_of
from .model.syntax import UnreadableError, parse, text_of

# The tree's shape already says what these say.
_PUNCTUATION = frozenset({";", ",", "(", ")", "empty_statement"})
_INTERPOLATIONS = ("template_substitution", "interpolation")


@lru_cache(maxsize=4096)
def code_digest(source: str, filename: str) -> str:
    """Return a digest that ignores comments, white space, quotes, semicolons and trailing commas.

    Of a file that does not parse, or is in another language, it is a digest of the text. Product
    code that shares a file with tests is left out.
    """
    content = source = without_product(filename, source)
    if front_end := front_end_of(filename):
        try:
            root = parse(Parser(front_end.grammar(filename)), source)
            content = "\0".join(_tokens(root))
        except UnreadableError:
            pass
    return blake2s(content.encode(errors="replace"), digest_size=12).hexdigest()


def node_digest(syntax: Node) -> tuple[str, ...]:
    """Return what a part of a file has in common with all the other ways to lay it out."""
    return tuple(_tokens(syntax))


def _tokens(root: Node) -> Iterator[str]:
    pending: list[Node | str] = [root]
    while pending:
        syntax = pending.pop()
        if isinstance(syntax, str):
            yield syntax
        elif syntax.is_extra or syntax.type in _PUNCTUATION:
            continue
        elif syntax.type in ("string", "template_string") and syntax.is_named:
            yield _string(syntax)
        elif syntax.type == "jsx_text":
            yield from text_of(syntax).split()
        elif not syntax.child_count:
            yield text_of(syntax) if syntax is not root or root.parent else ""
        elif syntax.type == "parenthesized_expression":
            pending += reversed(syntax.children)
        else:
            pending += [")", *reversed(syntax.children), f"({syntax.type}"]


def _string(syntax: Node) -> str:
    opening, *parts, _ = syntax.children
    pieces = (
        " ".join(_tokens(part))
        if part.type in _INTERPOLATIONS
        else re.sub(r"\\(['\"`])", r"\1", text_of(part))
        for part in parts
    )
    return text_of(opening).strip("'\"`").lower() + '"' + "".join(pieces)
