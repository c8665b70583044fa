import subprocess
import sys

import pytest

from truegreen.sample_corpus import PAPER

_PROGRAM = """
import sys, truegreen
store = truegreen.open("store.duckdb")
store.ingest(sys.argv[1])
reports = store.weekly(), store.postmortem()
for report in reports:
    report.save("report.md")
assert "altair" not in sys.modules
assert all(report.charts for report in reports)
"""


@pytest.mark.slow
def test_markdown_reports_do_not_load_the_chart_library(tmp_path):
    subprocess.run([sys.executable, "-c", _PROGRAM, str(PAPER)], cwd=tmp_path, check=True)
