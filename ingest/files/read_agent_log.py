"""Reads a file as a coding agent's log, if it is one. A log is streamed, so no limit of size holds."""

from pathlib import Path

from ...core import limits
from ...core.errors import ReportError
from ...core.log_records import AgentLog
from ..agent_logs.formats.registry import reader_of, sessions_in
from ..formats.playwright import json_report
from .file_system import Disk, Tree

_HEAD_BYTES = 4096
_LOG_SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj", ".log", ".txt", ".gz")


def read_agent_logs(tree: Tree, path: Path, named: bool) -> list[AgentLog] | None:
    """Return the file's sessions, or None if it is no log. Raises ReportError if it is a damaged one."""
    with tree.open(path) as file:
        head = file.read(_HEAD_BYTES)
        may_be_log = named or path.suffix.lower() in _LOG_SUFFIXES or head.startswith((b"{", b"["))
        file.seek(0)
        # Asking every reader takes a tenth of the time that a large report takes to read.
        if not may_be_log or json_report.opens(head) or not (reader := reader_of(file)):
            return None
        if not isinstance(tree, Disk) and tree.size(path) > limits.MAX_REPORT_BYTES:
            limit = limits.size_in_words(limits.MAX_REPORT_BYTES)
            raise ReportError(f"it is over the limit of {limit} for an archive's file; unpack it first")
        from ..agent_logs.summary import summarise  # which loads the parsers

        return [summarise(session) for session in sessions_in(file, reader)]
