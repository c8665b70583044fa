"""Makes jobs of the families' walks, with their comparisons of sources, which a worker can do too."""

import pickle
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from types import NoneType
from typing import NamedTuple

from ....core.workers import Workers
from .model import Attempt, Origin
from .source_rows import CopiedSources, StoredSources
from .stored_comparisons import StoredComparisons
from .stored_sources import SourceLibrary, SourceSet
from .walk import Conclusions, walk
from .writing import Rows, attempt_rows, conclusion_rows

# Without edits to compare, sending an attempt to a local worker costs about as much as walking it.
_EDITS_FOR_A_WORKER = 200
_ATTEMPTS_IN_A_JOB = 200
_JOBS_AHEAD_FOR_EACH = 16
_MOST_BYTES_SENT = 256_000_000


class FamilyWalk(NamedTuple):
    """All that the walk of one family needs of the store, except the sources."""

    family: str
    attempts: list[Attempt]
    checkpoints: Collection[str]
    origins: Mapping[str | None, Origin]
    comparisons: Mapping[int, str]


class _Job(list[FamilyWalk]):
    def __reduce__(self) -> tuple[object, ...]:
        """Leave out the attempts' source sets, which read from the store."""
        pickler = pickle.Pickler(pickled := BytesIO())
        pickler.dispatch_table = {SourceSet: lambda _: (NoneType, ())}
        pickler.dump(list(self))
        return pickle.loads, (pickled.getvalue(),)


@dataclass
class _WalkOnCopy:
    """Does a job in a worker, which is sent the sources once for all its jobs."""

    sources: CopiedSources

    def __call__(self, job: Sequence[FamilyWalk]) -> Rows:
        attempts = [attempt for each in job for attempt in each.attempts]
        self._library.load(attempt.report.source_set_id for attempt in attempts)
        for attempt in attempts:
            attempt.source_set = self._library.source_set(attempt.report.source_set_id)
        return _walk(job)

    @cached_property
    def _library(self) -> SourceLibrary:
        return SourceLibrary(self.sources)


def walk_families(walks: Sequence[FamilyWalk], sources: StoredSources, workers: Workers) -> Iterator[Rows]:
    """Return the rows that the walks give. The attempts themselves may or may not be filled in."""
    jobs = list(_jobs(walks))
    named = {attempt.report.source_set_id for each in walks for attempt in each.attempts}
    set_ids = {each for each in named if each is not None}
    edits = sources.edits(set_ids) if len(jobs) > 1 and len(set_ids) > 1 else 0
    uncompared = max(0, edits - sum(len(each.comparisons) for each in walks))
    count = workers.count(min(uncompared // _EDITS_FOR_A_WORKER, len(jobs) - 1)) if jobs else 0
    if not count or (copy := sources.copy(set_ids, _MOST_BYTES_SENT)) is None:
        return map(_walk, jobs)
    return workers.map(_walk, jobs, count, ahead_for_each=_JOBS_AHEAD_FOR_EACH, on_workers=_WalkOnCopy(copy))


def _jobs(walks: Sequence[FamilyWalk]) -> Iterator[Sequence[FamilyWalk]]:
    job, attempts = _Job(), 0
    for each in walks:
        job.append(each)
        attempts += len(each.attempts)
        if attempts >= _ATTEMPTS_IN_A_JOB:
            yield job
            job, attempts = _Job(), 0
    if job:
        yield job


def _walk(job: Sequence[FamilyWalk]) -> Rows:
    conclusions, walked = Conclusions(), []
    for family, attempts, checkpoints, origins, comparisons in job:
        walked += walk(attempts, checkpoints, origins, conclusions, StoredComparisons(family, comparisons))
    return attempt_rows(walked) | conclusion_rows(conclusions)
