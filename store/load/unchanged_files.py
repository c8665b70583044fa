"""Remembers the files that held nothing but reports now stored, so that they need not be read again."""

import os
import time
from collections.abc import Iterable, Sequence
from datetime import tzinfo
from itertools import islice
from pathlib import Path

from ...core import limits
from ...core.code_hash import code_hash
from ...core.db.database import Database, Row
from ...core.ids import hash_int64
from ...core.settings import Settings
from ...ingest.files.find import Candidate
from ...ingest.formats.plugins import installed_plugins, plugin_faults
from ...sources.roles import may_be_source
from ...sources.walk import walk
from .prepare_reports import PreparedFile, Preparer

_WORTH_REMEMBERING_BYTES = 2_000_000
_SECOND = 10**9
_FINE_TICK, _COARSE_TICK = _SECOND // 20, 2 * _SECOND
_NO_SOURCES = 0


class SeenFiles:
    """Reads and writes the table seen_files.

    Holds digests only, so a forgotten run leaves no name behind.
    """

    def __init__(self, database: Database, candidates: Sequence[Candidate], preparer: Preparer) -> None:
        self._database, self._preparer = database, preparer
        self._began = time.time_ns()
        self._is_on = sum(candidate.size for candidate in candidates) >= _WORTH_REMEMBERING_BYTES
        self._stored = {row[0]: row[1:] for row in database.rows("FROM seen_files")} if self._is_on else {}
        self._readers_hash = _hash_readers(preparer.settings, preparer.zone) if self._is_on else 0
        self._of_other_runs: set[str] = set()
        """The stored reports without a time, which are new again under the run that is given."""
        if self._stored and preparer.tags.run:
            untimed = database.rows("SELECT report_id FROM raw_reports WHERE started_at IS NULL")
            self._of_other_runs = {each for (each,) in untimed}.difference(preparer.untimed_ids.values())
        self._folders: dict[Path, int | None] = {}
        self._read: list[tuple[Candidate, dict[str, bool], int, int]] = []

    def look_up(self, candidate: Candidate) -> tuple[int, int] | None:
        """How many known reports and other files reading it would find. None if it must be read."""
        stored = self._stored.get(hash_int64(candidate.path)) if self._stored else None
        if stored is None:
            return None
        file_state, folder_state, report_ids, reports, passed_over = stored
        known, without_sources, with_repo = (
            self._preparer.known,
            self._preparer.without_sources,
            self._preparer.with_repo,
        )
        if file_state != self._file_state(candidate) or not all(each in known for each in report_ids):
            return None
        if not self._of_other_runs.isdisjoint(report_ids):
            return None
        may_gain = any(each in without_sources for each in report_ids)
        if may_gain and (with_repo or folder_state is None or folder_state != self._folder_state(candidate)):
            return None
        return reports, passed_over

    def note(self, candidate: Candidate, prepared: PreparedFile) -> None:
        content = prepared.content
        if self._is_on and prepared.reports and not (content.refusals or content.records):
            self._read.append((candidate, prepared.has_sources, len(prepared.reports), content.passed_over))

    def save(self) -> None:
        """Store the state of the files that were read. Call it once their reports are written."""
        if not self._read or plugin_faults():
            return
        query = "SELECT report_id FROM raw_reports WHERE source_set_id IS NULL"
        without_sources = {report_id for (report_id,) in self._database.rows(query)}
        rows: dict[int, Row] = {}
        for candidate, has_sources, reports, passed_over in self._read:
            if (file_state := self._file_state(candidate)) is None:
                continue
            gains = [has for report_id, has in has_sources.items() if report_id in without_sources]
            folder_state = self._folder_state(candidate) if gains and not any(gains) else None
            file_id = hash_int64(candidate.path)
            rows[file_id] = (file_id, file_state, folder_state, list(has_sources), reports, passed_over)
        if outdated := [file_id for file_id in rows if file_id in self._stored]:
            self._database.execute("DELETE FROM seen_files WHERE file_id IN (SELECT unnest(?))", [outdated])
        self._database.insert("seen_files", list(rows.values()))

    def _file_state(self, candidate: Candidate) -> int | None:
        state = self._state(candidate.members or [candidate.path]) if candidate.piped is None else None
        return None if state is None else hash_int64(self._readers_hash, candidate.named, state)

    def _folder_state(self, candidate: Candidate) -> int | None:
        """Hash the state of all files under the report's folder, which decides whether it gains sources."""
        folder = candidate.path.parent
        if folder not in self._folders:
            paths = sorted(islice(walk(folder), limits.MAX_FOLDER_FILES + 1))
            start = len(str(folder).rstrip(os.sep)) + 1
            has_code = any(may_be_source(path[start:].replace(os.sep, "/")) for path in paths)
            is_searched = has_code and len(paths) <= limits.MAX_FOLDER_FILES
            self._folders[folder] = self._state(paths) if is_searched else _NO_SOURCES
        return self._folders[folder]

    def _state(self, paths: Iterable[str | Path]) -> int | None:
        """Hash the files' sizes and times. None if one changed too recently for its times to be trusted."""
        facts = []
        for path in paths:
            try:
                stat = os.stat(path)  # noqa: PTH116
            except OSError:
                return None
            changed = max(stat.st_mtime_ns, stat.st_ctime_ns)
            if changed + (_FINE_TICK if changed % _SECOND else _COARSE_TICK) > self._began:
                return None
            facts.append((str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))
        return hash_int64(*facts)


def _hash_readers(settings: Settings, zone: tzinfo) -> int:
    """Hash all that decides which reports are found in a file, other than its bytes."""
    plugins = [(entry.name, entry.value, entry.dist and entry.dist.version) for entry in installed_plugins()]
    mappings = settings.model_dump_json(include={"mappings"})
    return hash_int64(mappings, repr(zone), plugins, code_hash("core", "sources", "ingest"))
