"""Which side a file of a compiled language is on, and which test files its edit bears on."""

import pytest
from repositories import changed

from truegreen.checking.proof import failures
from truegreen.checking.proof.sides import split
from truegreen.sources.file_changes import open_changes
from truegreen.sources.git import Repository

LIB, GO, JAVA = "src/lib.rs", "a_test.go", "src/test/java/ATest.java"
PROJECT = {
    LIB: "fn one() -> u8 {\n    1\n}\n#[cfg(test)]\nmod tests {\n    const TWO: u8 = 2;\n"
    "    #[test]\n    fn works() {\n        assert_eq!(3, 3);\n    }\n}\n",
    "src/tax.rs": "#[cfg(test)]\nmod tests;\n#[cfg(test)]\nconst RATE: u8 = 4;\n",
    GO: "package a\nvar two = 2\nfunc TestA(t *testing.T) {\n\tt.Log(3)\n}\n",
    "b_test.go": "package a\n",
    JAVA: "class ATest {\n    @Test\n    void works() {\n        run(3);\n    }\n}\n",
    "src/test/java/BTest.java": "class BTest extends ATest {}\n",
    "Shop.Tests/Data.cs": "class Data { const int Two = 2; }\n",
    "pom.xml": "<project><version>1</version><properties></properties></project>\n",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "side", "affected"),
    [
        (LIB, "    1", "    1 + 0", "product", ()),
        (LIB, "= 2", "= 5", "tests", (LIB,)),
        (LIB, "u8", "u16", "product tests", (LIB,)),
        ("src/tax.rs", "#[cfg(test)]\nmod tests;\n", "", "tests", None),
        ("src/tax.rs", "4", "5", "tests", None),
        (GO, "3", "4", "tests", (GO,)),
        (GO, "2", "4", "tests", (GO, "b_test.go")),
        (JAVA, "3", "4", "tests", (JAVA, "src/test/java/BTest.java")),
        ("Shop.Tests/Data.cs", "2", "4", "tests", None),
        ("pom.xml", ">1<", ">2<", "product", ()),
        ("pom.xml", "<properties>", "<properties><skipTests>true</skipTests>", "tests", None),
    ],
)
def test_sides(tmp_path, path, old, new, side, affected):
    changed(tmp_path, PROJECT, {path: PROJECT[path].replace(old, new)})
    repository = Repository(tmp_path)
    with open_changes(repository, repository.commit("HEAD"), None) as files:
        sides = split(files)
    assert [name for name in ("product", "tests") if path in getattr(sides, name)] == side.split()
    assert sides.affected == affected


@pytest.mark.parametrize(
    "message",
    [
        "thread 'a' (1LINE) panicked at src/lib.rs:LINE:5:\n"
        "assertion `left == right` failed\n  left: GOT\n right: 4",
        "a_test.go:LINE: starting\na_test.go:1LINE: got GOT, want 4",
        "Minitest::Assertion: Expected: 4\n  Actual: GOT\ntest/a_test.rb:LINE:in `test_a'",
        "RSpec::Expectations::ExpectationNotMetError: expected: 4\n     got: GOT\nspec/a_spec.rb:LINE",
    ],
)
def test_a_failure_is_the_same_on_another_line_but_not_with_another_value(message):
    def at(line, got):
        return message.replace("LINE", line).replace("GOT", got)

    assert failures.is_same_failure(at("7", "5"), at("9", "5"))
    assert not failures.is_same_failure(at("7", "5"), at("7", "6"))
