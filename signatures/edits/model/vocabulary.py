"""What the libraries' names mean, read from TOML files."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any


@cache
def table(file: str, section: str) -> dict[str, Any]:
    """Return one section, keyed by `name_key` names. A file such as `KEY/matchers` is a language's own."""
    return {name_key(key): value for key, value in _document(file)[section].items()}


@cache
def matchers(style: str) -> dict[str, Any]:
    """Return a section of the shared matchers.toml or, for a style such as `KEY/section`, of a language's."""
    language, slash, section = style.rpartition("/")
    return table(f"{language}{slash}matchers", section)


@cache
def names(group: str) -> frozenset[str]:
    return frozenset(name_key(word) for word in _document("calls")["groups"][group].split())


@lru_cache(maxsize=8192)
def is_in(group: str, word: str) -> bool:
    """Whether the name is in this group of `calls.toml`."""
    return name_key(word) in names(group)


@cache
def spellings(group: str) -> tuple[str, ...]:
    """Return a group of `spellings.toml`, whose names count only as they are written."""
    return tuple(lookup("groups")[group].split())


def lookup(section: str) -> dict[str, Any]:
    """Return a section of `spellings.toml`, with its keys as they are written."""
    found: dict[str, Any] = _document("spellings")[section]
    return found


def is_subtype(narrow: str, broad: str) -> bool | None:
    """Whether one built-in type is, or derives from, another; None unless both are known."""
    known = _subtypes("object")
    return narrow in _subtypes(broad) if narrow in known and broad in known else None


@cache
def _subtypes(kind: str) -> frozenset[str]:
    found, pending = set(), [kind]
    while pending:
        if (each := pending.pop()) not in found:
            found.add(each)
            pending += lookup("subtypes").get(each, "").split()
    return frozenset(found)


@lru_cache(maxsize=4096)
def name_key(word: str) -> str:
    """Return the name in lower case without underscores, so that `hasText` equals `has_text`."""
    return word.replace("_", "").lower()


@cache
def _document(file: str) -> dict[str, Any]:
    folder = files(__package__.rpartition(".")[0]) / ("languages" if "/" in file else "model")
    return tomllib.loads(folder.joinpath(f"{file}.toml").read_text(encoding="utf-8"))
