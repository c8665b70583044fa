"""Finds the names, routes and texts that a change takes out of the product."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...sources.versions import Version
from .edits import ProductEdit, is_product, product_lines
from .subjects import Subject
from .words import (
    block_at,
    defined_by,
    indent,
    is_header,
    mentions,
    module_name,
    names_in,
    texts_in,
)

_PARAMETER = re.compile(r"[(,{]\s*\**([A-Za-z_$][\w$]*)\??(?=\s*[,:=)}])")
_SHORTEST_NAME = 3
_SHORTEST_FRAGMENT = 8
_SHORTEST_TELLING_LINE = 8
_MOVED_SHARE = 0.6
_MAX_FILES_READ = 8
_MAX_CANDIDATES = 3


@dataclass(frozen=True, slots=True)
class Removal:
    """A name or text that is in removed lines of the product, and in no added line."""

    term: str
    edit: ProductEdit
    is_definition: bool = False
    """It names a function, a class, a constant or a module, and not a field, a parameter or a text."""
    is_member: bool = True
    is_gone: bool = False
    """Known without a search of the whole version."""


class Removals:
    """What product edits remove. Code that moved, was renamed or was reworded is not removed."""

    def __init__(self, edits: Sequence[ProductEdit], new: Version | None) -> None:
        self._edits, self._new = edits, new
        self._added = "\n".join(edit.added for edit in edits)
        self._added_lines = {line.strip() for line in self._added.split("\n")}
        self._added_names = names_in(self._added)
        self._files_with: dict[str, set[str]] = {}
        self._code: dict[str, str] = {}

    def _used_by(self, subject: Subject) -> list[Removal]:
        found = [self._names[name] for name in sorted(subject.names & self._names.keys())]
        in_setup = (self._names[name] for name in sorted(subject.setup_names & self._names.keys()))
        found += [each for each in in_setup if each.is_definition]
        if self.moves(subject):
            found = [each for each in found if each.term != module_name(each.edit.file)]
        found.sort(key=lambda each: not each.is_definition)
        texts = sorted(subject.texts, key=lambda text: (-len(text), text))
        return [*found, *(each for text in texts for each in self._with_text(text))]

    def moves(self, subject: Subject) -> bool:
        """Return whether a definition that the test uses leaves its place and lives on."""
        return not self._moved.isdisjoint(subject.names | subject.setup_names)

    def lines_dropped(self, edit: ProductEdit) -> int:
        """Count the lines that an edit removes and that no edit adds again."""
        lines = (line.strip() for line in edit.removed.split("\n"))
        return sum(len(line) >= _SHORTEST_TELLING_LINE and line not in self._added_lines for line in lines)

    def candidates(self, subject: Subject, imports: set[str]) -> list[Removal]:
        """Return the few removals that a test or check uses and that are most likely gone.

        A member need only leave a module in `imports`. The others may yet live on in another file.
        """
        left = (each for each in self._used_by(subject) if not self._is_in(each.edit.file, each.term))
        found = list(dict.fromkeys(left))
        if any(each.is_member and module_name(each.edit.file) in imports for each in found):
            return [replace(found[0], is_gone=True)]
        return found[:_MAX_CANDIDATES]

    def look_up(self, removals: Iterable[Removal]) -> None:
        """Search the new version for the removals. One search for all is far cheaper than one for each."""
        terms = {each.term for each in removals if not each.is_gone} - self._files_with.keys()
        if self._new and terms:
            found = self._new.search(terms)
            self._files_with |= {term: set(filter(is_product, found.get(term, ()))) for term in terms}

    def is_gone(self, removal: Removal) -> bool:
        """Return whether a candidate has left the product."""
        self.look_up([removal])
        files = sorted(self._files_with.get(removal.term, ()))
        return removal.is_gone or (
            len(files) <= _MAX_FILES_READ and not any(self._is_in(path, removal.term) for path in files)
        )

    def _is_in(self, path: str, term: str) -> bool:
        if path not in self._code:
            source = self._new.read(path) if self._new and path in self._new.paths else None
            self._code[path] = "\n".join(text for _, text in product_lines(path, source or ""))
        return mentions(self._code[path], term)

    @cached_property
    def _defined(self) -> list[Removal]:
        return [each for edit in self._edits for each in _defined_in(edit)]

    @cached_property
    def _names(self) -> dict[str, Removal]:
        found: dict[str, Removal] = {}
        for each in self._defined:
            is_new = each.term not in found or (each.is_definition and not found[each.term].is_definition)
            if is_new and len(each.term) >= _SHORTEST_NAME and each.term not in self._added_names:
                found[each.term] = each
        return {name: each for name, each in found.items() if not self._lives_on(each)}

    @cached_property
    def _moved(self) -> set[str]:
        """The definitions that leave one place and turn up in another, under any name."""
        removed = {each.term for each in self._defined if not each.is_member}
        return removed - self._names.keys()

    @cached_property
    def _texts(self) -> dict[str, ProductEdit]:
        return {text: edit for edit in reversed(self._edits) for text in sorted(texts_in(edit.removed))}

    def _with_text(self, text: str) -> Iterator[Removal]:
        """Yield the removed texts that a test's text is, is a fragment of, or is filled in from."""
        for had, edit in self._texts.items():
            term, longer = (text, had) if len(text) <= len(had) else (had, text)
            fits = term == longer or (len(term) >= _SHORTEST_FRAGMENT and term in longer)
            if fits and not mentions(self._added, term) and not _is_replaced(had, edit):
                yield Removal(term, edit)

    def _lives_on(self, removal: Removal) -> bool:
        """Return whether what the name stood for is still there under another name."""
        lines = removal.edit.removed.split("\n")
        at = next((at for at, line in enumerate(lines) if defined_by(line) == removal.term), None)
        is_module = removal.edit.deletes_file and removal.term == module_name(removal.edit.file)
        block = lines if is_module else [] if at is None else block_at(lines, at)
        body = [line.strip() for line in block if defined_by(line) != removal.term]
        if telling := [line for line in body if len(line) >= _SHORTEST_TELLING_LINE]:
            return sum(line in self._added_lines for line in telling) >= _MOVED_SHARE * len(telling)
        value = "" if at is None or removal.is_member else lines[at].partition(removal.term)[2]
        is_moved = len(value) >= _SHORTEST_TELLING_LINE and f"{value}\n" in f"{self._added}\n"
        return is_moved or _is_replaced(removal.term, removal.edit)


def _defined_in(edit: ProductEdit) -> Iterator[Removal]:
    if edit.deletes_file:
        yield Removal(module_name(edit.file), edit, is_definition=True, is_member=False)
    for line in edit.removed.split("\n"):
        opens, is_member = is_header(line), indent(line) > 0
        if name := defined_by(line):
            yield Removal(name, edit, opens or not is_member, is_member)
        if name and opens and not line.lstrip().startswith("class "):
            yield from (Removal(parameter, edit) for parameter in _PARAMETER.findall(line))


def _is_replaced(term: str, edit: ProductEdit) -> bool:
    """Return whether the line that held the term is still there, with something else in its place."""
    added = [line.strip() for line in edit.added.split("\n")]
    for line in edit.removed.split("\n"):
        start, found, end = line.strip().partition(term)
        if found and len(start + end) >= _SHORTEST_NAME:
            fitting = (each for each in added if each.startswith(start) and each.endswith(end))
            if any(len(each) > len(start + end) for each in fitting):
                return True
    return False
