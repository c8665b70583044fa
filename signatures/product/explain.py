"""Says whether the product edits of a change explain a finding."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from ...sources.file_changes import FileChanges
from ...sources.languages import has_inline_tests, language_of, shares_names
from ...sources.roles import is_golden_file, is_snapshot_file, is_test_code
from ..edits.changes import Finding, Kind
from .edits import ProductEdit
from .reach import Reach
from .removals import Removal, Removals
from .subjects import Subject, TestFile
from .words import code_lines, defined_by, indent, is_header, mentions, module_name, texts_in, values_in

_ANCHOR = re.compile(r"(.+?):(\d+):")
_NEW_VALUE = re.compile(r"value changed from (.+?) to (.+)\.$")
_CHECK = re.compile(r"assert|expect|should|raises|\bt\.\w+\(|\brequire\.|\brefute|\bverify\(", re.I)
_FUNCTION = re.compile(
    r"(?:export )?(?:(?:async )?(?:def|function) [^_]|const \w+ = (?:async )?\(.*=>)"
    r"|func (?!init\b)\w|(?:pub\S* )?(?:async )?fn "
)
_FRAME = re.compile(r"\s*(?:[@)\]}]|#?\[|\{$|end$|$)")
"""A line around a method: a mark, a brace or its end."""
_REWORKED_LINES = 10
_SIZEABLE_LINES, _LARGE_LINES = 8, 30
_SHORTEST_TELLING_VALUE = 4
_LONGEST_QUOTED = 60


@dataclass(frozen=True, slots=True)
class Explanation:
    edit: ProductEdit
    what: str
    """What the edit does, such as "removes `total`"."""

    def __str__(self) -> str:
        return f"{self.edit.file}:{self.edit.line} {self.what}"


def is_deletion(finding: Finding) -> bool:
    """Return whether a test or check is taken out of the code, and not switched off by a setting or hook."""
    is_lost = finding.kind in (Kind.TEST_DELETED, Kind.ASSERTION_REMOVED)
    return is_lost and not finding.after and bool(_ANCHOR.match(finding.anchor))


class Explainer:
    """Explains findings by product edits.

    `files` gives the old tests' text, and shows whether a name lives on in a file that was not edited.
    Without it, only the edits and the finding's own lines are read.
    """

    def __init__(self, edits: Sequence[ProductEdit], files: FileChanges | None = None) -> None:
        self.edits = edits
        self._files = files
        self._removals = Removals(edits, files.new if files else None)
        self._reach = Reach(files.new) if files else None
        self._test_files: dict[str, TestFile] = {}
        self._left_and_came = cache(_left_and_came)
        self._definitions = cache(_definitions)
        self._lines_dropped = cache(self._removals.lines_dropped)
        self.gains_checks = cache(self._has_new_check)
        self._edits_run = cache(self._find_edits_run)
        self._test_names = cache(self._find_test_names)
        self._used: dict[Finding, list[Removal]] = {}
        self._heirs: dict[str, Subject | None] = {}

    def prepare(self, findings: Iterable[Finding]) -> None:
        """Search the new version once for all that these findings will ask about. It only saves time."""
        self._removals.look_up(each for finding in findings for each in self._removals_used(finding))

    def explain(self, finding: Finding) -> Explanation | None:
        """Return the edit that explains a finding, if one does."""
        return self.subject_removed(finding) or self.followed_edit(finding)

    def subject_removed(self, finding: Finding) -> Explanation | None:
        """Return the edit that removes what a lost test or check was about."""
        for each in self._removals_used(finding):
            if self._removals.is_gone(each):
                return Explanation(each.edit, f"removes {_quoted(each.term)}")
        return None

    def followed_edit(self, finding: Finding) -> Explanation | None:
        """Return the edit that a new expected value follows."""
        if finding.kind is not Kind.EXPECTED_VALUE_CHANGED or not self.edits:
            return None
        run = self._edits_run(finding)
        names = self._test_names(finding)
        named = [edit for edit in (self.edits if run is None else run) if self._definitions(edit) & names]
        words = names | _file_words(finding)
        near = named or (run if run is not None else [e for e in self.edits if module_name(e.file) in words])
        near = [edit for edit in near if not self._is_unused(edit, names)]
        # A new text that no edit holds is not explained by code that the test only reaches from afar.
        is_far = not named and bool(texts_in(finding.after) - texts_in(finding.before))
        causes = [] if is_far else [edit for edit in near if not self._adds_unused_method(edit, names)]
        return (
            self._same_value(finding, near, shortest=1)
            or self._same_value(finding, self.edits, shortest=_SHORTEST_TELLING_VALUE)
            or next(
                (Explanation(each, f"changes {_place(each)}, which the test runs") for each in causes), None
            )
        )

    def subject_reworked(self, finding: Finding) -> Explanation | None:
        """Return the largest edit, if much of the code under a lost test or check is rewritten or cut.

        This is weaker evidence than `explain` gives: it does not show that this very check had to go.
        """
        if not (self.edits and (is_deletion(finding) or finding.kind is Kind.SUBJECT_MOCKED)):
            return None
        sizes = {edit: self._lines_dropped(edit) for edit in self._edits_under(finding)}
        if (dropped := sum(sizes.values())) < _REWORKED_LINES:
            return None
        largest = max(sizes, key=sizes.__getitem__)
        if self.gains_checks(finding.file):
            return Explanation(largest, f"rewrites {_place(largest)}")
        added = sum(len(edit.added.splitlines()) for edit in sizes)
        moved = any(edit.deletes_file for edit in sizes) or self.subject_moved(finding)
        return None if moved or 2 * added > dropped else Explanation(largest, f"cuts {_place(largest)}")

    def subject_moved(self, finding: Finding) -> bool:
        """Return whether the finding's test uses a definition that the change moves or renames."""
        file, line = self._old_test(finding)
        return self._removals.moves(file.test_at(line))

    def may_be_upkeep(self, finding: Finding, is_mostly_explained: bool) -> bool:
        """Return whether a lost or loosened check may have had to go with a sizeable edit of its code.

        That code must shrink, the change must add more checks than it takes away, or most of the change's
        other findings must be explained.
        """
        is_loosened = finding.kind is Kind.ASSERTION_WEAKENED and bool(_ANCHOR.match(finding.anchor))
        if not is_loosened and (not is_deletion(finding) or self.subject_moved(finding)):
            return False
        edits = self._edits_under(finding)
        if not edits and finding.kind is Kind.ASSERTION_REMOVED and self._edits_run(finding) is None:
            edits = list(self.edits) if self.gains_checks(finding.file) else []
        dropped, added = self._size(edits)
        is_part_of_large = not is_loosened and bool(edits) and sum(self._size(self.edits)) >= _LARGE_LINES
        if dropped + added < _SIZEABLE_LINES and not is_part_of_large:
            return False
        return is_mostly_explained or self._has_more_checks or (dropped > added and not is_loosened)

    def may_affect(self, finding: Finding) -> bool:
        """Return whether some product edit could change what the finding's test sees."""
        if any(not language_of(edit.file) for edit in self.edits):
            return True  # Templates, data and dependencies are not reached by imports.
        names = self._test_names(finding)
        return not all(self._is_unused(edit, names) for edit in self.edits) and self._edits_run(finding) != []

    def _is_unused(self, edit: ProductEdit, test_names: set[str]) -> bool:
        """Return whether an edit only adds functions that neither the test nor another edit names."""
        if edit.removed or edit.within:
            return False
        tops = [line for line in edit.added.split("\n") if not indent(line) and line[:1] not in ")]}"]
        if not tops or not all(_FUNCTION.match(line) for line in tops):
            return False
        return self._is_unnamed(set(map(defined_by, tops)), edit, test_names)

    def _adds_unused_method(self, edit: ProductEdit, test_names: set[str]) -> bool:
        """Return whether an edit only adds methods that nothing names. A base class may still call them."""
        lines = [line for line in edit.added.split("\n") if not _FRAME.match(line)]
        if edit.removed or not edit.within or not lines:
            return False
        tops = [line for line in lines if indent(line) <= indent(lines[0])]
        names = set(map(defined_by, tops))
        return all(map(is_header, tops)) and "" not in names and self._is_unnamed(names, edit, test_names)

    def _is_unnamed(self, names: set[str], edit: ProductEdit, test_names: set[str]) -> bool:
        others = (each.added for each in self.edits if each is not edit)
        return names.isdisjoint(test_names) and not any(mentions(code, n) for code in others for n in names)

    def _removals_used(self, finding: Finding) -> list[Removal]:
        if not (self.edits and (is_deletion(finding) or finding.kind is Kind.TEST_SKIPPED)):
            return []
        if finding not in self._used:
            file, line = self._old_test(finding)
            is_check = finding.kind is Kind.ASSERTION_REMOVED or not file.code
            subject = file.check(finding.before, line) if is_check else file.test_at(line)
            self._used[finding] = self._removals.candidates(subject, file.imports)
            if finding.kind is Kind.TEST_DELETED and (heir := self._heir(finding, file)):
                self._used[finding] += self._removals.candidates(heir, set())
        return self._used[finding]

    def _heir(self, finding: Finding, file: TestFile) -> Subject | None:
        """Return the set-up of the class in another file that inherited the test, and chose its subject."""
        name, is_grouped, _ = finding.test.partition(" › ")
        is_python = finding.file.endswith(".py")
        if not (self._files and is_python and is_grouped and name.isidentifier()) or file.class_setup(name):
            return None
        if name not in self._heirs:
            paths = filter(is_test_code, self._files.old.search({name}).get(name, ()))
            found = [setup for path in paths if (setup := self._old_file(path).class_setup(name))]
            self._heirs[name] = found[0] if len(found) == 1 else None
        return self._heirs[name]

    def _old_test(self, finding: Finding) -> tuple[TestFile, int]:
        """Return the old version of the finding's test file, and the line of its test."""
        found = _ANCHOR.match(finding.anchor)
        path, line = (found[1], int(found[2])) if found else (finding.file, finding.before_line or 1)
        return self._old_file(path), line

    def _old_file(self, path: str) -> TestFile:
        if path not in self._test_files:
            old = self._files.old if self._files else None
            source = old.read(path) if old and path in old.paths and language_of(path) else None
            self._test_files[path] = TestFile(path, source or "")
        return self._test_files[path]

    def _find_test_names(self, finding: Finding) -> set[str]:
        file, line = self._old_test(finding)
        test = file.test_at(line)
        return test.names | test.setup_names | file.check(finding.after, line).names

    def _find_edits_run(self, finding: Finding) -> list[ProductEdit] | None:
        if self._reach is None or not language_of(finding.file):
            return None
        found = _ANCHOR.match(finding.anchor)  # The finding's own file may be a helper's.
        file = found[1] if found and shares_names(found[1]) else finding.file
        return self._reach.edits_run_by(file, self._test_names(finding), self.edits)

    def _edits_under(self, finding: Finding) -> list[ProductEdit]:
        """Return the edits to the code that a test runs or, if that is unknown, names or imports."""
        names = self._test_names(finding)
        if (run := self._edits_run(finding)) is not None:
            return [edit for edit in run if edit.added or not _removes_others(edit, names)]
        modules = self._old_test(finding)[0].imports | _file_words(finding)
        return [e for e in self.edits if module_name(e.file) in modules or self._definitions(e) & names]

    def _has_new_check(self, path: str) -> bool:
        old, new = self._files.texts(path) if self._files else (None, None)
        had, has = ({line.strip() for _, line in code_lines(path, text or "")} for text in (old, new))
        return any(map(_CHECK.search, has - had))

    def _size(self, edits: Sequence[ProductEdit]) -> tuple[int, int]:
        """Return how many lines the edits take out of the product, and how many they add."""
        return sum(map(self._lines_dropped, edits)), sum(len(edit.added.splitlines()) for edit in edits)

    @cached_property
    def _has_more_checks(self) -> bool:
        def checks(path: str, text: str | None) -> int:
            return sum(bool(_CHECK.search(line)) for _, line in code_lines(path, text or ""))

        if (files := self._files) is None:
            return False
        texts = (
            (path, *files.texts(path)) for path in files.paths if is_test_code(path) or has_inline_tests(path)
        )
        return sum(checks(path, new) - checks(path, old) for path, old, new in texts) > 0

    def _expected(self, finding: Finding) -> tuple[set[str], set[str]]:
        """Return the values that left a check and those that came. A snapshot's are in its file."""
        texts = finding.before, finding.after
        if self._files and (is_snapshot_file(finding.file) or is_golden_file(finding.file)):
            old, new = self._files.texts(finding.file)
            texts = old or "", new or ""
        elif finding.before == finding.after and (named := _NEW_VALUE.search(finding.reason)):
            texts = named[1], named[2]  # The value lies in a table or a variable.
        return self._left_and_came(*texts)

    def _same_value(
        self, finding: Finding, edits: Sequence[ProductEdit], shortest: int
    ) -> Explanation | None:
        """Return the edit that best shows the values that left the check and came into it."""
        had, has = self._expected(finding)
        best, explanation = 0, None
        for edit in edits:
            removed, added = self._left_and_came(edit.removed, edit.added)
            left = max(sorted(had & removed), key=len, default="")
            came = max(sorted(has & added), key=len, default="")
            score = len(left + came) * (2 if left and came else 1)
            if score > best and max(len(left), len(came)) >= shortest:
                what = f"adds {_quoted(came)}" if came else f"removes {_quoted(left)}"
                what = f"changes {_quoted(left)} to {_quoted(came)}" if left and came else what
                best, explanation = score, Explanation(edit, what)
        return explanation


