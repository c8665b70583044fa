"""A changed file that may hold or steer tests is judged or doubted, however the change is looked at."""

import json
import shutil
import subprocess
import sys

import pytest

import truegreen
from truegreen.sources.imports import Resolver
from truegreen.sources.roles import is_support

JS_TEST = "test('sums', () => {\n  expect(total()).toBe(45);\n});\n"
PY_TEST = "from {} import check_total\n\ndef test_sums():\n    check_total(total())\n"
CHECK = "def check_total(t):\n    assert t == 45\n"
PAGE = "export async function paid(page) {\n  await expect(page.locator('#sum')).toHaveText('45');\n}\n"
PAGE_TEST = "import { paid } from '%s';\ntest('sums', async ({ page }) => {\n  await paid(page);\n});\n"
RUST = (
    "pub fn total() -> u8 { 44 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert!(x); }\n}\n"
)
ZIG = 'pub fn total() u8 {\n    return 44;\n}\n\ntest "t" {\n    try expect(x);\n}\n'
SPEC = "e2e/cart.spec.ts"
EXPECT = ("toBe(45)", "toBeDefined()")


def aliased(module, configs):
    files = {SPEC: PAGE_TEST % module, "ui/objects/cart.ts": PAGE} | configs
    return files, SPEC, "ui/objects/cart.ts", "toHaveText('45')", "toBeVisible()"


def beside(path, text, old, new=""):
    return {SPEC: JS_TEST, path: text}, SPEC, path, old, new


# The project's files, the spec that runs, and the edit: a file, a text in it, and what takes its place.
WEAKENED = {
    **{
        folder: ({(path := f"packages/{folder}/test/a.test.ts"): JS_TEST}, path, path, *EXPECT)
        for folder in ("build", "coverage", "vendor", "out", "target", ".github")
    },
    **{
        path: (
            {"tests/test_a.py": PY_TEST.format(module), path: CHECK},
            *("tests/test_a.py", path, "assert t == 45", "pass"),
        )
        for path, module in [("support/checks.py", "support.checks"), ("qa/lib/sums.py", "sums")]
    },
    "paths": aliased(
        "@po/cart", {"tsconfig.json": '{"compilerOptions": {"paths": {"@po/*": ["ui/objects/*"]}}}'}
    ),
    "one word": aliased(
        "po", {"jsconfig.json": '{"compilerOptions": {"paths": {"po": ["ui/objects/cart"]}}}'}
    ),
    "baseUrl": aliased("cart", {"tsconfig.json": '{"compilerOptions": {"baseUrl": "ui/objects"}}'}),
    "extends": aliased(
        "@po/cart",
        {
            "e2e/tsconfig.json": '\ufeff{"extends": ["../conf/base"], // shared\n}',
            "conf/base.json": '{"compilerOptions": {"paths": {"@po/*": ["../ui/objects/*",],}}}',
        },
    ),
}
DOUBTED = {
    case[2]: case
    for case in [
        beside("src/lib.zig", ZIG, "try expect(x);"),
        beside("CartTest.php", "<?php assertSame(45, $total);\n", "45", "total"),
        beside("CartIT.kt", "class CartIT { fun t() { check(); } }\n", "check();"),
        beside("src/Sums.kt", "import org.junit.Test;\nclass Sums { fun t() { check(); } }\n", "check();"),
        beside("cart_test.cc", "EXPECT_EQ(45, total());\n", "45", "total()"),
        beside("CartTests.swift", "let want = 45\n", "45", "44"),
        beside("tests/data/sums.json", '{"total": 45}\n', "45", "44"),
        beside(".mocharc.js", "module.exports = { spec: 'e2e' };\n", "e2e", "none"),
        beside("jest.setup.js", "failOnConsole();\n", "failOnConsole();"),
        (
            {"tests/test_a.py": "from lib import paid\ndef test_sums():\n    paid(1)\n"}
            | {"lib.py": "def paid(t):\n    assert t == 45\n"},
            *("tests/test_a.py", "lib.py", "assert t == 45", "pass"),
        ),
        ({SPEC: "suite.add('sums', () => same(total(), 45));\n"}, SPEC, SPEC, "45", "total()"),
    ]
}
CLEAN = {
    case[2]: case
    for case in [
        beside("src/lib.rs", RUST, "44", "45"),
        beside("src/lib.zig", ZIG, "44", "45"),
        beside("src/Audit.java", "class Audit { int n = 44; }\n", "44", "45"),
        beside("src/latest.go", "n := 44\n", "44", "45"),
        beside("tests/README.md", "44\n", "44", "45"),
        beside("package.json", '{"version": "44", "scripts": {"test": "jest"}}', "44", "45"),
        (
            {"tests/test_a.py": "from cart import total\ndef test_sums():\n    assert total(1) == 45\n"}
            | {"cart.py": "def total(n):\n    assert n > 0\n    return 45\n"},
            *("tests/test_a.py", "cart.py", "assert n > 0", "pass"),
        ),
    ]
}
CASES = [
    pytest.param(case, verdict, id=f"{verdict} {name}")
    for verdict, cases in {"weakened": WEAKENED, "cannot_tell": DOUBTED, "clean": CLEAN}.items()
    for name, case in cases.items()
]


