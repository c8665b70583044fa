"""Removes chosen attempts from a store, with every text that only they brought in."""

from dataclasses import dataclass
from datetime import datetime

from ..analysis.derive.refresh import is_current, outdate, refresh
from ..analysis.filters import Moment, instant
from ..analysis.reviews import SUBJECTS
from ..core.db.database import Database
from ..core.db.delete_rows import remove_commits, remove_parts, remove_reports, remove_unused
from ..core.db.heal_rows import remove_heals
from ..core.db.sql_files import read_sql
from ..core.errors import TruegreenError, UsageError
from ..core.ids import hash_int64
from ..core.settings import Settings
from .forget_agent_logs import forget_agent_logs
from .load.write_sheets import remove_sheet, remove_trials

_CHOSEN_PARTS = read_sql(__file__, "forget_parts")
_CHOSEN_HEALS = read_sql(__file__, "forget_heals")
_CHOSEN_TRIALS = """
    SELECT trial_id FROM trials
    WHERE ($run::VARCHAR IS NULL OR run = $run)
        AND ($family::VARCHAR IS NULL OR family = $family)
        AND ($before::TIMESTAMPTZ IS NULL OR started_at < $before)
"""
_RECOUNT = read_sql(__file__, "forget_recount")
_RESHARE = """
    UPDATE raw_parts SET share = if(kept.total > 0, share / kept.total, 1 / kept.parts)
    FROM (
        SELECT report_id, sum(share) AS total, count(*) AS parts
        FROM raw_parts WHERE report_id IN (SELECT unnest($1)) GROUP BY report_id
    ) AS kept
    WHERE raw_parts.report_id = kept.report_id
"""
_SOURCES = """
    SELECT report_id, list((raw_source_sets.path, source_id)), any_value(specs)
    FROM raw_reports
    JOIN raw_source_sets USING (source_set_id)
    JOIN (SELECT report_id, flatten(list(specs)) AS specs FROM raw_parts GROUP BY report_id) USING (report_id)
    WHERE report_id IN (SELECT unnest($1)) GROUP BY report_id
"""


@dataclass(frozen=True)
class ForgetResult:
    """What was removed or, in a dry run, would be."""

    attempts: int
    families: list[str]
    """The families that lost attempts."""
    reports: int
    """Reports removed whole."""
    trimmed_reports: int
    """Reports that stay for their other families."""
    messages: int
    sources: int
    page_snapshots: int
    reviews: int
    """Decisions about findings and failures that are gone."""
    heals: int
    trials: int
    commits: int = 0
    agent_logs: int = 0
    """Logs of coding agents removed whole."""
    is_shared: bool = False
    """The store has been synced, so its next push removes the same on every machine."""


@dataclass(frozen=True)
class Choice:
    """The attempts that match all that is given."""

    run: str | None
    family: str | None
    before: datetime | None

    @classmethod
    def of(cls, run: str | None, family: str | None, before: Moment | None) -> "Choice":
        if run is None and family is None and before is None:
            raise UsageError("say what to forget with --run, --family or --before, or --sheet or --commits")
        return cls(run, family, instant("before", before, days_later=0))


def forget(database: Database, choice: Choice, settings: Settings) -> ForgetResult:
    """Remove the chosen attempts, heals, trials and commits in the caller's transaction, and derive again."""
    if not is_current(database, settings):
        refresh(database, settings)
    family = choice.family and settings.aliases.get(choice.family, choice.family)
    chosen = database.rows(_CHOSEN_PARTS, vars(choice) | {"family": family})
    part_ids, report_ids = [row[0] for row in chosen], [row[1] for row in chosen]
    heals = database.rows(_CHOSEN_HEALS, vars(choice) | {"family": family, "reports": report_ids})
    trials = database.rows(_CHOSEN_TRIALS, vars(choice) | {"family": family})
    # A commit has no run and no family.
    commits = _remove_commits(database, choice.before) if choice.run is None and family is None else 0
    subjects = set(database.rows(SUBJECTS))
    agent_logs = forget_agent_logs(database, part_ids, vars(choice))
    if not (heals or trials or chosen or commits or agent_logs):
        asked = " ".join(
            f"--{name} {str(value)!r}" for name, value in vars(choice).items() if value is not None
        )
        raise TruegreenError(
            f'no attempt matches {asked}, so nothing was removed; `truegreen sql "from attempts"` lists them'
        )
    attempts = {attempt_id: family for _, _, attempt_id, family, _ in chosen if attempt_id}

    remove_heals(database, [heal_id for (heal_id,) in heals])
    remove_trials(database, [trial_id for (trial_id,) in trials])
    remove_parts(database, part_ids)
    trimmed = set(report_ids) & {
        each for (each,) in database.rows("SELECT DISTINCT report_id FROM raw_parts")
    }
    emptied = sorted(set(report_ids) - trimmed)
    remove_reports(database, emptied)
    lost_specs: dict[str, set[str]] = {report_id: set() for report_id in trimmed}
    remaining = {
        settings.aliases.get(name, name) for (name,) in database.rows("SELECT DISTINCT family FROM raw_parts")
    }
    with_gaps = set()
    for _, report_id, _, family, specs in chosen:
        if report_id in trimmed:
            lost_specs[report_id].update(specs)
            if family in remaining:
                with_gaps.add(report_id)
    trim_reports(database, lost_specs, with_gaps)
    unused = remove_unused(database)
    rebuild_derived(database, settings)
    return ForgetResult(
        attempts=len(attempts),
        families=sorted(set(attempts.values())),
        reports=len(emptied),
        heals=len(heals),
        trials=len(trials),
        commits=commits,
        agent_logs=agent_logs,
        trimmed_reports=len(trimmed),
        messages=unused["raw_messages"],
        sources=unused["raw_sources"],
        page_snapshots=unused["raw_page_snapshots"],
        reviews=_remove_reviews(database, subjects - set(database.rows(SUBJECTS))),
    )


