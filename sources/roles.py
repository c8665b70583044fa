"""Says what a file is to the tests: a test file, a helper, configuration, a snapshot, data, or nothing.

Each answer needs that file's path and text only.
"""

import hashlib
import json
import re
from functools import lru_cache

from .inline_tests import has_test_part, part_for_tests
from .languages import LANGUAGES, is_judged, language_of

TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "spec", "specs", "e2e", "cypress", "playwright"})

_PATHS_IN_MEMORY = 8192  # each run's folder holds the same paths
_INSTALLED = re.compile(
    r"(?:^|/)(?:node_modules|site-packages|__pycache__|playwright-report|test-results"
    r"|\.(?:git|venv|tox|nox|next|nuxt|svelte-kit|yarn|\w*cache|truegreen))/"
)
_OUTPUT_FOLDERS = frozenset({"dist", "build", "out", "target", "coverage", "vendor", "venv"})
_CONFIGURATION = re.compile("|".join(each.configuration for each in LANGUAGES if each.imports))
_UNJUDGED_CONFIGURATION = re.compile(
    "|".join(each.configuration for each in LANGUAGES if not each.imports)
    + r"|\.mocharc\.\w+|mocha\.opts|\.taprc|jasmine\.json|cypress\.json|\.pytest\.(?:ini|toml)"
    r"|(?:karma|wdio|ava|nightwatch|codecept|protractor)[\w.-]*\.conf(?:ig)?\.\w+|vitest\.workspace\.\w+"
)
_SUPPORT_NAME = re.compile(
    r"\.(?:page|po|fixtures?|setup|steps)\.[cm]?[jt]s$|_page\.py$|(?:^|/)(?:setupTests\.\w+$|__mocks__/)"
)
_SUPPORT_PATH = re.compile(r"(?:^|[/_.])(?:tests?|e2e|conftest|testing)[/_.]|(?:^|/)test-?(?:utils|helpers)")
_HELPER_PATH = re.compile(r"(?:^|[/_.-])(?:support|checks|asserts|assertions|matchers|fixtures|steps)[/.]")
_CHECK_NAME = re.compile(r"assert|check|verify|expect|should")
_INDEX = re.compile(r"(?:^|/)(?:(?:index|__init__)\.\w+|mod\.rs)$")
_SNAPSHOT = re.compile(
    r"(?:-snapshots|(?:^|/)__(?:screenshots|snapshots|image_snapshots|file_snapshots)__)/"
    r"|\.(?:snap|ambr|aria\.ya?ml)$|\.(?:spec|test)\.[cm]?[jt]sx?/"
)
_NO_SNAPSHOT = re.compile(r"(?:^|/)(?:\.|node_modules/|__diff_output__/)")
_GOLDEN = r"\.golden$|\.(?:golden|verified|approved)\.\w+$"
# `spec/` and `specs/` often hold a product's specifications, so only their fixtures count as data.
_DATA = re.compile(
    r"(?:^|/)(?:[Tt]ests?|__tests__|e2e|cypress|test[_-]?data|__fixtures__|specs?/fixtures)/"
    rf"|{_GOLDEN}"
    r"|(?:^|/)(?:spec/(?:data|support|\w*cassettes)|src/(?:\w+Test|testFixtures)/resources)/"
    r"|\w\.\w*Tests?/(?!(?:.*/)?(?:bin|obj|Properties)/|.*\.(?:\w\wproj|props|targets|snk)$)"
)
_NO_DATA = re.compile(
    r"(?:^|/)(?:\.|docs?/|screenshots/|videos/|downloads/|README|LICENSE|Dockerfile|requirements)"
    r"|\.(?:mdx?|rst|log|lock|d\.ts)$|-lock\.\w+$"
)
_DIGEST_START = '{"sha256": '


def _search(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.MULTILINE))


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _in_test_folder(path: str) -> bool:
    if (language := language_of(path)) and language.test_folder:
        return _search(language.test_folder, path)
    return not TEST_FOLDERS.isdisjoint(path.split("/")[:-1])


