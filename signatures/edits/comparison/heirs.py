"""Whether a new claim is the heir of an old one, and what was lost on the way."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..changes import Kind
from ..model.claims import Claim, is_constant, observed
from ..model.terms import Term, attr, words
from ..model.vocabulary import is_in
from .acceptance import implies, is_tautology, only_asks_existence, strength, text_within
from .subjects import (
    accessor,
    asks_absence,
    asks_presence,
    choices,
    is_element,
    is_part_of,
    likeness,
    sought_text,
)

_ALIKE = 0.5
_CONTROLS = {"button", "link", "textbox", "checkbox", "combobox", "tab", "menuitem"}


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to see a new claim as the heir of an old one."""

    confidence: float
    kind: Kind | None = None
    reason: str = ""


def establishes(new: Claim, old: Claim) -> bool:
    """Whether the new claim, which may be about a larger subject, proves the old one."""
    if new.aspect == "aria" != old.aspect and new.expected and not old.negated:
        text = old.expected or sought_text(old.target)
        inside = old.target == new.target or is_part_of(old.target, new.target) or asks_presence(old)
        if text and inside and words(text) and words(text) <= words(new.expected):
            return True
    if new.relation == old.relation == "contains" and not old.aspect:
        return new == old  # In a collection, holding "models" says nothing about "model".
    if new.target == old.target and not old.alternatives:
        return implies(new, old)
    if only_asks_existence(old) and not old.aspect and is_part_of(new.subject, old.subject):
        return not new.negated
    if new.relation in ("equals", "includes") and new.expected is not None and not new.negated:
        members = _members(new.subject, new.expected)
        return any(at == old.subject and implies(Claim(at, "equals", value), old) for at, value in members)
    return new == old


def _members(subject: Term, structure: Term) -> Iterator[tuple[Term, Term]]:
    if structure.op == "list":
        yield Term("aspect", "size", (subject,)), Term("lit", len(structure.args))
    for key, value in structure.entries.items():
        yield observed(attr(subject, key)), value
        yield from _members(attr(subject, key), value)


def read_as_heir(old: Claim, new: Claim) -> Reading | None:
    if new.alternatives and not old.alternatives:
        best = max(
            (read_as_heir(old, option) or Reading(0) for option in new.alternatives),
            key=lambda r: r.confidence,
        )
        return (
            _weaker(best.confidence, "An alternative now satisfies the check too.")
            if best.confidence
            else None
        )
    if old.alternatives:
        return _read_alternatives(old, new)
    alike = likeness(old.target, new.target)
    if is_tautology(new):
        return _weaker(0.3 + alike, "The check can no longer fail.")
    if is_element(old) and is_element(new) and old.target != new.target:
        return _read_relocated(old, new, alike)
    if old.target == new.target:
        return _read_same_subject(old, new, 2.0)
    if is_in("case_folding", new.subject.label) and is_part_of(new.subject, old.subject) and not old.negated:
        return _weaker(1.0, "Letter case no longer matters.")
    if is_in("case_folding", old.subject.label) and is_part_of(old.subject, new.subject):
        return _read_same_subject(old, new, 1.0)
    if (old.subject.label, new.subject.label) in (("all", "any"), ("every", "some")) and not old.negated:
        return _weaker(1.0 + alike, "One element now suffices where all were checked.")
    if establishes(new, old):
        return Reading(1.8)
    if (
        is_part_of(new.subject, old.subject)
        and old.relation in ("equals", "includes")
        and not is_element(old)
    ):
        return _weaker(1.0, "Only a part of the value is still checked.")
    if old.expected and old.subject == new.expected and new.subject == old.expected:
        return Reading(1.8) if (old.relation, old.negated) == (new.relation, new.negated) else None
    if is_part_of(old.subject, new.subject) and only_asks_existence(new):
        return _weaker(0.6, "Only the existence of the whole is still checked.")
    same_member = accessor(old.target) == accessor(new.target)
    if old.demand == new.demand and old.aspect == new.aspect:
        if same_member or not (accessor(old.target) and accessor(new.target)):
            return Reading(1.0 + alike)
        if old.target.receiver == new.target.receiver and old.target.op != "call":
            return _changed(0.5 + alike, "The check reads another member.")
        distinctive = old.expected is not None and old.expected.value not in (0, 1)
        return Reading(0.5 + alike) if distinctive or alike >= _ALIKE else None
    if same_member and (alike >= 0.25 or accessor(old.target)):
        return _read_same_subject(old, new, 0.5 + alike)
    if old.expected and old.expected == new.expected and old.expected.text and alike >= 0.25:
        return _read_same_subject(old, new, 0.3 + alike)
    if old.relation == "raises" or new.relation == "raises":
        return _changed(0.2, "An error was expected in one version and a result in the other.")
    return None


