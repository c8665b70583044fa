"""A Dask cluster changes where the work is done, and no answer. The cluster is real, with two workers."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from exchanges import contents
from histories import LOOSE, STRICT, playwright_report, spec
from repositories import commit
from typer.testing import CliRunner

import truegreen
from truegreen.analysis.derive import label_rows
from truegreen.analysis.derive.history import walk_jobs
from truegreen.analysis.derive.refresh import outdate, refresh
from truegreen.cli.app import app
from truegreen.core.errors import TruegreenError
from truegreen.core.workers import Workers
from truegreen.sample_corpus import HEALS, LOOPS, TRIALS
from truegreen.store.load import prepare_reports
from truegreen.store.scan import scan as scanning

VIEWS = ("attempts", "executions", "failures", "findings", "repairs", "messages", "heals", "trials")
STRONG = "def test_total():\n    assert total() == 3\n"
READ = "truegreen.store.load.prepare_reports.read_file"
WALK = "truegreen.analysis.derive.history.walk_jobs.walk"
CHECK = "truegreen.store.scan.scan.check_commit"


class Dask:
    """A scheduler and its workers, each a process of its own on the loopback address."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self):
        from distributed import Client

        file = self.folder / "scheduler.json"
        self.scheduler = self.run("dask_scheduler", "--port", "0", "--scheduler-file", file)
        deadline = time.monotonic() + 120
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False, timeout=120)

    def run(self, program, *arguments):
        local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        command = [sys.executable, "-m", f"distributed.cli.{program}", *local, *map(str, arguments)]
        variables = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        process = subprocess.Popen(command, cwd=self.folder, env=variables, stderr=subprocess.DEVNULL)
        self.processes.append(process)
        return process

    def with_two_workers(self):
        for _ in range(2 - len(self.workers())):
            self.run("dask_worker", self.address, "--no-nanny", "--nthreads", "2")
        self.client.wait_for_workers(2, timeout=120)
        return self

    def workers(self):
        return sorted(self.client.nthreads())

    def replace(self, name, code, workers=None):
        """Have workers put what `code` gives in the place of a function, which it knows as `real`."""
        module, function = name.rsplit(".", 1)
        lines = f"import os, {module} as m; real = m.real = m.{function}; m.{function} = {code}"
        self.client.run(exec, lines, {}, workers=workers)

    @contextmanager
    def replacing(self, name, code, workers=None):
        self.replace(name, code, workers)
        try:
            yield
        finally:
            module, function = name.rsplit(".", 1)
            self.client.run(exec, f"import {module} as m; m.{function} = m.real", {}, workers=workers)

    def kill_in(self, name, workers=None):
        self.replace(name, "lambda *_: os.kill(os.getpid(), 9)", workers)


@contextmanager
def running_dask(folder):
    dask = Dask(folder)
    try:
        dask.start()
        with dask.client:
            yield dask
    finally:
        for process in dask.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with running_dask(tmp_path_factory.mktemp("dask")) as dask:
        yield dask


@pytest.fixture
def dask(scheduler, monkeypatch):
    monkeypatch.setattr(walk_jobs, "_ATTEMPTS_IN_A_JOB", 1)
    return scheduler.with_two_workers()


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    for minute, (status, check) in enumerate([("failed", STRICT), ("passed", LOOSE)] * 2):
        names = [f"screen-{number}.spec.ts" for number in range(6)]
        files, sources = dict.fromkeys(names, {"sums": status}), dict.fromkeys(names, spec(sums=check))  # noqa: RUF024
        playwright_report(runs, minute, files, sources=sources)
    (runs / "cut-results.json").write_text('{"schema": 1, "tests": [')
    return runs, LOOPS, HEALS, TRIALS


def ingested(inputs, path="shared.duckdb", cluster=None):
    """The remarks on the cluster, and all else."""
    store = truegreen.open(path)
    result = store.ingest(inputs, cluster=cluster)
    on_cluster = [remark for remark in result.remarks if "cluster" in remark.partition(":")[0].split("/")[0]]
    others = [remark for remark in result.remarks if remark not in on_cluster]
    return " ".join(on_cluster), (replace(result, remarks=others), contents(store, VIEWS))


@pytest.fixture(scope="module")
def alone(inputs, tmp_path_factory):
    _, (result, views) = ingested(inputs, tmp_path_factory.mktemp("alone") / "alone.duckdb")
    assert (len(result.refused), result.without_sources) == (1, 0)
    assert all(views.values())
    return result, views


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    for text in [STRONG, STRONG.replace(" == 3", "")] * 3:
        commit(root, {"tests/test_cart.py": text})
    return root


def scanned(repo, path, cluster=None):
    result = truegreen.open(path).scan(repo=repo, cluster=cluster)
    assert (result.checked, result.failed, len(result.findings)) == (6, 0, 3)
    return " ".join(result.remarks), [
        sorted(frame.drop("checked_at", strict=False).rows(), key=repr)
        for frame in (result.commits, result.findings)
    ]


def not_here(*_):
    pytest.fail("this was left to the command's own process")


@pytest.mark.slow
def test_the_workers_read_label_compare_and_walk(dask, inputs, alone, monkeypatch):
    monkeypatch.setattr(prepare_reports, "read_file", not_here)
    monkeypatch.setattr(label_rows.Labeller, "label", not_here)
    monkeypatch.setattr(walk_jobs, "walk", not_here)
    assert ingested(inputs, cluster=dask.address) == ("", alone)

    store = truegreen.open("shared.duckdb")
    with Workers(0, dask.address) as workers, store.writing() as database:
        outdate(database)
        refresh(database, store.settings, workers)
    assert contents(store, VIEWS) == alone[1]


