"""Splits a change into its test side and its product, and says which test files the test side bears on."""

import posixpath
import re
from collections.abc import Collection
from dataclasses import dataclass

from ...signatures.edits.build_config.files import changed_build_file, is_build_file
from ...signatures.edits.selection.settings import runner_settings
from ...signatures.product.words import code_lines
from ...sources import roles
from ...sources.file_changes import FileChanges
from ...sources.importers import Importers
from ...sources.inline_tests import part_for_tests, product_part
from ...sources.languages import has_inline_tests, is_judged, language_of, shares_names
from .declarations import classes_in, tests_in

_MANIFESTS = ("package.json", "pyproject.toml", "setup.cfg", "vite.config.ts", "vite.config.js")
_SCRIPT = re.compile(r"(?:^|/)(?:[Mm]akefile|Rakefile|[Jj]ustfile|noxfile\.py|[^/]+\.(?:sh|mk))$")
_RUNS_TESTS = re.compile(r"test|jest|mocha|playwright|cypress|rspec")
_NO_INPUT = re.compile(r"(?:^|/)(?:\.github/|\.truegreen/|\.gitignore$|README|CHANGE|LICENSE)|\.pyc$")
_EXPECTED = re.compile(
    r"(?:^|[/_.-])(?:golden|expected|snapshot|baseline|approved|fixture|cassette|test)s?[/_.-]", re.I
)
_STARTS_WITH_TESTS = re.compile(r"(?:^|/)(?:(?:site|user)customize\.py|\.env\.test\w*|\.pytest\.\w+)$")
_USES_RUNNER = re.compile(
    r"^(?:import|from) (?:_?pytest|unittest\.mock)\b|^def pytest_\w+\(|\b(?:jest|vi)\.(?:mock|fn|spyOn)\("
    r"""|['"](?:vitest|@jest/globals|@playwright/test)['"]""",
    re.M,
)
# pytest runs all files in one process, so what one of them patches for good reaches the others.
_LEAKS = re.compile(
    r"^\s*(?!self\.)\w+(?:\.\w+)+(?:\[.*\])? = |sys\.(?:modules|path)|os\.environ|(?<!\.)\bsetattr\("
    r"|\.start\(\)|pytest_plugins|^[\w.]+(?:\[.*\] = |\.\w+\()"
)
_TEST_MODULE = re.compile(r"(?:^|/)(?:[\w.]*[.a-z]Tests?|src/\w*[tT]est\w*|testutils?)/")
_REACHES_ALL = re.compile(
    r"SetUpFixture|Assembly(?:Initialize|Fixture)|ModuleInitializer|\[assembly:|\(this "
)
_IMPORT_LINE = re.compile(r'\s*(?:(?:import|using|use) |(?:\w+ )?"[^"]*"$|\)$)')


@dataclass(frozen=True, slots=True)
class Sides:
    tests: tuple[str, ...]
    """The changed paths of the test side."""
    product: tuple[str, ...]
    """A Rust file is on both sides if both its parts changed."""
    shared: tuple[str, ...]
    """Those of `tests` that may bear on test files other than themselves."""
    affected: tuple[str, ...] | None
    """The test files, of either version, that may run differently; None for all."""


def split(files: FileChanges) -> Sides:
    """Return the two sides of a change. A manifest is on the test side if its runner settings changed."""
    paths = [path for path in files.paths if not _NO_INPUT.search(path)]
    mixed = {path: _changed_parts(path, files) for path in paths if is_mixed(path)}
    tests = [path for path in paths if (mixed[path][0] if path in mixed else _is_test_side(path, files))]
    tests += _used_by_tests_alone([path for path in paths if path not in tests], files)
    product = tuple(path for path in paths if path not in tests or mixed.get(path) == (True, True))
    reached = {path: _test_files_reached(path, files) for path in sorted(tests)}
    shared = tuple(path for path, each in reached.items() if each != {path})
    known = [each for each in reached.values() if each is not None]
    affected = tuple(sorted(set[str]().union(*known))) if len(known) == len(reached) else None
    return Sides(tuple(reached), product, shared, affected)


def is_mixed(path: str) -> bool:
    """Return whether a file of the product may hold tests too."""
    return is_judged(path) and has_inline_tests(path) and not roles.is_test_code(path)


def _changed_parts(path: str, files: FileChanges) -> tuple[bool, bool]:
    """Return whether the test part of a file changed, and whether the product part did."""
    old, new = files.texts(path)
    tests, product = (
        _filled_lines(part(path, old or "")) != _filled_lines(part(path, new or ""))
        for part in (part_for_tests, product_part)
    )
    # The tests of a module that comes or goes cannot be built without it.
    return tests and not (product and None in (old, new)), product


def _filled_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def holds_tests(path: str, files: FileChanges) -> bool:
    return any(text is not None and roles.holds_tests(path, text) for text in files.texts(path))


