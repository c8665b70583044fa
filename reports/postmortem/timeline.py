"""Every family's attempts at a glance."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

import polars as pl

from ...analysis.postmortem.timeline import latest_attempts
from ..charts import postmortem as charts
from ..render.blocks import Block, Heading, Paragraph, Table, anchors_in
from . import limits
from .data import PostmortemData
from .limits import left_out
from .words import STATUSES

_STREAKS_SHOWN = 8


def attempt_timeline(data: PostmortemData) -> Iterator[Block]:
    attempts = _attempts(data)
    statuses = attempts.group_by("family", maintain_order=True).agg(pl.col("status"))
    table = Table(
        ("family", "attempts, oldest first"),
        [(data.link(family), _statuses_text(sequence)) for family, sequence in statuses.rows()],
    )
    yield Heading("Timeline", anchor="timeline")
    yield data.chart(
        "timeline",
        partial(charts.timeline, attempts),
        "Each cell is one attempt, and leads to its place in the story.",
        table,
    )
    yield from left_out(statuses.height, data.families.height, "families, the worst first", "families")
    if earlier := int(data.families["attempts"].head(statuses.height).sum()) - attempts.height:
        yield Paragraph(f"The longest rows leave out their earliest attempts, {earlier:,} in all.", "aside")


def calendar(data: PostmortemData) -> Iterator[Block]:
    attempts = _attempts(data)
    if attempts["started_at"].drop_nulls().n_unique() > 1:
        yield Heading("Attempts by date", anchor="calendar")
        caption = "The attempts of the timeline by when they ran (UTC). Where they overlap, the latest shows."
        if untimed := attempts["started_at"].null_count():
            caption += f" Those with no time ({untimed:,}) are left out."
        yield data.chart("calendar", partial(charts.calendar, attempts), caption)


def _attempts(data: PostmortemData) -> pl.DataFrame:
    shown = data.families.head(limits.TIMELINE_FAMILIES)
    attempts = latest_attempts(data.database, shown, limits.TIMELINE_ATTEMPTS // shown.height)
    told = anchors_in(list(data.stories.values()))
    stories = {family: story.anchor for family, story in data.stories.items()}
    hrefs = [
        f"#{attempt_id if attempt_id in told else stories.get(family, 'stories')}"
        for family, attempt_id in attempts.select("family", "attempt_id").rows()
    ]
    return attempts.with_columns(href=pl.Series(hrefs, dtype=pl.String)).drop("attempt_id")


def _statuses_text(statuses: list[str]) -> str:
    streaks = [(STATUSES[status].text, len(list(streak))) for status, streak in groupby(statuses)]
    words = [status if length == 1 else f"{length:,} {status}" for status, length in streaks]
    return " → ".join(["…"] * (len(words) > _STREAKS_SHOWN) + words[-_STREAKS_SHOWN:])
