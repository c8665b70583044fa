"""The parts that a report is made of. They hold raw text, which each renderer escapes in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Literal, Self

if TYPE_CHECKING:
    import polars as pl

Tone = Literal["plain", "good", "bad", "doubt", "aside"]


class Figure(str):
    """A number already written out, such as `70%`, which a table still aligns as a number."""


@dataclass(frozen=True)
class Heading:
    text: str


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

    @classmethod
    def of(cls, frame: "pl.DataFrame") -> Self:
        return cls(frame.columns, frame.rows())

    def numeric_columns(self) -> list[bool]:
        """For each column, whether it holds numbers, and so is aligned to the right."""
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

    def diff_lines(self) -> list[str]:
        return [f"- {line}" for line in self.before.splitlines()] + [
            f"+ {line}" for line in self.after.splitlines()
        ]


Block = Heading | Paragraph | Facts | Table | Edit
