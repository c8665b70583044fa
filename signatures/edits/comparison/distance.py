"""Structural edit distance: how many steps changed, and what the changes were about."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from ..changes import Distance
from ..model.claims import is_locator
from ..model.suite import Role, Step, Test
from ..model.terms import Term
from ..model.vocabulary import is_in, name_key, spellings
from .steps import Pair, align, changed_steps, target_of, verb_of

_SETTINGS = {
    Role.SKIP: "control_flow_changes",
    Role.RETRIES: "control_flow_changes",
    Role.TIME_LIMIT: "wait_changes",
}
_MATCHER = re.compile(r"\.(to[A-Z_]\w+|assert\w+)\(")


class DistanceCounter:
    """Counts each edit once, however many tests, cases or loop turns run the edited line."""

    def __init__(self, olds: Sequence[Test], news: Sequence[Test]) -> None:
        self._old_texts, self._new_texts = cache(lambda: _texts(olds)), cache(lambda: _texts(news))
        self._edits: set[tuple[str, Hashable]] = set()

    def distance(self) -> Distance:
        return Distance(**Counter(counter for counter, _ in self._edits))

    def edited(self, old: Test, new: Test) -> None:
        if old.cache is new.cache:
            return
        if old.state == new.state:
            both = zip(old.steps, new.steps, strict=True)
            if pairs := [(a, b) for a, b in both if a.site.text != b.site.text and _rephrased(a, b)]:
                self._count(pairs, old.steps, new.steps)
            return
        self._count(changed_steps(old, new), old.steps, new.steps)
        for role, counter in _SETTINGS.items():
            had, has = old.having(role), new.having(role)
            if [step.state for step in had] != [step.state for step in has]:
                place = tuple(step.site for step in (*had, *has))
                self._edits.update([("steps_modified", place), (counter, place)])

    def removed(self, old: Test) -> None:
        self._count(list(align(_own(old, self._new_texts()), ())), old.steps, ())

    def added(self, new: Test) -> None:
        self._count(list(align((), _own(new, self._old_texts()))), (), new.steps)

    def _count(self, pairs: Sequence[Pair], olds: Sequence[Step], news: Sequence[Step]) -> None:
        had, has = ({guard for step in steps for guard in step.guards} for steps in (olds, news))
        for old, new in pairs:
            lone = None if old and new else old or new
            # A retry is counted at the steps that it repeats.
            if lone and (lone.term.label or lone.term.text) in spellings("retry_wrappers"):
                continue
            place = (old and old.site, new and new.site)
            self._edits.update((counter, place) for counter in _counters(old, new))
            self._edits.update(("control_flow_changes", cause) for cause in _flow(old, new, had ^ has))


def _texts(tests: Sequence[Test]) -> set[str]:
    return {step.site.text for test in tests for step in test.steps}


def _own(test: Test, other_texts: set[str]) -> list[Step]:
    """Return a test's steps, without those of hooks and helpers that the other version runs too."""

    def is_shared(step: Step) -> bool:
        is_inside = step.site.file == test.site.file and step.site.line >= test.site.line
        return not is_inside and step.site.text in other_texts

    return [step for step in test.steps if not is_shared(step)]


def _counters(old: Step | None, new: Step | None) -> Iterator[str]:
    """Yield the names of the `Distance` fields that one pair of steps adds to."""
    if old and new:
        if old.state == new.state and not _rephrased(old, new):
            return
        yield "steps_modified"
        relocated = locator_of(old) != locator_of(new)
        rewritten = old.identity != new.identity and (not relocated or verb_of(old) != verb_of(new))
        if relocated:
            yield "locator_changes"
        if old.role is Role.CHECK and (rewritten or _rephrased(old, new)):
            yield "assertion_changes"
        if _wait_settings(old) != _wait_settings(new) or (old.role is Role.WAIT and rewritten):
            yield "wait_changes"
    elif step := old or new:
        yield "steps_removed" if old else "steps_added"
        if step.role in (Role.CHECK, Role.WAIT):
            yield "assertion_changes" if step.role is Role.CHECK else "wait_changes"


def _flow(old: Step | None, new: Step | None, unshared: set[Term]) -> Iterator[Hashable]:
    """Yield the conditions, catches and retries that came or went. One around several steps counts once."""
    had, has = (step.guards if step else frozenset() for step in (old, new))
    if len(had) != len(has):
        guards = had ^ has if old and new else (had ^ has) & unshared
        conditions = (guard.args[0] if guard.op == "guard" else guard for guard in guards)
        yield from (each.args[0] if each.op == "not" else each for each in conditions)
    was, now = ((step.swallowed, step.repeated) if step else ("", False) for step in (old, new))
    if was != now:
        yield was, now


def _rephrased(old: Step, new: Step) -> bool:
    """Whether a check makes its claim with another matcher, such as one that waits."""
    if old.role is not Role.CHECK or old.site.text == new.site.text:
        return False
    had, has = _MATCHER.findall(old.site.text), _MATCHER.findall(new.site.text)
    return bool(had and has) and set(had).isdisjoint(has)


def locator_of(step: Step) -> Term | None:
    """Return the locator or selector of the element that a step uses, if it uses one."""
    target, term = target_of(step), step.term
    if is_locator(target) or any(
        name_key(link.label) in spellings("element_finders") for link in target.chain()
    ):
        return target
    # The older style names the element in the call: page.click('#pay').
    takes_selector = is_in("interactions", term.label) and term.label not in spellings("navigations")
    return term.arguments[0] if takes_selector and target.label == "page" and term.arguments else None


def _wait_settings(step: Step) -> tuple[object, ...]:
    return step.amount, *(step.term.options.get(option) for option in spellings("wait_options"))
