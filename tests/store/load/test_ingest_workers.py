"""Workers change how long an ingest takes, and nothing else."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import pytest
from histories import STRICT, attempt, spec, timed, write_lines

import truegreen
from truegreen.analysis.derive import labels
from truegreen.analysis.derive.history import walk_jobs
from truegreen.analysis.derive.refresh import outdate
from truegreen.core import workers
from truegreen.core.workers.run_jobs import results_in_order
from truegreen.core.workers.worker_pool import WorkerPool, spare_cores
from truegreen.sample_corpus import HEALS, LOOPS, TRIALS
from truegreen.store.load import prepare_reports

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals")


@dataclass
class Squaring:
    """The parent holds back until a worker has begun a job, so that a worker surely takes part."""

    begun: Path
    in_worker: str = ""
    parent: int = os.getpid()

    def __call__(self, number):
        if os.getpid() == self.parent:
            wait_for(self.begun.exists)
        else:
            self.begun.write_text(str(os.getpid()))
            exec(self.in_worker)
        return number**2, os.getpid()


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


def squares(work, count=2):
    with WorkerPool(count) as pool:
        numbers, pids = zip(*results_in_order(work, range(100), pool, 48), strict=True)
    assert numbers == tuple(number**2 for number in range(100))
    return set(pids)


@pytest.mark.slow
def test_results_keep_their_order_whoever_made_them_and_whatever_is_printed(tmp_path):
    assert len(squares(Squaring(tmp_path / "begun", "print('noise', flush=True)"))) > 1


@pytest.mark.parametrize("fault", ["os._exit(3)", "1 / 0"])
@pytest.mark.slow
def test_the_jobs_of_a_failed_worker_are_repeated(tmp_path, fault):
    assert squares(Squaring(tmp_path / "begun", fault)) == {os.getpid()}


def test_the_work_is_done_where_no_worker_can_start(tmp_path, monkeypatch):
    assert squares(lambda number: (number**2, os.getpid())) == {os.getpid()}
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert squares(Squaring(tmp_path)) == {os.getpid()}


def test_any_executor_fits():
    with ThreadPoolExecutor(2) as executor:
        assert list(results_in_order(str, range(50), executor, 4)) == list(map(str, range(50)))


def test_a_program_that_embeds_python_is_not_started_again(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/usr/bin/uwsgi")
    assert spare_cores() == 0


@posix_only
@pytest.mark.slow
def test_no_worker_outlives_an_error(tmp_path):
    work = Squaring(tmp_path / "begun", "time.sleep(600)")
    with pytest.raises(KeyboardInterrupt), WorkerPool(1) as pool:
        results_in_order(work, range(9), pool, 9)
        wait_for(lambda: work.begun.exists() and work.begun.read_text())
        raise KeyboardInterrupt
    assert not is_running(work.begun.read_text())


@posix_only
@pytest.mark.parametrize("ending", ["kill", "ctrl-c"])
@pytest.mark.slow
def test_a_busy_worker_ends_quietly_with_an_unguarded_script(tmp_path, ending):
    begun = tmp_path / "begun"
    Path("script.py").write_text(
        f"import sys; sys.path[:] = {sys.path!r}\n"
        "from test_ingest_workers import *\n"
        "from truegreen.cli.interrupts import end_on_ctrl_c\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler); end_on_ctrl_c()\n"
        "open('starts', 'a').write('once')\n"
        "squares(Squaring(Path('begun'), 'time.sleep(600)'), 1)\n"
    )
    script = subprocess.Popen([sys.executable, "script.py"], stderr=subprocess.PIPE, start_new_session=True)
    try:
        wait_for(lambda: begun.exists() and begun.read_text())
        script.kill() if ending == "kill" else os.killpg(script.pid, signal.SIGINT)
        assert script.communicate(timeout=90)[1] == b""
    finally:
        script.kill()
    wait_for(lambda: not is_running(begun.read_text()))
    assert Path("starts").read_text() == "once"


def test_a_worker_loads_no_database():
    jobs = "truegreen.store.load.prepare_reports, truegreen.analysis.derive.history.walk_jobs"
    code = f"import sys, {jobs}; print({{'duckdb', 'polars'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_small_ingest_starts_no_worker(monkeypatch):
    monkeypatch.setattr(workers, "spare_cores", lambda: 8)
    monkeypatch.setattr(WorkerPool, "_start_worker", lambda *_: pytest.fail("a worker was started"))
    assert truegreen.open().ingest(LOOPS).read == 12


@pytest.mark.slow
def test_a_store_is_the_same_when_workers_have_done_it_all(tmp_path, monkeypatch):
    runs = tmp_path / "runs"
    runs.mkdir()
    secret = attempt(spec(adds=STRICT), adds="failed", error="Error: bad key ACME-1234")
    for name in ("a.jsonl", "copy.jsonl"):
        write_lines(runs / name, timed([secret, attempt(adds="failed"), attempt(adds="passed")]))
    (runs / "local.json").write_text(json.dumps(attempt(adds="passed", started_at="2026-03-05T10:00")))
    for name in ("bad-results.json", "worse-results.json"):
        (runs / name).write_text('{"schema": 1, "tests": [')
    first = write_lines(tmp_path / "first.jsonl", timed([attempt(adds="failed", family="other")]))
    bare = tmp_path / "bare" / "results.json"
    bare.parent.mkdir()
    bare.write_bytes((LOOPS / "login-form/attempt-00/results.json").read_bytes())

    def ingested(name):
        settings = truegreen.Settings(secrets={"patterns": [r"ACME-\d+"]})
        store = truegreen.open(tmp_path / name, settings=settings)
        store.ingest(first, bare)
        [(fingerprint,)] = store.sql(
            "SELECT fingerprint FROM derived_messages WHERE gist LIKE '%5%3%'"
        ).rows()
        store.correct(fingerprint, ["environment"], reason="the fixture was down")
        result = store.ingest(runs, first, LOOPS, HEALS, TRIALS, agent="healer", tz="Asia/Tokyo")
        with_reports = tables_of(store)
        with store.writing() as database:
            outdate(database)
        return result, with_reports, tables_of(store)

    def tables_of(store):
        tables = store.sql("SELECT table_name FROM duckdb_tables() WHERE table_name ~ '(raw|derived)_.*'")
        names = set(tables["table_name"]) - {
            "raw_reviews",
            "raw_sheets",
            "raw_trials",
        }  # these hold the clock
        return {name: sorted(store.sql(f"FROM {name}").rows(), key=repr) for name in names}

    alone = ingested("alone.duckdb")

    pools = []

    def left_to_workers(work, jobs, executor, ahead, on_workers):
        pools.append((executor, type(on_workers or work).__name__))
        return executor.map(on_workers or deepcopy(work), jobs, timeout=90)

    monkeypatch.setattr(prepare_reports, "_WEIGHT_FOR_A_WORKER", 50_000)
    monkeypatch.setattr(labels, "_MESSAGES_FOR_A_WORKER", 5)
    monkeypatch.setattr(walk_jobs, "_EDITS_FOR_A_WORKER", 1)
    monkeypatch.setattr(walk_jobs, "_ATTEMPTS_IN_A_JOB", 1)
    monkeypatch.setattr(workers, "spare_cores", lambda: 2)
    monkeypatch.setattr(workers, "results_in_order", left_to_workers)
    shared = ingested("shared.duckdb")

    assert [step for _, step in pools] == ["Preparer", "_WalkOnCopy", "Labeller", "_WalkOnCopy"]
    assert pools[0][0] is pools[1][0]
    assert (len(alone[0].refused), alone[0].gained_sources, alone[0].known) == (2, 1, 5)
    assert shared == alone
