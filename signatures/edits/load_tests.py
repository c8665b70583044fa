"""Reads the tests of a file with the front end for its language, once for each distinct text."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from ...sources import roles
from ...sources.import_rules import folders_above
from ...sources.imports import Sources, with_resolver
from .languages import IN_EVERY_FOLDER, FrontEnd, front_end_of
from .model.suite import Test
from .model.syntax import Block, UnreadableError

_PARSES_PER_TEXT = 8


@dataclass
class _ParsedFile:
    tests: tuple[Test, ...] = ()
    fault: str = ""
    imports: dict[tuple[str, str], tuple[tuple[str, str], ...]] = field(default_factory=dict)
    """What each import that was followed led to; the result holds while these do."""
    followed: set[str] = field(default_factory=set)


def read_tests(path: str, sources: Mapping[str, str], text: str | None = None) -> tuple[Test, ...]:
    """Return the tests of a file, or of `text` in its place. Raises UnreadableError if it cannot tell."""
    parsed = _parse(path, sources[path] if text is None else text, with_resolver(sources))
    if parsed.fault:
        raise UnreadableError(parsed.fault)
    return parsed.tests


def followed_files(path: str, sources: Mapping[str, str]) -> set[str]:
    """Return the helpers whose code was read as a part of a file's tests."""
    return _parse(path, sources[path], with_resolver(sources)).followed


def _parse(path: str, text: str, sources: Sources) -> _ParsedFile:
    known = _cached_parses(path, text)
    valid = (p for p in known if all(_find(*key, sources) == found for key, found in p.imports.items()))
    parsed = next(valid, None)
    if parsed is None:
        parsed = _collect(path, text, sources)
        known[:] = [parsed, *known[: _PARSES_PER_TEXT - 1]]
    return parsed


def _front_end(path: str) -> FrontEnd:
    if front_end := front_end_of(path):
        return front_end
    raise UnreadableError("is in no language whose tests are judged")


# A finding has other specs read before their own family is walked, and they must still be known then.
@lru_cache(maxsize=2048)
def _cached_parses(path: str, text: str) -> list[_ParsedFile]:
    return []


@lru_cache(maxsize=256)
def _lower(path: str, text: str) -> Block:
    if roles.is_digest(text):
        raise UnreadableError("was captured only as a digest, before its language was judged")
    return _front_end(path).lower(text, path)


def _find(importer: str, module: str, sources: Sources) -> tuple[tuple[str, str], ...]:
    return tuple((path, sources[path]) for path in sources.resolver.resolve(importer, module))


class _Support:
    """Loads the test support that one spec imports, and notes what each import led to."""

    def __init__(self, sources: Sources, parsed: _ParsedFile) -> None:
        self._sources, self._parsed = sources, parsed
        self._loaded: dict[tuple[str, str], tuple[str, Block] | None] = {}

    def load(self, importer: str, module: str) -> tuple[str, Block] | None:
        key = importer, module
        if key not in self._loaded:
            own = module.removeprefix(IN_EVERY_FOLDER)
            self._loaded[key] = self._module(*key) if own == module else self._inherited(importer, own)
        return self._loaded[key]

    def _inherited(self, importer: str, module: str) -> tuple[str, Block] | None:
        """Join the module of this name in each folder above into one, in which the nearest overrides."""
        beside = (posixpath.join(folder, posixpath.basename(importer)) for folder in folders_above(importer))
        found = dict(filter(None, (self.load(each, module) for each in beside)))
        block = tuple(statement for each in reversed(found.values()) for statement in each)
        return (f"{next(iter(found))} and above", block) if found else None

    def _module(self, importer: str, module: str) -> tuple[str, Block] | None:
        found = self._parsed.imports[importer, module] = _find(importer, module, self._sources)
        blocks = dict(filter(None, (self._file(path, text) for path, text in found)))
        joined = tuple(statement for block in blocks.values() for statement in block)
        return (", ".join(blocks), joined) if blocks else None

    def _file(self, path: str, text: str) -> tuple[str, Block] | None:
        # The product's own code is what the tests are about, not a part of them.
        is_support = roles.is_support(path, text)
        if not is_support and not roles.is_index(path):
            return None
        try:
            block = _lower(path, text)
        except UnreadableError as error:
            if not is_support:
                return None
            raise UnreadableError(f"imports {path}, which {error}") from error
        if is_support:
            self._parsed.followed.add(path)
        # Of any other index file, only what it passes on counts.
        own = tuple(statement for statement in block if is_support or statement.kind == "import")
        return (path, own) if is_support or own else None


def _collect(path: str, text: str, sources: Sources) -> _ParsedFile:
    parsed = _ParsedFile()
    load = _Support(sources, parsed).load
    try:
        parsed.tests = tuple(_front_end(path).collect(_lower(path, text), path, load))
    except UnreadableError as error:
        parsed.fault = str(error)
    except RecursionError:
        parsed.fault = "is nested too deeply to follow"
    return parsed
