"""Finds the file of a test that its report names by a Go package, a Rust module path or a class."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache

from ..core.records import TestResult
from .spec_paths import line_in

_CLASS = re.compile(r"\b(?:class|record|object)[ \t]+(\w+)")
_DECLARATIONS = {
    ".go": re.compile(r"^func (?:\([^()\n]*\) )?((?:Test|Example|Fuzz|Benchmark)\w*)\(", re.MULTILINE),
    ".rs": re.compile(r"\bfn (?:r#)?(\w+)"),
    ".java": _CLASS,
    ".cs": _CLASS,
    ".rb": _CLASS,
}
_NAMESPACE = re.compile(r"^[\ufeff \t]*(?:package|namespace)[ \t]+([\w.]+)", re.MULTILINE)
_CLASS_NAME = re.compile(r"(?:[\w]+(?:\.|::))*(\w+)(?:[$+`(<].*)?")
_GO_NAME = re.compile(r"(?:Test|Example|Fuzz|Benchmark)\w*(?:/|$)")
_RUST_NAME = re.compile(r"[\w#]+(?:::[\w#]+)*")
_RUST_TEST = re.compile(r"#\[[\w:]*(?:test|quickcheck)|\bproptest!")
_NAMES_NO_MODULE = frozenset({"src", "lib", "main", "mod"})


class DeclaringFiles:
    """The tests that some sources declare. Where two files fit a test alike, it gets neither."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources

    def place(self, tests: list[TestResult], report_path: str = "") -> list[TestResult]:
        """Return the tests, with the file of each that names none. The given ones are unchanged.

        The stand-in of a Go package becomes one for each of its test files. `report_path` tells apart
        two modules that have a class of one name.
        """
        if all(test.file for test in tests) or not self._keys:
            return tests
        placed = []
        for test in tests:
            if test.file:
                files = []
            elif test.stand_in:
                files = self._of_go_package(test)
            else:
                files = (
                    self._of_go_test(test) or self._of_class(test, report_path) or self._of_rust_test(test)
                )
                files = files if len(files) == 1 else []
            placed += [_in_file(test, file) for file in files] or [test]
        return placed

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        """The sources by suffix."""
        keys: dict[str, list[str]] = {}
        for key in self._sources:
            suffix = posixpath.splitext(key)[1]
            if suffix in _DECLARATIONS and (suffix != ".go" or key.endswith("_test.go")):
                keys.setdefault(suffix, []).append(key)
        return keys

    @cached_property
    def _declaring(self) -> dict[tuple[str, str], list[str]]:
        declaring: dict[tuple[str, str], list[str]] = {}
        for suffix, keys in self._keys.items():
            for key in keys:
                for name in _declared(suffix, self._sources[key]):
                    declaring.setdefault((suffix, name), []).append(key)
        return declaring

    def _of_go_test(self, test: TestResult) -> list[str]:
        if not _GO_NAME.match(test.title):
            return []
        function, *subtests = test.title.split("/")
        keys = _in_go_package(self._declaring.get((".go", function), []), test.suite or "")
        # Of two files for different systems, only one was built.
        keys = _best(keys, lambda key: "//go:build" not in self._sources[key])
        if len(keys) == 1 and subtests and subtests[0] not in _declared(".go", self._sources[keys[0]]):
            # The methods of a testify suite may lie in other files.
            methods = self._declaring.get((".go", subtests[0]), [])
            beside = [key for key in methods if posixpath.dirname(key) == posixpath.dirname(keys[0])]
            if len(beside) == 1 and f") {subtests[0]}(" in self._sources[beside[0]]:
                return beside
        return keys

    def _of_go_package(self, test: TestResult) -> list[str]:
        """Return the package's files that hold tests, but for those that a build tag may have left out."""
        message = "".join(execution.message or "" for execution in test.executions)
        keys = _in_go_package(self._keys.get(".go", []), test.suite or "")
        if len({posixpath.dirname(key) for key in keys}) != 1 or test.title != test.suite:
            return []
        return [
            key
            for key in keys
            if any(name.startswith("Test") for name in _declared(".go", self._sources[key]) - {"TestMain"})
            and ("//go:build" not in self._sources[key] or line_in(key, message))
        ]

    def _of_class(self, test: TestResult, report_path: str) -> list[str]:
        if not (named := _CLASS_NAME.fullmatch(test.suite or "")):
            return []
        namespace = named.string[: named.start(1)].rstrip(".")
        keys = [
            key
            for suffix in (".java", ".cs")
            for key in self._declaring.get((suffix, named[1]), ())
            if _is_in_namespace(self._sources[key], namespace)
        ]
        if "." not in namespace:
            keys += self._declaring.get((".rb", named[1]), ())
        method = re.split(r"[(\[<]", test.title.rpartition("› ")[2])[0]
        keys = _best(keys, lambda key: f" {method}(" in self._sources[key])  # A partial class has several.
        keys = _best(keys, lambda key: posixpath.basename(key).partition(".")[0] == named[1])
        return _best(keys, lambda key: _folders_shared(key, report_path))

    def _of_rust_test(self, test: TestResult) -> list[str]:
        if ".rs" not in self._keys or not _RUST_NAME.fullmatch(test.title):
            return []
        steps = test.title.replace("r#", "").split("::")
        # A case of rstest or test-case is named below its function.
        declaring = (self._declaring.get((".rs", step), []) for step in reversed(steps[-2:]))
        keys = next(filter(None, declaring), None)
        if keys is None:  # A macro declares it.
            name = re.compile(rf"\b{re.escape(steps[-1])}\b")
            keys = [key for key in self._keys[".rs"] if name.search(self._sources[key])]
        crate = _words(test.suite or "")

        def fit(key: str) -> tuple[int, int, bool]:
            text, words = self._sources[key], _words(key)
            inline = sum(f"mod {step} {{" in text for step in steps[:-1] if step not in words)
            named = sum(word in crate or word in steps[:-1] for word in words)
            # A crate's folder often has only a part of its name.
            others = sum(
                word not in (*steps, "tests") and not any(word in each for each in crate) for word in words
            )
            return named + inline - others, -len(words), bool(_RUST_TEST.search(text))

        return _best(keys, fit)


