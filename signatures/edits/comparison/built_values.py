"""Expected values that a test works out from literals, as in `Point(1, 2)` or `x - 12.5`."""

from collections.abc import Iterator, Sequence

from ..model.claims import Claim, is_constant
from ..model.suite import Role, Step
from ..model.terms import Term, split_words
from ..model.vocabulary import spellings
from . import ranks
from .rules import ClaimMatch, changed

_STRUCTURES = ("list", "dict", "pair")
_ARITHMETIC = ("+", "-", "*", "/")
_MAX_SIZE = 5_000


def has_other_literals(old: Term, new: Term) -> bool:
    """Whether a call that was given only literals and named constants is now given something else."""
    return all(map(_is_spelled_out, old.arguments)) and _leaves(old.arguments) != _leaves(new.arguments)


def _leaves(terms: Sequence[Term]) -> list[object]:
    """Return what the terms hold, in order. How a name is qualified does not count."""
    found: list[object] = []
    for term in terms:
        if term.op in ("name", "attr"):
            found.append(term.label)
        elif term.op in (*_STRUCTURES, "call") and term.size <= _MAX_SIZE:
            found += [term.label, _leaves(term.arguments if term.op == "call" else term.args)]
        else:
            found.append(term)
    return found


def _is_spelled_out(term: Term) -> bool:
    """Whether a value is a literal, a named constant, or is made of those by functions that only build."""
    if term.size > _MAX_SIZE:
        return False
    if term.op in _STRUCTURES:
        return all(map(_is_spelled_out, term.args))
    if term.op != "call":
        return is_constant(term) or (
            term.op in ("name", "attr") and _is_path(term) and term.label[:1].isupper()
        )
    builds = _is_path(term.args[0]) and split_words(term.label).isdisjoint(spellings("setup_verbs"))
    return builds and all(map(_is_spelled_out, term.arguments))


def _is_path(term: Term) -> bool:
    return all(link.op in ("name", "attr") for link in term.chain())


def expects_other_literals(old: Claim, new: Claim, steps: Sequence[Step]) -> bool:
    """Whether the expected value is built from other literals, and is not one that the test feeds in."""
    if old.expected is None or new.expected is None or old.expected.size > _MAX_SIZE:
        return False
    rebuilt = set(_rebuilt(old.expected, new.expected))
    own = set(old.expected.walk()) if rebuilt else set()
    uses = [old.subject, *(s.term for s in steps if s.role in (Role.ACTION, Role.MOCK) and s.term not in own)]
    return any(all(each not in use.walk() for use in uses) for each in rebuilt)


def _rebuilt(old: Term, new: Term) -> Iterator[Term]:
    """Yield the old calls that build a value and are now given other literals."""
    if old == new or old.op != new.op:
        return
    if old.op == "call" and old.path == new.path and _is_spelled_out(old) and _is_spelled_out(new):
        if has_other_literals(old, new):
            yield old
    elif old.op in _STRUCTURES:
        for was, now in zip(old.args, new.args, strict=False):
            yield from _rebuilt(was, now)


def operand_changed(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `x - 12.5 < 0.1` that became `x - 12 < 0.1`: the expected value is within the subject."""
    if old.requirement == new.requirement and old.relation in ("below", "at_most"):
        was, now = old.subject, new.subject
        if was != now and was.size <= _MAX_SIZE and _same_but_for_numbers(was, now):
            return changed(ranks.SAME_TARGET, "The value is compared with another number.")
    return None


def built_on_the_left(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `Point.new(1, 2) == parse(text)` whose first side is built from other literals."""
    other = old.expected
    if old.relation != "equals" or old.requirement != new.requirement or other is None or other.op != "call":
        return None
    if (
        _is_construction(old.subject)
        and not _is_construction(other)
        and any(_rebuilt(old.subject, new.subject))
    ):
        return changed(ranks.SAME_TARGET, "The check expects something else.")
    return None


def _is_construction(term: Term) -> bool:
    return not split_words(term.label).isdisjoint(spellings("constructor_words"))


def _same_but_for_numbers(old: Term, new: Term) -> bool:
    if old == new or (old.number is not None and new.number is not None):
        return True
    is_formula = old.op in _ARITHMETIC or old.label == "abs"
    is_alike = (old.op, old.label, len(old.args)) == (new.op, new.label, len(new.args))
    return is_formula and is_alike and all(map(_same_but_for_numbers, old.args, new.args))
