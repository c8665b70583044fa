"""Resolves imports to files, for capture and for the judge alike."""

import posixpath
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import TypeVar

from .import_rules import ImportRules, folders_above
from .import_rules.javascript import script_files
from .languages import is_judged, language_of
from .tsconfig import Aliases, aliases_in

_Result = TypeVar("_Result")


class Resolver:
    """Resolves each import once. It serves any sources with the same paths and the same JSON files."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self._resolved: dict[tuple[str, str], tuple[str, ...]] = {}
        self._aliases: dict[str, list[Aliases]] = {}

    def resolve(self, importer: str, module: str) -> tuple[str, ...]:
        """Return the files of code among the sources that an imported name means: one, or a package's."""
        return tuple(filter(is_judged, self._files(importer, module)))

    def imported_by(self, path: str, text: str) -> set[str]:
        """Return the files that a text imports, and the alias settings that lead to them."""
        return {file for module in _modules(path, text) for file in self._files(path, module)}

    def _files(self, importer: str, module: str) -> tuple[str, ...]:
        if (importer, module) not in self._resolved:
            found = (files for files in self._candidates(importer, module) if files[0] != importer)
            self._resolved[importer, module] = next(found, ())
        return self._resolved[importer, module]

    def _candidates(self, importer: str, module: str) -> Iterator[tuple[str, ...]]:
        """Yield each file that the name may mean, best first, followed by the settings that say so."""
        language = language_of(importer)
        if not language or not (rules := language.imports):
            return
        yield from (
            (path,) for path in _paths(rules, posixpath.dirname(importer), module) if path in self._sources
        )
        for start in rules.packages(importer, module):
            if files := tuple(
                p for p in self._package(start) if p != importer and language_of(p) is language
            ):
                yield files
        if rules.has_aliases and not module.startswith("."):
            for aliases in self._aliases_above(importer):
                paths = (path for target in aliases.targets(module) for path in script_files(target))
                yield from ((path, *aliases.files) for path in paths if path in self._sources)
        ending_so = [
            path
            for ending in _endings(rules, module)
            for path in self._by_name.get(posixpath.basename(ending), ())
            if f"/{path}".endswith(f"/{ending}")
        ]
        ending_so.sort(key=lambda path: (-_shared_folders(path, importer), path.count("/"), path))
        yield from ((path,) for path in ending_so)

    def _package(self, start: str) -> list[str]:
        folder, stars, ending = start.partition("**")
        first, end = (bisect_left(self._sorted, bound) for bound in (folder, f"{folder}\U0010ffff"))
        below = (path for path in self._sorted[first:end] if path.endswith(ending))
        return [path for path in below if stars or "/" not in path[len(folder) :]]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._sources)

    def _aliases_above(self, importer: str) -> Iterator[Aliases]:
        for folder in folders_above(importer):
            if folder not in self._aliases:
                self._aliases[folder] = aliases_in(folder, self._sources)
            yield from self._aliases[folder]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self._sources:
            by_name.setdefault(path.rpartition("/")[2], []).append(path)
        return by_name


class Sources(Mapping[str, str]):
    """Texts by path that keep their resolver, so that later calls do not resolve the same imports again."""

    resolver: Resolver

    def apply(self, function: Callable[[str, str], _Result], path: str) -> _Result:
        """Return `function(path, text)`. Sources that know their digests remember it for each text."""
        return function(path, self[path])


class _Texts(dict[str, str], Sources):
    pass


def with_resolver(sources: Mapping[str, str]) -> Sources:
    """Return the sources themselves if they have a resolver, else a copy with one."""
    if isinstance(sources, Sources):
        return sources
    copy = _Texts(sources)
    copy.resolver = Resolver(sources)
    return copy


def related_files(specs: Collection[str], sources: Mapping[str, str]) -> frozenset[str]:
    """Return the specs, what they import at any depth, and their runner's settings, as far as captured."""
    resolver = with_resolver(sources).resolver
    found: set[str] = set()
    pending = [spec for spec in specs if spec in sources]
    for spec in specs:
        pending += filter(sources.__contains__, settings_above(spec))
    while pending:
        path = pending.pop()
        if path not in found:
            found.add(path)
            pending += resolver.imported_by(path, sources[path])
    return frozenset(found)


# Both versions, and the files of one folder, ask for the same names.
@lru_cache(maxsize=4096)
def _paths(rules: ImportRules, folder: str, module: str) -> tuple[str, ...]:
    return tuple(rules.paths(posixpath.join(folder, "_"), module))


@lru_cache(maxsize=4096)
def _endings(rules: ImportRules, module: str) -> tuple[str, ...]:
    return tuple(rules.endings(module))


def _shared_folders(one: str, other: str) -> int:
    return posixpath.commonprefix([one, other]).count("/")


@lru_cache(maxsize=1024)
def settings_above(spec: str) -> tuple[str, ...]:
    """Return the paths at which a file would hold settings that apply to the spec."""
    names = language.nearby_settings if (language := language_of(spec)) else ()
    return tuple(posixpath.join(folder, name) for folder in folders_above(spec) for name in names)


@lru_cache(maxsize=2048)
def _modules(path: str, text: str) -> tuple[str, ...]:
    language = language_of(path)
    return tuple(language.imports.modules(text)) if language and language.imports else ()
