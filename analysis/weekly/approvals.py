"""The weakenings that a person let stand."""

import polars as pl

from .calendar import Week
from .periods import Periods

# A repository's file of approvals holds a reason, but neither a name nor a date.
_APPROVED = """
    SELECT
        finding_id, coalesce(family, file) AS place, kind, test, agent, started_at,
        reviewer, reviewed_at, review_reason
    FROM findings WHERE decision = 'approved' AND verdict = 'weakened' AND change_id IS NULL
    UNION ALL
    SELECT finding_id, file, kind, tests[1], agent, committed_at, NULL, NULL, approval
    FROM commit_findings WHERE approval IS NOT NULL AND (verdict = 'weakened' OR proof = 'made_green')
    ORDER BY started_at DESC, place, finding_id
"""


def approvals_of(periods: Periods, week: Week) -> pl.DataFrame:
    """Read the approved weakenings that were made in the week, or were approved in it."""
    of_the_week = pl.any_horizontal(
        pl.col("started_at", "reviewed_at").is_between(week.since, week.until, "left")
    )
    approved = periods.read(_APPROVED, until=week.until)
    return approved.filter(of_the_week).unique("finding_id", keep="first", maintain_order=True)
