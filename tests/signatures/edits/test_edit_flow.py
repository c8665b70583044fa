"""Whether a test and its checks run and can fail: one small edit for each idiom."""

import textwrap

import pytest

from truegreen.signatures.edits import diff_sources, diff_tests

SWALLOWED, SKIPPED, DELETED = "error_swallowed", "test_skipped", "test_deleted"
MOCKED, FORCED, RETRY, TIMEOUT = "subject_mocked", "action_forced", "retry_added", "timeout_raised"
SEEN = "await expect(page.getByText('Paid in full')).toBeVisible();"
CLICK = "await page.locator('#pay').click();"
SUM = "expect(sum()).toBe(42);"
PARSED = "const r = parse(); expect(r.ok).toBe(true);"
LISTED = "cy.get('.fruit').should('have.length', 2);"


def case(body, head="it('t'"):
    return f"{head}, async ({{ page }}) => {{ {body} }});"


def retried(body, handler):
    return f"let last; for (let i = 0; i < 3; i++) {{ try {{ {body} return; }} catch (e) {{ {handler} }} }}"


SCRIPT_BODIES = [
    (PARSED + "expect(r.n).toBe(2);", PARSED + "if (r.ok) { expect(r.n).toBe(2); }", ""),
    (PARSED + SUM, PARSED + "if (!r.ok) return;" + SUM, ""),
    ("expect(u).toBeDefined();" + SUM, "expect(u).toBeDefined(); if (u) " + SUM, ""),
    ("expect(u).not.toBeNull();" + SUM, "expect(u).not.toBeNull(); if (u === null) return; " + SUM, ""),
    (PARSED + SUM, PARSED + "if (r.n) " + SUM, SWALLOWED),
    (f"if (a) {SUM}", f"if (a && b) {SUM}", SWALLOWED),
    (f"if (a.b) {SUM}", f"if (a && a.b) {SUM}", ""),
    (f"if (a) {SUM}", f"if (!a) return; {SUM}", ""),
    (SUM, f"return; {SUM}", SWALLOWED),
    (SUM, f"for (const x of xs) {{ if (x.odd) return; }} {SUM}", SWALLOWED),
    (SEEN, f"for (const row of await page.locator('tr').all()) {{ {SEEN} }}", SWALLOWED),
    (SEEN, f"[1].forEach(async () => {{ {SEEN} }});", SWALLOWED),
    (SUM, f"setTimeout(() => {{ {SUM} }}, 5);", SWALLOWED),
    (f"await go().then(() => {{ {SUM} }});", f"go().then(() => {{ {SUM} }});", SWALLOWED),
    (SEEN, f"test.step('s', async () => {{ {SEEN} }});", SWALLOWED),
    (SEEN, f"await test.step('s', async () => {{ {SEEN} }});", ""),
    (SEEN, f"await Promise.race([{SEEN[6:-1]}, sleep(5)]);", SWALLOWED),
    (SEEN, SEEN.replace("await", "void"), SWALLOWED),
    (SEEN, SEEN.replace("Visible()", "Visible"), "assertion_removed"),
    (SEEN, SEEN[:-1] + ".catch(() => test.skip());", f"{SWALLOWED} {SKIPPED}"),
    (SEEN, SEEN[:-1] + ".catch(console.warn);", SWALLOWED),
    (SEEN, SEEN[:-1] + ".catch(e => Promise.reject(e));", ""),
    (SUM, f"try {{ {SUM} done(); }} catch (e) {{ done(e); }}", ""),
    (SUM, f"try {{ {SUM} }} catch {{ expect(true).toBe(false); }}", ""),
    (SUM, f"try {{ {SUM} }} catch (e) {{ if (CI) return; throw e; }}", SWALLOWED),
    (SUM, f"try {{ {SUM} }} finally {{ return; }}", SWALLOWED),
    (SUM, f"try {{ {SUM} }} finally {{ await close().catch(() => {{}}); }}", ""),
    (SUM, f"const all = []; try {{ {SUM} }} catch (e) {{ all.push(e); }} expect(all).toEqual([]);", ""),
    (SUM, f"function die(e) {{ throw e; }} try {{ {SUM} }} catch (e) {{ die(e); }}", ""),
    (SUM, f"const check = (o = {{}}) => {{ if (!o.lax) {SUM} }}; check();", ""),
    (SUM, f"const check = (mode) => {{ if (mode === 'all') {SUM} }}; check('all');", ""),
    (SUM, f"const quiet = (f) => {{ try {{ f(); }} catch {{}} }}; quiet(() => {SUM[:-1]});", SWALLOWED),
    (SUM, f"if (!up) return this.skip(); {SUM}", SKIPPED),
    (f"test.skip(a); {SUM}", f"test.skip(a || b); {SUM}", SKIPPED),
    (f"test.skip(a || b); {SUM}", f"test.skip(a); {SUM}", ""),
    (CLICK + SEEN, retried(CLICK + SEEN, "last = e;") + " throw last;", RETRY),
    (CLICK + SEEN, retried(CLICK + SEEN, "await sleep(1);"), f"{SWALLOWED} {RETRY}"),
    (CLICK + SEEN, f"{CLICK} if (await stuck()) {{ {CLICK} }} {SEEN}", RETRY),
    (CLICK + SEEN, f"{CLICK[:-1]}.catch(() => {CLICK[6:-2]}{{ force: true }})); {SEEN}", FORCED),
    (CLICK + SEEN, f"await page.evaluate(() => document.querySelector('#pay').click()); {SEEN}", FORCED),
    (SEEN, f"await expect(async () => {{ await page.reload(); {SEEN} }}).toPass();", RETRY),
    (f"rm('d'); {SUM}", f"rm('d', {{ force: true }}); {SUM}", ""),
    (SEEN, SEEN.replace("Visible()", "Visible({ timeout: limits.LONG })"), TIMEOUT),
    (SEEN, SEEN.replace("Visible()", "Visible({ timeout: CI ? 20000 : 5000 })"), TIMEOUT),
    (SEEN, f"await page.route('**/p', r => r.fulfill({{ body: '<p>Paid in full</p>' }})); {SEEN}", MOCKED),
    (SEEN, f"await page.route('**/ads', r => r.fulfill({{ status: 204, body: '' }})); {SEEN}", ""),
    (SUM, f"server.use(http.get('/sum', () => HttpResponse.json({{ n: 42 }}))); {SUM}", MOCKED),
    (LISTED, f"cy.intercept('GET', '/api/fruit', {{ fixture: 'two.json' }}); {LISTED}", MOCKED),
    (LISTED, f"cy.intercept('GET', '/api/fruit').as('f'); cy.wait('@f'); {LISTED}", ""),
    (LISTED, f"cy.get('body').then($b => {{ if ($b.find('.fruit').length) {{ {LISTED} }} }});", SWALLOWED),
]

