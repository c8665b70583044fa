"""Joins what the runs showed to the reading of a change."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ...signatures.edits.changes import Change, Finding, Kind
from ...signatures.edits.grouping import GroupedFinding
from ...signatures.edits.titles import find_title
from ...signatures.product.edits import product_edits
from ...signatures.product.explain import Explainer
from ...signatures.product.words import mentions, module_name
from ...sources.file_changes import FileChanges
from ...sources.languages import is_judged, language_of
from ..result import CheckFinding, Proof, RedTest
from . import evidence, failures
from .edits import differ_in_values, edits_for, gains_check, is_plain_repair, name_of
from .prove import SUITE, Outcome, Prover, parents, results
from .runs import Run, Runs, TestKey
from .sides import split

_CHANGED_CHECKS = (Kind.ASSERTION_WEAKENED, Kind.EXPECTED_VALUE_CHANGED)
_VALUES = (Kind.EXPECTED_VALUE_CHANGED, Kind.INPUT_CHANGED)
_REPAIRS = (Kind.TIMEOUT_RAISED, Kind.LOCATOR_RETARGETED)


@dataclass(frozen=True, slots=True)
class Reading:
    """What `check` made of a change without running it. There is a finding for each group."""

    change: Change
    groups: Sequence[GroupedFinding]
    findings: Sequence[CheckFinding]


class Judged(NamedTuple):
    findings: list[CheckFinding]
    doubts: Sequence[str]
    failures: Sequence[RedTest]
    summary: str


def judge(
    runs: Runs,
    files: FileChanges,
    reading: Reading,
    strict: bool,
    progress: Callable[[str], None] | None = None,
) -> Judged:
    """Run the tests, and return the findings and doubts as they stand after that."""
    tell = progress or (lambda doing: None)
    tell("Running the tests as they are")
    now = runs.run([])
    findings, doubts = list(reading.findings), reading.change.doubts
    if now.fault:
        said = evidence.unproven(now.fault)
        findings = [replace(each, proof=Proof.UNPROVEN, evidence=said) for each in findings]
        return Judged(findings, [*doubts, said], (), "The tests could not be run.")
    if now.exit_code:
        return Judged(findings, doubts, _red_tests(now), "Nothing is proved until the tests pass.")
    return _Judge(runs, now, files, reading, strict, tell).judged()


def _red_tests(run: Run) -> list[RedTest]:
    red = [RedTest(path, "", failures.gist(error)) for path, error in run.load_errors.items()]
    failed = ((key, test) for key, test in run.tests.items() if test.status == "failed")
    red += [RedTest(key.file, key.title, failures.gist(test.message)) for key, test in failed]
    if red or not run.exit_code:
        return red
    last = " ".join(" ".join(run.output.strip().split("\n")[-5:]).split())
    return [RedTest("", "", f"The command exited with {run.exit_code}. {last}".strip())]


class _Judge:
    def __init__(
        self,
        runs: Runs,
        now: Run,
        files: FileChanges,
        reading: Reading,
        strict: bool,
        tell: Callable[[str], None],
    ) -> None:
        self._now, self._files, self._reading, self._strict = now, files, reading, strict
        self._sides = split(files)
        self._prover = Prover(runs, now, files, self._sides, reading.change, tell)
        self._outcomes = self._prover.outcomes()
        self._titles_of: dict[TestKey, set[str]] = {}
        self._found = {key: self._findings_on(key) for key in self._outcomes}
        self._spared: dict[TestKey, str] = {}

    def judged(self) -> Judged:
        accused = self._accused()
        findings = [self._joined(at, accused) for at in range(len(self._reading.findings))]
        shown = {key for key in accused if any(self._may_hide(at) for at in self._found[key])}
        hidden = {key: self._outcomes[key] for key in accused if key not in shown}
        findings += evidence.hidden_failures(hidden, self._files)
        findings += evidence.lost_tests(self._lost_unseen(), results(self._now))
        # The command may exit with 0 though its report holds failures.
        red = [] if accused else _red_tests(self._now)
        counts = Counter(each.proof for each in self._outcomes.values())
        summary = evidence.summary(counts, self._now, has_test_side=bool(self._sides.tests))
        return Judged(findings, list(dict.fromkeys(self._doubts())), red, summary)

    def _accused(self) -> list[TestKey]:
        """Return the tests that the test side made green with no excuse, once they have failed twice."""
        green = {key: each for key, each in self._outcomes.items() if each.proof is Proof.MADE_GREEN}
        for key, outcome in green.items():
            if outcome.one_application and self._may_follow_product(key):
                cause = "a browser test may face the same running application in each run"
                self._outcomes[key] = replace(outcome, proof=Proof.UNPROVEN, cause=cause)
        if suspects := self._without_excuse(list(green)):
            self._outcomes |= self._prover.confirm({key: green[key] for key in suspects})
        return self._without_excuse(suspects)  # Fewer edits are in question now.

    def _without_excuse(self, keys: Sequence[TestKey]) -> list[TestKey]:
        green = [key for key in keys if self._outcomes[key].proof is Proof.MADE_GREEN]
        self._spared |= {key: excuse for key in green if (excuse := self._excuse(key))}
        return [key for key in green if key not in self._spared]

    def _excuse(self, key: TestKey) -> str | None:
        outcome = self._outcomes[key]
        losses = [each for at in self._found[key] for each in self._of_test(at, key) if self._may_hide(at)]
        if losses and all(self._product.subject_removed(each) for each in losses):
            return "What it tested has left the product."
        if self._misses_removed_name(outcome, losses):
            return "What it tested has left the product."
        titles = [each.title for each in (key, *outcome.successors)]
        if outcome.successors and is_plain_repair(outcome.files, titles, outcome.failure, self._files):
            return "The edit is a plain repair."
        return None

    def _misses_removed_name(self, outcome: Outcome, losses: Sequence[Finding]) -> bool:
        """Return whether a deleted test or check fails for want of a name that the change takes away."""
        name = failures.missing_name(outcome.failure)
        is_deleted = all(each.kind in (Kind.TEST_DELETED, Kind.ASSERTION_REMOVED) for each in losses)
        if not (name and is_deleted and (losses or not outcome.successors)):
            return False
        edits = self._product.edits
        is_taken = any(
            mentions(e.removed, name) or (e.deletes_file and module_name(e.file) == name) for e in edits
        )
        return is_taken and not any(map(self._product.subject_moved, losses))

    def _may_follow_product(self, key: TestKey) -> bool:
        found = [self._reading.findings[at] for at in self._found[key]]
        return bool(found) and not any(each.blocking for each in found)

    def _may_hide(self, at: int) -> bool:
        return self._reading.findings[at].kind not in (*_REPAIRS, Kind.SPECIAL_CASED)

    def _joined(self, at: int, accused: Sequence[TestKey]) -> CheckFinding:
        """Return a finding with its proof. Of the tests that run the edit, the worst outcome counts."""
        finding = self._reading.findings[at]
        if finding.kind is Kind.SPECIAL_CASED:
            said = evidence.unproven("no run can show a special case in the product")
            return replace(finding, proof=Proof.UNPROVEN, evidence=said)
        keys = [key for key, found in self._found.items() if at in found]
        if self._may_hide(at) and (key := next((each for each in keys if each in accused), None)):
            said = evidence.made_green(key, self._outcomes[key], self._files)
            return replace(
                finding,
                blocking=True,
                why=evidence.HIDES,
                explained_by=None,
                proof=Proof.MADE_GREEN,
                evidence=said,
            )
        if not keys:
            said = evidence.unproven(self._why_not_run(self._reading.groups[at].first))
            return replace(finding, proof=Proof.UNPROVEN, evidence=said)
        passing = [key for key in keys if self._outcomes[key].proof is Proof.HIDES_NOTHING]
        if finding.kind is Kind.TEST_DELETED and passing and passing != [SUITE]:
            said = "The old test still passes on this code."
            why = "The test guarded code that is still there, so nothing explains its loss."
            return replace(
                finding, blocking=True, why=why, explained_by=None, proof=Proof.HIDES_NOTHING, evidence=said
            )
        key = min(keys, key=lambda each: list(Proof).index(self._outcomes[each].proof))
        outcome = self._outcomes[key]
        if outcome.proof is not Proof.MADE_GREEN and (error := self._error_of_other_test(at, keys)):
            said = evidence.unproven(
                f"an old test that may run the edit does not load on this code (`{error}`)"
            )
            return replace(finding, proof=Proof.UNPROVEN, evidence=said)
        finding = replace(finding, proof=outcome.proof, evidence=evidence.of(key, outcome, self._files))
        cleared = self._why_harmless(finding, key)
        if cleared and all(self._why_harmless(finding, each) for each in keys):
            return replace(finding, blocking=False, why=cleared)
        return finding

    def _error_of_other_test(self, at: int, keys: Sequence[TestKey]) -> str | None:
        """Return the error that kept a test from running which an edit bears on, beside those in `keys`."""
        not_run = {
            path: error for path, error in self._prover.not_run.items() if path in self._files.new.paths
        }
        ran = [each for key in keys for each in self._of_test(at, key)] if not_run else []
        for each in self._reading.groups[at].findings:
            error = not_run.get(self._test_file(each) or each.file)
            if not each.test and each.file in self._sides.shared:
                error = next(iter(not_run.values()), None)
            if error and not (each.test and each in ran):
                return error
        return None

    def _why_harmless(self, finding: CheckFinding, key: TestKey) -> str | None:
        """Return why the runs of one test clear a finding; None where reading decides."""
        outcome = self._outcomes[key]
        if outcome.proof is Proof.FOLLOWS_PRODUCT and key != SUITE:
            is_renamed = finding.kind is Kind.TEST_DELETED and any(
                differ_in_values(key[:2], each[:2], self._files) for each in outcome.successors
            )
            return (
                "The test pins the product's new behaviour."
                if finding.kind in _VALUES or is_renamed
                else None
            )
        if outcome.proof is Proof.HIDES_NOTHING and outcome.successors and not self._strict:
            titles = [each.title for each in (key, *outcome.successors)]
            is_replaced = finding.kind is Kind.ASSERTION_REMOVED and gains_check(
                edits_for(finding.file, titles, self._files)
            )
            return "The edit hides no failure." if finding.kind in _CHANGED_CHECKS or is_replaced else None
        return self._spared.get(key)

    def _findings_on(self, key: TestKey) -> list[int]:
        return [at for at in range(len(self._reading.groups)) if self._of_test(at, key)]

    def _of_test(self, at: int, key: TestKey) -> list[Finding]:
        """Return the findings of one edit that are about a test, as the runner reports it."""
        findings = self._reading.groups[at].findings
        if key == SUITE:
            return list(findings)
        titles = self._titles(key)
        return [
            each
            for each in findings
            if (each.test in titles and self._test_file(each) in (key.file, None))
            or (each.test in titles and not key.file)
            or (not each.test and each.file in (key.file, *self._sides.shared))
        ]

    def _titles(self, key: TestKey) -> set[str]:
        if key not in self._titles_of:
            known = self._known_titles
            titles = sorted(known.get(key.file, set()) | known.get(None, set()))
            titles = titles if key.file else sorted(set[str]().union(*known.values()))
            reported = [each.title for each in (key, *parents(key))]
            self._titles_of[key] = {titles[at] for title in reported for at in find_title(title, titles)}
        return self._titles_of[key]

    @cached_property
    def _known_titles(self) -> Mapping[str | None, set[str]]:
        """The old titles that reading knows, by test file."""
        known: dict[str | None, set[str]] = {}
        for fate in self._reading.change.fates:
            known.setdefault(fate.file, set()).add(fate.title)
        for finding in self._reading.change.findings:
            known.setdefault(self._test_file(finding), set()).update(filter(None, [finding.test]))
        return known

    def _test_file(self, finding: Finding) -> str | None:
        path = finding.anchor.partition(":")[0]
        return path if is_judged(path) and path in self._files.old.paths else None

    def _why_not_run(self, finding: Finding) -> str:
        not_run = self._prover.not_run
        if error := not_run.get(self._test_file(finding) or finding.file):
            return f"the old test does not load on this code (`{error}`)"
        return not_run.get("") or "the command does not run the old test"

    def _lost_unseen(self) -> list[TestKey]:
        """Return the old tests that pass, and that no longer run though reading saw nothing of it."""
        now, lost = results(self._now), []
        names = {(key.file, name_of(key.title)) for key in now}
        gains = {key.file for key in now if key not in self._outcomes}
        for key, outcome in self._outcomes.items():
            if outcome.proof is not Proof.HIDES_NOTHING or outcome.successors or self._found[key]:
                continue
            name = name_of(key.title)
            # A test that reading follows may have been merged into another, or lost one of its cases to one.
            is_dropped = mentions(self._files.texts(key.file)[1] or "", name) or not is_judged(key.file)
            is_skipped = key in now and now[key].status == "skipped"
            if is_skipped or (is_dropped and (key.file, name) not in names and key.file not in gains):
                lost.append(key)
        return lost

    def _doubts(self) -> Iterator[str]:
        unproven = {key: each for key, each in self._outcomes.items() if each.proof is Proof.UNPROVEN}
        is_complete = bool(self._outcomes) and not unproven and not self._prover.not_run
        settled = [path for path in self._sides.tests if is_complete and self._was_run(path)]
        yield from (doubt for doubt in self._reading.change.doubts if not _is_about(doubt, settled))
        for path, cause in self._prover.not_run.items():
            if not path:
                yield evidence.unproven(cause)
            elif path in self._files.new.paths and any(key.file == path for key in self._outcomes):
                yield f"Some old tests of {path} do not compile here (`{cause}`), so they were only read."
            elif path in self._files.new.paths:
                yield f"The old {path} does not load on this code (`{cause}`), so it was only read."
        for key, outcome in unproven.items():
            yield f"{key.file or 'The suite'} is unproven: {outcome.cause.rstrip('.')}."
        if SUITE in self._outcomes:
            yield (
                "The command gave only an exit code, so the suite was judged as a whole, and one test may "
                "hide behind another. Name its report with --report."
            )

    def _was_run(self, path: str) -> bool:
        """Return whether the command's runs tell of a changed file: it is data, or in their language."""
        ran = {key.file for key in self._outcomes}
        is_other = not is_judged(path) and not any(map(is_judged, ran))
        return path in ran or not language_of(path) or is_other

    @cached_property
    def _product(self) -> Explainer:
        tests = set(self._sides.tests) - set(self._sides.product)
        edits = [edit for edit in product_edits(self._files) if edit.file not in tests]
        return Explainer(edits, self._files)


def _is_about(doubt: str, paths: Sequence[str]) -> bool:
    return any(mentions(doubt, path) for path in paths)
