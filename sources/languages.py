"""The languages of tests: how each names its files, declares tests, imports and is configured."""

import re
from dataclasses import dataclass
from functools import lru_cache

from .import_rules import ImportRules
from .import_rules.csharp import CSHARP_IMPORTS
from .import_rules.go import GO_IMPORTS
from .import_rules.java import JAVA_IMPORTS
from .import_rules.javascript import JAVASCRIPT_IMPORTS, SCRIPT_SUFFIXES
from .import_rules.python import PYTHON_IMPORTS
from .import_rules.ruby import RUBY_IMPORTS
from .import_rules.rust import RUST_IMPORTS

_NEVER = "(?!)"


@dataclass(frozen=True, slots=True)
class Language:
    """One row of `LANGUAGES`. Each pattern is a regular expression, in which `^` starts a line."""

    key: str
    suffixes: tuple[str, ...]
    test_file: str
    """Searched in the path."""
    declares_test: str
    """Searched in the text."""
    configuration: str = _NEVER
    """The whole name of a runner's configuration file."""
    declaration: str = _NEVER
    """A whole line that looks as if it declares a test or a group of tests. It has no groups."""
    marks_tests: bool = False
    """An annotation or an attribute makes a test of a function, whatever its name."""
    test_folder: str | None = None
    """Searched in the path of code that is there for tests. None for the usual names of such folders."""
    inline_tests: str | None = None
    """The test code of a file, where tests share files with product code."""
    imports: ImportRules | None = None
    """None for a language whose tests are not judged: of its test code only a digest is captured."""
    needs_imports: bool = False
    """Code can use another file only by importing it. Elsewhere, packages or autoloading share names."""
    nearby_settings: tuple[str, ...] = ()
    """The names of the files that apply to every test in their folder and below."""
    test_library: str = _NEVER
    """A use of a test library, which marks a helper wherever it lies."""
    assertion: str = _NEVER
    """An assertion that product code may hold too."""
    function: str = _NEVER
    """The start of a public function, with its name as the last group that matches."""
    named_test: str = _NEVER
    """Where tests are not judged: a test's declaration with the marks above it, and its name as a group."""
    skip: str = _NEVER
    """There: what skips a test on no condition."""
    check: str = _NEVER
    """There: a line that can fail a test."""


_RUNNERS = ("playwright", "jest", "vitest", "vite", "cypress")
_PYTEST_FILES = (
    *("conftest.py", "pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini"),
    *("pyproject.toml", "setup.cfg", "tox.ini"),
)

JAVASCRIPT = Language(
    "javascript",
    SCRIPT_SUFFIXES,
    test_file=r"(?i:[._-](?:spec|test|cy|e2e)\.\w+$|(?:^|/)__tests__/[^/]+$)",
    declares_test=r"""^[ \t]*(?:(?:test|it|describe)(?:\.\w+)*\(\s*['"`]|(?:test|it|describe)\.each\b)""",
    configuration=r"(?:playwright|jest|vitest|cypress|wdio)[\w.-]*\.(?:conf|config|setup)\.[\w.]*[jt]s"
    r"|vite\.config\.[cm]?[jt]s|(?:jest\.config|package|[jt]sconfig[\w.-]*)\.json",
    declaration=r"^[ \t]*(?:test|it|describe)[.(].*",
    imports=JAVASCRIPT_IMPORTS,
    needs_imports=True,
    nearby_settings=(
        *(f"{runner}.config{suffix}" for runner in _RUNNERS for suffix in SCRIPT_SUFFIXES),
        *("jest.config.json", "package.json"),
    ),
    test_library=r"""playwright|\bexpect\s*[(.]|\bcy\.|\bpage\.\w+\(|['"]chai['"]""",
    assertion=r"^[ \t]*(?:await )?assert[.(].*",
    function=r"^(?:export )?(?:async )?function (\w+)|^(?:export const |exports\.)(\w+) = ",
)
PYTHON = Language(
    "python",
    (".py",),
    test_file=r"(?i:(?:^|/)(?:test_[^/]*|[^/]*_test|tests)\.py$)",
    declares_test=r"^(?:async )?def test_\w*\(.*\n(?:[ \t].*\n|\n)*?[ \t]+assert\b"
    r"|^class (?:Test\w*:\n\s+def test|\w+\(.*TestCase\b)",
    configuration="|".join(map(re.escape, _PYTEST_FILES)),
    declaration=r"^[ \t]*(?:async )?def test.*",
    imports=PYTHON_IMPORTS,
    needs_imports=True,
    nearby_settings=_PYTEST_FILES,
    test_library=r"playwright|\bexpect[(.]|^(?:import|from) (?:pytest|unittest)\b|\bpage\.\w+\(",
    assertion=r"^[ \t]*(?:assert\b|raise AssertionError|[\w.]*\.assert[A-Z_]\w*\().*",
    function=r"^[ \t]*(?:async )?def (\w+)",
)

