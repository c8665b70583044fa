"""Finds the examples in doc comments that hold an assertion, which `cargo test` runs as tests."""

import re
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from ...model.syntax import text_of

_EXAMPLE = re.compile(r"^[ \t]*//[/!] *```+(.*)\n((?:[ \t]*//[/!].*\n)*?)[ \t]*//[/!] *```", re.MULTILINE)
_PREFIX = re.compile(r"^[ \t]*//[/!](?: *#(?= |$))?", re.MULTILINE)
_RUN = re.compile(r"rust|should_panic|edition\d+|standalone_crate|test_harness")


def examples_in(root: Node) -> Iterator[tuple[str, int, str, bool]]:
    """Yield each example's title, the row of its opening fence, its code, and whether it is run."""
    text, seen = text_of(root), Counter[str]()
    for found in _EXAMPLE.finditer(text) if "```" in text else ():
        row = root.start_point[0] + text.count("\n", 0, found.start())
        point = row, found[0].index("/") + root.start_point[1] * (found.start() == 0)
        comment = root.named_descendant_for_point_range(point, (row, point[1] + 1))
        if comment is None or comment.type != "line_comment" or "assert" not in found[2]:
            continue
        owner = _documented(comment)
        seen[owner] += 1
        title = f"{owner} (doc test{f' {seen[owner]}' * (seen[owner] > 1)})".lstrip()
        is_run = all(map(_RUN.fullmatch, re.findall(r"[\w-]+", found[1])))
        yield title, row, _PREFIX.sub("", found[2]), is_run


def _documented(comment: Node) -> str:
    """Return the path of the item that a comment describes, within its file."""
    item = comment if comment.child_by_field_name("outer") else comment.parent
    while item and (item.is_extra or item.type == "attribute_item"):
        item = item.next_named_sibling
    names = []
    while item:
        names.append(text_of(item.child_by_field_name("type" if item.type == "impl_item" else "name")))
        item = item.parent
    return "::".join(filter(None, reversed(names)))
