"""Rewrites calls of the standard library as the operators, lists and numbers that the model knows."""

import re

from ...model.claims import canonical, is_constant
from ...model.terms import NULL, Term, attr, call, lit, name, negate, node
from ...model.vocabulary import name_key, table
from ...tracing.values import fold_constants, item_of
from .vocabulary import is_among

_GETTER = re.compile(r"get([A-Z])(\w*)")
_QUANTIFIERS = {"allMatch": "every", "anyMatch": "some", "noneMatch": "some"}
_COMPARISONS = {"isAfter": ">", "isBefore": "<"}


def size_of(value: Term) -> Term:
    return Term("aspect", "size", (canonical(value),))


def message_of(error: Term) -> Term:
    return call(attr(error, "message"))


def is_fixed(term: Term) -> bool:
    """Whether the term is a literal or is named like a constant."""
    is_named = term.op in ("name", "attr") and term.label.isupper()
    return is_named or is_constant(term) or (term.op == "list" and all(map(is_fixed, term.args)))


def whole_match(pattern: Term) -> Term:
    """Return the pattern that a search must find for `matches` to hold."""
    pattern = pattern.arguments[0] if pattern.path == "Pattern.compile" and pattern.arguments else pattern
    if pattern.text is None:
        return pattern
    return Term(
        "regex",
        f"^{pattern.text.removeprefix('^').removesuffix('$')}$".removeprefix("^.*").removesuffix(".*$"),
    )


def milliseconds(amount: Term, unit: str) -> Term | None:
    """Return an amount of a unit such as `SECONDS` in milliseconds; None if that is no unit of time."""
    factor = table("java/matchers", "milliseconds").get(name_key(unit))
    return None if factor is None else amount if factor == 1 else fold_constants("*", (amount, lit(factor)))


def duration_in(arguments: tuple[Term, ...]) -> tuple[Term, tuple[Term, ...]] | None:
    """Return the first `5, SECONDS` among the arguments in milliseconds, and the other arguments."""
    for at, unit in enumerate(arguments[1:], 1):
        if unit.op != "call" and (amount := milliseconds(arguments[at - 1], unit.label)):
            return amount, (*arguments[: at - 1], *arguments[at + 1 :])
    return None


def value_of(term: Term) -> Term | None:
    """Return the value of a call that only reads or builds data; None for any other call."""
    receiver = term.receiver
    if receiver is None:
        return _unqualified(term.label, term.arguments)
    is_static = receiver.op in ("name", "attr") and receiver.label[:1].isupper()
    found = _static(receiver.label, term.label, term.arguments) if is_static else None
    if found:
        return found
    return (
        _with_arguments(receiver, term.label, term.arguments)
        if term.arguments
        else _read(receiver, term.label)
    )


def _unqualified(label: str, arguments: tuple[Term, ...]) -> Term | None:
    if is_among("holders", label):
        is_copy = len(arguments) == 1 and arguments[0].op != "lit" and label.endswith(("List", "Set", "Map"))
        return arguments[0] if is_copy else node("list")
    if (
        label == "BigDecimal"
        and len(arguments) == 1
        and re.fullmatch(r"-?\d+(?:\.\d+)?", arguments[0].text or "")
    ):
        return lit(float(arguments[0].text or 0))
    return (
        node("list", *arguments) if is_among("list_makers", label) else _static("Duration", label, arguments)
    )


def _static(owner: str, label: str, arguments: tuple[Term, ...]) -> Term | None:
    path, first = f"{owner}.{label}", arguments[0] if arguments else NULL
    if is_among("list_makers", path) or is_among("list_makers", label):
        is_wrapped = len(arguments) == 1 and first.op == "list" and owner in ("Arrays", "Stream")
        return first if is_wrapped and label != "of" else node("list", *arguments)
    if is_among("wrappers", path) and arguments:
        return first
    if path in ("Map.of", "ImmutableMap.of", "Collections.singletonMap"):
        pairs = (node("pair", *pair) for pair in zip(arguments[::2], arguments[1::2], strict=False))
        return fold_constants("dict", tuple(pairs)) if arguments else node("list")
    if owner == "Duration" and label.startswith("of") and len(arguments) == 1:
        return milliseconds(first, label[2:])
    if label == "toMillis" and arguments:
        return milliseconds(first, owner)
    if path in ("Objects.equals", "Arrays.equals", "Objects.deepEquals") and len(arguments) == 2:
        return _equality(*arguments)
    if path in ("Objects.isNull", "Objects.nonNull"):
        return node("==" if label == "isNull" else "!=", first, NULL)
    return call(name("abs"), first) if path == "Math.abs" else None


def _read(receiver: Term, label: str) -> Term | None:
    if is_among("same_value", label):
        return receiver
    if label in ("size", "length"):
        return size_of(receiver)
    if label in ("isEmpty", "isBlank", "isPresent"):
        return node("!=" if label == "isPresent" else "==", size_of(receiver), lit(0))
    if label == "getFirst":
        return item_of(receiver, lit(0))
    if label == "isDisplayed":
        return call(attr(receiver, "isVisible"))
    if getter := _GETTER.fullmatch(label):
        # A getter and a record's accessor are one, unless the model has a meaning for the shorter name.
        short = call(attr(receiver, getter[1].lower() + getter[2]))
        return short if canonical(short) == short else call(attr(receiver, label))
    return call(attr(receiver, label)) if re.match(r"(?:is|has|to|as)[A-Z]", label) else None


def _with_arguments(receiver: Term, label: str, arguments: tuple[Term, ...]) -> Term | None:
    first, *rest = arguments
    if rest:
        return None
    if label in ("equals", "contentEquals"):
        return _equality(receiver, first)
    if label == "equalsIgnoreCase":
        sides = (lit(x.text.lower()) if x.text else call(attr(x, "toLowerCase")) for x in (receiver, first))
        return _equality(*sides)
    if label in ("contains", "containsKey"):
        return node("in", first, receiver)
    if label == "containsAll":
        return node(">=", receiver, first) if first.op == "list" else None
    if label == "get":
        return item_of(receiver, first)
    if label == "matches" and first.text is not None:
        return node("in", whole_match(first), receiver)
    if label in _COMPARISONS:
        return node(_COMPARISONS[label], receiver, first)
    if label in _QUANTIFIERS:
        test = call(attr(receiver, _QUANTIFIERS[label]), first)
        return negate(test) if label == "noneMatch" else test
    is_listing = label == "collect" and first.label in ("toList", "toUnmodifiableList")
    return receiver if is_listing or label == "orElseThrow" else None


def _equality(left: Term, right: Term) -> Term:
    return node("==", right, left) if is_fixed(left) and not is_fixed(right) else node("==", left, right)
