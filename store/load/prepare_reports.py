"""Does all the work on a file that needs no store: reading, masking, labelling and making its rows."""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from ...analysis.derive.label_rows import Labelled, Labeller
from ...core.db.report_rows import Batch
from ...core.errors import TruegreenError
from ...core.ids import hash_hex
from ...core.limits import MAX_FOLDER_FILES
from ...core.records import Report, Tags
from ...core.settings import Settings
from ...core.workers import Workers
from ...ingest.families import split_by_family
from ...ingest.files.find import Candidate, FileResult, read_file
from ...ingest.formats.plugins import installed_plugins, plugins
from ...ingest.parse.timestamps import assuming_zone
from ...ingest.secrets.mask import Masker
from ..shared_files import OnSharedFiles, Place

# Work is weighed in bytes of a report. A worker takes as long to start as some 10 MB take to read.
_WEIGHT_OF_OPENING = 5_000
_WEIGHT_OF_A_JOB = 1_500_000
_WEIGHT_FOR_A_WORKER = 15_000_000
_JOBS_AHEAD_FOR_EACH = 16
_LABELLED_IN_MEMORY = 500_000


@dataclass(slots=True)
class ReportRows:
    """A report as rows, with the counts and remarks to give if it proves to be new."""

    report_id: str
    rows: Batch
    remarks: list[str]
    heals: int
    lacks_sources: bool
    labels: dict[int, Labelled]


@dataclass(slots=True)
class PreparedFile:
    content: FileResult
    """Without its reports."""
    reports: list[ReportRows | Report | str]
    """An id alone for one that is stored already. A whole Report where its rows depend on the store."""
    has_sources: dict[str, bool]
    """By the id of each report."""


@dataclass
class Preparer:
    """Turns files into rows.

    Pickled for workers before its first use, so the fields are all that they know of the store.
    """

    settings: Settings
    tags: Tags
    zone: tzinfo
    known: Set[str]
    without_sources: Set[str]
    """The known reports that have no sources."""
    with_repo: bool
    untimed_ids: Mapping[str, str] = field(default_factory=dict)
    """By content, the stored reports without a time that are of this run or, if none is given, of any."""
    stored_names: Mapping[str, str] = field(default_factory=dict)
    """The family that a spec of a monorepo keeps, by its path."""
    corrections: Mapping[str, list[str]] | None = None
    """With these, new messages are labelled here, rather than later from the store."""
    _labelled: set[int] = field(default_factory=set)

    def __call__(self, candidates: Sequence[Candidate]) -> list[PreparedFile]:
        with assuming_zone(self.zone):
            return [self._file(candidate) for candidate in candidates]

    @cached_property
    def masker(self) -> Masker:
        return Masker(self.settings.secrets.patterns)

    def new(self, report: Report) -> ReportRows:
        report.tags = report.tags.model_copy(update=self.tags.model_dump(exclude_none=True))
        rows = self.rows(report)
        remarks = [f"{report.path}: {remark}." for remark in report.remarks]
        lacks_sources = bool(report.tests and not report.sources)
        return ReportRows(
            report.report_id, rows, remarks, len(report.heals), lacks_sources, self._labels(rows)
        )

    def rows(self, report: Report) -> Batch:
        self.masker.mask(report)
        rows = Batch()
        rows.add(report, split_by_family(report, self.stored_names))
        return rows

    def _file(self, candidate: Candidate) -> PreparedFile:
        content = read_file(candidate, self.settings.mappings)
        reports, content.reports = content.reports, []
        for position, report in enumerate(reports):
            report.file_position = position
            self._identify(report)
        has_sources = dict.fromkeys((report.report_id for report in reports), False)
        has_sources |= {report.report_id: True for report in reports if report.sources}
        return PreparedFile(content, list(map(self._report, reports)), has_sources)

    @cached_property
    def run(self) -> str | None:
        """The run that the user gave, as it is stored."""
        return self.masker.tags(self.tags).run

    def _identify(self, report: Report) -> None:
        """Make the run part of the id of a report without a time, since two runs can write the same bytes."""
        content_id = report.report_id
        if report.started_at is None and not report.pieces:
            new_id = hash_hex(content_id, self.run) if self.run else content_id
            report.report_id = self.untimed_ids.get(content_id, new_id)
        report.content_id = None if report.report_id == content_id else content_id

    def _report(self, report: Report) -> ReportRows | Report | str:
        if self.with_repo or report.pieces or (report.sources and report.report_id in self.without_sources):
            return report
        return report.report_id if report.report_id in self.known else self.new(report)

    @cached_property
    def _labeller(self) -> Labeller | None:
        return None if self.corrections is None else Labeller(self.settings, self.corrections)

    def _labels(self, rows: Batch) -> dict[int, Labelled]:
        if not self._labeller:
            return {}
        if len(self._labelled) > _LABELLED_IN_MEMORY:
            self._labelled.clear()
        fresh = [message_id for message_id in rows.messages if message_id not in self._labelled]
        self._labelled.update(fresh)
        return {each: self._labeller.label(each, rows.messages[each]) for each in fresh}


class WorkPlan:
    """Splits the files into jobs, and decides how many workers read them.

    Neighbouring files are one job, since they share a folder's listing and sources.
    """

    def __init__(self, candidates: Sequence[Candidate], workers: Workers, *, with_repo: bool) -> None:
        self._workers = workers
        self._jobs: list[list[Candidate]] = []
        weights = [candidate.size + _WEIGHT_OF_OPENING for candidate in candidates]
        total = left = sum(weights)
        room = 0
        for candidate, weight in zip(candidates, weights, strict=True):
            if room <= 0:
                self._jobs.append([])
                room = min(_WEIGHT_OF_A_JOB, left // 16)  # small towards the end, so that all finish together
            self._jobs[-1].append(candidate)
            room, left = room - weight, left - weight
        beside_the_largest = total - max(weights, default=0)
        self.workers = workers.count(beside_the_largest // _WEIGHT_FOR_A_WORKER)
        self.remarks: list[str] = []
        # A repository and other packages' readers each keep notes, which must be in one process.
        if self.workers and (with_repo or installed_plugins()):
            self.workers = 0
            if workers.is_cluster:
                cause = "--repo is given" if with_repo else "a reader plugin is installed"
                self.remarks.append(f"The files were read on this machine alone, since {cause}.")

    def run(self, preparer: Preparer, store: Path) -> Iterator[PreparedFile]:
        """Return one result for each candidate, in their order."""
        on_cluster = None
        if self.workers and self._workers.is_cluster:
            on_cluster = OnSharedFiles(partial(_without_plugins, preparer), self._jobs, _places, store)
        results = self._workers.map(
            preparer, self._jobs, self.workers, ahead_for_each=_JOBS_AHEAD_FOR_EACH, on_workers=on_cluster
        )
        return chain.from_iterable(results)


def _without_plugins(preparer: Preparer, candidates: Sequence[Candidate]) -> list[PreparedFile]:
    if plugins():
        raise TruegreenError("a worker has a reader plugin that this machine lacks")
    return preparer(candidates)


def _places(candidates: Sequence[Candidate]) -> Iterator[Place]:
    """Yield all that reading the files may open, such as the sources and other reports around them."""
    for candidate in candidates:
        if candidate.piped is None:
            yield Place(candidate.root) if candidate.root else Place(candidate.path.parent, MAX_FOLDER_FILES)
            if candidate.named or not candidate.root:
                yield Place(candidate.path)
