"""Rewrites calls of the standard library as the operators, lists and numbers that the model knows."""

import re

from ...model.claims import canonical, is_constant
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, name, negate, node
from ...model.vocabulary import name_key, table
from ...tracing.values import fold_constants, item_of
from .vocabulary import is_among

DECLARED_TYPES = ("Optional", "String")
"""The types that change what `contains` means. A value that is known to have one has its name as `ref`."""

_GETTER = re.compile(r"get([A-Z]\w*)")
_CAPITALS = re.compile(r"(?<=[A-Z])[A-Z]+(?![a-z])")
_CONSTANTS = {
    "TRUE": TRUE,
    "FALSE": FALSE,
    **dict.fromkeys(("EMPTY_LIST", "EMPTY_SET", "EMPTY_MAP"), node("list")),
}
_EMPTINESS = re.compile(r"is(?:Not|NullOr)?(?:Empty|Blank)")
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


def constant(term: Term) -> Term:
    """Return a constant of a class that is not at hand as a static import would name it."""
    if term.op != "attr" or not term.label.isupper() or not term.args[0].label[:1].isupper():
        return term
    owner = term.args[0].label
    if owner in ("Boolean", "Collections"):
        return _CONSTANTS.get(term.label, term)
    return term if owner.isupper() or is_among("class_constants", term.label) else name(term.label)


def typed(value: Term, kind: str) -> Term:
    """Mark a value as having one of `DECLARED_TYPES`."""
    return Term(value.op, value.value, value.args, value.ref or kind)


def read(receiver: Term, label: str) -> Term:
    """Return the value of a method without parameters."""
    return _read(receiver, label) or call(attr(receiver, label))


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
    if is_among("wrappers", f"{label}.valueOf") and len(arguments) == 1 and arguments[0].text is None:
        return arguments[0]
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
    if owner in DECLARED_TYPES and label == "declared":
        return typed(first, owner)
    if path == "String.format":
        return _formatted(first, arguments[1:])
    if path == "Pattern.matches" and len(arguments) == 2:
        return _with_arguments(arguments[1], label, (first,))
    if owner.endswith(("Utils", "Strings")) and len(arguments) == 1 and _EMPTINESS.fullmatch(label):
        return node("!=" if "Not" in label else "==", size_of(first), lit(0))
    if path in ("Map.of", "ImmutableMap.of", "Collections.singletonMap"):
        pairs = (node("pair", *pair) for pair in zip(arguments[::2], arguments[1::2], strict=False))
        return fold_constants("dict", tuple(pairs)) if arguments else node("list")
    if owner == "Duration" and label.startswith("of") and len(arguments) == 1:
        return milliseconds(first, label[2:])
    if label == "toMillis" and arguments:
        return milliseconds(first, owner)
    if path in ("Objects.equals", "Arrays.equals", "Objects.deepEquals") and len(arguments) == 2:
        return _equality(*arguments)
    if owner == "Files" and label in ("exists", "isDirectory") and arguments:
        return read(first, label)
    if label == "isInstance" and arguments:
        return node("instanceof", first, name(owner))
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
        member = _CAPITALS.sub(lambda run: run[0].lower(), getter[1])
        short = call(attr(receiver, member[0].lower() + member[1:]))
        return short if canonical(short) == short else call(attr(receiver, label))
    return call(attr(receiver, label)) if re.match(r"(?:is|has|to|as)[A-Z]|exists$", label) else None


def _with_arguments(receiver: Term, label: str, arguments: tuple[Term, ...]) -> Term | None:
    first, *rest = arguments
    if label == "formatted":
        return _formatted(receiver, arguments)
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
    if label == "orElse" and first == NULL:
        return receiver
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


def _formatted(pattern: Term, values: tuple[Term, ...]) -> Term | None:
    pieces = list(map(lit, re.split("%[sd]", pattern.text or "")))
    if not values or len(pieces) != len(values) + 1:
        return None
    parts = [part for pair in zip(pieces, values, strict=False) for part in pair] + pieces[-1:]
    return fold_constants("template", tuple(part for part in parts if part != lit("")))


def _equality(left: Term, right: Term) -> Term:
    return node("==", right, left) if is_fixed(left) and not is_fixed(right) else node("==", left, right)