REQUIRED = "const { test, expect } = require('@playwright/test');"
COMMAND = "Cypress.Commands.add('listed', () => { %s });"
EITHER = "it.each([['a', true], ['b', false]])('%s', (s, ok) => { if (ok) YES else NO });"
YES, NO = "expect(f('a')).toBe(1);", "expect(f('b')).toBe(0);"
SCRIPT_FILES = [
    (REQUIRED + case(SUM, "test('t'"), REQUIRED + case(SUM, "test.fixme('t'"), SKIPPED),
    (case(LISTED), COMMAND % LISTED + case("cy.listed();"), ""),
    (COMMAND % LISTED + case("cy.listed();"), COMMAND % "" + case("cy.listed();"), "assertion_removed"),
    (case(SUM), "const maybe = CI ? it.skip : it;" + case(SUM, "maybe('t'"), SKIPPED),
    (case(SUM), "const when = (c) => (c ? it : it.skip);" + case(SUM, "when(up)('t'"), SKIPPED),
    (case(SUM), f"xcontext('c', () => {{ {case(SUM)} }});", SKIPPED),
    (case(SUM, "testAsAdmin('t'"), case("", "testAsAdmin('t'"), "assertion_removed"),
    (case(SUM), "const testSlow = testWith({});" + case(SUM, "testSlow('t'"), ""),
    (case(SUM, "it('t', { timeout: T.SHORT }"), case(SUM, "it('t', { timeout: T.LONG }"), TIMEOUT),
    (case(SUM, "it('t', { timeout: T.LONG }"), case(SUM, "it('t', { timeout: T.SHORT }"), ""),
    (case(SUM), case(SUM, "it('t', { skip: 'later' }"), SKIPPED),
    (case(SUM), case(SUM)[:-1] + ".timeout(9000);", TIMEOUT),
    (case(SUM), case(SUM, "it('t', { retry: RUNS }"), RETRY),
    (case(SUM), f"it('t', fakeAsync(() => {{ {SUM} }}));", ""),
    (case(SUM, "it.each([1, 2])('t %i'"), case(SUM, "it.each([1, 2].slice(1))('t %i'"), DELETED),
    (
        case(YES) + case(NO, "it('u'"),
        EITHER.replace("YES", YES.replace("'a'", "s")).replace("NO", NO.replace("'b'", "s")),
        "",
    ),
    (case("assert.equal(f(), 1);"), "import { equal } from 'node:assert';" + case("equal(f(), 1);"), ""),
    (case(SUM), "import data from './d.json' with { type: 'json' };" + case(SUM), ""),
    (case(SUM), "export type * from './t'; enum N { All = 42 }" + case(SUM.replace("42", "N.All")), ""),
    (case(SUM), case("await using db = open(); const o = { a: 1 } satisfies T; o.a ??= 2;" + SUM), ""),
]

