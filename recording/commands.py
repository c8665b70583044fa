"""Finds the runner behind launchers such as npx, `python -m`, `uv run` and the scripts of package.json."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .runners import RUNNERS, Runner

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_LAUNCHER = re.compile(
    r"npx|pnpx|bunx|npm|pnpm|yarn|bun|node|corepack|cross-env|dotenv|c8|nyc|env|time|timeout|nice|xvfb-run"
    r"|(?:python|pypy)[\d.]*|py|uv|uvx|poetry|pipenv|pdm|hatch|rye|pixi|conda|coverage"
)
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_NAMES_PACKAGE = ("-p", "--package", "--with", "--from", "--group", "--extra", "--filter", "--workspace")
_ENTRY_FILE = re.compile(r"/(playwright|jest|vitest)/(?:test/|bin/)?(?:cli|jest|vitest)\.[cm]?js$")
_SHELL_SYNTAX = re.compile(r"[;&|<>`\n]|\$\(")


@dataclass(frozen=True, slots=True)
class Invocation:
    runner: Runner
    arguments: list[str]
    """The runner's own."""
    needs_dashes: bool = False
    """npm would take further options for itself, unless `--` comes first."""
    after_dashes: Sequence[str] = ()
    """The arguments behind a `--` that the runner itself is given."""


def without_assignments(command: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Takes a leading `env A=1` off, so that its variables can be added to."""
    words = list(command[1:] if _program(command[0]) == "env" else command)
    variables = {}
    while words and _ASSIGNMENT.match(words[0]):
        name, _, value = words.pop(0).partition("=")
        variables[name] = value
    return (variables, words) if words and not words[0].startswith("-") else ({}, list(command))


def find_runner(command: Sequence[str], folder: Path, depth: int = 0) -> Invocation | None:
    """None for a command that may start anything."""
    words = without_assignments(command)[1]
    first = _program(words[0])
    if first not in RUNNERS and not _LAUNCHER.fullmatch(first):
        return None
    is_npm = first == "npm" and "--" not in words
    if first in _PACKAGE_MANAGERS and (script := _script(words, folder)):
        found = find_runner(script, folder, depth + 1) if depth < 3 and not _is_compound(script) else None
        # Options cannot be handed through two npm scripts that do not expect them.
        if found is None or found.needs_dashes or found.after_dashes:
            return None
        return replace(found, needs_dashes=is_npm)
    for at, word in enumerate(words):
        if (runner := RUNNERS.get(_program(word))) and (at == 0 or words[at - 1] not in _NAMES_PACKAGE):
            own = words[at + 1 :]
            after_dashes = own[own.index("--") + 1 :] if "--" in own and first != "npm" else []
            return Invocation(runner, [each for each in own if each != "--"], is_npm, after_dashes)
        if at and word.endswith((".py", ".js", ".mjs", ".sh")):
            break
    return None


def _program(word: str) -> str:
    path = "/" + word.replace("\\", "/")
    if entry := _ENTRY_FILE.search(path):
        return entry[1]
    name = re.sub(r"\.(?:exe|cmd)$|(?<=.)@[\w.^~-]+$", "", path.rpartition("/")[2])
    return "playwright" if word.startswith("@playwright/test") else name.removeprefix("-m")


def _script(words: list[str], folder: Path) -> list[str] | None:
    """The script of the nearest package.json that the command runs, with the arguments that it is given."""
    rest = [word for word in words[1:] if word not in ("-s", "--silent")]
    if rest[:1] in (["run"], ["run-script"]):
        rest = rest[1:]
    elif _program(words[0]) == "bun" or (_program(words[0]) == "npm" and rest[:1] not in (["test"], ["t"])):
        return None
    manifests = (each / "package.json" for each in (folder, *folder.parents))
    try:
        scripts = json.loads(next(filter(Path.is_file, manifests)).read_bytes())["scripts"]
        text = scripts["test" if rest[0] == "t" else rest[0]]
        script = [text] if _SHELL_SYNTAX.search(text) else shlex.split(text)
    except (StopIteration, OSError, ValueError, LookupError, TypeError):
        return None
    return [*script, *(word for word in rest[1:] if word != "--")]


def _is_compound(script: list[str]) -> bool:
    return bool(_SHELL_SYNTAX.search(script[0]))
