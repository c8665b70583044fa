"""The rows of an export: which there are under the filters, and the month of each."""

from collections.abc import Mapping

from ...core.db.database import Database
from ...core.db.delete_rows import AGENT_LOG_TABLES, COMMIT_TABLES, SHARED_TABLES, references
from .tables import EXPORTED_TABLES, PART_TABLES, REPORT_TABLES, exported_columns

VIEWS = {
    # Each view with the column that gives its month.
    "agent_log_runs": "started_at",
    "agent_logs": "started_at",
    "attempts": "started_at",
    "commit_findings": "committed_at",
    "commits": "committed_at",
    "episodes": "started_at",
    "executions": "started_at",
    "failures": "started_at",
    "findings": "started_at",
    "heals": "healed_at",
    "repairs": "started_at",
    "reports": "started_at",
    "reviews": "reviewed_at",
    "swallowed_assertions": "started_at",
    "trials": "started_at",
    "vanished_tests": "started_at",
    "attempt_signatures": None,
    "clusters": None,
    "families": None,
    "heal_votes": None,
    "locator_failures": None,
    "messages": None,
    "overview": None,
    "phases": None,
    "signature_counts": None,
    "signature_pairs": None,
    "tests": None,
    "trial_findings": None,
    "waste": None,
}

_REPORT_TIMES = "(SELECT report_id, started_at AS _time FROM raw_reports) USING (report_id)"
_PART_TIMES = f"(SELECT part_id, _time FROM raw_parts JOIN {_REPORT_TIMES}) USING (part_id)"
_TIMES = {
    **VIEWS,
    **dict.fromkeys((*REPORT_TABLES, *PART_TABLES), "_time"),
    "raw_commits": "committed_at",
    "raw_heals": "healed_at",
    "raw_reviews": "reviewed_at",
    "raw_trials": "read_at",
}
_JOINS = dict.fromkeys(REPORT_TABLES, _REPORT_TIMES) | dict.fromkeys(PART_TABLES, _PART_TIMES)

_DECIDED = """subject_id IN (
    SELECT finding_id FROM findings
    UNION SELECT heal_id FROM chosen_raw_heals
    UNION SELECT trial_id FROM chosen_raw_trials
    UNION SELECT fingerprint FROM derived_messages SEMI JOIN chosen_raw_messages USING (message_id)
)"""
_IN_LOGS = "agent_log_id IN (SELECT agent_log_id FROM truegreen_internal.chosen_logs)"
_OF_LOGS = f"SELECT report_id FROM raw_parts JOIN raw_log_parts USING (part_id) WHERE {_IN_LOGS}"
_CONDITIONS = {
    # A report is exported whole, since its id stands for all of it.
    # So is an agent's log, with all the reports that were made of it.
    **dict.fromkeys(REPORT_TABLES, f"report_id IN (SELECT report_id FROM reports UNION {_OF_LOGS})"),
    **dict.fromkeys(AGENT_LOG_TABLES, _IN_LOGS),
    **dict.fromkeys(PART_TABLES, "part_id IN (SELECT part_id FROM chosen_raw_parts)"),
    **dict.fromkeys(COMMIT_TABLES, "change_id IN (SELECT change_id FROM truegreen_internal.checked_changes)"),
    "raw_heals": """report_id IN (SELECT report_id FROM reports)
        OR report_id IS NULL AND heal_id IN (SELECT heal_id FROM heals)""",
    "raw_heal_votes": "heal_id IN (SELECT heal_id FROM chosen_raw_heals)",
    "raw_heal_recipes": "scenario_id IN (SELECT locator_key FROM chosen_raw_heals)",
    "raw_trials": "trial_id IN (SELECT trial_id FROM trials)",
    "raw_sheets": "sheet_id IN (SELECT sheet_id FROM chosen_raw_trials)",
    "raw_reviews": _DECIDED,
    # These two views ignore the filters.
    "reviews": _DECIDED,
    "messages": "message_id IN (SELECT message_id FROM chosen_raw_messages)",
}
_SHEETS = """* REPLACE (is_whole AND sheet_id NOT IN (
    SELECT sheet_id FROM raw_trials ANTI JOIN chosen_raw_trials USING (trial_id)
) AS is_whole)"""


def choose_rows(database: Database, *, is_filtered: bool) -> dict[str, str]:
    """For each table and view, the relation that holds its rows to export."""
    relations = {name: name for name in (*EXPORTED_TABLES, *VIEWS)}
    return relations | relations_where(database, _CONDITIONS) if is_filtered else relations


def relations_where(database: Database, conditions: Mapping[str, str]) -> dict[str, str]:
    """Make a relation chosen_NAME of the rows that meet each condition, and of the shared rows they use."""
    conditions, columns = dict(conditions), exported_columns(database)
    for shared, key in SHARED_TABLES.items():
        uses = (f"SELECT {keys} FROM chosen_{table}" for table, keys in references(columns, shared))
        conditions[shared] = f"{key} IN ({' UNION ALL '.join(uses)})"
    relations = {name: f"chosen_{name}" for name in (*EXPORTED_TABLES, *VIEWS) if name in conditions}
    for name, relation in relations.items():
        kind = "VIEW" if name in PART_TABLES else "TABLE"
        selected = _SHEETS if name == "raw_sheets" else "*"
        query = f"SELECT {selected} FROM {name} WHERE {conditions[name]}"
        database.execute(f"CREATE OR REPLACE TEMP {kind} {relation} AS {query}")
    return relations


def with_month(name: str, relation: str, columns: str) -> str | None:
    """The query that adds each row's month, in UTC. None if the rows have no time."""
    if not (time := _TIMES.get(name)):
        return None
    joined = f"JOIN {_JOINS[name]}" if name in _JOINS else ""
    month = f"strftime(make_timestamp(epoch_us({time})), '%Y-%m')"
    return f"SELECT {columns}, {month} AS month FROM {relation} {joined}"