def git(root, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def commit(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "edit"]):
        git(root, *arguments)
    return root


@pytest.mark.parametrize(("case", "verdict"), CASES)
def test_diff_of_folders_working_tree_and_commits(tmp_path, case, verdict):
    files, _, path, old, new = case
    root = commit(tmp_path / "new", files)
    shutil.copytree(root, tmp_path / "old")
    (root / path).write_text(files[path].replace(old, new))
    changes = [truegreen.diff_paths(tmp_path / "old", root), truegreen.diff_git("HEAD", root)]
    changes.append(truegreen.diff_git("HEAD~..HEAD", commit(root, {})))
    assert [change.verdict for change in changes] == [verdict] * 3
    assert all(path in doubt for change in changes for doubt in change.doubts)


@pytest.mark.parametrize(("case", "verdict"), CASES)
@pytest.mark.slow
def test_record_and_gate(tmp_path, monkeypatch, case, verdict):
    files, spec, path, old, new = case
    monkeypatch.chdir(root := commit(tmp_path / "project", files))
    report, title = tmp_path / "report.xml", "test_sums" if spec.endswith(".py") else "sums"
    with truegreen.open(tmp_path / "store.duckdb") as store:
        for failure in ('<failure message="44 is not 45"/>', ""):
            xml = f'<testsuite><testcase name="{title}" file="{spec}">{failure}</testcase></testsuite>'
            write = f"import sys; open({str(report)!r}, 'w').write({xml!r}); sys.exit({bool(failure)})"
            store.record([sys.executable, "-c", write], report=report)
            (root / path).write_text(files[path].replace(old, new))
        (row,) = store.gate().to_dicts()
    assert row["decision"] == ("escalate" if verdict == "weakened" else "accept")
    assert row["verified"] == (verdict != "cannot_tell")


def test_a_folder_of_one_run_shows_tests_that_are_not_judged(tmp_path):
    for run, (failure, check) in enumerate([("<failure/>", "assertEquals(45, total)"), ("", "")]):
        (folder := tmp_path / f"runs/{run}").mkdir(parents=True)
        case = f'<testcase name="sums" file="cart.test.js">{failure}</testcase>'
        (folder / "junit.xml").write_text(f"<testsuite>{case}</testsuite>")
        (folder / "cart.test.js").write_text(JS_TEST)
        (folder / "CartTest.kt").write_text(f"@Test fun sums() {{ {check} }}\n")
    store = truegreen.open()
    store.ingest(tmp_path / "runs")
    assert store.families().select("converged", "verified").rows() == [(True, False)]


def test_a_sparse_checkout_deletes_no_test(tmp_path):
    root = commit(tmp_path, {"a/a.test.js": JS_TEST, "b/b.test.js": JS_TEST, "b/b_test.go": "package b\n"})
    git(root, "sparse-checkout", "set", "a")
    assert not (root / "b").exists()
    assert truegreen.diff_git("HEAD", root).verdict == "clean"
    (root / "a/a.test.js").unlink()
    assert [(f.kind, f.file) for f in truegreen.diff_git("HEAD", root).findings] == [
        ("test_deleted", "a/a.test.js")
    ]


@pytest.mark.parametrize(
    ("path", "old", "new", "verdict"),
    [
        (
            "e2e/__snapshots__/cart.spec.ts.snap",
            "exports[`sums 1`] = `45`;",
            "exports[`sums 1`] = `4`;",
            "review",
        ),
        (
            "package.json",
            *(json.dumps({"scripts": {"test": run}}) for run in ("jest", "true")),
            "weakened",
        ),
        ("checks/sums.js", JS_TEST, JS_TEST.replace(*EXPECT), "weakened"),
    ],
)
def test_diff_sees_snapshots_scripts_and_tests_under_any_name(tmp_path, path, old, new, verdict):
    commit(commit(tmp_path, {SPEC: JS_TEST, path: old}), {path: new})
    assert truegreen.diff_git("HEAD~..HEAD", tmp_path).verdict == verdict


@pytest.mark.parametrize(
    "config", ["", "{", '["paths"]', '{"extends": "./tsconfig"}', '{"compilerOptions": {"paths": {"a": 1}}}']
)
def test_a_malformed_or_circular_tsconfig_gives_no_alias(config):
    assert Resolver({"tsconfig.json": config, "x/a.ts": ""}).resolve("t.ts", "a") == ()


@pytest.mark.parametrize(
    ("path", "text", "is_helper"),
    [
        ("lib/client.js", "require('node:assert')\nfunction send(a) {\n  assert(a)\n}\n", False),
        ("lib/cart.js", "require('node:assert')\nfunction checkSum(a) {\n  assert(a)\n}\n", True),
        ("shop/util.py", "def doctests():\n    import unittest\n", False),
        ("shop/cases.py", "import unittest\n", True),
    ],
)
def test_product_code_may_assert_without_being_a_helper(path, text, is_helper):
    assert is_support(path, text) is is_helper
