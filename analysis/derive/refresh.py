"""Keeps the derived tables and the views in step with the raw tables, the settings and this release."""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from ...core.code_hash import code_hash
from ...core.db.database import Database
from ...core.ids import hash_hex
from ...core.settings import Settings

if TYPE_CHECKING:
    from ...core.workers import Workers


def is_current(database: Database, settings: Settings) -> bool:
    return database.fact("derived_by") == _derivation_hash(settings)


def outdate(database: Database) -> None:
    """Have the next refresh derive everything anew."""
    database.set_fact("derived_by", "")


def refresh(database: Database, settings: Settings, workers: "Workers | None" = None) -> None:
    """Derive what is missing or, if the logic has changed, everything. Runs in the caller's transaction."""
    # Commands that only read a current store need neither the rules nor the parsers.
    from ...core.workers import Workers
    from ..phases.rebuild import rebuild_phases
    from .agent_logs import rebuild_agent_logs
    from .heal_names import compare_names
    from .history.false_heals import rebuild_false_heals
    from .history.rebuild import rebuild_history
    from .labels import label_messages
    from .trials import rebuild_trials

    discard_outdated(database, settings)
    with nullcontext(workers) if workers else Workers(settings.max_workers) as workers:
        label_messages(database, settings, workers)
        compare_names(database)
        rebuild_history(database, settings, workers)
    rebuild_agent_logs(database, settings.aliases)
    rebuild_false_heals(database, settings.aliases)
    rebuild_phases(database)
    rebuild_trials(database, settings)


def discard_outdated(database: Database, settings: Settings) -> None:
    """Empties the derived tables if other logic filled them. A refresh must follow before the commit."""
    from .agent_logs import LOG_TABLES
    from .heal_names import NAMES_TABLE
    from .history.rebuild import HISTORY_TABLES
    from .history.stored_comparisons import COMPARISONS_TABLE
    from .labels import LABEL_TABLES
    from .trials import TRIAL_TABLES

    if not is_current(database, settings):
        for table in (
            *LABEL_TABLES,
            *HISTORY_TABLES,
            *TRIAL_TABLES,
            *LOG_TABLES,
            NAMES_TABLE,
            COMPARISONS_TABLE,
        ):
            database.execute(f"DELETE FROM {table}")
        database.set_fact("derived_by", _derivation_hash(settings))


def _derivation_hash(settings: Settings) -> str:
    deriving = {"aliases", "test_aliases", "rules", "precedence"}
    code = code_hash("core", "sources", "ingest", "signatures", "analysis")
    return hash_hex(code, settings.model_dump_json(include=deriving))
