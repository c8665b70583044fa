"""Reads the events in the zip that Playwright's `blob` reporter writes.

They are replayed into what the `json` reporter would have written, so that both give the same records.
What only a blob has, its steps, tells which assertions failed without failing their test.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Required

from typing_extensions import TypedDict

from ....core.errors import ReportError
from ....core.records import FailedAssertion, Outcome, Report, TestResult
from ....core.text import CUT_SHORT, clean, digest
from ....sources.spec_paths import line_in
from ...parse.json import JOINED, validate
from . import json_report

FORMAT = "playwright-blob"
VERSION = 2

_Fields = dict[str, Any]


class _Event(TypedDict, total=False):
    method: Required[str]
    params: _Fields


_OPENING = re.compile(rb'\s*\{\s*"method"\s*:\s*"onBlobReportMetadata"')
_FIRST_FRAME = re.compile(r"^    at ", re.M)
# Some releases give these two the category of an ordinary step.
_RETRYING = re.compile(r'(?:expect\.|Expect ")(?:\w+[. ])*(?:poll|toPass)\b')


@dataclass
class _Test:
    fields: _Fields
    steps: dict[str, dict[str, _Fields]] = field(default_factory=dict)
    tries: dict[str, _Fields] = field(default_factory=dict)


def recognises(data: bytes) -> bool:
    return bool(_OPENING.match(data))


def read(data: bytes) -> Iterator[Report]:
    run = _Run()
    try:
        for number, line in enumerate(filter(bytes.strip, data.splitlines())):
            event = validate(_Event, line, "Playwright blob")
            if number and event["method"] == "onBlobReportMetadata":
                raise ReportError(JOINED)
            run.add_event(event["method"], event.get("params", {}))
        report = run.report()
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else "a field is of the wrong type"
        raise ReportError(f"not a valid Playwright blob report: {clean(fault)}") from None
    report.report_id, report.format = digest(data), FORMAT
    yield report


class _Run:
    def __init__(self) -> None:
        self._config: _Fields = {}
        self._shard: _Fields | None = None
        self._suites: list[_Fields] = []
        self._errors: list[_Fields] = []
        self._end: _Fields | None = None
        self._tests: list[_Test] = []
        self._by_id: dict[str, _Test] = {}

    def add_event(self, method: str, params: _Fields) -> None:
        match method:
            case "onBlobReportMetadata":
                if params["version"] > VERSION:
                    raise ReportError(
                        f"blob format {params['version']} is newer than this release reads ({VERSION}); "
                        "upgrade truegreen, or add Playwright's json reporter"
                    )
                self._shard = params.get("shard")
            case "onConfigure":
                self._config = params["config"]
            case "onProject" | "onBegin":
                for project in [params["project"]] if method == "onProject" else params.get("projects", ()):
                    for suite in project["suites"]:
                        file = (suite.get("location") or {}).get("file") or suite["title"]
                        self._suites.append(self._suite(suite, project["name"]) | {"file": file})
            case "onTestBegin":
                test, result = self._by_id[params["testId"]], params["result"]
                test.tries[result["id"]] = {"status": "interrupted", "startTime": str(result["startTime"])}
                test.steps[result["id"]] = {}
            case "onStepBegin" | "onStepEnd":
                steps = self._by_id[params["testId"]].steps[params["resultId"]]
                steps.setdefault(params["step"]["id"], {}).update(params["step"])
            case "onAttach":
                result = self._by_id[params["testId"]].tries[params["resultId"]]
                result.setdefault("attachments", []).extend(map(_attachment, params["attachments"]))
            case "onTestEnd":
                self._end_try(params["test"], params["result"])
            case "onError":
                self._errors.append(params["error"])
            case "onEnd":
                self._end = params["result"]

    def report(self) -> Report:
        if self._end is None:
            raise ReportError(CUT_SHORT)
        for test in self._tests:
            tries = list(test.tries.values())
            test.fields.update(results=tries, status=_verdict(tries, test.fields["expectedStatus"]))
        shard = self._shard or self._config.get("shard")
        start = self._end.get("startTime")
        document = {
            # A blob does not say whether shards split files, so they may have.
            "config": {
                "fullyParallel": True,
                "rootDir": self._config.get("rootDir", ""),
                "metadata": self._config.get("metadata"),
                "shard": shard,
            },
            "suites": self._suites,
            "errors": self._errors,
            "stats": {"startTime": start and str(start), "duration": self._end.get("duration")},
        }
        report = next(json_report.read(json.dumps(document).encode()))
        for test, result in zip(self._tests, report.tests, strict=True):
            if test.fields["expectedStatus"] == "passed":
                _add_failed_assertions(test, result)
        return report

    def _suite(self, suite: _Fields, project: str) -> _Fields:
        """Convert a suite to the JSON report's shape, with tests before groups as that reader lists them."""
        entries = suite["entries"] if "entries" in suite else [*suite["tests"], *suite["suites"]]
        specs = []
        for entry in entries:
            if "testId" in entry:
                skips = any(note["type"] in ("skip", "fixme") for note in entry.get("annotations") or ())
                test = _Test({"projectName": project, "expectedStatus": "skipped" if skips else "passed"})
                self._tests.append(test)
                self._by_id[entry["testId"]] = test
                specs.append({"title": entry["title"], "tests": [test.fields]})
        groups = [self._suite(entry, project) for entry in entries if "testId" not in entry]
        return {"title": suite["title"], "specs": specs, "suites": groups}

    def _end_try(self, ended: _Fields, result: _Fields) -> None:
        test = self._by_id[ended["testId"]]
        test.fields["expectedStatus"] = ended["expectedStatus"]
        fields = test.tries[result["id"]]
        fields.update(status=result["status"], duration=result["duration"])
        fields["errors"] = [
            {"message": _format_error(error), "location": error.get("location")} for error in result["errors"]
        ]
        fields.setdefault("attachments", []).extend(map(_attachment, result.get("attachments") or ()))


