"""Rewrites calls of the standard library and of the predicates crate as values of the shared model."""

import re
from functools import cache

from ...model.terms import FALSE, NULL, SUBSTRING, TRUE, Term, attr, call, lit, name, negate, node
from ...model.vocabulary import matchers, name_key
from ...tracing.values import EACH, element_of, fold_constants, item_of
from .values import EPSILON, all_of, equality, error_of, is_null, is_ok, size_of

_CONVERTS_NUMBER = re.compile(r"[iuf](?:\d+|size)\.(?:try_)?from")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


@cache
def _listed(key: str) -> frozenset[str]:
    return frozenset(matchers("rust/methods")[name_key(key)].split())


def plain_value(term: Term) -> Term | None:
    """Return the value of a resolved call that only reads or converts; None for any other call."""
    label, receiver, arguments = term.label, term.receiver, term.arguments
    ending = ".".join(term.path.split(".")[-2:])
    if len(arguments) == 1 and (ending in _listed("same_functions") or label == "block_on"):
        return arguments[0]
    if len(arguments) == 1 and _CONVERTS_NUMBER.fullmatch(ending):
        return arguments[0]
    if ending.startswith("Duration.from_") and arguments and (unit := _unit(label)):
        return computed("*", arguments[0], lit(unit))
    if label == "from_str" and receiver and len(arguments) == 1:
        return call(name(label), *arguments)
    if label == "parse" and receiver and not arguments:
        return call(name("from_str"), receiver)
    if ending in ("Vec.new", "String.new"):
        return node("list") if ending == "Vec.new" else lit("")
    if receiver is None:
        return None
    if label in _listed("same"):
        return receiver
    return _with_argument(label, receiver, arguments[0]) if len(arguments) == 1 else _reading(term, receiver)


def _reading(term: Term, receiver: Term) -> Term | None:
    match term.label if not term.arguments else "":
        case "len" | "count":
            return size_of(receiver)
        case "is_empty":
            return node("==", size_of(receiver), lit(0))
        case "is_none" | "is_null":
            return is_absent(receiver)
        case "is_some":
            return negate(is_absent(receiver))
        case "is_ok":
            return is_ok(receiver)
        case "is_err":
            return negate(is_ok(receiver))
        case "err":
            return error_of(receiver)
        case "first":
            return node("index", receiver, lit(0))
        case "abs" | "enumerate":
            return call(name(term.label), receiver)
        case "to_lowercase" | "to_ascii_lowercase":
            return call(attr(receiver, "lower"))
        case "success" if receiver.label == "status" and receiver.receiver:
            return node("==", attr(receiver.receiver, "code"), lit(0))
        case "code" if receiver.label == "status" and receiver.receiver:
            return attr(receiver.receiver, "code")
    return None


def _with_argument(label: str, receiver: Term, argument: Term) -> Term | None:
    if label == "contains" and receiver.path == "range" and len(receiver.arguments) == 3:
        low, high, is_closed = receiver.arguments
        ends = (">=", low), ("<=" if is_closed == TRUE else "<", high)
        return all_of(compared(operator, argument, end) for operator, end in ends if end != NULL)
    if label == "contains":
        return node("in", argument, receiver)
    if label == "contains_key":
        entry = call(attr(receiver, "get"), argument)
        return negate(is_null(plain_value(entry) or entry))
    if label == "get" and argument.op == "lit":
        return item_of(receiver, argument)
    if label == "is_multiple_of":
        return node("==", node("%", receiver, argument), lit(0))
    if label == "abs_diff":
        return call(name("abs"), node("-", receiver, argument))
    if label == "is_match" and receiver.path.endswith("Regex.new") and receiver.arguments[:1]:
        return _search(argument, receiver.arguments[0])
    if label in ("eq", "ne") and not is_predicate(receiver):
        return compared("==" if label == "eq" else "!=", receiver, argument)
    return None


def compared(operator: str, left: Term, right: Term) -> Term:
    """Return a comparison of resolved values. A duration that is read in some unit counts in milliseconds."""
    if left.label.startswith("as_") and left.receiver and (unit := _unit(left.label)):
        left, right = left.receiver, computed("*", right, lit(unit))
    distance = left.arguments[0] if left.label == "abs" and left.arguments else NULL
    if distance.op == "-" and operator in ("<", "<=") and _is_epsilon(right):
        return equality(*distance.args)  # As Clippy asks floats to be compared.
    if operator in ("==", "!="):
        condition = is_absent(left) if right == NULL else equality(left, right)
        if operator == "!=" and condition.op != "==":
            return negate(condition)
        return condition if operator == "==" else node("!=", *condition.args)
    return node(operator, left, right)


