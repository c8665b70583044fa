"""The weekly report's sections on red runs and on broken, flaky and slower tests."""

from dataclasses import replace
from datetime import UTC, timedelta

import polars as pl
import pytest
from histories import START, attempt, store_of

from truegreen.analysis.reliability.figures import read_reliability
from truegreen.analysis.weekly.calendar import Week
from truegreen.analysis.weekly.periods import Periods
from truegreen.reports.render.blocks import Document, Section, Table
from truegreen.reports.render.document import render_markdown
from truegreen.reports.weekly.ci_branch import branch_health, broken_tests
from truegreen.reports.weekly.ci_tests import flaky_tests, slower_tests

pytestmark = pytest.mark.slow

SECTIONS = (branch_health, broken_tests, flaky_tests, slower_tests)


def run(hours, commit, *, branch="main", sums="passed", pays="passed"):
    when = (START + timedelta(hours=hours)).isoformat()
    report = attempt(
        error="Error: no", sums=sums, pays=pays, opens="passed", branch=branch, commit=commit, started_at=when
    )
    for test in report["tests"]:
        test["duration_ms"] = 4000 if test["title"] == "opens" and hours >= 0 else 500
    return report


@pytest.fixture(scope="module")
def ci(tmp_path_factory):
    """`pays` fails once and passes on a re-run, `sums` breaks for good, and `opens` has become slower."""
    store = store_of(
        tmp_path_factory.mktemp("ci"),
        *(run(-24 * day, "0" * 40) for day in range(1, 6)),
        run(0, "a" * 7, pays="failed"),
        run(2, "a" * 40),
        run(24, "b" * 40, sums="failed"),
        run(30, "c" * 40, branch="topic"),
        run(96, "d" * 40, sums="failed"),
    )
    with store.reading() as database:
        return read_reliability(Periods.within(database, {}, UTC), Week.of(START, UTC))


def text(section, ci):
    return render_markdown(Document("", "", [*section(ci)]))


def rows(section, ci):
    (table,) = (block for block in section(ci) if isinstance(block, Table))
    return [dict(zip(table.columns, map(str, row), strict=True)) for row in table.rows]


def test_the_branch_has_its_red_runs_and_each_red_period(ci):
    said = text(branch_health, ci)
    assert "`main` ended the week red, as it has been since 2026-03-03 09:00." in said
    assert "60% (3 of 5)" in said and "75% (3 of 4)" in said
    assert [(row["Green after"], row["First red commit"]) for row in rows(branch_health, ci)] == [
        ("still red", "bbbbbbbb"),
        ("2.0 h", "aaaaaaaa"),
    ]


def test_without_the_default_branch_the_section_says_how_to_name_one(ci):
    assert "name it with `--branch`" in text(branch_health, replace(ci, branch=None))


def test_red_runs_that_are_mostly_repairs_are_explained(ci):
    assert "repair" not in text(branch_health, ci)
    said = text(branch_health, replace(ci, repair_runs=3, plain_runs=1, red_plain_runs=0))
    assert "repairs make up 3 of 5 runs" in said and "0% (0 of 1)" in said


def test_a_broken_test_has_its_age_and_commits(ci):
    assert rows(broken_tests, ci) == [
        {
            "Test": "sums",
            "File": "tests/cart.spec.ts",
            "Age": "3 days",
            "Failed runs": "2",
            "First bad commit": "bbbbbbbb",
            "Last good commit": "aaaaaaaa",
            "Error": "Error: no",
        }
    ]


def test_a_flaky_test_has_its_runs_and_unknown_code_is_said(ci):
    (row,) = rows(flaky_tests, ci)
    assert (row["Test"], row["Flaky runs"], row["Runs turned red"]) == ("pays", "1 of 5", "1")
    unknown = replace(ci, flaky_tests=ci.flaky_tests.clear(), unknown_code_runs=2)
    assert "Cannot tell whether the failures of 2 red runs were flaky" in text(flaky_tests, unknown)


def test_a_slower_test_has_both_times(ci):
    (row,) = rows(slower_tests, ci)
    assert (row["Test"], row["Before"], row["Times as long"]) == ("opens", "500 ms", "8.0")


def test_a_long_table_is_folded_and_counts_what_it_leaves_out(ci):
    many = ci.flaky_tests.drop("title").join(pl.DataFrame({"title": [*map(str, range(250))]}), how="cross")
    *_, table, rest = flaky_tests(replace(ci, flaky_tests=many))
    assert isinstance(rest, Section)
    assert (len(table.rows), rest.title) == (10, "190 more, of 240")


def test_sections_with_nothing_in_them_are_left_out(ci):
    frames = {name: getattr(ci, name).clear() for name in ("broken_tests", "flaky_tests", "slower_tests")}
    empty = replace(ci, runs=0, branch=None, **frames)
    assert [block for section in SECTIONS for block in section(empty)] == []
