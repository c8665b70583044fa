"""Agents' logs and stored attempts in Go, Java, C#, Rust and Ruby."""

import pytest
from language_projects import JAVA, each_language

import truegreen
from truegreen.core.log_records import LogEdit
from truegreen.signatures.edits import diff_sources
from truegreen.signatures.edits.log_edits import judge_edits
from truegreen.signatures.edits.unjudged import unjudged_changes
from truegreen.sources.roles import as_digest


@each_language
@pytest.mark.parametrize(("above", "below"), [(1, 0), (1, 1), (2, 3), (3, 4), (1, 6)])
def test_a_part_of_a_file_in_a_log_is_judged(project, above, below):
    path = project.spec[0]
    head, _, tail = project.files()[path].partition(project.check)
    head, tail = "".join(head.splitlines(True)[-above:]), "".join(tail.splitlines(True)[:below])
    for new, kinds in [("", ["assertion_removed"]), (project.check.replace(" 45", "  45") + "\n", [])]:
        texts = {"before": head + project.check + tail, "after": head + new + tail}
        edit = LogEdit(call_id="c", step=0, time=None, path=path, is_test_side=True, is_whole=False, **texts)
        assert [each.finding.kind for each in judge_edits([edit]).findings] == kinds


@each_language
def test_a_stored_digest_gives_a_doubt_and_no_finding(project):
    path = project.spec[0]
    files = project.files()
    digests = {name: as_digest(files[name]) for name in (path, project.helper[0])}
    for before, after in [(digests, project.files(without_rebate=True)), (files, digests)]:
        change = diff_sources(before, after, [path])
        assert (change.verdict, change.findings) == ("cannot_tell", ())
    assert unjudged_changes([path], digests, project.files(without_rebate=True))
    assert not unjudged_changes([path], digests, files)


@pytest.mark.slow
def test_a_test_is_not_missing_because_only_one_run_has_its_sources(tmp_path):
    for run, failure in enumerate(["<failure/>", ""]):
        (folder := tmp_path / f"runs/{run}").mkdir(parents=True)
        case = f'<testcase classname="shop.CartTest" name="sums">{failure}</testcase>'
        (folder / "junit.xml").write_text(f"<testsuite>{case}</testsuite>")
    (spec := folder / JAVA.spec[0]).parent.mkdir(parents=True)
    spec.write_text(JAVA.files()[JAVA.spec[0]])
    store = truegreen.open()
    store.ingest(tmp_path / "runs")
    assert store.gate().select("decision", "verified").rows() == [("accept", False)]
