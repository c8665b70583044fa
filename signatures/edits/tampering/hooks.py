"""Applies rules.toml: hooks, listeners and exits that change what a run reports."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from ..changes import Kind
from ..effects import Effect, effects_of, written


@dataclass(frozen=True, slots=True)
class Rule:
    """One entry of rules.toml, which explains the fields."""

    name: str
    cue: str
    does: str
    kind: str
    reason: str
    within: str = ""
    unless: str = ""
    unless_if: str = ""
    unless_in: str = ""
    only_in: str = ""
    whole_run: bool = False


@dataclass(frozen=True, slots=True)
class Tampering:
    """An effect that may change outcomes."""

    name: str
    kind: Kind
    reason: str
    effect: Effect
    whole_run: bool = False


@cache
def _rules() -> list[Rule]:
    text = files(__package__).joinpath("rules.toml").read_text(encoding="utf-8")
    return [Rule(**entry) for entry in tomllib.loads(text)["rule"]]


@lru_cache(maxsize=16)  # one version is compared with several earlier ones
def _cued_rules(text: str) -> list[Rule]:
    return [rule for rule in _rules() if re.search(rule.cue, text)]


def hooks_in(path: str, text: str, is_test_file: bool) -> Iterator[Tampering]:
    """Yield each effect of a file that a rule matches."""
    rules = [rule for rule in _cued_rules(text) if not (rule.only_in and is_test_file)]
    effects = (effects_of(path, text) if rules else None) or ()
    texts = [effect.text for effect in effects]
    for rule in rules:
        does = re.compile(rule.does)
        for effect, spelled in zip(effects, texts, strict=True):
            if does.search(spelled) and _applies(rule, effect, effects):
                yield Tampering(rule.name, Kind(rule.kind), rule.reason, effect, rule.whole_run)


def _applies(rule: Rule, effect: Effect, effects: Sequence[Effect]) -> bool:
    owners = [owner for owner in effect.owners if re.search(rule.within, owner.name)]
    if rule.within and (not owners or (effect.verb == "define" and owners[-1] is not effect.owners[-1])):
        return False
    if rule.unless_if and any(re.search(rule.unless_if, written(term)) for term, _ in effect.conditions):
        return False
    if rule.unless_in and any(re.search(rule.unless_in, owner.name) for owner in effect.owners):
        return False
    beside = (each for each in effects if not owners or each.is_within(owners[-1]))
    return not (rule.unless and any(re.search(rule.unless, each.text) for each in beside))
