import pytest

from truegreen.ingest.console import read_console

CARGO = "test result: {}. {} passed; {} failed; 0 ignored; 0 measured; 9 filtered out; finished in 0.00s\n"
MAVEN = "[INFO] Tests run: 4, Failures: {}, Errors: 0, Skipped: 1"
DOTNET = (
    "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3, Duration: 1 s - A.dll (net8.0)\n"
)
ERASED = "\r\x1b[K\r\x1b[1A"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Task 2 failed\nerror: x\nFAIL\n=== 3 passed, 1 warning in 0.10s ===", "pytest passed 3 0"),
        ("\x1b[31m1 failed\x1b[0m, 2 passed in 61.00s (0:01:01)\r\n", "pytest failed 2 1"),
        ("41:== 5 deselected in 0.01s ==", "pytest not_run 0 0"),
        ("ERROR tests/test_a.py\n1 error in 0.1s", "pytest not_run 0 0"),
        ("ERROR tests/test_a.py::test_b - OSError\n1 error in 0.1s", "pytest failed 0 1"),
        ("2 passed, 1 error in 0.1s", "pytest failed 2 0"),
        ("tests/test_a.py::test_b PASSED [ 50%]", "pytest unknown None None"),
        ("Ran 4 tests in 0.1s\n\nFAILED (failures=1, errors=1, skipped=1)", "unittest failed 1 2"),
        ("Ran 2 tests in 0.1s\n\nOK (skipped=2)", "unittest not_run 0 0"),
        ("Ran 2 tests in 0.1s\n", "unittest unknown None None"),
        ("Ran 2 tests in 0.1s\n\nOK", "unittest passed 2 0"),
        (
            "ERROR: a (unittest.loader._FailedTest.a)\nRan 1 test in 0.0s\nFAILED (errors=1)",
            "unittest not_run 0 0",
        ),
        (" Test Files  1 failed | 1 passed (2)\n      Tests  7 passed (7)", "vitest failed 7 0"),
        (" Test Files  1 failed (1)\n      Tests  no tests", "vitest not_run None None"),
        ("      Tests  3 todo (3)", "vitest not_run 0 0"),
        ("      Tests 1 passed (2)\n      Tests  2 passed (2)", "vitest passed 2 0"),
        ("      Tests  2 passed (2)\n     Errors  1 error", "vitest failed 2 0"),
        (f"Tests:       1 passed, 1 total\n{ERASED}Tests:       2 passed, 2 total", "jest passed 2 0"),
        ("Test Suites: 1 failed, 1 total\nTests:       0 total", "jest not_run 0 0"),
        ("  1 flaky\n    a.spec.ts:1:1 › b\n  2 passed (1.0s)", "playwright passed 3 0"),
        ("  1 failed\n    [webkit] › a.spec.ts:1:1 › b ───", "playwright failed 0 1"),
        ("@a/b:test:  2 pass\n@a/b:test:  0 fail\n@a/c:test:  0 fail\n@a/c:test:  1 error", "bun failed 2 0"),
        (" 0 pass\n 1 fail\n 1 error", "bun not_run 0 0"),
        ("[test] ok  \tx/a\t(cached)\n[test] ?   \tx/b\t[no test files]", "go passed None None"),
        ("ok  \tx/a\t0.1s\nFAIL\tx/b [build failed]", "go failed None None"),
        ("FAIL\tx/b [build failed]\nFAIL", "go not_run None None"),
        ("ok  \tx/a\t0.1s [no tests to run]", "go not_run None None"),
        (CARGO.format("ok", 0, 0), "cargo not_run 0 0"),
        (CARGO.format("ok", 2, 0) + CARGO.format("FAILED", 1, 1), "cargo failed 3 1"),
        (CARGO.format("ok", 2, 0) + "test a::b ... FAILED", "cargo failed 2 1"),
        (f"{MAVEN.format(0)}, Time elapsed: 0.1 s -- in a.B\n{MAVEN.format(0)}", "maven passed 3 0"),
        (MAVEN.format(1), "maven failed 2 1"),
        ("4 tests completed, 1 failed\n> Task :test FAILED", "gradle failed 3 1"),
        (
            DOTNET + "Aprovado!  – Com falha:     0, Aprovado:  2, Ignorado:     0, Total:  2",
            "dotnet passed 5 0",
        ),
        ("Test summary: total: 2; failed: 1; succeeded: 1; skipped: 0", "dotnet failed 1 1"),
        ("3 examples, 1 failure, 1 pending", "rspec failed 1 1"),
        ("0 examples, 0 failures, 1 error occurred outside of examples", "rspec not_run 0 0"),
        ("3 runs, 5 assertions, 0 failures, 1 errors, 0 skips", "minitest failed 2 1"),
        ("  2 passing (5ms)\n  1 failing", "mocha failed 2 1"),
        ("== tests finished: 3 passed, 2 failed, in 0.23 seconds ==", "sympy failed 3 2"),
        ("PASS (3) FAIL (1)", "rtk failed 3 1"),
        ("# pass 2\n# fail 0", "node passed 2 0"),
    ],
)
def test_status_and_counts(text, expected):
    result = read_console(text)
    assert f"{result.runner} {result.status} {result.passed} {result.failed}" == expected