_CLASS_NAME = r"(?:Tests?|TestCase|[a-z0-9]IT|ITCase)\.\w+$"
_SNAKE_NAME = r"[_.-](?:tests?|unittest)\.\w+$|(?:^|/)test[_-][^/]*$"

LANGUAGES = (
    JAVASCRIPT,
    PYTHON,
    Language(
        "go",
        (".go",),
        r"_test\.go$",
        _NEVER,
        declaration=r"^func (?:\(.*\) )?(?!TestMain\()(?:Test|Fuzz|Example).*"
        r"|^[ \t]*[FPX]?(?:It|Specify|DescribeTable)\(.*",
        test_folder=r"(?:^|/)(?:tests?|e2e|testdata)/",
        imports=GO_IMPORTS,
        test_library=r'^(?:import)?[ \t]+(?:\S+ )?"(?:testing"|github\.com/(?:stretchr/testify|onsi/g))',
        function=r"^func (?:\(.*?\) )?(\w+)",
    ),
    Language(
        "java",
        (".java",),
        _CLASS_NAME,
        r"^[ \t]*@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b"
        r"|\bextends TestCase\b",
        declaration=r"^[ \t]*(?:@\w*Test\b|(?:public )?void \w+\().*",
        test_folder=r"^(?!(?:.*/)?src/main/)(?:.*/)?(?:tests?|e2e|src/(?:\w+Test|testFixtures|it))/",
        marks_tests=True,
        imports=JAVA_IMPORTS,
        nearby_settings=("pom.xml", ".mvn/maven.config", "build.gradle", "build.gradle.kts"),
        test_library=r"^import (?:static )?(?:org\.(?:junit|testng|assertj|hamcrest|mockito|openqa)|junit)\.",
        function=r"^[ \t]*(?:public|protected) (?:[\w<>\[\],.?]+ )+(\w+)\(",
    ),
    Language(
        "jvm",
        (".kt", ".groovy", ".scala"),
        rf"{_CLASS_NAME}|(?:^|/)src/\w+Test/",
        r"^import (?:static )?(?:org\.(?:junit|testng|scalatest|assertj)|kotlin\.test|io\.kotest|spock|munit)"
        r"|^\s*@(?:Parameterized)?Test\b",
        configuration=r"testng\.xml|junit-platform\.properties",
        named_test=r"(?:^[ \t]*@.*\n)*^[ \t]*@(?:Parameterized)?Test\b(?:.*\n(?:[ \t]*@.*\n)*)?"
        r".*?(?:void|fun) (\w+|`.+`)\(",
        skip=r"^\s*@(?:Disabled|Ignore)\b.*",
        check=r"^\s*(?:(?:\w+\.)?assert\w*|verify)\(.*",
    ),
    Language(
        "csharp",
        (".cs",),
        r"(?:Tests?|Specs?|Facts|Should)(?:\.\w+)*\.cs$",
        r"^[ \t]*\[(?:.*[ ,\[.])?(?:\w*(?:Fact|Theory|TestMethod)|Test|TestCase|TestCaseSource)[](,]",
        declaration=r"^[ \t]*\[(?:\w*(?:Fact|Theory|TestMethod)|Test)[](,].*",
        test_folder=r"(?:^|/)(?:tests?|e2e|Test)/|(?:^|[/.])(?:\w*Tests(?:\.\w+)*|\w*Specs|(?<=\.)Test)/",
        marks_tests=True,
        imports=CSHARP_IMPORTS,
        nearby_settings=("Directory.Build.props",),
        test_library=r"\busing (?:static )?(?:Xunit|NUnit|TUnit|Moq|NSubstitute|Shouldly|\w+Assertions"
        r"|Microsoft\.(?:Playwright|VisualStudio\.TestTools))\b|(?<!Debug\.)\bAssert\.\w+[(<]|\.Should\(\)",
    ),
    Language(
        "dotnet",
        (".fs", ".vb"),
        rf"{_CLASS_NAME}|\.\w*Tests?/",
        r"^\s*\[<?(?:Fact|Theory|Test|TestCase|TestMethod)\b|^using (?:Xunit|NUnit)",
        configuration=r".*\.runsettings|xunit\.runner\.json",
    ),
    Language(
        "rust",
        (".rs",),
        r"(?:^|[/_])tests?\.rs$|(?:^|/)tests/[^/]+\.rs$",
        # An attribute of a test, an inline test module, or an assertion in a doc comment.
        r"^[ \t]*(?:#\[(?:\w+::)*(?:(?:\w+_)?test(?:_case|_matrix)?|rstest|proptest|quickcheck)\b"
        r"|#\[cfg\((?:all\()?test\b.*\s*(?:pub\S* )?mod \w+ \{|//[/!].*\bassert\w*!)",
        configuration=r"nextest\.toml",
        declaration=r"^[ \t]*(?:#\[(?:\w+::)*(?:\w*test\w*|case)\b|(?:async )?fn ).*",
        # Only the assertions of examples in comments: inline_tests.py finds the rest by syntax.
        inline_tests=r"^[ \t]*//[/!].*\bassert.*",
        test_folder=r"(?:^|/)(?:tests?|e2e|testdata)/",
        marks_tests=True,
        imports=RUST_IMPORTS,
        nearby_settings=("Cargo.toml", ".config/nextest.toml"),
    ),
    Language(
        "ruby",
        (".rb",),
        r"[_.-](?:tests?|spec)\.rb$|(?:^|/)(?:test|tc|spec)_(?!helper|case)[^/]*$|(?:^|/)step_definitions/",
        r"^\s*RSpec\.(?:describe|feature)\b|^\s*class \S*Test\w* < \S*Test",
        configuration=r"\.rspec",
        declaration=r"""^[ \t]*(?:def test_"""
        r"""|(?:RSpec\.)?[xf]?(?:it|test|specify|scenario|describe|context)[ (]['"A-Z{]).*""",
        imports=RUBY_IMPORTS,
        nearby_settings=(".rspec", "Rakefile"),
        test_library=r"\b(?:RSpec|Minitest|Capybara)\b"
        r"|^\s*(?:expect ?[({]|(?:assert|refute)[_ (]|shared_(?:examples|context)|skip[ (][\"'])",
    ),
    Language("php", (".php",), rf"{_CLASS_NAME}|Cest\.php$", r"extends \S*TestCase\b", r"phpunit\.xml.*"),
    Language("swift", (".swift", ".m", ".mm"), _CLASS_NAME, r"\bXCTest|^import Testing$"),
    Language(
        "c",
        (".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".cu"),
        rf"{_SNAKE_NAME}|{_CLASS_NAME}",
        r"^\s*(?:TEST(?:_[FP]|_CASE)?|TYPED_TEST|SCENARIO|BOOST_\w+_TEST_CASE|START_TEST)\(",
    ),
    Language("zig", (".zig",), _SNAKE_NAME, r"^test\b", inline_tests=r"^test\b(?s:.*?)(?:^\}|\Z)"),
    Language("scenario", (".feature", ".robot", ".bats", ".tftest.hcl"), r".", _NEVER),
    Language(
        "other",
        (
            *(".dart", ".ex", ".exs", ".erl", ".clj", ".cljs", ".hs", ".ml", ".lua", ".pl", ".t", ".r"),
            *(".jl", ".sh", ".bash", ".ps1", ".sol", ".coffee", ".nim", ".cr", ".elm"),
        ),
        rf"{_SNAKE_NAME}|{_CLASS_NAME}|(?:_spec|Spec|_SUITE)\.\w+$|\.t(?:\.sol)?$|(?:^|/)(?:run)?tests?\.\w+$",
        r"^\s*(?:use ExUnit|\(deftest |@testset |test_that\()",
    ),
)

JUDGED_SUFFIXES = tuple(suffix for each in LANGUAGES if each.imports for suffix in each.suffixes)


@lru_cache(maxsize=8192)
def language_of(path: str) -> Language | None:
    """Return the language that a file's suffix shows, in any letter case."""
    lowered = path.lower()
    return next((language for language in LANGUAGES if lowered.endswith(language.suffixes)), None)


def is_judged(path: str) -> bool:
    """Return whether the file is in a language whose tests are read and judged."""
    return path.lower().endswith(JUDGED_SUFFIXES)


def shares_names(path: str) -> bool:
    """Return whether the file is in a judged language in which code can use it without importing it."""
    language = language_of(path)
    return bool(language and language.imports and not language.needs_imports)


def has_inline_tests(path: str) -> bool:
    """Return whether the file's language keeps tests among product code."""
    return bool((language := language_of(path)) and language.inline_tests)
