"""The parts that a report is made of. They hold raw text, which each renderer escapes in its own way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Literal, Self

if TYPE_CHECKING:
    import altair as alt
    import polars as pl

Tone = Literal["plain", "good", "bad", "doubt", "aside"]


class Figure(str):
    """A number already written out, such as `70%`, which a table still aligns as a number."""


@dataclass(frozen=True)
class Link:
    """Text that leads to a heading, section, edit or row of the same document, if that is there."""

    text: str
    anchor: str

    def __str__(self) -> str:
        return self.text


class Target(Link):
    """A place within a paragraph or a list that links can lead to, shown as a link to itself."""


@dataclass(frozen=True)
class Badge:
    """A table cell that holds a verdict or status."""

    text: str
    tone: Tone

    def __str__(self) -> str:
        return self.text


class Code(str):
    """A command, a setting or an id, which is set as code."""


class Phrase(str):
    """A text with links or code in it. It can stand wherever a text can, and reads as its parts joined."""

    parts: tuple[str | Link, ...]

    def __new__(cls, *parts: str | Link) -> Self:
        phrase = super().__new__(cls, "".join(map(str, parts)))
        phrase.parts = parts
        return phrase


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[2, 3, 4] = 2
    anchor: str | None = None


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Facts:
    """Short labelled lines: a label, then one or more values, aligned in columns."""

    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    anchors: Sequence[str | None] = ()
    """One for each row, if links lead to rows."""

    @classmethod
    def of(cls, frame: "pl.DataFrame") -> Self:
        return cls(frame.columns, frame.rows())

    def without_empty_columns(self) -> Self:
        """Return the table less the columns in which no row has a value."""
        kept = [
            index
            for index in range(len(self.columns))
            if any(row[index] not in (None, "", "n/a") for row in self.rows)
        ]
        rows = [[row[index] for index in kept] for row in self.rows]
        return replace(self, columns=[self.columns[index] for index in kept], rows=rows)

    def numeric_columns(self) -> list[bool]:
        """Return whether each column holds numbers, and so is aligned to the right."""
        firsts = (
            next((row[index] for row in self.rows if row[index] is not None), None)
            for index in range(len(self.columns))
        )
        return [type(value) in (int, float, Decimal, Figure) for value in firsts]


@dataclass(frozen=True)
class Edit:
    """A change to a test, with the evidence for judging it."""

    title: str
    tone: Tone
    context: Sequence[tuple[str, str]]
    before: str
    after: str
    consequences: Sequence[tuple[str, str]]
    anchor: str | None = None
    """A page shows it, as a link to this edit."""


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    detail: str = ""
    tone: Tone = "plain"
    leads_to: str | None = None
    """The anchor of its evidence."""


@dataclass(frozen=True)
class Tiles:
    """The headline figures."""

    tiles: Sequence[Tile]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    ordered: bool = False


@dataclass(frozen=True)
class Chart:
    """A chart, drawn only in HTML. Other formats show `table`, if there is one."""

    chart: "alt.TopLevelMixin"
    caption: str
    table: Table | None = None
    is_small: bool = False
    """Set it on each of a run of charts, and a page puts them in one grid."""

    def with_table(self, table: Table) -> "Chart":
        return Chart(self.chart, self.caption, table, self.is_small)


Build = Callable[[], "alt.TopLevelMixin"]


class DeferredChart(Chart):
    """A chart block that takes a function for its chart, and calls it only when the chart is read."""

    _chart: "Build | alt.TopLevelMixin"

    def __init__(
        self,
        chart: "Build | alt.TopLevelMixin",
        caption: str,
        table: Table | None = None,
        is_small: bool = False,
    ) -> None:
        vars(self).update(_chart=chart, caption=caption, table=table, is_small=is_small)

    @property
    def chart(self) -> "alt.TopLevelMixin":
        return self._chart() if callable(self._chart) else self._chart

    def with_table(self, table: Table) -> Chart:
        return DeferredChart(self._chart, self.caption, table, self.is_small)


@dataclass(frozen=True)
class Message:
    """An error text, with the parts that its signatures' rules matched marked."""

    text: str
    marks: Sequence[str] = ()


@dataclass(frozen=True)
class Diff:
    """Two versions of a file, shown as their changed lines with a little context."""

    path: str
    before: str
    after: str


@dataclass(frozen=True)
class Section:
    """A collapsible part with a title."""

    title: str
    blocks: Sequence["Block"]
    anchor: str | None = None
    """A page shows a link to it beside the title."""
    badges: Sequence[Badge] = ()
    unfolded: bool = False
    searchable: bool = False
    """Set it on each of a run of sections, and a page puts one search box above them.

    The search reads their titles, their badges and all that is folded within them.
    """


Block = Heading | Paragraph | Facts | Table | Edit | Tiles | Bullets | Chart | Message | Diff | Section


@dataclass(frozen=True)
class Document:
    """A whole report, its most important blocks first."""

    title: str
    subtitle: str
    blocks: Sequence[Block]


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield the blocks and all that their sections hold, in the order of the page."""
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)


def anchors_in(blocks: Sequence[Block]) -> set[str]:
    """Return the anchors that a link can lead to."""
    anchors = set()
    for block in walk(blocks):
        if isinstance(block, Heading | Section | Edit) and block.anchor:
            anchors.add(block.anchor)
        elif isinstance(block, Table):
            anchors.update(filter(None, block.anchors))
        elif isinstance(block, Paragraph | Bullets):
            for text in block.items if isinstance(block, Bullets) else [block.text]:
                parts = text.parts if isinstance(text, Phrase) else ()
                anchors.update(part.anchor for part in parts if isinstance(part, Target))
    return anchors


def out_of(part: int, whole: int) -> Figure:
    return Figure(f"{part:,} of {whole:,}")
