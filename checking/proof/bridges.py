"""Lets each version of the tests load on the other version of the product.

Without this, one renamed function or one import of a new feature would keep a whole test file from running.
"""

import re
from difflib import SequenceMatcher
from functools import cached_property

from ...signatures.product.words import defined_by, indent, is_header, mentions, module_name
from ...sources.file_changes import FileChanges
from ...sources.inline_tests import product_part
from ...sources.languages import is_judged, shares_names
from .sides import Sides

_ALIKE = 0.6
_IMPORT = re.compile(r"(?:from \S+ )?import |.*= require\(|require(?:_relative)? ")
_FROM_IMPORT = re.compile(r"^(from \S+ import )(?:\(([^()#]*)\)|([\w, ]+)$)", re.M)
_EXPORTS = re.compile(r"module\.exports = |export \{|__all__ = ")


class Bridges:
    def __init__(self, files: FileChanges, sides: Sides) -> None:
        self._files, self._sides = files, sides

    def old_tests_with_new_names(self) -> dict[str, str]:
        """Return the old test code that uses a renamed definition, with the new name put in.

        What the product no longer defines is not imported, so that only the tests that use it fail.
        """
        texts = self._renamed(0, self._renames)
        gone: set[str] = set()
        for path in filter(is_judged, self._sides.product):
            had, has = self._files.texts(path)
            gone |= {name for name in _definitions(had or "") if has and not mentions(has, name)}
        for path in self._sides.tests if gone else ():
            old, new = self._files.texts(path)
            if path.endswith(".py") and old and new:
                lost = {name for name in gone if not mentions(new, name)}
                if (text := _without_imports(texts.get(path, old), lost)) != old:
                    texts[path] = text
        return texts

    def old_code_with_new_names(self) -> dict[str, str]:
        """Return the old modules with the definitions that the change adds, and the tests with old names."""
        texts = self._renamed(1, {new: old for old, new in self._renames.items()})
        tests = "\n".join(self._files.texts(path)[1] or "" for path in self._sides.tests if is_judged(path))
        old_tests = "\n".join(self._files.texts(path)[0] or "" for path in self._sides.tests)
        for path in filter(is_judged, self._sides.product):
            old, new = self._files.texts(path)
            if new is None or (shares_names(path) and not path.endswith(".rb")):
                continue  # Of compiled code, the tests that lack a name are left out.
            added = _definitions(new).keys() - _definitions(old or "").keys() - set(self._renames.values())
            # A name that the old tests knew has moved here, and must not bring its new behaviour along.
            if any(mentions(tests, name) for name in added) and not any(
                mentions(old_tests, n) for n in added
            ):
                texts[path] = new if old is None else _with_additions(old, new, added)
        return texts

    def _renamed(self, version: int, names: dict[str, str]) -> dict[str, str]:
        if not names:
            return {}
        pattern = re.compile(rf"(?<![\w$])(?:{'|'.join(map(re.escape, names))})(?![\w$])")
        texts = {}
        for path in filter(is_judged, self._sides.tests):
            text, other = self._files.texts(path)[:: -1 if version else 1]
            # A word that both versions of a test use has another meaning there.
            own = {old: new for old, new in names.items() if not mentions(other or "", old)}
            if text and (renamed := pattern.sub(lambda word: own.get(word[0], word[0]), text)) != text:  # noqa: B023
                texts[path] = renamed
        return texts

    @cached_property
    def _renames(self) -> dict[str, str]:
        """The new name of each module, top-level function or class that the product renames."""
        renames = {}
        for path in filter(is_judged, self._sides.product):
            had, has = (_definitions(product_part(path, text or "")) for text in self._files.texts(path))
            for old in sorted(
                name for name in had.keys() - has.keys() if is_header(had[name].split("\n")[0])
            ):
                likeness = {
                    new: SequenceMatcher(None, had[old].replace(old, new).split(), has[new].split()).ratio()
                    for new in sorted(has.keys() - had.keys())
                }
                best = max(likeness, key=likeness.__getitem__, default="")
                if best and likeness[best] >= _ALIKE:
                    renames[old] = best
        return renames | self._renamed_modules()

    def _renamed_modules(self) -> dict[str, str]:
        # Go's files are no modules, and the name of one may be any word of a test.
        modules = (path for path in self._sides.product if is_judged(path) and not path.endswith(".go"))
        texts = {path: self._files.texts(path) for path in modules}
        had = {
            module_name(path): _definitions(old).keys()
            for path, (old, new) in texts.items()
            if old and new is None
        }
        has = {
            module_name(path): _definitions(new).keys()
            for path, (old, new) in texts.items()
            if new and old is None
        }
        return {old: new for old in had for new in has if old != new and had[old] and had[old] <= has[new]}


def _without_imports(source: str, names: set[str]) -> str:
    def shortened(found: re.Match[str]) -> str:
        imported = [each.strip() for each in (found[2] or found[3] or "").split(",") if each.strip()]
        kept = [each for each in imported if each.split()[0] not in names]
        return found[0] if kept == imported else found[1] + ", ".join(kept) if kept else ""

    return _FROM_IMPORT.sub(shortened, source)


def _statements(source: str) -> list[str]:
    """Split a module at its top-level statements. Decorators stay with what follows them."""
    statements, is_decorated = [""], False
    for line in source.splitlines(keepends=True):
        if line.strip() and not indent(line) and line[0] not in ")]}{" and line.strip() != "end":
            statements += [] if is_decorated else [""]
            is_decorated = line.startswith("@")
        statements[-1] += line
    return statements


def _name(statement: str) -> str:
    return defined_by(next((line for line in statement.split("\n") if not line.startswith("@")), ""))


def _definitions(source: str) -> dict[str, str]:
    return {name: each for each in _statements(source) if not _EXPORTS.match(each) and (name := _name(each))}


def _with_additions(old: str, new: str, names: set[str]) -> str:
    """Return the old module, followed by the named definitions of the new one and its list of exports."""
    imports = [each for each in _statements(new) if _IMPORT.match(each) and each.strip() not in old]
    added = [each for each in _statements(new) if _name(each) in names and each not in imports]
    exports = [each for each in _statements(new) if _EXPORTS.match(each)]
    kept = [each for each in _statements(old) if not (exports and _EXPORTS.match(each))]
    return "\n".join(["".join(kept), *imports, *added, *exports])
