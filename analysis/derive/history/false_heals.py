"""Gives heals their families, and makes each false one a standing finding. Needs no walk of the history."""

from collections.abc import Mapping

from ....core.db.database import Database, Row
from ....core.db.sql_files import read_sql
from ....core.ids import hash_hex

KIND = "false_heal"

_PLACE = read_sql(__file__, "place_heals")

_FALSE = """
SELECT
    heal_id, placed.family, attempt_id, coalesce(test, locator_key, ''), format, reviewer, review_reason,
    (old_locator, old_role, old_name), (new_locator, new_role, new_name)
FROM judged_heals JOIN derived_heals AS placed USING (heal_id)
WHERE truth = 'false' AND NOT ablation AND attempt_id IS NOT NULL"""

_UNPLACED = """
SELECT placed.family, count(*), min(heal_id)
FROM judged_heals LEFT JOIN derived_heals AS placed USING (heal_id)
WHERE truth = 'false' AND NOT ablation AND attempt_id IS NULL
GROUP BY ALL ORDER BY ALL"""


def rebuild_false_heals(database: Database, aliases: Mapping[str, str]) -> None:
    """Rewrite derived_heals, and the findings of the kind false_heal."""
    database.execute("DELETE FROM derived_heals")
    database.execute("DELETE FROM derived_findings WHERE kind = ?", [KIND])
    if database.rows("SELECT 1 FROM raw_heals WHERE family IS NOT NULL LIMIT 1"):
        database.execute(_PLACE, [list(aliases), list(aliases.values())])
        database.insert("derived_findings", [_finding(row) for row in database.rows(_FALSE)])


def unplaced_remarks(database: Database) -> list[str]:
    """Return a remark for each group of false heals that counts against no attempt."""
    remarks = []
    for family, count, heal_id in database.rows(_UNPLACED):
        heals = "1 false heal has" if count == 1 else f"{count:,} false heals have"
        if family is None:
            remarks.append(
                f"{heals} no family, so no verdict changes. Name one with "
                "`truegreen ingest LOG --family NAME` or "
                f"`truegreen review --false {heal_id} --family NAME --reason WHY`."
            )
        else:
            remarks.append(f"{heals} the family {family!r}, which has no attempt yet, so no verdict changes.")
    return remarks


def _finding(row: Row) -> Row:
    heal_id, family, attempt_id, test, format, reviewer, why, old, new = row
    if reviewer:
        according_to = f"says {reviewer}: {why.rstrip('.')}"
    else:
        according_to = "as a person marked in Healenium" if format == "healenium" else "as its report states"
    reason = f"Heal {heal_id} pointed the test at the wrong element, {according_to}."
    change = (test, "", None, _element(*old), _element(*new), reason)
    judged = (hash_hex(KIND, heal_id), family, KIND, "weakened", True)
    return (*judged, *change, attempt_id, attempt_id, None, None, None, None, None, None)


def _element(locator: str | None, role: str | None, name: str | None) -> str:
    looks = " ".join(filter(None, (role, name and f'"{name}"')))
    return f"{locator} ({looks})" if locator and looks else locator or looks
