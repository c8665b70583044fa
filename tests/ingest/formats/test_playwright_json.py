import json

import pytest

from truegreen.core.errors import ReportError
from truegreen.core.playwright_options import selection
from truegreen.ingest.files.read_document import read_document
from truegreen.ingest.formats.playwright import json_report


def read(*tests, config=None, **rest):
    group = {"title": "cart", "specs": [{"title": "adds", "file": "helper.ts", "tests": list(tests)}]}
    suite = {
        "title": "a\\cart.spec.ts",
        "file": "a/cart.spec.ts",
        "suites": [{"title": "", "suites": [group]}],
    }
    document = {"config": {"rootDir": "C:\\shop\\tests", **(config or {})}, "suites": [suite], **rest}
    [report] = json_report.read(json.dumps(document).encode())
    return report


def entry(status, *tries, expected="passed"):
    results = [one if isinstance(one, dict) else {"status": one} for one in tries]
    return {"status": status, "expectedStatus": expected, "projectName": "webkit", "results": results}


@pytest.mark.parametrize(
    ("test", "outcome", "tries"),
    [
        (entry("flaky", "timedOut", "passed"), "passed", ["failed", "passed"]),
        (entry("expected", "failed", expected="failed"), "passed", ["passed"]),
        (entry("unexpected", "passed", "timedOut", expected="failed"), "failed", ["failed", "failed"]),
        (entry("skipped", "skipped", expected="skipped"), "skipped", ["skipped"]),
        (entry("skipped"), "interrupted", []),
        (entry("skipped", "interrupted"), "interrupted", ["interrupted"]),
        (entry("skipped", {"status": "skipped", "workerIndex": -1}), "interrupted", ["interrupted"]),
    ],
)
def test_outcomes(test, outcome, tries):
    [result] = read(test).tests
    assert (result.outcome, [run.status for run in result.executions]) == (outcome, tries)
    assert (result.title, result.file, result.project) == ("cart › adds", "a/cart.spec.ts", "webkit")
    assert result.flaky == (test["status"] == "flaky")


def test_repeats_are_not_retries():
    tests = read(entry("unexpected", "failed"), entry("expected", "passed")).tests
    assert [test.outcome for test in tests] == ["failed", "passed"]


def test_all_errors_are_kept_clean_with_the_line_of_the_spec():
    errors = [
        {"message": "\x1b[31mTimeout\x1b[39m\x00 \ud83d 🛒 \\ud83d"},
        {
            "message": "click\n at C:\\shop\\tests\\a\\cart.spec.ts:7:1",
            "location": {"file": "p.ts", "line": 2},
        },
    ]
    [run] = read(entry("unexpected", {"status": "timedOut", "errors": errors})).tests[0].executions
    assert run.message.startswith("Timeout  🛒 \\ud83d\n\nclick")
    assert run.error_line == 7


def test_old_versions_have_one_error_and_no_stats():
    old = {"status": "failed", "error": {"message": "boom"}, "startTime": "2022-07-01T10:00:00.000Z"}
    report = read(entry("unexpected", old), config={"metadata": {"totalTime": 12.5}})
    assert report.tests[0].executions[0].message == "boom"
    assert (report.started_at.isoformat(), report.duration_ms) == ("2022-07-01T10:00:00+00:00", 12.5)


def test_commit_branch_shard_and_error_location():
    metadata = {"gitCommit": {"hash": "abc", "branch": "HEAD"}, "ci": {"branch": "fix"}}
    error = {"message": "SyntaxError", "location": {"file": "C:\\shop\\tests\\a\\b.spec.ts", "line": 3}}
    report = read(config={"metadata": metadata, "shard": {"current": 1, "total": 2}}, errors=[error])
    assert (report.commit, report.tags.branch, report.shard) == ("abc", "fix", "1/2")
    assert (report.selects_files, report.selects_tests) == (True, False)
    assert (report.errors[0].file, report.errors[0].line) == ("a/b.spec.ts", 3)


def test_an_unknown_status_is_refused_by_its_place():
    with pytest.raises(ReportError, match=r"tests\[0\]\.status.*'green'"):
        read(entry("green"))


@pytest.mark.parametrize(
    ("arguments", "tests", "files"),
    [
        ("--reporter json -j 2 --retries=1 --headed", False, False),
        ("--headed cart", False, True),
        ("cart.spec.ts:12", True, True),
        ("-g pays", True, False),
        ("--grep-invert=@slow", True, False),
        ("--last-failed", True, True),
        ("--only-changed main", False, True),
    ],
)
def test_selection(arguments, tests, files):
    picked = selection(["node", "playwright", "test", *arguments.split()])
    assert (picked.tests, picked.files) == (tests, files)


def test_a_number_in_quotes_reads_as_the_number():
    plain, quoted = (read(entry("expected", {"status": "passed", "duration": each})) for each in (12, "12"))
    assert quoted.tests == plain.tests
    assert plain.tests[0].executions[0].duration_ms == 12


def test_a_try_without_a_status_was_interrupted():
    [test] = read(entry("skipped", {}, expected="interrupted")).tests
    assert test.executions[0].status == "interrupted"


@pytest.mark.parametrize("line", [-1, 2**31])
def test_an_impossible_line_is_refused(line):
    with pytest.raises(ReportError, match=r"results\[0\]\.error\.location\.line: input should be"):
        read(entry("unexpected", {"status": "failed", "error": {"location": {"line": line}}}))


def test_another_encoding_is_refused_even_in_a_field_that_is_not_read():
    with pytest.raises(ReportError, match="not UTF-8"):
        next(json_report.read('{"suites": [], "note": "café au lait"}'.encode("latin-1")))


def test_a_report_is_no_agent_log_whatever_keys_were_added_to_it(tmp_path):
    document = {"config": {"forbidOnly": False}, "sessionId": "a", "projectHash": "b", "suites": []}
    (path := tmp_path / "results.json").write_text(json.dumps(document, indent=2))
    assert [report.format for report in read_document(path, named=True).reports] == [json_report.FORMAT]
