"""Why tests failed: the causes that several families share, then every distinct failure."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from ...analysis.weekly.week_data import WeekData
from ..failures import labels_text
from ..render.anchors import anchor_for
from ..render.blocks import Badge, Block, Facts, Heading, Link, Message, Phrase, Section, Table
from ..render.format_values import counted, families_text
from .families import FamilyLinks
from .formatting import MOST_ROWS, date_text, left_out, previous_text, short_names

CAUSES = "causes"
FEWEST_TO_SHARE = 3
_MOST_CAUSES = 5
_MOST_UNFOLDED = 10
_FAMILIES_NAMED = 5
_LONGEST_ERROR = 160


def shared_causes(data: WeekData) -> list[dict[str, Any]]:
    """Return the causes that several families share, of those still red or of the environment."""
    is_shared = (pl.col("red_families").list.len() >= FEWEST_TO_SHARE) | (
        pl.col("environment") & (pl.col("families").list.len() >= FEWEST_TO_SHARE)
    )
    return data.causes.filter(is_shared).head(_MOST_CAUSES).to_dicts()


def cause_anchor(cause: dict[str, Any]) -> str:
    return anchor_for("cause", cause["cause"])


def cause_section(data: WeekData, link: FamilyLinks) -> Iterator[Block]:
    if data.clusters.is_empty():
        return
    yield Heading("Why tests failed", anchor=CAUSES)
    shared = shared_causes(data)
    yield from (_shared_cause(data, cause, link) for cause in shared)
    before = previous_text(data)
    titles = {
        "new": "Errors never seen before this week" if data.previous else "Errors seen this week",
        "returning": f"Errors seen before, but not {before}",
        "ongoing": f"Errors seen {before} too",
        "vanished": f"Errors seen {before}, but not this week",
    }
    is_first = not shared
    for change, title in titles.items():
        if (clusters := data.clusters.filter(change=change)).height:
            blocks = [_error_table(data, clusters, link), *left_out(clusters, "signatures --clusters")]
            yield Section(
                f"{title} ({clusters.height:,})",
                blocks,
                unfolded=is_first and change != "vanished" and clusters.height <= _MOST_UNFOLDED,
            )
            is_first = False


def _shared_cause(data: WeekData, cause: dict[str, Any], link: FamilyLinks) -> Section:
    red = cause["red_families"]
    families = red or cause["families"]
    named: list[str | Link] = [part for each in families[:_FAMILIES_NAMED] for part in ("\n", link(each))]
    more = f"\nand {len(families) - _FAMILIES_NAMED:,} more" if len(families) > _FAMILIES_NAMED else ""
    first, last = (f"{cause[end].astimezone(data.week.zone):%a %H:%M}" for end in ("first_seen", "last_seen"))
    when = f"on {first}" if first == last else f"from {first} to {last}"
    facts = [("Seen", f"in {counted(cause['attempts'], 'attempt')}, {when}")]
    if cause["environment"]:
        facts.append(("Cause", "The environment: editing the tests cannot help."))
    facts.append(("Still red" if red else "Failed", Phrase(*named[1:], more)))
    return Section(
        f"One error in {families_text(len(cause['families']))}",
        [Message(cause["gist"] or "(no message)"), Facts(facts)],
        cause_anchor(cause),
        [Badge(f"{len(red):,} still red", "bad") if red else Badge("over by the week's end", "aside")],
        unfolded=True,
    )


def _error_table(data: WeekData, clusters: pl.DataFrame, link: FamilyLinks) -> Table:
    shown = clusters.head(MOST_ROWS)
    errors = short_names(shown["gist"], _LONGEST_ERROR)
    outcomes = dict(data.families.select("family", "outcome").rows())
    return Table(
        ("Error", "Kind", "Attempts", "Where", "Last seen", "This week"),
        [
            (
                errors.get(row["gist"]) or "(no message)",
                labels_text(row).replace("_", " "),
                row["attempts"],
                families_text(len(row["families"])) if row["families"][1:] else link(row["families"][0]),
                date_text(row["seen_before"], data.week) if row["change"] == "returning" else None,
                _fate({*map(outcomes.get, row["families"])}) if row["change"] == "vanished" else None,
            )
            for row in shown.to_dicts()
        ],
    )


def _fate(outcomes: set[str | None]) -> Badge:
    """Return the badge for what became of a vanished failure's families. It was not always fixed."""
    if outcomes == {None}:
        return Badge("did not run", "aside")
    if "false_green" in outcomes:
        return Badge("false green", "bad")
    if "not_converged" in outcomes:
        return Badge("fails another way", "doubt")
    return Badge("passes, unverified", "doubt") if "unverified" in outcomes else Badge("passes", "good")
