"""Measures each speed target beside what it is compared with, as whole processes. Exits 1 if one is missed.

Usage: python benchmarks/speed.py [--workloads DIR] [--flaktor PROGRAM] [ROW ...]
"""

import argparse
import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import shaped_workloads
import sourced_workload
import workloads
from processes import Command, Cost, measure

from truegreen.cli.gate import EXIT_CODES
from truegreen.sample_corpus import LOOPS, PAPER

SMALL_STORE_REPORTS = 10
ONLY_WHEN_NAMED = ("scale",)

_TRUEGREEN = (sys.executable, "-c", "from truegreen.cli.app import main; main()")
_PARSE_JSON_ONLY = """
import json, pathlib, sys
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.json")):
    json.loads(path.read_bytes())
"""
_PHASE_DETECTION = """
import sys, time, truegreen
from truegreen.analysis.phases.rebuild import rebuild_phases
with truegreen.open(sys.argv[1]).writing() as database:
    began = time.perf_counter()
    rebuild_phases(database)
    print(time.perf_counter() - began)
"""

TimedRun = Callable[[], float]


@dataclass(frozen=True)
class Row:
    what: str
    measured: float
    against: str
    baseline: float
    limit: float | None
    """The largest ratio that meets the target. None where there is only a figure to report."""
    unit: str = "s"

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and self.measured > self.limit * self.baseline

    def __str__(self) -> str:
        digits = 2 if self.unit == "s" else 0
        measured, baseline = (f"{value:,.{digits}f} {self.unit}" for value in (self.measured, self.baseline))
        target = "none" if self.limit is None else f"{self.limit:g}: {'missed' if self.is_missed else 'met'}"
        ratio = self.measured / self.baseline
        return f"| {self.what} | {measured} | {self.against} | {baseline} | {ratio:.2f} | {target} |"


