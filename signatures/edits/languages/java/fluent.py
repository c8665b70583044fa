"""The chains of AssertJ and Truth, in which each link is a check, a description or a step to a part."""

from typing import TYPE_CHECKING

from ...model.claims import Claim, from_condition, from_matcher
from ...model.quantifiers import EACH, SOME
from ...model.terms import NULL, Term, attr, call, lit, mapping, node
from ...tracing.values import Closure, item_of
from .claims import claims_of, equality, hamcrest, is_hamcrest, raises
from .idioms import message_of, size_of
from .lowering import RAISED
from .vocabulary import is_among

if TYPE_CHECKING:
    from .checks import JavaTracer

ASSERTED = "asserted"
"""The operator of a chain so far. Its operands are the subject and what comparisons are to ignore."""
THROWN = "thrown"
"""The operator of a chain on code that may throw. Its operands are that code and the type expected."""

_ELEMENTS = {"all": EACH, "none": EACH, "any": SOME}


def asserted(subject: Term, *ignored: Term) -> Term:
    return node(ASSERTED, subject, *ignored)


def link(tracer: "JavaTracer", chain: Term, label: str, arguments: tuple[Term, ...]) -> Term:
    """Record the checks of one link, and return the chain with it."""
    if is_among("descriptions", label):
        return chain
    if chain.op == THROWN:
        return _thrown(tracer, chain, label, arguments)
    subject, *ignored = chain.args
    if label == "that" and arguments:
        return asserted(arguments[0])
    if label.startswith("ignoring"):
        return asserted(subject, *ignored, *(arguments or [lit(label)]))
    if part := _part(tracer, subject, label, arguments):
        return asserted(part)
    if arguments and isinstance(arguments[-1].ref, Closure) and _follow(tracer, subject, label, arguments):
        return chain
    arguments = tuple(map(tracer.callback, arguments))
    if ignored and label == "isEqualTo" and arguments:
        options = Term("dict", None, mapping({"mask": node("list", *ignored)}).args, "named")
        tracer.check(from_matcher("java/fluent", label, subject, [arguments[0], options]))
    elif label == "isWithin" and arguments:
        return Term(ASSERTED, label, (subject, arguments[0]))
    elif chain.value == "isWithin":
        tracer.check(claims_of("fluent", "isCloseTo", subject, [*arguments, *ignored]))
    else:
        tracer.check(_claims(subject, label, arguments))
    return chain


def _thrown(tracer: "JavaTracer", chain: Term, label: str, arguments: tuple[Term, ...]) -> Term:
    """Follow a link of `assertThatThrownBy`, `assertThatCode` or `assertThatExceptionOfType`."""
    code, kind = chain.args
    if label == "isThrownBy" and arguments:
        code = tracer.run_code(arguments[0])
    if label == "doesNotThrowAnyException" or kind == NULL:
        tracer.check_no_error(code)
    elif label in ("isInstanceOf", "isExactlyInstanceOf", "isInstanceOfAny") and arguments:
        kind = node("list", *arguments) if len(arguments) > 1 else arguments[0]
        tracer.check([raises(code, kind, exactly="Exactly" in label)])
    else:
        tracer.check([raises(code, kind)])
        if label != "isThrownBy":
            return link(tracer, asserted(RAISED), label, arguments)
    return asserted(RAISED)


def _part(tracer: "JavaTracer", subject: Term, label: str, arguments: tuple[Term, ...]) -> Term | None:
    """Return the part of the subject to which a link goes on; None if it stays with the subject."""
    if label in ("singleElement", "get"):
        size = "hasSize" if label == "singleElement" else "isNotEmpty"
        tracer.check(claims_of("fluent", size, subject, [lit(1)]))
    if label in ("first", "singleElement", "element"):
        return item_of(subject, arguments[0] if label == "element" and arguments else lit(0))
    if label in ("size", "get"):
        return size_of(subject) if label == "size" else subject
    if label in ("message", "hasMessageThat"):
        return message_of(subject)
    if label == "filteredOn" and arguments and isinstance(arguments[0].ref, Closure):
        return call(attr(subject, "filter"), tracer.callback(arguments[0], EACH))
    if label in ("extracting", "map") and len(arguments) == 1 and isinstance(arguments[0].ref, Closure):
        return tracer.callback(arguments[0], subject).args[0]
    if label in ("extracting", "extractingByKey") and len(arguments) == 1 and arguments[0].text:
        return call(attr(subject, arguments[0].text))
    if is_among("navigation", label):
        return call(attr(subject, label), *map(tracer.callback, arguments))
    return None


def _follow(tracer: "JavaTracer", subject: Term, label: str, functions: tuple[Term, ...]) -> bool:
    """Follow the functions that a link applies to the subject or its elements; False for any other link."""
    quantifier = label.removesuffix("Satisfy").removesuffix("Match")
    target = node("index", subject, _ELEMENTS[quantifier]) if quantifier in _ELEMENTS else subject
    if label == "matches" or (quantifier in _ELEMENTS and label.endswith("Match")):
        tracer.check(from_condition(tracer.callback(functions[0], target).args[0], quantifier == "none"))
    elif label in ("satisfiesExactly", "satisfiesExactlyInAnyOrder"):
        tracer.check(equality(size_of(subject), lit(len(functions))))
        for at, function in enumerate(functions):
            tracer.callback(function, item_of(subject, SOME if label.endswith("Order") else lit(at)))
    elif label in ("satisfiesAnyOf", "noneSatisfy"):
        tracer.combine(functions, target, negated=label == "noneSatisfy")
    elif "atisf" in label:
        if label in ("isInstanceOfSatisfying", "hasValueSatisfying"):
            implied = "isInstanceOf" if len(functions) > 1 else "isPresent"
            tracer.check(claims_of("fluent", implied, subject, functions[:-1]))
        for function in functions:
            tracer.callback(function, target)
    else:
        return False
    return True


def _claims(subject: Term, label: str, arguments: tuple[Term, ...]) -> list[Claim]:
    first = arguments[0] if arguments else NULL
    if label.startswith(("hasMessage", "withMessage")):
        ending = label.partition("Message")[2]
        return claims_of("fluent", f"hasMessage{ending}", message_of(subject), arguments)
    if label in ("isEqualTo", "isNotEqualTo") and len(arguments) == 1:
        return equality(subject, first, negated=label != "isEqualTo")
    if label in ("isEqualTo", "isCloseTo") and len(arguments) == 2:
        limit = arguments[1].arguments[0] if arguments[1].arguments else arguments[1]
        if "ercentage" in arguments[1].label and limit.number is not None:
            limit = lit(abs(first.number or 1) * limit.number / 100)
        return claims_of("fluent", "isCloseTo", subject, [first, limit])
    if label == "containsEntry" and len(arguments) == 2:
        return equality(item_of(subject, first), arguments[1])
    if label == "hasFieldOrPropertyWithValue" and len(arguments) == 2:
        return equality(call(attr(subject, str(first.value))), arguments[1])
    if label == "hasSameSizeAs":
        return equality(size_of(subject), size_of(first))
    if label in ("is", "has", "satisfies") and first.arguments and is_hamcrest(first.arguments[0]):
        return hamcrest(subject, first.arguments[0])
    if label == "isNullOrEmpty":
        return from_condition(node("or", node("==", subject, NULL), node("==", size_of(subject), lit(0))))
    return claims_of("fluent", label, subject, arguments)
