"""Decides whether one file is a report, a damaged report or something else, and reads it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree
from pydantic_core import from_json

from ..core.errors import ReportError
from ..core.records import Report
from .registry import READERS, Reader, reader_for
from .text import CUT_SHORT, as_utf8, clean

MAX_REPORT_BYTES = 2**30
_HEAD_BYTES = 4096
_REPORT_SUFFIXES = (".json", ".jsonl", ".ndjson", ".xml")
_REPORT_NAME = re.compile(r"result|report|junit|^TEST-", re.IGNORECASE)
_OPENING = re.compile(rb'\s*(?:\{\s*"|\[\s*\{|<[?!t])')


@dataclass(slots=True)
class FileResult:
    """What one file held."""

    path: Path
    reports: list[Report] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    """Each names the file and the cause."""
    passed_over: bool = False
    """The file is no report, and nobody said that it was."""
    recognised: bool = False
    """A reader knew the file's format, whether or not it could read it."""


def read_document(path: Path, *, named: bool) -> FileResult:
    """The reports in a file, without the sources that lie beside it."""
    result, shown = FileResult(path), clean(str(path))
    try:
        data = _contents(path, named)
        reader = None if data is None else _choose_reader(data, path, named)
        if data is None or reader is None:
            result.passed_over = True
            return result
        result.recognised = True
        for item in reader.read(data):
            if isinstance(item, ReportError):
                result.refusals.append(f"{shown}: {item}")
            else:
                item.path = shown
                result.reports.append(item)
    except ReportError as error:
        result.refusals.append(f"{shown}: {error}")
    except OSError as error:
        result.refusals.append(f"{shown}: it cannot be read: {error.strerror or error}")
    return result


def _contents(path: Path, named: bool) -> bytes | None:
    """None for a file whose first bytes rule it out, so that videos and traces are not read whole."""
    expected = named or path.suffix.lower() in _REPORT_SUFFIXES
    with path.open("rb") as file:
        head = file.peek(_HEAD_BYTES)
        if not expected and not _OPENING.match(as_utf8(head)):
            return None
        if path.stat().st_size <= MAX_REPORT_BYTES:
            return as_utf8(file.read())
    if named or reader_for(as_utf8(head)):
        raise ReportError(f"it is larger than the limit of {MAX_REPORT_BYTES // 2**20} MiB; split it")
    return None


def _choose_reader(data: bytes, path: Path, named: bool) -> Reader | None:
    if reader := reader_for(data):
        return reader
    if (named or path.suffix.lower() in _REPORT_SUFFIXES) and (damage := _damage(data, path, named)):
        raise ReportError(damage)
    if named:
        formats = ", ".join(sorted(reader.FORMAT for reader in READERS))
        raise ReportError(f"it is not a test report in a known format ({formats})")
    return None


def _damage(data: bytes, path: Path, named: bool) -> str | None:
    """Why a file that no reader knows may be a report with too little left to recognise."""
    text = data.strip(b" \t\r\n\0")
    if not text:
        return "it is empty"
    suspect = named or bool(_REPORT_NAME.search(path.name))
    if not suspect and len(text) > _HEAD_BYTES:
        return None
    try:
        if text.startswith(b"<"):
            etree.fromstring(text)
        elif text.startswith((b"{", b"[")) or not named:
            from_json(text)
    except etree.XMLSyntaxError as error:
        if not re.search(rb"<\w[^>]*>", text):
            return CUT_SHORT
        return f"not valid XML: {clean(error.msg)}" if suspect else None
    except ValueError as error:
        if "EOF while parsing" in str(error):
            return CUT_SHORT
        is_json_lines = "trailing characters" in str(error)
        if suspect and not is_json_lines:
            return "not valid XML" if path.suffix.lower() == ".xml" else f"not valid JSON: {error}"
    return None
