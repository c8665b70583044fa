"""Walks a family's attempts in order, giving each its status, episode and retry."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ....core.records import Row
from .absences import Absent, absent_tests
from .comparison import Absence, Comparer, unjudged_edits
from .model import Attempt, Origin, PlacedFinding, Status, TestKey
from .repairs import Edit, measure_repairs
from .stored_comparisons import StoredComparisons
from .track_findings import TrackFindings


@dataclass
class Conclusions:
    findings: list[PlacedFinding] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    absences: list[Absent] = field(default_factory=list)
    comparisons: list[Row] = field(default_factory=list)


@dataclass
class _Repair:
    """The work on one failure, until a green attempt ends it.

    It is an episode from the track's own first failure on. An agent can also take up a failure of
    plain CI, or a branch one of the branch that it was cut from, and be green at once.
    """

    baselines: list[Attempt]
    last_ran: dict[TestKey, Attempt] = field(default_factory=dict)
    versions: list[Attempt] = field(default_factory=list)
    episode: list[Attempt] = field(default_factory=list)
    is_taken_up: bool = False
    first_retry: int = 0

    def references(self) -> list[Attempt]:
        """What the last version is judged against: the first one, then what came before the repair."""
        return [*self.versions[:1], *self.baselines]


@dataclass
class _Track:
    findings: TrackFindings
    conclusions: Conclusions
    latest: Attempt | None = None
    executable: Attempt | None = None
    green: Attempt | None = None
    repair: _Repair | None = None


@dataclass(frozen=True)
class _Start:
    """What the tracks of a new branch begin with."""

    executable: Attempt | None
    green: Attempt | None
    repair: _Repair | None


def walk(
    attempts: Sequence[Attempt],
    checkpoints: Collection[str],
    origins: Mapping[str | None, Origin],
    conclusions: Conclusions,
    stored: StoredComparisons,
) -> list[Attempt]:
    """Fill in the attempts of one family, given in order, and add what lies between them.

    Checkpoints are settled attempts that were walked before. Returns the others.
    """
    comparer = Comparer(stored)
    tracks: dict[tuple[str | None, str | None], _Track] = {}
    cut_at = {origin.attempt: origin for origin in origins.values()}
    starts: dict[Attempt, _Start] = {}
    for attempt in attempts:
        branch, agent = attempt.report.branch, attempt.report.agent
        if (branch, agent) not in tracks:
            track = _Track(TrackFindings(comparer), conclusions)
            if branch in origins and (branch, None) not in tracks:
                _begin_branch(track, starts[origins[branch].attempt])
            tracks[branch, agent] = track
        track = tracks[branch, agent]
        if attempt.attempt_id in checkpoints:
            track.latest = track.executable = track.green = attempt
            continue
        plain_ci = tracks.get((branch, None)) if agent is not None else None
        if plain_ci and track.repair is None:
            _take_baseline(track, plain_ci)
        _add_attempt(track, attempt, comparer)
        if attempt in cut_at:
            starts[attempt] = _start_from(track, cut_at[attempt])
    for track in tracks.values():
        _end_repair(track, comparer)
        conclusions.findings += track.findings.all_findings()
    conclusions.comparisons += stored.new_rows
    return [attempt for attempt in attempts if attempt.attempt_id not in checkpoints]


def _start_from(track: _Track, origin: Origin) -> _Start:
    """Return what a branch takes over that is cut from the track as it now stands.

    What was edited on the default branch is not the new branch's doing. What was edited on another
    branch is, since it would be merged along with it.
    """
    repair = track.repair
    baselines = (repair.versions[-1:] or repair.baselines) if repair else []
    if not origin.is_on_default_branch:
        earlier = [*(repair.references() if repair else ()), *track.findings.standing_baselines()]
        baselines = list(dict.fromkeys([*earlier, *baselines]))
    if not (repair or baselines):
        return _Start(track.executable, track.green, None)
    last_ran = dict(repair.last_ran) if repair else {}
    taken_up = _Repair(baselines, last_ran, is_taken_up=True, first_retry=1 if repair else 0)
    return _Start(track.executable, track.green, taken_up)


def _begin_branch(track: _Track, start: _Start) -> None:
    track.executable, track.green = start.executable, start.green
    if repair := start.repair:
        track.repair = replace(repair, last_ran=dict(repair.last_ran), versions=[], episode=[])


def _take_baseline(track: _Track, plain_ci: _Track) -> None:
    """Start from what plain CI has run since the agent's last attempt."""
    track.green = _later(track.green, plain_ci.green)
    track.executable = _later(track.executable, plain_ci.executable)
    if plain_ci.repair and _later(track.latest, plain_ci.latest) is plain_ci.latest:
        # What was edited while CI stayed red is not this agent's doing.
        failure = plain_ci.repair
        baselines = failure.versions[-1:] or (failure.baselines if failure.is_taken_up else [])
        track.repair = _Repair(baselines, dict(failure.last_ran), is_taken_up=True)


def _later(one: Attempt | None, other: Attempt | None) -> Attempt | None:
    return other if one is None or (other and other.position > one.position) else one


