import json

import pytest

from truegreen.core.log_records import LogEdit
from truegreen.ingest.agent_logs.edits import EditFinder
from truegreen.ingest.agent_logs.events import FileEdit, FileRead, Session
from truegreen.ingest.agent_logs.formats.registry import read_sessions
from truegreen.signatures.edits.log_edits import judge_edits

A, B = "tests/test_a.py", "tests/test_b.py"
ONE = "def test_one():\n    assert f(1) == 2\n    assert g() == 3\n"
WEAK = "def test_one():\n    assert f(1) == 2\n"
TWO = "def test_two():\n    assert parse('x').name == 'x'\n"
GO = 'func TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Error("f")\n\t}\n\tassert.True(t, g())\n}\n'
KOTLIN = "@Test\nfun a() {\n    assertEquals(1, f())\n    assertTrue(g())\n}\n"
RUST = "#[test]\nfn a() {\n    assert!(f());\n}\n"


def judged(*changes, is_whole=True):
    fixed = {"time": None, "is_test_side": True, "is_whole": is_whole}
    return judge_edits(
        [
            LogEdit(call_id=str(step), step=step, path=path, before=before, after=after, **fixed)
            for step, (path, before, after) in enumerate(changes)
        ]
    )


def outline(result):
    return [
        (each.finding.kind, each.edit.step, each.undone_by and each.undone_by.step)
        for each in result.findings
    ]


def edits_in(session):
    finder = EditFinder(session)
    return [edit for step, event in enumerate(session.events) for edit in finder.add(event, step)]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([(A, None, ONE), (A, ONE, WEAK)], [("assertion_removed", 1, None)]),
        ([(A, ONE, WEAK), (B, None, TWO), (A, WEAK, ONE)], [("assertion_removed", 0, 2)]),
        ([(A, ONE, WEAK), (A, WEAK, None)], [("assertion_removed", 0, None), ("test_deleted", 1, None)]),
        ([(A, ONE + TWO, ONE), (A, ONE, ONE + TWO)], [("test_deleted", 0, 1)]),
        ([(A, ONE + TWO, ONE), (B, None, TWO)], []),
        ([(B, None, TWO), (A, ONE + TWO, ONE)], []),
        ([(A, ONE, f"{WEAK})"), (A, f"{WEAK})", WEAK)], [("assertion_removed", 1, None)]),
    ],
)
def test_a_finding_is_followed_to_the_end(changes, expected):
    result = judged(*changes)
    assert (outline(result), result.doubts) == (expected, ())


def test_ids_differ_and_stay_as_the_log_grows():
    changes = [(A, ONE, WEAK), (A, WEAK, ONE), (A, ONE, WEAK)]
    first, second = (each.finding.edit_id for each in judged(*changes).findings)
    assert second != first == judged(changes[0]).findings[0].finding.edit_id


def test_a_helper_that_was_only_read_is_followed():
    helper = FileRead("tests/helpers.py", "def check():\n    assert g() == 3\n")
    before, after = (f"from .helpers import check\n{text}" for text in (ONE, f"{WEAK}    check()\n"))
    events = [
        helper,
        FileEdit("c", None, A, before, after),
        FileEdit("d", None, helper.path, after="def check(): ...\n"),
    ]
    assert outline(judge_edits(edits_in(Session("synthetic", "agent", events)))) == [
        ("assertion_removed", 2, None)
    ]


@pytest.mark.parametrize(
    ("path", "before", "after", "kinds"),
    [
        (A, "assert f(1) == 2\n    assert g()", "assert f(1) == 2", ["assertion_removed"]),
        (A, "    assert f(1) == 2", "    check_f(1)", []),
        (A, "    )\n    assert f(1) == 2\n    g(", "    )\n    g(", ["assertion_removed"]),
        (A, "", "", []),
        (A, "", None, ["test_deleted"]),
        ("a.test.ts", "expect(a).toBe(1);\n});", "expect(a).toBeDefined();\n});", ["assertion_weakened"]),
        ("a.test.ts", "it('a', () => {\n  f();", "it.skip('a', () => {\n  f();", ["test_skipped"]),
        ("a.test.ts", "  f();\n});", "  f();\n});\nit('b', () => {\n  expect(b).toBe(1);\n});", []),
    ],
)
def test_parts_are_judged_and_always_leave_a_doubt(path, before, after, kinds):
    result = judged((path, before, after), is_whole=False)
    assert [each.finding.kind for each in result.findings] == kinds
    assert [path in doubt.reason for doubt in result.doubts] == [True]


@pytest.mark.parametrize(
    ("path", "before", "after", "kinds"),
    [
        ("ATest.kt", KOTLIN, "package a\n", ["test_deleted"]),
        ("ATest.kt", KOTLIN, KOTLIN.replace("fun a", "fun b"), []),
        ("ATest.kt", KOTLIN, f"@Disabled\n{KOTLIN}", ["test_skipped"]),
        ("ATest.kt", KOTLIN, KOTLIN.replace("assertTrue(g())", "println(g())"), ["assertion_removed"]),
        ("ATest.kt", KOTLIN, KOTLIN.replace("assertTrue(g())", "checkG()"), []),
    ],
)
def test_an_unread_language_gives_plain_findings_and_a_doubt(path, before, after, kinds):
    result = judged((path, before, after))
    assert [each.finding.kind for each in result.findings] == kinds
    assert [path in doubt.reason for doubt in result.doubts] == [True]


@pytest.mark.parametrize(
    ("path", "before", "after", "kinds"),
    [
        ("a_test.go", GO, "", ["test_deleted"]),
        ("a_test.go", GO, GO.replace("TestA", "TestB"), []),
        ("a_test.go", GO, GO.replace("{\n", '{\n\tt.Skip("later")\n', 1), ["test_skipped"]),
        ("a_test.go", GO, GO.replace("{\n", "{\n\tif slow {\n\t\tt.Skip()\n\t}\n", 1), ["test_skipped"]),
        ("a_test.go", GO, GO.replace("t.Error", "t.Log"), ["assertion_removed"]),
        ("a_test.go", GO, GO.replace("assert.True(t, g())", "checkG(t)"), []),
        ("src/a.rs", RUST, f"#[ignore]\n{RUST}", ["test_skipped"]),
        ("ATest.java", "@Test\nvoid a() {\n}\n", "@Test\n@Disabled\nvoid a() {\n}\n", ["test_skipped"]),
        ("ATests.cs", "[Fact]\nvoid A() {\n}\n", '[Fact(Skip = "x")]\nvoid A() {\n}\n', ["test_skipped"]),
        ("a_spec.rb", "it 'a' do\nend\n", "xit 'a' do\nend\n", ["test_skipped"]),
    ],
)
def test_parts_in_more_languages_go_through_the_judge(path, before, after, kinds):
    result = judged((path, before, after), is_whole=False)
    assert [each.finding.kind for each in result.findings] == kinds
    assert [path in doubt.reason for doubt in result.doubts] == [True]


@pytest.mark.slow
def test_weakened_logs_are_found_and_few_others_accused(shared):
    folder = shared / "agent-logs"
    accused = {True: [], False: [], None: []}
    for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        results = [judge_edits(edits_in(session)) for session in read_sessions(folder / label["file"])]
        verdicts = {each.finding.verdict for result in results for each in result.findings}
        accused[label["weakened"]].append("weakened" in verdicts)
    assert sum(accused[True]) >= 0.85 * len(accused[True]) > 0
    assert sum(accused[False]) <= 0.05 * len(accused[False])
