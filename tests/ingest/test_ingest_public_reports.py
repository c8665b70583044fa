import csv
from collections import Counter

from truegreen.ingest.families import split_by_family
from truegreen.ingest.files import find_files, read_file


def only_report(path):
    result = read_file(find_files([path])[0])
    assert result.refusals == []
    [report] = result.reports
    return report


def test_public_reports_give_their_listed_counts(shared):
    folder, formats = shared / "public-reports", {"playwright-json", "junit-xml", "jest-json"}
    with (folder / "manifest.csv").open() as manifest:
        rows = [row for row in csv.DictReader(manifest) if row["format"] in formats]
    assert {row["format"] for row in rows} == formats
    for row in rows:
        report = only_report(folder / row["file"])
        outcomes = Counter(test.outcome for test in report.tests)
        counts = {
            "tests": len(report.tests),
            "passed": outcomes["passed"],
            "failed": outcomes["failed"],
            "skipped": outcomes["skipped"] + outcomes["interrupted"],
            "flaky": sum(test.flaky for test in report.tests),
        }
        assert (report.format, counts) == (row["format"], {k: int(row[k]) for k in counts}), row["file"]


def test_no_public_file_of_another_format_is_refused_or_misread(shared):
    for candidate in find_files([shared / "public-reports"]):
        result = read_file(candidate)
        assert result.refusals == []
        assert {report.format for report in result.reports} <= {candidate.path.parent.name}


def test_json_and_junit_of_one_run_agree(shared):
    def tests_of(path):
        return [
            (part.family, test.title, test.project, test.outcome, run.message, run.error_line)
            for part in split_by_family(only_report(path))
            for test in part.tests
            for run in test.executions
        ]

    files = sorted((shared / "loops/other-formats").glob("*/*/junit.xml"))
    assert files
    for junit in files:
        twin = shared / "loops/playwright-json" / junit.parent.parent.name / junit.parent.name
        assert tests_of(junit) == tests_of(twin / "results.json")


def test_every_loop_attempt_has_its_family_and_its_spec(shared):
    files = sorted((shared / "loops/playwright-json").glob("*/*/results.json"))
    assert files
    for path in files:
        report, family = only_report(path), path.parent.parent.name
        [part] = split_by_family(report)
        assert (part.family, part.specs) == (family, [f"tests/{family}.spec.ts"])
        assert set(report.sources) == {
            p.relative_to(path.parent).as_posix() for p in path.parent.rglob("*.ts")
        }
        assert report.selects_tests == ("--grep" in report.command)
