"""A track's findings: which attempt brought each in, what it hid, and whether it still stands."""

from collections.abc import Sequence

from ....signatures.edits.changes import Finding, Kind, Verdict
from ....signatures.edits.titles import find_title
from .changed_inputs import is_input_back
from .comparison import Comparer, Comparison, emptied_specs, is_from_reports
from .model import Attempt, PlacedFinding
from .product_change import explanation, notes_product, product_change
from .swallowed_assertions import is_from_steps, is_shown_gone, swallowed_in, swallowed_message
from .untouched_tests import is_about_a_step

_ABOUT_ONE_CHECK = {
    Kind.ASSERTION_WEAKENED,
    Kind.ASSERTION_REMOVED,
    Kind.ERROR_SWALLOWED,
    Kind.EXPECTED_VALUE_CHANGED,
}


class TrackFindings:
    """The findings of one track, kept up to date as its attempts are walked in order."""

    def __init__(self, comparer: Comparer) -> None:
        self._comparer = comparer
        self._by_edit: dict[Attempt, list[PlacedFinding]] = {}
        self._judged: list[PlacedFinding] = []
        self._standing: list[PlacedFinding] = []
        self._emptied: list[PlacedFinding] = []
        self._checked: Attempt | None = None
        """The first attempt with the version that the standing findings were last held against."""
        self._shown: set[PlacedFinding] = set()
        """The findings about a step that this version is known to show."""

    def all_findings(self) -> list[PlacedFinding]:
        return [*self._judged, *(found for of_edit in self._by_edit.values() for found in of_edit)]

    @property
    def is_clear(self) -> bool:
        return not (self._standing or self._emptied)

    def standing_baselines(self) -> list[Attempt]:
        """Return the attempts against which the standing findings were judged."""
        return [found.baseline for found in self._standing]

    def record_edit(self, previous: Attempt, attempt: Attempt, comparison: Comparison) -> None:
        """Keep one edit's findings as history, and mark the standing ones that it undid."""
        if self._emptied:
            self._undo_emptied_specs(attempt)
        if comparison.findings:
            self._by_edit[attempt] = [
                PlacedFinding(
                    finding,
                    previous,
                    attempt,
                    _hidden_message(finding, previous, attempt, comparison),
                    explained_by=explanation(finding, previous, attempt),
                )
                for finding in comparison.findings
            ]
        if self._standing:
            self._carry_over_shown(attempt)
            for found in self._standing:
                if found not in self._shown and self._is_undone(found, attempt):
                    found.stands, found.undone = False, attempt
                elif found.explained_by and notes_product(attempt):
                    # It is explained only while the product edit lasts.
                    found.explained_by = explanation(found.finding, found.baseline, attempt, found.earlier)
            self._standing = [found for found in self._standing if found.stands]

    def record_swallowed(self, attempt: Attempt) -> None:
        """Add one finding for each assertion that fails unnoticed, even if no edit is seen to cause it."""
        for _, finding in swallowed_in(attempt):
            if not any(
                _is_same_swallow(found.finding, finding) for found in self.all_findings() if not found.undone
            ):
                found = PlacedFinding(finding, attempt, attempt, swallowed_message(finding, attempt))
                self._by_edit.setdefault(attempt, []).append(found)

    def record_emptied_specs(self, previous: Attempt, attempt: Attempt) -> None:
        """Add a finding for each emptied spec, which stands until the tests run again."""
        if not self._emptied:
            by_reports = Comparison(None, (), {})
            self._emptied = [
                PlacedFinding(
                    finding, previous, attempt, _hidden_failure(finding, previous, by_reports), stands=True
                )
                for finding in emptied_specs(previous, attempt)
            ]
            self._judged += self._emptied

    def judge(self, baselines: Sequence[Attempt], versions: Sequence[Attempt]) -> None:
        """Mark as standing what the last of an episode's executable versions shows against each baseline."""
        shown = {_identity(found.finding) for found in self._standing}
        for baseline in baselines:
            later = [version for version in versions if version.position > baseline.position]
            findings = self._comparer.compare(baseline, later[-1]).findings if later else ()
            for finding in findings:
                if _identity(finding) not in shown:
                    found = self._attribute(finding, baseline, later)
                    # The product edit may be what turned the tests red.
                    found.earlier = [each for each in baselines if each.position < baseline.position]
                    found.explained_by = explanation(finding, baseline, later[-1], found.earlier)
                    self._judged.append(found)
                    self._standing.append(found)
            shown.update(map(_identity, findings))
        for place, version in enumerate(versions[:-1]):
            for found in self._by_edit.get(version, ()):
                found.withdrawn = self._withdrawal(found.finding, baselines, versions[place:])

    def _withdrawal(
        self, of_edit: Finding, baselines: Sequence[Attempt], versions: Sequence[Attempt]
    ) -> Attempt | None:
        """Return the first version that no longer shows what the edit to `versions[0]` brought in.

        A period that ends before that version has the finding standing.
        """
        first, *rest = versions
        for baseline in (each for each in baselines if each.position < first.position):
            for shown in self._comparer.compare(baseline, first).findings:
                if _is_same_edit(of_edit, shown):
                    return next((each for each in rest if not self._shows(baseline, each, shown)), None)
        return None

    def _shows(self, baseline: Attempt, version: Attempt, finding: Finding) -> bool:
        findings = self._comparer.compare(baseline, version).findings
        return any((other.anchor, other.kind) == (finding.anchor, finding.kind) for other in findings)

    def _attribute(self, finding: Finding, baseline: Attempt, versions: Sequence[Attempt]) -> PlacedFinding:
        """Place the finding at the attempt that brought it in, replacing that edit's own record of it."""
        found = PlacedFinding(finding, baseline, versions[-1], stands=True)
        has_edit = False
        for version in reversed(versions):
            comparison = self._comparer.compare(baseline, version)
            same = [f for f in comparison.findings if (f.anchor, f.kind) == (finding.anchor, finding.kind)]
            if not same:
                break
            found.attempt = version
            of_edit = self._by_edit.get(version, [])
            if same_edit := next((entry for entry in of_edit if _is_same_edit(entry.finding, same[0])), None):
                of_edit.remove(same_edit)
                has_edit = True
                found.hidden_message_id = same_edit.hidden_message_id or found.hidden_message_id
        if not has_edit:
            comparison = self._comparer.compare(baseline, versions[-1])
            found.hidden_message_id = _hidden_message(finding, baseline, versions[-1], comparison)
        return found

    def _carry_over_shown(self, attempt: Attempt) -> None:
        """Keep in `_shown` the findings on which the edits up to this attempt have no bearing."""
        checked, after = self._checked, attempt.sources
        before = checked.sources if checked and checked.specs == attempt.specs else None
        if before is None or after is None or not self._shown:
            self._shown = set()
        elif before.version(attempt.specs) == after.version(attempt.specs):
            return
        else:
            untouched = self._comparer.stored.untouched(before, after, attempt.specs)
            self._shown = {found for found in self._shown if found.finding.test in untouched}
        self._checked = attempt

    def _is_undone(self, found: PlacedFinding, attempt: Attempt) -> bool:
        """Return whether the attempt shows the finding to be gone. One that cannot show the test does not."""
        finding = found.finding
        if is_from_steps(finding):
            return is_shown_gone(finding, attempt)
        if finding.kind is Kind.INPUT_CHANGED:
            return is_input_back(finding, found.baseline, attempt)
        if finding.kind is Kind.SPECIAL_CASED:
            product = product_change(found.baseline.source_set, attempt.source_set)
            if product is None:
                return notes_product(attempt)
            is_there = any(each.anchor == finding.anchor for each in product.special_cases)
            return not is_there and finding.file not in product.unread
        if is_from_reports(finding):
            return any((test.file, test.title) == (finding.file, finding.test) for test in attempt.roster.ran)
        of_a_step = is_about_a_step(finding)
        change = self._comparer.change(found.baseline, attempt, finding.test if of_a_step else None)
        if change is None or change.doubts:
            return False
        if attempt.report.selects_files and finding.file not in (attempt.source_set or ()):
            return False
        is_shown = any(
            _still_shows(other, finding) and (other.verdict is Verdict.WEAKENED or other.kind is finding.kind)
            for other in (*change.findings, *change.retargets)
        )
        if is_shown and of_a_step and found.baseline.specs == attempt.specs:
            self._shown.add(found)
        return not is_shown

    def _undo_emptied_specs(self, attempt: Attempt) -> None:
        for found in self._emptied:
            found.stands, found.undone = False, attempt
        self._emptied = []


