"""Finds the files that import a file, reading only those that mention its name."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from . import roles
from .capture import resolver_for
from .languages import Language, language_of
from .tsconfig import alias_names
from .versions import Version


class Importers:
    """Looks among the files that a change leaves alone, which are the same in both versions."""

    def __init__(self, old: Version, new: Version, changed: Collection[str]) -> None:
        self._new, self._changed = new, changed
        self._resolvers = [resolver_for(each.paths, each.read) for each in (old, new)]
        self._imports = cache(self._read_imports)

    def of(self, paths: Collection[str]) -> dict[str, set[str]]:
        """Return the files that import each of the paths in either version, but none of the product."""
        found: dict[str, set[str]] = {path: set() for path in paths}
        for language in filter(None, set(map(language_of, paths))):
            own = {path for path in paths if language_of(path) is language}
            for importer in self._candidates(own, language):
                text = self._new.read(importer) or ""
                if roles.is_test_code(importer) or roles.may_import_support(importer, text):
                    for path in own & self.imported_by(importer, text):
                        found[path].add(importer)
        return found

    def using(self, names: Mapping[str, Collection[str] | None]) -> dict[str, set[str]]:
        """Return the test code that sees each file and mentions one of its names; for None, all that sees it.

        This serves the languages in which a file is seen from its package without being named.
        """
        found: dict[str, set[str]] = {path: set() for path in names}
        for language in filter(None, set(map(language_of, names))):
            own = {path: words for path, words in names.items() if language_of(path) is language}
            words = {word for each in own.values() for word in each or ()}
            lines = self._new.grep(words, language.suffixes) if words else {}
            everywhere = (path for path in self._new.paths if language_of(path) is language)
            for user in everywhere if None in own.values() else lines:
                if user in self._changed or user not in self._new.paths or not roles.may_be_source(user):
                    continue
                if roles.is_test_code(user) or (user in lines and self._may_use_helpers(user)):
                    for path in own.keys() & self._seen_from(user):
                        found[path].add(user)
        return found

    def _seen_from(self, user: str) -> set[str]:
        """Return the files that a file imports, directly or through test code such as a base class."""
        seen, pending = {user}, [user]
        while pending:
            found = self._imports(pending.pop()) - seen
            seen |= found
            pending += filter(roles.is_test_code, found)
        return seen - {user}

    def _read_imports(self, path: str) -> set[str]:
        return self.imported_by(path, (self._new.read(path) if path in self._new.paths else None) or "")

    def _may_use_helpers(self, path: str) -> bool:
        text = self._new.read(path) or ""
        return roles.holds_tests(path, text) or roles.is_support(path, text)

    def imported_by(self, path: str, text: str) -> set[str]:
        """Return the files that a text imports in either version."""
        return {file for resolver in self._resolvers for file in resolver.imported_by(path, text)}

    def is_redirected(self, path: str, text: str) -> bool:
        """Return whether a text's imports lead to other files in the new version than in the old."""
        had, has = (resolver.imported_by(path, text) for resolver in self._resolvers)
        return any(not file.endswith(".json") for file in had ^ has)

    def _candidates(self, paths: set[str], language: Language) -> set[str]:
        assert language.imports
        names = {name for path in paths for name in _names_of(path)}
        if language.imports.has_aliases:
            names.update(self._aliases(names))
        mention = re.compile(language.imports.mention.replace("NAME", "|".join(map(re.escape, names))), re.M)
        lines = self._new.grep(names, language.suffixes)
        found = {path for path, text in lines.items() if mention.search(text)}
        # From within its folder, an index is imported by dots alone.
        if folders := tuple(posixpath.join(posixpath.dirname(p), "") for p in paths if roles.is_index(p)):
            inside = (path for path in self._new.paths if path.startswith(folders))
            found.update(
                path
                for path in inside
                if language_of(path) is language and _BY_DOTS.search(self._new.read(path) or "")
            )
        return {
            path
            for path in found
            if path in self._new.paths and path not in self._changed and roles.may_be_source(path)
        }

    def _aliases(self, names: set[str]) -> Iterator[str]:
        for path in self._new.paths:
            if path.endswith(".json") and roles.may_be_source(path) and not path.endswith("package.json"):
                yield from alias_names(self._new.read(path) or "", names)


_BY_DOTS = re.compile(r"""['"][./]+['"]|^\s*from \.+ import""", re.MULTILINE)


def _names_of(path: str) -> list[str]:
    """Return the words of which an import of the file holds at least one, unless it uses an alias."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return [name, posixpath.basename(folder)] if roles.is_index(path) and folder else [name]
