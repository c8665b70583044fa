"""A whole report as Markdown that fits a pull-request comment."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .blocks import Block, Bullets, Chart, Document, Edit, Heading, Paragraph, Section, Table
from .excerpts import shortened
from .format_values import cell_text, counted
from .markdown import block_markdown, escape

# GitHub counts characters. Counting bytes satisfies it, and every stricter reading of the limit too.
COMMENT_BYTES = 65_536
TABLE_ROWS = 30
_CELL_CHARACTERS = 300
_TEXT_CHARACTERS = 2000
_NOTE_BYTES = 160
_LEAST_STORY_BYTES = 4000
_TO_SEE_ALL = "The HTML report (-o FILE.html) has more."


def render_markdown(document: Document) -> str:
    """Return the document as Markdown of at most COMMENT_BYTES.

    Every chapter gets a share of the bytes, and says what it left out.
    """
    title, subtitle = (shortened(text, _CELL_CHARACTERS) for text in (document.title, document.subtitle))
    head = [f"# {escape(title)}", *filter(None, [block_markdown(Paragraph(subtitle))])]
    max_bytes = COMMENT_BYTES - _size(head) - _NOTE_BYTES
    chapters = _chapters(document.blocks)
    # Short chapters go first, so that the long ones share what those did not need.
    sizes = [_size(_render_blocks(chapter, max_bytes)) for chapter in chapters]
    texts: dict[int, list[str]] = {}
    for done, index in enumerate(sorted(range(len(chapters)), key=sizes.__getitem__)):
        share = max(max_bytes // (len(chapters) - done), min(max_bytes, 4 * _NOTE_BYTES))
        if share < _NOTE_BYTES:
            break
        texts[index] = _render_blocks(chapters[index], share)
        max_bytes -= _size(texts[index])
    parts = [*head, *(text for index in sorted(texts) for text in texts[index])]
    if missing := len(chapters) - len(texts):
        parts.append(_note(missing, "chapter"))
    return "\n\n".join(parts) + "\n"


def _chapters(blocks: Sequence[Block]) -> list[list[Block]]:
    chapters: list[list[Block]] = [[]]
    for block in blocks:
        if isinstance(block, Heading) and block.level == 2:
            chapters.append([])
        chapters[-1].append(block)
    return chapters


def _render_blocks(blocks: Sequence[Block], max_bytes: int) -> list[str]:
    """Render as many of the first blocks as fit, and a note that counts the rest."""
    texts: list[str] = []
    max_bytes -= _NOTE_BYTES
    for index, block in enumerate(blocks):
        is_first = not any(isinstance(each, Section) for each in blocks[:index])
        is_story = isinstance(block, Section) and block.searchable
        text = _render_block(
            block, max_bytes, may_cut=is_first or (is_story and max_bytes > _LEAST_STORY_BYTES)
        )
        if text is None:
            rest = blocks[index:]
            sections = sum(isinstance(each, Section | Edit) for each in rest)
            return [*texts, _note(sections, "section") if sections else _note(len(rest), "part")]
        if text:
            texts.append(text)
            max_bytes -= _size([text])
    return texts


def _render_block(block: Block, max_bytes: int, may_cut: bool) -> str | None:
    """Render the block with as many rows as fit, or return None. A section is cut only if `may_cut`."""
    for rows in (TABLE_ROWS, 10, 3):
        text = "\n\n".join(filter(None, map(block_markdown, _truncate(block, rows))))
        if _size([text]) <= max_bytes:
            return text
    if isinstance(block, Section) and may_cut:
        opening, closing = block_markdown(replace(block, blocks=())).rsplit("\n\n", 1)
        if (inner := max_bytes - _size([opening, closing])) > _NOTE_BYTES:
            return "\n\n".join([opening, *_render_blocks(block.blocks, inner), closing])
    return None


def _truncate(block: Block, rows: int) -> Iterator[Block]:
    match block:
        case Chart(table=Table() as table) if table.rows:
            yield from _truncate(table, rows)
        case Table():
            yield Table(block.columns, [list(map(_short_cell, row)) for row in block.rows[:rows]])
            if len(block.rows) > rows:
                yield Paragraph(f"{counted(len(block.rows) - rows, 'more row')} left out. {_TO_SEE_ALL}")
        case Bullets():
            yield replace(block, items=[shortened(text, _TEXT_CHARACTERS) for text in block.items[:rows]])
            if len(block.items) > rows:
                yield Paragraph(f"{counted(len(block.items) - rows, 'more item')} left out. {_TO_SEE_ALL}")
        case Paragraph():
            yield replace(block, text=shortened(block.text, _TEXT_CHARACTERS))
        case Edit():
            yield replace(
                block, context=_short_facts(block.context), consequences=_short_facts(block.consequences)
            )
        case Section():
            yield replace(block, blocks=[part for each in block.blocks for part in _truncate(each, rows)])
        case _:
            yield block


def _short_cell(value: object) -> object:
    text = cell_text(value)
    return shortened(text, _CELL_CHARACTERS) if len(text) > _CELL_CHARACTERS else value


def _short_facts(facts: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(label, shortened(text, _TEXT_CHARACTERS)) for label, text in facts]


def _note(number: int, noun: str) -> str:
    return f"*{counted(number, f'more {noun}')} left out to fit a comment. {_TO_SEE_ALL}*"


def _size(texts: Sequence[str]) -> int:
    return sum(len(text.encode()) + 2 for text in texts)
