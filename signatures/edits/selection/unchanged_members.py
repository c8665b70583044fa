"""Blanks out the test functions that a change cannot bear on, in languages that share names."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ....sources import roles
from ....sources.imports import related_files
from ....sources.languages import has_inline_tests, shares_names
from ..model.syntax import UnreadableError
from .members import containers_of, is_import, members
from .names import EVERYTHING, WORD, changed_names, mentions, names_using, tree_of

_TEST = re.compile(
    r"func (?:\([^()]*\) )?Test|def test_"
    r"|(?:\s*(?:@|#?\[).*\n)*?\s*(?:@|#?\[)(?:\w+::)*"
    r"(?:(?:Parameterized|rs)?[tT]est|\w*(?:Fact|Theory|TestMethod)|TestCase)\b"
)


class _Member(NamedTuple):
    owner: str
    containers: frozenset[str]
    text: str
    names: frozenset[str]
    """For a test, its own name alone."""
    words: frozenset[str]
    is_test: bool


_Span = tuple[int, int]


def without_unchanged_members(
    path: str, before: Mapping[str, str], after: Mapping[str, str]
) -> tuple[str, str]:
    """Return both texts of a test file without the tests that cannot differ. Lines keep their numbers."""
    texts = before[path], after[path]
    try:
        old, new = (_members(path, text) for text in texts)
    except (UnreadableError, RecursionError):
        return texts
    had, has = (Counter(member for member, _ in each) for each in (old, new))
    kept = [member for member in had if had[member] == has[member]]
    names = {name for member in {*had, *has}.difference(kept) for name in member.names}
    names = _affected(path, names | _imported_from_elsewhere(had, has), kept, before, after)
    if EVERYTHING in names:
        return texts
    owners = {member.owner for member in kept}
    uses = Counter(word for member in {*had, *has} for word in member.words)
    # A test stays if other code names it, or if it names a class of tests, which it may run.
    blank = {
        member
        for member in kept
        if member.is_test and names.isdisjoint({member.owner, *member.containers, *member.words})
        if all(uses[name] == 1 for name in member.names) and (member.owner or owners.isdisjoint(member.words))
    }
    if blank and all(member in blank for member in had if member.is_test):
        blank.remove(
            min(blank, key=lambda each: (len(each.text), each.text))
        )  # It shows that there are tests.
    return (_blanked(path, texts[0], old, blank), _blanked(path, texts[1], new, blank)) if blank else texts


def _imported_from_elsewhere(had: Counter[_Member], has: Counter[_Member]) -> set[str]:
    """Return the names that are in both a lost import and a new one, and so may mean something else now."""
    lost, gained = (
        {word for each in side if is_import(each.text) for word in re.findall(r"\w+|\*", each.text)[1:]}
        for side in (had - has, has - had)
    )
    return lost & gained


def _affected(
    path: str, names: set[str], kept: list[_Member], before: Mapping[str, str], after: Mapping[str, str]
) -> set[str]:
    """Return the names, with those that changed in helpers and all whose definitions use any of them."""
    related = (related_files([path], before) | related_files([path], after)) - {path}
    versions = {file: (before.get(file, ""), after.get(file, "")) for file in filter(shares_names, related)}
    helpers = {
        file: texts
        for file, texts in versions.items()
        if has_inline_tests(file) or any(roles.is_support(file, t) for t in texts if t)
    }
    names = names.union(*(changed_names(file, a, b) for file, (a, b) in helpers.items() if a != b))
    known = -1
    while len(names) > known and EVERYTHING not in names:
        known = len(names)
        names.update(name for each in kept if not names.isdisjoint(each.words) for name in each.names)
        for file, (_, text) in helpers.items():
            if mentions(text, names):
                names |= names_using(file, text, names)
    return names


def _members(path: str, text: str) -> list[tuple[_Member, _Span]]:
    root = tree_of(path, text)
    if root.has_error:
        raise UnreadableError("does not parse")
    whole, found = root.text or b"", []
    for nodes, names, owner in members(root):
        start, end = nodes[0].start_byte - root.start_byte, nodes[-1].end_byte - root.start_byte
        source = whole[start:end].decode(errors="replace")
        is_function = nodes[-1].child_by_field_name("name") is not None
        is_test = is_function and EVERYTHING not in names and bool(_TEST.match(source))
        own = frozenset(names[:1] if is_test else names)
        # What changes for a class holds for the tests of the classes within it too.
        around = frozenset(containers_of(nodes[-1]) if is_test else ())
        member = _Member(owner, around, source, own, frozenset(WORD.findall(source)), is_test)
        found.append((member, (start, end)))
    return found


def _blanked(path: str, text: str, spans: list[tuple[_Member, _Span]], blank: set[_Member]) -> str:
    root = tree_of(path, text)
    whole, pieces, done = root.text or b"", [b"\n" * root.start_point[0]], 0
    for member, (start, end) in spans:
        if member in blank:
            pieces += [whole[done:start], b"\n" * member.text.count("\n")]
            done = end
    return b"".join([*pieces, whole[done:]]).decode(errors="replace")
