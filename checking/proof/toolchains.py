"""Has Go, Cargo, Maven, Gradle and .NET build the tree's code, go on after a failure, and run chosen tests.

A selection only ever narrows the user's own, since a test that they leave out may well fail.
"""

import json
import os
import posixpath
import re
import shutil
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from ...core.launchers import program_name
from ...core.text import clean_source
from ...recording.runners import selection_of
from ...recording.runners.model import Launch
from ...recording.runners.node import Event
from ...recording.runners.toolchain_options import SELECTIONS
from ...sources import roles
from ...sources.inline_tests import part_for_tests
from ...sources.languages import shares_names
from .declarations import classes_in
from .environment import Command
from .hooks.watch import remove
from .read_run import Results
from .sides import is_mixed
from .tree import Tree, content

_GRADLE_SCRIPT = Path(__file__).parent / "hooks" / "proof.gradle"
_VALUE = r"[=\0][^\0]*"
_DOTNET_SETTINGS = re.compile(r"(?:proj|\.props|\.targets|\.runsettings|global\.json)$")
_NOT_BUILT = re.compile(
    r"\[(?:build|setup) failed\]|: error [A-Z]+\d+|could not compile|Compilation (?:fail|error)"
)
_LONGEST_FILTER = 6_000  # Windows limits a command line to 8,191 characters.
_COARSEST_CLOCK_S = 2

_Arguments = tuple[str, list[str], list[str]]
"""A pattern of the arguments to drop, options to add, and what goes after `--`."""


