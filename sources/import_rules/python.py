"""The imports of Python."""

import posixpath
import re
import sys
from collections.abc import Iterator

from . import ImportRules, folders_above

_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +import +(\([^()]*\)|.*)|import +(.*))", re.MULTILINE)
_PYTHON_LIBRARIES = sys.stdlib_module_names | {"pytest", "playwright", "selenium", "mock", "conftest"}


def _python_modules(source: str) -> list[str]:
    modules = []
    for package, members, plain in _PYTHON_IMPORT.findall(source.removeprefix("\ufeff")):
        if package:
            prefix = package if package.endswith(".") else f"{package}."
            modules += [package, *(prefix + member for member in re.findall(r"\w+", members))]
        else:
            modules += re.findall(r"(?:^|,)\s*([\w.]+)", plain)
    return modules


def _python_files(root: str, module: str) -> Iterator[str]:
    base = posixpath.normpath(posixpath.join(root, module.replace(".", "/")))
    yield from (f"{base}.py", posixpath.normpath(f"{base}/__init__.py"))


def _python_paths(importer: str, module: str) -> Iterator[str]:
    if dots := len(module) - len(module.lstrip(".")):
        root = posixpath.join(posixpath.dirname(importer), *[".."] * (dots - 1))
        yield from _python_files(root, module[dots:])
    else:
        for root in folders_above(importer):
            yield from _python_files(root, module)


def _python_endings(module: str) -> Iterator[str]:
    if (package := module.partition(".")[0]) and package not in _PYTHON_LIBRARIES:
        yield from _python_files("", module)


PYTHON_IMPORTS = ImportRules(
    _python_modules, _python_paths, _python_endings, r"^(?:[ \t]*(?:from|import)\b.*|[\w \t,]*)\b(?:NAME)\b"
)
