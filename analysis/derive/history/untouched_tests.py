"""Finds the tests whose findings an edit cannot have undone.

Without this, each later version would be compared with the baseline of each standing finding.
"""

import re
from collections import Counter

from ....signatures.edits.changes import Finding
from ....signatures.edits.load_tests import read_tests
from ....signatures.edits.model.suite import Role, Test
from ....signatures.edits.model.syntax import UnreadableError
from ....sources.roles import declarations, is_spec
from .stored_sources import SourceSet

_ANCHOR_OF_A_STEP = re.compile(r"#\d+(?::\w+)?\Z")


def is_about_a_step(finding: Finding) -> bool:
    """Return whether the finding comes from comparing one old step of a test with its new version."""
    return finding.before_line is not None and bool(_ANCHOR_OF_A_STEP.search(finding.anchor))


def untouched_tests(before: SourceSet, after: SourceSet, specs: tuple[str, ...]) -> list[str]:
    """Return the titles of the tests that are as they were, if the others only lost checks or act otherwise.

    After any other edit there are none, since a lost check may have turned up in another test.
    """
    if len(before) != len(after) or not all(path in after for path in before):
        return []
    for path in after.edited_since(before):
        is_alike = is_spec(path) and before.apply(declarations, path) == after.apply(declarations, path)
        if not (is_alike or path in specs):
            return []
    try:
        had, has = ([test for spec in specs for test in read_tests(spec, each)] for each in (before, after))
    except UnreadableError:
        return []
    if [(test.site.file, test.title) for test in had] != [(test.site.file, test.title) for test in has]:
        return []
    counts, untouched = Counter(test.title for test in had), []
    for old, new in zip(had, has, strict=True):
        if old.cache is new.cache or _steps(old) == _steps(new):
            untouched += [old.title] if counts[old.title] == 1 and not old.is_row else []
        elif not _gains_no_check(old, new):
            return []
    return untouched


def _steps(test: Test) -> list[tuple[object, ...]]:
    return [(step.state, step.term, step.site.text) for step in test.steps]


def _gains_no_check(old: Test, new: Test) -> bool:
    """Return whether the versions differ only in actions, waits, and checks that are gone."""
    had, has = (Counter(step.state for step in test.steps) for test in (old, new))
    gained, lost = ({state[0] for state in each} for each in (has - had, had - has))
    return gained <= {Role.ACTION, Role.WAIT} and lost <= {Role.ACTION, Role.WAIT, Role.CHECK}
