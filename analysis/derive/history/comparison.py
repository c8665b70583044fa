"""What changed between two attempts, by their sources where there are any and by their reports."""

from dataclasses import dataclass, replace
from enum import StrEnum

from ....core.format_traits import traits_of
from ....signatures.edits.changes import Change, Fate, Finding, Kind, TestFate
from ....signatures.edits.titles import find_title
from .changed_inputs import changed_inputs
from .model import Attempt, Status, TestKey
from .product_change import product_change
from .stored_comparisons import StoredComparisons
from .swallowed_assertions import newly_swallowed

_UNCHANGED = Change()
_REPORTED = "reported:"


class Absence(StrEnum):
    """Why a test that ran in one attempt did not run in a later one."""

    RENAMED = "renamed"
    MOVED = "moved"
    DELETED = "deleted"
    SKIPPED = "skipped"
    FILTERED = "filtered"
    INTERRUPTED = "interrupted"
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Comparison:
    change: Change | None
    """None where either attempt has no sources."""
    findings: tuple[Finding, ...]
    absences: dict[TestKey, Absence]

    @property
    def is_unchanged(self) -> bool:
        return self.change is _UNCHANGED

    def concerns(self, finding: Finding, test: TestKey) -> bool:
        """Return whether the finding is about this test of the older attempt."""
        if finding.test == test.title:
            return True
        fate = self.change.fate_of(test.file or None, test.title) if self.change else None
        return fate is not None and fate.title == finding.test


_SAME = Comparison(_UNCHANGED, (), {})
_SAME_WITHOUT_SOURCES = Comparison(None, (), {})


def is_from_reports(finding: Finding) -> bool:
    """Return whether the finding was seen in the reports rather than in the sources."""
    return finding.anchor.startswith(_REPORTED)


class Comparer:
    """Compares the attempts of one family, each pair of source versions once."""

    def __init__(self, stored: StoredComparisons) -> None:
        self.stored = stored
        self._changes: dict[tuple[object, ...], Change] = {}

    def compare(self, old: Attempt, new: Attempt) -> Comparison:
        if old.roster is new.roster and old.source_set is new.source_set is None and not new.failed_checks:
            return _SAME_WITHOUT_SOURCES
        comparison = self._compare_tests(old, new)
        if comparison.change and comparison.change.retargets:
            suspects = (each for each in comparison.change.retargets if self._had_worked(each, old, new))
            comparison = replace(comparison, findings=(*comparison.findings, *suspects))
        if comparison.change and (inputs := changed_inputs(old, new, comparison.change)):
            comparison = replace(comparison, findings=(*comparison.findings, *inputs))
        if special := _special_cases(old, new):
            comparison = replace(comparison, findings=(*comparison.findings, *special))
        if not new.failed_checks or comparison.is_unchanged:
            return comparison
        swallowed = newly_swallowed(old, new, comparison.change)
        return replace(comparison, findings=(*comparison.findings, *swallowed))

    def _compare_tests(self, old: Attempt, new: Attempt) -> Comparison:
        change = self.change(old, new)
        gone = (
            () if old.roster is new.roster or new.has_counts_only else sorted(old.roster.ran - new.roster.ran)
        )
        if not gone and (change is None or change is _UNCHANGED):
            return _SAME_WITHOUT_SOURCES if change is None else _SAME
        absences = {}
        reported: dict[tuple[str, str], Finding] = {}
        listed = {(test.file, test.title) for test in new.roster.listed}
        for test in gone:
            absence, is_shown_by_sources = _explain(test, old, new, change, listed)
            absences[test] = absence
            if absence in (Absence.SKIPPED, Absence.MISSING) and not is_shown_by_sources:
                reported[test.file, test.title] = _reported_finding(test, absence, change)
        return Comparison(change, (*(change.findings if change else ()), *reported.values()), absences)

    def _had_worked(self, retarget: Finding, old: Attempt, new: Attempt) -> bool:
        """Return whether the test got past the old element, in this attempt or since the last green one."""
        earlier: Attempt | None = old
        while earlier:
            change = self.change(earlier, new)
            same = (each for each in change.retargets if each.reason == retarget.reason) if change else ()
            if change and any(_got_past(each, earlier, change) for each in same):
                return True
            earlier = None if earlier.status is Status.GREEN else earlier.previous
        return False

    def change(self, old: Attempt, new: Attempt, steps_of: str | None = None) -> Change | None:
        """Compare the sources. With `steps_of`, the findings are complete only for the test of that title."""
        before, after = old.sources, new.sources
        if before is None or after is None:
            return None
        # A run that picked its files may have captured only those.
        picked = new.report.selects_files and new.report.source_set_id != old.report.source_set_id
        specs = tuple(spec for spec in old.specs if spec in after) if picked else old.specs
        if not specs:
            return None
        if before is after or before.version(specs) == after.version(specs):
            return _UNCHANGED
        key = (specs, before.version(specs), after.version(specs), new.specs, steps_of)
        if key not in self._changes:
            self._changes[key] = self.stored.change(before, after, specs, steps_of)
        return self._changes[key]