class Bench:
    """Measures the targets, with one public method for each row.

    Workloads and stores are made when a row first needs them.
    """

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self._options, self._scratch = options, scratch
        self._workload_folder: Path = (options.workloads or scratch).absolute()

    def ingest(self) -> Iterator[Row]:
        ours, theirs = self._ingest_and_parse_seconds
        yield Row("Full `ingest`", ours, "The yardstick", theirs, 1.75)

    def junit(self) -> Iterator[Row]:
        flaktor = shutil.which(self._options.flaktor)
        if not flaktor:
            print("junit: not measured. Install flaktor 0.2.1, and name it with --flaktor.", file=sys.stderr)
            return
        name = f"junit-{self._options.reports}"
        folder = self._workload(name, lambda out: workloads.write_junit(self._plain, out))

        def upload() -> float:
            program, store = Path(flaktor).absolute(), self._fresh_path("flaktor.db")
            self._run([program, "init", "--db", store])
            return self._run([program, "upload", "--db", store, *sorted(folder.iterdir())]).seconds

        ours, theirs = self._best_times(lambda: self._load(folder, "junit").seconds, upload)
        yield Row("The same as JUnit XML", ours, "flaktor", theirs, 1)

    def tenfold(self) -> Iterator[Row]:
        yield from self._tenfold("Ten times the workload", self._large, self._plain, "large")

    def sources(self) -> Iterator[Row]:
        folder = self._sourced(self._options.reports)
        [ours] = self._best_times(lambda: self._load(folder, "sourced").seconds)
        yield Row("With sources, 5% edited", ours, "Full `ingest`", self._ingest_and_parse_seconds[0], 2)

    def tenfold_sources(self) -> Iterator[Row]:
        large, small = (self._sourced(self._options.reports * factor) for factor in (10, 1))
        yield from self._tenfold("Ten times the workload, with sources", large, small, "large-sourced")

    def again(self) -> Iterator[Row]:
        parse_only = self._ingest_and_parse_seconds[1]
        self._time_command(
            "plain", "ingest", self._plain
        )  # Linking another workload to the files marks them changed.
        [ours] = self._best_times(lambda: self._time_command("plain", "ingest", self._plain))
        yield Row("An unchanged folder again", ours, "The yardstick", parse_only, 1)

    def add(self) -> Iterator[Row]:
        stores = {self._large_store: self._large, self._small_store: self._small}
        totals = self._best_times(*(lambda pair=pair: self._add_one(*pair) for pair in stores.items()))
        phases = self._best_times(*(lambda store=store: self._detect_phases(store) for store in stores))
        large, small = (total - detection for total, detection in zip(totals, phases, strict=True))
        yield Row("Adding one report, phase detection aside", large, "On the small store", small, 1.5)
        yield Row("Phase detection", phases[0], "Adding one report, in all", totals[0], None)

    def episode(self) -> Iterator[Row]:
        def attempts(numbers: range) -> Path:
            name = f"episode-{numbers.start}-{numbers.stop}"
            return self._workload(name, lambda out: sourced_workload.write_episode(out, numbers))

        def adding_after(count: int) -> TimedRun:
            self._load(attempts(range(count)), store := f"episode-{count}")
            return lambda: self._time_command(self._copy(store), "ingest", attempts(range(count, count + 1)))

        long, tiny = self._best_times(adding_after(1000), adding_after(2))
        yield Row("Adding to an open episode of 1,000 attempts", long, "To one of 2", tiny, 2)

    def shards(self) -> Iterator[Row]:
        report = self._fresh_path("later.xml")
        shaped_workloads.write_later_run(report, shaped_workloads.CLASSES)
        stores = [self._shaped_store(shaped_workloads.write_shards, count) for count in (16, 1)]
        many, one = self._best_times(
            *(lambda store=store: self._add(store, report).seconds for store in stores)
        )
        yield Row("Adding a report after 16 JUnit shards", many, "After 1 shard", one, 1.5)

    def files(self) -> Iterator[Row]:
        report = self._fresh_path("later.xml")
        shaped_workloads.write_later_run(report, 1)
        folders = {f"files-{n}": self._shaped(shaped_workloads.write_class_files, n) for n in (2000, 200)}
        many, few = self._best_times(
            *(lambda store=store: self._load(folders[store], store).seconds for store in folders)
        )
        yield Row("2,000 JUnit files of the same minute", many, "200 files", few, 10)
        many, few = (self._add(store, report).peak_bytes / 1e6 for store in folders)
        if few:
            yield Row("Memory of adding a report after them", many, "After 200", few, 1.1, "MB")

    def compare(self) -> Iterator[Row]:
        stores = tuple(self._shaped_store(shaped_workloads.write_agents, count) for count in (100, 10))
        many, few = self._time_on_each(stores, "compare")
        yield Row("`compare` of 100 agents", many, "Of 10", few, 10)

    def gate(self) -> Iterator[Row]:
        large, small = self._time_on_each(
            (self._large_store, self._small_store), "gate", "--family", "screen-7"
        )
        yield Row("`gate --family`", large, "On the small store", small, 1.5)

    def summary(self) -> Iterator[Row]:
        large, sample = self._time_on_each((self._large_store, self._sample_store), "summary")
        yield Row("`summary`", large, "On the sample corpus", sample, 3)

    def weekly(self) -> Iterator[Row]:
        large, sample = self._time_on_each((self._large_store, self._sample_store), "weekly")
        yield Row("`weekly`", large, "On the sample corpus", sample, 3)

    def help(self) -> Iterator[Row]:
        commands = [*_TRUEGREEN, "--help"], [sys.executable, "-c", "import typer"]
        runs = (lambda command=command: self._run(command).seconds for command in commands)
        ours, theirs = self._best_times(*runs, factor=5)
        yield Row("`--help`", ours, "`import typer`", theirs, 2)

    def size(self) -> Iterator[Row]:
        if not self._store("plain").exists():
            self._load(self._plain, "plain")
        read = sum(path.stat().st_size for path in self._plain.iterdir())
        yield Row("Store size", self._store("plain").stat().st_size / 1e6, "The input", read / 1e6, 0.1, "MB")

    def scale(self) -> Iterator[Row]:
        """Measure 20 million executions, once, beside a hundredth of them."""
        count = self._options.reports * 10
        large, small = (self._costs_at_scale(reports) for reports in (count, max(count // 100, 1)))
        print(f"scale: {count * shaped_workloads.TESTS_IN_A_LARGE_RUN:,} executions", file=sys.stderr)
        for (what, unit), value in large.items():
            if small[what, unit]:
                yield Row(f"At scale: {what}", value, "A hundredth", small[what, unit], None, unit)

    def _costs_at_scale(self, count: int) -> dict[tuple[str, str], float]:
        write = shaped_workloads.write_large_runs
        folder = self._workload(f"large-runs-{count}", lambda out: write(out, range(count)))
        later = self._workload(f"large-run-after-{count}", lambda out: write(out, range(count, count + 1)))
        costs = {"`ingest`": self._load(folder, "scale")}
        figures = {("store size", "MB"): self._store("scale").stat().st_size / 1e6}
        for words in (["summary"], ["weekly"], ["ingest", str(later)]):
            what = "adding one report" if words[1:] else f"`{words[0]}`"
            costs[what] = self._run([*_TRUEGREEN, *words, "--db", self._store("scale")])
        for what, cost in costs.items():
            figures |= {(what, "s"): cost.seconds, (f"memory of {what}", "MB"): cost.peak_bytes / 1e6}
        return figures

    def _tenfold(self, what: str, large: Path, small: Path, store: str) -> Iterator[Row]:
        for path in filter(Path.is_file, large.rglob("*")):
            path.read_bytes()  # into the page cache
        rounds = [(self._load(large, store), self._load(small, "once")) for _ in range(self._options.repeats)]
        tenfold, once = (median(cost.seconds for cost in costs) for costs in zip(*rounds, strict=True))
        yield Row(what, tenfold, "The workload once", once, 10)
        if peak := max(cost.peak_bytes for cost, _ in rounds):
            yield Row("Its memory, in all processes", peak / 1e6, "1 GB", 1000, 1, "MB")

    @cached_property
    def _ingest_and_parse_seconds(self) -> list[float]:
        parse_only: Command = [sys.executable, "-c", _PARSE_JSON_ONLY, self._plain]
        return self._best_times(
            lambda: self._load(self._plain, "plain").seconds, lambda: self._run(parse_only).seconds
        )

    @property
    def _large_store(self) -> str:
        if not self._store("large").exists():
            self._load(self._large, "large")
        return "large"

    @cached_property
    def _small_store(self) -> str:
        self._load(self._small, "small")
        return "small"

    @cached_property
    def _sample_store(self) -> str:
        self._load(PAPER, "sample")
        return "sample"

    @property
    def _small(self) -> Path:
        return self._reports(SMALL_STORE_REPORTS)

    @property
    def _plain(self) -> Path:
        return self._reports(self._options.reports)

    @property
    def _large(self) -> Path:
        return self._reports(self._options.reports * 10)

    def _reports(self, count: int) -> Path:
        loops = self._options.loops
        return self._workload(f"reports-{count}", lambda out: workloads.write_reports(loops, out, count))

    def _sourced(self, count: int) -> Path:
        return self._workload(f"sourced-{count}", partial(sourced_workload.write, self._reports(count)))

    def _shaped(self, write: Callable[[Path, int], None], count: int) -> Path:
        name = f"{write.__name__.removeprefix('write_')}-{count}"
        return self._workload(name, lambda out: write(out, count))

    def _shaped_store(self, write: Callable[[Path, int], None], count: int) -> str:
        folder = self._shaped(write, count)
        self._load(folder, folder.name)
        return folder.name

    def _workload(self, name: str, write: Callable[[Path], object]) -> Path:
        folder, incomplete = self._workload_folder / name, self._workload_folder / f"{name}.incomplete"
        if not folder.exists():
            print(f"Writing {folder}", file=sys.stderr)
            shutil.rmtree(incomplete, ignore_errors=True)
            incomplete.mkdir(parents=True)
            write(incomplete)
            incomplete.rename(folder)
        return folder

    def _add_one(self, store: str, history: Path) -> float:
        report = self._scratch / "next" / "results.json"
        report.parent.mkdir(exist_ok=True)
        workloads.write_next_report(max(history.iterdir()), report)
        return self._add(store, report).seconds

    def _add(self, store: str, report: Path) -> Cost:
        return self._run([*_TRUEGREEN, "ingest", report, "--db", self._store(self._copy(store))])

    def _detect_phases(self, store: str) -> float:
        command: Command = [sys.executable, "-c", _PHASE_DETECTION, self._store(self._copy(store))]
        return float(self._run(command).output)

    def _copy(self, store: str) -> str:
        shutil.copyfile(self._store(store), self._store("copy"))
        os.sync()  # or the command would wait for the copy to reach the disk
        return "copy"

    def _load(self, folder: Path, store: str) -> Cost:
        return self._run([*_TRUEGREEN, "ingest", folder, "--db", self._fresh_path(self._store(store).name)])

    def _time_on_each(self, stores: tuple[str, ...], *words: str) -> list[float]:
        return self._best_times(*(lambda store=store: self._time_command(store, *words) for store in stores))

    def _time_command(self, store: str, *words: str | Path) -> float:
        exit_codes = list(EXIT_CODES.values()) if words[0] == "gate" else (0,)
        return measure([*_TRUEGREEN, *words, "--db", self._store(store)], self._scratch, exit_codes).seconds

    def _best_times(self, *runs: TimedRun, factor: int = 1) -> list[float]:
        """Return the best time of each run. They alternate, so that a busy machine slows them alike."""
        rounds = [[timed_run() for timed_run in runs] for _ in range(self._options.repeats * factor)]
        return [min(times) for times in zip(*rounds, strict=True)]

    def _run(self, command: Command) -> Cost:
        return measure(command, self._scratch)

    def _store(self, name: str) -> Path:
        return self._scratch / f"{name}.duckdb"

    def _fresh_path(self, name: str) -> Path:
        (self._scratch / name).unlink(missing_ok=True)
        return self._scratch / name


ROWS = [name for name in vars(Bench) if not name.startswith("_")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    usual = [name for name in ROWS if name not in ONLY_WHEN_NAMED]
    rows_help = f"by default {', '.join(usual)}; only when named, {', '.join(ONLY_WHEN_NAMED)}"
    parser.add_argument("rows", nargs="*", metavar="ROW", help=rows_help)
    parser.add_argument(
        "--workloads", type=Path, metavar="DIR", help="keep the workloads here, and reuse them"
    )
    parser.add_argument("--flaktor", default="flaktor", metavar="PROGRAM", help="the peer for the junit row")
    parser.add_argument("--reports", type=int, default=400, help="the workload's size (default 400)")
    parser.add_argument("--repeats", type=int, default=3, help="the runs of each measurement (default 3)")
    parser.add_argument("--loops", type=Path, default=LOOPS, metavar="DIR", help="the real runs to scale up")
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in ROWS]:
        parser.error(f"no row is named {unknown[0]}; choose from {', '.join(ROWS)}")
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.platform(terse=True)}\n")
    print(
        "| What | Measured | Against | Measured | Ratio | Largest ratio allowed |",
        "| --- " * 6 + "|",
        sep="\n",
    )
    missed = False
    with TemporaryDirectory(prefix="truegreen-speed-") as scratch:
        bench = Bench(options, Path(scratch))
        measure([*_TRUEGREEN, "demo"], Path(scratch))  # fills the caches that any first use would
        for name in options.rows or usual:
            for row in getattr(bench, name)():
                print(row, flush=True)
                missed |= row.is_missed
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
