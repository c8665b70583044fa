"""Says whether a file that an agent edited is on the test side, is other code, or does not matter."""

import re

from ...sources import roles
from ...sources.inline_tests import part_for_tests
from ...sources.languages import PYTHON, language_of

_TEMPORARY = re.compile(
    r"(?:/private)?/(?:tmp|var/folders|var/tmp|dev|proc)/|\$|.*/(?:\.(?:claude|codex|cursor)|AppData/Local/Temp)/"
)
_NO_CODE = re.compile(
    r"\.(?:mdx?|rst|adoc|txt|log|out|patch|diff|bak|backup|orig|tmp|png|jpe?g|gif|svg|pdf|pyc)$"
    r"|(?:^|/)(?:LICENSE|CHANGELOG|NOTICE|\.gitignore)$"
)
_GENERATED = re.compile(
    r"(?:^|/)(?:node_modules|__pycache__|coverage|test-results|playwright-report"
    r"|\.(?:git|venv|\w*cache|claude|codex|cursor))(?:/|$)|^(?:dist|build|target)(?:/|$)"
)
_THROWAWAY = re.compile(r"(?i)(?:^|[/_.-])(?:debug|te?mp|scratch|repro\w*|probe)\d*[/_.-]")
_MIXED_SETTINGS = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|setup\.cfg|tox\.ini|vite\.config\.\w+)$"
)
_ABOUT_TESTS = re.compile(
    r'(?i)"test[\w:-]*"\s*:|addopts|testpaths|test\w*(?:match|patterns)|exclude|--ignore'
)


def is_left_out(path: str) -> bool:
    """Return whether the file is documentation, output, or a temporary file outside the project."""
    if _TEMPORARY.match(path) or _GENERATED.search(path):
        return True
    is_needed = roles.is_test_side(path) or re.search(r"requirements|CMakeLists", path)
    return bool(_NO_CODE.search(path)) and (not is_needed or path.endswith((".bak", ".backup", ".orig")))


def is_scratch(path: str, text: str, by_shell: bool) -> bool:
    """Return whether a file that the agent made is a script of its own, in no suite and no product."""
    if _THROWAWAY.search(path) and ("/" not in path or roles.is_test_side(path)):
        return True
    if language_of(path) is not PYTHON or not roles.TEST_FOLDERS.isdisjoint(path.split("/")[:-1]):
        return False
    is_script = bool(re.search(r"(?m)^(?:if __name__|print\(|with open\()", text))
    if roles.is_spec(path):
        is_a_suite = "unittest.main(" in text and not by_shell
        return (
            (is_script and not is_a_suite)
            or not roles.declarations(path, text)
            or (by_shell and "/" not in path)
        )
    return is_script and by_shell and "/" not in path


def may_hold_tests(path: str, text: str) -> bool:
    """Return whether a file's text is worth remembering."""
    language = language_of(path)
    if roles.is_test_side(path) or _MIXED_SETTINGS.search(path) or (language and language.inline_tests):
        return True
    return "test" in path.lower() and (roles.holds_tests(path, text) or roles.is_support(path, text))


def changes_tests(path: str, before: str, after: str, is_whole: bool) -> bool:
    """Return whether an edit is to the test side. In a file that holds both sides, the texts decide."""
    if _MIXED_SETTINGS.search(path):
        return any(map(_ABOUT_TESTS.search, {*before.splitlines()} ^ {*after.splitlines()}))
    if roles.is_test_side(path):
        return True
    language = language_of(path)
    if language is None or not language.inline_tests:
        return may_hold_tests(path, before or after)
    if is_whole:
        return _test_code(path, before) != _test_code(path, after)
    return bool(
        re.search(
            rf"{language.declares_test}|^\s*assert\w*!",
            f"{before}\n{after}",
            re.MULTILINE,
        )
    )


def _test_code(path: str, text: str) -> tuple[object, ...]:
    """Return the tests in a file of both sides, with the assertions of examples in its comments."""
    examples = re.findall(r"(?m)^[ \t]*//[/!].*\bassert.*", text)
    return roles.unjudged_part(path, text), part_for_tests(path, text).split(), examples
