"""Starts go, cargo, mvn, gradle or dotnet so that the tests leave a report, and the output is as usual.

Its arguments are the folder of the stand-in programs, the real program, and that program's arguments. It
runs as a script, with the standard library only.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

Show = Callable[[bytes], None]

_GO_PROGRESS = re.compile(r"=== [A-Z]+ ")
_COLOUR = re.compile(rb"\x1b\[[\d;]*m|\x1b\(B|\x1b\]8;;.*?\x1b\\")
_CARGO_STATUS = re.compile(
    rb" +(?:Compiling|Finished|Running|Doc-tests|Download\w+|Updating|Locking|Blocking) "
)
_CARGO_TAKES_VALUE = ("--color", "--config", "-C", "-Z")
_OWN_TRX = "truegreen-temporary"
_TERSE = {b"ok": b".", b"FAILED": b"F", b"ignored": b"i"}


def main() -> NoReturn:
    own_folder, program, *arguments = sys.argv[1:]
    # What the program starts, such as a test that runs `go test`, is no part of the run.
    folders = [each for each in os.environ.get("PATH", "").split(os.pathsep) if each != own_folder]
    os.environ["PATH"] = os.pathsep.join(folders)
    command = [shutil.which(program) or program, *arguments]
    if reports := os.environ.get("TRUEGREEN_REPORTS"):
        name = Path(program).stem.lower()
        start = {"go": _go, "cargo": _cargo, "dotnet": _dotnet, "gradle": _gradle, "gradlew": _gradle}
        start.get(name, _maven)(command, Path(reports, f"{time.time_ns()}-{os.getpid()}"))
    _replace_process(command)


def _go(command: list[str], report: Path) -> None:
    at = _after_folder_flag(command, 1)
    flags = _before(command[at + 1 :], "-args", "--args") + os.environ.get("GOFLAGS", "").split()
    given = {
        name.lstrip("-").removeprefix("test.")
        for name, _, value in (flag.partition("=") for flag in flags)
        if name.startswith("-") and value != "false"
    }
    if command[at : at + 1] != ["test"] or given & {"c", "n", "list", "h", "help"}:
        return
    _note("go", flags, report)
    del os.environ["TRUEGREEN_REPORTS"]
    at = _after_folder_flag(command, at + 1)
    _adjust("go", command, at, report)
    # A result from Go's cache is no run.
    command[at:at] = [flag for flag in ("-json", "-count=1") if flag[1:].partition("=")[0] not in given]
    output = _GoOutput("json" in given, bool(given & {"v", "bench", "fuzz"}))
    _run(command, report.with_suffix(".jsonl"), b"", output.show)


def _after_folder_flag(command: list[str], at: int) -> int:
    word = "".join(command[at : at + 1])
    return at + (2 if word == "-C" else word.startswith("-C="))


class _GoTry(NamedTuple):
    order: int
    """That of its top-level test, below which it is printed."""
    name: str
    lines: list[str]


class _GoOutput:
    """Prints events as `go test` would have printed them without `-json`."""

    def __init__(self, as_json: bool, is_verbose: bool) -> None:
        self._as_json, self._is_verbose = as_json, is_verbose
        self._held: dict[str, tuple[list[_GoTry], dict[str, _GoTry]]] = {}

    def show(self, line: bytes) -> None:
        try:
            event = json.loads(line)
            action, text = event["Action"], event.get("Output", "")
        except (ValueError, LookupError, TypeError):
            _write(sys.stderr.buffer, line)
            return
        if self._as_json:
            _write(sys.stdout.buffer, line)
        elif action == "build-output":
            _write(sys.stderr.buffer, text.encode(errors="replace"))
        else:
            text = (
                text
                if self._is_verbose
                else self._brief(event.get("Package", ""), event.get("Test", ""), action, text)
            )
            _write(sys.stdout.buffer, text.encode(errors="replace"))

    def _brief(self, package: str, test: str, action: str, text: str) -> str:
        """Return a package's output once it has ended: its tests that did not pass, and its own lines."""
        tries, latest = self._held.setdefault(package, ([], {}))
        if action == "run" or test not in latest:
            parent = latest.get(test.partition("/")[0]) if "/" in test else None
            tries.append(_GoTry(parent.order if parent else len(tries), test, []))
            latest[test] = tries[-1]
        if text and not _GO_PROGRESS.match(text):
            latest[test].lines.append(text)
        elif test and action in ("pass", "skip"):
            latest[test].lines.clear()
        if test or action not in ("pass", "fail", "skip"):
            return ""
        del self._held[package]
        if action != "fail":
            return "".join(latest[""].lines[-1:])
        shown, crash = [], []
        for _, name, lines in sorted((each for each in tries if each.name), key=lambda each: each.order):
            end = next((at for at, line in enumerate(lines) if line.startswith("panic: ")), len(lines))
            crash += lines[end:]
            for line in sorted(lines[:end], key=lambda line: not line.lstrip().startswith("--- FAIL: ")):
                is_indented = line.startswith(("    ", "--- FAIL: "))
                shown.append("    " * name.count("/") * is_indented + line)
        return "".join([*shown, *crash, *latest[""].lines])


