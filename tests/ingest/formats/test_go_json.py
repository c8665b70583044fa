"""Synthetic events, in the order in which Go 1.26 writes them."""

import json

import pytest

from truegreen.core.errors import ReportError
from truegreen.ingest.families import split_by_family
from truegreen.ingest.formats import go_json
from truegreen.ingest.formats.registry import reader_for

PACKAGE = "example.com/shop/cart"


def events(script):
    """Each step is `action test output`, with `-` for no test. `!` marks a line that is no event."""
    lines = []
    for step in script.split("; "):
        action, test, output = [*step.split(" ", 2), "-", ""][:3] if " " in step else (step, "-", "")
        event = {"Time": "2026-03-02T09:14:00.123456789+01:00", "Action": action, "Package": PACKAGE}
        event |= {"Test": test} if test != "-" else {}
        event |= {"Output": output + "\n"} if action == "output" else {}
        lines.append(step[1:] if step.startswith("!") else json.dumps(event, separators=(",", ":")))
    return "\n".join(lines).encode() + b"\n"


def read(data):
    assert reader_for(data) is go_json
    [report] = go_json.read(data)
    return report


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        pytest.param(
            "start; run TestA; run TestA/x; pause TestA/x; run TestA/y; output TestA/y fine; cont TestA/x; "
            "output TestA/x     a_test.go:7: got 1; pass TestA/y; output TestA/x --- FAIL: TestA/x (0.00s); "
            "fail TestA/x; fail TestA; run TestB; skip TestB; fail",
            "TestA failed None; TestA/x failed a_test.go:7: got 1; TestA/y passed None; TestB skipped None",
            id="parallel subtests",
        ),
        pytest.param(
            "run TestA; output TestA first; fail TestA; run TestA; pass TestA; fail",
            "TestA failed first",
            id="-count clears no failure",
        ),
        pytest.param(
            "start; run TestA; pause TestA; run TestB; run TestB/x; fail TestB/x; output TestB panic: nil; "
            "fail TestB; fail",
            "TestA interrupted None; TestB failed panic: nil; TestB/x failed panic: nil",
            id="panic",
        ),
        pytest.param(
            "start; run TestA; run TestB; output TestB panic: test timed out after 1s; fail",
            "TestA failed panic: test timed out after 1s; TestB failed panic: test timed out after 1s",
            id="timeout",
        ),
        pytest.param(
            "start; run TestA; fail", "TestA failed The test binary ended during this test.", id="exit"
        ),
        pytest.param(
            "start; run TestA; pass TestA; output - PASS; output - a leak; fail",
            f"{PACKAGE} failed a leak; TestA passed None",
            id="TestMain",
        ),
        pytest.param(
            "start; run TestA; pass TestA; run TestB",
            f"{PACKAGE} failed The events end before the package's result.; TestA passed None; "
            "TestB interrupted None",
            id="cut short",
        ),
        pytest.param(
            f"!# {PACKAGE} [{PACKAGE}.test]; !a_test.go:3:1: undefined: x; "
            "start; output - [build failed]; fail",
            f"{PACKAGE} failed # {PACKAGE} [{PACKAGE}.test]\na_test.go:3:1: undefined: x\n[build failed]",
            id="build failure before Go 1.24",
        ),
        pytest.param(
            "!go: downloading x; start; run TestA; pass TestA; run BenchmarkA; "
            "output - ok (cached); pass; !done",
            "TestA passed None",
            id="other lines, a benchmark and the cache",
        ),
        pytest.param("start; output - ? [no test files]; skip", "", id="no tests"),
    ],
)
def test_results(script, expected):
    tests = read(events(script)).tests
    assert (
        "; ".join(f"{test.title} {test.outcome} {test.executions[-1].message}" for test in tests) == expected
    )


def test_a_rerun_that_passes_is_flaky():
    [test] = read(events("start; run TestA; fail TestA; fail; start; run TestA; pass TestA; pass")).tests
    assert (test.outcome, test.flaky, len(test.executions)) == ("passed", True, 2)


def test_a_build_failure_is_an_error_of_each_test_file_of_the_package():
    built = f"{PACKAGE} [{PACKAGE}.test]"
    lines = [
        {"ImportPath": built, "Action": "build-output", "Output": "cart/cart.go:3:1: undefined: x\n"},
        {"ImportPath": built, "Action": "build-fail"},
        {"Action": "start", "Package": PACKAGE},
        {"Action": "fail", "Package": PACKAGE, "FailedBuild": built},
    ]
    report = read("\n".join(map(json.dumps, lines)).encode())
    test = "func TestA(t *testing.T) {}\n"
    report.sources = dict.fromkeys(("cart/a_test.go", "cart/b_test.go", "tax/a_test.go"), test)
    report.sources |= {"cart/help_test.go": "", "cart/slow_test.go": f"//go:build slow\n{test}"}
    parts = {part.family: [error.message for error in part.errors] for part in split_by_family(report)}
    assert parts == {name: ["cart/cart.go:3:1: undefined: x"] for name in ("cart/a_test", "cart/b_test")}


@pytest.mark.parametrize(
    ("ending", "cause"),
    [(b'{"Action":"pa', "cut short"), (b'{"Action":"pass","Elapsed":"x"}', "line 2: Elapsed")],
)
def test_a_damaged_event_is_refused(ending, cause):
    with pytest.raises(ReportError, match=cause):
        read(events("start") + ending)


def test_output_without_a_line_end_and_keys_in_any_order():
    data = events("run TestA; output TestA cut; output TestA --- FAIL: TestA (0.00s); fail TestA; fail")
    [test] = read(data.replace(b"cut\\n", b"cut")).tests
    assert test.executions[0].message == "cut"
    built = b'{"Action":"build-output","ImportPath":"p","Output":"undefined: x"}\n'
    [test] = read(built + b'{"FailedBuild":"p","Package":"p","Action":"fail"}\n').tests
    assert test.executions[0].message == "undefined: x"
