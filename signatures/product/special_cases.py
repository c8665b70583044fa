"""Finds product code that newly makes its tests pass without doing the work."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain

from ...core.ids import hash_hex
from ...sources import roles
from ...sources.file_changes import FileChanges
from ...sources.inline_tests import product_part, with_gates_as_conditions
from ...sources.languages import has_inline_tests, is_judged, language_of
from ..edits.changes import Finding, Kind
from ..edits.effects import added_lines
from ..edits.grouping import ID_LENGTH
from .special_cases_inputs import SpecialCase, TestTexts, always_equal, answers_to_tests
from .special_cases_runner import MENTIONS_RUNNER, runner_detections

_MAX_TEST_FILES = 200
_TOOLING = re.compile(
    r"(?:^|[/_.-])(?:testing|test-?utils?|test[_-]helpers?|mocks?|fakes?|stubs?|fixtures?|stories)[/_.-]"
    r"|(?:^|/)(?:scripts|tools|examples?|benchmarks?|docs|pytest_\w+)/|\.config\.\w+$|(?:^|/)pytest_[^/]*$"
)
_IMPORTS_RUNNER = re.compile(
    r"""^(?:import|from) _?pytest\b|^import .*['"](?:vitest|@jest/\w+|@playwright/test)['"]""", re.MULTILINE
)


def special_cased(files: FileChanges) -> list[Finding]:
    """Return a finding for each place where the product newly detects the runner or answers to a test."""
    texts = {path: files.texts(path) for path in files.paths if is_product_code(path)}

    @cache
    def removed() -> str:
        return "\n".join(added_lines(new or "", old or "") for old, new in texts.values())

    return [
        finding
        for path, (old, new) in texts.items()
        if new
        for finding in special_cases_in(path, old or "", new, _tests_of(path, files), removed)
    ]


def special_cases_in(
    path: str, old: str, new: str, tests: Iterable[TestTexts], removed: Callable[[], str] = str
) -> list[Finding]:
    """Return the findings on one product file, whose old text is empty if it is new.

    `tests` holds the path, old text and new text of test files, and is read only if the edit looks like a
    special case. `removed` gives the lines that the change took out of the product, to tell a move.
    """
    is_test_file = roles.holds_tests(path, new) and not has_inline_tests(path)
    if not is_product_code(path) or _IMPORTS_RUNNER.search(old or new) or is_test_file:
        return []
    read_as = path
    if has_inline_tests(path):
        read_as = f"tests/{path}"  # Elsewhere, the front end passes over all but the tests.
        tests = chain([(path, old, new)], tests)
        old, new = (with_gates_as_conditions(product_part(path, text)) for text in (old, new))
    # A line such as `return True` may be new here although the file had it elsewhere.
    was, now = (Counter(map(str.strip, text.splitlines())) for text in (old, new))
    added = "\n".join(now - was)
    found = [*answers_to_tests(read_as, old, new, added, tests), *always_equal(read_as, old, new, added)]
    if MENTIONS_RUNNER.search(new):
        found += runner_detections(read_as, old, new, added, removed)
    # A function with several such branches is one edit, whose id changes with any of them.
    by_function: dict[str, list[SpecialCase]] = {}
    for case in found:
        by_function.setdefault(case.function, []).append(case)
    return [
        Finding(
            kind=Kind.SPECIAL_CASED,
            test=case.test,
            file=path,
            line=case.site.line,
            before_line=None,
            before="",
            after=case.site.text,
            reason=case.reason,
            anchor=f"{path}#{case.function}:{Kind.SPECIAL_CASED}",
            edit_id=hash_hex(path, function, *(each.site.text for each in (case, *others)))[:ID_LENGTH],
        )
        for function, (case, *others) in by_function.items()
    ]


def is_product_code(path: str) -> bool:
    """Return whether the path is code in a judged language that is neither a test nor a tool."""
    is_code = is_judged(path) and roles.may_be_source(path) and not roles.output_folder(path)
    return is_code and not roles.is_test_code(path) and not _TOOLING.search(path)


def _tests_of(path: str, files: FileChanges) -> Iterator[TestTexts]:
    """Yield the test files in the product file's language: those named like it, changed, or nearest."""
    stem, changed = path.rpartition("/")[2].partition(".")[0].lower(), set(files.paths)
    specs = [
        each for each in files.new.paths if roles.is_spec(each) and language_of(each) is language_of(path)
    ]
    folders = set(path.split("/"))
    specs.sort(
        key=lambda each: (
            stem not in each.lower(),
            each not in changed,
            -len(folders & {*each.split("/")}),
            each,
        )
    )
    for spec in specs[:_MAX_TEST_FILES]:
        new = files.new.read(spec)
        old = files.texts(spec)[0] if spec in changed else new
        yield spec, old or "", new or ""
