"""The imports of Go: a file sees the rest of its folder, and an import names a folder."""

import posixpath
import re
from collections.abc import Iterator

from . import ImportRules, folders_above

OWN_PACKAGE = "."
_IMPORT = re.compile(r'^(?:import)?[ \t]+(?:[\w.]+ +)?"([\w./~-]+)"[ \t\r]*(?://.*)?$', re.MULTILINE)
_SUPPORT = re.compile(r"test(?!ify)|e2e|fixture|assert|matcher|harness|helper")
_LIBRARIES = ("testing", "net/http/", "github.com/stretchr/", "github.com/onsi/", "gotest.tools")


def is_support_package(path: str) -> bool:
    """Return whether an import may lead to test code. Following the rest would load the whole product."""
    return bool(_SUPPORT.search(path.partition("/")[2])) and not path.startswith(_LIBRARIES)


def _modules(source: str) -> list[str]:
    return [OWN_PACKAGE, *filter(is_support_package, _IMPORT.findall(source.partition("\nfunc ")[0]))]


def _folders(importer: str, module: str) -> Iterator[str]:
    """Yield the folders that a package may lie in, for any module path and any root above the importer."""
    if module == OWN_PACKAGE:
        yield posixpath.join(posixpath.dirname(importer), "")
        return
    parts = module.split("/")
    for start in range(1, len(parts)):
        yield from (posixpath.join(root, *parts[start:], "") for root in folders_above(importer))


GO_IMPORTS = ImportRules(
    _modules, lambda importer, module: iter(()), lambda module: iter(()), r'/(?:NAME)"', packages=_folders
)
