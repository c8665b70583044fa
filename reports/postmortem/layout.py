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
    """Drop empty columns, and leave a finding's anchor at its first place only, unless it is `elsewhere`."""
    taken: set[str | None] = set(elsewhere)

    def claimed(anchor: str | None) -> str | None:
        is_free = anchor not in taken
        taken.add(anchor)
        return anchor if is_free else None

    def tidy(block: Block) -> Block:
        match block:
            case Section():
                return replace(block, blocks=list(map(tidy, block.blocks)))
            case Chart(table=Table() as table):
                return block.with_table(_without_empty_columns(table))
            case Table():
                return replace(_without_empty_columns(block), anchors=list(map(claimed, block.anchors)))
            case Edit():
                return replace(block, anchor=claimed(block.anchor))
        return block

    return list(map(tidy, blocks))


def _without_empty_columns(table: Table) -> Table:
    kept = [n for n in range(len(table.columns)) if any(row[n] not in (None, "") for row in table.rows)]
    if not kept:
        return table
    rows = [[row[n] for n in kept] for row in table.rows]
    return replace(table, columns=[table.columns[n] for n in kept], rows=rows)
