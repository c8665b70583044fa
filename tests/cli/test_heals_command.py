import json
import re

import polars as pl
import pytest
from browser import chromium, open_page  # noqa: F401
from histories import attempt, store_of
from typer.testing import CliRunner

from truegreen.cli.app import app
from truegreen.reports.render.document import render_markdown
from truegreen.sample_corpus import HEALS

HOSTILE = "Cancel</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    heal = {"locator_key": "Pay", "old_locator": "#a", "new_locator": "#b", "old_name": "Submit"}
    heals = [heal | {"new_name": HOSTILE, "healed_at": f"2026-03-02T09:0{n}:00Z"} for n in range(3)]
    store = store_of(tmp_path_factory.mktemp("heals"), attempt(heals=heals, family="pay", run="real"))
    store.ingest(HEALS, run="sample")
    return store


def heals(store, *arguments, status=0):
    result = CliRunner().invoke(app, ["heals", "--db", str(store.path), *map(str, arguments)])
    assert result.exit_code == status, result.output
    return result


def test_a_person_gets_every_analysis_with_its_limits(store):
    text = heals(store).stdout
    for expected in (
        "Of 42 removed elements, 17 (40.5%) were healed onto another.",
        "103 of 122 accepted heals were right",
        "No threshold separates removed from surviving elements.",
        "cannot speak for thresholds below 0.665",
        "unanimous in 52 of 55 usable scenarios, and right in 52",
        "unanimous in 34 of 78 usable scenarios, and so wrong",
        f"Submit → {HOSTILE} (3 times)",
        "truegreen review --false ",
    ):
        assert expected in text


@pytest.mark.parametrize(
    ("flags", "view"),
    [
        ([], "heal_tiers"),
        (["--sweep"], "heal_sweep"),
        (["--consensus"], "heal_consensus"),
        (["--by", "Provider"], "heal_consensus_by_provider"),
        (["--consensus", "--by", "pool"], "heal_consensus_by_pool"),
        (["--queue"], "heal_queue"),
    ],
)
def test_a_flag_picks_the_one_table_for_a_program(store, flags, view):
    rows, expected = json.loads(heals(store, *flags, "--format", "json").stdout), store.sql(f"FROM {view}")
    assert (len(rows), list(rows[0])) == (expected.height, expected.columns)


def test_the_sweep_lists_each_unbeaten_threshold_with_intervals_and_a_warning(store):
    text = heals(store, "--sweep").stdout
    ranges = [
        (float(low), float(high or low))
        for low, high in re.findall(r"^([\d.]+)(?: to ([\d.]+))? .*%\]", text, re.MULTILINE)
    ]
    listed = store.heal_sweep().filter(
        pl.any_horizontal(pl.col("threshold").is_between(*each) for each in ranges[1:])
    )
    assert 0.93 in listed["threshold"]
    assert listed["unbeaten"].all()
    assert listed.equals(store.heal_sweep().filter("unbeaten", pl.col("threshold") > ranges[0][1]))
    assert "hindsight" in text


def test_long_locators_keep_the_part_that_differs(tmp_path):
    path = "main > section.checkout > " * 6
    heal = {"old_locator": "#pay", "old_name": "Submit", "new_name": "Cancel"}
    logged = [
        heal | {"locator_key": f"{path}#{name} > {path}", "new_locator": f"#{name}"}
        for name in ("visa", "amex")
    ]
    text = heals(store_of(tmp_path, attempt(heals=logged)), "--queue").stdout
    assert ("#visa" in text, "#amex" in text, path in text) == (True, True, False)


def test_the_queue_alone_has_every_id(store):
    text = heals(store, "--queue").stdout
    ids = store.heal_queue()["heal_id"]
    assert len(ids) == 7
    assert all(heal_id[:10] in text for heal_id in ids)


def test_an_empty_table_is_explained(store):
    result = heals(store, "--run", "real", "--format", "json")
    assert (result.stdout, "--queue" in result.stderr) == ("[]\n", True)
    assert "No heal matches run other." in heals(store, "--run", "other").stderr
    assert "one of --sweep" in heals(store, "--sweep", "--queue", status=2).stderr


def test_the_page_draws_its_charts_sorts_shares_and_keeps_text(store, tmp_path, open_page):  # noqa: F811
    heals(store, "-o", tmp_path / "heals.html")
    page = open_page(tmp_path / "heals.html")
    assert [marks > 10 for marks in page.charts] == [True, True]
    assert HOSTILE in page.text
    assert (page.errors, page.requests) == ([], [])
    columns = page.page.evaluate(
        """() => [...document.querySelectorAll("th")].map(header => {
            header.click();
            const { rows } = header.closest("table").tBodies[0];
            return [...rows].map(row => row.cells[header.cellIndex].textContent);
        })"""
    )
    shares = [[int(n) for n in re.findall(r"\((\d+)%\)", " ".join(column))] for column in columns]
    assert sum(map(bool, shares)) == 18
    assert all(each == sorted(each, reverse=True) for each in shares)


@pytest.mark.slow
def test_the_postmortem_and_the_weekly_report_show_heals(store):
    assert "RemovedElement" in render_markdown(store.postmortem().document)
    assert "Of 3 heals applied" in render_markdown(store.postmortem("pay").document)
    assert "Of 3 heals applied" in render_markdown(store.weekly("2026-W10").document)
    assert "suspect heal" not in render_markdown(store.weekly("2026-W11").document)


def test_heals_with_no_attempt_are_still_reported(store):
    assert "Of 5 heals applied" in render_markdown(store.postmortem(run="sample").document)
    assert "Of 5 heals applied" in render_markdown(store.weekly(run="sample").document)


@pytest.mark.slow
def test_with_no_heals_it_says_how_to_get_some_and_other_reports_say_nothing(tmp_path):
    store = store_of(tmp_path, attempt())
    result = heals(store)
    assert (result.stdout, "truegreen ingest" in result.stderr) == ("", True)
    assert store.heal_report().charts == {}
    for report in (store.postmortem(), store.weekly()):
        assert "Locator heals" not in render_markdown(report.document)
