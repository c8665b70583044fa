"""What is done to a postmortem's blocks whichever part made them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..render.blocks import Block, Chart, Edit, Heading, Section, Table


def folded(part: Iterable[Block]) -> Iterator[Section]:
    """Yield a part that begins with its heading as a folded section, or nothing if it is empty."""
    match list(part):
        case [Heading() as heading, *blocks]:
            yield Section(heading.text, blocks, heading.anchor)


def tidied(blocks: Iterable[Block], elsewhere: Iterable[str] = ()) -> list[Block]:
    """Drop empty columns, and leave a finding's anchor on its first card only, unless it is `elsewhere`."""
    taken: set[str | None] = set(elsewhere)

    def tidy(block: Block) -> Block:
        match block:
            case Section():
                return replace(block, blocks=list(map(tidy, block.blocks)))
            case Chart(table=Table() as table):
                return replace(block, table=_without_empty_columns(table))
            case Table():
                return _without_empty_columns(block)
            case Edit() if block.anchor in taken:
                return replace(block, anchor=None)
            case Edit():
                taken.add(block.anchor)
        return block

    return list(map(tidy, blocks))


def _without_empty_columns(table: Table) -> Table:
    kept = [n for n in range(len(table.columns)) if any(row[n] not in (None, "") for row in table.rows)]
    if not kept:
        return table
    rows = [[row[n] for n in kept] for row in table.rows]
    return replace(table, columns=[table.columns[n] for n in kept], rows=rows)
