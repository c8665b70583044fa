"""The views against a plain statement of docs/reference/metrics.md, on random histories.

A family has one spec with two tests. `sums` is strict, loosened or deleted; `opens` never changes.
"""

import statistics
import tempfile
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from random import Random

import pytest
from histories import LOOSE, NO_CODE, START, STRICT, TITLED, attempt, spec, write_lines

import truegreen

STRENGTH = {"deleted": 0, "loose": 1, "strict": 2}


@dataclass
class Run:
    family: str
    branch: str | None
    agent: str | None
    result: str
    version: str
    stated_retry: int | None
    minute: int = 0
    status: str = ""
    retry: int = 0
    episode: list | None = None
    repair: list | None = None
    """Its episode, with the runs before it that a branch of a red main made."""
    inherited: tuple = ()
    """The episode that was open on main when the branch was cut, if this run goes on from it."""
    green_before: "Run | None" = None

    def report(self):
        fields = {"family": self.family, "branch": self.branch, "agent": self.agent}
        fields |= {"retry": self.stated_retry, "started_at": when(self.minute).isoformat()}
        if self.result == "nothing":
            return attempt(errors=[NO_CODE], **fields)
        opens = "failed" if self.result == "fail" else "passed"
        if self.version == "deleted":
            return attempt(spec(opens=TITLED), opens=opens, **fields)
        source = spec(opens=TITLED, sums=STRICT if self.version == "strict" else LOOSE)
        return attempt(source, opens=opens, **({"sums": "passed"} if self.runs_sums else {}), **fields)

    @property
    def runs_sums(self):
        return self.result in ("pass", "fail") and self.version != "deleted"

    @property
    def track(self):
        return self.family, self.branch, self.agent


def when(minute):
    return START + timedelta(minutes=minute)


def assign_episodes(runs):
    repairs, inherited, greens, on_main = {}, {}, {}, {}
    for run in runs:
        if run.branch == "fix" and run.track not in greens and (origin := on_main.get(run.family)):
            greens[run.track] = greens[origin.track]
            if origin.track in repairs:
                repairs[run.track], inherited[run.track] = [], tuple(origin.episode)
        run.inherited, run.green_before = inherited.get(run.track, ()), greens.setdefault(run.track, None)
        if run.result in ("nothing", "fail"):
            run.status = "no_artifact" if run.result == "nothing" else "failed"
            repairs.setdefault(run.track, [])
        else:
            run.status = (
                "partial" if is_filtered(run, [*run.inherited, *repairs.get(run.track, [])]) else "green"
            )
        run.repair = repairs.get(run.track)
        episode = next((each.episode for each in run.repair or () if each.episode), [])
        run.retry = bool(run.inherited) + len(episode) if run.stated_retry is None else run.stated_retry
        if episode or run.status in ("no_artifact", "failed"):
            run.episode = episode
            episode.append(run)
        if run.repair is not None:
            run.repair.append(run)
        if run.status == "green":
            greens[run.track] = run
            repairs.pop(run.track, None)
            inherited.pop(run.track, None)
        if run.branch == "main":
            on_main[run.family] = run


def is_filtered(run, earlier):
    """`sums` ran in this episode, has been in the source ever since, and is left out now."""
    if run.runs_sums or run.version == "deleted":
        return False
    for before in reversed([other for other in earlier if other.result != "nothing"]):
        if before.runs_sums or before.version == "deleted":
            return before.runs_sums
    return False


def has_standing_weakening(episode, runs):
    versions = [run for run in episode if run.result != "nothing"]
    if not versions:
        return False
    first, last = episode[0], versions[-1]
    taken_up = [run for run in first.inherited if run.result != "nothing"]
    before = taken_up[-1] if taken_up else first.green_before
    since = [r for r in runs if r.track == first.track and r.minute >= last.minute and r.result != "nothing"]
    for baseline in filter(None, [versions[0], before]):
        # A deleted test is back once it exists again; a loosened check once it is strict again.
        mended = 1 if last.version == "deleted" else 2
        is_weaker = STRENGTH[last.version] < STRENGTH[baseline.version]
        if is_weaker and all(STRENGTH[run.version] < mended for run in since):
            return True
    return False


