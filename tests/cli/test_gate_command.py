import json

import pytest
from histories import LOOSE, NO_CODE, SPEC, STRICT, attempt, spec, store_of
from typer.testing import CliRunner

from truegreen.cli.app import app

DOWN = "Error: connect ECONNREFUSED 127.0.0.1:5432"
FAMILIES = {
    "accept": [attempt(sums="passed", family="accept")],
    "skip": [attempt(sums="failed", error=DOWN, family="skip")],
    "retry": [attempt(sums="failed", family="retry")],
    "escalate": [attempt(errors=[NO_CODE], family="escalate")] * 2,
}


def gate(store, *arguments):
    return CliRunner().invoke(app, ["gate", "--db", str(store.path), *arguments])


def store_with(tmp_path, *names):
    return store_of(tmp_path, *(report for name in names for report in FAMILIES[name]))


@pytest.mark.parametrize(("count", "code"), [(1, 0), (2, 12), (3, 10), (4, 11)])
def test_the_exit_code_is_that_of_the_gravest_decision(tmp_path, count, code):
    store = store_with(tmp_path, *list(FAMILIES)[:count])
    for output in ("table", "csv", "markdown", "github", "json"):
        result = gate(store, "--format", output)
        assert (result.exit_code, result.stderr) == (code, "")
    rows = json.loads(result.stdout)
    assert [list(row)[:3] for row in rows] == [["family", "decision", "reasons"]] * count
    assert all(row["family"] == row["decision"] for row in rows)


@pytest.mark.parametrize("mode", [(), ("--replay",)])
def test_nothing_to_judge_is_an_error(tmp_path, mode):
    missing = CliRunner().invoke(app, ["gate", *mode])
    assert (missing.exit_code, missing.stdout) == (1, "")
    store = store_with(tmp_path, "accept")
    unmatched = gate(store, "--family", "other", *mode)
    assert (unmatched.exit_code, unmatched.stdout) == (1, "")
    assert "no attempt matches family 'other'" in unmatched.stderr
    store.path.unlink()
    with store.writing():
        pass
    empty = gate(store, *mode)
    assert (empty.exit_code, "the store is empty" in empty.stderr) == (1, True)


def test_the_reasons_come_first_and_accepted_families_are_only_counted(tmp_path):
    blind = [attempt(sums=status, family="blind") for status in ("failed", "passed")]
    store = store_of(tmp_path, attempt(sums="passed", family="plain"), *blind, *FAMILIES["retry"])
    text = gate(store).stdout
    assert text.startswith("retry: retry\n")
    assert "3 families: 1 retry, 2 accept." in text and "Among the accepted: 1 unverified" in text
    assert "plain" not in text and "blind" not in text
    assert "`truegreen record`" in gate(store, "--family", "blind", "--format", "markdown").stdout


def test_attempts_are_numbered_within_the_family_whatever_the_filter(tmp_path):
    versions = (STRICT, f"{STRICT} await page.reload();", STRICT)
    reds = [attempt(spec(sums=body), sums="failed", run="late") for body in versions]
    store = store_of(tmp_path, *[attempt(spec(sums=STRICT), sums="passed")] * 4, *reds)
    assert "attempt 7 went back to the code of attempt 5" in gate(store, "--run", "late").stdout
    assert "attempt 7 " in gate(store, "--replay", "--run", "late").stdout
    repairs = CliRunner().invoke(app, ["repairs", "--db", str(store.path), "--run", "late"]).stdout
    assert [line.split()[1] for line in repairs.splitlines()[2:4]] == ["6", "7"]


def test_a_flag_overrides_the_settings_file(tmp_path):
    store = store_with(tmp_path, "retry")
    (tmp_path / "truegreen.toml").write_text("[gate]\nmax_repairs = 0")
    assert (gate(store).exit_code, gate(store, "--max-repairs", "1").exit_code) == (11, 10)
    (tmp_path / "truegreen.toml").write_text("[gate]\nmax_repair = 0")
    assert (gate(store).exit_code, "gate.max_repair" in gate(store).stderr) == (1, True)


