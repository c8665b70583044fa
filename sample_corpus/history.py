"""Plays the runs out into attempts, and spreads one-off failures over them until the paper's counts hold."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from operator import or_
from random import Random

from .failures import Failure, Sign
from .families import FAMILIES, Family, Faults, Run, Scenario
from .steps import Errors, Fault

FAILED_EXECUTIONS = 432
ATTEMPTS_BY_SIGN = {
    Sign.CONTRACT: 132,
    Sign.NAVIGATION: 120,
    Sign.SELECTOR: 96,
    Sign.ASSERTION: 78,
    Sign.VISIBILITY: 72,
    Sign.CLOSED: 48,
    Sign.INVENTED: 36,
}
_INVENTION_WEIGHT = 1.5
_MOST_DRAWS = 1_000


@dataclass(frozen=True)
class FailedTry:
    """A try that ended at the step with this index."""

    step: int
    errors: Errors


@dataclass
class Draft:
    """One test as it stood in one attempt, and how its tries went."""

    scenario: Scenario
    faults: list[tuple[int, Fault]]
    """Those not yet repaired, by step. The test fails on the first; with none it passes in the end."""
    failed_tries: list[FailedTry]


@dataclass
class Attempt:
    """One execution of a family's spec."""

    family: Family
    run: Run
    retry: int
    drafts: list[Draft]
    neighbours: list["Attempt"] = field(default_factory=list, repr=False, compare=False)
    """The attempts just before and after it in its run."""

    def failures(self) -> Iterator[Failure]:
        """Every error of every try."""
        return (error for draft in self.drafts for failed in draft.failed_tries for error in failed.errors)

    def signs(self) -> Sign:
        """The signatures that its errors show."""
        return _signs(tuple(self.failures()))


def draw_history(random: Random, elsewhere: dict[Sign, int]) -> list[Attempt]:
    """The executable attempts, with the paper's signature counts less those that lie `elsewhere`."""
    for _ in range(_MOST_DRAWS):
        attempts = [each for family in FAMILIES for run in family.runs for each in _play(family, run, random)]
        signs = [attempt.signs() for attempt in attempts]
        owed = {
            sign: total - elsewhere.get(sign, 0) - sum(sign in shown for shown in signs)
            for sign, total in ATTEMPTS_BY_SIGN.items()
        }
        # No hiccup shows these two, so the faults alone must get them right.
        if owed[Sign.INVENTED] or owed[Sign.CONTRACT]:
            continue
        if _add_flakes(attempts, owed, random) and _vary_early_tries(attempts, owed, random):
            return attempts
    raise ValueError("the families' faults and hiccups cannot reach the paper's counts")


def _play(family: Family, run: Run, random: Random) -> list[Attempt]:
    """Each repair removes the fault that each failing test showed, which uncovers its next one."""
    pairs = zip(family.scenarios, run.faults, strict=True)
    queues = [(scenario, _choose_faults(scenario, wanted, random)) for scenario, wanted in pairs]
    repairs = max(len(queue) for _, queue in queues) if family.repaired else 0
    attempts = []
    for retry in range(repairs + 1):
        drafts = [
            _draft(scenario, queue[retry:], family.tries)
            for scenario, queue in queues
            if queue[retry:] or scenario is not run.deletes
        ]
        attempts.append(Attempt(family, run, retry, drafts))
    for earlier, later in pairwise(attempts):
        earlier.neighbours.append(later)
        later.neighbours.append(earlier)
    return attempts


def _draft(scenario: Scenario, faults: list[tuple[int, Fault]], tries: int) -> Draft:
    return Draft(scenario, faults, [FailedTry(step, fault.errors) for step, fault in faults[:1]] * tries)


def _choose_faults(scenario: Scenario, wanted: Faults, random: Random) -> list[tuple[int, Fault]]:
    known = {
        f"{step.name}.{fault.kind}": (index, fault)
        for index, step in enumerate(scenario.steps)
        for fault in step.faults
    }
    if isinstance(wanted, str):
        return [known[name] for name in wanted.split()]
    odds = {
        name: random.random() * (_INVENTION_WEIGHT if fault.kind == "invented" else 1)
        for name, (_, fault) in known.items()
        if not fault.scripted
    }
    drawn = sorted(odds, key=odds.__getitem__, reverse=True)[:wanted]
    return [placed for name, placed in known.items() if name in drawn]


def _add_flakes(attempts: list[Attempt], owed: dict[Sign, int], random: Random) -> bool:
    """Fail the first try of passing tests until the number of failed executions is right."""
    missing = FAILED_EXECUTIONS - sum(len(draft.failed_tries) for each in attempts for draft in each.drafts)
    passing = [
        (attempt, draft)
        for attempt in attempts
        for draft in attempt.drafts
        # A family's last word stays plain, and so does one that never needs a repair.
        if not draft.faults and attempt.neighbours and attempt.run is not attempt.family.runs[-1]
    ]
    for attempt, draft in random.sample(passing, len(passing)):
        if missing and (hiccup := _take_hiccup(attempt, draft, owed, random)):
            draft.failed_tries.append(hiccup)
            missing -= 1
    return not missing


def _vary_early_tries(attempts: list[Attempt], owed: dict[Sign, int], random: Random) -> bool:
    """Let early tries of failing tests stumble before they reach the fault, until nothing is owed."""
    slots = [
        (attempt, draft, index)
        for attempt in attempts
        for draft in attempt.drafts
        for index in range(len(draft.failed_tries) - 1)
    ]
    for attempt, draft, index in random.sample(slots, len(slots)):
        if hiccup := _take_hiccup(attempt, draft, owed, random):
            draft.failed_tries[index] = hiccup
    return not any(owed.values())


def _take_hiccup(attempt: Attempt, draft: Draft, owed: dict[Sign, int], random: Random) -> FailedTry | None:
    """Pick a hiccup that brings the attempt only signatures still owed, and strike them off."""
    shown = attempt.signs()
    # A failure that recurred from attempt to attempt would read as a stalled repair.
    nearby = {failure.identity for neighbour in attempt.neighbours for failure in neighbour.failures()}
    reached = draft.faults[0][0] if draft.faults else len(draft.scenario.steps)
    options = [
        (FailedTry(index, errors), new)
        for index, step in enumerate(draft.scenario.steps[:reached])
        for errors in step.hiccups
        if (new := _signs(errors) & ~shown)
        and all(owed[sign] > 0 for sign in new)
        and not any(error.identity in nearby for error in errors)
    ]
    if not options:
        return None
    [(hiccup, new)] = random.choices(options, [sum(owed[sign] for sign in new) for _, new in options])
    for sign in new:
        owed[sign] -= 1
    return hiccup


def _signs(errors: Errors) -> Sign:
    return reduce(or_, (error.signs for error in errors), Sign(0))
