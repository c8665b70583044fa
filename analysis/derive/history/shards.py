"""Finds the shards among one reporter's stored reports: those that are different parts of one run."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ....core.one_run import LONGEST_SHARD_WAIT_S, shard_count

Tests = Mapping[int, Sequence[int]]
"""By roster, a digest of each test that it lists."""
LoadTests = Callable[[set[int]], Tests]


class Counts(NamedTuple):
    tests: int
    failed: int
    test_ms: float
    roster_id: int


@dataclass(frozen=True, eq=False)
class RunReport:
    """A stored report, as far as it shows which run it belongs to."""

    report_id: str
    path: str
    format: str
    is_recorded: bool
    shard: str | None
    start: float | None
    duration_ms: float | None
    source_set_id: int | None
    command: list[str]
    tags: tuple[object, ...]
    families: dict[str, Counts]

    @property
    def writer(self) -> tuple[str, bool, bool]:
        return self.format, self.is_recorded, self.shard is not None


class _Group:
    """Reports that are shards of one run, and what they hold together, so that no two need be compared."""

    def __init__(self, report: RunReport, tests: Tests) -> None:
        self.reports = [report]
        self._numbers = {report.shard} if report.shard else set()
        self._family_sets = {frozenset(report.families)}
        self._source_sets = (
            {} if report.source_set_id is None else dict.fromkeys(report.families, report.source_set_id)
        )
        rosters = {} if report.shard else report.families
        self._tests = {family: set(tests.get(counts.roster_id, ())) for family, counts in rosters.items()}

    def complements(self, other: "_Group") -> bool:
        """Return whether each report here and each report there can be different parts of one run.

        Numbered shards may share tests, since a set-up project runs in every shard. Any others must have
        a family in common, and different tests of it.
        """
        if any(
            self._source_sets.get(family, theirs) != theirs for family, theirs in other._source_sets.items()
        ):
            return False
        if self._numbers:
            return self._numbers.isdisjoint(other._numbers)
        shared = (
            (self._tests[name], other._tests[name]) for name in self._tests.keys() & other._tests.keys()
        )
        return all(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in shared) and not any(
            ours.isdisjoint(theirs) for ours in self._family_sets for theirs in other._family_sets
        )

    def add(self, other: "_Group") -> None:
        self.reports += other.reports
        self._numbers |= other._numbers
        self._family_sets |= other._family_sets
        self._source_sets |= other._source_sets
        for family, tests in other._tests.items():
            self._tests.setdefault(family, set()).update(tests)


def join_shards(reports: Sequence[RunReport], load_tests: LoadTests) -> list[list[RunReport]]:
    """Group the reports, each group in time order.

    Neighbours in time are joined closest first, so that a shard that was run again stays apart.
    """
    by_writer: dict[object, list[RunReport]] = defaultdict(list)
    for report in sorted(reports, key=_moment):
        by_writer[report.writer, report.tags, shard_count(report.shard)].append(report)
    neighbours = (pair for alike in by_writer.values() for pair in pairwise(alike))
    gaps = [(gap, a, b) for a, b in neighbours if (gap := _shard_gap(a, b)) is not None]
    near = {report for _, *pair in gaps for report in pair}
    tests = load_tests(
        {counts.roster_id for each in near if not each.shard for counts in each.families.values()}
    )
    groups = {report: _Group(report, tests) for report in near}
    for _, earlier, later in sorted(gaps, key=lambda pair: pair[0]):
        ours, theirs = groups[earlier], groups[later]
        if ours.complements(theirs):
            ours.add(theirs)
            groups.update(dict.fromkeys(theirs.reports, ours))
    in_order = (report for alike in by_writer.values() for report in alike)
    return [
        groups[report].reports if report in near else [report]
        for report in in_order
        if report not in near or groups[report].reports[0] is report
    ]


def _moment(report: RunReport) -> tuple[bool, float, str]:
    return report.start is None, report.start or 0, report.path


def _shard_gap(earlier: RunReport, later: RunReport) -> float | None:
    """Return the seconds between two starts, or None if they are too far apart for one run.

    Reports that do not say that they are shards must have run at the same time.
    """
    if earlier.start is None or later.start is None:
        return LONGEST_SHARD_WAIT_S if later.shard else None
    gap, lasted = later.start - earlier.start, (earlier.duration_ms or 0) / 1000
    return gap if gap < lasted + (LONGEST_SHARD_WAIT_S if later.shard else 0) else None
