"""The proven false greens, as the postmortem and the weekly report show them."""

from collections.abc import Iterator

import polars as pl

from .findings import finding_edit
from .render.blocks import Block, Code, Heading, Paragraph, Phrase
from .render.format_values import counted

_SHOWN = 20


def proof_count(proofs: pl.DataFrame) -> Iterator[Block]:
    """Yield the sentence for a report's opening."""
    if proofs.height:
        count = counted(proofs.height, "false green is", "false greens are")
        text = f"In checked changes, {count} proven: only an edit to the tests hides an old test's failure."
        if gone := proofs.filter(standing=False).height:
            text += f" A later check of the branch no longer found {gone:,} of them."
        yield Paragraph(text, "bad")


def proof_section(proofs: pl.DataFrame) -> Iterator[Block]:
    if proofs.is_empty():
        return
    yield Heading("Proven false greens", anchor="proven")
    yield Paragraph(
        Phrase(
            Code("truegreen check"),
            " proved these by running the tests. They belong to changes, not to families, "
            "so no rate counts them.",
        )
    )
    yield from map(finding_edit, proofs.head(_SHOWN).to_dicts())
    if more := proofs.height - min(proofs.height, _SHOWN):
        yield Paragraph(Phrase(f"And {more:,} more: ", Code("truegreen findings")), "aside")
