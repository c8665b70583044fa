"""False alarms and power of the weekly report, on seeded synthetic histories.

python benchmarks/weekly_accuracy.py [worse|slower] [REPORTS] [SEED]
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, date, timedelta
from math import exp
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import truegreen
from truegreen.analysis.reliability.figures import read_slower_tests
from truegreen.analysis.weekly.calendar import Week
from truegreen.analysis.weekly.comparison import compare
from truegreen.analysis.weekly.figures import BASELINE_WEEKS, trend, week_with_references
from truegreen.analysis.weekly.periods import Periods

_FIRST_WEEK = Week(date(2020, 1, 6), UTC)
_FILES, _TESTS_IN_A_FILE = 10, 10
_Json = dict[str, Any]


@dataclass(frozen=True)
class Outcomes:
    """How a team's runs end. Each chance is that of one family in one run."""

    families: int = 20
    runs_a_week: int = 5
    breaks: float = 0.03
    mends: float = 0.5
    flakes: float = 0.02
    # The chance that a whole run is lost, and then run again.
    outages: float = 0.0
    # An agent tries up to this many repairs at once. With none, a broken family waits for the next run.
    repairs: int = 0


@dataclass(frozen=True)
class Timings:
    """How long the tests take. `noise` and `machines` are standard deviations of the logarithm."""

    runs_a_week: int = 5
    noise: float = 0.15
    machines: float = 0.1
    # The chance that a test stalls for 2 to 20 times its time, and that it fails on a 30 s timeout.
    stalls: float = 0.0
    timeouts: float = 0.0
    # The share of tests that take 4 times as long in one run of three.
    two_speeds: float = 0.0
    added_a_week: int = 0


STEADY_OUTCOMES = {
    "Daily CI of 20 files, with flaky tests": Outcomes(),
    "The same, losing 1 run in 10 to an outage": Outcomes(outages=0.1),
    "An agent repairs 30 files once a week": Outcomes(30, 1, breaks=0.4, repairs=3),
}
WORSE_OUTCOMES: dict[str, tuple[Outcomes, dict[str, Any]]] = {
    "Daily CI: breakages rise from 3% to 30%, and stay": (Outcomes(), {"breaks": 0.3, "mends": 0.1}),
    "Daily CI: flaky failures rise from 2% to 20%": (Outcomes(), {"flakes": 0.2}),
    "Agent: repairs that work fall from 50% to 5%": (Outcomes(30, 1, 0.6, repairs=3), {"mends": 0.05}),
}
_ROUGH = Timings(noise=0.3, machines=0.4, stalls=0.01, timeouts=0.01, two_speeds=0.05, added_a_week=1)
TIMINGS = {
    "Quiet, 5 runs a week": Timings(),
    "Quiet, 1 run a week": Timings(runs_a_week=1),
    "Rough, 5 runs a week": _ROUGH,
    "Rough, 2 runs a week": replace(_ROUGH, runs_a_week=2),
    "Rough, 1 run a week": replace(_ROUGH, runs_a_week=1),
}
# What becomes slower, by how much, and whether a row of slower_tests names it.
SLOWDOWNS: dict[str, tuple[Callable[[int, int], float], Callable[[_Json], bool]]] = {
    "A test, 8 times": (
        lambda file, test: 8 if (file, test) == (0, 0) else 1,
        lambda row: (row["family"], row["title"]) == ("f0", "t0"),
    ),
    "A test, 3 times": (
        lambda file, test: 3 if (file, test) == (0, 0) else 1,
        lambda row: (row["family"], row["title"]) == ("f0", "t0"),
    ),
    "A file, twice": (lambda file, test: 2 if file == 0 else 1, lambda row: row["family"] == "f0"),
}


def _report(family: int, week: int, hours: float, tests: list[_Json], **fields: object) -> _Json:
    moment = _FIRST_WEEK.shifted(week).since + timedelta(hours=hours)
    tests = [{"file": f"f{family}.spec.ts", "status": "passed"} | test for test in tests]
    return {"schema": 1, "family": f"f{family}", "started_at": moment.isoformat(), "tests": tests} | fields


def _failed(error: str) -> _Json:
    return {"status": "failed", "errors": [error]}


def outcome_history(rng: Random, weeks: list[Outcomes], branch: str) -> Iterator[_Json]:
    broken: set[int] = set()
    for week, shape in enumerate(weeks):
        for day in range(shape.runs_a_week):
            is_lost = rng.random() < shape.outages
            for family in range(shape.families):
                is_broken = rng.random() >= shape.mends if family in broken else rng.random() < shape.breaks
                errors: list[str | None] = ["Error: connect ECONNREFUSED 127.0.0.1:3000"] * is_lost
                for _ in range(shape.repairs):
                    if is_broken:
                        errors.append("AssertionError: expected 1 to be 2")
                        is_broken = rng.random() >= shape.mends
                if not is_broken and rng.random() < shape.flakes:
                    errors.append("TimeoutError: locator.click: Timeout 5000ms exceeded.")
                errors.append("AssertionError: expected 1 to be 2" if is_broken else None)
                (broken.add if is_broken and not shape.repairs else broken.discard)(family)
                tags = {"branch": branch, "commit": f"{week}-{day}", "agent": "a" if shape.repairs else None}
                for hour, error in enumerate(errors):
                    tests = [{"title": "t0"} | (_failed(error) if error else {}), {"title": "t1"}]
                    yield _report(family, week, 24 * day + hour, tests, **tags)


