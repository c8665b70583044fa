"""Blocks as GitHub-flavoured Markdown."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from .blocks import (
    Block,
    Bullets,
    Chart,
    Code,
    Diff,
    Edit,
    Facts,
    Heading,
    Message,
    Paragraph,
    Phrase,
    Section,
    Table,
    Tiles,
)
from .excerpts import diff_lines, message_pieces, replacement_lines
from .format_values import cell_text, printable

# An underscore within a word marks nothing, and column names are full of them.
_INLINE_MARK = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?=[-\s]|$)")
# GitHub finds mentions, issue numbers, addresses and emoji after it has undone every escape, but not in code.
_REFERENCE = re.compile(
    r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=//)|\bwww(?=\.)|(?<!\w):(?=[a-z0-9_+-]{1,40}:)", re.IGNORECASE
)
_WORD = re.compile(r"[^\s|]+")


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(block_markdown, blocks))) + "\n"


def escape(value: object) -> str:
    """Return the value as one line of Markdown, escaped so that it shows as plain text."""
    if isinstance(value, Phrase):
        return "".join(map(escape, value.parts))
    # Code can hold neither a line break nor, in a table, a bar.
    if isinstance(value, Code) and re.fullmatch(r"[^|\n]+", code := cell_text(value)):
        return _code(code)
    return "".join(
        _code(piece) if is_reference else _html(_INLINE_MARK.sub(r"\\\g<0>", piece))
        for piece, is_reference in _split_references(cell_text(value))
    )


def block_markdown(block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * block.level} {escape(block.text)}"
        case Paragraph():
            text = _line(block.text)
            return text if block.tone in ("plain", "aside") or not text else f"**{text}**"
        case Facts():
            return _facts(block.rows)
        case Table():
            rule = ["---:" if numeric else "---" for numeric in block.numeric_columns()]
            lines = [map(escape, block.columns), rule, *(map(escape, row) for row in block.rows)]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        case Edit():
            diff = _fenced("\n".join(map(str, replacement_lines(block.before, block.after))), "diff")
            return _joined(
                f"### {escape(block.title)}", _facts(block.context), diff, _facts(block.consequences)
            )
        case Tiles():
            return "\n".join(
                f"- **{escape(tile.label)}:** {escape(tile.value)}"
                + (f" ({escape(tile.detail)})" if tile.detail else "")
                for tile in block.tiles
            )
        case Bullets():
            return "\n".join(
                f"{f'{number}.' if block.ordered else '-'} {_line(text)}"
                for number, text in enumerate(block.items, 1)
            )
        case Chart():
            return block_markdown(block.table) if block.table and block.table.rows else ""
        case Message():
            return _fenced("".join(text for _, text in message_pieces(block)), "text")
        case Diff():
            diff = _fenced("\n".join(map(str, diff_lines(block))), "diff")
            return _joined(_line(block.path), diff or "No line changed.")
        case Section():
            badges = "".join(f" · {_html_without_links(cell_text(badge))}" for badge in block.badges)
            summary = f"<summary><b>{_html_without_links(cell_text(block.title))}</b>{badges}</summary>"
            opening = "<details open>" if block.unfolded else "<details>"
            return _joined(opening + summary, *map(block_markdown, block.blocks), "</details>")
    assert_never(block)


def _html_without_links(text: str) -> str:
    """Return the text as one line of HTML in which GitHub links nothing."""
    return "".join(
        f"<code>{_html(piece)}</code>" if is_reference else _html(piece)
        for piece, is_reference in _split_references(text)
    )


def _split_references(text: str) -> Iterator[tuple[str, bool]]:
    """Split the text into pieces, each with whether it is a word that GitHub would link."""
    if not _REFERENCE.search(text):
        yield text, False
        return
    start = 0
    for word in _WORD.finditer(text):
        if _REFERENCE.search(word[0]):
            reference = word[0].rstrip(".,;")
            yield from ((text[start : word.start()], False), (reference, True))
            start = word.start() + len(reference)
    yield text[start:], False


def _html(text: str) -> str:
    return html.escape(text, quote=False).replace("\n", "<br>")


def _code(word: str) -> str:
    ticks = "`" * _delimiter_length(word)
    return f"{ticks} {word} {ticks}" if "`" in word else f"`{word}`"


def _delimiter_length(code: str) -> int:
    return max(map(len, re.findall("`+", code)), default=0) + 1


def _line(text: str) -> str:
    return _LIST_MARK.sub(
        r"\1\\\2", escape(text if isinstance(text, Phrase | Code) else printable(text).strip())
    )


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _facts(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(
        f"- **{escape(label)}:** {', '.join(map(escape, filter(None, values)))}" for label, *values in rows
    )


def _fenced(code: str, language: str) -> str:
    fence = "`" * max(3, _delimiter_length(code))
    return f"{fence}{language}\n{code}\n{fence}" if code else ""
