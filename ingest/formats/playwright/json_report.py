"""Reads what Playwright's `json` reporter writes.

This is the hot path of a large ingest, so only the fields below are validated, straight from bytes.
"""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any, Literal, Required, cast

from msgspec import Meta, field
from pydantic import Field
from typing_extensions import TypedDict

from ....core.errors import ReportError
from ....core.playwright_options import selection
from ....core.records import TITLE_SEPARATOR, Execution, Outcome, Report, RunError, Tags, TestResult
from ....core.text import clean
from ....sources.spec_paths import line_in, posix, under_root
from ...parse.json import Milliseconds, Struct
from ...parse.json_in_log import holds_object, read_object
from ...parse.timestamps import parse_time
from .page_snapshots import page_snapshot

FORMAT = "playwright-json"

_TryStatus = Literal["passed", "failed", "timedOut", "skipped", "interrupted"]
_UNSTATED = cast(_TryStatus, "unstated")


class _Location(TypedDict, total=False):
    file: str
    line: Annotated[int, Field(ge=0, lt=2**31), Meta(ge=0, lt=2**31)]


class _Error(TypedDict, total=False):
    message: str | None
    stack: str | None
    value: str | None
    location: _Location | None


class _Attachment(TypedDict, total=False):
    name: str | None
    path: str | None
    body: str | None


class _Try(Struct):
    status: _TryStatus = _UNSTATED
    duration: Milliseconds | None = None
    startTime: str | None = None
    error: _Error | None = None
    errors: tuple[_Error, ...] = ()
    attachments: tuple[_Attachment, ...] | None = None


class _Test(Struct, kw_only=True):
    status: Literal["expected", "unexpected", "flaky", "skipped"]
    expectedStatus: _TryStatus = "passed"
    projectName: str | None = None
    results: list[_Try]


class _Spec(Struct):
    title: str
    tests: list[_Test]


class _Suite(TypedDict, total=False):
    title: Required[str]
    file: str
    specs: list[_Spec]
    suites: list["_Suite"]


class _Shard(TypedDict):
    current: int
    total: int


class _Config(TypedDict, total=False):
    argv: list[str]
    rootDir: str
    fullyParallel: bool
    grepInvert: Any
    metadata: dict[str, Any] | None
    shard: _Shard | None


class _Stats(TypedDict, total=False):
    startTime: str | None
    duration: Milliseconds | None


class _Document(Struct, kw_only=True):
    config: _Config = field(default_factory=_Config)
    suites: list[_Suite]
    errors: tuple[_Error, ...] = ()
    stats: _Stats = field(default_factory=_Stats)


_HEAD_BYTES = 65536
_OPENING = re.compile(rb'(?:\A\s*|\n)\{\s*"config"\s*:\s*\{')
_OWN_SETTING = re.compile(rb'"(?:forbidOnly|fullyParallel|preserveOutput)"\s*:|"argv"\s*:[^\]]*playwright')
_OWN_OPENING = re.compile(rb'\{\s*"config": \{.*?"forbidOnly": ', re.DOTALL)
_SUITES = re.compile(rb'"suites"\s*:\s*\[')
_MARK = re.compile(_SUITES.pattern + b"|" + _OWN_SETTING.pattern)
_VERDICTS = {"expected": Outcome.PASSED, "flaky": Outcome.PASSED, "unexpected": Outcome.FAILED}
_name = lru_cache(maxsize=16384)(clean)


def opens(head: bytes) -> bool:
    """Whether the file begins exactly as Playwright writes a report, and so can be nothing else."""
    return bool(_OWN_OPENING.match(head))


def recognises(data: bytes) -> bool:
    opening = _OPENING.search(data, 0, _HEAD_BYTES)
    if opening and _OWN_SETTING.search(data, opening.end(), opening.end() + _HEAD_BYTES):
        return True
    return bool(
        holds_object(data, _SUITES)
        and (b'"rootDir"' in data or (b'"specs"' in data and (b'"results"' in data or b'"config"' in data)))
    )


