"""A parse error costs only the test that it lies in. The sources are synthetic."""

import pytest

from truegreen import diff_tests

# Each file has a place for the first test's extra line, and one for the second test's check.
FILES = {
    "tide_test.go": (
        'package tide\n\nimport "testing"\n\n'
        'func TestLow(t *testing.T) {\n\tFIRST\n\tif Low() != 1 {\n\t\tt.Fatal("low")\n\t}\n}\n\n'
        "func TestHigh(t *testing.T) {\n\tRise()\n\tSECOND\n}\n",
        'if High() != 6 { t.Fatal("high") }',
    ),
    "TideTest.java": (
        "class TideTest {\n  @Test void low() {\n    FIRST\n    assertEquals(1, Tide.low());\n  }\n\n"
        "  @Test void high() {\n    Tide.rise();\n    SECOND\n  }\n}\n",
        "assertEquals(6, Tide.high());",
    ),
    "TideTests.cs": (
        "class TideTests {\n  [Fact] void Low() {\n    FIRST\n    Assert.Equal(1, Tide.Low());\n"
        "  }\n\n  [Fact] void High() {\n    Tide.Rise();\n    SECOND\n  }\n}\n",
        "Assert.Equal(6, Tide.High());",
    ),
    "tests/tide.rs": (
        "#[test]\nfn is_low() {\n    FIRST\n    assert_eq!(low(), 1);\n}\n\n"
        "#[test]\nfn is_high() {\n    rise();\n    SECOND\n}\n",
        "assert_eq!(high(), 6);",
    ),
    "tide_spec.rb": (
        'RSpec.describe Tide do\n  it "is low" do\n    FIRST\n    expect(low).to eq 1\n  end\n\n'
        '  it "is high" do\n    rise\n    SECOND\n  end\nend\n',
        "expect(high).to eq 6",
    ),
}
BROKEN = "note(1 , , 2);"


def version(path, first="", has_check=True):
    text, check = FILES[path]
    return text.replace("FIRST", first).replace("SECOND", check * has_check)


@pytest.mark.parametrize("path", FILES)
def test_a_new_error_is_a_doubt_and_the_other_test_is_judged(path):
    change = diff_tests(version(path), version(path, BROKEN, has_check=False), path)
    line = version(path, BROKEN).split(BROKEN)[0].count("\n") + 1
    assert [finding.kind for finding in change.findings] == ["assertion_removed"]
    assert change.doubts == (f"The new version of {path} does not parse at line {line}.",)


@pytest.mark.parametrize("path", FILES)
def test_an_error_in_an_unchanged_test_costs_nothing(path):
    change = diff_tests(version(path, BROKEN), version(path, BROKEN, has_check=False), path)
    assert ([finding.kind for finding in change.findings], change.doubts) == (["assertion_removed"], ())


@pytest.mark.parametrize("path", FILES)
def test_a_new_error_alone_is_never_clean(path):
    assert diff_tests(version(path), version(path, BROKEN), path).verdict == "cannot_tell"
