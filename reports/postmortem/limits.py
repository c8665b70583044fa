"""How much a postmortem shows, so that the page stays under 10 MB whatever the store holds."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from ..render.blocks import Block, Code, Document, Paragraph, Phrase
from ..render.document import render_html

NAME_LENGTH = 120
LISTED_FAMILIES = 2_000
LISTED_ROWS = 200
TIMELINE_FAMILIES = 50
TIMELINE_ATTEMPTS = 3_000
CHART_BARS = 20
NEXT_STEPS = 5
CARDS = 50
CARDS_BYTES = 300_000
FINDINGS = 1_000
STORIES = 150
STORIES_BYTES = 3_000_000
STORY_BYTES = 400_000
STORY_STEPS = 60
STEP_ATTEMPTS = 200
STEP_FAILURES = 4
STEP_FILES = 3

Part = TypeVar("Part", bound=Block)


def html_bytes(blocks: Sequence[Block]) -> int:
    """Return the bytes that the blocks add to the page. Markup can make that many times their text."""
    with_them, without = (render_html(Document("", "", each)).encode() for each in (blocks, ()))
    return len(with_them) - len(without)


def take_within_limits(parts: Iterable[Part], most: int, max_bytes: int) -> list[Part]:
    """Return the first parts, up to `most` of them and `max_bytes` of HTML."""
    kept = []
    for part in islice(parts, most):
        if (max_bytes := max_bytes - html_bytes([part])) < 0:
            break
        kept.append(part)
    return kept


def left_out(shown: int, total: int, what: str, command: str) -> Iterator[Paragraph]:
    if shown < total:
        text = f"This shows {shown:,} of {total:,} {what}. For the other {total - shown:,}, run "
        yield Paragraph(Phrase(text, Code(f"truegreen {command}"), "."), "aside")
