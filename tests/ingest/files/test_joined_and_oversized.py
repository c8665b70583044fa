"""Files that hold two reports, or more items than memory should."""

import gzip
import shutil
from pathlib import Path

import pytest
from report_samples import SAMPLES

from truegreen.cli.ingest import _one_line_per_cause
from truegreen.core import limits
from truegreen.ingest.files.find import find_files, read_file

REPORTS = [
    sample for sample in SAMPLES if sample[2].lstrip().startswith(("{", "<")) and sample[0] != "mapped"
]


def read_folder(folder):
    [candidate] = find_files([folder])
    return read_file(candidate)


@pytest.mark.parametrize("between", ["", "\n", "\r\n\ufeff"])
@pytest.mark.parametrize(("name", "ending", "first"), REPORTS, ids=[s[0] + s[1] for s in REPORTS])
def test_neither_of_two_joined_reports_is_dropped_in_silence(tmp_path, name, ending, first, between):
    for other, _, second in REPORTS:
        if other == name == "go-json":
            continue  # Go's events go on, as they do for a re-run.
        (tmp_path / f"all{ending}").write_bytes((first.strip() + between + second.strip()).encode())
        result = read_folder(tmp_path)
        assert result.refusals or len(result.reports) >= 2, other
        if other == name and name in ("playwright-json", "jest-json", "junit-xml", "trx", "ctrf"):
            assert "more than one report" in result.refusals[0]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
def test_two_joined_archives_are_refused(tmp_path, kind):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/a.xml").write_text('<testsuite><testcase name="t"/></testsuite>')
    archive = Path(shutil.make_archive(tmp_path / "out/all", kind, tmp_path / "run"))
    assert len(read_folder(archive.parent).reports) == 1
    archive.write_bytes(archive.read_bytes() * 2)
    assert "more than one archive" in read_folder(archive.parent).refusals[0]


def test_a_trx_with_no_declaration_is_found_in_a_folder(tmp_path):
    (tmp_path / "a.trx").write_text(
        '<TestRun><Results><UnitTestResult testName="x" outcome="Failed"/></Results></TestRun>'
    )
    assert [test.outcome for test in read_folder(tmp_path).reports[0].tests] == ["failed"]


@pytest.mark.parametrize(
    ("opening", "item", "cause"),
    [
        (b"<testsuite>", b"<a/>", "1,000,000 XML elements"),
        (b'{"numTotalTests":1,"testResults":[{"assertionResults":[', b"{},", "2,000,000 JSON objects"),
        (b'{"schema":1,"family":"a","tests":[', b"0,", "500,000 JSON values that average under 6 bytes"),
    ],
)
def test_a_small_gzip_of_tiny_items_is_refused_with_the_limit(tmp_path, opening, item, cause):
    (tmp_path / "a.gz").write_bytes(gzip.compress(opening + item * 2_100_000, 1))
    [refusal] = read_folder(tmp_path).refusals
    assert f"more than the limit of {cause}" in refusal


def test_one_case_repeated_is_refused_below_the_limit_on_elements(tmp_path):
    (tmp_path / "a.xml").write_bytes(b"<testsuite>" + b'<testcase name="a"/>' * 200_001 + b"</testsuite>")
    assert "200,000 items that compress over 300 times" in read_folder(tmp_path).refusals[0]


def test_a_file_is_left_after_too_many_refusals(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REFUSALS", 3)
    (tmp_path / "a.jsonl").write_text('{"schema": 1, "family": "a"}\n' * 9)
    *refusals, last = read_folder(tmp_path).refusals
    assert len(refusals) == 3
    assert last.endswith("the rest was not read, after the limit of 3 refusals")


def test_many_refusals_with_one_cause_are_one_line():
    times = [f"a.jsonl: line {n}: started_at: 'x{n}y' is not a date and time" for n in range(1, 2001)]
    empty = [f"{name}.xml: it is empty" for name in "abcdef"]
    first, second, third = _one_line_per_cause([*times, *empty, "b.json: it is cut short"])
    assert first.startswith(f"{times[0]} (and 1,999 more with this cause: line 2, line 3, ")
    assert second == "a.xml: it is empty (and 5 more with this cause: b.xml, c.xml, d.xml, e.xml, f.xml)"
    assert third == "b.json: it is cut short"