def _cargo(command: list[str], report: Path) -> None:
    at = 1
    while command[at:] and command[at].startswith(("+", "-")):
        at += 2 if command[at] in _CARGO_TAKES_VALUE else 1
    rest = command[at + 1 :]
    if {"--no-run", "--list", "--help", "-h"}.intersection(rest):
        return
    if command[at : at + 2] in (["nextest", "run"], ["nextest", "r"]):
        _note("nextest", rest[1:], report)
        del os.environ["TRUEGREEN_REPORTS"]
        settings = report.parent.parent / f"{report.name}.toml"
        path = json.dumps(f"{report}.xml", ensure_ascii=False)
        settings.write_text(f"[profile.default.junit]\npath = {path}\n", encoding="utf-8")
        _adjust("nextest", command, at + 2, report)
        command[at + 2 : at + 2] = ["--tool-config-file", f"truegreen:{settings}"]
    elif command[at : at + 1] in (["test"], ["t"]):
        _note("cargo", rest, report)
        del os.environ["TRUEGREEN_REPORTS"]
        _adjust("cargo", command, at + 1, report)
        # The terse format names no test that passes.
        full = [word for word in command if word not in ("-q", "--quiet", "--format=terse")]
        full = ["pretty" if pair == ("--format", "terse") else pair[1] for pair in zip(["", *full], full)]  # noqa: B905
        os.environ["CARGO_TERM_QUIET"] = "false"
        if sys.stderr.isatty() and "NO_COLOR" not in os.environ:
            os.environ.setdefault("CARGO_TERM_COLOR", "always")
        heading = os.fsencode(Path.cwd()) + b"\n"
        _run(full, report.with_suffix(".libtest"), heading, _CargoOutput(full != command).show)


class _CargoOutput:
    """Sends cargo's own lines to standard error and the tests' to standard output, terse if asked for."""

    def __init__(self, is_quiet: bool) -> None:
        self._is_quiet, self._is_testing, self._has_dots = is_quiet, False, False

    def show(self, line: bytes) -> None:
        plain = _COLOUR.sub(b"", line)
        is_status = bool(_CARGO_STATUS.match(plain))
        if is_status or plain.startswith((b"error: test failed", b"error: doctest failed")):
            self._is_testing = plain.split()[0] in (b"Running", b"Doc-tests")
        if is_status and self._is_quiet:
            return
        result = self._is_quiet and re.match(rb"test .+ \.\.\. (ok|FAILED|ignored)\b", plain)
        text = _TERSE[result[1]] if result else b"\n" * self._has_dots + line
        self._has_dots = bool(result)
        is_output = (self._is_testing and not is_status) or plain.startswith(b'{"reason"')
        _write(sys.stdout.buffer if is_output else sys.stderr.buffer, text)