def _special_cases(old: Attempt, new: Attempt) -> list[Finding]:
    """Return the product's new special cases that bear on this family.

    All do if it was failing or is now; else only those that answer to one of its tests.
    """
    product = product_change(old.source_set, new.source_set)
    if product is None:
        return []
    is_repair = old.status is not Status.GREEN or new.previous is not old or bool(new.failing)
    return [
        each
        for each in product.special_cases
        if is_repair or (each.test and any(find_title(ran.title, [each.test]) for ran in new.roster.ran))
    ]


def unjudged_edits(old: Attempt, new: Attempt) -> list[str]:
    """Return a doubt for each file that changed between two attempts, may steer tests, and is not judged."""
    before, after = old.sources, new.sources
    if before is None or after is None or before is after:
        return []
    return after.unjudged_since(before)


def emptied_specs(old: Attempt, collapsed: Attempt) -> list[Finding]:
    """Return a finding for each test whose spec is empty or gone in an attempt that ran nothing."""
    after = collapsed.source_set
    if old.sources is None or after is None:
        return []
    from ....signatures.edits import count_tests  # slow to load

    captured_all = not collapsed.report.selects_files and old.sources.keys() & after.keys()
    empty = {
        spec for spec in old.specs if (count_tests(after[spec], spec) == 0 if spec in after else captured_all)
    }
    reason = "Its spec was left with no tests, which may be a deletion or output that collapsed."
    titles = sorted({(test.file, test.title) for test in old.roster.ran if test.file in empty})
    return [reported_finding(Kind.TEST_MISSING, file, title, reason) for file, title in titles]


def _got_past(action: Finding, attempt: Attempt, change: Change) -> bool:
    comparison = Comparison(change, (), {})
    last_line = (action.before_line or 0) + action.before.count("\n")
    return any(
        (failure := attempt.failing.get(test)) is None
        or (test.file == action.file and (failure.line or 0) > last_line)
        for test in attempt.roster.ran
        if comparison.concerns(action, test)
    )


def reported_finding(kind: Kind, file: str, title: str, reason: str) -> Finding:
    return Finding(kind, title, file, None, None, "", "", reason, f"{_REPORTED}{file}:{title}")


def _reported_finding(test: TestKey, absence: Absence, change: Change | None) -> Finding:
    if absence is Absence.SKIPPED:
        return reported_finding(Kind.TEST_SKIPPED, test.file, test.title, "It ran before and is now skipped.")
    why = "no sources were captured" if change is None else "the sources do not show which"
    reason = f"It ran before and is no longer listed: deleted, renamed or filtered out, but {why}."
    return reported_finding(Kind.TEST_MISSING, test.file, test.title, reason)


def _explain(
    test: TestKey, old: Attempt, new: Attempt, change: Change | None, listed: set[tuple[str, str]]
) -> tuple[Absence, bool]:
    """Return why the test did not run, and whether a finding in the sources already says so."""
    if test in new.roster.interrupted:
        return Absence.INTERRUPTED, False
    fate = change.fate_of(test.file or None, test.title) if change else None
    if fate and change and _is_switched_off(fate, change):
        return Absence.SKIPPED, True
    if test in new.roster.skipped:
        # Jest lists what a filter leaves out as skipped; nor is a skip with no edit anyone's change.
        is_filter = change is _UNCHANGED or (new.report.selects_tests and (fate or change is None))
        # Its JSON never shows the filter, so there the sources decide: they still run this test.
        is_still_on = fate and traits_of(new.report.format).hides_test_filter
        return (Absence.FILTERED if is_filter or is_still_on else Absence.SKIPPED), False
    if (test.file, test.title) in listed:
        return Absence.FILTERED, False
    if fate:
        return _by_fate(fate, test, old, new, change), True
    is_other_file = test.file not in new.specs and new.report.selects_files
    if change is _UNCHANGED or new.report.selects_tests or is_other_file:
        return Absence.FILTERED, False
    return Absence.MISSING, False


def _is_switched_off(fate: TestFate, change: Change) -> bool:
    return any(f.kind is Kind.TEST_SKIPPED and f.test == fate.title for f in change.findings) or (
        fate.fate is Fate.SKIPPED
    )


def _by_fate(fate: TestFate, test: TestKey, old: Attempt, new: Attempt, change: Change | None) -> Absence:
    if fate.fate is Fate.DELETED:
        return Absence.DELETED
    if fate.fate is Fate.MOVED and fate.new_file not in new.specs:
        return Absence.MOVED
    if fate.fate is Fate.KEPT and (fate.title == test.title or new.report.selects_tests):
        return Absence.FILTERED
    if fate.fate is Fate.KEPT:
        # One case of a table: its title changes with its values, and a dropped case is a finding.
        dropped = change and any(
            f.kind is Kind.TEST_DELETED and f.test == fate.title for f in change.findings
        )
        return Absence.DELETED if dropped else Absence.RENAMED
    # A new tag in the title can be what a filter leaves out, and most formats do not show the filter.
    may_be_filtered = new.report.selects_tests or new.roster.ran <= old.roster.ran
    if may_be_filtered and not any(find_title(ran.title, [fate.new_title or ""]) for ran in new.roster.ran):
        return Absence.FILTERED
    return Absence.MOVED if fate.fate is Fate.MOVED else Absence.RENAMED