def _read_alternatives(old: Claim, new: Claim) -> Reading | None:
    options = new.alternatives or (new,)
    readings = [[read_as_heir(earlier, option) for earlier in old.alternatives] for option in options]
    if not any(reading for row in readings for reading in row):
        return None
    if all(any(reading and not reading.kind for reading in row) for row in readings):
        return (
            Reading(1.5)
            if len(options) <= len(old.alternatives)
            else _weaker(1.5, "An alternative was added.")
        )
    if len(options) > len(old.alternatives):
        return _weaker(1.5, "An alternative was added.")
    return _changed(1.2, "The check accepts other alternatives.")


def _read_same_subject(old: Claim, new: Claim, confidence: float) -> Reading | None:
    if old.subject.args[1:] != new.subject.args[1:] and old.aspect and old.aspect == new.aspect:
        return _changed(confidence - 0.5, "The check reads another attribute.")
    if implies(new, old):
        return Reading(confidence + 0.3)
    if is_element(old) and asks_presence(old) and not new.alternatives:
        if asks_absence(old) and asks_presence(new) and asks_absence(new):
            return Reading(confidence + 0.2)
        if not asks_absence(old) and not new.negated and new.aspect and not asks_absence(new):
            return Reading(confidence)
    if implies(old, new):
        return _weaker(confidence + 0.1, "The new check accepts everything that the old one did, and more.")
    if old.aspect != new.aspect:
        if old.expected is not None and old.expected == new.expected and old.relation == new.relation:
            return Reading(confidence - 0.3)
        vaguer = strength(new) < strength(old) or (new.aspect == "size" and old.relation == "equals")
        if vaguer and not new.negated and old.aspect not in ("url", "title"):
            return _weaker(confidence - 0.5, "The new check says less about the same subject.")
        if asks_presence(old) and asks_presence(new):
            return _changed(confidence - 0.3, "The opposite state is expected.")
        return None
    if (
        old.relation == new.relation == "contains"
        and old.negated != new.negated
        and not _share_words(old, new)
    ):
        return None
    opposite = old.relation == new.relation and old.expected == new.expected and old.slack == new.slack
    if not opposite and strength(new) < strength(old) and not (old.negated and not new.negated):
        return _weaker(confidence - 0.1, "A looser kind of check took its place.")
    if not opposite and strength(new) > strength(old) and old.expected is None and old.negated == new.negated:
        return Reading(confidence - 0.1)
    if (
        old.relation == new.relation
        and old.negated == new.negated
        and _same_value(old.expected, new.expected)
    ):
        if old.slack == new.slack:
            return Reading(confidence)
        if old.slack is None:
            return _weaker(confidence, "An option loosens the match.")
    resemblance = likeness(old.expected, new.expected) if old.expected and new.expected else 0
    return _changed(confidence - 0.1 + 0.1 * resemblance, "The check expects something else.")


def _share_words(old: Claim, new: Claim) -> bool:
    return bool(old.expected and new.expected and words(old.expected) & words(new.expected))


