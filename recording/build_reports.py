"""Reads the reports that a build tool writes inside the project, and the compile errors that it prints."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..core.records import Report, RunError
from ..core.text import clean
from ..ingest.families import LOAD_STAGE
from ..ingest.files.read_document import FileResult
from ..sources.index import SourceIndex
from ..sources.roles import holds_tests
from ..sources.spec_paths import posix
from .new_reports import ReportWatcher

_BUILD_FILE = re.compile(r"pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|.*\.(?:slnx?|[cf]sproj)|Cargo\.toml")
_NO_REPORTS = frozenset(
    {"node_modules", "classes", "test-classes", "obj", "deps", "incremental", "resources"}
)
_COMPILE_ERROR = re.compile(
    r"^(?:\[ERROR\] (?P<maven>.+\.java):\[\d+,\d+\].*"
    r"|[ \t]*(?P<javac>.+\.java):\d+: error: .*"
    r"|[ \t]*(?P<csharp>.+\.cs)\(\d+,\d+\): error .*"
    r"|error(?:\[E\d+\])?: .*\n +--> (?P<rust>.+\.rs):\d+:\d+)$",
    re.MULTILINE,
)
_NOT_LOADED = re.compile(r"\.rb:\d+: syntax error|\((?:Load|Syntax)Error\)|^error: could not compile", re.M)
_MAVEN_FILTER = re.compile(rb'<property name="(?:test|it\.test|groups|excludedGroups)" value="[^"]')
_OWN_TRX = "truegreen-temporary"  # The name that hooks/toolchain.py asks for.
_FRAMEWORK = re.compile(r"_(net[\w.-]+?)_\d{14}")


class BuildReports(ReportWatcher):
    """Finds what Maven, Gradle, `dotnet test` and nextest write under a folder from now on."""

    def _files(self) -> Iterator[Path]:
        builds: set[str] = set()
        for folder, folders, names in os.walk(self.path):
            folders[:] = [name for name in folders if name not in _NO_REPORTS and not name.startswith(".")]
            if os.path.dirname(folder) in builds or any(map(_BUILD_FILE.fullmatch, names)):  # noqa: PTH120
                builds.add(folder)
            is_nextest = f"{os.sep}nextest{os.sep}" in folder
            for name in names:
                is_junit = name.endswith(".xml") and (name.startswith("TEST-") or is_nextest)
                if name.endswith(".trx") or (is_junit and folder in builds):
                    yield Path(folder, name)

    def read(self) -> list[FileResult]:
        # TestNG writes each class again, beside Surefire's report of the whole suite.
        results = [result for result in super().read() if result.path.parent.name != "junitreports"]
        for result in results:
            # A filter is among the properties, even where a script hides the command.
            is_filtered = bool(result.reports and _MAVEN_FILTER.search(result.path.read_bytes()))
            for report in result.reports:
                report.selects_tests |= is_filtered
            if result.path.name.startswith(_OWN_TRX):
                with suppress(OSError):
                    result.path.unlink()
                    result.path.parent.rmdir()
        return results


def keep_apart(reports: list[Report], root: Path) -> None:
    """Give a project to the tests that several modules, tasks or frameworks ran, as they are no retries."""
    built = [report for report in reports if report.format in ("junit-xml", "trx")]
    keys = [{(test.file, test.suite, test.title) for test in report.tests} for report in built]
    counts = Counter(key for own in keys for key in own)
    for report, own in zip(built, keys, strict=True):
        path = Path(report.path)
        if any(counts[key] > 1 for key in own):
            folder = path.parent.relative_to(root).as_posix() if path.is_relative_to(root) else ""
            framework = _FRAMEWORK.search(path.name)
            for test in report.tests:
                test.project = framework[1] if framework else clean(folder)


def compiler_errors(output: str) -> Iterator[tuple[str, int, str]]:
    """Yield the file, line and text of each error of Java's, C#'s or Rust's compiler."""
    for found in _COMPILE_ERROR.finditer(output):
        line = re.findall(r"\d+", output[found.end(found.lastgroup or 0) : found.end()])[0]
        yield posix(found[found.lastgroup or 0]), int(line), found[0].strip()


def did_not_compile(output: str) -> bool:
    return bool(_COMPILE_ERROR.search(output) or _NOT_LOADED.search(output))


def compile_errors(
    output: str, sources: Mapping[str, str], files_run: Collection[str | None]
) -> list[RunError]:
    """Return an error for each test file that a compiler's errors name, and of which no test ran."""
    index = SourceIndex(sources)
    messages: dict[str, list[str]] = {}
    for file, _, text in compiler_errors(output):
        key = index.key_of(file)
        if key and key not in files_run and holds_tests(key, sources[key]):
            messages.setdefault(key, []).append(text)
    return [RunError("\n".join(dict.fromkeys(texts)), LOAD_STAGE, key) for key, texts in messages.items()]
