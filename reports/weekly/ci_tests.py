"""The weekly report's flaky and slower tests."""

from collections.abc import Iterator

import polars as pl

from ...analysis.reliability.figures import Reliability
from ..render.blocks import Block, Code, Figure, Heading, Paragraph, Phrase, out_of
from ..render.format_values import counted, duration
from .ci_tables import MOST_ROWS, Columns, error_cells, folded_table, name_columns


def flaky_tests(ci: Reliability) -> Iterator[Block]:
    if ci.flaky_tests.is_empty() and not ci.unknown_code_runs:
        return
    yield Heading("Flaky tests", anchor="flaky-tests")
    if total := ci.flaky_tests.height:
        tests = ci.flaky_tests.head(MOST_ROWS)
        yield Paragraph(
            f"{counted(total, 'test')} both failed and passed on unchanged code: on the runner's retry, "
            "or in another run of the same commit or sources."
        )
        columns: Columns = name_columns(tests) | {
            "Flaky runs": [out_of(*counts) for counts in tests.select("flaky_runs", "runs").rows()],
            "Runs turned red": [count or None for count in tests["red_runs"]],
            "Projects": [", ".join(projects) for projects in tests["projects"]],
            "Last error": error_cells(tests["gist"]),
        }
        yield from folded_table(columns, total)
    if ci.unknown_code_runs:
        yield Paragraph(
            Phrase(
                f"Cannot tell whether the failures of {counted(ci.unknown_code_runs, 'red run')} were flaky: "
                "neither a commit nor sources show what code ran. Run the tests with ",
                Code("truegreen record"),
                ", which keeps both.",
            ),
            "doubt",
        )


def slower_tests(ci: Reliability) -> Iterator[Block]:
    if ci.slower_tests.is_empty():
        return
    yield Heading("Slower tests", anchor="slower-tests")
    for ratio in ci.slower_tests.filter(kind="suite")["ratio"]:
        yield Paragraph(
            f"Most tests take about {ratio:.1f} times as long as before. That points to the machine, or to "
            "something that they share.",
            "doubt",
        )
    slower = ci.slower_tests.filter(pl.col("kind") != "suite")
    if slower.is_empty():
        return
    tests = slower.head(MOST_ROWS)
    yield Paragraph(
        "These took clearly longer in each of their last runs than they used to, and more so than the tests "
        "that ran with them. Times are medians of passing runs."
    )
    columns: Columns = name_columns(tests, "(the whole file)") | {
        "Before": [*map(_time, tests["before_ms"])],
        "Now": [*map(_time, tests["now_ms"])],
        "Times as long": [
            Figure(f"{ratio:,.{int(ratio < 10)}f}") for ratio in tests["now_ms"] / tests["before_ms"]
        ],
        "Runs compared": [
            f"{was} before, {now} now" for now, was in tests.select("runs_now", "runs_before").rows()
        ],
        "Project": tests["project"].to_list(),
    }
    yield from folded_table(columns, slower.height)


def _time(milliseconds: float) -> Figure:
    return Figure(f"{milliseconds:.0f} ms" if milliseconds < 1000 else duration(milliseconds))
