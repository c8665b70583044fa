"""What Go's operators and standard functions come to in the terms that the model knows."""

import operator
import re
from http import HTTPStatus

from ...model.claims import is_constant
from ...model.quantifiers import EACH, SOME
from ...model.terms import (
    FALSE,
    MAY_HAVE_CHANGED,
    NULL,
    SUBSTRING,
    TRUE,
    Term,
    attr,
    call,
    lit,
    name,
    negate,
    node,
)
from ...tracing.values import fold_constants, is_literal_list

MILLISECONDS = {
    "Nanosecond": 1e-6,
    "Microsecond": 1e-3,
    "Millisecond": 1,
    "Second": 1000,
    "Minute": 60_000,
    "Hour": 3_600_000,
}
STATUSES = {f"Status{each.name.title().replace('_', '')}": each.value for each in HTTPStatus} | {
    "StatusOK": 200
}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
KEYS = object()
"""The `ref` of a list that stands for the keys of a map."""
NUMBER_TYPE = re.compile(r"u?int\d*|float\d+|byte|rune|time\.Duration")
# Projects write their own `contains` and `ptr`, each a little differently.
OWN_CONTAINS = re.compile(r"(?i)(?:str|string|slice|test)?contains?(?:str|string|substr|substring|helper)?")
OWN_POINTER = re.compile(r"(?:\w*Ptr|ptr(?:[A-Z]\w*)?)")
_POINTER = re.compile(r"ptr\.To|(?:aws|proto|pointer|github)\.(?:String|Bool|U?[Ii]nt\d*|Float\d+)")
_EQUALITY = re.compile(r"(?:bytes|slices|maps|cmp|proto)\.Equal|.*\.DeepEqual|assert\.ObjectsAreEqual\w*")
_METHODS = {"HasPrefix": "startsWith", "HasSuffix": "endsWith", "ToLower": "lower", "ToUpper": "upper"}
_SAME_VALUE = (
    "string",
    "any",
    "strings.TrimSpace",
    "filepath.ToSlash",
    "filepath.FromSlash",
    "filepath.Clean",
    "slices.Clone",
    "maps.Clone",
    "atomic.LoadInt32",
    "atomic.LoadInt64",
)
_CAN_FAIL = re.compile(r"Walk|Abs|Rel|Eval|Glob|Fprint|Sscan")
_VERB = re.compile(r"%[sdv]")


def error_of(value: Term) -> Term:
    """Return the error that a call returns; any other value is an error itself."""
    is_made = value.path in ("errors.New", "fmt.Errorf")
    return Term("aspect", "error", (value,)) if value.op == "call" and not is_made else value


def is_settled(term: Term) -> bool:
    return term.op == "lit" and term.ref is not MAY_HAVE_CHANGED


def opposite(condition: Term) -> Term:
    return lit(not condition.value) if is_settled(condition) else negate(condition)


def compared(op: str, left: Term, right: Term) -> Term:
    """Return a comparison, computed where a table's row settles it, and with the expected value last."""
    if is_settled(left) and is_settled(right):
        if op in ("==", "!="):
            return lit((left == right) == (op == "=="))
        if left.number is not None and right.number is not None:
            return lit(COMPARISONS[op](left.number, right.number))
    if op not in ("==", "!="):
        return node(op, left, right)
    if left.op == right.op == "index" and left.args[1] == right.args[1] == EACH:
        left, right = left.args[0], right.args[0]
    if left.path == right.path == "reflect.TypeOf" and left.arguments and right.arguments:
        value, sample = left.arguments[0], right.arguments[0]
        same = node("==" if sample == NULL else "instanceof", value, sample)
        return same if op == "==" else opposite(same)
    if _expectedness(left) > _expectedness(right):
        left, right = right, left
    if is_settled(right) and right in (TRUE, FALSE):
        return left if (right == TRUE) == (op == "==") else opposite(left)
    if right == NULL and left.op in ("list", "func"):
        return lit(op == "!=")
    if left.op == "difference" and right in (lit(""), lit(0), NULL):
        same = left.args[0]
    elif left.op == "index" and left.args[1] == SOME:
        same = node("in", right, left.args[0])
    else:
        return node(op, left, right)
    return same if op == "==" else opposite(same)


def _expectedness(term: Term) -> int:
    if is_settled(term):
        return 3
    if is_constant(term) or term.op in ("list", "dict", "template"):
        return 2
    return int(term.op in ("name", "attr") and term.label[:1].isupper() and _is_qualified_name(term))


def _is_qualified_name(term: Term) -> bool:
    return term.op == "name" or (term.args[0].op == "name" and term.args[0].ref is not None)