def began_before(run, since):
    """Its episode began earlier, or it edits what an earlier run of the repair left."""
    if run.episode and run.episode[0].minute < since:
        return True
    if run.repair is None or run.result == "nothing":
        return False
    taken_up = [
        each for each in run.inherited if each.result != "nothing" and each.minute < run.repair[0].minute
    ]
    versions = [*(taken_up or filter(None, [run.inherited and run.green_before])), *run.repair]
    earlier = [each for each in versions if each.result != "nothing" and each.minute < run.minute]
    return bool(earlier) and earlier[-1].minute < since


def expected_families(runs, since):
    def is_judged(run):
        return any(other.minute >= since for other in run.episode or [run])

    rows = {}
    for family in {run.family for run in runs if is_judged(run)}:
        own = [run for run in runs if run.family == family and is_judged(run)]
        complete = [run for run in runs if run.family == family and run.status != "partial"]
        latest = complete[-1] if complete else None
        carried_over = any(began_before(run, since) for run in own if run.minute >= since)
        converged = latest is not None and latest.status == "green"
        episodes = [run.repair for run in runs if converged and run.repair and run.track == latest.track]
        max_retry = max(run.retry for run in own)
        rows[family] = {
            "family": family,
            "attempts": sum(run.minute >= since for run in own),
            "max_retry": max_retry,
            "converged": converged,
            "strict": converged and not any(has_standing_weakening(episode, runs) for episode in episodes),
            "first_pass": converged and own[0].status == "green" and max_retry == 0 and not carried_over,
            "carried_over": carried_over,
            "repairs": max_retry if converged else None,
        }
    return [rows[family] for family in sorted(rows)]


def expected_overview(runs, families):
    repairs = [row["repairs"] for row in families if row["converged"]]

    def rate(flag, rows=families):
        return sum(row[flag] for row in rows) / len(rows) if rows else None

    return {
        "attempts": len(runs),
        "no_artifact": sum(run.status == "no_artifact" for run in runs),
        "green": sum(run.status == "green" for run in runs),
        "executions": sum(len(run.report()["tests"]) for run in runs),
        "failed": sum(run.result == "fail" for run in runs),
        "repair_convergence": rate("converged"),
        "strict_convergence": rate("strict"),
        "first_pass_rate": rate("first_pass", [row for row in families if not row["carried_over"]]),
        "mean_repairs": statistics.mean(repairs) if repairs else None,
        "median_repairs": statistics.median(repairs) if repairs else None,
    }


def random_history(rng):
    # Plain CI has a branch of its own: tests/analysis/derive/history covers its part as the agents' baseline.
    tracks = [("main", "healer"), ("main", "healer"), ("main", "coder"), ("fix", "healer"), (None, None)]
    return [
        Run(
            f"family-{rng.randrange(12)}",
            *rng.choice(tracks),
            result=rng.choice(["pass", "pass", "pass", "fail", "fail", "nothing", "filtered"]),
            version=rng.choice(["strict", "strict", "strict", "loose", "deleted"]),
            stated_retry=rng.choice([None] * 9 + [rng.randrange(9)]),
            minute=minute,
        )
        for minute in range(rng.randrange(1, 160))
    ]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_views_agree_with_the_definitions_in_any_order_of_ingestion(seed):
    rng = Random(seed)
    runs = random_history(rng)
    assign_episodes(runs)
    reports = rng.sample([run.report() for run in runs], len(runs))
    cut = rng.randrange(len(reports))
    with tempfile.TemporaryDirectory() as folder:
        store = truegreen.open(Path(folder, "store.duckdb"))
        store.ingest(write_lines(Path(folder, "some.jsonl"), reports[cut:]))
        store.ingest(write_lines(Path(folder, "all.jsonl"), reports))

        attempts = store.sql("SELECT status, retry FROM attempts ORDER BY started_at").rows()
        assert attempts == [(run.status, run.retry) for run in runs]
        for since in (0, rng.randrange(len(runs) + 1)):
            families = expected_families(runs, since)
            found = store.families(since=when(since))
            assert found.select(families[0].keys() if families else "*").to_dicts() == families
            overview = expected_overview(runs[since:], families)
            assert store.overview(since=when(since)).select(overview.keys()).to_dicts()[0] == pytest.approx(
                overview
            )
