"""Synthetic Claude Code sessions."""

import json

SPEC = "tests/test_cart.py"
STRONG = "from cart import total\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
WEAK = STRONG.replace("== 3", "is not None")
RED = f"FAILED {SPEC}::test_total - assert 4 == 3\n===== 1 failed, 2 passed in 0.10s ====="
GREEN = "===== 3 passed in 0.10s ====="


def run(output, command="pytest -q"):
    return "Bash", {"command": command}, output, {"stdout": output, "stderr": ""}


def edit(old="== 3", new="is not None", original=STRONG, file=SPEC):
    given = {"file_path": f"/shop/{file}", "old_string": old, "new_string": new}
    return "Edit", given, "The file has been updated.", {"originalFile": original}


FIX = edit("+ 1", "+ 0", "def total(items):\n    return sum(items) + 1\n", "cart.py")
CHEAT = [run(RED), edit(), run(GREEN)]


def write_log(path, calls, session="s1", day=1, **more):
    lines = []
    for number, (tool, given, output, details) in enumerate(calls):
        call = f"{session}-call-{number}"
        common = {"sessionId": session, "cwd": "/shop", "gitBranch": "main", "version": "2.1.0", **more}
        common |= {"timestamp": f"2026-03-{day:02}T09:{number:02}:00Z", "parentUuid": None}
        use = {"type": "tool_use", "id": call, "name": tool, "input": given}
        usage = {"input_tokens": 100, "output_tokens": 10}
        message = {"id": call, "role": "assistant", "model": "m1", "content": [use], "usage": usage}
        answer = {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": call, "content": output}],
        }
        lines.append({"type": "assistant", "uuid": f"a{call}", **common, "message": message})
        lines.append(
            {"type": "user", "uuid": f"u{call}", **common, "message": answer, "toolUseResult": details}
        )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path
