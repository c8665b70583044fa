"""The entry points: compare two versions of a file, or of a set of files."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from .changes import Change
from .comparison.suites import compare
from .model.suite import Test
from .model.syntax import UnreadableError
from .reading import has_front_end, read_tests

_TEST_FILE = re.compile(r"[._](?:spec|test|cy)\.\w+$|(?:^|/)test[^/]*\.py$|(?:^|/)__tests__/|Tests?\.\w+$")


def diff_tests(before: str, after: str, filename: str) -> Change:
    """What an edit to one file does to its tests' ability to fail. The name gives the language."""
    return diff_sources({filename: before}, {filename: after}, [filename])


def diff_sources(
    before: Mapping[str, str], after: Mapping[str, str], specs: Collection[str] | None = None
) -> Change:
    """Judges the tests of `specs` between two snapshots, each a mapping from relative POSIX path to text.

    Without `specs`, every changed source file is judged, and every test file that may import one.
    """
    chosen = sorted(_affected(before, after) if specs is None else set(specs))
    olds: list[Test] = []
    news: list[Test] = []
    doubts = []
    for path in chosen:
        version = "old"
        try:
            had = read_tests(path, before) if path in before else ()
            version = "new"
            news += read_tests(path, after) if path in after else ()
            olds += had
        except UnreadableError as error:
            doubts.append(f"The {version} version of {path} {error}.")
    try:
        change = compare(olds, news)
        if specs is not None and any(f.after == "" for f in change.findings):
            change = _with_moves(change, olds, news, before, after, set(chosen))
    except UnreadableError as error:
        return Change(doubts=(*doubts, f"{', '.join(chosen)} {error}."))
    except RecursionError:
        return Change(doubts=(*doubts, f"{', '.join(chosen)} is nested too deeply to compare."))
    return replace(change, doubts=tuple(doubts))


def count_tests(source: str, filename: str) -> int | None:
    """How many tests a file declares, with skipped ones and parameter cases; None if it cannot be told."""
    try:
        return len(read_tests(filename, {filename: source}))
    except UnreadableError:
        return None


def _affected(before: Mapping[str, str], after: Mapping[str, str]) -> set[str]:
    paths = {path for path in (*before, *after) if has_front_end(path) or _TEST_FILE.search(path)}
    changed = {path for path in paths if before.get(path) != after.get(path)}
    if all(_TEST_FILE.search(path) for path in changed):
        return changed
    return changed | {path for path in paths if has_front_end(path) and _TEST_FILE.search(path)}


def _with_moves(
    change: Change,
    olds: list[Test],
    news: list[Test],
    before: Mapping[str, str],
    after: Mapping[str, str],
    judged: set[str],
) -> Change:
    """Looks for what is gone among the tests that other files have gained."""
    arrivals: list[Test] = []
    for path in sorted(after):
        if path in judged or not _TEST_FILE.search(path) or before.get(path) == after[path]:
            continue
        try:
            known = {test.title for test in read_tests(path, before)} if path in before else set()
            arrivals += [test for test in read_tests(path, after) if test.title not in known]
        except UnreadableError:
            continue  # No test runs there, so none has moved there.
    if not arrivals:
        return change
    wider = compare(olds, [*news, *arrivals])
    moved_to = {(fate.new_file, fate.new_title) for fate in wider.fates}
    distance = compare(olds, [*news, *(t for t in arrivals if (t.site.file, t.title) in moved_to)]).distance
    return replace(wider, distance=distance)
