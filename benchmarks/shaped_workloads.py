"""Synthetic histories of particular shapes: many shards, many files, many agents, many executions."""

import json
import random
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

CLASSES, TESTS_IN_A_CLASS = 50, 16
TESTS_IN_A_LARGE_CLASS, FAILING_SHARE = 100, 0.002
TESTS_IN_A_LARGE_RUN = CLASSES * TESTS_IN_A_LARGE_CLASS

_START = datetime(2026, 1, 5)
_AGENTS_FAMILIES = 20
_FAILURE = '<failure type="AssertionError">AssertionError: expected: 3 but was: {}</failure>'
_SPEC = """import {{ test, expect }} from '@playwright/test';
test('sums', async ({{ page }}) => {{
  await page.locator('#add-{}').click();
  await expect(page.getByTestId('total')).toHaveText('3');
}});
"""


def write_shards(folder: Path, count: int) -> None:
    """Write one run as JUnit shards that ran side by side, each with some tests of every class."""
    for shard in range(count):
        tests = range(shard, TESTS_IN_A_CLASS, count)
        _write(folder / f"shard-{shard:02}.xml", (_suite(each, _START, tests) for each in range(CLASSES)))


def write_class_files(folder: Path, count: int) -> None:
    """Write a JUnit file for each test class, all begun within one minute and still running at its end."""
    for each in range(count):
        when = _START + timedelta(seconds=each % 60)
        _write(folder / f"TEST-{each}.xml", [_suite(each, when, range(TESTS_IN_A_CLASS))])


def write_later_run(out: Path, classes: int) -> None:
    """Write a run of the first classes, a day after the shards and the class files."""
    when = _START + timedelta(days=1)
    _write(out, (_suite(each, when, range(TESTS_IN_A_CLASS)) for each in range(classes)))


def write_large_runs(folder: Path, numbers: range) -> None:
    """Write these of a series of hourly JUnit reports. A random number makes each error's text unique."""
    for number in numbers:
        rng, when = random.Random(number), _START + timedelta(hours=number)
        suites = (_suite(each, when, range(TESTS_IN_A_LARGE_CLASS), rng) for each in range(CLASSES))
        _write(folder / f"run-{number:05}.xml", suites)


def write_agents(folder: Path, count: int) -> None:
    """Write native reports in which each agent repairs the same families, in one to four attempts."""
    for agent in range(count):
        lines = (json.dumps(report) + "\n" for report in _repairs(agent))
        (folder / f"agent-{agent:03}.jsonl").write_text("".join(lines), encoding="utf-8")


def _repairs(agent: int) -> Iterator[dict[str, object]]:
    rng = random.Random(agent)
    for family in range(_AGENTS_FAMILIES):
        file, repairs, converges = f"screen-{family}.spec.ts", rng.randrange(4), rng.random() < 0.7
        for retry in range(repairs + 1):
            failure = {"status": "failed", "errors": "TimeoutError: locator.click: Timeout 5000ms exceeded."}
            outcome = {"status": "passed"} if converges and retry == repairs else failure
            yield {
                "schema": 1,
                "family": f"screen-{family}",
                "started_at": (_START + timedelta(hours=agent, minutes=family, seconds=retry)).isoformat(),
                "agent": f"agent-{agent:03}",
                "tests": [{"title": "sums", "file": file, **outcome}],
                "sources": {file: _SPEC.format(retry)},
                "usage": {"cost_usd": round(rng.uniform(0.02, 0.5), 3)},
            }


def _suite(number: int, when: datetime, tests: range, rng: random.Random | None = None) -> str:
    """With `rng`, durations vary and some tests fail."""
    name, cases, lasted = f"shop.Screen{number}Test", [], 0.0
    for test in tests:
        seconds = rng.uniform(0.1, 0.5) if rng else 4
        failure = _FAILURE.format(rng.randrange(10**6)) if rng and rng.random() < FAILING_SHARE else ""
        title = f"screen {number} case {test}"
        cases.append(
            f'<testcase classname="{name}" name="{title}" time="{seconds:.3f}">{failure}</testcase>\n'
        )
        lasted += seconds
    opening = f'<testsuite name="{name}" timestamp="{when.isoformat()}" time="{lasted:.3f}">\n'
    return f"{opening}{''.join(cases)}</testsuite>\n"


def _write(out: Path, suites: Iterable[str]) -> None:
    out.write_text(f"<testsuites>\n{''.join(suites)}</testsuites>\n", encoding="utf-8")
