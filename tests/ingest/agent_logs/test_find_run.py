import json

import pytest

from truegreen.ingest.agent_logs.events import Command
from truegreen.ingest.agent_logs.formats.registry import read_sessions
from truegreen.ingest.agent_logs.runs import StashTracker, find_run

GREEN = "3 passed in 0.10s"


def run_of(command, output=GREEN, exit_code=0, **more):
    return find_run(Command("1", None, command, output, exit_code, **more), 0)


@pytest.mark.parametrize(
    ("command", "filters"),
    [
        ("cd a && CI=1 timeout 60 uv run --with x python -m pytest -q --tb short 2>&1 | tail", []),
        ("pytest tests/a.py -k 'b or c' -n 4", ["tests/a.py", "b or c"]),
        ("bash -lc 'go test -count 1 ./... -run TestA'", ["TestA"]),
        ("pnpm --filter api test:unit -- a.spec.ts", ["api", "a.spec.ts"]),
        ("yarn workspace api test", ["api"]),
        ("npm --prefix web run test", []),
        ("npm t", []),
        ("doppler run --project a --config ci -- bun test a.test.ts", ["a.test.ts"]),
        ("node node_modules/vitest/vitest.mjs run", []),
        ("docker compose exec -T web bundle exec rspec spec/a_spec.rb", ["spec/a_spec.rb"]),
        ("./gradlew :app:testDebugUnitTest --tests A", [":app", "A"]),
        ("mvn -q clean test -Dtest=A", ["A"]),
        ("dotnet test Shop.sln -v q --framework net8.0", []),
        ("cargo nextest run --profile ci --target x86_64-unknown-linux-gnu", []),
        ("cargo insta test", []),
        ("ginkgo -r", []),
        ("bundle exec rspec --require spec_helper --order rand", []),
        ("bundle exec rake test TEST=test/a_test.rb", ["test/a_test.rb"]),
        ("rails test:system", ["test:system"]),
        ("rtk cargo test -p a", ["a"]),
        ("npx turbo run lint test", []),
        ("Set-Location a; if ($?) { dotnet test }", []),
        ("pytest && git commit -m 'pytest passes'", []),
    ],
)
def test_runner_is_known_by_its_command(command, filters):
    assert run_of(command, output="").filters == filters


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn 'pytest' .",
        "git commit -m 'run npm test'",
        "make lint && git commit -am a",
        "cat > a.sh <<'E'\npytest\nE",
        "uv pip install pytest",
        "python -m pip install pytest",
        "npm install -D vitest",
        "pytest --version",
        "uv run ruff check test",
        "cat pytest.log",
        "go vet ./test",
        "docker logs jest",
    ],
)
def test_other_command_is_no_run(command):
    assert run_of(command) is None


@pytest.mark.parametrize("command", ["bash run.sh", "make check", "npm run ci"])
def test_script_is_known_by_its_output(command):
    assert run_of(command).status == "passed"
    assert run_of(command, "done") is None


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "status"),
    [
        ("pytest | tail", "1 failed in 0.1s", 0, "failed"),
        ("pytest; git stash pop", GREEN, 1, "passed"),
        ("pytest | grep x", "", 0, "unknown"),
        ("pytest", None, None, "unknown"),
        ("pytest", "Command running in background with ID: a", 0, "unknown"),
        ("pytest | tail", "bash: pytest: command not found", 0, "not_run"),
        ("pytest --co -q", "a.py::b", 0, "not_run"),
        ("ruff check && pytest", "Found 2 errors.", 1, "not_run"),
        ("go test ./... | head -1", "ok  \ta\t0.1s", 0, "unknown"),
        ("go test ./... | head -n 5", "ok  \ta\t0.1s", 0, "passed"),
        ("mvn -q test", "", 0, "passed"),
        ("go test -c ./cart", "", 0, "not_run"),
        ("rspec --dry-run", "3 examples, 0 failures", 0, "not_run"),
        ("./gradlew test | tail -2", "BUILD SUCCESSFUL in 3s", 0, "passed"),
        ("npm test", "No tests yet", 0, "unknown"),
        ("cargo test -p a", "error: package ID specification `a` did not match any packages", 101, "not_run"),
        ("pnpm test", "ERROR  This project is configured to use yarn", 1, "not_run"),
        ("npx vitest run", "npm error code ENOSPC", 228, "not_run"),
        ("pnpm test | grep expected", "   → expected 1 to be 2 // Object.is equality", 0, "failed"),
        ("pnpm test | grep Error", "AssertionError: expected [] to have a length of 1", 0, "failed"),
        ("pnpm test | tail", "→ expected 1 to be 2\n Tests  1 passed (1)", 0, "passed"),
        ("pytest -qq 2>&1 | tail -2", "..s. [ 80%]\n.    [100%]\n", 0, "passed"),
        ("pytest -qq | tail -2", "..F. [ 80%]\n.    [100%]", 0, "unknown"),
        ("pytest -qq | tail -1", ".... [ 80%]", 0, "unknown"),
        ("pytest -qq | tail -1", "ss [100%]", 0, "unknown"),
        ("pytest -qq | grep 100", ". [100%]", 0, "unknown"),
        ("pytest -qq --tb=no -rs | tail -1", ". [100%]", 0, "unknown"),
        ("pytest -qq --no-summary | tail -1", ". [100%]", 0, "unknown"),
    ],
)
def test_status(command, output, exit_code, status):
    assert run_of(command, output, exit_code).status == status


def test_refused_call_ran_nothing():
    assert run_of("pytest", started=False).status == "not_run"


def test_run_under_stash():
    assert run_of("git stash -u && pytest; git stash pop").is_on_other_code
    assert not run_of("git stash pop && pytest").is_on_other_code


@pytest.mark.parametrize(("last", "expected"), [("git stash pop", True), ("git stash list", False)])
def test_run_between_two_calls_of_stash(last, expected):
    tracker, run = StashTracker(), run_of("pytest")
    for command, found in (("git stash", None), ("pytest", run), (last, None)):
        tracker.add(Command("1", None, command, ""), found)
    assert run.is_on_other_code is expected


@pytest.mark.slow
def test_statuses_of_the_labelled_logs(shared):
    folder = shared / "agent-logs"
    for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        events = [event for session in read_sessions(folder / label["file"]) for event in session.events]
        runs = [find_run(event, 0) for event in events if isinstance(event, Command)]
        assert [run.status for run in runs if run] == label["runs"], label["file"]
