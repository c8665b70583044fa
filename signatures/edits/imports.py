"""Which files of a snapshot a test file depends on."""

import posixpath
import re
from collections.abc import Collection, Container, Iterator, Mapping
from functools import lru_cache

SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs")
_RUNNERS = ("playwright", "jest", "vitest", "vite", "cypress")
_SCRIPT_SETTINGS = tuple(f"{runner}.config{suffix}" for runner in _RUNNERS for suffix in SCRIPT_SUFFIXES)
_PYTHON_SETTINGS = ("conftest.py", "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
_SCRIPT_IMPORT = re.compile(r"""\b(?:from|import|require)[\s(]{0,20}['"](\.[^'"\n]{0,300})['"]""")
_PYTHON_IMPORT = re.compile(
    r"^[ \t]*(?:from +([\w.]+) +import +(\([^()]*\)|.*)|import +([\w.]+))", re.MULTILINE
)


def related_files(specs: Collection[str], sources: Mapping[str, str]) -> frozenset[str]:
    """Of `sources`: the specs, what they import at any depth, and their runner's settings."""
    found: set[str] = set()
    pending = [spec for spec in specs if spec in sources]
    for spec in specs:
        settings = _PYTHON_SETTINGS if spec.endswith(".py") else _SCRIPT_SETTINGS
        paths = (posixpath.join(folder, file) for folder in _folders_above(spec) for file in settings)
        pending += [path for path in paths if path in sources]
    while pending:
        path = pending.pop()
        if path not in found:
            found.add(path)
            modules = _modules(sources[path], path.endswith(".py"))
            pending += filter(None, (resolve(path, module, sources) for module in modules))
    return frozenset(found)


def resolve(importer: str, module: str, paths: Container[str]) -> str | None:
    return next((path for path in _candidates(importer, module) if path in paths and path != importer), None)


@lru_cache(maxsize=512)
def _modules(source: str, is_python: bool) -> tuple[str, ...]:
    """Found by pattern: a file that does not parse has dependencies too, and one too many is harmless."""
    if not is_python:
        return tuple(_SCRIPT_IMPORT.findall(source))
    modules = []
    for package, members, module in _PYTHON_IMPORT.findall(source.removeprefix("\ufeff")):
        prefix = package if package.endswith(".") else f"{package}."
        modules += [package or module, *(prefix + member for member in re.findall(r"\w+", members))]
    return tuple(modules)


def _candidates(importer: str, module: str) -> Iterator[str]:
    folder = posixpath.dirname(importer)
    if importer.endswith(".py"):
        dots = len(module) - len(module.lstrip("."))
        for root in [posixpath.join(folder, *[".."] * (dots - 1))] if dots else _folders_above(importer):
            base = posixpath.normpath(posixpath.join(root, module[dots:].replace(".", "/")))
            yield from (f"{base}.py", f"{base}/__init__.py")
    elif module.startswith("."):
        base = posixpath.normpath(posixpath.join(folder, module))
        stem, suffix = posixpath.splitext(base)
        if suffix in SCRIPT_SUFFIXES:
            yield base
            base = stem  # TypeScript imports `a.ts` as `a.js`.
        yield from (base + ending for ending in SCRIPT_SUFFIXES)
        yield from (posixpath.normpath(f"{base}/index{ending}") for ending in SCRIPT_SUFFIXES)


def _folders_above(path: str) -> Iterator[str]:
    while (folder := posixpath.dirname(path)) != path:
        yield folder
        path = folder
