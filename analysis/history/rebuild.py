"""Rewrites the derived history of the families that have new parts."""

from collections.abc import Iterator, Mapping

from ...core.database import Database
from ...core.settings import Settings
from .absences import rebuild_test_names
from .grounding import write_groundings
from .loading import HistoryLoader
from .run_table import place_whole_echoes, rebuild_runs
from .swallowing import load_failed_checks
from .tracks import Conclusions, walk
from .vanished_specs import vanished_specs
from .writing import write_attempts, write_conclusions

HISTORY_TABLES = (
    "derived_parts",
    "derived_echoes",
    "derived_attempts",
    "derived_findings",
    "derived_edits",
    "derived_absences",
    "derived_locators",
    "derived_inventions",
)

_ATTEMPTS_IN_MEMORY = 25_000
_NEW_PARTS = """SELECT family FROM raw_parts
    ANTI JOIN derived_parts USING (part_id) ANTI JOIN derived_echoes USING (part_id)"""


def rebuild_history(database: Database, settings: Settings) -> None:
    if not database.rows(f"{_NEW_PARTS} LIMIT 1"):
        return
    rebuild_runs(database)
    loader = HistoryLoader(database, settings.aliases)
    for families in list(_stale_families(database, settings.aliases)):
        for table in HISTORY_TABLES:
            database.execute(f"DELETE FROM {table} WHERE family IN (SELECT unnest(?))", [families])
        histories = loader.attempts(set(families))
        load_failed_checks(database, histories.values())
        conclusions = Conclusions()
        for history in histories.values():
            walk(history, conclusions)
        write_attempts(database, [attempt for history in histories.values() for attempt in history])
        write_conclusions(database, conclusions)
        write_groundings(database, histories)
    place_whole_echoes(database)
    for table in ("derived_findings", "derived_absences"):
        database.execute(f"DELETE FROM {table} WHERE vanished_report_id IS NOT NULL")
    write_conclusions(database, vanished_specs(database, loader))
    rebuild_test_names(database, settings.test_aliases)


def _stale_families(database: Database, aliases: Mapping[str, str]) -> Iterator[list[str]]:
    """In groups small enough to hold in memory."""
    sizes: dict[str, int] = {}
    for name, parts in database.rows(
        f"SELECT family, count(*) FROM raw_parts WHERE family IN ({_NEW_PARTS}) GROUP BY ALL ORDER BY family"
    ):
        family = aliases.get(name, name)
        sizes[family] = sizes.get(family, 0) + parts
    group: list[str] = []
    held = 0
    for family, parts in sizes.items():
        group.append(family)
        held += parts
        if held >= _ATTEMPTS_IN_MEMORY:
            yield group
            group, held = [], 0
    if group:
        yield group
