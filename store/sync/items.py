"""Items: the reports, logs, heals, sheets, commits and decisions that each travel as a whole."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ...analysis.filters import Filters, instant
from ...core.db.database import Database
from ...core.db.delete_rows import AGENT_LOG_TABLES, COMMIT_TABLES
from ...core.db.sql_files import read_sql
from ...core.trial_records import name_key
from ..exchange.export_rows import relations_where
from ..exchange.tables import PART_TABLES, REPORT_TABLES, TRIAL_TABLES

SHEET = "score sheet"
_UNFILTERED = ("review decision", "heal recipe")
_ITEMS = read_sql(__file__, "items")


class Item(NamedTuple):
    kind: str
    key: str
    version: str
    """Digest of its state, which changes when a report gains sources or tags."""
    moment: int | None
    """Microseconds since 1970."""
    families: list[str]
    run: str | None
    branch: str | None
    agent: str | None
    model: str | None
    executions: int


def _chosen(kind: str) -> str:
    return f"(SELECT key FROM chosen_items WHERE kind = '{kind}')"


_OF_LOGS = f"""SELECT report_id FROM raw_parts JOIN raw_log_parts USING (part_id)
    WHERE agent_log_id IN {_chosen("agent log")}"""
_CONDITIONS = {
    **dict.fromkeys(REPORT_TABLES, f"report_id IN ({_chosen('report')} UNION {_OF_LOGS})"),
    **dict.fromkeys(PART_TABLES, "part_id IN (SELECT part_id FROM chosen_raw_parts)"),
    **dict.fromkeys(AGENT_LOG_TABLES, f"agent_log_id IN {_chosen('agent log')}"),
    **dict.fromkeys(COMMIT_TABLES, f"change_id IN {_chosen('commit')}"),
    **dict.fromkeys(TRIAL_TABLES, f"sheet_id IN {_chosen(SHEET)}"),
    "raw_heals": f"heal_id IN {_chosen('heal')} OR report_id IN (SELECT report_id FROM chosen_raw_reports)",
    "raw_heal_votes": "heal_id IN (SELECT heal_id FROM chosen_raw_heals)",
    "raw_heal_recipes": f"md5(scenario_id) IN {_chosen('heal recipe')}",
    "raw_reviews": f"review_id IN {_chosen('review decision')}",
}


def list_items(database: Database) -> list[Item]:
    """The items in the raw tables, oldest first."""
    database.execute(_ITEMS)
    return [Item(*row) for row in database.rows("FROM items ORDER BY moment, key, run, agent, model")]


def choose_items(database: Database, items: Iterable[Item]) -> dict[str, str]:
    """For each raw table, the relation that holds these items' rows and the texts that they use."""
    database.execute("CREATE OR REPLACE TEMP TABLE chosen_items (kind VARCHAR, key VARCHAR)")
    database.insert("chosen_items", [item[:2] for item in items])
    return relations_where(database, _CONDITIONS)


def count_kinds(items: Iterable[Item]) -> dict[str, int]:
    kinds = [kind for kind, _ in {item[:2] for item in items}]
    return {kind: kinds.count(kind) for kind in sorted(set(kinds))}


def matcher(filters: Filters, aliases: Mapping[str, str]) -> Callable[[Item], bool]:
    """Return the test of whether an item passes the filters."""
    since, until = (
        round(moment.timestamp() * 1e6) if moment else None
        for moment in (
            instant("since", filters.get("since"), days_later=0),
            instant("until", filters.get("until"), days_later=1),
        )
    )
    family = filters.get("family")
    tags = {name: str(tag) for name in ("run", "branch", "agent", "model") if (tag := filters.get(name))}

    def is_in_period(moment: int | None) -> bool:
        if moment is None:
            return since is None and until is None
        return (since is None or moment >= since) and (until is None or moment < until)

    def matches(item: Item) -> bool:
        if item.kind in _UNFILTERED:
            return True
        families = [aliases.get(name, name) for name in item.families]
        # A heal that names no family gets one from the attempts around it.
        is_unplaced = item.kind == "heal" and not families
        if family and aliases.get(family, family) not in families and not is_unplaced:
            return False
        if item.kind == SHEET:  # What a trial does not state comes from the attempts that it links to.
            stated = {name: value for name in tags if (value := getattr(item, name))}
            return all(name_key(value) == name_key(tags[name]) for name, value in stated.items())
        return is_in_period(item.moment) and all(getattr(item, name) == tag for name, tag in tags.items())

    return matches
