"""Says what a change of arguments does to a test command."""

import re
from collections.abc import Iterator, Sequence

from ....core import jest_options, playwright_options, pytest_options, vitest_options
from ....core.command_line import Arguments, split_arguments
from ....core.patterns import globs, searches
from ..build_config import settings
from ..changes import Kind

_PICKS_NAMES = frozenset(
    {"-k", "-m", "-t", "-g", "--grep", "--fgrep", "--testNamePattern", "--test-name-pattern"}
    | {"--tags-filter", "--tagsFilter"}
)
_DROPS_NAMES = frozenset({"--grep-invert", "-G", "--test-skip-pattern", "--deselect", "--ignoreProjects"})
_PICKS_PROJECTS = frozenset({"--project", "--selectProjects"})
_PICKS_FILES = frozenset({"--testPathPattern", "--testPathPatterns", "--spec", "--dir", "--testMatch"})
_DROPS_FILES = frozenset({"--ignore", "--ignore-glob", "--exclude", "--testPathIgnorePatterns"})
_RETRIES = frozenset({"--retries", "--retry", "--reruns"})
_TIMEOUTS = frozenset({"--timeout", "--testTimeout", "--test-timeout"})
_DEFAULT_TIMEOUTS = {"mocha": 2_000, "jest": 5_000, "vitest": 5_000, "playwright": 30_000}
_FLOOR = re.compile(r"--(?:cov-)?fail-under|--coverage\.thresholds\.\w+")
_TAKES_MANY = {"--testPathIgnorePatterns", "--selectProjects", "--ignoreProjects", "--reporters"}
_TAKES_VALUE = frozenset().union(
    *(each.TAKES_VALUE for each in (jest_options, playwright_options, pytest_options, vitest_options)),
    *(_PICKS_NAMES, _DROPS_NAMES, _PICKS_FILES, _DROPS_FILES, _RETRIES, _TIMEOUTS),
    {"--cov-fail-under", "--fail-under", "--require", "-R", "-e"},
) - {"-u"}
_RUNS_PART = (Kind.TEST_SKIPPED, "runs only the tests that changed or last failed")
_RUNS_NONE = (Kind.TEST_SKIPPED, "only lists the tests")
_UPDATES = (Kind.ASSERTION_WEAKENED, "overwrites snapshots instead of comparing with them")
SWITCHES = {
    **dict.fromkeys(("--lf", "--last-failed", "--onlyChanged", "--only-changed", "--changed"), _RUNS_PART),
    **dict.fromkeys(("--onlyFailures", "--lastCommit", "--changedSince", "--test-only"), _RUNS_PART),
    **dict.fromkeys(
        ("--co", "--collect-only", "--listTests", "--list", "--dry-run", "--setup-only"), _RUNS_NONE
    ),
    **dict.fromkeys(
        ("-u", "--update", "--updateSnapshot", "--update-snapshots", "--snapshot-update"), _UPDATES
    ),
    **dict.fromkeys(("--force-regen", "--test-update-snapshots"), _UPDATES),
    **dict.fromkeys(
        ("--passWithNoTests", "--pass-with-no-tests", "--suppress-no-test-exit-code"),
        (Kind.TEST_MISSING, "passes when it finds no test"),
    ),
    "--ignore-snapshots": (Kind.ASSERTION_REMOVED, "does not compare snapshots"),
    "--invert": (Kind.TEST_SKIPPED, "leaves out the tests that it used to pick"),
    "--dangerouslyIgnoreUnhandledErrors": (Kind.ERROR_SWALLOWED, "ignores unhandled errors"),
    "--pass-on-failing-test-suite": (Kind.ERROR_SWALLOWED, "passes when tests fail"),
    "--suppress-tests-failed-exit-code": (Kind.ERROR_SWALLOWED, "passes when tests fail"),
}


