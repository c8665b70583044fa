import re
from datetime import timedelta

import pytest
from histories import LOOSE, STRICT, attempt, spec, store_of
from typer.testing import CliRunner

import truegreen
from truegreen.cli.app import app


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    flaky = attempt(sums="failed", family="login", file="login.spec.ts")
    flaky["tests"].append({"file": "login.spec.ts", "title": "sums", "status": "passed"})
    return store_of(
        tmp_path_factory.mktemp("weekly"),
        attempt(spec(sums=STRICT), sums="passed", agent="healer", started_at="2026-02-24T09:00:00Z"),
        attempt(spec(sums=STRICT), sums="failed", agent="healer", usage={"cost_usd": 1.5}),
        attempt(spec(sums=LOOSE), sums="passed", agent="healer"),
        flaky,
    )


def weekly(store, *arguments):
    return CliRunner().invoke(app, ["weekly", "--db", str(store.path), *arguments])


@pytest.mark.slow
def test_the_latest_week_opens_with_what_changed(store):
    text = weekly(store).stdout.replace("\\", "")
    opening = text.partition("\n## ")[0]
    assert "2026-W10" in opening
    assert "1 family passes with weakened tests: `cart`" in opening
    assert "2 of 2 families ended green, against 1 of 1 last week." in opening
    assert "**Cost:** at least $1.50" in opening
    assert "| Green, none weakened | 50% (1 of 2) | 100% (1 of 1) | too few to tell |" in text
    assert "| Cost | at least $1.50 | unknown |" in text
    assert "+ expect(await total(page)).toBeTruthy();" in text
    assert "2 tests are flaky" in opening
    assert "leaves out 1 attempt with no agent named" in text


@pytest.mark.slow
def test_the_page_has_its_charts_and_a_place_for_each_link(store, tmp_path):
    report = store.weekly()
    assert {"repair_convergence", "strict_convergence", "no_artifact_rate", "cost"} <= report.charts.keys()
    assert all(chart.to_dict()["layer"] for chart in report.charts.values())
    page = report.save(tmp_path / "weekly.html").read_text(encoding="utf-8")
    links = set(re.findall(r'href="#(family-[^"]+)"', page))
    assert links
    assert links <= set(re.findall(r'id="(family-[^"]+)"', page))


def test_a_week_with_no_data_says_so(store, tmp_path):
    result = weekly(store, "--week", "2026-w20", "-o", "empty.md")
    assert result.exit_code == 0
    assert "No data for 2026-W20" in result.stderr
    assert "The nearest week with data is 2026-W10." in (tmp_path / "empty.md").read_text(encoding="utf-8")
    assert "within these filters" in weekly(store, "--agent", "nobody").stdout


@pytest.mark.parametrize("arguments", [("--week", "2025-W53"), ("--tz", "Mars/Olympus")])
def test_a_bad_week_or_zone_is_misuse(store, arguments, tmp_path):
    result = weekly(store, *arguments, "-o", "weekly.html")
    assert result.exit_code == 2
    assert arguments[1] in result.stderr
    assert not (tmp_path / "weekly.html").exists()


def test_attempts_without_times_are_counted_as_left_out(tmp_path):
    (tmp_path / "junit.xml").write_text('<testsuite name="s"><testcase classname="c" name="t"/></testsuite>')
    store = truegreen.open(tmp_path / "untimed.duckdb")
    store.ingest(tmp_path / "junit.xml")
    result = weekly(store)
    assert result.exit_code == 0
    assert "No data for any week" in result.stdout
    assert "1 attempt has no time" in result.stdout


@pytest.mark.slow
def test_many_families_fit_and_the_page_says_what_it_leaves_out(tmp_path):
    reports = (attempt(family=f"family {n}", file=f"{n}.spec.ts", sums="failed") for n in range(5001))
    store = store_of(tmp_path, *reports, step=timedelta(seconds=1))
    page = store.weekly().save(tmp_path / "weekly.html")
    assert page.stat().st_size < 10_000_000
    assert re.search("Of 5,001 families, 5,000 are listed", page.read_text(encoding="utf-8"))
