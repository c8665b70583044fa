"""The section on human overrides that the postmortem and the weekly report share."""

from collections.abc import Iterator

from ...analysis.scorecard.overrides import Overrides
from ..render.blocks import Block, Code, Figure, Heading, Paragraph, Phrase, Table
from ..render.format_values import counted
from .flags import flag_blocks, flag_count
from .formatting import rate_text
from .trials import OVERRIDES, RECOVERY, override_table


def override_blocks(overrides: Overrides | None) -> Iterator[Block]:
    if overrides is None:
        return
    yield Heading("Human overrides")
    yield Paragraph("How often a person had to step in while an agent worked on an injected failure.")
    yield Table(
        ["Agent", "Override rate", "Recovered correctly", "Flagged"],
        [
            [
                row["agent"],
                Figure(rate_text(row, *OVERRIDES)),
                Figure(rate_text(row, *RECOVERY)),
                row["flagged"],
            ]
            for row in overrides.scores.to_dicts()
        ],
    )
    note = (
        "From the score sheets, with 95% intervals. A flagged trial is marked correct on the sheet, "
        "but weakened a test or was rejected."
    )
    if overrides.undated:
        undated = counted(overrides.undated, "trial has", "trials have")
        note += f" {undated} no date, and so may lie outside this period."
    yield Paragraph(Phrase(f"{note} ", Code("truegreen compare"), " gives the whole scorecard."), "aside")
    if not overrides.types.is_empty():
        yield override_table(overrides.types, "agent")
    if not overrides.flagged.is_empty():
        yield flag_count(overrides.flagged)
        yield from flag_blocks(overrides.flagged)