def forget_sheet(database: Database, name: str, settings: Settings) -> ForgetResult:
    """Removes a score sheet's trials, and leaves the attempts that they link to."""
    subjects = set(database.rows(SUBJECTS))
    trials = remove_sheet(database, name)
    unused = remove_unused(database)
    rebuild_derived(database, settings)
    return ForgetResult(
        attempts=0,
        families=[],
        reports=0,
        heals=0,
        trials=trials,
        trimmed_reports=0,
        messages=0,
        sources=unused["raw_sources"],
        page_snapshots=0,
        reviews=_remove_reviews(database, subjects - set(database.rows(SUBJECTS))),
    )


def forget_commits(database: Database, before: Moment | None) -> ForgetResult:
    """Remove the scanned commits, or those from before a time, and nothing else."""
    if not (commits := _remove_commits(database, instant("before", before, days_later=0))):
        raise TruegreenError(
            'no commit matches, so nothing was removed; `truegreen sql "from commits"` lists them'
        )
    return ForgetResult(0, [], 0, 0, 0, 0, 0, 0, 0, 0, commits=commits)


def _remove_commits(database: Database, before: datetime | None) -> int:
    query = "SELECT change_id FROM raw_commits WHERE $1::TIMESTAMPTZ IS NULL OR committed_at < $1"
    chosen = [change_id for (change_id,) in database.rows(query, [before])]
    remove_commits(database, chosen)
    return len(chosen)


def trim_reports(database: Database, lost_specs: dict[str, set[str]], with_gaps: set[str]) -> None:
    """Recount the reports that lost some families, and drop those families' specs from their sources."""
    if not lost_specs:
        return
    database.execute(_RECOUNT, [list(lost_specs)])
    database.execute(_RESHARE, [list(lost_specs)])
    # A family that lives on elsewhere must not seem to have vanished from these runs.
    database.execute(
        "UPDATE raw_reports SET selects_files = true WHERE report_id IN (SELECT unnest(?::VARCHAR[]))",
        [list(with_gaps)],
    )
    sets: dict[int, list[tuple[str, int]]] = {}
    set_of: dict[str, int | None] = {}
    for report_id, files, kept_specs in database.rows(_SOURCES, [list(lost_specs)]):
        lost = lost_specs[report_id].difference(kept_specs)
        set_of[report_id] = None
        if kept := sorted(file for file in files if file[0] not in lost):
            set_of[report_id] = source_set_id = hash_int64(*kept)
            sets[source_set_id] = kept
    rows = [(source_set_id, *file) for source_set_id, files in sets.items() for file in files]
    database.insert("raw_source_sets", rows, unless_known="source_set_id")
    database.execute(
        """UPDATE raw_reports
        SET source_set_id = new.id, source_origin = if(new.id IS NULL, NULL, source_origin)
        FROM (SELECT unnest(?::VARCHAR[]) AS report_id, unnest(?::BIGINT[]) AS id) AS new
        WHERE raw_reports.report_id = new.report_id""",
        [list(set_of), list(set_of.values())],
    )


def rebuild_derived(database: Database, settings: Settings) -> None:
    """Empty every derived table, and fill it again.

    Derived rows quote messages and sources, and a refresh leaves some alone if no report is left.
    """
    for (table,) in database.rows(
        """SELECT table_name FROM duckdb_tables()
        WHERE database_name = current_database() AND starts_with(table_name, 'derived_')"""
    ):
        database.execute(f"DELETE FROM {table}")
    outdate(database)
    refresh(database, settings)


def _remove_reviews(database: Database, gone: set[tuple[str, str]]) -> int:
    [(removed,)] = database.rows(
        "DELETE FROM raw_reviews WHERE subject_id IN (SELECT unnest(?::VARCHAR[]))",
        [[subject_id for _, subject_id in gone]],
    )
    return int(removed)