def timing_history(
    rng: Random, shape: Timings, weeks: int, branch: str, slowdown: Callable[[int, int], float] | None = None
) -> Iterator[_Json]:
    """Yield the reports. `slowdown` applies in the last week, and its first test takes 0.2 s or more."""

    def new_test() -> tuple[float, bool]:
        return 300 * exp(rng.gauss(0, 1.5)), rng.random() < shape.two_speeds

    files = [[new_test() for _ in range(_TESTS_IN_A_FILE)] for _ in range(_FILES)]
    files[0][0] = max(files[0][0][0], 200), files[0][0][1]
    for week in range(weeks):
        for _ in range(shape.added_a_week):
            rng.choice(files).append(new_test())
        for day in range(shape.runs_a_week):
            machine = exp(rng.gauss(0, shape.machines))
            for file, usual in enumerate(files):
                tests = []
                for test, (ms, has_two_speeds) in enumerate(usual):
                    ms *= machine * exp(rng.gauss(0, shape.noise))
                    ms *= 4 if has_two_speeds and rng.random() < 1 / 3 else 1
                    ms *= 2 * 10 ** rng.random() if rng.random() < shape.stalls else 1
                    ms *= slowdown(file, test) if slowdown and week == weeks - 1 else 1
                    timeout = _failed("Test timeout of 30000ms exceeded.") | {"duration_ms": 30_000}
                    result = timeout if rng.random() < shape.timeouts else {"duration_ms": round(ms)}
                    tests.append({"title": f"t{test}"} | result)
                yield _report(file, week, 24 * day, tests, branch=branch)


@contextmanager
def _stored(reports: Iterable[_Json]) -> Iterator[Periods]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "history.jsonl"
        path.write_text("".join(json.dumps(report) + "\n" for report in reports), encoding="utf-8")
        store = truegreen.open(Path(folder) / "store.duckdb")
        store.ingest(path)
        with store.reading() as database:
            yield Periods.within(database, {}, UTC)


def _worse_weeks(periods: Periods, first: int, weeks: int) -> int:
    """Count the weeks from `first` on in which a rate is judged worse."""
    figures, count = trend(periods, _FIRST_WEEK.shifted(weeks - 1), weeks), 0
    for number in range(first, weeks):
        week = week_with_references(periods, _FIRST_WEEK.shifted(number), figures.head(number + 1))
        count += any(each.verdict == "worse" for each in compare({None: week}))
    return count


def worse(reports: int, seed: int) -> None:
    print("| History | Reports | Say that the week was worse |\n| --- | --- | --- |")
    weeks, trials = BASELINE_WEEKS + reports, max(reports // 4, 1)
    for name, shape in STEADY_OUTCOMES.items():
        with _stored(outcome_history(Random(f"{name} {seed}"), [shape] * weeks, "main")) as periods:
            print(f"| {name} | {reports} | {_worse_weeks(periods, BASELINE_WEEKS, weeks)} |", flush=True)
    for name, (shape, change) in WORSE_OUTCOMES.items():
        rng, shapes = Random(f"{name} {seed}"), [shape, shape, replace(shape, **change)]
        with _stored(
            each for n in range(trials) for each in outcome_history(rng, shapes, f"b{n}")
        ) as periods:
            found = sum(_worse_weeks(periods.narrowed({"branch": f"b{n}"}), 2, 3) for n in range(trials))
        print(f"| {name} | {trials} | {found} |", flush=True)


def _slower(periods: Periods, week: int) -> list[_Json]:
    return read_slower_tests(periods, _FIRST_WEEK.shifted(week)).to_dicts()


def slower(reports: int, seed: int) -> None:
    columns = ["Timings", "False alarms", "Remarks on the whole suite", *SLOWDOWNS]
    print(f"| {' | '.join(columns)} |\n|{' --- |' * len(columns)}")
    trials = max(reports // 4, 1)
    for name, shape in TIMINGS.items():
        rng = Random(f"{name} {seed}")
        with _stored(timing_history(rng, shape, BASELINE_WEEKS + reports, "main")) as periods:
            kinds = [{row["kind"] for row in _slower(periods, BASELINE_WEEKS + n)} for n in range(reports)]
        alarms, remarks = sum(bool(each - {"suite"}) for each in kinds), sum("suite" in k for k in kinds)
        cells = [f"{alarms} of {reports}", f"{remarks} of {reports}"]
        for slowdown, names_it in SLOWDOWNS.values():
            histories = (timing_history(rng, shape, 4, f"b{n}", slowdown) for n in range(trials))
            with _stored(report for history in histories for report in history) as periods:
                rows = (_slower(periods.narrowed({"branch": f"b{n}"}), 3) for n in range(trials))
                cells.append(f"{sum(any(map(names_it, each)) for each in rows)} of {trials}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    for measure in (worse, slower):
        if measure.__name__ in sys.argv[1:2] or len(sys.argv) == 1:
            measure(int(sys.argv[2]) if sys.argv[2:] else 40, int(sys.argv[3]) if sys.argv[3:] else 1)
