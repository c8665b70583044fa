"""Rewrites calls of the .NET class library to the forms that the model knows."""

import re
from dataclasses import dataclass

from ...model.terms import NULL, TRUE, Term, attr, call, lit, name, negate, node, split_words
from ...model.vocabulary import name_key, table
from .expressions import TYPE_ARGUMENTS

SAME_OBJECT = object()
"""The `ref` of a comparison of references."""
DURATION = object()
"""The `ref` of a number of milliseconds that was written as a `TimeSpan`."""
RAISED = name("raised")

_SAME_VALUE = {"ToList", "ToArray", "AsEnumerable", "AsSpan", "AsTask", "AsReadOnly", "Cast"}
_SAME_VALUE |= {"GetValueOrDefault", "ToImmutableArray", "ToImmutableList"}
_JSON_VALUE = re.compile(r"Get(?:String|Boolean|Int32|Int64|Double|Decimal)|As(?:Array|Object)")
_FIRST = ("First", "FirstOrDefault", "Single", "SingleOrDefault")
_RENAMED = {"Where": "filter", "Select": "map", "Any": "any", "All": "all", "ToString": "toString"}
_RENAMED |= {"Exists": "any", "TrueForAll": "all", "IndexOf": "indexOf"}
_RENAMED |= dict.fromkeys(("ToLower", "ToLowerInvariant"), "lower")
_RENAMED |= dict.fromkeys(("ToUpper", "ToUpperInvariant"), "upper")
_RENAMED |= dict.fromkeys(("Contains", "ContainsKey"), "includes")
_COMPARISONS = ("StringComparison.", "StringComparer.", "CultureInfo.", "Case.", "RegexOptions.")


@dataclass(frozen=True, slots=True)
class Arguments:
    """A call's arguments, sorted by what they are for."""

    values: tuple[Term, ...]
    named: dict[str, Term]
    types: tuple[Term, ...]
    ignores_case: bool
    compares_texts: bool


def arguments_of(term: Term) -> Arguments:
    """Return a call's arguments, without cancellation tokens, cultures and kinds of string comparison."""
    values = list(term.arguments)
    named = values.pop().entries if values and values[-1].ref == "named" else {}
    types = named.pop(TYPE_ARGUMENTS, NULL).args
    ways = [each for each in (*values, *named.values()) if _is_comparison(each)]
    ignores_case = any("IgnoreCase" in way.label or way.label == "Insensitive" for way in ways)
    return Arguments(
        tuple(each for each in values if each not in ways and not _is_token(each)),
        {key: each for key, each in named.items() if each not in ways and not _is_token(each)},
        types,
        ignores_case or named.get("ignoreCase") == TRUE,
        any(way.args[0].label in ("StringComparison", "Case") for way in ways),
    )


def size_of(collection: Term) -> Term:
    return attr(collection, "length")


def pattern_of(text: Term, ignores_case: bool = False) -> Term:
    """Return a regular expression that is given as text."""
    return text if text.text is None else Term("regex", text.text, (lit("i"),) if ignores_case else ())


def fields_of(value: Term) -> Term:
    """Return `new T { A = 1 }` as its fields alone, so that it does not matter whether T is written."""
    if value.op in ("list", "dict", "pair"):
        return node(value.op, *map(fields_of, value.args))
    is_object = value.op == "call" and value.args[0].op == "name" and len(value.arguments) == 1
    if is_object and value.arguments[0].op == "dict" and value.arguments[0].ref != "named":
        return fields_of(value.arguments[0])
    return value


def library_value(term: Term) -> Term | None:
    """Return the value of a call that only reads or converts; None for any other. Lambdas are summaries."""
    given = arguments_of(term)
    label, receiver, values = term.label, term.receiver, given.values
    if (duration := _duration(label, receiver, values)) is not None:
        return duration
    if label == "ReferenceEquals" and len(values) == 2:
        return Term("==", None, (values[1], values[0]), SAME_OBJECT)
    if receiver is None:
        return pattern_of(values[0], given.ignores_case) if label == "Regex" and values else None
    if receiver.op == "name" and receiver.label in (
        "string",
        "String",
        "Regex",
        "Array",
        "Enumerable",
        "Math",
    ):
        return _static(label, given)
    if label in _SAME_VALUE and not values:
        return receiver
    is_filter = len(values) == 1 and values[0].op == "func"
    if label in (*_FIRST, "Last", "LastOrDefault", "Count", "LongCount") and (is_filter or not values):
        chosen = call(attr(receiver, "filter"), *values) if values else receiver
        return (
            size_of(chosen) if "Count" in label else node("index", chosen, lit(0 if label in _FIRST else -1))
        )
    if _JSON_VALUE.fullmatch(label) and not values:
        return receiver
    if label in ("ElementAt", "GetProperty") and len(values) == 1:
        return node("index", receiver, values[0])
    if label == "Any" and not values:
        return node(">", size_of(receiver), lit(0))
    if label in ("Equals", "SequenceEqual") and len(values) == 1:
        return _equality(receiver, values[0], given.ignores_case)
    if label == "IsMatch" and receiver.op == "regex":
        return call(attr(receiver, "test"), *values)
    if label in ("Contains", "StartsWith", "EndsWith") and len(values) == 1 and given.ignores_case:
        values = (*values, Term("dict", None, (node("pair", lit("ignoreCase"), TRUE),), "named"))
    is_known = label in _RENAMED and (is_filter or label not in ("Exists", "All", "Any", "Select", "Where"))
    if is_known or label in ("StartsWith", "EndsWith"):
        return call(attr(receiver, _RENAMED.get(label, label)), *values)
    return None


def _static(label: str, given: Arguments) -> Term | None:
    values = given.values
    match label, len(values):
        case "Empty", 0:
            return node("list")
        case "IsNullOrEmpty" | "IsNullOrWhiteSpace", 1:
            return negate(values[0])
        case "Abs", 1:
            return call(name("abs"), *values)
        case "Equals", 2:
            return _equality(values[0], values[1], given.ignores_case)
        case "IsMatch", 2:
            return call(attr(pattern_of(values[1], given.ignores_case), "test"), values[0])
    return None


def _equality(left: Term, right: Term, ignores_case: bool) -> Term:
    if ignores_case:
        left = call(attr(left, "lower"))
    return node("==", left, right)


def _duration(label: str, receiver: Term | None, values: tuple[Term, ...]) -> Term | None:
    unit = table("csharp/matchers", "milliseconds").get(name_key(label.removeprefix("From")))
    if unit is None or receiver is None:
        return None
    if label.startswith("From") and receiver.label == "TimeSpan" and len(values) == 1:
        amount = values[0]
    elif not values and receiver.number is not None:
        amount = receiver
    else:
        return None
    if amount.number is None:
        return node("*", amount, lit(unit))
    return Term("lit", lit(amount.number * unit).value, ref=DURATION)


def _is_comparison(term: Term) -> bool:
    return term.op == "attr" and term.path.removeprefix("System.").startswith(_COMPARISONS)


def _is_token(term: Term) -> bool:
    words = split_words(term.path) if term.op in ("attr", "name") else frozenset()
    return {"cancellation", "token"} <= words and term.label.endswith(("Token", "None"))