class Toolchains:
    def __init__(self, tree: Tree, command: Command) -> None:
        self._tree, self._command = tree, command
        self._given: set[str] = set()
        """The runners that started in the run as given."""
        self._filtered: set[str] = set()

    def note(self, events: Sequence[Event], is_as_given: bool) -> None:
        """Learn which runners the command starts, and which of them it gives a filter."""
        for event in events if is_as_given else ():
            if event.runner and event.runner in SELECTIONS:
                self._given.add(event.runner)
                if selection_of(event.runner, event.arguments).tests:
                    self._filtered.add(event.runner)

    def test_sources(self) -> dict[str, str]:
        """Return the files that may declare the tests of a report that names no files."""
        paths = (path for path in self._tree.present if shares_names(path) and not path.startswith("vendor/"))
        texts = {path: self._text(path) for path in paths if path.endswith("_test.go") or path[-3:] != ".go"}
        return {p: text for p, text in texts.items() if roles.is_test_code(p) or roles.holds_tests(p, text)}

    def prepare(
        self, launch: Launch, files: Collection[str] | None, crashed: Sequence[str], is_as_given: bool
    ) -> None:
        """Leave the arguments for each stand-in program. `crashed` are Go tests to skip."""
        self._prepare_cargo(launch)
        arguments: dict[str, _Arguments] = {
            "go": ("(?!)", [], []),
            "cargo": (f"--target-dir{_VALUE}", [], []),
            "nextest": (f"--target-dir{_VALUE}", [], []),
            # Either would put the tree's code where the user's other builds find it.
            "maven": ("(?!)", ["-Dmaven.install.skip=true", "-Dmaven.deploy.skip=true"], []),
            # A daemon that outlasts a run may hear of a swapped file too late.
            "gradle": ("(?!)", ["-Dorg.gradle.vfs.watch=false"], []),
            # The tree holds no earlier build.
            "dotnet": (f"--no-build|--no-restore|(?:--artifacts-path|--output|-o){_VALUE}", [], []),
        }
        if not is_as_given:
            for runner, (drop, options, names) in self._narrowed(launch, files, crashed).items():
                arguments[runner] = (f"{arguments[runner][0]}|{drop}", arguments[runner][1] + options, names)
        (launch.scratch / "arguments.json").write_text(json.dumps(arguments))

    def fault(
        self, runners: Collection[str | None], exit_code: int, found: Results, output: str
    ) -> str | None:
        """Return why a build that differs from the user's says nothing of the tests."""
        if SELECTIONS.keys().isdisjoint(runners) and not any(map(shares_names, self._tree.swapped)):
            return None
        has_failure = found.load_errors or any(each.status == "failed" for each in found.tests.values())
        # A coverage floor may fail a run whose results stand, and `dotnet test` may give only its exit code.
        lacks_tests = not found.tests and not self._given <= {"dotnet"}
        if exit_code and not has_failure and (lacks_tests or _NOT_BUILT.search(output)):
            return f"the command exited with {exit_code}, though no test failed"
        if "maven" in runners and (module := self._module_not_built()):
            return f"Maven did not build {module}, and may have used an installed copy; add -am"
        return None

    def _module_not_built(self) -> str | None:
        tree = self._tree
        modules = {path.partition("src/main/")[0] for path in tree.other_product if "src/main/" in path}
        unbuilt = (each for each in sorted(modules) if not (tree.root / each / "target").exists())
        return next((each.rstrip("/") or "." for each in unbuilt if f"{each}pom.xml" in tree.present), None)

    def _prepare_cargo(self, launch: Launch) -> None:
        """Keep Cargo out of the user's folders, and have it take only dependencies from an earlier run."""
        tree = self._tree
        if not tree.cargo_output:
            return
        output = tree.root / tree.cargo_output
        launch.environment |= dict.fromkeys(("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"), str(output))
        if not output.is_dir():
            return
        remove(output / "tmp")
        for program in filter(Path.is_file, output.glob("*/[!.]*")):
            program.unlink()
        # Cargo goes by dates, and an equal one counts as unchanged.
        later = time.time() + _COARSEST_CLOCK_S
        for file in (tree.root / path for path in tree.present if path.endswith(".rs")):
            if file.is_file() and not file.is_symlink():
                os.utime(file, (later, later))

    def _narrowed(
        self, launch: Launch, files: Collection[str] | None, crashed: Sequence[str]
    ) -> dict[str, _Arguments]:
        chosen = sorted(self._tree.present.intersection(files or ()))
        texts = {path: self._text(path) for path in chosen}
        names = self._rust_names(texts)
        others = self._other_java_classes(chosen)
        (launch.scratch / "other-classes").write_text("\n".join(others), encoding="utf-8")
        # Unlike -Dtest, this keeps the build's own exclusions, though not the default one of nested classes.
        excluded = launch.scratch / "excluded"
        excluded.write_text("\n".join(["**/*$*", *(f"**/{name}.java" for name in others)]), encoding="utf-8")
        maven = ["--fail-at-end", "-Dmaven.test.failure.ignore=true", "-DfailIfNoTests=false"]
        maven += [f"-D{name}.excludesFile={excluded}" for name in ("surefire", "failsafe") if others]
        gradle = ["--continue", "--init-script", str(shutil.copy(_GRADLE_SCRIPT, launch.scratch))]
        stops = f"--(?:no-)?fail-fast|--n?ff|--(?:max-fail|no-tests){_VALUE}"
        return {
            "go": ("--?failfast(?:=true)?", self._go_options(launch, texts, crashed), []),
            "cargo": (stops, ["--no-fail-fast"], names),
            "nextest": (stops, ["--no-fail-fast", "--no-tests=pass"], names),
            "maven": ("-ff|-fae|-fn|--fail-(?:fast|at-end|never)", maven, []),
            "gradle": ("--fail-fast|--continue", gradle, []),
            "dotnet": ("(?!)", self._dotnet_options(texts), []),
        }

    def _go_options(self, launch: Launch, texts: dict[str, str], crashed: Sequence[str]) -> list[str]:
        patterns = ("/".join(f"^{re.escape(step)}$" for step in title.split("/")) for title in crashed)
        options = [f"-skip={'|'.join(patterns)}"] if crashed else []
        texts = {path: text for path, text in texts.items() if path.endswith(".go")}
        words = launch.command
        if texts and program_name(words[0]) == "go" and "./..." in words and "-C" not in " ".join(words):
            at = words.index("./...")
            words[at : at + 1] = self._go_packages(texts) or ["./..."]
        code = "\n".join(texts.values())
        names = "|".join(sorted(set(re.findall(r"^func ((?:Test|Example|Fuzz)\w*)\(", code, re.M))))
        # A method of a suite runs under a function that may lie in any file.
        if 0 < len(names) < _LONGEST_FILTER and "go" not in self._filtered and ") Test" not in code:
            options.append(f"-run=^({names})$")
        return options

    def _go_packages(self, files: Collection[str]) -> list[str]:
        """Return the packages of these files that `./...` stands for."""
        here, packages = self._command.folder, set()
        for folder in ((self._tree.root / path).parent for path in files):
            steps = folder.relative_to(here).parts if folder.is_relative_to(here) else None
            if steps is None or any(step[0] in "._" or step in ("testdata", "vendor") for step in steps):
                continue
            if not any(here.joinpath(*steps[: at + 1], "go.mod").exists() for at in range(len(steps))):
                packages.add(posixpath.join(".", *steps))
        return sorted(packages)

    def _rust_names(self, texts: dict[str, str]) -> list[str]:
        """Return words of which each test of the files has one in its path."""
        names: set[str] = set()
        for path, text in texts.items():
            if path.endswith(".rs"):
                code = part_for_tests(path, text) if is_mixed(path) else text
                if re.search(r"^[\w:]+!", code, re.M):
                    return []  # A macro may name its tests in any way.
                names.update(re.findall(r"^(?:[a-z]+(?:\(\w+\))? )*(?:fn|mod) (\w+)", code, re.M))
        is_usable = self._filtered.isdisjoint(("cargo", "nextest")) and len(str(names)) < _LONGEST_FILTER
        return sorted(names) if is_usable else []

    def _other_java_classes(self, chosen: Sequence[str]) -> list[str]:
        def name(path: str) -> str:
            return posixpath.basename(path).removesuffix(".java")

        wanted = {name(path) for path in chosen if path.endswith(".java")}
        others = (path for path in self._tree.present if path.endswith(".java") and roles.is_spec(path))
        # A suite may be the only way in which a chosen class runs.
        others = (path for path in others if wanted and "Suite" not in self._text(path))
        return sorted(set(map(name, others)) - wanted)

    def _dotnet_options(self, texts: dict[str, str]) -> list[str]:
        classes = {name for path, text in texts.items() if path.endswith(".cs") for name in classes_in(text)}
        wanted = "|".join(f"FullyQualifiedName~{name}" for name in sorted(classes))
        if not 0 < len(wanted) < _LONGEST_FILTER or "dotnet" in self._filtered:
            return []
        settings = (path for path in self._tree.present if _DOTNET_SETTINGS.search(path))
        has_own = any(re.search(r"TestCaseFilter|Testing\.?Platform", self._text(path)) for path in settings)
        return [] if has_own else ["--filter", wanted]

    def _text(self, path: str) -> str:
        return clean_source((content(self._tree.root / path) or b"").decode(errors="replace"))
