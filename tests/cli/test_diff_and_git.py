import csv
import json
import subprocess

import pytest
from typer.testing import CliRunner

import truegreen
from truegreen.cli.app import app

SPEC = "tests/cart.spec.ts"
STRICT = "test('sums', async ({ page }) => {\n  await expect(page.getByTestId('n')).toHaveText('5');\n});\n"
LOOSE = STRICT.replace("toHaveText", "toContainText")


class Repo:
    def __init__(self, path):
        self.path = path
        (path / "tests").mkdir(parents=True)
        self.git("init", "-b", "main")

    def git(self, *words):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words]
        return subprocess.run(
            command, cwd=self.path, check=True, capture_output=True, text=True
        ).stdout.strip()

    def commit(self, name, text):
        (self.path / name).write_text(text)
        self.git("add", ".")
        self.git("commit", "--no-gpg-sign", "-m", "edit")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def report(folder, minute, commit, status):
    folder.mkdir(parents=True)
    test = {"file": "cart.spec.ts", "title": "sums", "status": status}
    document = {"schema": 1, "family": "cart", "started_at": f"2026-03-02T09:0{minute}:00Z", "tests": [test]}
    (folder / "report.json").write_text(json.dumps(document | {"commit": commit}))


@pytest.mark.parametrize(
    ("after", "verdict", "code"),
    [
        (LOOSE, "weakened", 11),
        (STRICT.replace("5", "6"), "review", 0),
        ("\ufeff" + STRICT.replace("\n", "\r\n"), "clean", 0),
        (STRICT[:-5], "cannot_tell", 1),
    ],
)
def test_two_files_or_folders(tmp_path, after, verdict, code):
    for name, text in (("a", STRICT), ("b", after)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "x.spec.ts").write_bytes(text.encode())
    for pair in ((tmp_path / "a", tmp_path / "b"), (tmp_path / "a/x.spec.ts", tmp_path / "b/x.spec.ts")):
        result = run("diff", *pair, "--format", "json")
        assert (result.exit_code, json.loads(result.stdout)[0]["verdict"]) == (code, verdict)
        assert ("does not parse" in result.stderr) == (code == 1)
        assert (
            next(csv.DictReader(run("diff", *pair, "--format", "csv").stdout.splitlines()))["verdict"]
            == verdict
        )
        assert run("diff", *pair).stdout.lower().startswith(verdict.replace("_", " "))


def test_a_branch_is_judged_from_the_merge_base(repo):
    repo.commit(SPEC, STRICT)
    repo.git("branch", "fix")
    repo.commit("tests/later.spec.ts", STRICT.replace("sums", "later"))
    repo.git("switch", "fix")
    (repo.path / SPEC).write_text(LOOSE)
    assert run("diff", "--git", "main..fix", "--repo", repo.path).exit_code == 0
    assert run("diff", "--git", "main", "--repo", repo.path / "tests").exit_code == 11
    repo.commit(SPEC, LOOSE)
    for revisions in ("main..fix", "main...HEAD", "main.."):
        result = run("diff", "--git", revisions, "--repo", repo.path)
        assert result.exit_code == 11
        assert f"{SPEC}:2" in result.stdout
        assert "later" not in result.stdout


@pytest.mark.parametrize(
    ("name", "text"), [("CartTest.kt", "class A {}"), (SPEC, STRICT + " " * 2**20)], ids=["kotlin", "large"]
)
def test_what_cannot_be_read_is_not_clean(repo, name, text):
    repo.commit(SPEC, STRICT)
    repo.commit(name, text)
    result = run("diff", "--git", "HEAD~..HEAD", "--repo", repo.path)
    assert (result.exit_code, name in result.stderr) == (1, True)


def test_bad_arguments(repo, tmp_path):
    repo.commit(SPEC, STRICT)
    for words, code, cause in (
        (["--git", "nope..HEAD", "--repo", repo.path], 1, "no commit or branch called nope"),
        (["--git=--all", "--repo", repo.path], 1, "no commit or branch called --all"),
        (["--git", "main", "--repo", tmp_path], 1, "not a git repository"),
        ([repo.path, repo.path / SPEC], 2, "two files or two folders"),
        ([repo.path, tmp_path / "gone"], 1, "no such file"),
        ([], 2, "BEFORE and AFTER"),
    ):
        result = run("diff", *words)
        assert (result.exit_code, cause in result.stderr) == (code, True)


@pytest.mark.slow
def test_known_reports_gain_sources_from_their_commits(repo, tmp_path):
    report(tmp_path / "runs/0", 0, repo.commit(SPEC, STRICT)[:8], "failed")
    report(tmp_path / "runs/1", 1, repo.commit(SPEC, LOOSE), "passed")
    late, direct = truegreen.open(tmp_path / "late.duckdb"), truegreen.open(tmp_path / "direct.duckdb")
    assert late.ingest(tmp_path / "runs", agent="healer").without_sources == 2
    result = late.ingest(tmp_path / "runs", repo=repo.path, agent="other")
    assert (result.read, result.known, result.gained_sources, result.remarks) == (0, 2, 2, [])
    assert late.findings()["kind"].to_list() == ["assertion_weakened"]
    assert late.ingest(tmp_path / "runs", repo=repo.path).gained_sources == 0
    direct.ingest(tmp_path / "runs", repo=repo.path, agent="healer")
    for view in ("attempts", "executions", "findings", "families", "reports"):
        assert late.sql(f"FROM {view} ORDER BY ALL").equals(direct.sql(f"FROM {view} ORDER BY ALL"))


def test_the_commit_comes_before_the_folder(repo, tmp_path):
    for minute, commit in enumerate([repo.commit(SPEC, STRICT), None, "f" * 40, "HEAD"]):
        report(tmp_path / f"runs/{minute}", minute, commit, "passed")
        (tmp_path / f"runs/{minute}/tests").mkdir()
        (tmp_path / f"runs/{minute}" / SPEC).write_text(LOOSE)
    store = truegreen.open(tmp_path / "store.duckdb")
    result = run("ingest", tmp_path / "runs", "--repo", repo.path, "--db", store.path)
    assert all(text in result.stderr for text in ("differ from its commit", "No commit", "f" * 40, "1 more"))
    origins = store.sql("SELECT source_origin FROM raw_reports ORDER BY started_at").to_series()
    assert origins.to_list() == ["repo", "folder", "folder", "folder"]
    with pytest.raises(truegreen.TruegreenError, match="not a git repository"):
        store.ingest(tmp_path / "runs", repo=tmp_path)
