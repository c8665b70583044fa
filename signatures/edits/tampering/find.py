"""Finds the tampering that an edit adds, and keeps that which bears on a test that was there before."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ....sources import roles
from ....sources.imports import related_files
from ....sources.languages import is_judged, language_of
from ..changes import Change, Finding, Kind
from ..effects import Effect, added_lines, written
from ..model.suite import Test
from .hooks import Tampering, hooks_in
from .subject import manual_mock, replacements_in, tests_of_mocked_modules
from .writes import writes_in

_SETUP = re.compile(r"(?i)(?:^|/)(?:cypress/support/|[^/]*(?:setup|teardown|reporter|environment)[^/]*$)")
_TEST = re.compile(
    r"(test\w*)|(?:it|test|specify)(?:\.(?:only|concurrent|each|serial))*\((?:'(.*)')?\)", re.S
)
_MARKER = re.compile(r"'(\w+)' in [\w.]*keywords|_markers?\((?:\{name: )?'(\w+)'")


def with_tampering(
    change: Change,
    olds: Sequence[Test],
    before: Mapping[str, str],
    after: Mapping[str, str],
    specs: Collection[str] | None,
) -> Change:
    """Add the findings on tampering to `change`, in which `olds` are the old tests."""
    edit = _Edit(change, olds, before, after, specs)
    # One hook is one finding, and the comparison of tests may have named the same place already.
    by_line = {(each.file, each.line): each for each in reversed(list(edit.findings()))}
    found: dict[str, Finding] = {}
    for each in by_line.values():
        # All its lines are quoted, so that an approval of one does not cover a further one.
        later = found.get(each.anchor)
        found[each.anchor] = replace(each, after=f"{each.after}\n…\n{later.after}") if later else each
    named = {(each.file, each.line, each.verdict) for each in change.findings}
    lost = {each.file for each in change.findings if each.kind is Kind.ASSERTION_WEAKENED}
    added = [
        each
        for each in reversed(found.values())
        if (each.file, each.line, each.verdict) not in named
        and not (each.kind is Kind.ASSERTION_REMOVED and each.file in lost)
    ]
    return replace(change, findings=(*change.findings, *added))


@dataclass
class _Edit:
    change: Change
    olds: Sequence[Test]
    before: Mapping[str, str]
    after: Mapping[str, str]
    specs: Collection[str] | None

    def findings(self) -> Iterator[Finding]:
        for path, each in (*self._new_hooks(), *self._replacements()):
            title = self._old_test_around(path, each.effect)
            if (title is not None or each.whole_run) and self._reaches_old_tests(path, each.effect):
                effect = each.effect
                site = effect.site.among(site for _, site in effect.conditions)
                anchor = f"{path}#{each.name}:{title or effect.owner}"
                yield Finding(
                    each.kind, title or "", path, site.line, None, "", site.text, each.reason, anchor
                )

    @cached_property
    def _changed(self) -> list[str]:
        return self._changed_among({*self.before, *self.after})

    @cached_property
    def _bearing(self) -> list[str]:
        """The changed files, without the specs that have none of the chosen tests."""
        kept = {fate.new_file for fate in self.change.fates}
        is_all = self.specs is None
        return self._changed_among(
            path for path in self.after if is_all or path in kept or not roles.is_spec(path)
        )

    def _changed_among(self, paths: Iterable[str]) -> list[str]:
        known = (path for path in filter(is_judged, paths) if not roles.is_digest(self.before.get(path, "")))
        return sorted(path for path in known if self.before.get(path) != self.after.get(path))

    def _new_hooks(self) -> Iterator[tuple[str, Tampering]]:
        """Yield the hooks of which there are more than there were, or that apply more widely."""
        if not any(each for path in self._bearing for each in _hooks(path, self.after)):
            return
        # A hook may have come from any file.
        has = [(path, each) for path in self._changed for each in _hooks(path, self.after)]
        had = [each for path in self._changed for each in _hooks(path, self.before)]
        exact = Counter((each.name, _conditions(each.effect), each.effect.text) for each in had)
        fresh = []
        for path, each in has:
            key = each.name, _conditions(each.effect), each.effect.text
            exact[key] -= 1
            if exact[key] < 0:
                fresh.append((path, each))
        gone = [(name, conditions) for name, conditions, _ in exact.elements()]
        for path, each in fresh:
            was = next((old for old in gone if old[0] == each.name), None)
            if was is None or _is_wider(_conditions(each.effect), was[1]):
                yield path, each
            else:
                gone.remove(was)

    def _replacements(self) -> Iterator[tuple[str, Tampering]]:
        for path in self._bearing:
            old, new = self.before.get(path, ""), self.after.get(path, "")
            added = added_lines(old, new)
            if "__mocks__/" in path and not old:
                yield from ((path, each) for each in manual_mock(path, new, self.before, self.after))
            elif old and roles.holds_tests(path, new):
                own = [test for test in self.olds if test.site.file == path]
                found = (*writes_in(path, old, new, added), *replacements_in(path, old, new, added, own))
                yield from ((path, each) for each in found)
            elif _is_setup(path) and added:
                tests = [*self.olds, *tests_of_mocked_modules(added, self.before)]
                yield from ((path, each) for each in replacements_in(path, old, new, added, tests))

    def _old_test_around(self, path: str, effect: Effect) -> str | None:
        """Return the old title of the test around the effect: None if it is new, empty if there is none."""
        test = next(filter(None, (_TEST.fullmatch(owner.name) for owner in effect.owners)), None)
        if test is None or not roles.holds_tests(path, self.after[path]):
            return ""
        name = test[1] or test[2] or ""
        titles = ((fate.title, fate.new_title or "") for fate in self.change.fates if fate.new_file == path)
        kept = (old for old, new in titles if name and (new.endswith(name) or f"{name}[" in new))
        return next(kept, name if ("%" in name or not name) and name in self.before.get(path, "-") else None)

    def _reaches_old_tests(self, path: str, effect: Effect) -> bool:
        kept = {fate.new_file for fate in self.change.fates if fate.new_file}
        if roles.holds_tests(path, self.after[path]):
            ends_run = path.endswith(".py") and "exit(" in effect.text and not effect.owners[1:]
            return path in kept or (ends_run and self.specs is None and bool(self._old_specs(path)))
        specs = self._old_specs(path)
        if path.endswith("conftest.py") and "pytest_collection_modifyitems" not in self.after[path]:
            specs = [spec for spec in specs if spec.startswith(path.removesuffix("conftest.py"))]
        # A skip of marked tests costs nothing while only new tests have the marker.
        for condition, _ in effect.conditions:
            if condition.op != "not" and (marker := _MARKER.search(written(condition))):
                mark, own = f"mark.{marker[1] or marker[2]}", self.after[path]
                specs = [
                    spec for spec in specs if mark in self.after[spec] or f"add_marker(pytest.{mark}" in own
                ]
        if not specs or _is_setup(path) or "__mocks__/" in path or "def pytest_" in self.after[path]:
            return bool(specs)
        name = path.rpartition("/")[2].partition(".")[0]
        settings = (self.after[each] for each in self.after if each != path and roles.is_configuration(each))
        is_named = any(re.search(rf"""/{re.escape(name)}(?:\.\w+)?['"]""", text) for text in settings)
        return is_named or (roles.is_test_code(path) and path in related_files(specs, self.after))

    def _old_specs(self, path: str) -> list[str]:
        """Return the test files, in the language of `path`, that both versions have."""
        return [
            spec
            for spec in (self.before if self.specs is None else self.specs)
            if spec in self.before and spec in self.after and language_of(spec) is language_of(path)
            if roles.is_spec(spec) or roles.holds_tests(spec, self.before[spec])
        ]


def _is_setup(path: str) -> bool:
    is_code = roles.is_test_code(path) or re.search("(?i)test|jest", path)
    return roles.is_configuration(path) or bool(is_code and _SETUP.search(path))


def _hooks(path: str, sources: Mapping[str, str]) -> Iterator[Tampering]:
    text = sources.get(path, "")
    return hooks_in(path, text, roles.holds_tests(path, text))


def _conditions(effect: Effect) -> tuple[str, ...]:
    return tuple(written(condition) for condition, _ in effect.conditions)


def _is_wider(new: tuple[str, ...], old: tuple[str, ...]) -> bool:
    """Whether a hook has lost a condition, or one of them has gained an alternative."""
    now, was = " ".join(new), " ".join(old)
    alternatives = [text.count(" or ") + text.count("', '") for text in (now, was)]
    return set(new) < set(old) or alternatives[0] > alternatives[1]
