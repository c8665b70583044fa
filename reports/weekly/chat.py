"""The weekly report's first screen as Markdown for a chat message."""

import re

from ...core.wording import clipped
from ..render.blocks import Bullets, Code, Document, Heading, Link, Paragraph, Phrase, Tiles
from ..render.format_values import printable

MOST_CHARACTERS = 1500
_LONGEST_CODE = 90
# Chat services differ in what they find within code, so nothing that could mention, link or end it is left.
_ADDRESS_START = re.compile(r"(?:\w*://)+|(?<=www)(?=\.)", re.IGNORECASE)
_LOOKALIKES = str.maketrans("@<>`|", "＠‹›ˋ¦")  # noqa: RUF001


def chat_digest(document: Document) -> str:
    """Return the verdict, what to act on and the figures, in at most MOST_CHARACTERS.

    On the first screen, all that users wrote is Code.
    """
    parts = [f"**{document.title}**\n{_text(document.subtitle)}".rstrip()]
    for block in document.blocks:
        match block:
            case Heading():
                break
            case Paragraph():
                parts.append(_text(block.text))
            case Bullets():
                parts.append("\n".join(f"{n}. {_text(item)}" for n, item in enumerate(block.items, 1)))
            case Tiles():
                figures = (f"{tile.label}: {tile.value} ({tile.detail})" for tile in block.tiles)
                parts.append("\n".join(f"- {_text(figure)}" for figure in figures))
    lines = "\n\n".join(parts).split("\n")
    while len("\n".join(lines)) >= MOST_CHARACTERS:
        lines.pop()
    return "\n".join(lines).rstrip() + "\n"


def _text(text: str | Link) -> str:
    if isinstance(text, Phrase):
        return "".join(map(_text, text.parts))
    if isinstance(text, Code):
        line = _ADDRESS_START.sub(lambda found: "" if found[0] else " ", " ".join(printable(text).split()))
        return f"`{clipped(line, _LONGEST_CODE).translate(_LOOKALIKES) or ' '}`"
    return str(text).replace(">", "over ").replace("<", "under ")
