"""The exports and stores among the paths of one ingest, from finding them to merging them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from ...analysis.derive.refresh import outdate
from ...core.db.database import Database
from ...core.db.file import quoted
from ...core.db.locking import LockTimeout
from ...core.errors import ReportError, StoreError
from ...core.settings import Settings
from ...core.text import clean
from ...core.wording import counted, listed
from ...ingest.files.find import Candidate
from ..load import IngestResult
from .find_inputs import MergeInput, find_merge_inputs
from .mask_rows import mask_rows
from .merge import Merged, merge
from .scratch import remove_abandoned_folders, scratch_folder
from .staging import ForeignDatabaseError, staged
from .tables import EXPORTED_TABLES


@dataclass
class MergeInputs:
    report_files: list[Candidate]
    """All the rest, for the report readers."""
    refusals: list[str]
    passed_over: int = 0
    staged_folders: list[tuple[Path, Path]] = field(default_factory=list)
    """Each export or store, with the folder of its checked and masked rows."""

    def merge_into(self, database: Database, result: IngestResult) -> None:
        """Merge each staged input in the caller's transaction, and count it in `result`."""
        result.refused += map(clean, self.refusals)
        result.passed_over += self.passed_over
        for merge_input, folder in self.staged_folders:
            _add_to_result(result, clean(str(merge_input)), merge_saved(database, folder))


@contextmanager
def stage_merge_inputs(
    candidates: Sequence[Candidate], target: Path, options: Sequence[str], settings: Settings
) -> Iterator[MergeInputs]:
    """Stage the exports and stores before the target is locked, so two stores can ingest each other.

    `options` are those given that only report files can obey.
    """
    remove_abandoned_folders()
    with ExitStack() as kept:
        with ExitStack() as archives:
            found = find_merge_inputs(candidates, target, archives)
            inputs = MergeInputs(found.others, found.refusals)
            for merge_input in found.inputs:
                folder = kept.enter_context(scratch_folder())
                try:
                    _prepare(merge_input, folder, options, settings)
                    inputs.staged_folders.append((merge_input.path, folder))
                except (ReportError, StoreError, OSError) as error:
                    if isinstance(error, ForeignDatabaseError) and not merge_input.named:
                        inputs.passed_over += 1
                    else:
                        inputs.refusals.append(f"{merge_input.path}: {error}")
        yield inputs


def _prepare(merge_input: MergeInput, folder: Path, options: Sequence[str], settings: Settings) -> None:
    with (
        TemporaryDirectory(dir=folder) as scratch,
        staged(merge_input, Path(scratch), LockTimeout(settings.lock_timeout)) as stage,
    ):
        if options:
            flags = listed([f"--{name}" for name in options])
            kind = "a store" if merge_input.is_store else "an export"
            raise ReportError(f"{kind} keeps its own tags and sources; ingest it without {flags}")
        mask_rows(stage, settings)
        save_rows(stage, folder)


def save_rows(stage: Database, folder: Path, relations: Mapping[str, str] | None = None) -> None:
    """Write the staged tables, or the relations that stand for them, for `merge_saved`."""
    for table in EXPORTED_TABLES:
        rows = relations[table] if relations else table
        stage.execute(f"COPY {rows} TO {quoted(str(folder / table))} (FORMAT parquet)")


def merge_saved(database: Database, folder: Path) -> Merged:
    """Merge the rows that `save_rows` wrote, in the caller's transaction."""
    for table in EXPORTED_TABLES:
        rows = f"read_parquet({quoted(str(folder / table))}, hive_partitioning = false)"
        database.execute(f"CREATE TEMP VIEW incoming_{table} AS FROM {rows}")
    merged = merge(database)
    database.execute("".join(f"DROP VIEW incoming_{table};" for table in EXPORTED_TABLES))
    if merged.needs_full_refresh:
        outdate(database)
    return merged


def _add_to_result(result: IngestResult, merge_input: str, merged: Merged) -> None:
    result.merged += 1
    result.read += merged.reports
    result.known += merged.known_reports
    result.gained_sources += merged.gained_sources
    result.heals += merged.heals
    result.known_heals += merged.known_heals
    result.trials += merged.trials
    result.known_trials += merged.known_trials
    result.agent_logs += merged.agent_logs
    result.known_agent_logs += merged.known_agent_logs
    result.reviews += merged.reviews
    new = {
        "report": merged.reports,
        "agent log": merged.agent_logs,
        "heal": merged.heals,
        "trial": merged.trials,
        "commit": merged.commits,
        "review decision": merged.reviews,
    }
    counts = [counted(count, f"new {noun}") for noun, count in new.items() if count]
    result.remarks.append(f"Merged {merge_input}: {listed(counts) or 'nothing new'}.")
    if merged.disputed_reports:
        result.remarks.append(
            f"{merge_input}: its tags differ from the store's on {merged.disputed_reports:,} of the reports; "
            "one value was kept of each."
        )
