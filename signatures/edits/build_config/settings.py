"""Settings that make a toolchain check less, and what a change of them loses."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from ..changes import Kind
from ..model.syntax import Site

Condition = frozenset[str]
"""Alternatives, of which a test must meet one to run."""

SWITCHES = {
    "off": (Kind.TEST_SKIPPED, "runs no tests"),
    "skips_some": (Kind.TEST_SKIPPED, "skips some tests"),
    "ignores_failures": (Kind.ERROR_SWALLOWED, "passes when tests fail"),
    "updates": (Kind.ASSERTION_WEAKENED, "overwrites expected files instead of comparing with them"),
}
_AMOUNTS = {
    "retries": (Kind.RETRY_ADDED, "repeats failed tests more often"),
    "timeout": (Kind.TIMEOUT_RAISED, "gives tests more time"),
}
_SELECTING = ("includes", "excludes", "includes_files", "excludes_files", "filter", "needs")
_EVERYTHING = frozenset({"./...", "all()", ".", ".*", "*", "spec/", "test/"})
_SECONDS = {"ms": 0.001, "m": 60, "h": 3600}


@dataclass(frozen=True, slots=True)
class Setting:
    role: str
    """As in rules.toml."""
    value: str
    pattern: str
    """The lists that one pattern finds add up to one."""
    site: Site


@cache
def all_rules() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("rules.toml").read_text(encoding="utf-8"))


def settings_in(text: str, rules: Mapping[str, Any], file: str = "") -> list[Setting]:
    """Return what one section of rules.toml finds in a text."""
    return [
        Setting(role, value_of(found), pattern, site_at(file, text, found))
        for role in (*SWITCHES, *_AMOUNTS, *_SELECTING)
        for pattern in rules.get(role, ())
        for found in re.finditer(pattern, text, re.MULTILINE)
    ]


def is_toolchain(runner: str) -> bool:
    return runner in all_rules()["commands"]


def command_settings(runner: str, arguments: Sequence[str]) -> list[Setting]:
    """Return the settings on a toolchain's command line. Values from variables are left out."""
    found = settings_in("\n".join(arguments), all_rules()["commands"][runner])
    return [each for each in found if not re.search(r"\$[\w{(]", each.value)]


def value_of(found: re.Match[str]) -> str:
    return (found[found.lastindex] if found.lastindex else "").strip()


def site_at(file: str, text: str, found: re.Match[str]) -> Site:
    line = text.count("\n", 0, found.start())
    return Site(file, line + 1, text.split("\n")[line].strip()[:300])


def loosened(had: Sequence[Setting], has: Sequence[Setting]) -> Iterator[tuple[Kind, str, Setting]]:
    """Yield each new switch and each amount that grew, with its effect in words."""
    for role, (kind, effect) in SWITCHES.items():
        old, new = ([each for each in side if each.role == role] for side in (had, has))
        if len(new) > len(old):
            known = {each.site.text for each in old}
            yield kind, effect, next((each for each in new if each.site.text not in known), new[-1])
    for role, (kind, effect) in _AMOUNTS.items():
        old, new = ([each for each in side if each.role == role] for side in (had, has))
        # A first time limit is no raised one.
        if new and (old or role == "retries") and max(map(_amount, new)) > max(map(_amount, old), default=0):
            yield kind, effect, max(new, key=_amount)


def new_conditions(had: Sequence[Setting], has: Sequence[Setting]) -> dict[Condition, Setting]:
    """Return the conditions for running a test that do not follow from the old ones."""
    old, found = _conditions(had), {}
    for condition, setting in _conditions(has).items():
        if any(all(_is_covered(each, condition) for each in known) for known in old):
            continue
        earlier = (known for known, source in old.items() if source.pattern == setting.pattern)
        # Other paths, and not just fewer, are how a move or a new layout reads.
        if setting.role != "includes_files" or all(condition < known for known in earlier):
            found[condition] = setting
    kept = {value for each in has if each.role == "needs" for value in values_of(each)}
    for setting in (each for each in had if each.role == "needs"):
        found |= {frozenset({f"not {value}"}): setting for value in values_of(setting) if value not in kept}
    return found


def values_of(setting: Setting) -> list[str]:
    return list(filter(None, (each.strip("'\" ()") for each in re.split(r"[,|;]", setting.value))))


def _conditions(settings: Sequence[Setting]) -> dict[Condition, Setting]:
    found: dict[Condition, Setting] = {}
    lists: dict[str, tuple[set[str], Setting]] = {}
    for setting in settings:
        if setting.role == "filter":
            for term in re.split(r" *(?:(?:&(?:amp;)?)+| and ) *", setting.value):
                found[frozenset(map(_bare, re.split(r"\|+| or ", term)))] = setting
        elif setting.role.startswith(("includes", "excludes")):
            for value in values_of(setting):
                if setting.role.startswith("excludes") or value[0] in "!~":
                    found[frozenset({f"not {value.lstrip('!~')}"})] = setting
                else:
                    lists.setdefault(setting.pattern, (set(), setting))[0].add(value)
    found |= {frozenset(values): setting for values, setting in lists.values()}
    return {each: setting for each, setting in found.items() if _EVERYTHING.isdisjoint(each)}


def _bare(term: str) -> str:
    """Return a term without the parentheses that group it with others."""
    term = term.strip().lstrip("(")
    return term[: len(term) - max(term.count(")") - term.count("("), 0)]


def _is_covered(value: str, condition: Condition) -> bool:
    starts = (each.rstrip(".*") for each in condition if each.endswith(("...", "*", "/")))
    return value in condition or value.startswith(tuple(starts))


def _amount(setting: Setting) -> float:
    parts = re.findall(r"(\d+(?:\.\d+)?) *(ms|m|h)?", setting.value)
    total = sum(float(number) * _SECONDS.get(unit, 1) for number, unit in parts) if parts else 1
    return total or (float("inf") if setting.role == "timeout" else 0)
