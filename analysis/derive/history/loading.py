"""Reads stored parts back as each family's attempts, in order."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import regex

from ....core.db.database import Database
from ....core.db.sql_files import read_sql
from ....core.ids import hash_hex
from ....core.records import Ancestry
from .join_run_reports import RunMember, join_reports
from .model import BEFORE_ALL, Attempt, Failure, Roster, StoredPart, StoredReport, TestKey, Totals
from .normalise_paths import normalise_spec_paths
from .source_rows import StoredSources
from .stored_sources import SourceLibrary

_PARTS = read_sql(__file__, "parts")
_NUMBER = regex.compile(r"[0-9]+")
_TOTALS = -len(Totals._fields)
_NO_TESTS = Roster((), frozenset(), frozenset(), frozenset())


class HistoryLoader:
    def __init__(self, database: Database, aliases: Mapping[str, str]) -> None:
        self._database = database
        self._aliases = aliases
        self._reports: dict[str, StoredReport] = {}
        self._members = {row[0]: RunMember._make(row[1:]) for row in database.rows("FROM derived_runs")}
        self.library = SourceLibrary(StoredSources(database))

    def stored(self, column: Literal["family", "attempt_id"], values: Iterable[str]) -> list[Attempt]:
        """Attempts that have been written, each family's in order."""
        choice = f"""SELECT part_id FROM (FROM derived_parts UNION ALL FROM derived_echoes)
            WHERE {column} IN (SELECT unnest(?))"""
        return [attempt for history in self.attempts(choice, list(values)).values() for attempt in history]

    def attempts(self, choice: str, values: list[str]) -> dict[str, list[Attempt]]:
        """By family, the attempts of the parts that the query `choice` gives for these values."""
        grouped: dict[tuple[str, str], list[StoredPart]] = defaultdict(list)
        stored = list(map(StoredPart._make, self._database.rows(_PARTS.format(choice=choice), [values])))
        self._load_reports({part.report_id for part in stored})
        rosters = self._rosters({part.roster_id for part in stored})
        for part in stored:
            if not (member := self._members.get(part.report_id)) or not member.is_duplicate:
                run_id = member.run_id if member else part.report_id
                grouped[self._aliases.get(part.family, part.family), run_id].append(part)
        histories: dict[str, list[Attempt]] = defaultdict(list)
        for (family, run_id), parts in grouped.items():
            if run_id in self._members:
                report, parts, duplicate_parts = join_reports(parts, self._reports, self._members)
            else:
                report, duplicate_parts = self._reports[run_id], []
            attempt = self._attempt(family, report, parts, rosters)
            attempt.duplicate_parts = duplicate_parts
            histories[family].append(attempt)
        return {family: _in_order(attempts) for family, attempts in histories.items()}

    def ancestry(self, attempt: Attempt) -> Ancestry | None:
        """Return the ancestry of the attempt's commit, if a report of it has one."""
        for own, base in self._database.rows(
            """SELECT own_commits, base_commits FROM raw_reports
            WHERE report_id IN (SELECT unnest(?)) AND len(own_commits) + len(base_commits) > 0
            ORDER BY report_id LIMIT 1""",
            [[part.report_id for part in (*attempt.parts, *attempt.duplicate_parts)]],
        ):
            return Ancestry(own_commits=own, base_commits=base)
        return None

    def _attempt(
        self, family: str, report: StoredReport, parts: list[StoredPart], rosters: Mapping[int, Roster]
    ) -> Attempt:
        failing = {}
        for part in parts:
            for index, position in enumerate(part.failing_tests):
                failure = Failure(part.failing_messages[index], part.failing_lines[index])
                failing[rosters[part.roster_id].listed[position]] = failure
        if len(parts) == 1:
            part = parts[0]
            totals, specs, roster = part[_TOTALS:], part.specs, rosters.get(part.roster_id, _NO_TESTS)
        else:
            totals = tuple(map(sum, zip(*(part[_TOTALS:] for part in parts), strict=True)))
            specs = list({spec for part in parts for spec in part.specs})
            roster = _joined([rosters.get(part.roster_id, _NO_TESTS) for part in parts])
        attempt_id, source_set = (
            hash_hex(report.report_id, family),
            self.library.source_set(report.source_set_id),
        )
        return Attempt(
            attempt_id,
            family,
            report,
            parts,
            Totals._make(totals),
            tuple(sorted(specs)),
            roster,
            failing,
            source_set,
        )

    def _load_reports(self, report_ids: set[str]) -> None:
        report_ids |= {self._members[each].lead_id for each in report_ids & self._members.keys()}
        for report_id, path, *fields in self._database.rows(
            f"""SELECT report_id, path, {", ".join(StoredReport._fields[2:])}
            FROM raw_reports WHERE report_id IN (SELECT unnest(?))""",
            [sorted(report_ids - self._reports.keys())],
        ):
            self._reports[report_id] = StoredReport._make((report_id, _natural(path), *fields))
        self.library.load(self._reports[report_id].source_set_id for report_id in report_ids)

    def _rosters(self, roster_ids: Iterable[int]) -> dict[int, Roster]:
        listed: dict[int, list[tuple[TestKey, str]]] = defaultdict(list)
        for roster_id, file, title, project, presence in self._database.rows(
            """SELECT roster_id, file, title, project, presence FROM raw_rosters
            WHERE roster_id IN (SELECT unnest(?)) ORDER BY roster_id, position""",
            [list(roster_ids)],
        ):
            listed[roster_id].append((TestKey(file, title, project), presence))
        return {
            roster_id: Roster(
                tuple(test for test, _ in tests),
                *(
                    frozenset(test for test, presence in tests if presence == wanted)
                    for wanted in ("ran", "skipped", "interrupted")
                ),
            )
            for roster_id, tests in listed.items()
        }


def _joined(rosters: Sequence[Roster]) -> Roster:
    return Roster(
        tuple(test for roster in rosters for test in roster.listed),
        frozenset(test for roster in rosters for test in roster.ran),
        frozenset(test for roster in rosters for test in roster.skipped),
        frozenset(test for roster in rosters for test in roster.interrupted),
    )


def _natural(text: str) -> str:
    """Spell the text so that its numbers sort by value."""
    return _NUMBER.sub(lambda number: number[0].zfill(12), text)


def _place(attempt: Attempt) -> tuple[str, int, int, str]:
    report = attempt.report
    position = -1 if report.file_position is None else report.file_position
    return report.path_order, position, report.stated_retry or 0, report.report_id


def _runs_share_a_path(attempts: Sequence[Attempt]) -> bool:
    """Return whether several runs without a time wrote to one place, so that paths show no order."""
    untimed = (attempt.report for attempt in attempts if attempt.report.started_at is None)
    runs = {(report.path_order, report.file_position or 0, report.run) for report in untimed if report.run}
    return len({place[:2] for place in runs}) < len(runs)


def _in_order(attempts: list[Attempt]) -> list[Attempt]:
    """Sort by time, path and place in the file. An attempt with no time follows the one before it."""
    attempts.sort(key=_place)
    if _runs_share_a_path(attempts):
        attempts.sort(key=lambda attempt: _natural(attempt.report.run or ""))
    moment = None
    for attempt in attempts:
        attempt.ordered_at = moment = attempt.report.started_at or moment
    attempts.sort(key=lambda attempt: attempt.ordered_at or BEFORE_ALL)
    normalise_spec_paths(attempts)
    return attempts
