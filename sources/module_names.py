"""How each language spells its imports, and the paths that an imported name may stand for."""

import posixpath
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs")

_SCRIPT_IMPORT = re.compile(r"""\b(?:from|import|require)[\s(]{0,20}['"]([^'"\n]{1,300})['"]""")
_PYTHON_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +import +(\([^()]*\)|.*)|import +(.*))", re.MULTILINE)
_PYTHON_LIBRARIES = sys.stdlib_module_names | {"pytest", "playwright", "selenium", "mock", "conftest"}


@dataclass(frozen=True, slots=True)
class ImportRules:
    modules: Callable[[str], list[str]]
    """The names that a text imports. Found by pattern, since a file that does not parse has imports too."""
    paths: Callable[[str, str], Iterator[str]]
    """For an importing file and a name, the paths to try, best first."""
    endings: Callable[[str], Iterator[str]]
    """How the path may end if the name starts at a root that no captured setting gives."""
    mention: str
    """A pattern for a line that may import a module whose name ends in NAME."""
    has_aliases: bool = False
    """Whether tsconfig.json applies."""
    packages: Callable[[str, str], Iterable[str]] = lambda importer, module: ()
    """For a name that stands for many files, how their paths may start, best first.

    `a/b/` means the language's files in that folder, and `a/b/**` those below it too.
    """


def folders_above(path: str) -> Iterator[str]:
    """Yield each folder that holds the path, nearest first."""
    while (folder := posixpath.dirname(path)) != path:
        yield folder
        path = folder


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


JAVASCRIPT_IMPORTS = ImportRules(
    _SCRIPT_IMPORT.findall,
    _script_paths,
    _script_endings,
    r"""['"/@~#$](?:NAME)(?:\.\w+|/)?['"]|['"](?:NAME)""",
    has_aliases=True,
)
PYTHON_IMPORTS = ImportRules(
    _python_modules, _python_paths, _python_endings, r"^(?:[ \t]*(?:from|import)\b.*|[\w \t,]*)\b(?:NAME)\b"
)