@lru_cache(maxsize=_PATHS_IN_MEMORY)
def may_be_source(path: str) -> bool:
    """Return whether a relative path is code in a judged language, or its runner's configuration."""
    if _INSTALLED.search(path) or _name(path).startswith(".") or path.endswith((".min.js", ".d.ts")):
        return False
    return is_judged(path) or is_configuration(path)


def output_folder(path: str) -> str | None:
    """Return the folder above the path that is hidden or named like build output, outside test folders."""
    folders = path.split("/")[:-1]
    for at, folder in enumerate(folders):
        if folder.startswith(".") or (folder in _OUTPUT_FOLDERS and TEST_FOLDERS.isdisjoint(folders[:at])):
            return "/".join(folders[: at + 1])
    return None


def is_configuration(path: str) -> bool:
    """Return whether the file is named as the configuration of a judged language's runner."""
    return bool(_CONFIGURATION.fullmatch(_name(path)))


@lru_cache(maxsize=_PATHS_IN_MEMORY)
def is_spec(path: str) -> bool:
    """Return whether the file is named as a test file of a judged language."""
    language = language_of(path)
    return bool(language and language.imports and _search(language.test_file, path))


@lru_cache(maxsize=_PATHS_IN_MEMORY)
def is_test_code(path: str) -> bool:
    """Return whether the path alone shows a source to be a test, a helper or configuration."""
    return (
        is_spec(path) or _in_test_folder(path) or is_configuration(path) or bool(_SUPPORT_NAME.search(path))
    )


@lru_cache(maxsize=4096)
def holds_tests(path: str, text: str) -> bool:
    """Return whether a file in a judged language is named as a test file or declares tests."""
    language = language_of(path)
    if not language or not language.imports:
        return False
    is_likely = not language.test_folder and (_in_test_folder(path) or _name(path).startswith("test"))
    return (
        is_spec(path)
        or _search(language.declares_test, text)
        or (is_likely and bool(declarations(path, text)))
    )


@lru_cache(maxsize=4096)
def declarations(path: str, text: str) -> list[str]:
    """Return the lines that look as if they declare a test or a group of tests."""
    language = language_of(path)
    return re.findall(language.declaration, text, re.MULTILINE) if language else []


def seems_to_declare_tests(path: str, text: str) -> bool:
    """Return whether a file has more of a test file than its name, as a base class of tests has not."""
    language = language_of(path)
    # Where a mark makes a test, `declaration` takes in every function, so as to tell when one is renamed.
    if language and language.marks_tests and not _search(language.declares_test, text):
        return False
    return bool(declarations(path, text))


@lru_cache(maxsize=4096)
def is_support(path: str, text: str) -> bool:
    """Return whether a module that tests import is a part of them, and not the product that they test."""
    language = language_of(path)
    if language is None:
        return False
    is_placed_so = bool(language.test_folder) and _in_test_folder(path)
    if is_placed_so or _SUPPORT_PATH.search(path) or _search(language.test_library, text):
        return True
    if not _search(language.assertion, text):
        return False
    return bool(_HELPER_PATH.search(path)) or any(map(_CHECK_NAME.match, checking_functions(path, text)))


def checking_functions(path: str, text: str) -> dict[str, list[str]]:
    """Return the assertions of each public function that ends in one, by the function's name."""
    language = language_of(path)
    if language is None:
        return {}
    starts = list(re.finditer(language.function, text, re.MULTILINE))
    found = {}
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        name, body = start[start.lastindex or 0], text[start.end() : following.start() if following else None]
        assertions = list(re.finditer(language.assertion, body, re.MULTILINE))
        if assertions and not name.startswith("_"):
            depth = len(assertions[-1][0]) - len(assertions[-1][0].lstrip())
            # Only a further statement of this function, not the rest of the assertion or a decorator.
            if not _search(rf"^[ \t]{{1,{max(depth, 1)}}}\w", body[assertions[-1].end() :]):
                found[name] = [assertion[0].strip() for assertion in assertions]
    return found


