"""Which failures came, came back, stayed and went."""

import polars as pl

from .calendar import Week
from .periods import Periods

_CLUSTERS = "SELECT fingerprint, gist, signatures, environment, attempts, families FROM clusters"


def cluster_changes(periods: Periods, week: Week, previous: Week | None) -> pl.DataFrame:
    """Each cluster of the two weeks, with its `change` and when it was `seen_before` this week.

    `previous` is the last week with data: a failure does not return just because nothing ran for a week.
    A vanished cluster has the attempts and families of that week; `ran` says if any of them ran in this one.
    """
    now = periods.during(week, _CLUSTERS)
    then = periods.during(previous, _CLUSTERS) if previous else now.clear()
    earlier = periods.read(
        "SELECT fingerprint, last_seen AS seen_before, true AS known FROM clusters", until=week.since
    )
    is_in_now, is_in_then = (
        pl.col("fingerprint").is_in(each["fingerprint"].implode()) for each in (now, then)
    )
    change = (
        pl.when(~is_in_now)
        .then(pl.lit("vanished"))
        .when(is_in_then)
        .then(pl.lit("ongoing"))
        .when("known")
        .then(pl.lit("returning"))
        .otherwise(pl.lit("new"))
    )
    families = periods.during(week, "SELECT DISTINCT family FROM attempts")["family"].implode()
    ran = pl.col("families").list.eval(pl.element().is_in(families)).list.any()
    both = pl.concat([now, then.filter(~is_in_now)])
    return (
        both.join(earlier, on="fingerprint", how="left", maintain_order="left")
        .with_columns(change=change, ran=ran)
        .sort("ran", descending=True, maintain_order=True)
        .drop("known")
    )