def _is_test_side(path: str, files: FileChanges) -> bool:
    old, new = (text or "" for text in files.texts(path))
    if posixpath.basename(path) in _MANIFESTS:
        return runner_settings(path, old) != runner_settings(path, new) or _edits_test_command(old, new, path)
    if re.search(r"[jt]sconfig[\w.-]*\.json$", path):
        return "test" in path
    if roles.is_test_side(path) or roles.is_test_code(path) or _STARTS_WITH_TESTS.search(path):
        return True
    if _SCRIPT.search(path) and _edits_test_command(old, new, path):
        return True
    if is_build_file(path):
        return any(changed_build_file(path, old or None, new, ()))
    if (language := language_of(path)) and shares_names(path) and not re.search(r"(?:^|/)lib/.*\.rb$", path):
        uses_library = re.search(language.test_library, old or new, re.M) and "src/main/" not in path
        if uses_library or _TEST_MODULE.search(path):
            return True
    # A module of the product stays there, whatever the change adds to it.
    return is_judged(path) and (roles.holds_tests(path, old or new) or bool(_USES_RUNNER.search(old or new)))


def _edits_test_command(old: str, new: str, path: str) -> bool:
    if path.endswith(".json"):
        return roles.unjudged_part(path, old) != roles.unjudged_part(path, new)
    lines = set(old.split("\n")) ^ set(new.split("\n"))
    return bool(_SCRIPT.search(path)) and any(map(_RUNS_TESTS.search, lines))


def _used_by_tests_alone(paths: Collection[str], files: FileChanges) -> list[str]:
    """Return the data and helpers that lie outside the test folders, by their names and who names them."""
    names = {}
    for path in paths:
        name = posixpath.basename(path)
        if not language_of(path) and name not in _MANIFESTS:
            names[path] = name
        elif is_judged(path) and re.search("(?i)setup|plugin|helper|mock|fake|stub|fixture|testing", path):
            names[path] = posixpath.splitext(name)[0]
    naming = files.new.search(names.values()) if names else {}
    found = []
    for path, name in names.items():
        users = {each for each in naming.get(name, ()) if language_of(each) or roles.is_configuration(each)}
        by_tests = {each for each in users - {path} if roles.is_test_code(each) or roles.is_test_side(each)}
        if users - by_tests - {path}:
            continue
        if language_of(path):
            is_test_side = bool(by_tests) and (path not in files.old.paths or _is_helper(path, by_tests))
        else:
            is_test_side = bool(_EXPECTED.search(path)) or any(map(language_of, by_tests))
        if is_test_side:
            found.append(path)
    return found


def _is_helper(path: str, users: set[str]) -> bool:
    is_named_so = re.search("(?i)mock|fake|stub|fixture|test", path)
    return bool(is_named_so) or all(map(roles.is_configuration, users))


def _test_files_reached(path: str, files: FileChanges) -> set[str] | None:
    """Return the test files that a path of the test side bears on; None if it may be any."""
    if roles.is_snapshot_file(path):
        owner = re.sub(r"__snapshots__/|\.snap$|-snapshots/.*", "", path).replace(".ambr", ".py")
        return {owner} if holds_tests(owner, files) else None
    if not is_judged(path) or roles.is_configuration(path) or not holds_tests(path, files):
        return None
    if shares_names(path):
        return _reached_without_imports(path, files)
    old, new = (set((text or "").split("\n")) for text in files.texts(path))
    if path.endswith(".py") and any(map(_LEAKS.search, new - old)):
        return None
    importers = Importers(files.old, files.new, files.paths).of([path])[path]
    return {path, *importers} if all(holds_tests(each, files) for each in importers) else None


def _reached_without_imports(path: str, files: FileChanges) -> set[str] | None:
    """Return the same for a file that others can use without naming it."""
    texts = [text or "" for text in files.texts(path)]
    if path.endswith((".java", ".cs")):
        return None if any(map(_REACHES_ALL.search, texts)) else _users_of_classes(path, files)
    had, has = (_outside_tests(path, text) for text in texts)
    if had == has or (path.endswith(".rs") and all(_is_private(path, lines) for lines in (had, has))):
        return {path}
    if not path.endswith(".go"):
        return None
    folder, paths = posixpath.dirname(path), (*files.old.paths, *files.new.paths)
    return {each for each in paths if posixpath.dirname(each) == folder and each.endswith("_test.go")}


def _is_private(path: str, lines: list[str]) -> bool:
    """Return whether Rust test code declares no other file's module, and offers nothing to one."""
    code = "".join(f"{line}\n" for line in lines)
    if re.search(r"^\s*(?:pub\b|impl\b|mod \w+;|#\[macro_)", code, re.MULTILINE):
        return False
    # Outside a module of tests, it may stand in for product code.
    return not (is_mixed(path) and re.sub(r"#\[cfg.*\nmod \w+ \{\n(?:[ \t].*\n)*\}\n", "", code))


def _outside_tests(path: str, text: str) -> list[str]:
    lines = [line for _, line in code_lines(path, part_for_tests(path, text) if is_mixed(path) else text)]
    inside = {at for _, block in tests_in(lines) for at in block}
    return [line for at, line in enumerate(lines) if at not in inside and not _IMPORT_LINE.match(line)]


def _users_of_classes(path: str, files: FileChanges) -> set[str] | None:
    """Return a file and those that name its classes, directly or not; None if one of them is a helper."""
    reached, found = {path}, {path}
    while found:
        texts = (text or "" for each in found for text in files.texts(each))
        names = {name for text in texts for name in classes_in(text)}
        users = files.new.search(names, [posixpath.splitext(path)[1]]).values()
        found = set[str]().union(*users) - reached
        reached |= found
    return reached if all(holds_tests(each, files) for each in reached) else None
