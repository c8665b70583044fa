"""Gives each spec one path, so that reporters and machines that differ in it do not make its tests vanish."""

from collections.abc import Sequence
from posixpath import basename

from ....sources.languages import shares_names
from .model import Attempt, Roster, TestKey


def normalise_spec_paths(attempts: Sequence[Attempt]) -> None:
    """Give an attempt without sources the paths of the one before it, or of the first with sources."""
    _place_unfiled_tests(attempts)
    if not has_shared_file_name(
        {spec for specs in {attempt.specs for attempt in attempts} for spec in specs}
    ):
        return
    known_paths: dict[str, str] = {}
    for attempt in reversed(attempts):
        if attempt.sources:
            known_paths |= _by_name(attempt.specs)
    rosters: dict[tuple[object, ...], Roster] = {}
    for attempt in attempts:
        own = _by_name(attempt.specs)
        known_paths = known_paths | own if attempt.sources else own | known_paths
        others = {path: known_paths[name] for name, path in own.items() if known_paths[name] != path}
        if others:
            key = attempt.roster, *others.values()
            if key not in rosters:
                rosters[key] = _roster_with_paths(attempt.roster, others)
            attempt.roster = rosters[key]
            attempt.specs = tuple(others.get(spec, spec) for spec in attempt.specs)
            attempt.failing = {
                _test_with_path(test, others): failure for test, failure in attempt.failing.items()
            }


def _place_unfiled_tests(attempts: Sequence[Attempt]) -> None:
    """Give a test with no file the one in which the sources of another attempt declare it.

    A report that names only a class gets its files from the sources, which not every run has.
    """
    if all(attempt.specs for attempt in attempts) or not any(attempt.specs for attempt in attempts):
        return
    files: dict[str, set[str]] = {}
    for roster in {attempt.roster for attempt in attempts}:
        for test in roster.listed:
            if shares_names(test.file):
                files.setdefault(test.title, set()).add(test.file)

    def placed(test: TestKey) -> TestKey:
        known = () if test.file else files.get(test.title, ())
        return test._replace(file=min(known)) if len(known) == 1 else test

    rosters: dict[Roster, Roster] = {}
    for attempt in (each for each in attempts if files and not each.specs):
        if (roster := attempt.roster) not in rosters:
            sets = (frozenset(map(placed, each)) for each in (roster.ran, roster.skipped, roster.interrupted))
            rosters[roster] = Roster(tuple(map(placed, roster.listed)), *sets)
        attempt.roster = rosters[roster]
        attempt.failing = {placed(test): failure for test, failure in attempt.failing.items()}


def has_shared_file_name(paths: set[str]) -> bool:
    return len(set(map(basename, paths))) < len(paths)


def _by_name(specs: Sequence[str]) -> dict[str, str]:
    """Map each spec's file name to its path. Empty if two specs share a file name."""
    names = {basename(spec): spec for spec in specs}
    return names if len(names) == len(specs) else {}


def _test_with_path(test: TestKey, paths: dict[str, str]) -> TestKey:
    return test._replace(file=paths.get(test.file, test.file))


def _roster_with_paths(roster: Roster, paths: dict[str, str]) -> Roster:
    sets = (roster.ran, roster.skipped, roster.interrupted)
    return Roster(
        tuple(_test_with_path(test, paths) for test in roster.listed),
        *(frozenset(_test_with_path(test, paths) for test in tests) for tests in sets),
    )