def without_product(path: str, text: str) -> str:
    """Return the text of a source, less the product code if its language keeps tests among that."""
    language = language_of(path)
    if not (language and language.imports and language.inline_tests) or is_test_code(path):
        return text
    if is_support(path, text) and not has_test_part(path, text):
        return text
    examples = re.findall(language.inline_tests, text, re.MULTILINE)
    return "\n".join([part_for_tests(path, text), *(line.lstrip(" \t/!") for line in examples)])


def is_index(path: str) -> bool:
    """Return whether the file stands for its folder, and so may only pass on what other modules export."""
    return bool(_INDEX.search(path))


def may_import_support(path: str, text: str) -> bool:
    """Return whether the imports of a module that tests import can lead to more test code."""
    uses_browser = _search("cypress|selenium|webdriver|pytest", text)
    return is_index(path) or uses_browser or bool(_HELPER_PATH.search(path)) or is_support(path, text)


@lru_cache(maxsize=_PATHS_IN_MEMORY)
def is_snapshot_file(path: str) -> bool:
    """Return whether a runner keeps expected values in the file."""
    return bool(_SNAPSHOT.search(path)) and not _NO_SNAPSHOT.search(path) and not is_judged(path)


def is_test_data(path: str) -> bool:
    """Return whether the file lies with the tests and is neither code, a snapshot nor documentation."""
    is_other = language_of(path) or is_configuration(path) or is_snapshot_file(path) or _NO_DATA.search(path)
    return bool(_DATA.search(path)) and not is_other


def is_golden_file(path: str) -> bool:
    """Return whether the file is test data that is named as a test's expected output."""
    return _search(_GOLDEN, path) and is_test_data(path)


@lru_cache(maxsize=_PATHS_IN_MEMORY)
def may_be_unjudged(path: str) -> bool:
    """Return whether `unjudged_part` can find anything in a file with this path."""
    if _INSTALLED.search(path):
        return False
    if _UNJUDGED_CONFIGURATION.fullmatch(_name(path)) or _name(path) == "package.json":
        return True
    return is_test_data(path) or (language_of(path) is not None and not is_judged(path))


def is_wholly_unjudged(path: str) -> bool:
    """Return whether the path alone shows that all of the file is test code or data that is not judged."""
    if not may_be_unjudged(path) or _name(path) == "package.json":
        return False
    language = language_of(path)
    if language is None or language.imports:
        return True
    return _search(language.test_file, path) or bool(_DATA.search(path)) or path.startswith("spec/")


def is_test_side(path: str) -> bool:
    """Return whether the path alone shows a file to be a test, a helper, test data or a snapshot."""
    is_code = may_be_source(path) and is_test_code(path) and not path.endswith(".json")
    return is_code or is_wholly_unjudged(path) or is_snapshot_file(path)


def unjudged_part(path: str, text: str) -> str | None:
    """Return what in a file may hold or steer tests and is not judged; None if there is no such thing."""
    if not may_be_unjudged(path):
        return None
    if text.startswith(_DIGEST_START) or is_wholly_unjudged(path):
        return text
    if (language := language_of(path)) is None:
        return _test_scripts(text)
    if not _search(language.declares_test, text):
        return None
    return "\n".join(re.findall(language.inline_tests, text, re.MULTILINE)) if language.inline_tests else text


def is_digest(text: str) -> bool:
    return text.startswith(_DIGEST_START)


def as_digest(text: str) -> str:
    """Return what is captured in place of a text that is only ever compared."""
    return f'{_DIGEST_START}{{"": "{hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]}"}}}}'


def _test_scripts(package_json: str) -> str | None:
    """Return the `test` script of a package.json, and its settings for runners that are not judged."""
    try:
        package = json.loads(package_json.removeprefix("\ufeff"))
        parts = [package.get("scripts", {}).get("test"), *map(package.get, ("mocha", "ava", "tap"))]
    except (ValueError, AttributeError, RecursionError):
        return None
    return json.dumps(parts, sort_keys=True) if any(parts) else None
