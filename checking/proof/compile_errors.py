"""Finds what a compiler refused, and takes those tests out so that the others can run."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...core.text import clean
from ...recording.build_reports import compiler_errors
from ...signatures.product.words import code_lines
from ...sources.inline_tests import part_for_tests, product_part
from ...sources.roles import holds_tests
from .declarations import span, tests_in
from .read_run import Results
from .sides import is_mixed
from .tree import Tree, content

_GO_ERROR = re.compile(r"^(?:vet: )?(\S+\.go):(\d+):\d+: (.*)", re.MULTILINE)
_IMPORT = re.compile(r'\s*(?:(?:import|using|use) [^=]*;$|use .*\{$|(?:import )?(?:\S+ )?"[^"]*"$)')
_UNRESOLVED = re.compile(r"`(?:\w+::)*(\w+)`")
# Without these, the other files' tests would still compile, and might fail.
_SETS_UP_OTHERS = re.compile(
    r"^func (?:TestMain|init|\(.*\) (?:Setup|Before)\w+)\(|BeforeSuite|partial class|SetUpFixture"
    r"|AssemblyInitialize|ModuleInitializer",
    re.MULTILINE,
)


class CompileError(NamedTuple):
    file: str
    line: int
    text: str


def find(log: Path, results: Results) -> list[CompileError]:
    """Return the errors in the project's files, but none that a test which ran may have printed."""
    output = clean(log.read_bytes().decode(errors="replace"))
    found = list(compiler_errors(output))
    # Go's are among the results, unless it could not be asked for a report.
    for text in set(results.load_errors.values()) or [output] * (not results.tests):
        found += ((each[1], int(each[2]), each[3]) for each in _GO_ERROR.finditer(text))
    errors = {CompileError(results.file_named(name), line, results.text(text)) for name, line, text in found}
    # Cargo runs no test until all have compiled.
    ran = {key.file for key in results.tests}
    is_rust = any(path.endswith(".rs") for path in ran)
    return sorted(
        e for e in errors if e.file and e.file not in ran and not (is_rust and e.file[-3:] == ".rs")
    )


def without_broken_tests(tree: Tree, errors: Sequence[CompileError]) -> dict[str, str] | None:
    """Return the files without the tests and imports that do not compile; None if other code does not."""
    texts = {}
    for path in {each.file for each in errors}:
        text = (content(tree.root / path) or b"").decode(errors="replace")
        rest = _without(path, text, [each for each in errors if each.file == path])
        if rest is None or rest == text:
            return None
        texts[path] = rest
    return texts


def _without(path: str, text: str, errors: Sequence[CompileError]) -> str | None:
    if not holds_tests(path, text):
        return None
    code = code_lines(path, part_for_tests(path, text) if is_mixed(path) else text)
    lines = text.split("\n")
    blocks = list(_removable(code))
    for error in errors:
        block = next((each for each in blocks if error.line in each), None)
        if block is None:
            is_test_code = not is_mixed(path) or any(number == error.line for number, _ in code)
            return _without_tests(path, text) if is_test_code else None
        first = lines[block.start - 1]
        names = _UNRESOLVED.findall(error.text) if first.lstrip().startswith("use ") and "{" in first else []
        for number in block:
            kept = re.sub(rf"(?<![\w:])(?:{'|'.join(names)})\b(?: as \w+)?(?!:),?", "", lines[number - 1])
            lines[number - 1] = kept if names else ""
    return "\n".join(lines)


def _removable(code: Sequence[tuple[int, str]]) -> Iterator[range]:
    """Yield the line numbers of each test, then of each import."""
    lines = [line for _, line in code]
    blocks = [block for _, block in tests_in(lines)]
    blocks += (span(lines, at) for at, line in enumerate(lines) if _IMPORT.match(line))
    return (range(code[block.start][0], code[block.stop - 1][0] + 1) for block in blocks)


def _without_tests(path: str, text: str) -> str | None:
    """Return a file with no test code. Its set-up cannot go alone, since its tests would then fail."""
    if _SETS_UP_OTHERS.search(text):
        return None
    if is_mixed(path):
        return product_part(path, text)
    return "".join(re.findall(r"^package .*\n", text, re.MULTILINE)[:1])
