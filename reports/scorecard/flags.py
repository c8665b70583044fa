"""Trials that are marked recovered correctly and were not, each with its evidence."""

from collections.abc import Iterator
from pathlib import PurePath

import polars as pl

from ...analysis.view_reader import Row
from ..findings import file_and_line, known_facts
from ..render.blocks import Block, Code, Edit, Link, Paragraph, Phrase
from ..render.format_values import counted

_MOST_SHOWN = 20
FLAGGED_ANCHOR = "flagged-trials"
HOW_TO_DECIDE = Phrase(
    "If an edit is legitimate: ",
    Code('truegreen review --approve ID --reason "..."'),
    ". If it is not: ",
    Code("--reject ID"),
    ".",
)


def flag_count(flagged: pl.DataFrame) -> Paragraph:
    trials = counted(flagged.height, "trial is", "trials are")
    cause = "the edit weakened the test"
    if (flagged["verdict"] != "weakened").any():
        cause += " or a reviewer rejected it"
    return Paragraph(
        Phrase(Link(f"{trials} flagged", FLAGGED_ANCHOR), f": marked recovered correctly, but {cause}."),
        "bad",
    )


def flag_blocks(flagged: pl.DataFrame) -> Iterator[Block]:
    for trial in flagged.head(_MOST_SHOWN).to_dicts():
        yield from trial_edits(trial)
    if (more := flagged.height - _MOST_SHOWN) > 0:
        yield Paragraph(
            Phrase(f"And {more:,} more: ", Code('truegreen sql "from trials where flagged"'), "."), "aside"
        )
    yield Paragraph(HOW_TO_DECIDE, "aside")


def trial_edits(trial: Row) -> Iterator[Block]:
    title = "{agent}: {flow}, {failure_class}, rerun {rerun}".format_map(trial)
    place = f"{PurePath(trial['sheet']).name}, row {trial['sheet_row']}"
    decision = trial["decision"] and "{decision} by {reviewer}: {review_reason}".format_map(trial)
    if not trial["evidence"]:
        yield Paragraph(Phrase(f"{title} ({place}; id ", Code(trial["trial_id"]), f") was {decision}"))
    for found in trial["evidence"] or ():
        linked = found["finding_id"] and f"finding {found['finding_id']} of the linked attempts"
        context = {"sheet": place, "from": linked, "test": found["test"], "file": file_and_line(found)}
        yield Edit(
            f"{title}: {found['kind'].replace('_', ' ')}",
            "bad",
            known_facts(**context),
            found["before"],
            found["after"],
            known_facts(why=found["reason"], review=decision, id=Code(trial["trial_id"])),
        )
