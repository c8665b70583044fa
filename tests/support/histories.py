"""Builds small histories out of native reports."""

import json
from datetime import UTC, datetime, timedelta

import truegreen

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
SPEC = "tests/cart.spec.ts"
MISMATCH = "Error: expect(received).toBe(expected) // Object.is equality\n\nExpected: 5\nReceived: 3"
NO_CODE = {"stage": "coder", "message": "Could not extract code from LLM response"}

STRICT = "expect(await total(page)).toBe(5);"
LOOSE = "expect(await total(page)).toBeTruthy();"
TITLED = "await expect(page).toHaveTitle('Cart');"


def spec(**bodies):
    """A Playwright spec with one test for each keyword."""
    tests = (f"test('{title}', async ({{ page }}) => {{\n  {body}\n}});\n" for title, body in bodies.items())
    return "import { test, expect } from '@playwright/test';\n\n" + "\n".join(tests)


def attempt(source=None, *, error=MISMATCH, file=SPEC, **fields):
    """A report without its time. Keywords whose value is a test status are tests; the rest are fields."""
    statuses = {key: value for key, value in fields.items() if value in ("passed", "failed", "skipped")}
    tests = [
        {"file": file, "title": title, "status": status, "errors": [error] if status == "failed" else []}
        for title, status in statuses.items()
    ]
    report = {"schema": 1, "family": "cart", "tests": tests}
    if source is not None:
        report["sources"] = {file: source}
    return report | {key: value for key, value in fields.items() if key not in statuses}


def timed(reports, step=timedelta(minutes=1)):
    return [{"started_at": (START + n * step).isoformat()} | report for n, report in enumerate(reports)]


def write_lines(path, reports):
    path.write_text("".join(json.dumps(report) + "\n" for report in reports), encoding="utf-8")
    return path


def store_of(folder, *reports, step=timedelta(minutes=1)):
    """A store that holds these reports, one `step` apart unless they state a time."""
    store = truegreen.open(folder / "history.duckdb")
    result = store.ingest(write_lines(folder / "history.jsonl", timed(reports, step)))
    assert result.refused == []
    return store


def playwright_report(folder, minute, files, *, sources=None, argv=(), errors=()):
    """Write one run's folder. `files` maps a spec's name to {title or (title, project): status}."""

    def case(name, key, status):
        title, project = key if isinstance(key, tuple) else (key, "chromium")
        verdict = {"passed": "expected", "failed": "unexpected"}.get(status, "skipped")
        failure = [{"message": MISMATCH}] if status == "failed" else []
        result = {"status": status, "duration": 10, "retry": 0, "workerIndex": 0, "errors": failure}
        expected = "skipped" if status == "skipped" else "passed"
        test = {"projectName": project, "expectedStatus": expected, "status": verdict, "results": [result]}
        return {"title": title, "file": name, "line": 1, "tests": [test]}

    report = {
        "config": {
            "rootDir": "/ci/tests",
            "version": "1.60.0",
            "argv": ["node", "playwright", "test", *argv],
        },
        "suites": [
            {"title": name, "file": name, "specs": [case(name, *item) for item in tests.items()]}
            for name, tests in files.items()
        ],
        "errors": [{"message": message} for message in errors],
        "stats": {"startTime": (START + timedelta(minutes=minute)).isoformat(), "duration": 100},
    }
    run = folder / f"run-{minute}"
    (run / "tests").mkdir(parents=True)
    (run / "results.json").write_text(json.dumps(report))
    for name, text in (sources or {}).items():
        (run / "tests" / name).write_text(text)
    return run
