"""What a change does to the product: its runs of changed lines, in any language."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from ...sources import roles
from ...sources.file_changes import FileChanges
from ...sources.inline_tests import has_test_part, product_part
from ...sources.languages import has_inline_tests
from .words import code_lines, defined_by, indent

_NO_PRODUCT = re.compile(
    r"(?:^|/)(?:\.|node_modules/|docs?/|(?:CHANGE|HISTORY|NEWS|LICENSE|NOTICE|AUTHORS|README)[A-Z]*(?:\.\w+)?$)"
    r"|(?:^|/)(?i:change_?log|changes|history|release[_-]?notes|readme)\.(?:txt|rdoc)$"
    r"|\.(?:md|rst|adoc|log|map|lock|min\.js)$|-lock\.\w+$|(?:^|/)go\.sum$"
)
_MANIFESTS = ("package.json", "pyproject.toml", "setup.cfg")
_MAX_ALIGNED_LINES = 2_000


@dataclass(frozen=True, slots=True)
class ProductEdit:
    """A run of changed lines, without comments and blank lines. It holds plain values, so can be stored."""

    file: str
    line: int
    """In the new version; in the old one if the file is deleted."""
    removed: str
    added: str
    within: str = ""
    """The names of the definitions around it, joined by dots."""
    deletes_file: bool = False


def is_product(path: str) -> bool:
    """Return whether the path is neither of the test side nor documentation."""
    if _NO_PRODUCT.search(path):
        return False
    if path.rpartition("/")[2] in _MANIFESTS:
        return True
    return not (roles.is_test_code(path) or roles.is_snapshot_file(path) or roles.is_wholly_unjudged(path))


def product_edits(files: FileChanges) -> list[ProductEdit]:
    """Return the edits that a change makes to the product."""
    return [edit for path in filter(is_product, files.paths) for edit in edits_of(path, *files.texts(path))]


def edits_of(path: str, old: str | None, new: str | None) -> list[ProductEdit]:
    """Return the edits between two texts of a file. None stands for a file that is absent."""
    if any(text and _is_for_tests(path, text) for text in (old, new)):
        return []
    had, has = (product_lines(path, text or "") for text in (old, new))
    edits = []
    for start, end, new_start, new_end in _changed_runs(had, has):
        removed, added = had[start:end], has[new_start:new_end]
        first = has[min(new_start, len(has) - 1)] if has else had[start]
        within = _enclosing(had, start) if removed else _enclosing(has, new_start)
        texts = ("\n".join(text for _, text in lines) for lines in (removed, added))
        edits.append(ProductEdit(path, first[0], next(texts), next(texts), within, new is None))
    return edits


def _is_for_tests(path: str, text: str) -> bool:
    """Return whether all of a file outside the test folders is test code, by its text."""
    if has_inline_tests(path):
        return roles.is_support(path, text) and not has_test_part(path, text)
    return roles.holds_tests(path, text)


def product_lines(path: str, source: str) -> list[tuple[int, str]]:
    """Return the numbered lines of code in a product file, without its inline tests."""
    return code_lines(path, product_part(path, source))


def _changed_runs(had: list[tuple[int, str]], has: list[tuple[int, str]]) -> Iterator[tuple[int, ...]]:
    old, new = ([text for _, text in lines] for lines in (had, has))
    shorter = min(len(old), len(new))
    head = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    tail = next((at for at in range(shorter - head) if old[~at] != new[~at]), shorter - head)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if min(len(old), len(new)) > _MAX_ALIGNED_LINES:  # aligning them can take quadratic time
        yield head, head + len(old), head, head + len(new)
        return
    for tag, *bounds in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield tuple(head + bound for bound in bounds)


def _enclosing(lines: list[tuple[int, str]], at: int) -> str:
    """Return the names that the less indented lines above this one define."""
    names = []
    depth = indent(lines[at][1])
    while depth and at:
        at -= 1
        text = lines[at][1]
        if indent(text) < depth and text.lstrip()[0] not in ")]}{" and text.strip() != "where":
            depth = indent(text)
            names.append(defined_by(text))
    return ".".join(filter(None, reversed(names)))