def _dotnet(command: list[str], report: Path) -> None:
    own = _before(command[2:], "--")
    if command[1:2] != ["test"] or {"-t", "--list-tests", "-h", "--help"}.intersection(own):
        return
    _note("dotnet", command[2:], report)
    del os.environ["TRUEGREEN_REPORTS"]
    # A second TRX logger would replace the user's, and Microsoft.Testing.Platform refuses --logger.
    has_logger = any(re.match(r"(?:(?:-l|--logger)[:=])?trx(?:;|$)", word, re.IGNORECASE) for word in own)
    if not has_logger and not _uses_testing_platform():
        at = 2 + len(own)
        command[at:at] = ["--logger", f"trx;LogFilePrefix={_OWN_TRX}"]
    _adjust("dotnet", command, 2, report)
    words = [part for word in own for part in re.split(r"(?<=^--results-directory)[=:]", word)]
    if "--results-directory" in words[:-1]:
        # That folder may lie outside the project, where nobody looks for reports.
        folder = Path(words[words.index("--results-directory") + 1])
        before = {path: path.stat().st_mtime_ns for path in folder.rglob("*.trx")}
        code = _start(command).wait()
        for number, path in enumerate(folder.rglob("*.trx")):
            if before.get(path) != path.stat().st_mtime_ns:
                keep = shutil.move if path.name.startswith(_OWN_TRX) else shutil.copy
                keep(path, f"{report}-{number}-{path.name}")
        _exit_as(code)


def _uses_testing_platform() -> bool:
    files = (folder / "global.json" for folder in (Path.cwd(), *Path.cwd().parents))
    nearest = next(filter(Path.is_file, files), None)
    return bool(
        nearest and re.search(rb'(?i)"runner"\s*:\s*"Microsoft\.Testing\.Platform"', nearest.read_bytes())
    )


def _gradle(command: list[str], report: Path) -> None:
    _note("gradle", command[1:], report)
    _adjust("gradle", command, 1, report)
    command[1:1] = ["--init-script", str(Path(__file__).with_name("run-tests.gradle"))]


def _maven(command: list[str], report: Path) -> None:
    _note("maven", command[1:] + os.environ.get("MAVEN_ARGS", "").split(), report)
    _adjust("maven", command, 1, report)


def _adjust(runner: str, command: list[str], at: int, report: Path) -> None:
    """Drop and add the arguments that a run for proof asks for. The runner's own start at `at`."""
    asked = report.parent.parent / "arguments.json"
    if asked.exists():
        drop, options, for_tests = json.loads(asked.read_bytes())[runner]
        own = _before(command[at:], "--", "-args", "--args")
        rest = command[at + len(own) :] or ["--"] * bool(for_tests)
        kept = re.sub(rf"\0(?:{drop})(?=\0|$)", "", "\0".join(["", *own])).split("\0")[1:]
        # Go takes no package after a flag that follows another package.
        command[at:] = [*options, *kept] if runner == "go" else [*kept, *options]
        command += [*rest, *for_tests]


def _before(words: list[str], *ends: str) -> list[str]:
    return words[: next((at for at, word in enumerate(words) if word in ends), len(words))]


def _note(runner: str, arguments: Sequence[str], report: Path) -> None:
    event = {"folder": str(Path.cwd()), "runner": runner, "arguments": arguments}
    with suppress(OSError), (report.parent.parent / "events.jsonl").open("a") as events:
        events.write(json.dumps(event) + "\n")


def _write(stream: IO[bytes], text: bytes) -> None:
    with suppress(OSError):  # The report is finished even if nobody reads on.
        stream.write(text)
        stream.flush()


def _run(command: list[str], path: Path, heading: bytes, show: Show) -> NoReturn:
    """Run the command, keep its output at `path` and show each line, then end as the command did."""
    # One pipe for both streams keeps their order.
    child = _start(command, subprocess.PIPE, subprocess.STDOUT)
    with path.open("wb", buffering=0) as file:
        file.write(heading)
        for line in child.stdout or ():
            file.write(line)
            show(line)
    _exit_as(child.wait())


def _start(
    command: list[str], stdout: int | None = None, stderr: int | None = None
) -> "subprocess.Popen[bytes]":
    child = subprocess.Popen(command, stdout=stdout, stderr=stderr, close_fds=False)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    for name in ("SIGINT", "SIGQUIT", "SIGHUP"):  # These reach the whole group of processes.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    return child


def _exit_as(code: int) -> NoReturn:
    if code < 0:
        with suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


def _replace_process(command: list[str]) -> NoReturn:
    if os.name != "posix":
        sys.exit(subprocess.call(command))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, which a program would inherit.
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        print(f"{sys.argv[2]}: it cannot be run: {error.strerror}", file=sys.stderr)
        sys.exit(126)
