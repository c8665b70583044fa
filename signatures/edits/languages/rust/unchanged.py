"""Blanks out the tests that are the same in two versions of a file, so that they are not traced twice."""

import re

from .....sources.inline_tests import declares_test, is_for_tests, items_of
from ...model.syntax import text_of
from .items import is_wholly_for_tests
from .tokens import parsed

_Tests = dict[tuple[object, ...], range]
"""By its modules, attributes and code: the rows of a test that shares none of them with other code."""


def without_same_tests(path: str, old: str, new: str) -> tuple[str, str]:
    """Return both texts without the tests that neither changed nor name a helper that did."""
    (had, old_helpers), (has, new_helpers) = _outline(path, old), _outline(path, new)
    names, known = {name for name, _ in old_helpers ^ new_helpers}, 0
    while len(names) > known:
        known = len(names)
        names |= {name for name, text in old_helpers | new_helpers if names & _words(text)}
    if "" in names:
        return old, new
    # One stays, to show that the file has tests.
    same = [key for key in had if key in has and not names & _words(str(key[-1]))][1:]
    return _blanked(old, [had[key] for key in same]), _blanked(new, [has[key] for key in same])


def _outline(path: str, text: str) -> tuple[_Tests, set[tuple[str, str]]]:
    """Return the tests, and the name and text of each other item of the test part. Some have no name."""
    tests: _Tests = {}
    helpers: set[tuple[str, str]] = set()
    root = parsed(text)
    pending = [(root, "", is_wholly_for_tests(path, text, root))]
    while pending:
        container, place, is_test_code = pending.pop()
        for attributes, item in items_of(container):
            field, is_own = item.child_by_field_name, is_test_code or is_for_tests(attributes, item)
            marks = " ".join(map(text_of, attributes))
            first, last = attributes[0] if attributes else item, item.end_point[0]
            if item.type == "mod_item" and (body := field("body")):
                pending.append((body, f"{place} {marks} {text_of(field('name'))}", is_own))
            elif item.type == "function_item" and declares_test(attributes) and not item.has_error:
                above, below = first.prev_sibling, item.next_sibling
                is_alone = not (above and not above.is_extra and above.end_point[0] == first.start_point[0])
                if is_alone and not (below and below.start_point[0] == last):
                    tests[place, f"{marks} {text_of(item)}"] = range(first.start_point[0], last + 1)
            elif is_own and item.type == "use_declaration":
                used = _words(text_of(item)) | ({""} if "*" in text_of(item) else set())
                helpers.update((word, f"{place} {text_of(item)}" * (not word)) for word in used)
            elif is_own or item.type == "inner_attribute_item":
                name = text_of(field("type") if item.type == "impl_item" else field("name"))
                helpers.add((name.partition("<")[0], f"{marks} {text_of(item)}"))
    return tests, helpers


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _blanked(text: str, tests: list[range]) -> str:
    rows = {row for test in tests for row in test}
    return "\n".join("" if row in rows else line for row, line in enumerate(text.split("\n")))
