"""Names the changed files that may hold or steer tests and that no comparison of tests covers."""

from collections.abc import Iterable, Mapping
from functools import cache

from ...sources import roles
from ...sources.imports import related_files
from ...sources.languages import is_judged, language_of, shares_names
from .digest import code_digest
from .effects import added_lines
from .languages.rust.modules import only_declares_modules
from .load_tests import followed_files
from .runner_config.find import runner_configured_by
from .test_commands.compare import is_fully_judged


def unjudged_changes(
    changed: Iterable[str], before: Mapping[str, str], after: Mapping[str, str]
) -> list[str]:
    """Return a doubt for each such file among `changed`."""

    @cache
    def test_files() -> list[str]:
        return [path for path in before if is_judged(path) and roles.holds_tests(path, before[path])]

    @cache
    def imported() -> frozenset[str]:
        return related_files(test_files(), before)

    def doubt(path: str) -> str | None:
        old, new = before.get(path), after.get(path)
        if is_judged(path) and any(text and roles.is_digest(text) for text in (old, new)):
            return _digest_change(path, old, new)
        if roles.may_be_unjudged(path):
            return _unread_change(path, old, new)
        if old is None or not is_judged(path) or roles.holds_tests(path, old) or runner_configured_by(path):
            return None
        if not roles.is_test_code(path) and (new is None or not lost_assertion(path, old, new)):
            return None
        if code_digest(old, path) == code_digest(new or "", path):
            return None
        if all(only_declares_modules(path, text or "") for text in (old, new)):
            return None
        if roles.is_test_code(path) and path not in imported():
            # A helper can leave with its last user, or be moved, and then the tests show the effect.
            # Where users are sought by name, what is only added has none among the unchanged tests.
            if new is None or (shares_names(path) and not added_lines(new, old)):
                return None
            verb = "use" if shares_names(path) else "import"
            return f"{path} is test code that changed, and no test was seen to {verb} it."
        if new is None or not lost_assertion(path, old, new):
            return None
        if any(path in followed_files(spec, before) for spec in test_files()):
            return None
        return f"An assertion changed in {path}, which tests import and which may be a helper of theirs."

    return list(filter(None, map(doubt, changed)))


def _digest_change(path: str, old: str | None, new: str | None) -> str | None:
    """Doubt a file of which an earlier release stored only a digest, unless the digest still fits."""
    had, has = (text if not text or roles.is_digest(text) else roles.as_digest(text) for text in (old, new))
    return None if had == has else f"{path} may have changed, and one version was captured only as a digest."


def _unread_change(path: str, old: str | None, new: str | None) -> str | None:
    had, has = (None if text is None else roles.unjudged_part(path, text) for text in (old, new))
    if had == has or is_fully_judged(path, old, new):
        return None
    if language_of(path) and not is_judged(path):
        version = "new" if had is None else "old"
        return f"The {version} version of {path} is in no language whose tests are judged."
    if roles.is_test_data(path):
        return None if had is None else f"{path} is test data that changed, and may hold expected values."
    if had is None and roles.is_configuration(path):
        return None
    return f"{path} changed how the tests are run, in a way that is not judged."


def lost_assertion(path: str, old: str, new: str) -> bool:
    """Return whether an assertion that ended a public function is no longer there."""
    lines = {line.strip() for line in new.splitlines()}
    return not all(lines.issuperset(each) for each in roles.checking_functions(path, old).values())
