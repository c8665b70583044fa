"""An attempt as the walk through a family's history sees it, and what the walk concludes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from ....signatures.edits.changes import Finding
from .stored_sources import SourceSet

BEFORE_ALL = datetime.min.replace(tzinfo=UTC)


class Status(StrEnum):
    NO_ARTIFACT = "no_artifact"
    FAILED = "failed"
    PARTIAL = "partial"
    GREEN = "green"


class TestKey(NamedTuple):
    file: str
    title: str
    project: str


class Failure(NamedTuple):
    message_id: int
    line: int | None


class Check(NamedTuple):
    """An assertion of a test, by names that stay the same when lines move or sources are captured."""

    file: str
    title: str
    name: str


class FailedCheck(NamedTuple):
    fate: str
    line: int | None
    message_id: int


@dataclass(frozen=True, eq=False)
class Roster:
    """The tests that an attempt lists. Attempts that list the same share one object."""

    listed: tuple[TestKey, ...]
    ran: frozenset[TestKey]
    skipped: frozenset[TestKey]
    interrupted: frozenset[TestKey]


class StoredPart(NamedTuple):
    """A row of parts.sql."""

    report_id: str
    part_id: int
    family: str
    specs: list[str]
    roster_id: int
    failing_tests: list[int]
    failing_messages: list[int]
    failing_lines: list[int | None]
    share: float
    failed: int
    flaky: int
    executions: int
    passed_executions: int
    failed_executions: int
    has_error: bool
    produced_nothing: bool


class Totals(NamedTuple):
    """The last fields of a StoredPart, added up over an attempt's parts."""

    share: float
    failed: int
    flaky: int
    executions: int
    passed_executions: int
    failed_executions: int
    has_error: int
    produced_nothing: int


class StoredReport(NamedTuple):
    """What the walk needs of a row of raw_reports."""

    report_id: str
    path_order: str
    started_at: datetime | None
    duration_ms: float | None
    stated_retry: int | None
    phase: str | None
    run: str | None
    branch: str | None
    agent: str | None
    model: str | None
    commit: str | None
    format: str
    selects_tests: bool
    selects_files: bool
    source_set_id: int | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    tests: int
    passed: int
    file_position: int | None
    default_branch: str | None


@dataclass(slots=True, eq=False)
class Attempt:
    attempt_id: str
    family: str
    report: StoredReport
    parts: list[StoredPart]
    totals: Totals
    specs: tuple[str, ...]
    roster: Roster
    failing: dict[TestKey, Failure]
    source_set: SourceSet | None
    duplicate_parts: Sequence[StoredPart] = ()
    """What the run's other reporters say of the same tests."""
    failed_checks: dict[Check, FailedCheck] | None = None
    """None unless a report of the run lists its steps."""
    previous: "Attempt | None" = None
    """The attempt that ran the tests before this one, in its track or as its baseline."""
    ordered_at: datetime | None = None
    position: int = 0
    status: Status = Status.GREEN
    retry: int = 0
    note: str | None = None
    episode_id: str | None = None
    unverified_reason: str | None = None
    settled: bool = False
    agent_log_id: str | None = None

    @property
    def has_counts_only(self) -> bool:
        """Tests ran, but the report lists none of this family's."""
        return bool(self.report.tests) and not (self.roster.listed or self.totals.produced_nothing)

    @property
    def sources(self) -> SourceSet | None:
        """The source set, if it holds all of this attempt's specs."""
        source_set = self.source_set
        return (
            source_set
            if source_set and self.specs and all(spec in source_set for spec in self.specs)
            else None
        )


class Origin(NamedTuple):
    """The attempt that a branch was cut from."""

    attempt: Attempt
    is_on_default_branch: bool


@dataclass(slots=True, eq=False)
class PlacedFinding:
    """A finding, placed in a family's history."""

    finding: Finding
    baseline: Attempt
    attempt: Attempt
    hidden_message_id: int | None = None
    stands: bool = False
    undone: Attempt | None = None
    vanished_report_id: str | None = None
    explained_by: str | None = None
    earlier: Sequence[Attempt] = ()
    """The attempts before its baseline since which a product edit may explain it."""
    family: str | None = None
    """Given where `attempt` is another family's, since its own has none on the branch."""
    withdrawn: Attempt | None = None
    """The attempt that undid it before its episode had ended."""
