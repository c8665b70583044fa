"""Finds the stored reports of one run: its shards, and its other reporters' output."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ....core.format_traits import traits_of
from ....core.one_run import CLOCK_TOLERANCE_S, Span, shard_count, span_of, tags_conflict
from .shards import LoadTests, RunReport, join_shards

# Shorter durations match by chance too often to show that two reports are of one run.
_DISTINCTIVE_MS = 100


@dataclass(frozen=True, eq=False)
class ReporterOutput:
    """What one reporter wrote about a run: a report, or shards in time order."""

    reports: tuple[RunReport, ...]

    @property
    def lead(self) -> RunReport:
        return self.reports[0]

    @cached_property
    def span(self) -> Span | None:
        spans = [span_of(each.start, each.duration_ms) for each in self.reports if each.start is not None]
        return (min(start for start, _ in spans), max(end for _, end in spans)) if spans else None

    @cached_property
    def results(self) -> dict[str, tuple[int, int]]:
        """Each family's tests, and how many failed."""
        totals: dict[str, tuple[int, int]] = {}
        for family, counts in (item for report in self.reports for item in report.families.items()):
            tests, failed = totals.get(family, (0, 0))
            totals[family] = tests + counts.tests, failed + counts.failed
        return totals

    @cached_property
    def totals(self) -> tuple[int, ...]:
        return tuple(map(sum, zip(*self.results.values(), strict=True)))

    @cached_property
    def test_ms(self) -> float:
        return sum(counts.test_ms for report in self.reports for counts in report.families.values())

    @property
    def has_every_shard(self) -> bool:
        return shard_count(self.lead.shard) == str(len(self.reports))

    @property
    def sort_key(self) -> tuple[object, ...]:
        """A key that sorts the most detailed output first.

        Sources count most, as no verdict is verified without them.
        """
        lead = self.lead
        detail = traits_of(lead.format).detail_rank
        return not lead.is_recorded, lead.source_set_id is None, detail, lead.report_id


def find_runs(reports: Sequence[RunReport], load_tests: LoadTests) -> list[list[ReporterOutput]]:
    """Return each run's outputs, the most detailed first."""
    outputs = [ReporterOutput(tuple(shards)) for shards in join_shards(reports, load_tests)]
    runs = {output: [output] for output in outputs}
    for *_, one, other in sorted(_matching_pairs(outputs), key=lambda pair: pair[:-2]):
        ours, theirs = runs[one], runs[other]
        if ours is not theirs and not any(_are_reruns(a, b) for a in ours for b in theirs):
            ours += theirs
            runs.update(dict.fromkeys(theirs, ours))
    distinct = {id(run): run for run in runs.values()}
    return [sorted(run, key=lambda output: output.sort_key) for run in distinct.values()]


def _matching_pairs(
    outputs: list[ReporterOutput],
) -> Iterator[tuple[float, float, str, str, ReporterOutput, ReporterOutput]]:
    """Yield the pairs that may be of the same run, each after how far apart they are."""
    for one, other in _concurrent_pairs(outputs):
        if _agree(one, other):
            apart = abs(one.span[0] - other.span[0]) if one.span and other.span else 0
            apart += abs((one.lead.duration_ms or 0) - (other.lead.duration_ms or 0)) / 1000
            first, second = sorted((one.lead.report_id, other.lead.report_id))
            yield round(abs(one.test_ms - other.test_ms), -1), apart, first, second, one, other


def _concurrent_pairs(outputs: list[ReporterOutput]) -> Iterator[tuple[ReporterOutput, ReporterOutput]]:
    """Yield the pairs by two writers whose times overlap or, where one has no time, whose durations match."""
    running: dict[object, list[tuple[float, ReporterOutput]]] = defaultdict(list)
    timed = [(output.span, output) for output in outputs if output.span]
    for (start, end), output in sorted(timed, key=lambda each: each[0]):
        for writer, theirs in running.items():
            if writer != output.lead.writer:
                theirs[:] = [(until, other) for until, other in theirs if until >= start]
                yield from ((other, output) for _, other in theirs)
        # A time in whole seconds was probably cut.
        running[output.lead.writer].append((end + (0.05 if start % 1 else CLOCK_TOLERANCE_S), output))
    by_totals: dict[tuple[int, ...], dict[object, list[ReporterOutput]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for output in outputs:
        by_totals[output.totals][output.lead.writer].append(output)
    for output in (each for each in outputs if not each.span):
        others = (alike for writer, alike in by_totals[output.totals].items() if writer != output.lead.writer)
        for other in (each for alike in others for each in alike):
            is_beside = posixpath.dirname(output.lead.path) == posixpath.dirname(other.lead.path)
            if _took_as_long(output, other, 0 if is_beside else _DISTINCTIVE_MS):
                yield output, other


def _agree(one: ReporterOutput, other: ReporterOutput) -> bool:
    if tags_conflict(one.lead.tags, other.lead.tags):
        return False
    if shared := one.results.keys() & other.results.keys():
        return all(one.results[family] == other.results[family] for family in shared)
    # The reporters name the families differently, or a run that found no test left one of them no name.
    return one.totals == other.totals and _took_as_long(one, other, _DISTINCTIVE_MS)


def _took_as_long(one: ReporterOutput, other: ReporterOutput, at_least_ms: float) -> bool:
    """Return whether the durations match to a millisecond for each test, which is how reporters round."""
    tests = one.totals[0]
    a, b = (one.test_ms, other.test_ms) if tests else (one.lead.duration_ms, other.lead.duration_ms)
    if a is None or b is None:
        return not at_least_ms
    return min(a, b) >= (at_least_ms if tests else min(at_least_ms, 1)) and abs(a - b) <= max(tests, 1)


def _are_reruns(one: ReporterOutput, other: ReporterOutput) -> bool:
    """Return whether one reporter wrote both about the same family, which it does only once in a run."""
    return one.lead.writer == other.lead.writer and not one.results.keys().isdisjoint(other.results)


def duplicates_in(run: Sequence[ReporterOutput]) -> Iterable[ReporterOutput]:
    """Return the outputs that only repeat the most detailed one, under other family names."""
    best = run[0]
    return [
        output
        for output in run[1:]
        if output.totals == best.totals
        and output.lead.writer != best.lead.writer
        and output.results.keys().isdisjoint(best.results)
    ]