def _add_attempt(track: _Track, attempt: Attempt, comparer: Comparer) -> None:
    """Give the attempt its status, episode and retry, and bring the track up to date with it."""
    attempt.previous = track.executable
    left_out = _left_out(track.repair, attempt, comparer) if track.repair else []
    attempt.status, attempt.note = status_of(attempt, left_out)
    is_failure = attempt.status in (Status.FAILED, Status.NO_ARTIFACT)
    if is_failure and track.repair is None:
        track.repair = _Repair([track.green] if track.green else [])
    repair = track.repair
    if repair:
        attempt.retry = repair.first_retry + len(repair.episode)
    if repair and (is_failure or repair.episode):
        repair.episode.append(attempt)
        attempt.episode_id = repair.episode[0].attempt_id
    if attempt.report.stated_retry is not None:
        attempt.retry = attempt.report.stated_retry

    if attempt.status is Status.NO_ARTIFACT:
        if track.executable:
            track.findings.record_emptied_specs(track.executable, attempt)
    elif attempt.roster.listed:
        if track.executable:
            comparison = comparer.compare(track.executable, attempt)
            track.findings.record_edit(track.executable, attempt, comparison)
            if comparison.absences:
                track.conclusions.absences += absent_tests(track.executable, attempt, comparison)
        if attempt.failed_checks:
            track.findings.record_swallowed(attempt)
        if repair:
            repair.versions.append(attempt)
            repair.last_ran.update(dict.fromkeys(attempt.roster.ran, attempt))
        elif attempt.retry and not (track.executable and comparer.change(track.executable, attempt)):
            attempt.unverified_reason = (
                "its report states a retry, but the earlier attempts were not ingested"
            )
        track.executable = attempt
    elif attempt.has_counts_only:
        _add_counts(track, attempt, comparer)
    if attempt.status is Status.GREEN:
        _end_repair(track, comparer)
        track.green = attempt
        attempt.settled = track.executable is attempt and track.findings.is_clear
    track.latest = attempt


def _add_counts(track: _Track, attempt: Attempt, comparer: Comparer) -> None:
    """Judge an attempt that lists no test by its sources alone, as a run of the specs that ran before."""
    if track.executable and not attempt.sources:
        attempt.specs = track.executable.specs
    if track.repair:
        if track.executable:
            track.findings.record_edit(track.executable, attempt, comparer.compare(track.executable, attempt))
        track.repair.versions.append(attempt)


def status_of(attempt: Attempt, left_out: list[TestKey]) -> tuple[Status, str | None]:
    roster, has_error, produced_nothing = (
        attempt.roster,
        attempt.totals.has_error,
        attempt.totals.produced_nothing,
    )
    if attempt.has_counts_only and not has_error:
        return Status.GREEN if attempt.report.passed else Status.PARTIAL, "the report has counts only"
    if not roster.ran and (produced_nothing or not (roster.listed or has_error)):
        return Status.NO_ARTIFACT, None
    if attempt.failing or has_error:
        return Status.FAILED, None
    if roster.interrupted:
        return Status.PARTIAL, f"interrupted: {_titles(sorted(roster.interrupted))}"
    if left_out:
        return Status.PARTIAL, f"filtered out: {_titles(left_out)}"
    if not roster.ran:
        return Status.PARTIAL, "every test was skipped"
    return Status.GREEN, None


def _titles(tests: Sequence[TestKey]) -> str:
    return tests[0].title + (f" and {len(tests) - 1} more" if len(tests) > 1 else "")


def _left_out(repair: _Repair, attempt: Attempt, comparer: Comparer) -> list[TestKey]:
    """The tests that ran earlier in the repair and were filtered out now. Forgets those that are gone."""
    if not attempt.roster.listed or attempt.roster.ran.issuperset(repair.last_ran):
        return []
    absent = sorted(repair.last_ran.keys() - attempt.roster.ran)
    earlier = {repair.last_ran[test] for test in absent}
    absences = {old: comparer.compare(old, attempt).absences for old in earlier}
    ran_titles = {(test.file, test.title) for test in attempt.roster.ran}
    left_out = []
    for test in absent:
        old = repair.last_ran[test]
        if absences[old][test] not in (Absence.FILTERED, Absence.INTERRUPTED):
            del repair.last_ran[test]
        # A matrix runs one project to a report, so only a project that was failing is still owed.
        elif test in old.failing or (test.file, test.title) not in ran_titles:
            left_out.append(test)
    return left_out


def _end_repair(track: _Track, comparer: Comparer) -> None:
    repair, track.repair = track.repair, None
    if repair is None or not repair.versions:
        return
    last = repair.versions[-1]
    references = repair.references()
    last.unverified_reason = _doubt(references, last, comparer)
    if references[0].sources is None:
        # The earliest version that was captured still shows whatever was done after it.
        references += [version for version in repair.versions if version.sources][:1]
    track.findings.judge(references, repair.versions)
    taken_up = repair.baselines[-1:] if repair.is_taken_up else []
    track.conclusions.edits += measure_repairs([*taken_up, *repair.versions], comparer)


def _doubt(references: Sequence[Attempt], last: Attempt, comparer: Comparer) -> str | None:
    for reference in references:
        change = comparer.change(reference, last)
        if change is None:
            if reference.sources or last.sources:
                return "sources were captured for only some of its attempts"
            return "no sources were captured"
        if doubts := change.doubts or unjudged_edits(reference, last):
            return doubts[0]
    if last.has_counts_only:
        return "the report has counts only, so it does not show which tests ran"
    return None