def read(data: bytes) -> Iterator[Report]:
    document, report_id = read_object(_Document, data, _MARK, "Playwright")
    config, stats = document.config, document.stats
    metadata = config.get("metadata") or {}
    root = posix(clean(config.get("rootDir", ""))) or None
    command = [clean(word) for word in config.get("argv", [])]
    picked, shard = selection(command), config.get("shard")
    old_duration = metadata.get("totalTime")
    if not (isinstance(old_duration, int | float) and 0 <= old_duration < 2**53):
        old_duration = None
    report = Report(
        report_id=report_id,
        format=FORMAT,
        started_at=_start(document),
        duration_ms=stats.get("duration", old_duration),
        commit=_stated(metadata, "gitCommit", "hash") or _stated(metadata, "ci", "commitHash"),
        tags=Tags(branch=_stated(metadata, "gitCommit", "branch") or _stated(metadata, "ci", "branch")),
        command=command,
        selects_tests=picked.tests
        or config.get("grepInvert") not in (None, [])
        or bool(shard and config.get("fullyParallel")),
        selects_files=picked.files or bool(shard),
        shard=f"{shard['current']}/{shard['total']}" if shard else None,
        root_dir=root,
        errors=[_run_error(error, root) for error in document.errors],
    )
    for suite in document.suites:
        # A spec's own `file` is wherever `test()` was called, which may be a shared helper.
        _collect(suite, _file(suite.get("file") or suite["title"]), "", report.tests)
    yield report


@lru_cache(maxsize=4096)
def _file(stated: str) -> str:
    return posix(clean(stated))


def _collect(suite: _Suite, file: str, groups: str, into: list[TestResult]) -> None:
    passed = Outcome.PASSED
    for spec in suite.get("specs", ()):
        title = groups + _name(spec.title)
        for test in spec.tests:
            expected, verdict = test.expectedStatus, test.status
            tries = []
            for result in test.results:
                duration = result.duration
                if duration is not None and duration < 0:
                    duration = None
                if result.status == expected != "skipped":
                    tries.append(Execution(passed, duration))
                else:
                    tries.append(_other_try(result, duration, expected, file))
            outcome, project = (
                _VERDICTS.get(verdict) or _not_run(expected),
                _name(test.projectName or ""),
            )
            into.append(TestResult(title, outcome, tries, file, None, project, verdict == "flaky"))
    for child in suite.get("suites", ()):
        name = clean(child["title"])
        _collect(child, file, groups + name + TITLE_SEPARATOR if name else groups, into)


def _not_run(expected: str) -> Outcome:
    """Tell a skipped test from one never reached. Playwright calls both `skipped`."""
    return Outcome.SKIPPED if expected == "skipped" else Outcome.INTERRUPTED


def _other_try(result: _Try, duration: float | None, expected: str, file: str) -> Execution:
    status = result.status
    if status == "skipped":
        return Execution(_not_run(expected), duration)
    if status in ("interrupted", _UNSTATED):
        return Execution(Outcome.INTERRUPTED, duration)
    if status == "passed":
        return Execution(Outcome.FAILED, duration, "Expected to fail, but passed.")
    errors = result.errors or ((result.error,) if result.error else ())
    message = "\n\n".join(filter(None, map(_text, errors)))
    failed = Execution(Outcome.FAILED, duration, message or None, _own_line(errors, file, message))
    for attachment in result.attachments or ():
        if "error-context" in (attachment.get("name") or ""):
            failed.context_path = attachment.get("path")
            if body := attachment.get("body"):
                with suppress(ValueError):  # a damaged attachment must not cost the report
                    failed.page_snapshot = page_snapshot(b64decode(body).decode())
    return failed


def _own_line(errors: tuple[_Error, ...], file: str, message: str) -> int | None:
    for error in errors:
        location = error.get("location") or {}
        if ("/" + location.get("file", "").replace("\\", "/")).endswith("/" + file):
            return location.get("line")
    return line_in(file, message)


def _text(error: _Error) -> str:
    message, stack = error.get("message") or error.get("value") or "", error.get("stack") or ""
    return clean(stack if message in stack else message).strip()


def _run_error(error: _Error, root: str | None) -> RunError:
    location = error.get("location") or {}
    file = under_root(posix(clean(location.get("file", ""))), root)
    return RunError(_text(error) or "Unknown error", file=file or None, line=location.get("line") or None)


def _start(document: _Document) -> datetime | None:
    stated = document.stats.get("startTime")
    try:
        return min(map(parse_time, [stated] if stated else _try_starts(document.suites)), default=None)
    except ValueError as error:
        raise ReportError(f"startTime: {error}") from None


def _try_starts(suites: list[_Suite]) -> Iterator[str]:
    for suite in suites:
        yield from _try_starts(suite.get("suites", []))
        for test in (test for spec in suite.get("specs", []) for test in spec.tests):
            for result in test.results:
                if (start := result.startTime) and not start.startswith("1970"):
                    yield start


def _stated(metadata: dict[str, Any], section: str, key: str) -> str | None:
    """Return a text from the metadata, if it is there.

    Users may put anything into the metadata, and a detached checkout calls its branch HEAD.
    """
    values = metadata.get(section)
    value = values.get(key) if isinstance(values, dict) else None
    return clean(value) if isinstance(value, str) and value not in ("", "HEAD") else None
