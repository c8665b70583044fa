"""The groups of names in matchers.toml."""

from functools import cache

from ...model.vocabulary import name_key, table


def is_among(group: str, word: str) -> bool:
    """Whether the name, in this letter case, is in the group."""
    return word in _group(group)


@cache
def _group(group: str) -> frozenset[str]:
    return frozenset(table("java/matchers", "groups")[name_key(group)].split())