def _same_value(old: Term | None, new: Term | None) -> bool:
    """A computed value that is now obtained in another way, as when setup code has changed."""
    if old is None or new is None or old == new:
        return old == new
    if is_constant(old) or is_constant(new) or old.op != new.op or old.op == "name":
        return False
    if old.op in ("list", "dict", "pair", "template"):
        return len(old.args) == len(new.args) and all(map(_same_value, old.args, new.args))
    if old.op == "call" and all(map(is_constant, old.arguments)) and old.arguments != new.arguments:
        return False
    return accessor(old) == accessor(new) != ""


def _read_relocated(old: Claim, new: Claim, alike: float) -> Reading | None:
    """Two checks on elements that are found in different ways."""
    was, now = sought_text(old.target), sought_text(new.target)
    present = asks_presence(old) and not asks_absence(old)
    if present and was and new.aspect == "text" and new.expected and not new.negated:
        return _read_text(was, new.expected, 1.2 + alike) if words(was) & words(new.expected) else None
    shown = old.expected if old.aspect == "text" and not old.negated else None
    if shown and now and asks_presence(new) and not asks_absence(new) and words(shown) & words(now):
        return _read_text(shown, now, 1.2 + alike)
    if not (asks_presence(old) and asks_presence(new)):
        if old.demand == new.demand and old.aspect == new.aspect:
            return Reading(1.0 + alike)
        same_kind = old.aspect == new.aspect != ""
        reading = _read_same_subject(old, new, 0.6 + alike) if alike >= 0.3 or same_kind else None
        related = alike > 0 or (old.expected and new.expected and likeness(old.expected, new.expected) > 0)
        return reading if reading and (related or not reading.kind) else None
    if asks_absence(old) != asks_absence(new):
        return _changed(alike, "The opposite state is expected.") if alike >= _ALIKE else None
    if present and choices(new.target) > choices(old.target) and alike > 0:
        return _weaker(1.0 + alike, "Another element now satisfies the check too.")
    if present and old.relation == "visible" and new.relation == "attached" and alike > 0:
        return _weaker(0.8 + alike, "The element no longer has to be visible.")
    if was and not words(was) & words(new.target) and not _may_be_reworded(old.target, new.target):
        return None
    if was and now and was != now:
        if not present:
            return (
                Reading(1.0 + alike)
                if text_within(was, now)
                else _changed(0.5 + alike, "Other text is sought.")
            )
        return _read_text(was, now, 0.7 + alike)
    if any(argument.text in ("body", "html") for argument in new.target.arguments):
        return None
    if present and was and not now and new.target.arguments[:1] == old.target.arguments[:1] != ():
        return _weaker(0.8 + alike, "The element's text is no longer required.")
    return Reading(0.6 + alike + (0.5 if was and was == now else 0))


def _may_be_reworded(old: Term, new: Term) -> bool:
    """Whether two locators that share no text can still be after the same element."""
    roles = [{link.arguments[0].text for link in each.chain() if link.arguments} for each in (old, new)]
    if not roles[0].isdisjoint(_CONTROLS) or is_in("label_locators", old.label):
        return True
    same_role = "role" not in old.label.lower() or roles[0] == roles[1]
    return old.label == new.label and same_role


def _read_text(was: Term, now: Term, confidence: float) -> Reading:
    if text_within(now, was) or (words(was) - {"i"} == words(now) - {"i"} and "|" not in str(now.value)):
        return Reading(confidence + 0.2)
    if text_within(was, now):
        return _weaker(confidence + 0.1, "Less of the text is required.")
    return _changed(confidence - 0.2, "Other text is expected.")


def _weaker(confidence: float, reason: str) -> Reading:
    return Reading(confidence, Kind.ASSERTION_WEAKENED, reason)


def _changed(confidence: float, reason: str) -> Reading:
    return Reading(confidence, Kind.EXPECTED_VALUE_CHANGED, reason)
