"""The arguments of macros and attributes, which the grammar leaves as flat trees of tokens."""

from collections.abc import Sequence

from tree_sitter import Language, Node, Parser

from ...model.syntax import parse, text_of
from ..lowering import load_grammar

Tokens = Sequence[Node]


def grammar_of(file: str) -> Language:
    return load_grammar("tree_sitter_rust")


def parsed(source: str) -> Node:
    return parse(Parser(grammar_of("")), source, tolerant=True)


def inside(tree: Node | None) -> list[Node]:
    """Return the tokens between a pair of brackets."""
    return [token for token in tree.children[1:-1] if not token.is_extra] if tree else []


def split(tokens: Tokens, separator: str = ",") -> list[list[Node]]:
    """Split at a separator, but not within `::<A, B>` or a closure's `|a, b|`. Empty pieces are dropped."""
    pieces: list[list[Node]] = [[]]
    angles, in_parameters = 0, False
    for token in tokens:
        piece, kind = pieces[-1], token.type
        last = text_of(piece[-1]) if piece and not piece[-1].child_count else ""
        if kind == separator and not angles and not in_parameters:
            pieces.append([])
            continue
        if kind == "<" and (angles or last == "::"):
            angles += 1
        elif kind in (">", ">>"):
            angles = max(angles - len(kind), 0)
        elif kind == "|" and (in_parameters or not piece or last == "move"):
            in_parameters = not in_parameters
        piece.append(token)
    return [piece for piece in pieces if piece]


def source_of(tokens: Tokens) -> str:
    """Return the text from the first of some sibling tokens to the last."""
    if not tokens or (tree := tokens[0].parent) is None:
        return ""
    start, end = tokens[0].start_byte - tree.start_byte, tokens[-1].end_byte - tree.start_byte
    return (tree.text or b"")[start:end].decode(errors="replace")
