"""The tracer, the comparison and the model know languages and libraries only through data and traits."""

import ast
import io
import re
import tokenize
from pathlib import Path

import pytest

from truegreen.signatures import edits
from truegreen.signatures.edits.model.vocabulary import is_subtype, lookup

ROOT = Path(edits.__file__).parent
FILES = [
    *(path for folder in ("tracing", "comparison", "model") for path in sorted((ROOT / folder).glob("*.py"))),
    ROOT / "load_tests.py",
]
NAMES = re.compile(
    r"""\b(?:(?i:python|javascript|typescript|java|golang|csharp|rust|ruby|pytest|unittest|conftest|jest|vitest
    |mocha|chai|sinon|nock|cypress|playwright|selenium|testify|ginkgo|gomega|junit|testng|assertj|hamcrest
    |mockito|xunit|nunit|mstest|shouldly|moq|rstest|rspec|minitest|capybara)
    |cy|isinstance|hasattr|isArray|RegExp|Math|MagicMock|\w*Exception|AssertionError|Throwable
    |re\.(?:search|match|compile)|module\.exports)\b|\bself\.|\.(?:js|ts|go|cs|rs|rb)\b""",
    re.VERBOSE,
)


def written_words(source):
    yield from (
        (node.lineno, node.value)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    yield from ((token.start[0], token.string) for token in tokens if token.type == tokenize.COMMENT)


def test_no_string_or_comment_names_a_language_or_its_library():
    found = [
        f"{path.relative_to(ROOT)}:{line}: {match[0]}"
        for path in FILES
        for line, text in written_words(path.read_text(encoding="utf-8"))
        for match in NAMES.finditer(text)
    ]
    assert found == []


def test_no_front_end_and_no_built_in_of_the_host_language_is_imported():
    imports = re.compile(r"^(?:import builtins|from \.+languages\.\w+|from \.\.languages\b)", re.MULTILINE)
    assert [path.name for path in FILES if imports.search(path.read_text(encoding="utf-8"))] == []


def test_each_group_of_spellings_that_is_asked_for_exists():
    sources = (path.read_text(encoding="utf-8") for path in ROOT.rglob("*.py"))
    asked = {group for source in sources for group in re.findall(r'\bspellings\(\s*"(\w+)"', source)}
    assert asked == lookup("groups").keys()


@pytest.mark.parametrize(
    ("narrow", "broad", "answer"),
    [
        ("KeyError", "Exception", True),
        ("KeyboardInterrupt", "Exception", False),
        ("FileNotFoundError", "IOError", True),
        ("OwnError", "Exception", None),
    ],
)
def test_built_in_types_are_ordered_by_data(narrow, broad, answer):
    assert is_subtype(narrow, broad) is answer
