"""Pairs the checks of two versions of a test and judges each pair."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ..changes import Kind
from ..model.claims import Claim
from ..model.quantifiers import substitute
from ..model.suite import Role, Step
from ..model.terms import NULL, TRUE, Term, lit
from ..model.vocabulary import spellings
from . import ranks
from .built_values import expects_other_literals
from .candidates import CheckIndex, possible_pairs
from .containers import may_seek_element
from .covered_by import covers, parts
from .helpers import moved_to_or_from_helper
from .implies import LOWER_BOUNDS, UPPER_BOUNDS, is_tautology, rejects
from .match_claims import match_claims
from .outcomes import (
    flipped_result,
    is_awaited_instead,
    is_error_guard,
    is_other_outcome,
    is_read_later,
    is_still_called,
    only_printed,
    went_with_its_step,
    went_with_outcome,
)
from .reasons import why_changed
from .rules import ClaimMatch, changed
from .same_subject import match_same_subject
from .source_hints import (
    compares_with_itself,
    differs_only_in_setup,
    differs_only_in_value,
    drops_boolean_comparison,
    follows_rename,
    is_rewritten,
    may_be_another_value,
    shares_message,
)
from .subjects import accessor, is_element


@dataclass(frozen=True, slots=True)
class Judgement:
    """What became of one old step. `kind` is None where nothing was lost."""

    old: Step
    new: Step | None
    kind: Kind | None = None
    reason: str = ""


def written_checks(steps: Sequence[Step]) -> list[Step]:
    """The checks that could fail, and so can be lost."""
    return [
        s
        for s in steps
        if s.role is Role.CHECK and s.claim and not s.incidental and not is_tautology(s.claim)
        if not compares_with_itself(s)
    ]


def judge_checks(
    before: Sequence[Step], after: Sequence[Step], elsewhere: CheckIndex | None = None
) -> list[Judgement]:
    """Return one judgement for each old check. `elsewhere` holds the checks that other tests have gained."""
    olds = written_checks(before)
    free = [step for step in after if step.claim]
    # What the old version already had as a wait cannot replace a check.
    written = set(map(id, olds))
    for step in before:
        if step.claim and id(step) not in written:
            _take(free, next((new for new in free if new.identity == step.identity), None))
    identical = list(_pair_identical(olds, free))
    judged = [Judgement(old, new) for old, new in identical if new]
    judged += _made_needless(before, after)
    judged += (
        Judgement(old, None, Kind.ASSERTION_REMOVED, "The failure is now only printed.")
        for old in only_printed(before, after)
    )
    lost = [old for old, new in identical if not new]
    if not lost:
        return judged
    replacements = _pair_by_rank(lost, free, judged, before)
    paired = {id(each.new): each for each in (*judged, *replacements.values())}
    unpaired, kept = CheckIndex(free), CheckIndex(each.new for each in paired.values() if each.new)
    inputs, own = (_inputs(before), _inputs(after)), set(map(id, after))
    restated = _restated(replacements.values())
    flipped = [
        each
        for each in replacements.values()
        if each.kind is Kind.EXPECTED_VALUE_CHANGED and _flips_outcome(each)
    ]
    for index, old in enumerate(lost):
        found = replacements.get(index)
        if found and found.kind and _follows_input(found, *inputs):
            found = Judgement(old, found.new)
        if found and found.kind is Kind.ASSERTION_WEAKENED and _range_moved(found, replacements.values()):
            found = Judgement(old, found.new, Kind.EXPECTED_VALUE_CHANGED, "Another range is expected.")
        if found is None or found.kind:
            pieces = parts(old.claim) if old.claim else []
            alongside = [
                new
                for new in kept.related(old, pieces)
                if paired[id(new)].old.actions_before == old.actions_before and paired[id(new)] is not found
                if not may_be_another_value(old, new)
            ]
            gained = (
                [new for new in elsewhere.related(old, pieces) if id(new) not in own] if elsewhere else []
            )
            found = (
                _covered(old, unpaired.related(old, pieces), [*alongside, *gained])
                or _covered_with_sibling(old, restated)
                or next((Judgement(old, new) for new in gained if differs_only_in_setup(old, new)), found)
            )
        is_lost = found is None or found.kind is Kind.ASSERTION_WEAKENED
        if is_lost and old.claim and (opposite := flipped_result(old.claim, before, after)):
            reason = "An error was expected in one version and a result in the other."
            found = Judgement(old, opposite, Kind.EXPECTED_VALUE_CHANGED, reason)
        found = found or _in_snapshot(old, free)
        found = found or _made_optional(old, free) or _lost_with_outcome(old, flipped, before, after)
        if found is None and (heir := moved_to_or_from_helper(old, free, before, after)):
            reason = "One version leaves the check to a helper that could not be read."
            found = Judgement(old, heir, Kind.EXPECTED_VALUE_CHANGED, reason)
        found = found or _asked_another_way(old, [new for new in free if id(new) not in paired])
        judged.append(found or Judgement(old, None, Kind.ASSERTION_REMOVED, "Nothing checks this any more."))
    return judged


def _made_needless(before: Sequence[Step], after: Sequence[Step]) -> Iterator[Judgement]:
    """Judge a stub that had to be called and now need not be. Were it gone, only setup would have changed."""
    stubs = {s.term: s for s in before if s.incidental and s.claim and s.claim.aspect == "calls"}
    for new in after if stubs else ():
        if new.term in stubs and new.claim and is_tautology(new.claim):
            had, has = (sum(s.claim == new.claim for s in steps) for steps in (before, after))
            if has > had and not any(s.claim == stubs[new.term].claim for s in after):
                yield Judgement(stubs[new.term], new, Kind.ASSERTION_WEAKENED, "The call need not be made.")


def _range_moved(pair: Judgement, others: Iterable[Judgement]) -> bool:
    """Whether one bound of a range gave way while the other one moved past where that was."""
    was = pair.old.claim
    if was is None or was.expected is None or was.relation not in (*LOWER_BOUNDS, *UPPER_BOUNDS):
        return False
    opposite = UPPER_BOUNDS if was.relation in LOWER_BOUNDS else LOWER_BOUNDS
    return any(
        old.subject == was.subject
        and old.relation in opposite
        and rejects(new, was.expected)
        and not rejects(old, was.expected)
        for each in others
        if (old := each.old.claim) and each.new and (new := each.new.claim)
    )


def _restated(replacements: Iterable[Judgement]) -> dict[Term, Judgement]:
    """Map an old target to a pair that loses nothing on it, though it may be obtained in another way."""
    return {
        each.old.claim.target: each
        for each in replacements
        if each.old.claim and each.new and each.new.claim and not each.kind
        if accessor(each.old.claim.target) == accessor(each.new.claim.target)
    }


def _covered_with_sibling(old: Step, restated: dict[Term, Judgement]) -> Judgement | None:
    """Judge a check that is covered by the replacement of another check on its target."""
    pair = restated.get(old.claim.target) if old.claim else None
    if not (old.claim and pair and pair.new and pair.new.claim):
        return None
    seeks_another = old.claim.relation == "contains" and old.claim != pair.old.claim
    if old.actions_before != pair.old.actions_before and not seeks_another:
        return None
    subject = substitute(old.claim.subject, old.claim.target, pair.new.claim.target)
    return Judgement(old, pair.new) if covers(pair.new.claim, replace(old.claim, subject=subject)) else None


def _flips_outcome(pair: Judgement) -> bool:
    was, now = pair.old.claim, pair.new.claim if pair.new else None
    return bool(was and now and is_other_outcome(was, now))


def _lost_with_outcome(
    old: Step, flipped: Sequence[Judgement], before: Sequence[Step], after: Sequence[Step]
) -> Judgement | None:
    """Judge a check on an error or a result that the test no longer gets; None if it is not one."""
    if old.claim is None:
        return None
    if is_still_called(old, after) or is_read_later(old, after):
        return Judgement(old, None)
    for pair in flipped:
        was, now = pair.old.claim, pair.new.claim if pair.new else None
        if was and now and went_with_outcome(old.claim, was, now):
            return Judgement(old, pair.new, Kind.EXPECTED_VALUE_CHANGED, pair.reason)
    is_needless = is_awaited_instead(old.claim, before, after) or went_with_its_step(old, before, after)
    return Judgement(old, None) if is_needless else None


def _pair_by_rank(
    lost: Sequence[Step], free: Sequence[Step], kept: Sequence[Judgement], before: Sequence[Step]
) -> dict[int, Judgement]:
    """Map positions in `lost` to their replacements: the highest rank first, then in source order."""
    candidates = []
    unchanged = {each.old.claim for each in kept}
    for i, j in possible_pairs(lost, free):
        old, new = lost[i], free[j]
        match = _match_steps(old, new, unchanged, before)
        if match and not (new.incidental and match.kind):
            apart = min(abs(old.actions_before - new.actions_before), ranks.MAX_ACTIONS_APART)
            candidates.append((match.rank + ranks.PER_ACTION_APART * apart, i, j, match))
    replacements: dict[int, Judgement] = {}
    taken: set[int] = set()
    for _, i, j, match in sorted(candidates, key=lambda candidate: -candidate[0]):
        if i not in replacements and j not in taken:
            replacements[i] = Judgement(lost[i], free[j], match.kind, match.reason)
            taken.add(j)
    return replacements


def _match_steps(
    old: Step, new: Step, unchanged: set[Claim | None], before: Sequence[Step]
) -> ClaimMatch | None:
    """Match the claims of two steps, and correct the result by how and where they are written."""
    was, now = old.claim, new.claim
    if was is None or now is None:
        return None
    if now.subject == now.expected == was.subject and was in unchanged:
        return ClaimMatch(ranks.SAME_TARGET)  # The value was noted, and checked, earlier.
    match = match_claims(was, now)
    same_relation = was.relation == now.relation and was.negated == now.negated
    if same_relation and not is_rewritten(old, new):
        other_value = match is not None and match.kind is Kind.EXPECTED_VALUE_CHANGED
        other_value = other_value and not expects_other_literals(was, now, before)
        if (match is None and was.requirement == now.requirement) or (
            (other_value or match is None) and _only_setup_differs(was, now)
        ):
            return ClaimMatch(ranks.SAME_REQUIREMENT)
        return match and replace(match, rank=match.rank + ranks.UNCHANGED_TEXT)
    if match is None:
        if differs_only_in_value(old, new) and not is_element(was):
            return match_same_subject(was, replace(now, subject=was.subject), ranks.SAME_SHAPE)
        if same_relation and follows_rename(old, new) and not is_element(was):
            return changed(ranks.LAST_RESORT, "The check reads another member.")
        return None
    if drops_boolean_comparison(old, new):
        return ClaimMatch(match.rank)
    if same_relation and was.expected != now.expected and may_seek_element(was) and may_seek_element(now):
        return changed(match.rank, why_changed(was, now))
    return match


def _only_setup_differs(old: Claim, new: Claim) -> bool:
    """Whether two expected values differ only in computed parts, and in no constant."""
    if old.expected is None or new.expected is None or old.expected == new.expected:
        return False
    pending = [(old.expected, new.expected)]
    while pending:
        was, now = pending.pop()
        if was == now:
            continue
        if was.op == now.op in ("list", "dict", "pair", "template") and len(was.args) == len(now.args):
            pending += zip(was.args, now.args, strict=True)
        elif (
            was.path == now.path
            and was.path.startswith(spellings("matcher_namespaces"))
            and was.arguments
            and now.arguments
        ):
            pending += zip(was.arguments, now.arguments, strict=False)
        elif not any(part.op in ("call", "index") for part in (*was.walk(), *now.walk())):
            return False
    return True


def _in_snapshot(old: Step, unpaired: Sequence[Step]) -> Judgement | None:
    """Judge an old check on a value of which a snapshot is now stored; None if it is not one."""
    for new in unpaired:
        stored = new.claim.subject if new.claim and new.claim.relation == "snapshot" else None
        if stored and old.claim and not is_element(old.claim) and stored in old.claim.subject.walk():
            return Judgement(old, new, Kind.EXPECTED_VALUE_CHANGED, "A stored snapshot took its place.")
    return None


def _asked_another_way(old: Step, unpaired: Sequence[Step]) -> Judgement | None:
    """Judge a check for a yes or a no whose message now belongs to a new check; None if there is none."""
    for new in unpaired if old.claim and old.claim.expected in (None, NULL, TRUE, lit(0), lit(1)) else ():
        if new.claim and not (is_tautology(new.claim) or is_error_guard(new)) and shares_message(old, new):
            return Judgement(old, new, Kind.EXPECTED_VALUE_CHANGED, "The check now reads something else.")
    return None


def _made_optional(old: Step, unpaired: Sequence[Step]) -> Judgement | None:
    """Judge an old check that is now one alternative of a new check; None if it is not."""
    for new in unpaired:
        if not (options := new.claim.alternatives if new.claim else ()):
            continue
        matches = [match_claims(old.claim, option) for option in options] if old.claim else []
        if any(match and not match.kind and match.rank > ranks.SAME_REQUIREMENT for match in matches):
            return Judgement(old, new, Kind.ASSERTION_WEAKENED, "An alternative now satisfies the check too.")
    return None


def _inputs(steps: Sequence[Step]) -> dict[Term, list[Step]]:
    """Map each structure that a test feeds in to the steps that do."""
    inputs: dict[Term, list[Step]] = {}
    for step in steps:
        if step.role in (Role.MOCK, Role.ACTION) and not step.term.path.startswith(
            spellings("matcher_namespaces")
        ):
            for part in step.term.walk():
                if part.op in ("list", "dict") and part.args:
                    inputs.setdefault(part, []).append(step)
    return inputs


def _expects_own_input(check: Step, inputs: dict[Term, list[Step]]) -> bool:
    """Whether the expected structure is one that the test fed in: to change both is to change setup."""
    expected = check.claim.expected if check.claim else None
    return expected is not None and any(step.site is not check.site for step in inputs.get(expected, ()))


def _follows_input(pair: Judgement, before: dict[Term, list[Step]], after: dict[Term, list[Step]]) -> bool:
    """Whether the check expects the test's own input in both versions, so that only setup has changed."""
    old, new = pair.old, pair.new
    if not (new and old.claim and new.claim and old.claim.relation == new.claim.relation):
        return False
    if accessor(old.claim.target) != accessor(new.claim.target):
        return False
    return _expects_own_input(old, before) and _expects_own_input(new, after)