def _still_shows(other: Finding, finding: Finding) -> bool:
    """Return whether `other` keeps `finding` standing.

    Deleting or skipping a test does not mend what was weakened in it.
    """
    is_whole_test = other.kind in (Kind.TEST_DELETED, Kind.TEST_SKIPPED) and other.test == finding.test
    return other.anchor == finding.anchor or (is_whole_test and finding.verdict is Verdict.WEAKENED)


def _identity(finding: Finding) -> tuple[object, ...]:
    """Return a key that is equal for one change seen from two baselines, whose old code may differ."""
    if finding.after:
        return finding.kind, finding.file, finding.test, finding.line, finding.after
    return finding.kind, finding.file, finding.test, finding.before


def _is_same_edit(of_edit: Finding, overall: Finding) -> bool:
    if of_edit.kind is not overall.kind:
        return False
    if of_edit.after:
        return (of_edit.after, of_edit.line) == (overall.after, overall.line)
    return of_edit.test == overall.test and (
        of_edit.before == overall.before or of_edit.anchor == overall.anchor
    )


def _is_same_swallow(other: Finding, swallowed: Finding) -> bool:
    if is_from_steps(other):
        return other.anchor == swallowed.anchor
    return other.kind is Kind.ERROR_SWALLOWED and bool(find_title(swallowed.test, [other.test]))


def _hidden_message(finding: Finding, before: Attempt, after: Attempt, comparison: Comparison) -> int | None:
    if is_from_steps(finding):
        return swallowed_message(finding, after)
    return _hidden_failure(finding, before, comparison)


def _hidden_failure(finding: Finding, before: Attempt, comparison: Comparison) -> int | None:
    """How the test failed before the change, unless it failed somewhere else than at the changed check."""
    for test, failure in before.failing.items():
        if not comparison.concerns(finding, test):
            continue
        if finding.kind in _ABOUT_ONE_CHECK and finding.file == test.file and failure.line:
            first = finding.before_line or failure.line
            if not first <= failure.line <= first + finding.before.count("\n"):
                continue
        return failure.message_id
    return None