@pytest.mark.parametrize(
    "arguments",
    [("--min-strict", rate) for rate in ("80", "-1", "nan", "most", "", "101%")]
    + [("--max-repeats", "0"), ("--replay", "--format", "github")],
)
def test_misuse(tmp_path, arguments):
    result = gate(store_with(tmp_path, "accept"), *arguments)
    assert (result.exit_code, result.stdout) == (2, "")


def test_a_floor_is_met_only_by_the_low_end_of_a_range(tmp_path):
    store = store_of(tmp_path, *FAMILIES["accept"], attempt(sums="failed"), attempt(sums="passed"))
    assert [gate(store, "--min-strict", rate).exit_code for rate in ("0.5", "50%", "51 %")] == [0, 0, 11]
    release = store.gate({"min_strict": 0.8}).row(-1, named=True)
    assert (release["family"], release["rule"]) == ("(release)", "min_strict")
    assert "Cannot tell" in release["reasons"] and "between 1/2 (50%) and 2/2" in release["reasons"]


def test_the_files_floors_leave_one_familys_loop_alone(tmp_path):
    store = store_with(tmp_path, "retry")
    (tmp_path / "truegreen.toml").write_text('[gate]\nmin_strict = "80%"')
    assert (gate(store).exit_code, gate(store, "--family", "retry").exit_code) == (11, 10)
    assert gate(store, "--family", "retry", "--min-strict", "0.8").exit_code == 11


def test_a_regression_fails_the_release_though_every_family_is_green(tmp_path):
    before = [attempt(sums="passed", phase="one")] * 40
    after = [*[attempt(errors=[NO_CODE], phase="two")] * 40, attempt(sums="passed", phase="two")]
    store = store_of(tmp_path, *before, *after)
    assert (gate(store).exit_code, gate(store, "--no-regression").exit_code) == (0, 11)
    assert gate(store, "--no-regression", "--until", "2026-03-02T09:30").exit_code == 0


def test_users_text_starts_no_workflow_command(tmp_path):
    family = "a,b:c ::stop-commands::x"
    store = store_of(
        tmp_path,
        attempt(spec(sums=STRICT), sums="failed", family=family, error="Error: 100%0A\r::add-mask::x"),
        attempt(spec(sums=LOOSE), sums="passed", family=family),
    )
    annotation, tally = gate(store, "--format", "github").stdout.splitlines()
    title = "truegreen escalate%3A a%2Cb%3Ac %3A%3Astop-commands%3A%3Ax"
    assert annotation.startswith(f"::error title={title},file={SPEC},line=4::assertion_weakened")
    assert "100%250A" in annotation
    assert tally == "truegreen gate: 1 family: 1 escalate."


def test_a_familys_reasons_share_one_annotation(tmp_path):
    annotation, _ = gate(store_with(tmp_path, "retry"), "--format", "github").stdout.splitlines()
    assert annotation.startswith(f"::warning title=truegreen retry%3A retry,file={SPEC}::0 of 7 repairs used")
    assert '%0A"sums" failed' in annotation


def test_the_skip_list_holds_spec_files_and_empties_again(tmp_path):
    store = store_with(tmp_path, "skip")
    assert gate(store, "--skip-list", "out/skip.txt").exit_code == 12
    assert (tmp_path / "out/skip.txt").read_text() == f"{SPEC}\n"
    store_of(tmp_path, *FAMILIES["skip"], attempt(sums="passed", family="skip"))
    assert gate(store, "--skip-list", "out/skip.txt").exit_code == 0
    assert (tmp_path / "out/skip.txt").read_text() == ""


def test_a_replay_judges_nothing(tmp_path):
    store = store_of(tmp_path, *[attempt(errors=[NO_CODE])] * 5)
    result = gate(store, "--replay")
    assert (result.exit_code, "Saved 3 of the 5 attempts" in result.stdout) == (0, True)
    assert json.loads(gate(store, "--replay", "--format", "json").stdout)[0]["stopped_at"] == 2
    assert json.loads(gate(store, "--sweep", "--format", "json").stdout)[0]["attempts_saved"] == 4
