"""Finds a JSON report among the console lines that `npm test > results.json` puts around it."""

import json
import re
from collections import deque
from contextlib import suppress
from typing import TypeVar

from pydantic import ValidationError

from ...core.errors import ReportError
from ...core.text import digest
from .json import JOINED, parse, validate

# A report opens a line, but for terminal codes and progress dots. The objects inside it are indented.
_OPENING = re.compile(rb'(?:\A\s*|[\r\n])(?:\x1b\[[0-9;?]*[A-Za-z]|\.)*+(\{)\s*"')
# What tells a report of any format from a logged object: it has every mark of one row.
_OTHER_REPORTS = (
    (rb"<(?:\w+:)?(?:testsuites?|TestRun)[\s>]",),
    (rb'\{\s*"config"\s*:\s*\{', rb'"(?:configFile|rootDir|forbidOnly|suites)"\s*:'),
    (rb'"suites"\s*:\s*\[', rb'"(?:specs|rootDir)"\s*:'),
    (rb'"(?:numFailedTestSuites|numTotalTests|assertionResults|testsRegistered|truegreen_attempt)"\s*:',),
    (rb'"results"\s*:\s*\{', rb'"tests"\s*:\s*\['),
    (rb'"exitcode"\s*:', rb'"summary"\s*:\s*\{'),
    (rb'"family"\s*:', rb'"started_at"\s*:'),
    (rb'"(?:uuid|historyId)"\s*:', rb'"(?:fullName|historyId|labels|stage)"\s*:', rb'"status"\s*:'),
    (rb'"onBlobReportMetadata"',),
    (rb'(?i)"(?:LocatorKey|ScenarioId|ConfiguredProviders|failedLocatorValue)"\s*:',),
)
_Document = TypeVar("_Document")


def holds_object(data: bytes, mark: re.Pattern[bytes]) -> bool:
    """Whether the mark, a key that tells a format, comes after the opening of a JSON object."""
    opening = _OPENING.search(data)
    return bool(opening and mark.search(data, opening.start()))


def read_object(
    shape: type[_Document], data: bytes, mark: re.Pattern[bytes], runner: str
) -> tuple[_Document, str]:
    """The object that holds the mark, and its report id, which the lines around it do not change."""
    with suppress(ValidationError):
        return parse(shape, data), digest(data)
    report = _cut_out(data, mark)
    return validate(shape, report, runner), digest(report)


def _cut_out(data: bytes, mark: re.Pattern[bytes]) -> bytes:
    text = data.decode("latin-1")  # one character for each byte, so that positions carry over
    found, position, around = None, 0, b""
    while hit := mark.search(data, position):
        openings = deque(_OPENING.finditer(data, position, hit.end()), maxlen=1)
        position = hit.end()
        if not openings:
            continue
        start = openings[0].start(1)
        try:
            _, end = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError):
            return data[start:]  # validation names what is wrong with it
        if end < position:  # a logged object, and then a line that happens to hold the mark
            continue
        if found:
            raise ReportError(JOINED)
        found, position = data[start:end], end
        around = data[:start] + b"\n" + data[end:]
    if any(all(re.search(other, around) for other in marks) for marks in _OTHER_REPORTS):
        raise ReportError(JOINED)
    return found or data
