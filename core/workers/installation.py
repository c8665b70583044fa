"""Describes all that is installed and decides an answer, so that two machines can be compared."""

import sys
from functools import cache
from importlib.metadata import distributions

from ..code_hash import code_hash

_LAYERS = ("core", "sources", "ingest", "signatures", "analysis", "checking", "store")
_PARSERS = ("json5", "lxml", "msgspec", "pydantic", "pyyaml", "regex", "tree-sitter", "unidiff")


@cache
def installation() -> dict[str, str]:
    """Return the versions of Python, truegreen and the libraries that parse, by name."""
    # Of two with one name, the first on the path is the one that is imported.
    versions = {
        (each.name or "").lower().replace("_", "-"): each.version for each in reversed([*distributions()])
    }
    return {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "truegreen": f"with the code {code_hash(*_LAYERS)}",
        **{
            name: version
            for name, version in sorted(versions.items())
            if name in _PARSERS or name.startswith("tree-sitter-")
        },
    }


def difference(there: dict[str, str], here: dict[str, str]) -> str | None:
    """Name the first thing in which another machine's installation differs. It may have more libraries."""
    for name, version in here.items():
        if there.get(name) != version:
            theirs = f"{name} {there[name]}" if name in there else f"no {name}"
            return f"{theirs}, but this command has {name} {version}"
    return None