def equality(left: Term, right: Term, options: tuple[Term, ...] = ()) -> Term:
    """Return `left == right`. Its `ref` counts what the options of go-cmp leave out of the comparison."""
    same = compared("==", left, right)
    ignoring = (part for option in options for part in option.walk() if part.op == "call")
    ignored = sum(
        max(len(part.arguments) - 1, 1)
        for part in ignoring
        if re.match(r"Ignore(?!Unexported)|Equate(?:Approx|Empty)|Sort", part.label)
    )
    return Term(same.op, None, same.args, ignored) if ignored and same.op == "==" else same


def substring(sought: Term) -> Term:
    """Mark a text that is sought in another, and not among elements."""
    return sought if sought.text is None else Term("lit", sought.text, ref=SUBSTRING)


def pattern(source: Term) -> Term:
    return source if source.text is None else Term("regex", source.text)


def standard_value(term: Term) -> Term | None:
    """Return the value of a call that only computes; None for any other call."""
    label, receiver, arguments = term.label, term.receiver, term.arguments
    owner = "" if receiver is None else receiver.label if receiver.op == "name" else "?"
    path = f"{owner}.{label}" if owner else label
    match arguments:
        case () if receiver and label == "Error":
            return error_of(receiver)
        case () if receiver and (label == "Milliseconds" or (label == "Load" and _is_atomic(receiver))):
            return receiver
        case (value,) if NUMBER_TYPE.fullmatch(path) or path in _SAME_VALUE:
            return value
        case (value,) if OWN_POINTER.fullmatch(label) or _POINTER.fullmatch(path):
            return value
        case (value,) if path == "len":
            return _length(value) or term
        case (value,) if path == "math.Abs":
            return call(name("abs"), value)
        case (value,) if path in ("regexp.MustCompile", "regexp.Compile"):
            return pattern(value)
        case (value,) if receiver and label == "Equal":
            return equality(receiver, value)
        case (value,) if receiver and receiver.op == "regex" and label in ("MatchString", "Match"):
            return node("in", receiver, value)
        case (error,) if path == "os.IsNotExist":
            return equality(error_of(error), attr(name("os"), "ErrNotExist"))
        case (error, target) if path == "errors.Is":
            return equality(error_of(error), target)
        case (error, target) if path == "errors.As":
            return node("instanceof", error_of(error), type_of(target))
        case (expression, text) if path in ("regexp.MatchString", "regexp.Match"):
            return node("in", pattern(expression), text)
        case (whole, part) if path in ("strings.Contains", "bytes.Contains", "slices.Contains") or (
            not owner and OWN_CONTAINS.fullmatch(label)
        ):
            return node("in", part if owner == "slices" else substring(part), whole)
        case (whole, part) if path in ("strings.Index", "bytes.Index", "slices.Index"):
            return call(attr(whole, "indexOf"), part)
        case (left, right) if path == "strings.EqualFold":
            return equality(call(attr(left, "lower")), right)
        case (left, right, *_) if _EQUALITY.fullmatch(path):
            return equality(left, right, arguments[2:])
        case (left, right, *_) if path in (
            "cmp.Diff",
            "bytes.Compare",
            "strings.Compare",
            "deep.Equal",
            "pretty.Compare",
        ):
            return node("difference", equality(right, left, arguments[2:]))
        case (text, *rest) if owner in ("strings", "bytes") and label in _METHODS:
            return call(attr(text, _METHODS[label]), *rest)
        case (layout, *values) if path == "fmt.Sprintf" and layout.text is not None:
            texts = _VERB.split(layout.text)
            if len(texts) == len(values) + 1:
                pieces = [each for pair in zip(map(lit, texts), values, strict=False) for each in pair]
                return fold_constants("template", tuple(p for p in (*pieces, lit(texts[-1])) if p != lit("")))
        case (first, *rest) if path in ("filepath.Join", "path.Join"):
            segments = (piece for each in (first, *rest) for piece in (lit("/"), *_pieces(each)))
            return fold_constants("template", tuple(segments)[1:])
        case (items, more) if path == "append" and items in (NULL, node("list")) and more.op == "spread":
            return more.args[0]
        case (items, *more) if path == "append" and is_literal_list(items):
            return fold_constants("list", (*items.args, *more))
    is_pure = owner in ("strings", "fmt", "filepath", "errors", "math") and not _CAN_FAIL.match(label)
    return term if is_pure else None


def _pieces(text: Term) -> tuple[Term, ...]:
    return text.args if text.op == "template" else (text,)


def _is_atomic(variable: Term) -> bool:
    return variable.op == "name" and type_of(variable).label.startswith("atomic.")


def type_of(value: Term) -> Term:
    """Return the declared type of a variable that has no value yet, else the value."""
    return value.ref if isinstance(value.ref, Term) else value


def _length(value: Term) -> Term | None:
    if value == NULL or value.op == "list" or (value.op == "dict" and value.args):
        return lit(len(value.args)) if all(each.op != "spread" for each in value.args) else None
    return (
        lit(len(value.text.encode(errors="replace")))
        if is_settled(value) and value.text is not None
        else None
    )