@pytest.mark.slow
def test_the_store_may_lie_among_the_reports_and_a_pipe_is_sent(dask, tmp_path):
    playwright_report(
        tmp_path, 0, {"a.spec.ts": {"sums": "failed"}}, sources={"a.spec.ts": spec(sums=STRICT)}
    )
    piped = (LOOPS / "login-form/attempt-00/results.json").read_bytes()
    done = CliRunner().invoke(app, ["ingest", ".", "-", "--cluster", dask.address], input=piped)
    assert (done.exit_code, "2 reports read" in done.output, "jobs" in done.output) == (0, True, False)


@pytest.mark.slow
def test_workers_that_do_not_see_the_sources_do_not_read_the_reports(dask, inputs, alone):
    hiding = "lambda path: real('/nowhere' if str(path).endswith('/tests') else path)"
    with dask.replacing("os.scandir", hiding):
        remarks, answers = ingested(inputs, cluster=dask.address)
    assert answers == alone
    assert f"does not see the same files in {inputs[0]}." in remarks


@pytest.mark.slow
def test_a_scan_is_the_same_whether_or_not_the_workers_can_read_the_repository(dask, repo, monkeypatch):
    _, expected = scanned(repo, "alone.duckdb")
    with dask.replacing("os.access", "lambda path, mode: '/objects/' not in str(path) and real(path, mode)"):
        remarks, answers = scanned(repo, "unreadable.duckdb", dask.address)
    assert (answers, "6 of the cluster's 6 jobs" in remarks, "same files" in remarks) == (
        expected,
        True,
        True,
    )

    with dask.replacing("subprocess.Popen", "lambda command, **options: real(['/no/git'], **options)"):
        remarks, answers = scanned(repo, "no-git.duckdb", dask.address)
    assert (answers, "git could not be run" in remarks) == (expected, True)

    monkeypatch.setattr(scanning, "partial", refusing_here(scanning.partial))
    dask.kill_in(CHECK, dask.workers()[:1])
    assert scanned(repo, "killed.duckdb", dask.address) == ("", expected)
    assert len(dask.workers()) == 1


def refusing_here(partial):
    return lambda function, *rest: not_here if function is scanning.check_commit else partial(function, *rest)


@pytest.mark.slow
def test_a_worker_with_other_code_is_named_and_is_given_no_job(dask, inputs):
    other = "lambda: real() | {'truegreen': 'with the code 1234'}"
    last = dask.workers()[-1]
    with (
        dask.replacing("truegreen.core.workers.installation.installation", other, [last]),
        pytest.raises(TruegreenError, match=f"The worker {last} has truegreen with the code 1234, but this"),
    ):
        ingested(inputs, cluster=dask.address)
    assert not Path("shared.duckdb").exists()

    # As if they had joined later.
    with (
        Workers(0, dask.address) as workers,
        dask.replacing("truegreen.core.workers.cluster.installation", other),
    ):
        assert list(workers.map(abs, [-1, -2], 2, ahead_for_each=1)) == [1, 2]
    assert "2 of the cluster's 2 jobs fell to this machine: a worker has truegreen" in workers.remarks()[0]


@pytest.mark.slow
def test_one_worker_is_killed_while_it_reads_and_the_last_while_it_walks(dask, inputs, alone, monkeypatch):
    first, last = dask.workers()
    dask.kill_in(READ, [first])
    dask.kill_in(WALK, [last])
    monkeypatch.setattr(prepare_reports, "read_file", not_here)
    remarks, answers = ingested(inputs, cluster=dask.address)
    assert (answers, dask.workers()) == (alone, [])
    assert "no worker was left" in remarks

    monkeypatch.setattr("truegreen.core.workers.cluster._SECONDS_TO_CONNECT", 3)
    with pytest.raises(TruegreenError, match="has no workers"):
        ingested(inputs, cluster=dask.address)


@pytest.mark.slow
def test_the_scheduler_is_killed(inputs, alone, tmp_path):
    with running_dask(tmp_path) as dask:
        dask.with_two_workers().client.close()
        store = truegreen.open()
        result = store.ingest(inputs, cluster=dask.address, progress=lambda *_: dask.scheduler.kill())
    assert contents(store, VIEWS) == alone[1]
    assert "the scheduler was lost" in result.remarks[-1]


@pytest.mark.slow
@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}", ""])
def test_a_scheduler_that_cannot_be_reached_is_an_error(address, monkeypatch):
    monkeypatch.setattr("truegreen.core.workers.cluster._SECONDS_TO_CONNECT", 0.2)
    with (
        socket.socket() as unused,
        pytest.raises(TruegreenError, match="No Dask scheduler can be reached at"),
    ):
        unused.bind(("127.0.0.1", 0))
        truegreen.open().ingest(LOOPS, cluster=address.format(port=unused.getsockname()[1]))
    assert not list(Path().iterdir())


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "truegreen.core.workers.cluster", raising=False)
    with pytest.raises(TruegreenError, match=r"needs the package distributed.*truegreen\[cluster\]"):
        truegreen.open().ingest(LOOPS, cluster="unused")
