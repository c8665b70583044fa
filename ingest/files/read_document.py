"""Decides whether one file is a report, a damaged report or something else, and reads it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree
from pydantic_core import from_json

from ...core import limits
from ...core.errors import ReportError
from ...core.records import Records, Report
from ...core.settings.field_mappings import FieldMapping
from ...core.text import CUT_SHORT, as_utf8, clean
from ..check_ranges import within_range
from ..formats import go_json, score_sheet
from ..formats.registry import READERS, Reader, is_plugin_suffix, mapped_reader, reader_for
from ..parse.item_counts import check_item_counts
from .file_system import DISK, Tree
from .read_agent_log import read_agent_logs

_HEAD_BYTES = 4096
_REPORT_SUFFIXES = (".json", ".jsonl", ".ndjson", ".xml", ".trx")
_SHEET_SUFFIXES = (".csv", ".tsv", ".txt", "")
REPORT_NAME = re.compile(r"result|report|junit|^TEST-", re.IGNORECASE)
_STRUCTURED = re.compile(rb"\s*[<{[]")
_OPENING = re.compile(rb'\s*(?:\{\s*"|\[\s*\{|<[?!t]|<(?:\w+:)?(?:TestRun|testsuite))')


@dataclass(slots=True)
class FileResult:
    """What one file held."""

    path: Path
    reports: list[Report] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    """Each names the file and the cause."""
    passed_over: int = 0
    """How many files are no reports, where nobody said that they were. An archive may hold many."""
    recognised: bool = False
    """A reader knew the file's format, whether or not it could read it."""
    is_score_sheet: bool = False
    """Even a refused one tells of no test run."""
    records: list[Records] = field(default_factory=list)
    """What it held besides test reports."""


def read_document(
    path: Path, *, named: bool, tree: Tree = DISK, mappings: Sequence[FieldMapping] = ()
) -> FileResult:
    """The reports in a file, without the sources that lie beside it."""
    result, shown = FileResult(path), clean(str(path))
    try:
        mapped = mapped_reader(_plain(path), mappings)
        if not mapped and (logs := read_agent_logs(tree, path, named)) is not None:
            for log in logs:
                log.path = shown
                result.records.append(log)
            result.recognised = True
            return result
        data = _contents(tree, path, named or bool(mapped))
        reader = None if data is None else mapped or _choose_reader(data, _plain(path), named)
        if data is None or reader is None:
            result.passed_over = 1
            return result
        result.recognised, result.is_score_sheet = True, reader.FORMAT == score_sheet.FORMAT
        if reader in READERS or _STRUCTURED.match(data):
            check_item_counts(data)
        for read in reader.read(data):
            if len(result.refusals) >= limits.MAX_REFUSALS:
                raise ReportError(
                    f"the rest was not read, after the limit of {limits.MAX_REFUSALS:,} refusals"
                )
            item = within_range(read) if isinstance(read, Report) else read
            if isinstance(item, ReportError):
                result.refusals.append(f"{shown}: {item}")
            elif isinstance(item, Records):
                item.path = shown
                result.records.append(item)
            else:
                item.path = shown
                result.reports.append(item)
    except ReportError as error:
        result.refusals.append(f"{shown}: {error}")
    except MemoryError:
        result.refusals.append(f"{shown}: there is not enough memory to read it; split it")
    except RecursionError:
        result.refusals.append(f"{shown}: it is nested too deeply")
    except OSError as error:
        result.refusals.append(f"{shown}: it cannot be read: {error.strerror or error}")
    return result


def may_be_report(path: Path, head: bytes) -> bool:
    """Guess from the name and the first bytes, so that videos and traces are not read whole."""
    is_likely = path.suffix.lower() in _REPORT_SUFFIXES or bool(_OPENING.match(as_utf8(head)))
    is_sheet = path.suffix.lower() in _SHEET_SUFFIXES and score_sheet.recognises(as_utf8(head))
    return is_likely or is_sheet or go_json.recognises(as_utf8(head)) or is_plugin_suffix(path)


def _plain(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _contents(tree: Tree, path: Path, named: bool) -> bytes | None:
    with tree.open(path) as file:
        head = file.read(_HEAD_BYTES)
        if not named and not may_be_report(_plain(path), head):
            return None
        if (size := tree.size(path)) <= limits.MAX_REPORT_BYTES:
            file.seek(0)
            return as_utf8(file.read(size) + file.read())  # Given no size, a buffered file copies it twice.
    if named or REPORT_NAME.search(path.name) or reader_for(as_utf8(head)):
        limit = limits.size_in_words(limits.MAX_REPORT_BYTES)
        raise ReportError(f"it is larger than the limit of {limit}; split it")
    return None


def _choose_reader(data: bytes, path: Path, named: bool) -> Reader | None:
    if reader := reader_for(data):
        return reader
    if (named or path.suffix.lower() in _REPORT_SUFFIXES) and (damage := _damage(data, path, named)):
        raise ReportError(damage)
    if named:
        formats = ", ".join(sorted(reader.FORMAT for reader in READERS))
        advice = "a pipeline's own JSON or CSV needs a field mapping in truegreen.toml"
        kinds = f"a test report in a known format ({formats}), an agent's log or a runner's output"
        raise ReportError(f"it is not {kinds}; {advice}")
    return None


def _damage(data: bytes, path: Path, named: bool) -> str | None:
    """Why a file that no reader knows may be a report with too little left to recognise."""
    text = data.strip(b" \t\r\n\0")
    if not text:
        return "it is empty"
    suspect = named or bool(REPORT_NAME.search(path.name))
    if not suspect and len(text) > _HEAD_BYTES:
        return None
    try:
        if _STRUCTURED.match(text):
            check_item_counts(text)
    except ReportError as error:
        return str(error) if named else None
    try:
        if text.startswith(b"<"):
            etree.fromstring(text, etree.XMLParser(resolve_entities=False))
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
            return "not valid XML" if path.suffix.lower() in (".xml", ".trx") else f"not valid JSON: {error}"
    return None