@pytest.mark.parametrize(
    "text", ["", "We saw 3 passed in 0.1s today", "FAIL", "13 errors", "● nginx.service", "OK"]
)
def test_other_text_is_no_run(text):
    assert read_console(text) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "___ A.test_b ___\n> assert 1 == 2\nE   assert 1 == 2\n\nFAILED t.py::A::test_b - asse...",
            ("t.py", "A › test_b", "assert 1 == 2"),
        ),
        ("FAIL: test_b (m.A.test_b)\nTraceback\nAssertionError: no", ("m.A", "test_b", "AssertionError: no")),
        (" FAIL  |web| a.test.ts > a > b\nTypeError: no", ("a.test.ts", "a › b", "TypeError: no")),
        ("FAIL a.test.js\n  ● a › b\n\n    TypeError: no\n    at x", ("a.test.js", "a › b", "TypeError: no")),
        (
            "  1) a.spec.ts:1:1 › b ──\n Error: no\n  2) a.spec.ts:2:1 › c ──\n"
            "  1 failed\n a.spec.ts:1:1 › b ──\n  1 flaky\n a.spec.ts:2:1 › c ──",
            ("a.spec.ts", "b", "Error: no"),
        ),
        ("a.test.ts:\nerror: no\n(fail) a > b [1.00ms]", ("a.test.ts", "a › b", "error: no")),
        (
            "--- FAIL: TestA (0.00s)\n  --- FAIL: TestA/b (0.00s)\n    a_test.go:3: no\nFAIL\tx/a\t0.1s",
            ("x/a", "TestA › b", "a_test.go:3: no"),
        ),
        (
            "A > b() FAILED\n    java.lang.AssertionError at A.java:2",
            ("A", "b()", "java.lang.AssertionError at A.java:2"),
        ),
        (
            "  1) A b\n  Failure/Error: no\nrspec ./a_spec.rb:3 # A b",
            ("a_spec.rb", "A b", "Failure/Error: no"),
        ),
        ("E   KeyError: 1\n\nFAILED t.py::test_b", ("t.py", "test_b", "KeyError: 1")),
        ("A#test_b [a_test.rb:3]:\nExpected: 1", ("a_test.rb", "test_b", "Expected: 1")),
        (
            "  Failed N.A.B [1 ms]\n  Error Message:\n   Assert.True() Failure",
            ("N.A", "B", "Assert.True() Failure"),
        ),
    ],
)
def test_failed_test(text, expected):
    [test] = read_console(text).tests
    assert (test.file or test.suite, test.title, test.executions[0].message) == expected


def test_nextest_counts_no_summary_that_it_quotes():
    quoted = f"test a ... FAILED\n{CARGO.format('FAILED', 0, 1)}thread 'a' panicked at a.rs:1:1:\nno\n"
    first_try = f"TRY 1 FAIL [ 0.1s] (───) shop a\n{quoted}"
    result = read_console(
        f"{first_try}TIMEOUT [ 1.0s] (2/2) shop b\n(test timed out)\n"
        "Summary [ 1.1s] 2 tests run: 0 passed, 1 failed, 1 timed out, 0 skipped\n"
        "TIMEOUT [ 1.0s] (2/2) shop b\nerror: test run failed"
    )
    assert result.failed == 2
    assert [test.executions[0].message for test in result.tests] == [
        "thread 'a' panicked at a.rs:1:1:\nno",
        "(test timed out)",
    ]
    flaky = f"{first_try}Summary [ 0.2s] 1 test run: 1 passed, 0 skipped\n"
    assert read_console(flaky).status == "passed"
    assert read_console(flaky + CARGO.format("FAILED", 0, 1)).status == "failed"


@pytest.mark.parametrize(
    ("before", "error", "after"),
    [
        ("# x/a [x/a.test]", "a_test.go:3:2: undefined: b", "FAIL\tx/a [build failed]"),
        ("", "error[E0308]: mismatched types\n--> a.rs:1:2", "  |\nerror: could not compile `a` (lib test)"),
        ("> Task :compileTestJava FAILED", "A.java:1: error: ';' expected", "1 error"),
        (
            "[ERROR] Failed to execute goal a:compile",
            "[ERROR] A.java:[1,2] ';' expected",
            "[ERROR] -> [Help 1]",
        ),
    ],
)
def test_a_failed_build_gives_the_compilers_error(before, error, after):
    result = read_console(f"{before}\n{error}\n{after}")
    assert (result.status, [each.message for each in result.errors]) == ("not_run", [error])


def test_a_message_right_under_the_name_may_begin_anyhow():
    [test] = read_console("A#test_b [a_test.rb:3]:\nthe cart is empty").tests
    assert test.executions[0].message == "the cart is empty"