def _attachment(attachment: _Fields) -> _Fields:
    return {"name": attachment.get("name"), "path": attachment.get("path"), "body": attachment.get("base64")}


def _verdict(tries: list[_Fields], expected: str) -> str:
    ended = [each["status"] for each in tries if each["status"] not in ("skipped", "interrupted")]
    if not ended:
        return "skipped"
    if all(status == expected for status in ended):
        return "expected"
    was_skipped = expected == "skipped" and any(each["status"] == "skipped" for each in tries)
    return "flaky" if expected in ended or was_skipped else "unexpected"


def _format_error(error: _Fields) -> str:
    """An error as the JSON report has it: the message, the code frame, the stack and the cause."""
    message: str = error.get("message") or error.get("value") or ""
    stack = error.get("stack") or ""
    if not stack and not error.get("location"):
        return message
    frame = _FIRST_FRAME.search(stack)
    stack_message, frames = (
        (stack[: max(frame.start() - 1, 0)], stack[frame.start() :]) if frame else (stack, "")
    )
    pieces = [stack_message or message]
    if snippet := error.get("snippet"):
        pieces += ["", snippet]
    if frames:
        pieces.append(frames)
    if cause := error.get("cause"):
        pieces.append(f"[cause]: {_format_error(cause)}")
    return "\n".join(pieces)


def _add_failed_assertions(test: _Test, result: TestResult) -> None:
    for (try_id, fields), run in zip(test.tries.items(), result.executions, strict=True):
        if run.status not in (Outcome.PASSED, Outcome.FAILED):
            continue
        found = {}
        for step in _failed_assertions(test.steps[try_id]):
            message = clean(_format_error(step["error"])).strip()
            name = clean(f"{step['title']} {step.get('subtitle') or ''}").strip()
            opening = (step["error"].get("message") or "").strip()
            caught = not any(opening in error["message"] for error in fields.get("errors", ()))
            line = line_in(result.file, message)
            found[name, line] = FailedAssertion(name, message, line, caught)
        run.failed_assertions = tuple(found.values())


def _failed_assertions(steps: dict[str, _Fields]) -> Iterator[_Fields]:
    """Yield the failed assertions, but not those retried until they passed or meant to throw."""
    retried: set[str] = set()
    assertions = []
    for step_id, step in steps.items():
        is_assertion = step.get("category") == "expect" or bool(_RETRYING.match(step.get("title", "")))
        is_within = step.get("parentStepId") in retried
        if is_assertion or is_within or step.get("category") == "step":
            retried.add(step_id)
        if is_assertion and not is_within:
            assertions.append(step)
    if not any(step.get("error") for step in assertions):
        return
    last_pass = {_identity(step): at for at, step in enumerate(assertions) if not step.get("error")}
    for at, step in enumerate(assertions):
        is_failure = step.get("error") and last_pass.get(_identity(step), -1) < at
        if is_failure and not any(_expects_throw(after, step) for after in assertions[at + 1 : at + 2]):
            yield step


def _identity(step: _Fields) -> str:
    return repr([step.get(name) for name in ("location", "title", "subtitle", "params")])


def _expects_throw(after: _Fields, failed: _Fields) -> bool:
    """Whether the next assertion expected this one to throw.

    `expect(promise).rejects` begins only after an assertion within the promise has failed.
    """
    outer, inner = after.get("location") or {}, failed.get("location") or {}
    is_around = outer.get("file") != inner.get("file") or outer.get("line", 0) <= inner.get("line", 0) + 1
    return is_around and not after.get("error") and bool(re.search("toThrow|rejects", after["title"]))
