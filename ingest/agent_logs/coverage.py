"""Says whether a run's command takes in a family, for output that does not list the tests that passed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...core.log_records import LogRun
from ...core.records import UNASSIGNED
from ...sources.roles import is_spec

_RUNNERS_BY_SUFFIX = {
    (".py",): ("pytest", "unittest"),
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"): ("jest", "vitest", "playwright", "bun"),
    (".go",): ("go",),
    (".java",): ("maven", "gradle"),
    (".cs",): ("dotnet",),
    (".rs",): ("cargo",),
    (".rb",): ("rspec", "minitest"),
}


@dataclass
class FamilyState:
    """What a log has shown of a family so far."""

    name: str
    specs: list[str] = field(default_factory=list)
    unsettled_by: LogRun | None = None
    """The run since which it is red or unknown."""
    failing: set[str] = field(default_factory=set)


def covers(run: LogRun, family: FamilyState) -> bool:
    """Return whether the run's command takes in the family, with whatever was failing in it."""
    earlier = family.unsettled_by
    if run.runner and not _can_run(run.runner, family):
        return False
    if not run.filters or (earlier and set(run.filters) == set(earlier.filters)):
        return True
    places = family.specs or ([family.name] if family.name != UNASSIGNED else [])
    if earlier and not family.specs:
        places = [*places, *earlier.filters]
    paths = [each for each in run.filters if "/" in each or is_spec(each.partition("::")[0])]
    own_paths = [each for each in paths if _names_any(each.partition("::")[0], places)]
    if paths and not own_paths:
        return False
    # A bare word selects by package, file or title, according to the runner.
    titles = [word for word in run.filters if word not in paths and not _names_any(word, places)]
    if all("::" in each for each in own_paths):
        titles += [each.partition("::")[2] for each in own_paths]
    if not titles:
        return True
    return bool(family.failing) and all(
        any(_names_any(title, [failing]) for title in titles) for failing in family.failing
    )


def _can_run(runner: str, family: FamilyState) -> bool:
    """Return False if the family is known to need another runner."""
    earlier = family.unsettled_by.runner if family.unsettled_by else None
    if earlier:
        return runner == earlier or {runner, earlier} == {"pytest", "unittest"}
    suited = [
        runners
        for suffixes, runners in _RUNNERS_BY_SUFFIX.items()
        if any(spec.endswith(suffixes) for spec in family.specs)
    ]
    return not suited or any(runner in runners for runners in suited)


def _names_any(selector: str, names: Sequence[str]) -> bool:
    """Return whether the selector's words follow one another in a name, or end with all of a name's."""
    wanted = _words(selector)
    return any(wanted in whole or wanted.endswith(whole) or wanted.isspace() for whole in map(_words, names))


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "
