"""The views and their columns, for a person."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from .render.blocks import Block, Code, Heading, Paragraph, Phrase, Table

if TYPE_CHECKING:
    import polars as pl

MAIN_VIEWS = {
    "overview": "the whole store: the headline counts and rates",
    "families": "a spec file or named unit: did it end green, and honestly?",
    "attempts": "one run of a family, with its status, branch and agent",
    "episodes": "a repair loop, from red to the next green",
    "findings": "an edit that weakened a test or needs a look",
    "tests": "a test, with how often it passed and failed",
    "executions": "one try of one test, with its status and duration",
    "failures": "a failure, with its message and where it happened",
    "clusters": "a distinct failure, with how often it occurred",
    "flaky_tests": "a test that both failed and passed on unchanged code",
    "commits": "a scanned commit, with its decision",
    "agent_logs": "a coding agent's log: does it support the agent's claim?",
}
"""The views to start from, each with what a row is, short enough for one line."""


def index_table() -> Table:
    return Table(("view", "a row is"), [(Code(view), about) for view, about in MAIN_VIEWS.items()])


def index_blocks(columns: "pl.DataFrame") -> Iterator[Block]:
    """Yield the main views, and say how to see the rest."""
    yield index_table()
    yield Paragraph(
        Phrase(
            Code("truegreen schema VIEW"),
            " explains a view's columns.\n",
            Code("truegreen schema --all"),
            f" does so for these and {columns['view'].n_unique() - len(MAIN_VIEWS)} more views.",
        ),
        "aside",
    )


def view_blocks(columns: "pl.DataFrame") -> Iterator[Block]:
    for (view, about), own in columns.group_by("view", "about", maintain_order=True):
        yield Heading(view)
        yield Paragraph(about)
        yield Table.of(own.select("column", "type", "meaning"))
