import json
import os
import re
import select
import subprocess
import sys
from pathlib import Path

import pytest
from histories import LOOSE, STRICT, attempt, spec, store_of
from typer.testing import CliRunner

from truegreen.cli.app import app

COOKBOOK = (Path(__file__).parents[2] / "docs/reference/cookbook.md").read_text(encoding="utf-8")
QUESTIONS = dict(re.findall(r"### (.*)\n\n```sql\n([^`]*)```", COOKBOOK))
FIRST_ANSWERS = {
    "Which families only look green, and what did they hide?": {"Advanced features", "Selection/navigation"},
    "What did each family cost?": {"Code-gen collapse"},
    "Which failure is commonest?": {"Could not extract code from LLM response"},
    "Which signatures does the next repair rarely clear?": {"non_executable_output"},
    "Which tests have vanished, and how?": {"Selection/navigation"},
}


def run(store, *arguments, stdin=None):
    return CliRunner().invoke(app, [*arguments, "--db", str(store.path), "--format", "json"], input=stdin)


def test_the_cookbook_is_all_found():
    assert len(QUESTIONS) == COOKBOOK.count("\n### ") >= 15
    assert FIRST_ANSWERS.keys() <= QUESTIONS.keys()


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_cookbook_question_has_an_answer(paper, question):
    first = paper.sql(QUESTIONS[question]).row(0)
    assert None not in first
    if question in FIRST_ANSWERS:
        assert first[0] in FIRST_ANSWERS[question]


def test_a_query_comes_as_text_file_or_standard_input(paper, tmp_path):
    query = "/* how many? */\r\nSELECT count(*) AS n FROM attempts;\r\n"
    (tmp_path / "q.sql").write_bytes(b"\xef\xbb\xbf" + query.encode())
    for arguments in ([query], ["q.sql"], ["--file", "q.sql"], ["-"], []):
        result = run(paper, "sql", "--family", "Accessibility", *arguments, stdin=query)
        assert json.loads(result.stdout) == [{"n": 6}], arguments


def test_schema_explains_columns_and_suggests_names(paper):
    columns = {row["column"]: row["meaning"] for row in json.loads(run(paper, "schema", "Families").stdout)}
    assert "partial ones aside" in columns["converged"]
    for arguments in (["schema", "famlies"], ["sql", "from famlies"]):
        result = run(paper, *arguments)
        assert (result.exit_code, "families" in result.stderr) == (1, True)


def test_schema_fits_a_screen_unless_all_is_asked_for(paper):
    def schema(*arguments):
        return CliRunner().invoke(app, ["schema", *arguments, "--db", str(paper.path)])

    columns, lines = paper.schema(), schema().stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert {line.split()[0] for line in lines[2:14]} <= set(columns["view"])
    assert set(columns["view"]) <= set(schema("--all").stdout.splitlines())
    assert json.loads(run(paper, "schema").stdout) == columns.to_dicts()
    assert schema("families", "--all").exit_code == 2


def test_executions_name_their_branch_and_findings_their_commit(tmp_path):
    store = store_of(
        tmp_path,
        attempt(spec(sums=STRICT), sums="failed", branch="main", commit="1a2b3c4"),
        attempt(spec(sums=LOOSE), sums="passed", branch="fix", commit="9f2c1e7"),
    )
    tries = store.sql("SELECT branch, status FROM executions ORDER BY started_at")
    assert tries.rows() == [("main", "failed"), ("fix", "passed")]
    assert store.findings().select("commit", "position").rows() == [("9f2c1e7", 1)]


@pytest.mark.slow
def test_the_prompt_survives_errors_and_ctrl_c_keeps_history_and_holds_no_lock(tmp_path):
    pty = pytest.importorskip("pty")
    store = store_of(tmp_path, attempt(sums="passed"))
    keyboard, terminal = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-c", "from truegreen.cli.app import main; main()", "sql", "--db", store.path],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"XDG_STATE_HOME": str(tmp_path), "TERM": "dumb"},
    )

    def answer(typed, seconds=60):
        os.write(keyboard, typed.encode())
        shown = ""
        while not shown.endswith("truegreen> ") and select.select([keyboard], [], [], seconds)[0]:
            shown += os.read(keyboard, 4096).decode(errors="replace")
        return shown

    try:
        answer("")
        assert "Did you mean" in answer("from famlies;\n")
        store_of(tmp_path, attempt(sums="passed"), attempt(sums="passed"))
        assert "n;2" in answer("select 'n;'\n|| count(*) from attempts;\n")
        answer("from range(1000000000000) where range < 0 or hash(range) = 1;\n", seconds=1)
        process.send_signal(2)
        assert answer("").endswith("truegreen> ")
        os.write(keyboard, b".quit\n")
        assert process.wait(60) == 0
    finally:
        process.kill()
    assert "famlies" in (tmp_path / "truegreen/sql_history").read_text()
