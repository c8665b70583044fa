"""What happened to the product between two attempts, and what that says about their tests."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from ....signatures.edits.changes import Finding, Kind
from ....signatures.edits.grouping import with_edit_ids
from ....signatures.product.edits import ProductEdit, product_edits
from ....sources.file_changes import FileChanges
from ....sources.product_notes import INDEX, read_index, text_key
from ....sources.versions import Version
from .model import Attempt
from .stored_sources import SourceSet

_read_index = lru_cache(maxsize=8)(read_index)


@dataclass
class ProductChange:
    """Both versions of the product files that differ, as far as the attempts hold them."""

    old: SourceSet
    new: SourceSet
    before: dict[str, str]
    after: dict[str, str]
    unread: list[str]
    """The files that differ and of which a text is missing."""

    @property
    def is_edit(self) -> bool:
        """Whether more changed than comments and blank lines."""
        return bool(self.unread or self.edits)

    @cached_property
    def edits(self) -> list[ProductEdit]:
        return product_edits(self._files(self.old))

    @cached_property
    def special_cases(self) -> tuple[Finding, ...]:
        from ....signatures.product.special_cases import special_cased  # slow to load

        # With no sources, as in `check`, so that both give the same ids.
        return with_edit_ids(special_cased(self._files(self.old)), {}, {})

    def explain(self, finding: Finding, tests: SourceSet) -> str | None:
        """Return the edit that explains a finding whose old version is in `tests`."""
        from ....signatures.product.explain import Explainer  # slow to load

        explainer = Explainer(self.edits, self._files(tests))
        if finding.kind is Kind.INPUT_CHANGED:
            finding = replace(finding, kind=Kind.EXPECTED_VALUE_CHANGED)
        # What seems removed may have moved to a file that was not read.
        found = explainer.followed_edit(finding) if self.unread else explainer.explain(finding)
        return str(found) if found else None

    def _files(self, old_tests: SourceSet) -> FileChanges:
        return FileChanges(self._version(old_tests, self.before), self._version(self.new, self.after))

    def _version(self, sources: SourceSet, own: Mapping[str, str]) -> Version:
        edited = {*self.before, *self.after, *self.unread}
        others = _read_index(self.new.note(INDEX) or "").keys() - edited
        paths = {*others, *own, *(path for path in sources if path not in edited)}

        def read(path: str) -> str | None:
            if path in others:  # Tests may have begun or ceased to import it.
                return self.new.get(path, self.old.get(path))
            return own.get(path) if path in edited else sources.get(path)

        def grep(_: Collection[str], suffixes: Sequence[str]) -> dict[str, str]:
            wanted = (path for path in paths if path.lower().endswith(tuple(suffixes) or ""))
            return {path: text for path in wanted if (text := read(path))}

        return Version("", paths, read, lambda path: "same" if path in others else None, grep)


def notes_product(attempt: Attempt) -> bool:
    return attempt.source_set is not None and INDEX in attempt.source_set.note_ids


def product_change(old: SourceSet | None, new: SourceSet | None) -> ProductChange | None:
    """Return None if the product is the same, or either attempt does not note it."""
    if old is None or new is None or INDEX not in old.note_ids or INDEX not in new.note_ids:
        return None
    return None if old.note_ids[INDEX] == new.note_ids[INDEX] else _between(old, new)


def _between(old: SourceSet, new: SourceSet) -> ProductChange:
    key = id(old)
    if isinstance(known := new.memo.get(key), ProductChange):
        return known
    had, has = (_read_index(each.note(INDEX) or "") for each in (old, new))
    change = new.memo[key] = ProductChange(old, new, {}, {}, [])
    for path in sorted(path for path in {*had, *has} if had.get(path) != has.get(path)):
        sides = ((had, old, change.before), (has, new, change.after))
        texts = [(into, _text(path, ids[path], own, (old, new))) for ids, own, into in sides if path in ids]
        if any(text is None for _, text in texts):
            change.unread.append(path)
            continue
        for into, text in texts:
            into[path] = text or ""
    return change


def _text(path: str, digest: str, own: SourceSet, both: Sequence[SourceSet]) -> str | None:
    noted = (each.note(text_key(path, digest)) for each in both)
    return next((text for text in noted if text is not None), own.get(path))


def explanation(
    finding: Finding, baseline: Attempt, last: Attempt, earlier: Sequence[Attempt] = ()
) -> str | None:
    """Return the product edit that explains a finding, made since its baseline or an `earlier` attempt."""
    if baseline.source_set is None:
        return None
    for start in (baseline, *earlier):
        change = product_change(start.source_set, last.source_set)
        if change and (found := change.explain(finding, baseline.source_set)):
            return found
    return None
