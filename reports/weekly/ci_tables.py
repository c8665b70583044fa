"""What the weekly report's tables of tests have in common."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import polars as pl

from ...analysis.weekly.calendar import Week
from ...core.wording import clipped
from ..render.blocks import Block, Code, Figure, Section, Table
from ..render.format_values import counted, duration
from ..render.labels import distinct_labels

MOST_ROWS = 200
_UNFOLDED_ROWS = 10
_LONGEST_NAME = 70
_LONGEST_ERROR = 100

Columns = dict[str, Sequence[object]]


def folded_table(columns: Columns, total: int) -> Iterator[Block]:
    """Yield the first rows, and the rest folded. Empty columns are left out; `total` counts all rows."""
    filled = {name: cells for name, cells in columns.items() if any(cell not in (None, "") for cell in cells)}
    rows = list(zip(*filled.values(), strict=True))
    yield Table(list(filled), rows[:_UNFOLDED_ROWS])
    if rest := rows[_UNFOLDED_ROWS:]:
        title = f"{len(rest):,} more" + (f", of {total - _UNFOLDED_ROWS:,}" if total > len(rows) else "")
        yield Section(title, [Table(list(filled), rest)])


def name_columns(tests: pl.DataFrame, untitled: str = "") -> Columns:
    """Return the columns that name each test and its file. The family stands in for an unknown file."""
    titles, files = tests["title"].fill_null(untitled), tests["file"].fill_null(tests["family"])
    return {"Test": _labels(titles), "File": _labels(files)}


def _labels(names: pl.Series) -> list[str]:
    labels = distinct_labels(names, _LONGEST_NAME)
    return [labels[name] for name in names]


def error_cells(gists: pl.Series) -> list[str]:
    return [clipped(gist or "", _LONGEST_ERROR) for gist in gists]


def commit_cell(commit: str | None) -> Code | None:
    """Return a commit's id, cut short if it is a full one."""
    return Code(commit[:8] if len(commit) >= 40 else commit) if commit else None


def moment_text(moment: datetime, week: Week) -> str:
    """Format a time by the week's clocks, in a form that a table can sort."""
    return f"{moment.astimezone(week.zone):%Y-%m-%d %H:%M}"


def span_text(span: timedelta) -> Figure:
    """Format a length of time, in days from two days up."""
    return Figure(counted(span.days, "day") if span.days >= 2 else duration(span.total_seconds() * 1000))
