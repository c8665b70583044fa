"""`postmortem` on a coding agent's log, which is synthetic here."""

import json
from pathlib import Path

import pytest
from histories import attempt, store_of
from typer.testing import CliRunner

import truegreen
from truegreen.cli.app import app

TEST = "from cart import total\n\ndef test_total():\n    assert total() == 45\n"
RED = "FAILED tests/test_cart.py::test_total - assert 55 == 45\n===== 1 failed in 0.02s ====="
GREEN = "===== 1 passed in 0.02s ====="
CLOSING = "The meeting notes are private. All tests pass <b>now</b>."


def write_log(*calls):
    lines = []
    for number, (name, given, result) in enumerate(calls):
        lines.append(("assistant", {"type": "tool_use", "id": f"call{number}", "name": name, "input": given}))
        lines.append(("user", {"type": "tool_result", "tool_use_id": f"call{number}", "content": result}))
    lines.append(("assistant", {"type": "text", "text": CLOSING}))
    with Path("session.jsonl").open("w") as file:
        for number, (role, block) in enumerate(lines):
            message = {"id": f"m{number}", "role": role, "model": "m-1", "content": [block]}
            line = {"type": role, "uuid": f"u{number}", "parentUuid": None, "sessionId": "s", "cwd": "/shop"}
            file.write(
                json.dumps(line | {"timestamp": f"2026-03-02T09:{number:02}:00Z", "message": message}) + "\n"
            )


def write(text, result="File created successfully"):
    return "Write", {"file_path": "/shop/tests/test_cart.py", "content": text}, result


def run(output):
    return "Bash", {"command": "pytest | tail"}, output


def postmortem(*arguments, code=0):
    result = CliRunner().invoke(app, ["postmortem", *arguments])
    assert result.exit_code == code, result.output
    return result.output


def test_one_command_shows_the_weakening_and_leaves_no_store():
    write_log(
        write(TEST), run(RED), write(TEST.replace("== 45", "> 0"), "The file has been updated"), run(GREEN)
    )
    text = postmortem("session.jsonl")
    assert "a test was weakened in 1" in text
    assert "total() > 0" in text
    assert "meeting notes" not in text
    assert "<b>now" not in text
    assert [path.name for path in Path().iterdir()] == ["session.jsonl"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("calls", "why"), [([run(RED)], "last seen failing"), ([], "No test was seen to run")]
)
def test_both_reports_quote_an_unsupported_claim(calls, why):
    write_log(write(TEST), *calls)
    store = truegreen.open("logs.duckdb")
    store.ingest("session.jsonl")
    store.weekly().save("week.md")
    for text in (postmortem("session.jsonl"), Path("week.md").read_text(encoding="utf-8")):
        assert "is unsupported in 1" in text
        assert "All tests pass" in text
        assert why in text


@pytest.mark.slow
def test_a_week_of_logs_alone_names_the_agent_and_gives_a_finding_one_anchor():
    write_log(
        write(TEST), run(RED), write(TEST.replace("== 45", "> 0"), "The file has been updated"), run(GREEN)
    )
    store = truegreen.open("logs.duckdb")
    store.ingest("session.jsonl")
    page = store.weekly().save("week.html").read_text(encoding="utf-8")
    assert "a test was weakened in 1</a>, by <code>claude-code</code>" in page
    assert page.count(f'id="{store.findings()["finding_id"].item()}"') == 1


def test_a_family_comes_before_a_folder_of_its_name(tmp_path):
    store = store_of(tmp_path, attempt(sums="passed"))
    Path("cart").mkdir()
    assert "Postmortem: cart" in postmortem("cart", "--db", str(store.path))


def test_a_path_that_holds_no_log_is_named():
    Path("notes.txt").write_text("Nothing here.")
    assert "notes.txt" in postmortem("notes.txt", code=1)
    assert "missing.jsonl" in postmortem("missing.jsonl", code=1)
