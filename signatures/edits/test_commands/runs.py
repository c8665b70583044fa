"""Finds the commands of a file that run tests, directly or through another script."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ....core.launchers import PACKAGE_MANAGERS, is_launcher, program_name, runner_position
from ....sources.shell import SimpleCommand, simple_commands
from ..build_config.settings import command_settings, is_toolchain
from ..model.syntax import Site
from .scripts import Script, scripts_in

_RUNNERS = frozenset(
    {"pytest", "py.test", "unittest", "tox", "nox", "jest", "vitest", "playwright", "cypress", "mocha"}
    | {"ava", "tap", "borp", "jasmine", "karma", "wdio", "phpunit"}
)
_NEEDS_VERB = {"playwright": "test", "cypress": "run"}
_WITH_TEST_VERB = frozenset({"deno", "ng", "react-scripts", "turbo", "manage.py"})
# Matched against the program's name and its arguments, one to a line. What follows a match is the runner's.
_TOOLCHAINS = {
    "go test": r"go\ntest$|gotestsum$",
    "ginkgo": r"ginkgo$(?!\n(?:build|version|generate|bootstrap)$)",
    "mvn": r"mvnw?$(?=(?:\n.*)*?\n(?:test|verify|package|install|integration-test)$)",
    "gradle": r"gradlew?$(?=(?:\n.*)*?\n(?:[\w:-]*:)?(?:test|check|build|\w+Test)$)",
    "dotnet test": r"dotnet\ntest$",
    "cargo test": r"cargo(?:\n\+.*)?\n(?:test|nextest\nrun)$",
    "rspec": r"(?:bundle\nexec\n)?rspec$",
    "minitest": r"(?:bundle\nexec\n)?(?:rails|rake)\n(?:test|spec)(?::\w+)?$",
}
_TASK_RUNNERS = frozenset({*PACKAGE_MANAGERS, "make", "just", "run-s", "run-p", "npm-run-all"})
_NAMED_AS_TESTS = re.compile(r"(?:^|[\W_])(?:(?:py|run)?tests?|e2e|unit|specs?|coverage|cov)(?:$|[\W_])")
_NAMED_AS_CHORE = re.compile(
    r"lint|format|build|install|setup|clean|report|watch|debug|seed|start|serve|open|types|generate|:ui|update"
)
_INSTALLS = frozenset(
    {"install", "add", "i", "ci", "pip", "sync", "remove", "uninstall", "--version", "--help"}
)
_HINT = re.compile(
    r"test|jest|mocha|cypress|\b(?:tox|nox|ava|tap|borp|e2e|unit|specs?|cov)|karma|jasmine|wdio"
    r"|rspec|mvn|gradle|ginkgo"
)
_SETS_UP = frozenset(
    {
        "echo",
        "printf",
        "true",
        ":",
        "exit",
        "set",
        "cd",
        "sleep",
        "mkdir",
        "rm",
        "export",
        "cat",
        "ls",
        "touch",
    }
)


@dataclass(frozen=True, slots=True)
class Run:
    """One command that runs tests."""

    runner: str
    """A runner's name; or `task NAME` for a script or target, `file PATH` for a program of the project."""
    arguments: tuple[str, ...]
    script: Script
    site: Site
    ignored_by: Site | None
    disabled_by: Site | None
    is_fallback: bool

    @property
    def counts(self) -> bool:
        """Whether a failing test makes the script fail."""
        return not (self.ignored_by or self.disabled_by)


@dataclass(frozen=True, slots=True)
class CommandFile:
    runs: tuple[Run, ...]
    scripts: tuple[Script, ...]
    unparsed: tuple[Script, ...]


@lru_cache(maxsize=256)
def read_commands(path: str, text: str) -> CommandFile:
    scripts, runs, unparsed = scripts_in(path, text), list[Run](), []
    for script in (script for script in scripts if _HINT.search(script.text)):
        if (commands := simple_commands(script.text, script.errexit, script.pipefail)) is None:
            unparsed.append(script)
        runs += [run for command in commands or () for run in _runs(path, script, command)]
    return CommandFile(tuple(runs), tuple(scripts), tuple(unparsed))