def element(owner: Term, key: Term) -> Term:
    """Return an element in one form, whether a loop reaches it directly, by position or by `enumerate`."""
    if key.op == "index" and key.args[1] == EACH and key.args[0].path == "range":
        return (
            element_of(owner)
            if key.args[0].arguments[:2] == (lit(0), size_of(owner))
            else item_of(owner, key)
        )
    if owner.op == "index" and owner.args[1] == EACH and owner.args[0].path == "enumerate":
        source = owner.args[0].arguments[-1]
        return element_of(source if key == lit(1) else call(name("range"), lit(0), size_of(source), FALSE))
    return item_of(owner, key)


def _is_epsilon(limit: Term) -> bool:
    return limit.path.endswith(("f32.EPSILON", "f64.EPSILON")) or limit.number == EPSILON


def computed(operator: str, left: Term, right: Term) -> Term:
    """Return the result of some arithmetic, for each value that an operand may have."""
    if right.op == "choose" and left.op != "choose":
        return node("choose", right.args[0], *(computed(operator, left, each) for each in right.args[1:]))
    if left.op == "choose" and right.op != "choose":
        return node("choose", left.args[0], *(computed(operator, each, right) for each in left.args[1:]))
    return fold_constants(operator, (left, right))


def is_absent(value: Term) -> Term:
    """Return the condition that an option is `None`. For a search, it is that no element fits."""
    if value.label in ("find", "position") and value.receiver and value.args[-1].op == "func":
        return negate(any_fits(value.receiver, value.args[-1]))
    return is_null(value)


def any_fits(elements: Term, predicate: Term) -> Term:
    """Return the condition that some element satisfies a closure, which `callback` has summarised."""
    test, each = predicate.args[0], name("argument0")
    if test.op == "==" and each in test.args:
        return node("in", test.args[test.args[0] == each], elements)
    return call(attr(elements, "any"), predicate)


def is_comparison(term: Term) -> bool:
    return term.op in _COMPARISONS and len(term.args) == 2


def is_iterator(written: Term) -> bool:
    """Return whether an expression, as it is written, gives many values and not an option or a result."""
    return written.op == "list" or written.label in _listed("iterators") or "iter" in written.label


def is_predicate(term: Term) -> bool:
    root = term.path.partition(".")[0]
    return root in ("predicate", "predicates") or (term.op == "call" and root in ("contains", "is_match"))


def satisfies(value: Term, predicate: Term) -> Term:
    """Return the condition that a value satisfies a predicate, or equals what is not one."""
    label, receiver, arguments = predicate.label, predicate.receiver, predicate.arguments
    if predicate.op != "call":
        return equality(value, predicate)
    if receiver and label in ("and", "or") and arguments:
        return node(label, satisfies(value, receiver), satisfies(value, arguments[0]))
    if receiver and label in ("not", "trim", "normalize", "from_utf8"):
        return negate(satisfies(value, receiver)) if label == "not" else satisfies(value, receiver)
    if (operator := matchers("rust/predicates").get(label)) and arguments:
        return compared(operator, value, arguments[0])
    if label == "is_match" and arguments:
        return _search(value, arguments[0])
    if label == "in_iter" and arguments:
        return node("in", value, arguments[0])
    if label == "always":
        return node(">=", size_of(value), lit(0))
    if not is_predicate(predicate) and label not in ("starts_with", "ends_with", "is_empty"):
        return equality(value, predicate)
    if label == "contains" and arguments and arguments[0].text:
        arguments = (Term("lit", arguments[0].text, ref=SUBSTRING),)
    asked = call(attr(value, label), *arguments)
    return plain_value(asked) or asked


def _search(text: Term, pattern: Term) -> Term:
    return node("in", Term("regex", pattern.text) if pattern.text else pattern, text)


def _unit(label: str) -> float | None:
    return matchers("rust/durations").get(name_key(label.partition("_")[2]))