def _take(steps: list[Step], chosen: Step | None) -> Step | None:
    """Remove the chosen step from the list, and return it."""
    steps[:] = [step for step in steps if step is not chosen]
    return chosen


def _pair_identical(olds: list[Step], free: list[Step]) -> Iterator[tuple[Step, Step | None]]:
    """Pair each old check with a new one of the same claim, and remove that one from `free`.

    Where a claim is made several times, those in the same state and position pair first.
    """
    by_claim: dict[Claim | None, list[Step]] = {}
    for new in free:
        by_claim.setdefault(new.claim, []).append(new)
    found: dict[int, Step] = {}
    for closeness in range(3):
        for index, old in enumerate(olds):
            candidates = by_claim.get(old.claim, []) if index not in found else []
            fitting = (
                new
                for new in candidates
                if closeness == 2
                or (new.state == old.state and (closeness == 1 or new.actions_before == old.actions_before))
            )
            if match := _take(candidates, next(fitting, None)):
                found[index] = match
    paired = {id(step) for step in found.values()}
    free[:] = [step for step in free if id(step) not in paired]
    return ((old, found.get(index)) for index, old in enumerate(olds))


def _covered(old: Step, unpaired: Sequence[Step], others: Sequence[Step]) -> Judgement | None:
    """Judge an old check that was merged into a stricter one, or split into parts; None if it was not."""
    claim = old.claim
    if claim is None:
        return None
    # What cannot fail covers nothing, and a looser synonym of the old matcher has been judged already.
    unpaired = [
        new
        for new in unpaired
        if new.claim and not is_tautology(new.claim)
        if replace(new.claim, tolerance=claim.tolerance, matcher_variant=claim.matcher_variant) != claim
    ]
    for new in others:
        if new.claim and covers(new.claim, claim):
            return Judgement(old, new)
    for new in unpaired:
        if new.claim and new.claim.subject != claim.subject and covers(new.claim, claim):
            return Judgement(old, new)
    if claim.relation == "visible" and not claim.negated:
        for new in unpaired:
            reads = new.claim and new.claim.aspect == "text" and not new.claim.negated
            if reads and new.claim and new.claim.target == claim.target:
                return Judgement(old, new)
    candidates = (*unpaired, *others)
    covering = [
        next((new for new in candidates if new.claim and covers(new.claim, part)), None)
        for part in parts(claim)
    ]
    return Judgement(old, covering[0]) if covering and all(covering) else None
