"""Gives the methods of Ruby's values the forms that the model knows."""

import re
from collections.abc import Sequence
from functools import cache

from ...model.terms import NULL, Term, attr, call, lit, mapping, name, negate, node
from ...model.vocabulary import table
from ...tracing.values import is_literal_list, item_of, member_of, rows_of
from .lowering import RAISED
from .responses import has_status, is_status

_MAX_RANGE = 20
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_COMPARED_WITH_ZERO = {"zero?": "==", "positive?": ">", "negative?": "<"}
_OPERATORS = {"eql?": "==", "equal?": "==", "in?": "in"} | dict.fromkeys(
    ("is_a?", "kind_of?", "instance_of?"), "instanceof"
)


@cache
def words(group: str) -> frozenset[str]:
    """Return a group of names in matchers.toml."""
    return frozenset(table("ruby/matchers", "groups")[group.replace("_", "")].split())


def send(receiver: Term, method: str, *arguments: Term) -> Term:
    """Return the term for a method call."""
    known = idiom(receiver, method, arguments)
    return known or (call(attr(receiver, method), *arguments) if arguments else attr(receiver, method))


def idiom(receiver: Term, method: str, arguments: Sequence[Term]) -> Term | None:
    """Return the model's form of a call that only reads; None if it has none."""
    if not arguments:
        return _read(receiver, method)
    first = arguments[0]
    if method in _OPERATORS:
        return node(_OPERATORS[method], receiver, first)
    if method in ("match?", "match", "=~", "!~"):
        text, pattern = (first, receiver) if receiver.op == "regex" else (receiver, first)
        found = call(attr(text, "includes"), pattern)
        return negate(found) if method == "!~" else found
    if method == "respond_to?" and first.text:
        return node("!=", send(receiver, first.text), NULL)
    if (receiver.path, method, first.label) == ("JSON", "parse", "body"):
        return first
    if method == "between?" and len(arguments) == 2:
        return node("and", node(">=", receiver, first), node("<=", receiver, arguments[1]))
    if method in ("include?", "cover?") and receiver.op == "..":
        return send(first, "between?", *receiver.args)
    if method in ("exclude?", "none?"):
        return negate(send(receiver, "include?" if method == "exclude?" else "any?", *arguments))
    if method == "dig" or (method == "fetch" and len(arguments) == 1):
        for key in arguments:
            receiver = item_of(receiver, key)
        return receiver
    if method in ("send", "public_send") and first.text:
        return send(receiver, first.text, *arguments[1:])
    if method == "merge" and receiver.entries and first.entries:
        return mapping(receiver.entries | first.entries)
    if receiver.path == "Regexp" and first.text is not None:
        return lit(re.escape(first.text)) if method in ("escape", "quote") else Term("regex", first.text)
    return _renamed(receiver, method, arguments)


def _renamed(receiver: Term, method: str, arguments: Sequence[Term]) -> Term | None:
    known = table("ruby/matchers", "methods").get(method.replace("_", ""))
    return call(attr(receiver, known), *arguments) if known else None


def _read(receiver: Term, method: str) -> Term | None:
    if method in words("same_value") or (receiver, method) == (RAISED, "message"):
        return receiver
    if receiver.number is not None and (unit := _SECONDS.get(method.removesuffix("s"))):
        return lit(receiver.number * unit)
    if method in _COMPARED_WITH_ZERO:
        return node(_COMPARED_WITH_ZERO[method], receiver, lit(0))
    if method.endswith("?") and receiver.label.endswith("response") and is_status(method[:-1]):
        return has_status(receiver, lit(method[:-1]))
    match method:
        case "parsed_body":
            return attr(receiver, "body")
        case "exist?" | "exists?":
            return send(receiver, "any?")
        case "size" | "length" | "count":
            return member_of(receiver, "length")
        case "empty?" | "none?" | "any?" | "one?":
            return node(
                ">" if method == "any?" else "==", attr(receiver, "length"), lit(int(method == "one?"))
            )
        case "nil?":
            return node("==", receiver, NULL)
        case "present?" | "blank?":
            present = call(name("bool"), receiver)
            return present if method == "present?" else negate(present)
        case "invalid?":
            return negate(attr(receiver, "valid?"))
        case "first":
            return item_of(receiver, lit(0))
        case "abs":
            return call(name("abs"), receiver)
        case "class":
            return call(name("type"), receiver)
        case "keys" | "values" if receiver.entries:
            return node(
                "list", *(pair.args[method == "values"] for pair in receiver.args if pair.op == "pair")
            )
        case "each" | "each_with_index" | "with_index" if is_literal_list(receiver):
            return receiver if method == "each" else elements(receiver, "each_with_index")
    return _renamed(receiver, method, ())


def elements(receiver: Term, iterator: str) -> Term:
    """Return what an iterator hands to its block: a list, where the source tells."""
    if iterator == "times":
        return call(name("range"), receiver)
    if iterator in ("each_key", "each_value"):
        return send(receiver, f"{iterator.removeprefix('each_')}s")
    if receiver.op == "dict" and receiver.args and all(pair.op == "pair" for pair in receiver.args):
        receiver = node("list", *(node("list", *pair.args) for pair in receiver.args))
    elif receiver.op in ("..", "..."):
        low, high = (end.value for end in receiver.args)
        if isinstance(low, int) and isinstance(high, int) and 0 < high - low <= _MAX_RANGE:
            receiver = node("list", *map(lit, range(low, high + (receiver.op == ".."))))
    if iterator == "each_with_index" and (rows := rows_of(receiver)):
        return node("list", *(node("list", row, lit(index)) for index, row in enumerate(rows)))
    return receiver


def split_options(arguments: Sequence[Term]) -> tuple[list[Term], dict[str, Term]]:
    """Return the arguments before a closing hash, without any block, and that hash's entries."""
    given = [argument for argument in arguments if argument.op != "func"]
    return (given[:-1], given[-1].entries) if given and given[-1].op == "dict" else (given, {})
