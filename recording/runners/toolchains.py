"""Gets reports from Go, Cargo, Maven, Gradle, .NET and Ruby.

A stand-in for each program lies at the front of PATH, which reaches those that make or a script starts.
Ruby preloads a file.
"""

import os
import shlex
import shutil
import sys

from ...core.launchers import runner_position
from .model import HOOKS, Launch

_ON_PATH = ("go", "cargo", "mvn", "mvnd", "gradle", "dotnet")
_PROGRAMS = frozenset({*_ON_PATH, "mvnw", "gradlew", "gradle.bat", "gradlew.bat"})
_RUBY_HOOK = "truegreen_ruby"


def prepare(launch: Launch) -> None:
    environment, folder = launch.environment, launch.scratch / "programs"
    start = [sys.executable, "-I", "-S", str(HOOKS / "toolchain.py"), str(folder)]
    path = environment.get("PATH", "")
    at = runner_position(launch.command, _PROGRAMS)
    if at is not None and (os.path.dirname(launch.command[at]) or os.name != "posix"):  # noqa: PTH120
        launch.command = [*launch.command[:at], *start, *launch.command[at:]]
    if os.name == "posix" and (found := [name for name in _ON_PATH if shutil.which(name, path=path)]):
        folder.mkdir()
        for name in found:
            (folder / name).write_text(f'#!/bin/sh\nexec {shlex.join([*start, name])} "$@"\n')
            (folder / name).chmod(0o755)
        environment["PATH"] = f"{folder}{os.pathsep}{path}"
    # A script that starts ./gradlew passes no stand-in, and the cache would restore old reports.
    environment["GRADLE_OPTS"] = f"{environment.get('GRADLE_OPTS', '')} -Dorg.gradle.caching=false".strip()
    _prepare_ruby(launch)


def _prepare_ruby(launch: Launch) -> None:
    environment, hook = launch.environment, launch.hooks / f"{_RUBY_HOOK}.rb"
    # RUBYOPT cannot hold a space, while a script that replaces RUBYLIB would leave the name unfound.
    if any(character.isspace() for character in str(hook)):
        environment["RUBYLIB"] = os.pathsep.join(filter(None, [environment.get("RUBYLIB"), str(hook.parent)]))
        name = _RUBY_HOOK
    else:
        name = str(hook)
    environment["RUBYOPT"] = f"{environment.get('RUBYOPT', '')} -r{name}".strip()
    environment.setdefault("DISABLE_SPRING", "1")  # Its server was started without the hook.
