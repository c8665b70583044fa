"""Expands the `macro_rules!` macros that test code defines, since they may declare tests or hold checks."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from ...model.syntax import parts_of, text_of
from .tokens import Tokens, inside, source_of

_ONE_TOKEN = ("tt", "ident", "block")
_TREES = ("token_tree", "token_tree_pattern")
_FRAGMENT_ENDS = (",", ";", "=>")

_Bindings = dict[str, "str | list[_Bindings]"]
"""By metavariable: its text or, within a repetition, the bindings of each round."""


@dataclass(frozen=True, slots=True)
class _Repetition:
    body: list[Node]
    separator: str

    @staticmethod
    def of(syntax: Node) -> "_Repetition":
        close = max((at for at, token in enumerate(syntax.children) if token.type == ")"), default=0)
        # The grammar gives the separator no node.
        after = (syntax.text or b"")[syntax.children[close].end_byte - syntax.start_byte : -1]
        body = [token for token in syntax.children[2:close] if not token.is_extra]
        return _Repetition(body, after.decode(errors="replace").strip())


def expand(definition: Node, arguments: Node) -> str | None:
    """Return the text that the first fitting rule makes of the arguments; None if no rule fits."""
    tokens = inside(arguments)
    for rule in parts_of(definition)[1:]:
        bindings: _Bindings = {}
        if _match(inside(rule.child_by_field_name("left")), tokens, 0, bindings) == len(tokens):
            return _transcribe(inside(rule.child_by_field_name("right")), bindings)
    return None


def _match(pattern: Tokens, tokens: Tokens, at: int, bindings: _Bindings) -> int | None:
    """Return the position after the tokens that the pattern takes; None if it does not fit."""
    for index, part in enumerate(pattern):
        if part.type == "token_repetition_pattern":
            at = _match_rounds(_Repetition.of(part), tokens, at, bindings)
        elif part.type == "token_binding_pattern":
            kind = text_of(part.child_by_field_name("type"))
            end = _fragment_end(kind, tokens, at, pattern[index + 1 : index + 2])
            if end == at and kind != "vis":
                return None
            text = source_of(tokens[at:end])
            is_compound = kind == "expr" and end > at + 1
            bindings[text_of(part.child_by_field_name("name"))] = f"({text})" if is_compound else text
            at = end
        elif at < len(tokens) and _is_same(part, tokens[at], bindings):
            at += 1
        else:
            return None
    return at


def _is_same(part: Node, token: Node, bindings: _Bindings) -> bool:
    if part.type not in _TREES or token.type not in _TREES:
        return part.text == token.text
    inner = inside(token)
    return part.children[0].type == token.children[0].type and (
        _match(inside(part), inner, 0, bindings) == len(inner)
    )


def _match_rounds(repetition: _Repetition, tokens: Tokens, at: int, bindings: _Bindings) -> int:
    rounds: list[_Bindings] = []
    start = at
    while start < len(tokens):
        own: _Bindings = {}
        end = _match(repetition.body, tokens, start, own)
        if end is None or end == start:
            break
        rounds.append(own)
        start = at = end
        if repetition.separator:
            if at == len(tokens) or text_of(tokens[at]) != repetition.separator:
                break
            start += 1
    bindings.update(dict.fromkeys(_variables(repetition.body), rounds))
    return at


def _fragment_end(kind: str, tokens: Tokens, at: int, following: Tokens) -> int:
    if at == len(tokens) or (kind == "ident" and not text_of(tokens[at]).isidentifier()):
        return at
    if kind == "vis":
        return at + (tokens[at].type == "pub")
    if kind in _ONE_TOKEN:
        return at + 1
    ends = (*_FRAGMENT_ENDS, *(text_of(token) for token in following))
    in_parameters = False
    for end in range(at, len(tokens)):
        token = tokens[end]
        if token.type == "|" and (in_parameters or end == at):
            in_parameters = not in_parameters
        elif kind == "item" and (token.type == ";" or text_of(token).startswith("{")):
            return end + 1
        elif not in_parameters and kind != "item" and text_of(token) in ends:
            return end
    return len(tokens)


def _variables(tokens: Tokens) -> Iterator[str]:
    for token in tokens:
        if token.type == "metavariable":
            yield text_of(token)
        yield from _variables(token.children)


def _transcribe(template: Tokens, bindings: _Bindings) -> str:
    pieces = []
    for token in template:
        if token.type == "metavariable":
            value = bindings.get(text_of(token))
            pieces.append(value if isinstance(value, str) else text_of(token).lstrip("$"))
        elif token.type == "token_repetition":
            repetition = _Repetition.of(token)
            repeated = (bindings.get(variable) for variable in _variables(repetition.body))
            rounds = next((each for each in repeated if isinstance(each, list)), [])
            texts = (_transcribe(repetition.body, bindings | own) for own in rounds)
            pieces.append(f" {repetition.separator} ".join(texts))
        elif token.type == "token_tree":
            opening, closing = text_of(token.children[0]), text_of(token.children[-1])
            pieces.append(opening + _transcribe(inside(token), bindings) + closing)
        else:
            pieces.append(text_of(token))
    return " ".join(pieces)
