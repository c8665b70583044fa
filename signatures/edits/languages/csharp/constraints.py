"""NUnit's constraints, such as `Has.Count.EqualTo(2).Or.Empty`."""

from dataclasses import replace

from ...model.claims import Claim
from ...model.quantifiers import EACH, SOME
from ...model.terms import Term, attr, call, lit, node
from ...model.vocabulary import name_key, table
from ...tracing.tracer import Tracer
from .idioms import RAISED, arguments_of, size_of
from .matching import Assertion, record

_ROOTS = ("Is", "Iz", "Has", "Does", "Contains", "Throws")
_FILLERS = ("With", "Items", "Using", "AsCollection", "NoClip", "After", "PollEvery", "Percent")


def is_constraint(term: Term) -> bool:
    root, dot, _ = term.path.partition(".")
    return bool(dot) and root in _ROOTS and list(term.chain())[-1].op == "name"


def record_constraint(tracer: Tracer, subject: Term, constraint: Term) -> None:
    """Record the checks of `Assert.That(subject, constraint)`."""
    root, *links = reversed(list(constraint.chain()))
    if root.label == "Throws":
        subject, links = _throws(tracer, subject, links)
    elif (summary := tracer.callback(subject)).op == "func" and summary.args:
        subject = summary.args[0]
    start = len(tracer.steps)
    for assertion in _assertions(subject, links):
        record(tracer, assertion)
    checks = tracer.steps[start:]
    if any(link.label == "Or" for link in links) and (options := tuple(s.claim for s in checks if s.claim)):
        del tracer.steps[start:]
        tracer.check([Claim(options[0].subject, "either", alternatives=options)])


def _throws(tracer: Tracer, action: Term, links: list[Term]) -> tuple[Term, list[Term]]:
    """Record the expected exception. Returns it, and the links that are about it."""
    kinds = [link for link in links if link.label in ("TypeOf", "InstanceOf")][:1]
    named = links[0].label if links else ""
    given = arguments_of(kinds[0] if kinds else action)
    if not kinds:
        given = replace(given, values=(), types=() if named == "Nothing" else (Term("name", named),))
    is_exact = kinds[0].label == "TypeOf" if kinds else named != "Exception"
    matcher = "DoesNotThrow" if named == "Nothing" else "ThrowsExactly" if is_exact else "Catch"
    record(tracer, Assertion("assert", matcher, action, given))
    return RAISED, [link for link in links[1:] if link not in kinds]


def _assertions(whole: Term, links: list[Term]) -> list[Assertion]:
    found: list[Assertion] = []
    subject, negated = whole, False
    for link in links:
        label, given = link.label, arguments_of(link)
        unit = table("csharp/matchers", "milliseconds").get(name_key(label))
        if label in ("And", "Or"):
            subject, negated = whole, False
        elif label in ("Not", "No"):
            negated = not negated
        elif label in ("Count", "Length", "Message", "InnerException"):
            subject = attr(subject, label)
        elif label == "Property" and given.values:
            subject = attr(subject, str(given.values[0].value))
        elif label in ("All", "Some", "None"):
            subject = node("index", subject, SOME if label == "Some" else EACH)
            negated ^= label == "None"
        elif label in ("Exactly", "One"):
            count = given.values[:1] or (lit(1),)
            rest = links[links.index(link) + 1 :]
            conditions = [
                call(attr(EACH, each.label), *map(_plain, each.arguments))
                for each in rest
                if each.label not in _FILLERS
            ]
            counted = call(attr(subject, "filter"), node("func", *conditions)) if conditions else subject
            return [
                *found,
                Assertion("constraint", "EqualTo", size_of(counted), replace(given, values=count)),
            ]
        elif found and (label == "Within" or label.startswith("Ignore") or unit):
            last = found[-1].given
            if label == "Within":
                last = replace(last, named={"tolerance": given.values[0]} if given.values else {})
            elif not unit:
                last = replace(last, named={**last.named, label.replace("I", "i", 1): lit(True)})
            elif amount := last.named.get("tolerance", lit(0)).number:
                last = replace(last, named={"tolerance": lit(amount * unit)})
            found[-1] = replace(found[-1], given=last)
        elif label not in _FILLERS and not unit:
            found.append(Assertion("constraint", label, subject, given, negated))
    return found


def _plain(term: Term) -> Term:
    return lit(None) if term.op == "func" else term
