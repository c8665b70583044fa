"""The weekly report's red runs, default branch and broken tests."""

from collections.abc import Iterator

from ...analysis.reliability.figures import BranchHealth, Reliability
from ...core.wording import listed
from ..render.blocks import Badge, Block, Code, Facts, Heading, Paragraph, Phrase, out_of
from ..render.format_values import counted, percent
from .ci_tables import (
    MOST_ROWS,
    Columns,
    commit_cell,
    error_cells,
    folded_table,
    moment_text,
    name_columns,
    span_text,
)

_MOST_NAMES = 3


def branch_health(ci: Reliability) -> Iterator[Block]:
    if not ci.runs:
        return
    yield Heading("Red runs and the default branch", anchor="branch-health")
    branch, facts = ci.branch, [("Red runs", _share(ci.red_runs, ci.runs))]
    if 0 < ci.plain_runs < ci.runs:
        facts.append(("Red runs, agents' aside", _share(ci.red_plain_runs, ci.plain_runs)))
    if branch is None:
        yield Facts(facts)
        yield from _repairs_note(ci)
        yield Paragraph(
            Phrase("The default branch did not run. To judge another, name it with ", Code("--branch"), "."),
            "aside",
        )
        return
    yield _state(ci, branch)
    if 0 < branch.runs < ci.runs:
        where = f"on {branch.name}" if branch.name else "with no branch"
        facts.append((f"Red runs {where}", _share(branch.red_runs, branch.runs)))
    if (median := branch.median_time_to_green) is not None:
        times, text = branch.times_to_green, str(span_text(median))
        if len(times) > 1:
            text += f", the median of {len(times):,}; the longest took {span_text(max(times))}"
        facts.append(("Time to green", text))
    yield Facts(facts)
    yield from _repairs_note(ci)
    if branch.red_periods.height:
        yield from _red_periods(ci, branch)


def _repairs_note(ci: Reliability) -> Iterator[Block]:
    if ci.is_mostly_repairs:
        yield Paragraph(
            f"Agents' repairs make up {out_of(ci.repair_runs, ci.runs)} runs. A repair loop is red until its "
            "last run, so the share of all runs that are red says little about CI.",
            "aside",
        )


def _share(red: int, runs: int) -> str:
    return f"{percent(red / runs)} ({out_of(red, runs)})"


def _state(ci: Reliability, branch: BranchHealth) -> Paragraph:
    name = Code(branch.name) if branch.name else "CI"
    note = "" if branch.name else " Runs that name no branch stand in for the default one."
    if branch.red_since:
        since = moment_text(branch.red_since, ci.week)
        return Paragraph(Phrase(name, f" ended the week red, as it has been since {since}.{note}"), "bad")
    if not branch.green_runs:
        return Paragraph(Phrase(name, f" cannot be judged: it had no green run.{note}"), "doubt")
    state = "ended the week green" if branch.red_periods.height else "was green all week"
    return Paragraph(Phrase(name, f" {state}.{note}"), "good")


def _red_periods(ci: Reliability, branch: BranchHealth) -> Iterator[Block]:
    periods = branch.red_periods.reverse().head(MOST_ROWS)
    times = periods.select("began_at", "ended_at").rows()
    columns: Columns = {
        "Turned red": [moment_text(began, ci.week) for began, _ in times],
        "Green after": [span_text(end - began) if end else Badge("still red", "bad") for began, end in times],
        "Red runs": periods["red_runs"].to_list(),
        "First red commit": [*map(commit_cell, periods["first_bad_commit"])],
        "Red in": [*map(_names, periods["families"].to_list())],
    }
    yield from folded_table(columns, branch.red_periods.height)


def _names(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return listed([*names[:_MOST_NAMES], f"{more:,} more"] if more > 1 else names)


def broken_tests(ci: Reliability) -> Iterator[Block]:
    if ci.branch is None or ci.broken_tests.is_empty():
        return
    tests, untitled = ci.broken_tests.head(MOST_ROWS), ci.broken_tests["title"].null_count()
    counts = {"test": ci.broken_tests.height - untitled, "whole file": untitled}
    what = listed([counted(count, noun) for noun, count in counts.items() if count])
    where = (" on ", Code(ci.branch.name)) if ci.branch.name else ()
    yield Heading("Broken tests", anchor="broken-tests")
    yield Paragraph(Phrase(f"{what} failed when last run", *where, ". The oldest breakage comes first."))
    columns: Columns = name_columns(tests, "(error outside the tests)") | {
        "Age": [
            span_text(ci.as_of - began) if began < ci.as_of else "new" for began in tests["first_failed_at"]
        ],
        "Failed runs": tests["failed_runs"].to_list(),
        "First bad commit": [*map(commit_cell, tests["first_bad_commit"])],
        "Last good commit": [*map(commit_cell, tests["last_good_commit"])],
        "Projects": [", ".join(projects) for projects in tests["projects"]],
        "Error": error_cells(tests["gist"]),
    }
    yield from folded_table(columns, ci.broken_tests.height)
