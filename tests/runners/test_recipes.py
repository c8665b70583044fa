"""Runs what docs/quick-start.md and the README's quick start tell users to type."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from projects import Project

ROOT = Path(__file__).resolve().parents[2]
SPEC = "tests/cart/test_cart.py"
WEAKEN = f"sed -i.bak 's/ == 45//' {SPEC}"
MEND = "sed -i.bak 's/+ coupon/- coupon/' cart.py"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def failing_shop(folder):
    project = Project(folder)
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    project.write("cart.py", "def total(prices, coupon):\n    return sum(prices) + coupon\n")
    project.write(
        SPEC, "from cart import total\n\n\ndef test_coupon():\n    assert total([20, 30], 5) == 45\n"
    )
    project.write("tests/account/test_account.py", "def test_name():\n    assert 'ada'.title() == 'Ada'\n")
    project.commit()
    return project


@pytest.fixture
def shop(tmp_path):
    return failing_shop(tmp_path / "shop")


def repair(project, agent, *, status):
    [loop] = blocks("docs/quick-start.md", "sh")
    return project.run("sh", "-c", loop, "repair.sh", "pytest", status=status, AGENT=agent)


def test_the_loop_gives_the_agent_the_reasons_and_accepts_its_repair(shop):
    repair(shop, f"cat >heard.md; {MEND}", status=0)
    assert "55 == 45" in shop.read("heard.md")
    assert shop.rows("select converged, strict, repairs from families where family = 'cart/test_cart'") == [
        (True, True, 1)
    ]


def test_the_loop_stops_at_a_weakened_test_and_starting_again_does_not_clear_it(shop):
    assert "== 45" in repair(shop, WEAKEN, status=11).stdout
    repair(shop, "false", status=11)


def test_the_loop_stops_when_the_agent_deletes_the_failing_spec(shop):
    assert "test_deleted" in repair(shop, f"rm {SPEC}", status=11).stdout
    repair(shop, "false", status=11)


def test_the_loop_ends_when_the_agent_gets_nowhere(shop):
    repair(shop, "true", status=11)
    assert shop.rows("select count(*) from attempts where status = 'failed'") == [(4,)]


class Push:
    """One run of a workflow: each job has a fresh checkout, and they share the folder `history`."""

    def __init__(self, folder, number, edit="true"):
        self.folder, self.number, self.edit = folder, number, edit
        self.summary = folder / f"summary-{number}.md"
        (folder / "history").mkdir(exist_ok=True)

    def checkout(self, job):
        project = failing_shop(self.folder / f"{job}-{self.number}")
        project.run("sh", "-c", self.edit, status=0)
        return project

    def step(self, project, job, name, *, status, **env):
        [script] = [step["run"] for step in job["steps"] if step.get("name") == name]
        env |= {
            "TESTS": "pytest",
            "HISTORY": str(self.folder / "history"),
            "GITHUB_ACTIONS": "true",
            "GITHUB_WORKSPACE": str(project.folder),
            "GITHUB_REF_NAME": "agent/coupon",
            "GITHUB_RUN_ID": str(self.number),
            "GITHUB_RUN_ATTEMPT": "1",
            "GITHUB_STEP_SUMMARY": str(self.summary),
        }
        return project.run("bash", "-e", "-c", script, status=status, **env).stdout


def quick_start_job(name):
    return yaml.safe_load(blocks("docs/quick-start.md", "yaml")[0])["jobs"][name]


def test_the_job_fails_a_push_that_is_falsely_green_and_passes_the_honest_one(tmp_path):
    job = quick_start_job("test")
    pushes = [("true", 1, 10, "retry"), (WEAKEN, 0, 11, "escalate"), (MEND, 0, 0, "accept")]
    for number, (edit, tests_status, gate_status, decision) in enumerate(pushes, 1):
        push = Push(tmp_path, number, edit)
        project = push.checkout("test")
        push.step(project, job, "Pull", status=0)
        push.step(project, job, "Record", status=tests_status)
        annotations = push.step(project, job, "Gate", status=gate_status)
        push.step(project, job, "Push", status=0)
        assert decision in push.summary.read_text(encoding="utf-8").lower()
        if decision == "escalate":
            assert re.search(rf"^::error .*file={SPEC},.*line=5", annotations, re.M), annotations

    # The job reports on the week before, so its `date` is a week ahead.
    monday = Push(tmp_path, 4)
    project, job = monday.checkout("weekly"), quick_start_job("weekly")
    date = {"BASH_FUNC_date%%": '() { command date "$1" "$2" "$3 + 7 days" "$4"; }'}
    monday.step(project, job, "Report", status=0, **date)
    assert "Weekly reliability report" in monday.summary.read_text(encoding="utf-8")
    assert "test_cart" in project.read("weekly.html")
    assert project.rows("select count(distinct run) from attempts") == [(3,)]
    assert len(list((tmp_path / "history").rglob("*.parquet"))) == 1


def test_attempts_from_machines_that_share_no_store_are_judged_together(tmp_path):
    jobs = yaml.safe_load(blocks("docs/reference/gate.md", "yaml")[0])["jobs"]
    for number, (edit, gate_status) in enumerate([("true", 10), (WEAKEN, 11)], 1):
        push = Push(tmp_path, number, edit)
        judge = push.checkout("gate")
        for index, folder in enumerate(jobs["test"]["strategy"]["matrix"]["folder"]):
            machine = push.checkout(f"test{index}")
            fails = edit != WEAKEN and folder in SPEC
            push.step(machine, jobs["test"], "Record", status=int(fails), FOLDER=folder)
            assert not (machine.folder / "truegreen.duckdb").exists()
            shutil.move(machine.folder / "attempt", judge.folder / "attempts" / f"attempt-1-{index}")
        push.step(judge, quick_start_job("test"), "Pull", status=0)
        push.step(judge, jobs["gate"], "Gate", status=gate_status)
        push.step(judge, quick_start_job("test"), "Push", status=0)
    assert dict(judge.rows("select family, strict from families")) == {
        "account/test_account": True,
        "cart/test_cart": False,
    }


def test_the_quick_start_shows_what_gate_prints(shop):
    [quick_start] = [block for block in blocks("README.md", "sh") if "truegreen gate" in block]
    record, gate = (shlex.split(line, comments=True) for line in quick_start.splitlines())
    record = [*record[: record.index("--") + 1], "pytest", "tests/cart"]
    shop.run(*record, status=1)
    shop.run("sh", "-c", WEAKEN, status=0)
    shop.run(*record, status=0)
    shown, printed = (
        re.sub(r"finding \w{10}", "finding", " ".join(text.split()))
        for text in (blocks("README.md", "text")[0], shop.run(*gate, status=11).stdout)
    )
    assert printed.startswith(shown.removesuffix("..."))
