"""Turns reports into rows of the raw tables, and writes them in bulk."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from ..ids import hash_hex, hash_int64
from ..records import Outcome, Part, Report, Row, TestResult
from .heal_rows import heal_row

if TYPE_CHECKING:  # Worker processes make rows, and load no database.
    from .database import Database

_Listed = tuple[str, str, str, str]

# An enum's members and values are slow to look up.
_PASSED, _FAILED, _INTERRUPTED = Outcome.PASSED, Outcome.FAILED, Outcome.INTERRUPTED
_WORDS = {outcome: outcome.value for outcome in Outcome}
_PRESENCE = {
    Outcome.PASSED: "ran",
    Outcome.FAILED: "ran",
    Outcome.SKIPPED: "skipped",
    Outcome.INTERRUPTED: "interrupted",
}


@dataclass
class Batch:
    """The rows of some whole reports. What reports share is keyed by its digest, and so kept once."""

    reports: list[Row] = field(default_factory=list)
    parts: list[Row] = field(default_factory=list)
    executions: list[Row] = field(default_factory=list)
    errors: list[Row] = field(default_factory=list)
    assertions: list[Row] = field(default_factory=list)
    pieces: list[Row] = field(default_factory=list)
    heals: list[Row] = field(default_factory=list)
    messages: dict[int, str] = field(default_factory=dict)
    sources: dict[int, str] = field(default_factory=dict)
    page_snapshots: dict[int, str] = field(default_factory=dict)
    source_sets: dict[int, list[Row]] = field(default_factory=dict)
    rosters: dict[int, list[Row]] = field(default_factory=dict)

    def add(self, report: Report, parts: Sequence[Part]) -> None:
        weights = [sum([run.duration_ms or 0 for test in p.tests for run in test.executions]) for p in parts]
        total = sum(weights)
        self._add_report(report, (total or None) if report.duration_ms is None else report.duration_ms)
        for part, weight in zip(parts, weights, strict=True):
            self._add_part(report.report_id, part, weight / total if total else 1 / len(parts), weight)
        for number, heal in enumerate(report.heals):
            moment = heal.healed_at or report.started_at
            named = replace(heal, heal_id=hash_hex(report.report_id, number), healed_at=moment)
            self.heals.append(heal_row(named, report.format, report.path, report.tags, report.report_id))

    def extend(self, other: "Batch") -> None:
        for name, rows in vars(self).items():
            (rows.extend if isinstance(rows, list) else rows.update)(getattr(other, name))

    def write(self, database: "Database") -> None:
        database.insert("raw_reports", self.reports)
        database.insert("raw_parts", self.parts)
        database.insert("raw_executions", self.executions)
        database.insert("raw_errors", self.errors)
        database.insert("raw_assertions", self.assertions)
        database.insert("raw_pieces", self.pieces)
        database.insert("raw_heals", self.heals)
        database.insert("raw_messages", list(self.messages.items()), unless_known="message_id")
        database.insert("raw_sources", list(self.sources.items()), unless_known="source_id")
        pages = list(self.page_snapshots.items())
        database.insert("raw_page_snapshots", pages, unless_known="page_snapshot_id")
        database.insert("raw_source_sets", _flatten(self.source_sets), unless_known="source_set_id")
        database.insert("raw_rosters", _flatten(self.rosters), unless_known="roster_id")

    def _add_report(self, report: Report, duration_ms: float | None) -> None:
        outcomes = Counter([test.outcome for test in report.tests])
        for group in report.unlisted:
            outcomes[Outcome.PASSED] += group.passed
            outcomes[Outcome.FAILED] += group.failed
            outcomes[Outcome.SKIPPED] += group.skipped
        tags, usage, ancestry = report.tags, report.usage, report.ancestry
        self.pieces += [(report.report_id, piece) for piece in report.pieces]
        self.reports.append(
            (
                report.report_id,
                report.path,
                report.format,
                report.started_at,
                duration_ms,
                outcomes.total(),
                outcomes[Outcome.PASSED],
                outcomes[Outcome.FAILED],
                outcomes[Outcome.SKIPPED] + outcomes[Outcome.INTERRUPTED],
                sum(test.flaky for test in report.tests) + sum(group.flaky for group in report.unlisted),
                tags.family,
                report.retry,
                tags.run,
                tags.phase,
                tags.agent,
                tags.model,
                tags.branch,
                report.commit,
                report.command,
                report.shard,
                report.selects_tests,
                report.selects_files,
                self.add_source_set(report.sources),
                report.source_origin,
                usage.input_tokens,
                usage.output_tokens,
                usage.cost_usd,
                report.file_position,
                report.content_id,
                ancestry and ancestry.default_branch,
                ancestry and ancestry.own_commits,
                ancestry and ancestry.base_commits,
            )
        )

    def _add_part(self, report_id: str, part: Part, share: float, test_ms: float) -> None:
        """Add a part's rows. The loop runs for every try of every test, so it looks nothing up twice."""
        part_id, add = hash_int64(report_id, part.family), self.executions.append
        failing: list[int] = []
        messages: list[int] = []
        lines: list[int | None] = []
        listed: list[_Listed] = []
        first_try = len(self.executions)
        flaky_tests = passed = failed = 0
        for position, test in enumerate(part.tests):
            file, title, project, flaky = test.file, test.title, test.project, test.flaky
            message_id = line = None
            for number, run in enumerate(test.executions):
                status, own_message = run.status, None
                if run.failed_assertions:
                    self._add_assertions(part_id, test, number)
                if status is _PASSED:
                    passed += 1
                elif status is _FAILED or (status is _INTERRUPTED and run.message):
                    failed += status is _FAILED
                    own_message = message_id = self._message(run.message or "")
                    line = run.error_line
                page = self._page_snapshot(run.page_snapshot) if run.page_snapshot else None
                word, ms = _WORDS[status], run.duration_ms
                add(
                    (
                        part_id,
                        file,
                        title,
                        project,
                        number,
                        word,
                        flaky,
                        ms,
                        own_message,
                        run.error_line,
                        page,
                    )
                )
            listed.append((file or "", title, project, _PRESENCE[test.outcome]))
            flaky_tests += flaky
            if test.outcome is _FAILED:
                failing.append(position)
                messages.append(self._message("") if message_id is None else message_id)
                lines.append(line)
        for error in part.errors:
            self.errors.append((part_id, error.stage, error.file, error.line, self._message(error.message)))
        roster_id, self.rosters[roster_id] = _roster(tuple(listed))
        self.parts.append(
            (
                part_id,
                report_id,
                part.family,
                part.specs,
                share,
                test_ms,
                roster_id,
                failing,
                messages,
                lines,
                flaky_tests,
                len(self.executions) - first_try,
                passed,
                failed,
            )
        )

    def _add_assertions(self, part_id: int, test: TestResult, number: int) -> None:
        run, place = test.executions[number], (part_id, test.file or "", test.title, test.project, number)
        for failed in run.failed_assertions or ():
            fate = "swallowed" if run.status is Outcome.PASSED else "caught" if failed.caught else "fatal"
            self.assertions.append((*place, failed.name, failed.line, fate, self._message(failed.message)))

    def _message(self, text: str) -> int:
        message_id = hash_int64(text)
        self.messages[message_id] = text
        return message_id

    def _page_snapshot(self, text: str) -> int:
        page_snapshot_id = hash_int64(text)
        self.page_snapshots[page_snapshot_id] = text
        return page_snapshot_id

    def add_source_set(self, sources: dict[str, str]) -> int | None:
        """Keep the texts, and return the id of their set. None if there are none."""
        if not sources:
            return None
        files = [(path, _source_id(text)) for path, text in sorted(sources.items())]
        self.sources.update((source_id, sources[path]) for path, source_id in files)
        source_set_id = hash_int64(*files)
        self.source_sets[source_set_id] = [(source_set_id, *file) for file in files]
        return source_set_id


@lru_cache(maxsize=2048)
def _source_id(text: str) -> int:
    return hash_int64(text)


@lru_cache(maxsize=256)
def _roster(listed: tuple[_Listed, ...]) -> tuple[int, list[Row]]:
    """Return the id and rows of a list of tests. Cached, since successive runs list the same tests."""
    roster_id = hash_int64("\0".join(map("\0".join, listed)))
    return roster_id, [(roster_id, position, *test) for position, test in enumerate(listed)]


def _flatten(groups: dict[int, list[Row]]) -> list[Row]:
    return [row for rows in groups.values() for row in rows]
