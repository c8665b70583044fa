"""Reads the output of `cargo test`, since stable Rust writes no report."""

import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ...core.records import Execution, Outcome, Report, RunError, TestResult
from ...core.text import clean
from ...sources.spec_paths import posix

FORMAT = "cargo-test"

_HEADING = re.compile(
    r"^ +(?:Running (?:unittests )?(?P<root>.+\.rs) \((?P<binary>.+)\)"
    r"|Running `.+`|Doc-tests (?P<crate>\S+))$",
    re.MULTILINE,
)
_START = re.compile(r"^running \d+ tests?$", re.MULTILINE)
_NAME = r"(?P<name>\S+\.(?:rs|md) - .*?\(line \d+\)|[\w:#]+)(?: - [a-z ]+)?"
_RESULT = re.compile(rf"test {_NAME} \.\.\. (?P<word>ok|FAILED|ignored)?")
_DETAILS = re.compile(r"^(?:failures|successes):$", re.MULTILINE)
_SUMMARY = re.compile(r"^(?:failures:\n((?:    .+\n)+)\n)?test result: (?:ok|FAILED)\. \d+ passed", re.M)
_CAPTURED = re.compile(r"^---- (.+) stdout ----$", re.MULTILINE)
_EXAMPLE = re.compile(r"(\S+) - (.*?) ?\(line (\d+)\)")
_WORDS = {"ok": Outcome.PASSED, "FAILED": Outcome.FAILED, "ignored": Outcome.SKIPPED}
_TAIL_LINES = 30


def read(path: Path) -> list[Report]:
    """Read a file that holds the folder in which cargo ran, then its output. Nothing if no test was built."""
    folder, _, text = clean(path.read_bytes().decode(errors="replace")).partition("\n")
    # A failed test's output may quote another run.
    headings = [each for each in _HEADING.finditer(text) if not _is_quoted(text, each.start())]
    if not headings:
        return []
    report = Report(format=FORMAT)
    for heading, following in zip(headings, [*headings[1:], None], strict=True):
        section = text[heading.end() : following.start() if following else len(text)]
        suite = _crate_root(Path(folder), heading["binary"]) or heading["root"] or heading["crate"]
        # The examples of edition 2024 run in two batches.
        batches = _START.split(section)[1:] if heading["crate"] else _START.split(section, 1)[1:]
        tests = [test for batch in batches for test in _tests(batch, suite and posix(suite), report)]
        report.tests += _with_examples_named(tests)
    report.tests.sort(key=lambda test: (test.suite or "", test.title))
    return [report]


def _is_quoted(text: str, at: int) -> bool:
    return text.rfind(" stdout ----\n", 0, at) > text.rfind("\ntest result: ", 0, at)


def _crate_root(folder: Path, binary: str | None) -> str | None:
    """Return the binary's first source from the workspace's root. Cargo prints it from the package's."""
    with suppress(OSError, ValueError):
        listed = (folder / (binary or "")).with_suffix(".d").read_text(errors="replace") if binary else ""
        if first := re.search(r": ((?:\\ |\S)+\.rs)\b", listed):
            return clean(first[1].replace("\\ ", " "))
    return None


def _tests(text: str, suite: str | None, report: Report) -> list[TestResult]:
    progress = _DETAILS.split(text, 1)[0]
    # Under --nocapture, a test's own output may come between its name and its result.
    outcomes = {each["name"]: _WORDS.get(each["word"]) for each in _RESULT.finditer(progress)}
    ending = "\n".join(text.strip().splitlines()[-_TAIL_LINES:])
    messages = {}
    if summaries := list(_SUMMARY.finditer(text)):
        failed = {line.strip() for line in (summaries[-1][1] or "").splitlines()}
        outcomes = {
            name: Outcome.SKIPPED if each is Outcome.SKIPPED else Outcome.PASSED
            for name, each in outcomes.items()
        }
        outcomes |= dict.fromkeys(failed, Outcome.FAILED)
        _, *pieces = _CAPTURED.split(text[: summaries[-1].start()])
        messages = dict(zip(pieces[::2], pieces[1::2], strict=True))
    elif None not in outcomes.values():
        report.errors.append(RunError(f"The tests of {suite} ended before their summary.\n\n{ending}"))
    tests = []
    for name, stated in outcomes.items():
        outcome, message = stated or Outcome.FAILED, None
        if outcome is Outcome.FAILED:
            panic = re.search(rf"thread '{re.escape(name)}' .*panicked at(?:.+\n)+", progress)
            message = (messages.get(name) or (panic[0] if panic else "" if stated else ending)).strip()
        tests.append(TestResult(name, outcome, [Execution(outcome, message=message or None)], None, suite))
    return tests


def _with_examples_named(tests: list[TestResult]) -> list[TestResult]:
    """Give each example of the documentation its file, and a title without its line, which any edit moves."""
    examples = [(found, test) for test in tests if (found := _EXAMPLE.fullmatch(test.title))]
    seen: Counter[tuple[str, str]] = Counter()
    for found, test in sorted(examples, key=lambda pair: int(pair[0][3])):
        seen[found[1], found[2]] += 1
        number = f" {count}" if (count := seen[found[1], found[2]]) > 1 else ""
        test.file, test.title = posix(found[1]), f"{found[2]} (doc test{number})".strip()
    return tests
