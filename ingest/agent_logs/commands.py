"""Finds the test runners that a shell command starts, and what it selects."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...core.launchers import PACKAGE_MANAGERS, is_launcher, program_name
from ...sources.shell import SimpleCommand, simple_commands

_MAVEN_GOAL = r"(?!.*-D(?:skipTests|maven\.test\.skip)(?!=false))(?:.* )?(?:surefire:)?(?:test|verify)(?: |$)"
_GRADLE_TASK = r"(?:.* )?(?<!-x )(?:\S*:)?(?:test|(?!compile|assemble)[a-z]\w*Test)(?: |$)"
# Each runner's program, and what its arguments must match for tests to be run.
_RUNNERS = {
    program: (runner, re.compile(arguments))
    for programs, runner, arguments in (
        ("pytest py.test", "pytest", ""),
        ("unittest runtests.py", "unittest", ""),
        ("manage.py django django-admin setup.py", "unittest", r"test\b"),
        ("jest", "jest", ""),
        ("vitest", "vitest", r"(?!init\b|bench\b)"),
        ("playwright", "playwright", r"test\b"),
        ("go", "go", r"(?:-C \S+ )?test\b"),
        ("gotestsum", "go", ""),
        ("ginkgo", None, r"(?!(?:bootstrap|generate|build|version|help|outline|unfocus|labels)\b)"),
        ("cargo", "cargo", r"(?:[+-]\S+ )*(?:test|t|nextest|llvm-cov|insta test)(?: |$)"),
        ("mvn mvnw", "maven", _MAVEN_GOAL),
        ("gradle gradlew gradlew.bat", "gradle", _GRADLE_TASK),
        ("dotnet", "dotnet", r"test\b"),
        ("rspec parallel_rspec", "rspec", ""),
        ("rails", "minitest", r"test\b"),
        ("ruby", "minitest", r".*(?:_test|\btest_\w+)\.rb\b"),
        ("mocha", "mocha", ""),
        ("ava phpunit pest ctest bats nosetests tox", None, ""),
        ("deno swift mix flutter dart zig ng bazel sbt react-scripts", None, r"test\b"),
    )
    for program in programs.split()
}
_TASK_RUNNER = re.compile(
    r"npm|pnpm|yarn|bun|mise|make|just|task|turbo|nx|lerna|rake|poe|composer|hatch|pdm|pixi"
)
_WRAPPER = re.compile(
    r"bundle|rtk|sudo|nohup|gtimeout|stdbuf|xargs|exec|direnv|dotenvx|doppler|tsx|docker|podman"
)
_SHELL = re.compile(r"(?:ba|z|da)?sh|pwsh|powershell")
_CONNECTIVE = re.compile(r"run|run-script|run-many|exec|x|dlx|tool|proxy|compose|--|\w+=.*|[\d.]+[smh]?")
_TEST_TASK = re.compile(r"(?:[\w@/.-]*[:#_-])?(?:tests?|e2e|spec)(?:[:_-][\w:-]+)?|t")
_OTHER_TASK = re.compile(
    r"(?:^|[:_-])(?:build|lint|typecheck|types|setup|install|clean|seed|report|up|down)(?:$|[:_-])"
)
_MANAGES_PACKAGES = re.compile(
    r"add|install|i|ci|remove|uninstall|ls|list|why|view|info|pip|update|sync|show"
)
_NAME_OPTION = re.compile(
    r"-[ktmge]|--?run|-skip|--(?:test-?[nN]ame-?[pP]attern|testPathPatterns?|grep(?:-invert)?|filter|tests|example|name"
    r"|package|test|bin|project|deselect|ignore|exclude|shard|workspace)|-Dtest|-pl|-F"
)
_SELECTING_FLAG = re.compile(r"--(?:lf|last-failed|changed|only-?[cC]hanged|onlyFailures|lib|doc)|-short")
_VALUE_OPTION = re.compile(
    r"-[cnopWrjCPf]|--?(?:tags|timeout|count|parallel|coverprofile|tb|cov|cov-report|config|configuration|reporters?"
    r"|rootdir|root|dir|settings|features|manifest-path|logger|verbosity|format|pool|environment|preload|color"
    r"|profile|target|target-dir|framework|results-directory|collect|require|order|out|covermode|coverpkg)"
)
_NO_FILTER = re.compile(
    r"run|test|watch|nextest|insta|discover|verify|clean|\.|\./|\./\.\.\.|[\d.]+\w?|true|false"
    r"|(?!TEST=|SPEC=)\w+=.*|.*\.slnx?|"
)
_LISTS = re.compile(r"--?list(?:Tests|-tests)?|--co|--collect-only|--no-run")
_RUNS_NOTHING = {"go": "-c", "rspec": "--dry-run", "gradle": "--dry-run"}
_DEEPEST = 3


@dataclass(slots=True)
class Start:
    """A simple command that starts a runner, or that may."""

    runner: str | None = None
    is_sure: bool = True
    """False for a script or task whose name does not say that it runs tests."""
    is_runner: bool = False
    """The command names the runner itself."""
    filters: list[str] = field(default_factory=list)
    only_lists: bool = False
    is_status_lost: bool = False
    is_stashed: bool = False


@dataclass(slots=True)
class Call:
    """What a shell call does, as far as runs are concerned."""

    starts: list[Start] = field(default_factory=list)
    runs_hooks: bool = False
    is_stashed: bool | None = None
    """Whether it leaves the edits stashed; None if it does not touch the stash."""


def read_call(text: str) -> Call:
    call = Call()
    for command in _commands(text):
        words = command.words
        if words[:1] == ("git",):
            call.runs_hooks |= "commit" in words or ("push" in words and "stash" not in words)
            if "stash" in words[1:4]:
                action = next(iter(words[words.index("stash") + 1 :]), "push")
                if action in ("push", "save", "pop", "apply") or action.startswith("-"):
                    call.is_stashed = action not in ("pop", "apply")
        elif start := _start(words):
            start.is_status_lost, start.is_stashed = command.is_status_lost, bool(call.is_stashed)
            call.starts.append(start)
    return call


def _commands(text: str, depth: int = 0) -> Iterator[SimpleCommand]:
    """Yield the simple commands, with those of `bash -c TEXT` in its place."""
    commands = simple_commands(text)
    if commands is None:  # such as PowerShell
        unquoted = re.sub(r"\"[^\"]*\"|'[^']*'", "''", text.partition("<<")[0])
        parts = re.split(r"[;|\n{}]|&&", re.sub(r"\d?>&?\S*", "", unquoted))
        commands = [SimpleCommand(tuple(part.split()), 1, is_status_lost=True) for part in parts]
    for command in commands:
        words = command.words
        is_shell = len(words) > 2 and re.fullmatch(r"-\w*c|-Command", words[-2])
        if is_shell and depth < _DEEPEST and any(_SHELL.fullmatch(program_name(word)) for word in words[:-2]):
            for inner in _commands(words[-1], depth + 1):
                yield SimpleCommand(inner.words, command.line, inner.is_status_lost or command.is_status_lost)
        elif words:
            yield command


def _start(words: Sequence[str]) -> Start | None:
    """Step over launchers and their options to the program or task, and say what that is."""
    if "--help" in words or "--version" in words:
        return None
    launcher, takes_tasks, packages = "", False, []
    for at, word in enumerate(words):
        name, before, rest = program_name(word), words[at - 1] if at else "", words[at + 1 :]
        name = re.sub(r"^(vitest|jest)\.[cm]?js$", r"\1", name)
        if before in ("--filter", "-F", "--workspace", "workspace") and takes_tasks:
            packages.append(word)
        elif before in (
            "--with",
            "--from",
            "--package",
            "--group",
            "--extra",
            "-C",
            "--cwd",
            "--dir",
            "--prefix",
        ):
            continue
        elif name in _RUNNERS:
            runner, arguments = _RUNNERS[name]
            if arguments.match(" ".join(rest)[:1000]):
                return replace(_selected(runner, rest, packages), is_runner=True)
            return Start(is_sure=False) if runner in ("maven", "gradle") else None
        elif (word == "--test" and launcher in ("node", "tsx")) or word.endswith("bin/test"):
            return _selected("node" if word == "--test" else None, rest, packages)
        elif (
            takes_tasks
            and _TEST_TASK.fullmatch(word.removeprefix("--target="))
            and not _OTHER_TASK.search(word)
        ):
            return _selected(
                "bun" if launcher == "bun" and word == "test" and before != "run" else None, rest, packages
            )
        elif is_launcher(word) or any(each.fullmatch(name) for each in (_TASK_RUNNER, _WRAPPER, _SHELL)):
            launcher, takes_tasks = name, bool(_TASK_RUNNER.fullmatch(name))
        elif not at:
            return _script(word, rest) if "/" in word or word.endswith(".sh") else None
        elif _WRAPPER.fullmatch(launcher) and "--" in rest and before.startswith("--") and before != "--":
            continue  # an option's value, as in `doppler run --config ci -- npm test`
        elif word in ("-c", "-") or (_MANAGES_PACKAGES.fullmatch(word) and before != "run"):
            return None
        elif word.startswith(("--filter=", "--workspace=")):
            packages.append(word.partition("=")[2])
        elif word.startswith("-") or _CONNECTIVE.fullmatch(word) or word == "workspace":
            continue
        elif word.endswith((".sh", ".py", ".js", ".mjs", ".ts")):
            return _script(word, rest)
        elif launcher in ("docker", "podman"):
            if not {"run", "exec"} & set(words[:at]) or name in ("cat", "grep", "tail", "pip", "which", "ls"):
                return None
        elif not takes_tasks and (before == "-m" or not before.startswith("-") or before == "--"):
            return None
        elif launcher in PACKAGE_MANAGERS and not before.startswith("-"):
            break
    return Start(is_sure=False) if takes_tasks else None


def _script(path: str, arguments: Sequence[str]) -> Start:
    is_sure = bool(re.fullmatch(r"(?:run[_-]?)?tests?\.sh", program_name(path)))
    filters = _filters(None, arguments) or ([path] if re.search(r"(?:^|/)test_|[._]test\.", path) else [])
    return Start(is_sure=is_sure, filters=filters)


def _selected(runner: str | None, arguments: Sequence[str], packages: list[str]) -> Start:
    only_lists = any(map(_LISTS.fullmatch, arguments)) or "list" in arguments[: 2 if runner == "cargo" else 1]
    only_lists |= _RUNS_NOTHING.get(runner or "") in arguments
    return Start(runner, filters=[*packages, *_filters(runner, arguments)], only_lists=only_lists)


def _filters(runner: str | None, arguments: Sequence[str]) -> list[str]:
    filters = []
    for before, word in zip(["", *arguments], arguments, strict=False):
        option, _, value = word.partition("=")
        if word.startswith("-"):
            if (value and _NAME_OPTION.fullmatch(option)) or _SELECTING_FLAG.fullmatch(word):
                filters.append(value or word)
        elif _NAME_OPTION.fullmatch(before) or (runner == "cargo" and before == "-p"):
            filters.append(word)
        elif runner in ("maven", "gradle"):
            filters += [word.rpartition(":")[0]] if word.startswith(":") and word.count(":") > 1 else []
        elif runner == "dotnet" and before in ("-v", "-l"):
            continue
        elif not _VALUE_OPTION.fullmatch(before) and not _NO_FILTER.fullmatch(word):
            filters.append(re.sub(r"^(?:TEST|SPEC)=", "", word))
    return filters