def programs_of(script: Script) -> set[tuple[str, ...]]:
    """Return the commands of a script that might run tests unseen."""
    commands = simple_commands(script.text) or []
    return {each.words for each in commands if each.words and each.words[0] not in _SETS_UP}


def _runs(path: str, script: Script, command: SimpleCommand) -> Iterator[Run]:
    if not (started := list(_started(command.words))):
        return
    rows = script.text.split("\n")[command.line - 1 :]
    length = next((at for at, row in enumerate(rows) if not row.endswith("\\")), 0) + 1
    quoted = " ".join(row.strip(" \t\\") for row in rows[:length])
    site = Site(path, script.line + command.line - 1, quoted[:600])
    ignored_by = script.ignored_by or (site if command.is_status_lost else None)
    disabled_by = script.disabled_by or (site if command.is_unreachable else None)
    for runner, arguments in started:
        given = tuple(word for word in arguments if word != "--")
        is_off = is_toolchain(runner) and any(each.role == "off" for each in command_settings(runner, given))
        off_by = disabled_by or (site if is_off else None)
        yield Run(runner, given, script, site, ignored_by, off_by, command.is_fallback)


def _is_named_as_tests(name: str) -> bool:
    return bool(_NAMED_AS_TESTS.search(name)) and not _NAMED_AS_CHORE.search(name)


def _started(words: tuple[str, ...]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each runner or test task that a command starts, with its arguments."""
    if not words:
        return
    lines = "\n".join((program_name(words[0]), *(word.replace("\n", " ") for word in words[1:])))
    for runner, pattern in _TOOLCHAINS.items():
        if found := re.match(pattern, lines, re.MULTILINE):
            yield runner, words[found[0].count("\n") + 1 :]
            return
    if not _INSTALLS.isdisjoint(words[1:3]):
        return
    # A variable before the name, as in `${PREFIX}pytest`, holds the program's folder.
    words = (re.sub(r"^\$\{\w+\}(?=[a-z])", "", words[0]), *words[1:])
    first = program_name(words[0])
    if first in ("exec", "sudo", "bash", "sh", "tsx") or re.fullmatch(r"\$\{?\w+\}?", first):
        yield from _started(words[1:])
    elif (at := runner_position(words, _RUNNERS)) is not None:
        runner, rest = program_name(words[at]).replace("py.test", "pytest"), words[at + 1 :]
        if runner not in _NEEDS_VERB or _NEEDS_VERB[runner] in rest[:1]:
            yield runner, rest[1:] if rest[:1] in (("run",), (_NEEDS_VERB.get(runner),)) else rest
    elif (at := runner_position(words, {"coverage"})) is not None and "--fail-under" in " ".join(words):
        yield "coverage floor", words[at + 2 :]
    elif first in _WITH_TEST_VERB and "test" in words[1:3]:
        yield f"{first} test", words[words.index("test") + 1 :]
    elif first == "node" and words[1:2] == ("--run",):
        yield from _started(("npm", "run", *words[2:]))
    elif is_launcher(first) and "--test" in words:
        yield "node --test", words[words.index("--test") + 1 :]
    elif (at := runner_position(words, _TASK_RUNNERS)) is not None:
        for place, word in enumerate(words[at + 1 :], at + 1):
            if not word.startswith("-") and not re.search("[/=]", word) and _is_named_as_tests(word):
                takes_more = program_name(words[at]) in PACKAGE_MANAGERS
                yield f"task {word}", words[place + 1 :] if takes_more else ()
                if takes_more:
                    return
    else:
        for place, word in enumerate(words if is_launcher(first) else words[:1]):
            is_file = re.search(r"^[\w./${}-]+\.(?:sh|py|[cm]?[jt]s)$|^[\w./]+/\w+$|^\w+\.test\b", word)
            if is_file and _is_named_as_tests(word.rpartition("/")[2]):
                yield f"file {word.removeprefix('./')}", words[place + 1 :]
                return
