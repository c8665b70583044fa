"""Finds the configuration under which a spec runs."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

from ....sources.import_rules.javascript import JAVASCRIPT_IMPORTS
from ....sources.languages import is_judged
from ..languages import front_end_of
from ..model.suite import Test
from ..model.syntax import UnreadableError
from . import javascript as scripts
from . import pytest as pytest_settings
from .literals import imported_file
from .model import Project, Rule, lies_in

_PYTEST_FILES = (*pytest_settings.OWN_FILES, "pyproject.toml", "tox.ini", "setup.cfg")
_SCRIPT_FILE = re.compile(r"(playwright|jest|vitest|vite|cypress)[\w.-]*\.config\.(?:[\w.]*[jt]s|json)")
_OTHER_NAMES = {"package.json": "jest", "conftest.py": "pytest", **dict.fromkeys(_PYTEST_FILES, "pytest")}
_SIGNS = {
    "cypress": re.compile(r"\bcy\.\w"),
    "vitest": re.compile(r"""['"]vitest['"]|\bvi\.\w"""),
    "jest": re.compile(r"@jest/globals|\bjest\.\w"),
    "playwright": re.compile(
        r"playwright|\(\s*\{[\w\s,]{0,200}(?:\b(?:page|request|browser)|Page)\b|\btest\.describe\b"
    ),
}


@lru_cache(maxsize=4096)
def runner_configured_by(path: str) -> str | None:
    name = path.rpartition("/")[2]
    if ".config." in name and (found := _SCRIPT_FILE.fullmatch(name)):
        return "vitest" if found[1] == "vite" else found[1]
    return _OTHER_NAMES.get(name)


class Configurations:
    """The configuration files of one version. Reading one that does not parse raises UnreadableError."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self.files = {path: sources[path] for path in sorted(sources) if runner_configured_by(path)}
        self._sources = sources
        self.texts = {path: self._with_imports(path) for path in self.files}
        """For each file, its own path and text and those of what it imports."""

    def _with_imports(self, file: str) -> tuple[tuple[str, str], ...]:
        paths = [file]
        for path in paths if runner_configured_by(file) != "pytest" else ():
            modules = JAVASCRIPT_IMPORTS.modules(self._sources[path])
            found = (imported_file(path, module, self._sources) for module in modules)
            paths += [each for each in dict.fromkeys(found) if each and each not in paths]
        return tuple((path, self._sources[path]) for path in paths)

    def above(self, spec: str, runners: tuple[str, ...]) -> list[str]:
        """Return the runners' configuration files above the spec, nearest first."""
        mine = (path for path in self.files if runner_configured_by(path) in runners)
        near = (path for path in mine if lies_in(spec, posixpath.dirname(path)))
        return sorted(near, key=lambda path: -path.count("/"))

    def projects(self, spec: str, runners: tuple[str, ...]) -> list[Project]:
        """Return every project that may run the spec, each named after its file."""
        if not runners:
            return [Project("", [Rule(None, _is_named_for_rspec)] if spec.endswith(".rb") else [])]
        files = self.above(spec, runners)
        if runners == ("pytest",):
            return [self._pytest(files)]
        # A Vite configuration only counts where Vitest has none of its own.
        if any(posixpath.basename(path).startswith("vitest") for path in files):
            files = [path for path in files if not posixpath.basename(path).startswith("vite.")]
        found = []
        for path in files:
            with _naming(path):
                own = scripts.projects_of(runner_configured_by(path) or "", path, self.texts[path])
            found += [replace(project, name=f"{path} {project.name}".strip()) for project in own]
        # Without a configuration, a file that shows no runner may belong to one with other habits.
        return found or [scripts.default_project(runners[0]) if len(runners) == 1 else Project("")]

    def _pytest(self, files: list[str]) -> Project:
        project, rules = None, list[Rule]()
        ranks = {name: at for at, name in enumerate(_PYTEST_FILES)}
        for path in sorted(files, key=lambda p: (-p.count("/"), ranks.get(posixpath.basename(p), 0))):
            with _naming(path):
                if is_judged(path):
                    rules += pytest_settings.conftest_rules(path, self.files[path])
                else:
                    project = project or pytest_settings.project_of(path, self.files[path])
        project = project or pytest_settings.default_project()
        # pytest ignores `testpaths` if none of them exists.
        own = [rule for rule in project.rules if not rule.needs or any(map(rule.needs, self._sources))]
        return replace(project, rules=[*own, *rules])


def _is_named_for_rspec(test: Test, source: str) -> bool:
    """Return False for a group of examples in a file that RSpec's usual pattern passes over."""
    return test.site.file.endswith("_spec.rb") or not re.search(r"(?m)^RSpec\.(?:describe|feature)\b", source)


def runners_of(spec: str, source: str) -> tuple[str, ...]:
    """Return the runners that a spec may be meant for. Being left out by another one is no loss."""
    usual = front_end.runners if (front_end := front_end_of(spec)) else ()
    if len(usual) < 2:
        return usual
    shown = next((runner for runner, sign in _SIGNS.items() if sign.search(source)), None)
    return (shown,) if shown else usual


@contextmanager
def _naming(path: str) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise UnreadableError(f"{path} {error}") from error
