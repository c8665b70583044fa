"""Blocks as text. On a terminal they wrap to its width; in a pipe no line is wrapped or cut."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import assert_never

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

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
    Tone,
)
from .excerpts import LineKind, PieceKind, diff_lines, message_pieces
from .format_values import cell_text, counted

TERMINAL_ROWS = 1000
_STYLES: dict[Tone, str] = {
    "plain": "",
    "good": "bold green",
    "bad": "bold red",
    "doubt": "bold yellow",
    "aside": "dim",
}
_EXCERPT_STYLES: dict[LineKind | PieceKind, str] = {
    "removed": "red",
    "added": "green",
    "mark": "bold underline",
    "cut": "dim",
}
_GAP = 2
_MIN_WRAP_WIDTH = 20


def print_blocks(blocks: Iterable[Block], console: Console) -> None:
    for index, block in enumerate(blocks):
        if index:
            console.line()
        match block:
            case Heading():
                _print_line(console, block.text, "bold underline")
            case Paragraph():
                _print_line(console, block.text, _STYLES[block.tone])
            case Facts():
                _print_facts(console, block.rows)
            case Table():
                _print_table(console, block)
            case Edit():
                _print_edit(console, block)
            case Tiles():
                rows = [(tile.label, tile.value, tile.detail) for tile in block.tiles]
                _print_facts(console, rows, [_STYLES[tile.tone] for tile in block.tiles])
            case Bullets():
                items = enumerate(block.items, 1)
                _print_facts(console, [(f"{n}." if block.ordered else "-", text) for n, text in items])
            case Chart():
                _print_line(console, block.caption, "dim")
                if block.table:
                    _print_table(console, block.table)
            case Message():
                _print_excerpt(console, message_pieces(block))
            case Diff():
                _print_line(console, block.path, "bold")
                _print_excerpt(console, [(line.kind, f"{line}\n") for line in diff_lines(block)])
            case Section():
                title = " · ".join(map(str, [block.title, *block.badges]))
                print_blocks([Heading(title), *block.blocks], console)
            case _:
                assert_never(block)


def _cell(value: object) -> str:
    if isinstance(value, Phrase):
        return "".join(f"`{_cell(part)}`" if isinstance(part, Code) else _cell(part) for part in value.parts)
    return cell_text(value).expandtabs(4)


def _print_line(console: Console, text: str, style: str = "") -> None:
    console.print(Text(_cell(text), style), soft_wrap=not console.is_terminal)


def _print_excerpt(console: Console, pieces: Iterable[tuple[LineKind | PieceKind, str]]) -> None:
    text = Text.assemble(*((piece, _EXCERPT_STYLES.get(kind, "")) for kind, piece in pieces))
    text.rstrip()
    console.print(text, soft_wrap=not console.is_terminal)


def _print_facts(console: Console, rows: Sequence[Sequence[object]], styles: Sequence[str] = ()) -> None:
    cells = [[_cell(value) for value in row] for row in rows]
    if not console.is_terminal:
        console.file.writelines(f"{' ' * _GAP}{line}\n" for line in _aligned(cells))
        return
    grid = RichTable.grid(*(Column(overflow="fold") for _ in _widths(cells)), padding=(0, _GAP, 0, 0))
    for row, style in zip_longest(cells, styles):
        grid.add_row(*map(Text, row), style=style)
    console.print(Padding.indent(grid, _GAP))


def _print_edit(console: Console, edit: Edit) -> None:
    _print_line(console, edit.title, _STYLES[edit.tone])
    sides = [("before", edit.before, "red"), ("after", edit.after or "(gone)", "green")]
    code = sides if edit.before or edit.after else []
    rows = [
        *((label, text, "") for label, text in edit.context),
        *((label, text or "(nothing)", style) for label, text, style in code),
        *((label, text, "") for label, text in edit.consequences),
    ]
    _print_facts(console, [row[:2] for row in rows], [row[2] for row in rows])


def _print_table(console: Console, table: Table) -> None:
    header = [_cell(name) for name in table.columns]
    numeric = table.numeric_columns()
    if not console.is_terminal:
        # rich would take minutes over the rows that a query can return.
        cells = [[_cell(value) for value in row] for row in table.rows]
        rule = ["-" * width for width in _widths([header, *cells])]
        console.file.writelines(f"{line}\n" for line in _aligned([header, rule, *cells], numeric))
        return

    cells = [[_cell(value) for value in row] for row in table.rows[:TERMINAL_ROWS]]
    widths = _fit_widths(_widths([header, *cells]), console.width - _GAP * (len(header) - 1))
    if widths is None:
        _print_records(console, header, cells)
    else:
        columns = (
            Column(Text(name), width=width, overflow="fold", justify="right" if right else "left")
            for name, width, right in zip(header, widths, numeric, strict=True)
        )
        grid = RichTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for row in cells:
            grid.add_row(*map(Text, row))
        console.print(grid)
    if left_out := len(table.rows) - len(cells):
        _print_line(console, f"{counted(left_out, 'more row')}: pipe the output to see them all.", "dim")


def _print_records(console: Console, header: list[str], cells: list[list[str]]) -> None:
    """Print a table that is too wide for the terminal, as one labelled line for each value."""
    if not cells:
        _print_line(console, ", ".join(header), "bold")
    for number, row in enumerate(cells, 1):
        _print_line(console, f"Row {number}", "bold")
        _print_facts(console, list(zip(header, row, strict=True)))


def _fit_widths(widths: list[int], max_width: int) -> list[int] | None:
    """Narrow the widest columns to fit. Return None if they would be too narrow to read."""
    for limit in range(max(max_width, _MIN_WRAP_WIDTH), _MIN_WRAP_WIDTH - 1, -1):
        narrowed = [min(width, limit) for width in widths]
        if sum(narrowed) <= max_width:
            return narrowed
    return None


def _widths(cells: Sequence[Sequence[str]]) -> list[int]:
    return [
        max(cell_len(line) for cell in column for line in cell.split("\n"))
        for column in zip(*cells, strict=True)
    ]


def _aligned(cells: Sequence[Sequence[str]], numeric: Sequence[bool] = ()) -> Iterator[str]:
    widths = _widths(cells)
    rights = numeric or [False] * len(widths)
    for row in cells:
        for line in zip_longest(*(cell.split("\n") for cell in row), fillvalue=""):
            padded = (
                " " * (width - cell_len(text)) + text if right else text + " " * (width - cell_len(text))
                for text, width, right in zip(line, widths, rights, strict=True)
            )
            yield (" " * _GAP).join(padded).rstrip()
