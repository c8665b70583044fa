"""Reads the build constraint of a file, from its `//go:build` line and from its name."""

import re
from functools import reduce
from itertools import takewhile

from tree_sitter import Node

from ...model.syntax import Site, site_of, text_of
from ...model.terms import FALSE, TRUE, Term, name, negate, node
from ...model.vocabulary import table
from ...tracing.guards import fold_condition

CONSTRAINT = name("build constraint")


def constraint_of(file: str, root: Node) -> tuple[Term, Site]:
    """Return the condition on which `go test` builds the file, and the line that sets it."""
    words = file.rpartition("/")[2].removesuffix(".go").removesuffix("_test").split("_")[1:]
    conditions = [name(word) for word in takewhile(_is_platform, words[:-3:-1])]
    site = Site(file, 1, file)
    comments = list(takewhile(lambda part: part.type == "comment", root.children))
    for comment in comments:
        if text_of(comment).startswith("//go:build "):
            tokens = re.findall(r"[\w.]+|&&|\|\||[!()]", text_of(comment).removeprefix("//go:build"))
            conditions.append(_expression(tokens[::-1]))
            site = site_of(file, comment)
    return fold_condition(reduce(lambda left, right: node("and", left, right), conditions, TRUE)), site


def _is_platform(tag: str) -> bool:
    return tag in table("go/matchers", "build")["platforms"].split()


def _expression(tokens: list[str], operator: str = "||") -> Term:
    """Take an expression from the end of the reversed tokens."""

    def operand() -> Term:
        return _expression(tokens, "&&") if operator == "||" else _operand(tokens)

    term = operand()
    while tokens[-1:] == [operator]:
        tokens.pop()
        term = node("or" if operator == "||" else "and", term, operand())
    return term


def _operand(tokens: list[str]) -> Term:
    token = tokens.pop() if tokens else "ignore"
    if token == "(":
        inner = _expression(tokens)
        del tokens[-1:]
        return inner
    if token == "!":
        inner = _operand(tokens)
        is_usual = _is_platform(inner.label) or inner.label in table("go/matchers", "build")["modes"].split()
        # A project's own tag is unset in a default run, so `!integration` leaves nothing out.
        return TRUE if inner.op == "name" and not is_usual else negate(inner)
    return FALSE if token == "ignore" else TRUE if token.startswith("go1.") else name(token)
