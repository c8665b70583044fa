"""Decides how much of each family's history is walked again, so that one more report costs little.

After a settled attempt, a green one with no standing finding, a track holds nothing but that attempt. So
each track is walked on from its last settled attempt before the new ones, which is its checkpoint. A track
that has none may go on from any attempt of another branch, so then the whole family is walked.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count

from ....core.db.database import Database
from ....core.db.sql_files import read_sql
from ....sources.languages import shares_names
from .model import Attempt
from .normalise_paths import has_shared_file_name

NEW_PARTS = "raw_parts ANTI JOIN derived_parts USING (part_id) ANTI JOIN derived_echoes USING (part_id)"

_REWALKED = read_sql(__file__, "resuming")
_NEW_TRACKS = read_sql(__file__, "new_tracks")
_WALKED = """
CREATE OR REPLACE TEMPORARY TABLE walked AS
SELECT part_id, family FROM new_parts
UNION ALL
SELECT part_id, family FROM (FROM derived_parts UNION ALL FROM derived_echoes)
WHERE attempt_id IN (SELECT attempt_id FROM rewalked)"""


@dataclass
class Resumption:
    """How one family's walk takes up its stored history."""

    parts: int = 0
    """How many are to be loaded."""
    earlier: int = 0
    """How many of its stored attempts lie before everything new."""
    positions: dict[str, int] = field(default_factory=dict)
    checkpoints: set[str] = field(default_factory=set)

    def place(self, attempts: Sequence[Attempt]) -> None:
        later = count(self.earlier)
        for attempt in attempts:
            known = self.positions.get(attempt.attempt_id)
            attempt.position = next(later) if known is None else known


def plan(database: Database, aliases: Mapping[str, str], regrouped: datetime | None) -> dict[str, Resumption]:
    """Return how each family's walk resumes.

    Fills the temporary tables `rewalked`, of attempts, and `walked`, of parts.
    """
    database.execute(
        f"""CREATE OR REPLACE TEMPORARY TABLE new_parts AS
        SELECT part_id, report_id, coalesce(merged, family) AS family FROM {NEW_PARTS}
        LEFT JOIN (SELECT unnest($1::VARCHAR[]) AS alias, unnest($2::VARCHAR[]) AS merged)
            ON alias = family""",
        [list(aliases), list(aliases.values())],
    )
    stored = database.rows(
        """SELECT family, count(*), bool_or(started_at IS NULL OR agent_log_id IS NOT NULL)
        FROM derived_attempts WHERE family IN (SELECT family FROM new_parts) GROUP BY family"""
    )
    plans: dict[str, Resumption] = defaultdict(Resumption)
    for family, attempts, _ in stored:
        plans[family].earlier = attempts
    whole = {family for family, _, is_whole in stored if is_whole}
    whole |= _needing_all_history(database, aliases, set(plans)) if stored else set()
    database.execute(_REWALKED, {"whole": sorted(whole), "regrouped": regrouped})
    if stored and (branching := {family for (family,) in database.rows(_NEW_TRACKS)} - whole):
        database.execute(_REWALKED, {"whole": sorted(whole | branching), "regrouped": regrouped})
    for attempt_id, family, position, is_checkpoint in database.rows("FROM rewalked"):
        if position is None:
            plans[family].earlier -= 1
        else:
            plans[family].positions[attempt_id] = position
        if is_checkpoint:
            plans[family].checkpoints.add(attempt_id)
    database.execute(_WALKED)
    for family, parts in database.rows("SELECT family, count(*) FROM walked GROUP BY family"):
        plans[family].parts = parts
    return dict(sorted(plans.items()))


def _needing_all_history(database: Database, aliases: Mapping[str, str], families: set[str]) -> set[str]:
    """Return the families that must be walked from their first attempt.

    Swallowed assertions and normalised paths are carried from attempt to attempt, settled or not.
    """
    names = sorted(families | {name for name, family in aliases.items() if family in families})
    paths: dict[str, set[str]] = defaultdict(set)
    swallowing, unfiled = set(), set()
    for name, specs, swallows in database.rows(
        """SELECT family, specs, bool_or(part_id IN (
            SELECT part_id FROM raw_assertions WHERE fate <> 'fatal'
        ))
        FROM raw_parts WHERE family IN (SELECT unnest(?)) GROUP BY ALL""",
        [names],
    ):
        paths[family := aliases.get(name, name)].update(specs)
        if swallows:
            swallowing.add(family)
        if not specs:
            unfiled.add(family)
    # Their tests without files take those of other attempts, which may be later ones.
    placed = {family for family in unfiled if any(map(shares_names, paths[family]))}
    return swallowing | placed | {family for family, specs in paths.items() if has_shared_file_name(specs)}
