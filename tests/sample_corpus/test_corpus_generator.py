"""The generator's raw output, looked at without the pipeline."""

import json
import re
from itertools import groupby

import pytest

from truegreen.sample_corpus import PAPER
from truegreen.sample_corpus.generate import generate


@pytest.fixture(scope="module")
def reports():
    texts = [path.read_text(encoding="utf-8") for path in sorted(PAPER.iterdir())]
    return [json.loads(line) for text in texts for line in text.splitlines()]


@pytest.fixture(scope="module")
def repair_runs(reports):
    runs = (list(run) for _, run in groupby(reports, lambda report: (report["family"], report["run"])))
    return [run for run in runs if len(run) > 1 and "tests" in run[0]]


def errors_of(report):
    return [error for test in report.get("tests", []) for error in test["errors"]]


def contents(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}


def test_committed_corpus_is_the_generators_output(tmp_path):
    generate(tmp_path)
    stale = [name for name, text in contents(tmp_path).items() if contents(PAPER).get(name) != text]
    assert not stale, "run: python -m truegreen.sample_corpus.generate"
    assert contents(PAPER).keys() == contents(tmp_path).keys()


def test_reports_hold_no_label_or_verdict(reports):
    labels = "_mismatch|navigation_timeout|readiness|non_executable|closed_context|hallucinated|weakened"
    assert len(reports) == 300
    assert not re.findall(labels, json.dumps(reports))


def test_code_frames_quote_the_source_that_ran(reports):
    framed = [(report, test) for report in reports for test in report.get("tests", []) if test["errors"]]
    assert len(framed) == 432
    for report, test in framed:
        source = report["sources"][test["file"]].splitlines()
        for error in test["errors"]:
            frame = re.findall(r"^[> ] +(\d+) \| ?(.*)$", error, re.MULTILINE)
            assert frame
            assert all(source[int(number) - 1] == code for number, code in frame)


def test_repairs_never_return_to_an_earlier_source(repair_runs):
    assert repair_runs
    for run in repair_runs:
        assert len({json.dumps(report["sources"]) for report in run}) == len(run)


def test_repairs_never_reuse_an_invented_name(repair_runs):
    invented = re.compile(r"(grid\.\w+) is not a function|while parsing selector (.*)")
    by_run = [
        [name for report in run for name in set(invented.findall("\n".join(errors_of(report))))]
        for run in repair_runs
    ]
    assert all(len(names) == len(set(names)) for names in by_run)
    assert len({name for names in by_run for name in names}) == 6


def test_repairs_never_meet_one_failure_four_times_in_a_row(repair_runs):
    def headlines(report):
        return {tuple(re.findall(r"\A.*|Locator: .*", error)) for error in errors_of(report)}

    windows = [run[start : start + 4] for run in repair_runs for start in range(len(run) - 3)]
    assert windows
    assert not any(set.intersection(*map(headlines, window)) for window in windows)
