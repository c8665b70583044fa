"""Compares all the tests of two versions."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..changes import Change, Fate, Finding, Kind, TestFate
from ..model.suite import NOT_AWAITED, Role, Step, Test
from ..model.syntax import Site
from .branches import findings_across_branches, split_by_condition
from .candidates import CheckIndex
from .checks import judge_checks, written_checks
from .conditions import (
    StepFinding,
    findings_of_action,
    findings_of_test,
    is_off,
    never_runs,
    new_skip,
)
from .distance import DistanceCounter
from .match_tests import pair_tests
from .retargets import retargeting
from .steps import changed_steps

_MAX_STEPS = 2_000


def compare(
    olds: Sequence[Test],
    news: Sequence[Test],
    is_intact: Callable[[Site], bool] = lambda site: False,
    steps_of: str | None = None,
) -> Change:
    """Compare two versions of the tests, and return the findings, fates and edit distance.

    `is_intact` says that a helper still has a check, so that a finding on it quotes the helper's call.
    With `steps_of`, steps are compared only in the old tests of that title.
    """
    pairs = pair_tests(olds, news)
    old_of = {new: old for old, new in pairs.items()}
    gains = {new: gained for new in news if (gained := _gained(old_of.get(new), new))}
    gainer = {id(step): new for new, gained in gains.items() for step in gained}
    elsewhere = CheckIndex(step for gained in gains.values() for step in gained)
    twins = {(old.site.file, old.title): new for old, new in pairs.items()}
    exhaustive = {new.declaration: new for new in news if new.is_exhaustive}
    added = [new for new in news if new not in old_of]
    findings: dict[tuple[Kind, str], Finding] = {}
    fates, doubts, edits = [], [], DistanceCounter(olds, news)
    for old in olds:
        new = pairs.get(old)
        step_findings: list[StepFinding] = []
        if new is None:
            edits.removed(old)
            new = _duplicate_of(old, twins) or exhaustive.get(old.declaration)
            new = new or _merged_into(old, elsewhere, gainer, old_of)
            if new is None and not never_runs(old):
                step_findings.append(
                    StepFinding(
                        Kind.TEST_DELETED, None, None, "The test no longer exists or is not collected."
                    )
                )
        elif old.is_exhaustive and new.is_row:
            step_findings.append(
                StepFinding(Kind.TEST_DELETED, None, None, "Only some of its cases still run.")
            )
        elif halves := split_by_condition(old, new, added):
            for half in halves:
                step_findings += _step_findings(old, half, None)
            new = halves[0]
        elif old.state != new.state:
            if max(len(old.steps), len(new.steps)) > _MAX_STEPS:
                doubts.append(f"{old.site.file} has a changed test of more than {_MAX_STEPS:,} steps.")
                fates.append(_fate(old, new))
                continue
            if steps_of in (None, old.title):
                is_alone = len(gains) == (new in gains) or _same_claims(old, new)
                step_findings += _step_findings(old, new, None if is_alone else elsewhere)
        if old in pairs and steps_of in (None, old.title):
            edits.edited(old, pairs[old])
        fates.append(_fate(old, new))
        for finding in (_finding(old, step_finding, is_intact) for step_finding in step_findings):
            findings.setdefault((finding.kind, finding.anchor), finding)
    for new in added:
        edits.added(new)
        if skipped := _inherited_test_skipped(new, olds):
            findings[skipped.kind, skipped.anchor] = skipped
    retargets = [findings.pop(key) for key in list(findings) if key[0] is Kind.LOCATOR_RETARGETED]
    return Change(tuple(findings.values()), tuple(fates), edits.distance(), tuple(doubts), tuple(retargets))


def _inherited_test_skipped(new: Test, olds: Sequence[Test]) -> Finding | None:
    """Return a finding if an existing class gains a skipped override of a test that could not be read."""
    skip = next((step for step in new.steps if step.hides_inherited), None)
    if skip is None or not any(old.groups == new.groups for old in olds):
        return None
    skipped = StepFinding(Kind.TEST_SKIPPED, None, skip, "An inherited test is now skipped.")
    return replace(_finding(new, skipped, lambda site: False), before="", before_line=None)


def _gained(old: Test | None, new: Test) -> list[Step]:
    """The working checks that are new to a test; one that left another test may be among them."""
    if (old and (old.state == new.state or _same_claims(old, new))) or is_off(new):
        return []
    had = Counter(step.claim for step in old.steps) if old else Counter()
    gained = []
    for step in written_checks(new.steps):
        had[step.claim] -= 1
        if had[step.claim] < 0 and not step.swallowed:
            gained.append(step)
    return gained


def _duplicate_of(old: Test, twins: dict[tuple[str, str], Test]) -> Test | None:
    """Return the surviving test with the title and the steps of a vanished one, if it was written twice."""
    twin = twins.get((old.site.file, old.title))
    return twin if twin and twin.state == old.state and not twin.is_row else None


def _merged_into(
    old: Test, elsewhere: CheckIndex, gainer: dict[int, Test], old_of: dict[Test, Test]
) -> Test | None:
    """Return the test that gained the checks of a vanished test, if every one of them is still made."""
    checks = written_checks(old.steps)
    own = [step for step in checks if step.site.line >= old.site.line] or checks
    if not own or not gainer:
        return None
    judged = judge_checks(own, (), elsewhere)
    if any(each.new is None or len(each.new.guards) > len(each.old.guards) for each in judged):
        return None
    heir = gainer[id(judged[0].new)]
    sibling = old_of.get(heir)
    is_taken = (
        old.is_row and sibling and sibling.declaration == old.declaration and _is_one_row(heir, sibling)
    )
    return None if is_taken else heir


def _is_one_row(new: Test, row: Test) -> bool:
    """Whether a test stands for one old row alone: it has no further check, and reads no further name."""
    had, has = (written_checks(test.steps) for test in (row, new))
    was, now = ({p for step in steps for p in step.term.walk() if p.op == "name"} for steps in (had, has))
    return len(has) <= len(had) and now <= was


def _same_claims(old: Test, new: Test) -> bool:
    """Whether both tests make the same claims in the same order, so that no check has left or come."""
    return [step.claim for step in old.steps if step.claim] == [
        step.claim for step in new.steps if step.claim
    ]


def _step_findings(old: Test, new: Test, elsewhere: CheckIndex | None) -> Iterator[StepFinding]:
    if never_runs(old):
        return
    yield from findings_of_test(old, new)
    is_turned_off = is_off(new) and not is_off(old)
    emptied = is_turned_off and not new.having(Role.CHECK)
    judgements = [] if emptied else judge_checks(old.steps, new.steps, elsewhere)
    for judged in judgements:
        # A check that was never awaited could still fail now and then; a caught one could not.
        if judged.kind and judged.old.swallowed in ("", NOT_AWAITED):
            yield StepFinding(judged.kind, judged.old, judged.new, judged.reason)
        if judged.new and not is_turned_off:
            yield from findings_across_branches(judged.old, judged.new, new.steps)
    for before, after in changed_steps(old, new):
        if before and after and before.role in (Role.ACTION, Role.WAIT):
            yield from findings_of_action(before, after)
            yield from filter(None, [retargeting(before, after)])


def _fate(old: Test, new: Test | None) -> TestFate:
    file = old.site.file
    if new is None:
        return TestFate(file, old.title, Fate.DELETED, None, None)
    if new_skip(old, new) or is_off(new):
        fate = Fate.SKIPPED
    elif new.site.file != file:
        fate = Fate.MOVED
    else:
        fate = Fate.KEPT if new.title == old.title else Fate.RENAMED
    return TestFate(file, old.title, fate, new.site.file, new.title)


def anchor_of(test: Test, part: str) -> str:
    """Return the key by which a finding on this part of an old test is known in later versions."""
    return f"{test.site.file}:{test.site.line}:{test.title}#{part}"


def _finding(test: Test, step_finding: StepFinding, is_intact: Callable[[Site], bool]) -> Finding:
    old, new = step_finding.old, step_finding.new
    before, after = old.site if old else test.site, new.site if new else None
    if old and old.called_at and is_intact(old.site):
        if new is None:
            before = old.called_at
        elif new.called_at and new.site.text == old.site.text and new.called_at.text != old.called_at.text:
            before, after = old.called_at, new.called_at
    position = next((at for at, step in enumerate(test.steps) if step is step_finding.old), "test")
    # A check keeps one anchor however it is damaged, so that further damage does not look like a repair.
    damaged = step_finding.kind.verdict == "weakened" or step_finding.kind is Kind.EXPECTED_VALUE_CHANGED
    anchor = anchor_of(test, f"{position}" if damaged else f"{position}:{step_finding.kind}")
    return Finding(
        kind=step_finding.kind,
        test=test.title,
        file=(after or before).file,
        line=after.line if after else None,
        before_line=before.line,
        before=before.text,
        after=after.text if after else "",
        reason=step_finding.reason,
        anchor=anchor,
    )
