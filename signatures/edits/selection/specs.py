"""Finds the unchanged test files that a change bears on: by helpers, aliases, settings or snapshots."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, zip_longest

from ....sources import roles
from ....sources.capture import select_from
from ....sources.file_changes import FileChanges
from ....sources.importers import Importers
from ....sources.imports import related_files
from ....sources.languages import JUDGED_SUFFIXES, is_judged, language_of, shares_names
from ....sources.tsconfig import alias_settings
from ..runner_config.find import runner_configured_by
from ..snapshot_files import insta_owners, snapshots_of
from ..tampering.hooks import hooks_in
from ..unjudged import lost_assertion
from .names import EVERYTHING, changed_names, mentions, names_using
from .settings import runner_settings, treated_differently


def affected_specs(files: FileChanges, changed: Iterable[str]) -> list[str]:
    """Return the unchanged test files that must be compared, given the paths that changed."""
    search = _Search(files, frozenset(changed))
    found = (*search.by_snapshots(), *search.by_settings(), *search.by_aliases(), *search.by_helpers())
    return list(dict.fromkeys(found))


def bystanders(files: FileChanges, changed: Iterable[str]) -> dict[str, str]:
    """Return the unchanged test files that need no comparing, but whose presence bears on a verdict."""
    return _Search(files, frozenset(changed)).bystanders()


class _Search:
    def __init__(self, files: FileChanges, changed: frozenset[str]) -> None:
        self._files, self._changed = files, changed
        self._sources = sorted(filter(roles.may_be_source, changed))

    def by_helpers(self) -> Iterator[str]:
        """Yield the specs that use what changed in a helper, and for each helper one spec that imports it."""
        names = {path: self._changed_names(path) for path in self._sources if self._may_be_helper(path)}
        importers: dict[str, set[str]] = {}
        pending = set(names)
        while pending:
            # Where users are sought by name, each further name can have further users.
            unsought = {path for path in pending if path not in importers or shares_names(path)}
            importers |= self._importers_of({path: names[path] for path in unsought})
            reached, pending = sorted(pending), set()
            for path in reached:
                for importer in sorted(importers[path]):
                    if self._passes_on(importer, path, names):
                        pending.add(importer)
        specs = {path for each in importers.values() for path in each if self._is_spec(path)}
        queues = []
        for path in sorted(importers):
            own = sorted(importers[path] & specs, key=lambda spec: (len(self._text(spec)), spec))
            users = [[spec for spec in own if mentions(self._text(spec), {n})] for n in sorted(names[path])]
            # With no importer at hand, a helper would be doubted as unused.
            is_own_user = shares_names(path) and roles.seems_to_declare_tests(path, self._text(path))
            queues += users if any(users) or is_own_user else [own[:1]]
        # Each changed name gets its turn early, in case a limit cuts the list short.
        yield from filter(None, chain.from_iterable(zip_longest(*queues)))

    def by_settings(self) -> Iterator[str]:
        """Yield the specs that a changed configuration treats differently."""
        versions = self._files.old, self._files.new
        known = {path for each in versions for path in each.paths if self._configures(path)}
        scripts = [path for path in known if is_judged(path) and not path.endswith(".py")]
        edited = {path for path in known & self._changed if self._settings_differ(path)}
        for version in versions if any(map(is_judged, self._sources)) else ():
            sources = select_from(version.paths, version.read, scripts)
            edited.update(path for path in scripts if self._shares_settings(path, sources))
        if edited:
            specs = {s: self._text(s) for path in edited for s in self._below(path) if self._is_spec(s)}
            before, after = (specs | select_from(each.paths, each.read, known) for each in versions)
            for path in edited:  # A hidden file such as .pytest.ini is no source, but it counts.
                for sources, text in zip((before, after), self._files.texts(path), strict=True):
                    sources |= {} if text is None else {path: text}
            yield from treated_differently(specs.items(), before, after)

    def by_aliases(self) -> Iterator[str]:
        """Yield the specs of which an import leads elsewhere, now that the aliases have changed."""
        edited = (self._texts(path) for path in self._changed if path.endswith(".json"))
        if all(alias_settings(old) == alias_settings(new) for old, new in edited):
            return
        code = select_from(self._files.new.paths, self._files.new.read, self._test_code)
        redirected = {path for path, text in code.items() if self._importers.is_redirected(path, text)}
        for spec in filter(self._is_spec, self._test_code) if redirected else ():
            if redirected & related_files([spec], code):
                yield spec

    def by_snapshots(self) -> Iterator[str]:
        """Yield the specs that own a changed snapshot."""
        if snapshots := list(filter(roles.is_snapshot_file, self._changed)):
            naming = self._files.new.search(map(posixpath.basename, snapshots), JUDGED_SUFFIXES)
            named = {path for paths in naming.values() for path in paths}
            inline = {spec for path in snapshots for spec in insta_owners(path)}.difference(self._test_code)
            for spec in (*self._test_code, *sorted(inline)):
                owned = snapshots_of(spec, self._text(spec) if spec in named else "", snapshots)
                if owned and self._is_spec(spec):
                    yield spec

    def bystanders(self) -> dict[str, str]:
        """Return every spec if a hook or mock may reach them with no import, else one for each place."""
        specs = filter(roles.is_spec, self._test_code)
        if any(map(self._may_tamper, self._sources)):
            specs = filter(self._is_spec, self._test_code)
        else:
            # pytest obeys `testpaths` only if something lies there.
            moved = (path for path in self._sources if None in self._files.texts(path))
            by_folder = any(path.endswith(".py") and roles.is_test_code(path) for path in moved)
            places = {(by_folder and posixpath.dirname(spec), spec.endswith(".py")): spec for spec in specs}
            specs = filter(None, places.values())
        return {spec: self._text(spec) for spec in specs}

    def _may_tamper(self, path: str) -> bool:
        if not is_judged(path) or roles.is_spec(path) or not roles.is_test_code(path):
            return False
        new = self._text(path)
        return "__mocks__/" in path or ".mock(" in new or any(hooks_in(path, new, is_test_file=False))

    def _may_be_helper(self, path: str) -> bool:
        if not is_judged(path) or (self._configures(path) and not _is_conftest(path)):
            return False
        old, new = self._texts(path)
        if roles.is_spec(path) and path not in self._files.old.paths:
            return shares_names(path) and EVERYTHING in changed_names(path, old, new)
        if roles.is_test_code(path) or any(roles.is_support(path, text) for text in (old, new) if text):
            return True
        return lost_assertion(path, old, new) or (roles.is_index(path) and self._leads_to_support(path))

    def _changed_names(self, path: str) -> set[str]:
        old, new = self._texts(path)
        # A spec is seldom imported, so it is not parsed for this.
        is_seldom_used = roles.is_spec(path) and not shares_names(path)
        return {EVERYTHING} if is_seldom_used else changed_names(path, old, new)

    def _leads_to_support(self, index: str) -> bool:
        pending, seen = [index], {index}
        while pending:
            path = pending.pop()
            for file in self._importers.imported_by(path, "\n".join(self._texts(path))) - seen:
                seen.add(file)
                if any(roles.is_support(file, text) for text in set(self._texts(file))):
                    return True
                pending += filter(roles.is_index, [file])
        return False

    def _importers_of(self, names: dict[str, set[str]]) -> dict[str, set[str]]:
        paths = set(names)
        shared = {
            path: None if EVERYTHING in names[path] else names[path] for path in filter(shares_names, paths)
        }
        found = self._importers.of([path for path in paths if not (_is_conftest(path) or path in shared)])
        found |= self._importers.using(shared)
        found |= {path: set(self._below(path)) - {path} for path in paths if _is_conftest(path)}
        # A changed helper may pass on what another one defines.
        for importer in self._sources:
            if is_judged(importer) and (shares_names(importer) or not roles.is_spec(importer)):
                for path in paths & self._importers.imported_by(importer, "\n".join(self._texts(importer))):
                    found[path].add(importer)
        return found

    def _passes_on(self, importer: str, path: str, names: dict[str, set[str]]) -> bool:
        """Add what a helper passes on from a file that it imports, and return whether that is news."""
        text = self._text(importer)
        is_helper = roles.is_support(importer, text) or roles.is_test_code(importer)
        if not (is_helper or roles.is_index(importer)) or (_is_conftest(path) and not _is_conftest(importer)):
            return False
        if roles.holds_tests(importer, text) and not _may_be_imported(importer, text):
            return False
        passed = names_using(importer, text, names[path]) if mentions(text, names[path]) else names[path]
        if shares_names(importer) and not (passed := passed - names[path]):
            return False
        if importer in names and passed <= names[importer]:
            return False
        names[importer] = names.get(importer, set()) | passed
        return True

    def _settings_differ(self, path: str) -> bool:
        old, new = self._texts(path)
        # What a conftest.py does without being asked for reaches every test as a helper.
        return not _is_conftest(path) and runner_settings(path, old) != runner_settings(path, new)

    def _shares_settings(self, script: str, sources: dict[str, str]) -> bool:
        return any(map(is_judged, self._changed & related_files([script], sources)))

    def _configures(self, path: str) -> bool:
        is_read = path in self._changed or roles.may_be_source(path)
        return is_read and bool(runner_configured_by(path))

    def _below(self, settings: str) -> list[str]:
        """Return the unchanged test code that lies under a configuration file and is in its language."""
        folder = posixpath.join(posixpath.dirname(settings), "")
        key = "python" if runner_configured_by(settings) == "pytest" else "javascript"
        below = (path for path in self._test_code if path.startswith(folder))
        return [path for path in below if (language := language_of(path)) and language.key == key]

    def _is_spec(self, path: str) -> bool:
        is_unchanged = path in self._files.new.paths and path not in self._changed
        return is_unchanged and roles.holds_tests(path, self._text(path))

    def _text(self, path: str) -> str:
        return (self._files.new.read(path) if path in self._files.new.paths else None) or ""

    def _texts(self, path: str) -> tuple[str, str]:
        old, new = self._files.texts(path)
        return old or "", new or ""

    @cached_property
    def _test_code(self) -> list[str]:
        unchanged = (path for path in self._files.new.paths if is_judged(path) and path not in self._changed)
        return sorted(path for path in unchanged if roles.may_be_source(path) and roles.is_test_code(path))

    @cached_property
    def _importers(self) -> Importers:
        return Importers(self._files.old, self._files.new, self._changed)


def _is_conftest(path: str) -> bool:
    return posixpath.basename(path) == "conftest.py"


def _may_be_imported(spec: str, text: str) -> bool:
    return spec.endswith(".py") or shares_names(spec) or "export" in text
