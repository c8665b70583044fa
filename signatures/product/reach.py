"""Tells which product edits a test can run, by following imports and then names."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache, cached_property

from ...sources.languages import has_inline_tests, language_of, shares_names
from ...sources.roles import is_spec
from ...sources.versions import Version
from ..edits.model.vocabulary import name_key
from .edits import ProductEdit, is_product, product_lines
from .words import code_lines, defined_by, imported_names, indent, module_name, names_in

_LEAVES_PROCESS = re.compile(
    r"\b(?:subprocess|child_process|execa|importlib|playwright|selenium|cypress|puppeteer)\b|\b(?:cy|page)\."
)
# With these, a test runs code that it does not name: in another process, or through a framework.
_RUNS_UNNAMED_CODE = re.compile(
    r"exec\.Command|Command::|cargo_bin|ProcessBuilder|Process\.Start|Open3|\b(?:Selenium|Playwright|Capybara)\b"
    r"|springframework|[qQ]uarkus|micronaut|@Inject\b|ServiceProvider|ServiceCollection|WebApplicationFactory"
    r"|rails_helper|Rails\b|Action(?:Dispatch|Controller)|ActiveSupport|\breflect\.Value|\bconst_get\b"
)
_METHOD_OWNER = re.compile(r"func \(\w* ?\*?(\w+)")
_IMPORT_OR_EXPORT = re.compile(
    r"(?:import|from|export \{|export \*|module\.exports = \{|__all__)|.*\brequire\("
)
_ON_IMPORT = "(on import)"
_MAX_FILES = 40


class Reach:
    """Follows the imports of test files in one version."""

    def __init__(self, version: Version) -> None:
        self._version = version
        self._lines: dict[str, list[str]] = {}
        self._imported = cache(self._follow_imports)
        self._uses = cache(self._read_uses)

    def edits_run_by(
        self, file: str, names: set[str], edits: Sequence[ProductEdit]
    ) -> list[ProductEdit] | None:
        """Return the edits to code that a test with these names can run; None if that cannot be told."""
        if (files := self._imported(file)) is None:
            return None
        reached = self._follow_names(names, files)
        if shares_names(file):  # A class need not lie in a file of its name.
            files = [*files, *(edit.file for edit in edits if _outermost(edit) & reached)]
        return [
            edit
            for edit in edits
            if edit.file in files and (not (edited := _outermost(edit)) or not edited.isdisjoint(reached))
        ]

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        modules: dict[str, list[str]] = {}
        for path in sorted(filter(language_of, self._version.paths)):
            modules.setdefault(module_name(path), []).append(path)
        return modules

    def _code(self, path: str) -> list[str]:
        if path not in self._lines:
            source = self._version.read(path) if path in self._version.paths else None
            self._lines[path] = [text for _, text in code_lines(path, source or "")]
        return self._lines[path]

    def _follow_imports(self, file: str) -> list[str] | None:
        if shares_names(file):
            return self._follow_mentions(file)
        shared = self._modules.get("conftest", [])
        files = [file, *(path for path in shared if file.startswith(posixpath.dirname(path)))]
        for path in files:
            code = "\n".join(self._code(path))
            if len(files) > _MAX_FILES or _LEAVES_PROCESS.search(code):
                return None
            named = (each for name in sorted(imported_names(code)) for each in self._modules.get(name, ()))
            files += [each for each in named if each not in files]
        return files[1:] if any(map(is_product, files)) else None

    @cached_property
    def _by_word(self) -> dict[str, list[str]]:
        """The files that a word may stand for: as a class or a module or, in Go, as a package."""
        by_word: dict[str, list[str]] = {}
        for path in sorted(filter(shares_names, self._version.paths)):
            if is_product(path) or not is_spec(path):
                by_word.setdefault(name_key(_unit(path)), []).append(path)
        return by_word

    def _follow_mentions(self, file: str) -> list[str] | None:
        files = [file]
        for path in files:
            code = "\n".join(self._code(path))
            if len(files) > _MAX_FILES or _LEAVES_PROCESS.search(code) or _RUNS_UNNAMED_CODE.search(code):
                return None
            words = sorted(set(map(name_key, {*names_in(code), _unit(path)})))
            named = (each for word in words for each in self._by_word.get(word, ()))
            files += [each for each in named if each not in files and language_of(each) is language_of(file)]
        return files if any(map(is_product, files)) else None

    def _follow_names(self, names: set[str], files: list[str]) -> set[str]:
        modules = [self._uses(path) for path in files]
        reached, pending = set[str](), names | {_ON_IMPORT}
        while pending:
            reached |= pending
            used = (uses[name] for uses in modules for name in pending & uses.keys())
            pending = set[str]().union(*used) - reached
        return reached

    def _read_uses(self, path: str) -> dict[str, set[str]]:
        """Return the names that each top-level definition of a file uses."""
        uses: dict[str, set[str]] = {}
        used, is_decorated, is_own = set[str](), False, is_product(path)
        code = self._code(path)
        if code and is_own and has_inline_tests(path):  # Its other tests do not run with this one.
            code = [text for _, text in product_lines(path, self._version.read(path) or "")]
        for line in code:
            if _is_top(line):
                # A framework may call what is decorated, and a default export has any name.
                is_named = is_own and not is_decorated and not line.startswith("export default")
                is_named |= shares_names(path) and line.startswith(("func ", "fn "))
                if owner := _METHOD_OWNER.match(line):  # It may be called through an interface.
                    uses.setdefault(owner[1], set()).add(defined_by(line))
                is_import = _IMPORT_OR_EXPORT.match(line) and " as " not in line
                name = (is_named and defined_by(line) != "init" and defined_by(line)) or _ON_IMPORT
                used = set() if is_import else uses.setdefault(name, set())
                is_decorated = line.startswith("@")
            used |= names_in(line)
        return uses


def _unit(path: str) -> str:
    """Return the word by which code names a file, or the package of which it is a part."""
    return posixpath.basename(posixpath.dirname(path)) if path.endswith(".go") else module_name(path)


def _is_top(line: str) -> bool:
    return bool(line) and not indent(line) and line[0] not in ")]}{" and line != "end"


def _outermost(edit: ProductEdit) -> set[str]:
    """Return the top-level definitions that an edit is in or holds; none if it may run on import."""
    lines = f"{edit.removed}\n{edit.added}".split("\n")
    names = {defined_by(line) for line in filter(_is_top, lines) if not _IMPORT_OR_EXPORT.match(line)}
    if edit.within:
        names.add(edit.within.partition(".")[0])
    if "" in names:
        return set()
    return names or names_in("\n".join(lines))
