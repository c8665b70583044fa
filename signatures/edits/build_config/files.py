"""Compares two versions of a build file."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..changes import Finding, Kind
from .settings import (
    Condition,
    Setting,
    all_rules,
    command_settings,
    loosened,
    new_conditions,
    settings_in,
    site_at,
    value_of,
    values_of,
)

_SUFFIXES = {"not", "java", "class", "cs", "rb"}


@lru_cache(maxsize=8192)
def is_build_file(path: str) -> bool:
    return _rules_for(path) is not None


def changed_build_file(path: str, old: str | None, new: str, specs: Sequence[str]) -> Iterator[Finding | str]:
    """Yield the findings and doubts on an edit. `specs` are the known test files of both versions."""
    rules = _rules_for(path)
    if rules is None or (old is None and not rules.get("automatic")):
        return
    had, has = _blocks(path, old or "", rules), _blocks(path, new, rules)
    for name, settings in has.items():
        # A new task or plugin ran nothing before, so it cannot run less.
        if name and name not in had and not rules.get("every_block"):
            continue
        for kind, effect, setting in loosened(had.get(name, ()), settings):
            yield _finding(kind, setting, effect)
        others = (each for other, block in has.items() if other != name for each in block)
        elsewhere = {
            f"not {v}" for each in others if each.role.startswith("includes") for v in values_of(each)
        }
        for condition, setting in new_conditions(had.get(name, ()), settings).items():
            if not _may_leave_out(condition, setting, rules, posixpath.dirname(path), specs):
                continue
            if condition <= elsewhere:
                yield f"{path}:{setting.site.line} leaves tests to another task, which may not be run."
            else:
                named = " or ".join(sorted(condition))
                yield _finding(Kind.TEST_DELETED, setting, f"runs only the tests that match: {named}")


def _rules_for(path: str) -> Mapping[str, Any] | None:
    return next((each for each in all_rules()["files"] if re.search(each["path"], path)), None)


def _may_leave_out(
    condition: Condition, setting: Setting, rules: Mapping[str, Any], folder: str, specs: Sequence[str]
) -> bool:
    if setting.role == "includes_files":
        return not any(re.fullmatch(rules.get("usual", "(?!)"), each) for each in condition)
    below = [spec for spec in specs if spec.startswith(folder)]
    if setting.role != "excludes_files" or not below:
        return True
    words = set(re.findall(r"\w+", " ".join(condition).partition("#")[0])) - _SUFFIXES
    return any(all(word in spec for word in words) for spec in below)


def _blocks(path: str, text: str, rules: Mapping[str, Any]) -> dict[str, list[Setting]]:
    """Return the settings of each task or plugin. The usual one has the empty name."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    for key in ("comment", "inactive"):
        for _, start, end in _spans(rules.get(key, "(?!)"), text):
            text = text[:start] + re.sub(r"[^\n]", " ", text[start:end]) + text[end:]
    if "variable" in rules:
        known = dict(re.findall(rules["definition"], text))
        text = re.sub(rules["variable"], lambda use: known.get(use[1], "").replace("\n", " "), text)
    blocks: dict[str, list[Setting]] = {}
    for name, start, end in _spans(rules.get("block", r"\A(?s:.*)"), text):
        block = "\n" * text.count("\n", 0, start) + text[start:end]
        found = blocks.setdefault(name, [])
        found += settings_in(block, rules, path)
        for options in re.finditer(rules.get("options", "(?!)"), block, re.MULTILINE):
            given = command_settings(rules["arguments"], _words(value_of(options)))
            found += [replace(each, site=site_at(path, block, options)) for each in given]
    return blocks


def _spans(pattern: str, text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the name, start and end of each match. One that ends in `{` reaches to the closing brace."""
    end = 0
    for found in re.finditer(pattern, text, re.MULTILINE):
        if found.start() < end:
            continue
        end, depth = found.end(), int(found[0].endswith("{"))
        while depth and (brace := re.compile("[{}]").search(text, end)):
            end, depth = brace.end(), depth + (1 if brace[0] == "{" else -1)
        yield value_of(found), found.start(), end


def _words(options: str) -> list[str]:
    try:
        return shlex.split(options)
    except ValueError:
        return options.split()


def _finding(kind: Kind, setting: Setting, effect: str) -> Finding:
    site = setting.site
    return Finding(
        kind=kind,
        test="",
        file=site.file,
        line=site.line,
        before_line=None,
        before="",
        after=site.text,
        reason=f"The build now {effect}.",
        anchor=f"{site.file}#{kind}:{setting.role}:{setting.value}",
    )
