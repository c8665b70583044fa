"""Decides whether a claim is covered by one about another subject, or by several smaller ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

from ..model.claims import Claim, canonical
from ..model.quantifiers import substitute
from ..model.terms import NULL, Term, attr, call, lit, mapping, name, node, words
from ..model.vocabulary import lookup, spellings
from .containers import same_size_source
from .implies import implies, only_asks_existence
from .subjects import (
    asks_presence,
    is_part_of,
    sought_text,
)

_MAX_SPLIT_SIZE = 200  # Each part is sought in the whole of every new check.


def covers(new: Claim, old: Claim) -> bool:
    """Whether the old claim must hold if the new one, which may be about a larger subject, does."""
    if new.aspect == "aria" != old.aspect and new.expected and not old.negated:
        text = old.expected or sought_text(old.target)
        inside = old.target == new.target or is_part_of(old.target, new.target) or asks_presence(old)
        if text and inside and words(text) and words(text) <= words(new.expected):
            return True
    if new.relation == old.relation == "contains" and not old.aspect:
        # In a collection, holding "models" says nothing about "model"; a phrase is sought in a text.
        is_phrase = any(
            c.expected and (c.expected.op == "regex" or " " in (c.expected.text or "")) for c in (old, new)
        )
        return new == old or (is_phrase and new.subject == old.subject and implies(new, old))
    if new.relation == "raises" and new.expected and old.subject.path in spellings("error_texts"):
        pattern = new.expected.entries.get("match")
        return pattern is not None and implies(Claim(old.subject, "contains", pattern), old)
    if asks_for_key(old, new) or _names_class(old, new):
        return True
    if size := listed_size(new, old):
        return implies(size, old)
    if new.target == old.target and not old.alternatives and implies(new, old):
        return True
    if only_asks_existence(old) and not old.aspect and is_part_of(new.subject, old.subject):
        return not new.negated
    if new.relation in ("equals", "includes") and new.expected is not None and not new.negated:
        if new.relation == "includes" and new.expected.op == "list":
            return new == old  # It tells neither the size nor the order.
        if new.relation == "equals" and not new.tolerance and _compares_part(old, new.subject, new.expected):
            return True
        values = members(new.subject, new.expected)
        return any(at == old.subject and implies(Claim(at, "equals", value), old) for at, value in values)
    return new == old


def _compares_part(claim: Claim, whole: Term, other: Term) -> bool:
    """Whether the claim is that one member of the two values is equal."""
    if claim.relation != "equals" or claim.negated or not is_part_of(claim.subject, whole):
        return False
    return claim.expected == substitute(claim.subject, whole, other) != claim.subject


def listed_size(claim: Claim, count: Claim) -> Claim | None:
    """Return what a comparison with a list says about the size that another claim counts."""
    listed = claim.expected
    is_whole = claim.relation in ("equals", "same_members") and not (claim.negated or claim.aspect)
    if not is_whole or listed is None or listed.op != "list":
        return None
    if count.aspect != "size" or any(item.op == "spread" for item in listed.args):
        return None
    source = canonical(same_size_source(claim.subject))
    if source != canonical(same_size_source(count.target)):
        return None
    return Claim(Term("aspect", "size", (source,)), "equals", lit(len(listed.args)))


def _names_class(named: Claim, typed: Claim) -> bool:
    """Whether the first claim asks for the name of the class that the second one asks for."""
    if (named.relation, typed.relation) != ("equals", "instance") or named.negated or typed.negated:
        return False
    if not (named.expected and typed.expected) or named.expected.text != typed.expected.label:
        return False
    through_members = [reduce(attr, path.split("."), typed.subject) for path in spellings("class_name_paths")]
    through_calls = [
        attr(call(name(function), typed.subject), member)
        for function, member in lookup("class_name_functions").items()
    ]
    return named.subject in (*through_members, *through_calls)


def asks_for_key(presence: Claim, value: Claim) -> bool:
    """Whether the first claim only asks for the key whose value the second one checks."""
    key = presence.expected.text if presence.expected else None
    if presence.relation != "contains" or presence.negated or value.negated or not key:
        return False
    return value.expected != NULL and attr(presence.subject, key) in map(canonical, value.subject.chain())


def parts(claim: Claim) -> list[Claim]:
    """Smaller claims that add up to this one, if there are any."""
    expected = claim.expected
    if expected is None or claim.negated:
        return []
    if expected.size > _MAX_SPLIT_SIZE:
        return []
    if claim.relation == "includes" and expected.op == "dict":
        return [Claim(canonical(attr(claim.subject, k)), "equals", v) for k, v in expected.entries.items()]
    if claim.relation == "includes" and expected.op == "list":
        return [Claim(claim.subject, "contains", item) for item in expected.args]
    if claim.relation == "equals" and expected.op == "list":
        return [Claim(at, "equals", value) for at, value in members(claim.subject, expected, deep=False)]
    if claim.relation == "raises" and expected.entries.keys() == {"type", "match"}:
        kind = replace(claim, expected=mapping({"type": expected.entries["type"]}))
        return [kind, Claim(attr(name("raised"), "value"), "contains", expected.entries["match"])]
    if claim.relation == "only_called_with":
        return [Claim(claim.subject, "equals", lit(1)), replace(claim, relation="called_with")]
    return []


def members(subject: Term, structure: Term, deep: bool = True) -> Iterator[tuple[Term, Term]]:
    """Yield each member of the subject with the value that the expected structure gives it."""
    if structure.op == "list":
        yield Term("aspect", "size", (subject,)), Term("lit", len(structure.args))
        for index, item in enumerate(structure.args):
            yield node("index", subject, lit(index)), item
            if deep:
                yield from members(node("index", subject, lit(index)), item)
    for key, value in structure.entries.items():
        yield canonical(attr(subject, key)), value
        yield from members(attr(subject, key), value)
