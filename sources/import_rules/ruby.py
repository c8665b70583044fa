"""The imports of Ruby."""

import posixpath
import re
from collections.abc import Iterator

from . import ImportRules, folders_above

HELPER = "spec_helper"
"""Usually required by `.rspec`, and so by every spec."""
SUPPORT = "support/**"
"""Stands for the files that a helper usually requires by a pattern."""

_REQUIRE = re.compile(r"""^[ \t]*require(_relative)?[ (]+['"]([\w./-]+)['"]""", re.MULTILINE)
_ROOTS = ("spec", "test")
_SUPPORT_FOLDERS = ("support", "test_helpers", "shared_examples", "shared_contexts")


def _modules(source: str) -> list[str]:
    required = _REQUIRE.findall(source.removeprefix("\ufeff"))
    return [HELPER, SUPPORT, *(f"./{module}" if relative else module for relative, module in required)]


def _paths(importer: str, module: str) -> Iterator[str]:
    file = f"{module.removesuffix('.rb')}.rb"
    folders = [posixpath.dirname(importer)] if module.startswith(".") else folders_above(importer)
    for folder in folders:
        yield posixpath.normpath(posixpath.join(folder, file))


def _packages(importer: str, module: str) -> Iterator[str]:
    for folder in folders_above(importer) if module == SUPPORT else ():
        if posixpath.basename(folder) in _ROOTS:
            yield from (f"{folder}/{support}/**" for support in _SUPPORT_FOLDERS)


RUBY_IMPORTS = ImportRules(
    _modules, _paths, lambda module: iter(()), r"^[ \t]*require.*\b(?:NAME)\b", packages=_packages
)
