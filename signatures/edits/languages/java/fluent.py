"""The chains of AssertJ and Truth, in which each link is a check, a description or a step to a part."""

import re

from ...model.claims import Claim, from_condition, from_matcher, is_known
from ...model.quantifiers import EACH, SOME, substitute
from ...model.terms import NULL, Term, attr, call, lit, mapping, node
from ...model.vocabulary import name_key, table
from ...tracing.values import Closure, item_of
from .claims import claims_of, equality, hamcrest, is_hamcrest, raises
from .idioms import message_of, read, size_of, typed
from .lowering import RAISED
from .recognition import Recogniser
from .vocabulary import is_among

ASSERTED = "asserted"
"""The operator of a chain so far. Its operands are the subject and what comparisons are to ignore."""
THROWN = "thrown"
"""The operator of a chain on code that may throw. Its operands are that code and the type expected."""

_PROPERTY = re.compile(r"(?:has|with)(No(?=[A-Z])|Same)?([A-Z]\w*?)(As|(?:Exactly)?InstanceOf|Containing)?")
_STATE = re.compile(r"(?:is|can|has(?!No))[A-Z]\w*|exists")
_OPPOSITES = {"doesNotExist": "exists", "isExhausted": "hasNext"}
_ELEMENTS = {"all": EACH, "none": EACH, "any": SOME}


def asserted(subject: Term, *ignored: Term) -> Term:
    return node(ASSERTED, subject, *ignored)


def link(tracer: Recogniser, chain: Term, label: str, arguments: tuple[Term, ...]) -> Term:
    """Record the checks of one link, and return the chain with it."""
    if is_among("descriptions", label):
        return chain
    if chain.op == THROWN:
        return _thrown(tracer, chain, label, arguments)
    subject, *ignored = chain.args
    if label == "inOrder" and chain.value == "single":
        return chain
    if label == "that" and arguments:
        return asserted(arguments[0])
    if label == "not" and not arguments:
        return Term(ASSERTED, label, (subject,))
    if label.startswith("ignoring"):
        return asserted(subject, *ignored, *(arguments or [lit(label)]))
    if part := _part(tracer, subject, label, arguments):
        return Term(ASSERTED, None, (part,), subject if label in ("extracting", "map") else None)
    if label == "returns" and len(arguments) == 2:
        tracer.check(equality(_extracted(tracer, subject, arguments[1]), arguments[0]))
        return chain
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
    elif matcher := table("java/matchers", "playwright").get(name_key(label)):
        given = [each for each in arguments if "Options" not in each.path]
        tracer.check(from_matcher("expect", matcher, subject, given, chain.value == "not"))
    elif label == "containsExactly" and subject.op == "list" and len(subject.args) == len(arguments):
        for part, value in zip(subject.args, arguments, strict=True):
            tracer.check(equality(part, value))
    else:
        tracer.check(_claims(subject, label, arguments))
    if isinstance(chain.ref, Term) and label in ("containsExactly", "containsExactlyInAnyOrder"):
        for step in tracer.check(_of_elements(chain.ref, subject, label, arguments)):
            step.incidental = True
    if label == "containsExactly" and len(arguments) == 1:
        # One element is in order, so Truth's `inOrder` may go.
        tracer.check(claims_of("fluent", "inOrder", subject, ()))[0].incidental = True
        return Term(ASSERTED, "single", chain.args, chain.ref)
    return asserted(typed(subject, "Optional")) if label == "isPresent" else chain


def _of_elements(source: Term, extracted: Term, label: str, values: tuple[Term, ...]) -> list[Claim]:
    """Return what a list of values that are extracted from a collection tells about that collection."""
    claims = equality(size_of(source), lit(len(values)))
    for at, value in enumerate(values if label == "containsExactly" else ()):
        claims += equality(substitute(extracted, source, item_of(source, lit(at))), value)
    return claims


def _thrown(tracer: Recogniser, chain: Term, label: str, arguments: tuple[Term, ...]) -> Term:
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


def _part(tracer: Recogniser, subject: Term, label: str, arguments: tuple[Term, ...]) -> Term | None:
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
    if label == "extracting" and len(arguments) > 1 and arguments[-1].op in ("func", "lit"):
        return node("list", *(_extracted(tracer, subject, each) for each in arguments))
    if label in ("extracting", "map") and len(arguments) == 1 and isinstance(arguments[0].ref, Closure):
        return tracer.callback(arguments[0], subject).args[0]
    if label in ("extracting", "extractingByKey") and len(arguments) == 1 and arguments[0].text:
        return call(attr(subject, arguments[0].text))
    if is_among("navigation", label):
        return call(attr(subject, label), *map(tracer.callback, arguments))
    return None


def _extracted(tracer: Recogniser, subject: Term, getter: Term) -> Term:
    if isinstance(getter.ref, Closure):
        return tracer.callback(getter, subject).args[0]
    return call(attr(subject, getter.text)) if getter.text else call(getter, subject)


def _follow(tracer: Recogniser, subject: Term, label: str, functions: tuple[Term, ...]) -> bool:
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
    if label == "contains" and subject.ref == "Optional":
        return equality(subject, first)
    if first.label == "entry" and label in ("contains", "containsOnly", "containsExactly"):
        pairs = [each.arguments for each in arguments if len(each.arguments) == 2]
        sizes = [] if label == "contains" else equality(size_of(subject), lit(len(arguments)))
        return [*sizes, *(claim for key, value in pairs for claim in equality(item_of(subject, key), value))]
    if label == "containsValue":
        return from_condition(call(attr(subject, label), first))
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
    if label == "containsOnlyKeys":
        keys = claims_of("fluent", "containsKeys", subject, arguments)
        return [*keys, *equality(size_of(subject), lit(len(keys)))]
    if label == "containsOnlyOnce":
        return [
            claim for each in ("contains", label) for claim in claims_of("fluent", each, subject, arguments)
        ]
    derived = None if is_known("java/fluent", label) else _by_name(subject, label, arguments)
    return derived or claims_of("fluent", label, subject, arguments)


def _by_name(subject: Term, label: str, arguments: tuple[Term, ...]) -> list[Claim] | None:
    """Return the claims of a link that is named after a method of the subject, as `isDone` and `hasCause`."""
    affirmed = _OPPOSITES.get(label) or label.replace("isNot", "is")
    if not arguments and _STATE.fullmatch(affirmed):
        return from_condition(read(subject, affirmed), negated=affirmed != label)
    if not (found := _PROPERTY.fullmatch(label)) or len(arguments) != (found[1] != "No"):
        return None
    prefix, member, suffix = found.groups("")
    getter = {"ToString": "toString", "HashCode": "hashCode"}.get(member, f"get{member}")
    value = read(subject, getter)
    if prefix:
        return equality(value, read(arguments[0], getter) if arguments else NULL)
    if suffix:
        return claims_of("fluent", "contains" if suffix == "Containing" else "isInstanceOf", value, arguments)
    return equality(value, arguments[0])
