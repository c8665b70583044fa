"""Tells the reports of one run (reporters, shards, a file per class) from those of several runs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from ...core.format_traits import traits_of
from ...core.one_run import (
    CLOCK_TOLERANCE_S,
    LONGEST_FILE_WAIT_S,
    LONGEST_SHARD_WAIT_S,
    Span,
    are_sibling_shards,
    span_of,
    tags_conflict,
)
from ...core.records import Outcome, Report
from ...sources.spec_paths import family_of_file


@dataclass(frozen=True, slots=True)
class _Summary:
    format: str
    shard: str | None
    family: str | None
    run: str | None
    commit: str | None
    span: Span | None
    failed: dict[tuple[str, str, str], bool]
    groups: frozenset[tuple[str | None, str | None, str]]


def is_one_run(reports: Iterable[Report]) -> bool:
    """Return whether all the reports are of one run. Stops reading at the first that is not."""
    summaries: dict[str, _Summary] = {}
    by_kind: dict[object, list[_Summary]] = defaultdict(list)
    by_suite: dict[str, list[_Summary]] = defaultdict(list)
    unread = iter(reports)
    opening = list(islice(unread, 2))
    if len(opening) < 2:
        return True
    for report in chain(opening, unread):
        if report.report_id not in summaries:
            summary = _summarise(report)
            kind, suites = _kind(summary), {suite for suite, _, _ in summary.failed}
            others = chain(
                *(theirs for other, theirs in by_kind.items() if kind is None or other != kind),
                {id(other): other for suite in suites for other in by_suite[suite]}.values(),
            )
            if not all(_may_share_a_run(summary, other) for other in others):
                return False
            summaries[report.report_id] = summary
            for alike in (by_kind[kind], *(by_suite[suite] for suite in suites)):
                alike.append(summary)
    is_sharded = any(summary.shard for summary in summaries.values())
    return _follow_within(summaries.values(), LONGEST_SHARD_WAIT_S if is_sharded else LONGEST_FILE_WAIT_S)


def _summarise(report: Report) -> _Summary:
    span = span_of(report.started_at.timestamp(), report.duration_ms) if report.started_at else None
    tests = [test for test in report.tests if not test.stand_in]
    failed = {
        (family_of_file(test.file) if test.file else test.suite or "", test.title, test.project): (
            test.outcome is Outcome.FAILED
        )
        for test in tests
    }
    groups = frozenset((test.file, test.suite, test.project) for test in tests)
    tags, commit = report.tags, (report.commit or "")[:7] or None
    return _Summary(report.format, report.shard, tags.family, tags.run, commit, span, failed, groups)


def _kind(summary: _Summary) -> object:
    """Return a key under which reports of different suites may always share a run, or None.

    It spares comparing each of a runner's thousands of files with every other.
    """
    if summary.shard or summary.family or not summary.failed or traits_of(summary.format).states_shard:
        return None
    return summary.format, summary.commit, summary.run


def _may_share_a_run(a: _Summary, b: _Summary) -> bool:
    if tags_conflict((a.commit, a.run or None), (b.commit, b.run or None)):
        return False
    shared = a.failed.keys() & b.failed.keys()
    if a.format != b.format:
        if any(a.failed[test] != b.failed[test] for test in shared):
            return False
        has_other_tests = a.failed and b.failed and not shared and a.groups.isdisjoint(b.groups)
        return bool(has_other_tests or a.shard or b.shard) or not (a.span and b.span) or _overlap(a, b)
    if a.shard and b.shard:
        return are_sibling_shards(a.shard, b.shard)
    if a.family and b.family:
        return a.family != b.family and (a.run is not None or _overlap(a, b))
    if traits_of(a.format).states_shard:
        return False
    return bool(a.failed and b.failed) and not shared and (a.groups.isdisjoint(b.groups) or _overlap(a, b))


def _overlap(a: _Summary, b: _Summary) -> bool:
    if not (a.span and b.span):
        return False
    return max(a.span[0], b.span[0]) <= min(a.span[1], b.span[1]) + CLOCK_TOLERANCE_S


def _follow_within(summaries: Iterable[_Summary], longest_wait_s: float) -> bool:
    spans = sorted(summary.span for summary in summaries if summary.span)
    busy_until = float("-inf")
    for earlier, later in pairwise(spans):
        busy_until = max(busy_until, earlier[1])
        if later[0] - busy_until > longest_wait_s:
            return False
    return True