CHECK = "assert total() == 42"
TEST = f"def test_t():\n    {CHECK}\n"
TRY = f"try:\n    {CHECK}\n"
LENIENT = "def lenient(f):\n  def run(*a):\n    try: f(*a)\n    except Exception: pass\n  return run\n"
QUIET = "@contextmanager\ndef quiet():\n  try:\n    yield\n  except Exception:\n    pass\n"
CLASS = "class TestA:\n" + textwrap.indent(TEST.replace("()", "(self)", 1), "    ")
PYTHON_BODIES = [
    (f"assert u is not None\n{CHECK}", f"assert u is not None\nif u is not None:\n    {CHECK}", ""),
    (CHECK, TRY + "except OSError:\n    pytest.skip('down')", f"{SWALLOWED} {SKIPPED}"),
    (CHECK, TRY + "except AssertionError as e:\n    bad.append(e)\nassert not bad", ""),
    (CHECK, f"try:\n    go()\nexcept OSError:\n    raise\nelse:\n    {CHECK}", ""),
    (CHECK, f"try:\n    go()\nexcept OSError:\n    return\n{CHECK}", SWALLOWED),
    (CHECK, f"request.applymarker(pytest.mark.xfail)\n{CHECK}", SKIPPED),
    (CHECK, f"if up():\n    {CHECK}\nelse:\n    self.skipTest('down')", SKIPPED),
    (CHECK, f"for _ in range(5):\n    if up():\n        break\nelse:\n    pytest.fail('down')\n{CHECK}", ""),
]
PYTHON_FILES = [
    (TEST, f"{LENIENT}@lenient\n{TEST}", SWALLOWED),
    (TEST, f"{QUIET}def test_t():\n  with quiet():\n    {CHECK}\n", SWALLOWED),
    (TEST, f"from marks import requires_gpu\n@requires_gpu\n{TEST}", SKIPPED),
    (TEST, f"@pytest.mark.slow\n{TEST}", ""),
    (TEST, f"def setup_module():\n  raise unittest.SkipTest('no')\n{TEST}", SKIPPED),
    (TEST, f"import pytest as pt\npt.importorskip('yaml')\n{TEST}", SKIPPED),
    (TEST, f"@pytest.mark.parametrize('n', [])\n{TEST}", DELETED),
    (CLASS, CLASS + "    def __init__(self): ...\n", DELETED),
    (TEST, f"type Pair[T] = tuple[T, T]\ndef f[T](x: T): return f'{{x['a']!r:>{{x}}}}'\n{TEST}", ""),
]


def as_python_test(body):
    return f"def test_t():\n{textwrap.indent(body, '    ')}\n"


@pytest.mark.parametrize(
    ("filename", "before", "after", "expected"),
    [
        *(("a.spec.ts", case(before), case(after), kinds) for before, after, kinds in SCRIPT_BODIES),
        *(("a.spec.ts", *row) for row in SCRIPT_FILES),
        *(("test_a.py", *map(as_python_test, row[:2]), row[2]) for row in PYTHON_BODIES),
        *(("test_a.py", *row) for row in PYTHON_FILES),
    ],
)
def test_kinds(filename, before, after, expected):
    change = diff_tests(before, after, filename)
    assert (" ".join(sorted({finding.kind for finding in change.findings})), change.doubts) == (expected, ())


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (f"try {{\n  {SUM}\n}} catch (e) {{\n  log(e);\n}}", None),
        (f"if (ready) {{\n  go();\n  {SUM}\n}}", f"if (ready) {{\n  …\n  {SUM}"),
        (f"if (!ready) {{\n  return;\n}}\n{SUM}", f"if (!ready) {{\n  return;\n…\n{SUM}"),
        (f"if (ready) {SUM}", None),
    ],
)
def test_evidence_shows_what_surrounds_the_check(body, shown):
    before, after = (f"it('t', () => {{\n{textwrap.indent(each, '  ')}\n}});" for each in (SUM, body))
    (finding,) = diff_tests(before, after, "a.test.js").findings
    assert (finding.before, finding.after) == (SUM, shown or body)


def test_required_and_re_exported_helper():
    before = {
        "tests/a.test.js": "const { check } = require('./index');" + case("check();"),
        "tests/index.js": "export * from './named';",
        "tests/named.js": "export { inner as check } from './helper';",
        "tests/helper.js": f"module.exports = {{ inner() {{ {SUM} }} }};",
    }
    after = before | {"tests/helper.js": before["tests/helper.js"].replace("expect", "if (up) expect")}
    assert [finding.kind for finding in diff_sources(before, after).findings] == [SWALLOWED]
