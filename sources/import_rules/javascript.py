"""The imports of JavaScript and TypeScript."""

import posixpath
import re
from collections.abc import Iterator

from . import ImportRules

SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs")

_SCRIPT_IMPORT = re.compile(r"""\b(?:from|import|require)[\s(]{0,20}['"]([^'"\n]{1,300})['"]""")


def script_files(base: str) -> Iterator[str]:
    """Yield the files that Node or TypeScript tries for a path."""
    base = posixpath.normpath(base)
    stem, suffix = posixpath.splitext(base)
    if suffix in SCRIPT_SUFFIXES:
        yield base
        base = stem  # TypeScript imports `a.ts` as `a.js`.
    yield from (base + ending for ending in SCRIPT_SUFFIXES)
    yield from (posixpath.normpath(f"{base}/index{ending}") for ending in SCRIPT_SUFFIXES)


def _script_paths(importer: str, module: str) -> Iterator[str]:
    if module.startswith("."):
        yield from script_files(posixpath.join(posixpath.dirname(importer), module))


def _script_endings(module: str) -> Iterator[str]:
    if not (module.startswith((".", "@playwright/", "@testing-library/", "node:")) or module.isalnum()):
        yield from script_files(module.lstrip("@~#$/"))


JAVASCRIPT_IMPORTS = ImportRules(
    _SCRIPT_IMPORT.findall,
    _script_paths,
    _script_endings,
    r"""['"/@~#$](?:NAME)(?:\.\w+|/)?['"]|['"](?:NAME)""",
    has_aliases=True,
)