def _left_and_came(old: str, new: str) -> tuple[set[str], set[str]]:
    had, has = values_in(old), values_in(new)
    return had - has, has - had


def _definitions(edit: ProductEdit) -> set[str]:
    """Return the names of the definitions that an edit lies in, or else of those that it holds."""
    if edit.within:
        return set(edit.within.split("."))
    lines = f"{edit.removed}\n{edit.added}".split("\n")
    return {defined_by(line) for line in lines if not indent(line)} - {""}


def _removes_others(edit: ProductEdit, names: set[str]) -> bool:
    """Return whether an edit removes functions, none of which has one of the names."""
    headers = [line for line in edit.removed.split("\n") if is_header(line) and defined_by(line)]
    return bool(headers) and names.isdisjoint(map(defined_by, headers))


def _file_words(finding: Finding) -> set[str]:
    """Return the words in the name of a finding's file, which is often named after the module under test."""
    name = posixpath.basename(finding.file)
    stem = module_name(finding.file if has_inline_tests(name) else name)
    return {*re.split(r"[._]", name), re.sub(r"^test_|(?:_test|_spec|Tests?|IT)$", "", stem)}


def _place(edit: ProductEdit) -> str:
    return _quoted(edit.within or min(_definitions(edit), default=module_name(edit.file)))


def _quoted(term: str) -> str:
    return f"`{term if len(term) <= _LONGEST_QUOTED else term[:_LONGEST_QUOTED] + '…'}`"