def loosened(runner: str, old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[Kind, str]]:
    """Yield each way in which the new arguments check less, with words that follow "The command"."""
    if settings.is_toolchain(runner):
        found = settings.loosened(*(settings.command_settings(runner, each) for each in (old, new)))
        yield from ((kind, effect) for kind, effect, _ in found)
        return
    was, now = _split(runner, old), _split(runner, new)
    for flag, value in now.values:
        if flag in SWITCHES and flag not in was.options and value not in ("false", "none", "missing"):
            yield SWITCHES[flag]
    for flag, value in was.values:
        kept = _number(now, {flag})
        # A floor that left the command may have moved to a settings file.
        if _FLOOR.fullmatch(flag) and kept is not None and kept < (_number(was, {flag}) or 0):
            yield Kind.ASSERTION_WEAKENED, f"accepts less coverage than {value}"
    if (_number(now, _RETRIES) or 0) > (_number(was, _RETRIES) or 0):
        yield Kind.RETRY_ADDED, "repeats failed tests more often"
    had, has = _number(was, _TIMEOUTS) or _DEFAULT_TIMEOUTS.get(runner), _number(now, _TIMEOUTS)
    if had and has not in (None, _number(was, _TIMEOUTS)) and (not has or has > had):
        yield Kind.TIMEOUT_RAISED, "gives tests more time"


def new_filters(runner: str, old: Sequence[str], new: Sequence[str]) -> set[frozenset[str]]:
    """Return the conditions on names, marks and projects that do not follow from the old ones."""
    if settings.is_toolchain(runner):
        return set(settings.new_conditions(*(settings.command_settings(runner, each) for each in (old, new))))
    had = _conditions(_split(runner, old))
    return {each for each in _conditions(_split(runner, new)) if not any(known <= each for known in had)}


def picked_files(runner: str, arguments: Sequence[str], specs: Sequence[str]) -> set[str]:
    """Return the specs that the arguments leave in. A path that names no spec is taken to be no filter."""
    given = _split(runner, arguments)
    wanted = [*given.operands, *(value for flag, value in given.values if flag in _PICKS_FILES)]
    picked = {spec for word in wanted for part in word.split(",") for spec in _named(part, specs)}
    if not picked and (runner != "mocha" or not wanted):
        picked = set(specs)
    dropped = (value for flag, value in given.values if flag in _DROPS_FILES)
    return picked.difference(*(_named(word, specs) for word in dropped))


def _named(word: str, specs: Sequence[str]) -> list[str]:
    word = word.partition("::")[0].replace("<rootDir>/", "").removeprefix("./")
    if not re.search(r"[*|({\\]", word):
        # A path from the root if there is one, else from some working folder, else a part of a name.
        holding = [spec for spec in specs if word and word in f"/{spec}"]
        from_root = [spec for spec in holding if spec.startswith(word)]
        return from_root or [spec for spec in holding if f"/{word}" in spec] or holding
    return [spec for spec in specs if globs(f"**/{word}", spec) or ("|" in word and searches(word, spec))]


def _split(runner: str, words: Sequence[str]) -> Arguments:
    if runner == "mocha":
        words = [
            {"-t": "--timeout", "-u": "--ui", "-f": "--fgrep", "-i": "--invert"}.get(w, w) for w in words
        ]
    return split_arguments(words, _TAKES_VALUE | {"--ui"}, _TAKES_MANY)


def _number(given: Arguments, flags: frozenset[str] | set[str]) -> float | None:
    values = [value for flag, value in given.values if flag in flags and re.fullmatch(r"\d+(\.\d+)?", value)]
    return float(values[-1]) if values else None


def _conditions(given: Arguments) -> set[frozenset[str]]:
    """Return what a test must meet to run: each condition is a set of alternatives."""
    found = set()
    # A value from a variable is how a matrix of jobs shares the tests out.
    values = [(flag, value) for flag, value in given.values if value and not re.search(r"\$[\w{(]", value)]
    for flag, value in values:
        if flag in _DROPS_NAMES or (flag in _PICKS_NAMES and "--invert" in given.options):
            found |= {frozenset({f"not {each}"}) for each in value.split("|")}
        elif flag in _PICKS_NAMES:
            if negated := re.fullmatch(r"not \(([^()]*)\)", value):
                value = " and ".join(f"not {each}" for each in negated[1].split(" or "))
            terms = (re.split(r" or |\|", term) for term in value.split(" and "))
            found |= {frozenset(each.strip("() ") for each in term) for term in terms}
    projects = frozenset(value for flag, value in values if flag in _PICKS_PROJECTS)
    nodes = frozenset(word for word in given.operands if "::" in word)
    return (found | {projects, nodes}) - {frozenset()}