def _in_file(test: TestResult, file: str) -> TestResult:
    placed = test.in_file(file)
    if any(run.message for run in test.executions):
        placed.executions = [
            replace(run, error_line=run.error_line or line_in(file, run.message or ""))
            for run in test.executions
        ]
    return placed


def _best(keys: list[str], rank: Callable[[str], int | tuple[int, ...]]) -> list[str]:
    """Return the keys with the highest rank."""
    if len(keys) < 2:
        return keys
    ranks = {key: each if isinstance(each := rank(key), tuple) else (each,) for key in keys}
    highest = max(ranks.values())
    return [key for key in keys if ranks[key] == highest]


def _in_go_package(keys: list[str], package: str) -> list[str]:
    """Return the keys whose folder ends most like the import path. A module may lie in any folder."""
    steps = package.split("/")[::-1]

    def fit(key: str) -> tuple[int, int]:
        folders = key.split("/")[-2::-1]
        shared = _shared_start(folders, steps)
        return shared, shared - len(folders)

    return _best(keys, fit)


def _shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    pairs = list(zip(first, second, strict=False))
    return next((at for at, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _folders_shared(key: str, report_path: str) -> int:
    """Return how many of the key's first folders the report's path holds in a row."""
    folders, path = key.split("/")[:-1], "/" + report_path.replace("\\", "/")
    return max(count for count in range(len(folders) + 1) if "/".join(["", *folders[:count], ""]) in path)


def _is_in_namespace(text: str, namespace: str) -> bool:
    declared = _namespaces(text)
    return namespace in (*declared, ".".join(declared))


def _words(path: str) -> list[str]:
    words = re.split(r"/|::", path.removesuffix(".rs").replace("-", "_"))
    return [word for word in words if word not in _NAMES_NO_MODULE]


@lru_cache(maxsize=8192)
def _declared(suffix: str, text: str) -> frozenset[str]:
    return frozenset(_DECLARATIONS[suffix].findall(text))


@lru_cache(maxsize=8192)
def _namespaces(text: str) -> tuple[str, ...]:
    return tuple(_NAMESPACE.findall(text))
