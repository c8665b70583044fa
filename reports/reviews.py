"""What waits for a person's decision, and what has been decided."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .findings import finding_edit
from .render.blocks import Block, Code, Paragraph, Phrase, Table
from .render.format_values import counted

if TYPE_CHECKING:
    import polars as pl


def queue_blocks(queue: "pl.DataFrame") -> Iterator[Block]:
    if queue.is_empty():
        yield Paragraph("No finding waits for a decision.")
        return
    yield Paragraph(f"{counted(queue.height, 'finding waits', 'findings wait')} for a decision.", "doubt")
    yield from map(finding_edit, queue.to_dicts())
    approve, reject = Code('truegreen review --approve ID --reason "..."'), Code("--reject ID")
    yield Paragraph(Phrase("Decide with ", approve, ", or ", reject, "."), "aside")


def decision_blocks(reviews: "pl.DataFrame") -> Iterator[Block]:
    if reviews.is_empty():
        yield Paragraph("Nothing has been decided yet.")
    else:
        yield Table.of(reviews)
