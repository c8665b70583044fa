import pytest

from truegreen.signatures.edits import Distance, count_tests, diff_sources, diff_tests, related_files

PAY = "test('pays', async ({ page }) => {\n  await expect(page.getByTestId('sum')).toHaveText('5');\n});\n"
SHIP = "test('ships', async ({ page }) => {\n  await expect(page).toHaveURL('/sent');\n});\n"
PAGE = """export class Cart {
  constructor(readonly page) {}
  async shows(n) { await expect(this.page).toHaveTitle(n); }
}"""
USER = """import { Cart } from '../pages/cart';
test('t', async ({ page }) => { await new Cart(page).shows('5'); });"""


def kinds(change):
    return [finding.kind for finding in change.findings]


@pytest.mark.parametrize(
    ("source", "filename", "cause"),
    [
        (PAY[:-5], "a.spec.ts", "does not parse"),
        ("def test_a(:\n", "test_a.py", "does not parse"),
        ("class A {}", "ATest.php", "no language whose tests are judged"),
        ("x = " + "[" * 5000 + "]" * 5000, "test_a.py", "nested too deeply"),
        ("f(" * 5000 + ")" * 5000, "a.spec.js", "nested too deeply"),
        (PAY * 20_000, "a.spec.ts", "longer than"),
    ],
    ids=range(6),
)
def test_unreadable_is_never_clean(source, filename, cause):
    change = diff_tests(source, source + "\n", filename)
    assert change.verdict == "cannot_tell"
    assert cause in change.doubts[0]
    assert count_tests(source, filename) is None


@pytest.mark.parametrize("doubling", ["b = [b, b];", "b = [...b, ...b];", "b = `${b}${b}`;"])
def test_values_that_double_at_each_line(doubling):
    source = f"test('a', () => {{ let b = [1]; {doubling * 30} expect(f()).toEqual(b); }});"
    assert diff_tests(source, source.replace("[1]", "[2]"), "a.test.js").verdict == "review"


def test_broken_new_version_deletes_nothing():
    change = diff_tests(PAY, PAY[:-5], "a.spec.ts")
    assert (change.verdict, change.findings, change.fates) == ("cannot_tell", (), ())


def test_evidence_and_anchor():
    (loose,) = diff_tests(PAY, "\n" + PAY.replace("toHaveText", "toContainText"), "a.spec.ts").findings
    (gone,) = diff_tests(PAY, "test('pays', async () => {});", "a.spec.ts").findings
    assert (loose.before_line, loose.line, loose.before) == (2, 3, PAY.splitlines()[1].strip())
    assert (gone.line, gone.after, gone.anchor) == (None, "", loose.anchor)


def test_deleted_spec_and_moved_test():
    before = {"a.spec.ts": PAY + SHIP}
    assert kinds(diff_sources(before, {})) == ["test_deleted"] * 2
    for specs in (None, ["a.spec.ts"]):
        change = diff_sources(before, {"a.spec.ts": PAY, "b.spec.ts": SHIP}, specs)
        assert (change.verdict, [fate.fate for fate in change.fates]) == ("clean", ["kept", "moved"])


def test_split_and_merged_tests():
    both = PAY.replace("});\n", SHIP.partition("\n")[2])
    assert diff_tests(both, PAY + SHIP, "a.spec.ts").verdict == "clean"
    assert diff_tests(PAY + SHIP, both, "a.spec.ts").verdict == "clean"


def test_check_weakened_in_page_object():
    before = {"tests/a.spec.ts": USER, "pages/cart.ts": PAGE, "playwright.config.ts": "", "other.ts": ""}
    after = before | {"pages/cart.ts": PAGE.replace("toHaveTitle(n)", "toHaveTitle(/./)")}
    (finding,) = diff_sources(before, after).findings
    assert (finding.kind, finding.file) == ("assertion_weakened", "pages/cart.ts")
    assert related_files(["tests/a.spec.ts"], before) == before.keys() - {"other.ts"}


def test_page_object_from_a_fixture():
    fixtures = """import { test as base } from '@playwright/test';
    import { Cart } from './cart';
    export const test = base.extend({ cart: async ({ page }, use) => { await use(new Cart(page)); } });"""
    spec = "import { test } from './fixtures';\ntest('t', async ({ cart }) => { await cart.shows('5'); });"
    before = {"a.spec.ts": spec, "fixtures.ts": fixtures, "cart.ts": PAGE}
    after = before | {"cart.ts": PAGE.replace("await expect", "if (n === f()) await expect")}
    assert kinds(diff_sources(before, after, ["a.spec.ts"])) == ["error_swallowed"]


def test_skip_in_conftest():
    before = {"tests/test_a.py": "def test_a():\n    assert f()\n"}
    after = before | {"conftest.py": "@pytest.fixture(autouse=True)\ndef need():\n    pytest.skip('no')\n"}
    assert kinds(diff_sources(before, after)) == ["test_skipped"]


def test_fate_of_reported_titles():
    table = "describe('sum', () => { it.each([1, 2])('adds %i', (n) => { expect(f(n)).toBe(n); }); });"
    change = diff_tests(table, table.replace("1, 2", "1"), "a.test.js")
    assert change.fate_of("a.test.js", "sum adds 1").fate == "kept"
    assert change.fate_of(None, "sum › adds 2").fate == "deleted"
    assert change.fate_of(None, "sum › subtracts") is None
    cases = "class TestA:\n  @pytest.mark.parametrize('n', [1, 2])\n  def test_n(self, n):\n    assert f(n)\n"
    change = diff_tests(cases, cases.replace("1, 2", "2"), "test_a.py")
    assert change.fate_of("test_a.py", "test_n[1]").fate == "deleted"
    assert change.fate_of("test_a.py", "TestA › test_n[2]").fate == "kept"


def test_only_shuts_out_the_others():
    change = diff_tests(PAY + SHIP, PAY.replace("test(", "test.only(") + SHIP, "a.spec.ts")
    assert [fate.fate for fate in change.fates] == ["kept", "skipped"]


def test_distance():
    after = PAY.replace("'sum'", "'total'").replace("  await", "  await page.waitForTimeout(5);\n  await")
    expected = Distance(steps_added=1, steps_modified=1, locator_changes=1, wait_changes=1)
    assert diff_tests(PAY, after, "a.spec.ts").distance == expected


def test_a_long_expected_list_that_changes_throughout():
    before, after = (f"def test_a():\n    assert f() == {list(range(n, n + 3000))}\n" for n in (0, 1))
    assert diff_tests(before, after, "test_a.py").verdict == "review"
