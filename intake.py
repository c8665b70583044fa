"""Takes report files through the readers into a store's raw tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from .core.database import Database
from .core.records import Tags
from .core.rows import Batch
from .ingest.families import split_by_family
from .ingest.files import Candidate, read_file

Progress = Callable[[int, int], None]
"""Called with the bytes read so far and the bytes in all."""

_ROWS_IN_MEMORY = 100_000


@dataclass
class IngestResult:
    read: int = 0
    """Reports that are new to the store."""
    known: int = 0
    """Reports that the store already had."""
    passed_over: int = 0
    """Files in the folders that are no reports."""
    refused: list[str] = field(default_factory=list)
    """One message for each bad report, naming the file and the cause."""
    without_sources: int = 0
    """New reports that ran tests whose sources were not captured."""


def take_in(
    database: Database, candidates: Sequence[Candidate], tags: Tags, progress: Progress | None
) -> IngestResult:
    """Store every new report, inside the caller's transaction."""
    result = IngestResult()
    known = {report_id for (report_id,) in database.rows("SELECT report_id FROM raw_reports")}
    overrides = tags.model_dump(exclude_none=True)
    batch = Batch()
    done, total = 0, sum(candidate.size for candidate in candidates)
    for candidate in candidates:
        content = read_file(candidate)
        result.refused += content.refusals
        result.passed_over += content.passed_over
        for report in content.reports:
            if report.report_id in known:
                result.known += 1
                continue
            known.add(report.report_id)
            report.tags = report.tags.model_copy(update=overrides)
            batch.add(report, split_by_family(report))
            result.read += 1
            result.without_sources += bool(report.tests and not report.sources)
        if len(batch.executions) + len(batch.parts) >= _ROWS_IN_MEMORY:
            batch.write(database)
            batch = Batch()
        done += candidate.size
        if progress:
            progress(done, total)
    batch.write(database)
    return result
