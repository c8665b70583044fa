"""What `record` makes of the toolchains' arguments, output and files, without starting one."""

import pytest

from truegreen.recording.build_reports import BuildReports, keep_apart
from truegreen.recording.runners import libtest, selection_of


@pytest.mark.parametrize(
    ("command", "picks"),
    [
        ("go -race -timeout 30s -tags slow ./...", ""),
        ("go -run TestA ./...", "tests"),
        ("go ./cart -test.skip=TestA", "tests files"),
        ("cargo --workspace --features a -j 2 -- --test-threads 1 --nocapture", ""),
        ("cargo plain", "tests"),
        ("cargo -p shop -- --skip slow", "tests files"),
        ("nextest -P ci --retries 2", ""),
        ("nextest -E test(a)", "tests"),
        ("maven -B verify -DtestFailureIgnore=true", ""),
        ("maven verify -Dit.test=CartIT -pl shop", "tests files"),
        ("gradle :test --continue", ""),
        ("gradle :shop:test --tests Cart*", "tests files"),
        ("dotnet Shop.sln -c Release", ""),
        ("dotnet Shop.Tests.csproj --filter=Cart", "tests files"),
        ("rspec --format json --out a.json --pattern spec/**/*_spec.rb ./spec", ""),
        ("rspec spec/a_spec.rb:4", "tests files"),
        ("rspec --tag ~slow", "tests"),
        ("minitest -e --seed 1", ""),
        ("minitest bin/rails test test/models", "files"),
        ("minitest test/a_test.rb --name=/pay/", "tests files"),
    ],
)
def test_what_the_arguments_pick(command, picks):
    runner, *arguments = command.split()
    selection = selection_of(runner, arguments)
    assert (selection.tests, selection.files) == ("tests" in picks, "files" in picks)


def cargo(tmp_path, output):
    path = tmp_path / "run.libtest"
    path.write_text(
        f"{tmp_path}\n     Running tests/cart.rs (target/debug/deps/cart-1)\n\nrunning 3 tests\n{output}"
    )
    [report] = libtest.read(path)
    return report, {test.title: (test.outcome, test.executions[0].message) for test in report.tests}


def test_cargo_s_output_is_read_past_what_the_tests_print(tmp_path):
    quoted = "     Running tests/b.rs (target/b-1)\ntest quoted ... ok"
    _, tests = cargo(
        tmp_path,
        "test a - should panic ... FAILED\ntest b ... its own output\nok\ntest c ... ignored, slow\n\n"
        f"failures:\n\n---- a stdout ----\nno panic\n{quoted}\n\nfailures:\n    a\n\n"
        "test result: FAILED. 1 passed; 1 failed\n\n   Doc-tests shop\n\nrunning 2 tests\n"
        "test src/lib.rs - total (line 12) ... ignored\n"
        "test src/lib.rs - total (line 3) - compile fail ... ok\n\n"
        "test result: ok. 1 passed; 0 failed\n",
    )
    assert tests == {
        "a": ("failed", f"no panic\n{quoted}"),
        "b": ("passed", None),
        "c": ("skipped", None),
        "total (doc test)": ("passed", None),
        "total (doc test 2)": ("skipped", None),
    }


def test_a_test_binary_that_crashes_is_an_error(tmp_path):
    report, tests = cargo(tmp_path, "test a ... ok\nthread 'b' has overflowed its stack\n")
    assert tests == {"a": ("passed", None)}
    assert "overflowed" in report.errors[0].message


def test_only_fresh_reports_are_read_and_two_modules_are_no_retry(tmp_path):
    def write(module, inside=""):
        path = tmp_path / module / "target/failsafe-reports/TEST-a.CartIT.xml"
        path.parent.mkdir(parents=True)
        path.write_text(
            f'<testsuite><testcase classname="a.CartIT" name="pays">{inside}</testcase></testsuite>'
        )

    (tmp_path / "pom.xml").touch()
    write("stale")
    watch = BuildReports(tmp_path)
    write("a", "<failure/>")
    write("b")
    reports = [report for file in watch.read() for report in file.reports]
    keep_apart(reports, tmp_path)
    assert [(test.project, test.outcome) for report in reports for test in report.tests] == [
        ("a/target/failsafe-reports", "failed"),
        ("b/target/failsafe-reports", "passed"),
    ]
