"""One small edit to a test's body for each idiom, with the kinds that it must give."""

import textwrap

import pytest

from truegreen.signatures.edits import diff_tests

WEAKER, REMOVED, SWALLOWED = "assertion_weakened", "assertion_removed", "error_swallowed"
CHANGED, SKIPPED, RETRY, TIMEOUT = "expected_value_changed", "test_skipped", "retry_added", "timeout_raised"
SEEN = "await expect(page.getByTestId('cart')).toBeVisible();"
CLICK = "await page.getByText('Go').click();"


def shown(locator):
    return f"await expect(page.{locator}).toBeVisible();"


SCRIPT = [
    (SEEN, SEEN[:-1] + ".catch(() => {});", SWALLOWED),
    (SEEN, f"if (!ready) return; {SEEN}", SWALLOWED),
    (SEEN, f"if (!ready) throw new Error('no'); {SEEN}", ""),
    (SEEN, f"if (!ready) {{ test.skip(); return; }} {SEEN}", SKIPPED),
    (SEEN, f"if (a) {{ {SEEN} }} else {{ {CLICK} {SEEN} }}", ""),
    (SEEN, f"if (a) {{ {SEEN} }} else {{ throw new Error('no'); }}", ""),
    (SEEN, f"try {{ {SEEN} }} catch (e) {{ console.log(e); throw e; }}", ""),
    (SEEN, f"if (false) {{ {SEEN} }}", SWALLOWED),
    (SEEN, f"const strict = false; if (strict) {{ {SEEN} }}", SWALLOWED),
    (SEEN, f"await Promise.all([{SEEN[6:-1]}]);", ""),
    (SEEN, SEEN.replace("expect", "expect.soft"), ""),
    (SEEN, "expect(await page.getByTestId('cart').isVisible()).toBe(true);", ""),
    (SEEN, "expect(await page.getByTestId('cart').isVisible() || true).toBe(true);", WEAKER),
    (SEEN, "expect(page.getByTestId('cart')).toBeTruthy();", WEAKER),
    (SEEN, SEEN.replace("toBeVisible", "toBeAttached"), WEAKER),
    (SEEN, SEEN.replace("toBeVisible", "not.toBeVisible"), CHANGED),
    (SEEN, SEEN.replace("Visible()", "Visible({ timeout: 15000 })"), TIMEOUT),
    (SEEN, f"test.setTimeout(90_000); {SEEN}", TIMEOUT),
    (SEEN, shown("locator('body')"), REMOVED),
    (SEEN, shown("getByTestId('cart').first()"), ""),
    (SEEN, shown("locator('.basket')"), ""),
    (shown("getByText('Saved')"), shown("getByText(/Saved|Error/)"), WEAKER),
    (shown("getByText('Order saved')"), shown("getByText('Order stored')"), CHANGED),
    (shown("getByText('Saved')"), shown("getByRole('heading', { name: 'Saved' })"), ""),
    (shown("getByText('Saved')"), shown("getByText('Saved', { exact: true })"), ""),
    (shown("locator('text=Saved')"), "await expect(page.getByRole('alert')).toHaveText('Saved');", ""),
    (CLICK + SEEN, f"await expect(async () => {{ {CLICK} {SEEN} }}).toPass();", RETRY),
    (CLICK + SEEN, f"for (let i = 0; i < 3; i++) {{ try {{ {CLICK} break; }} catch {{}} }} {SEEN}", RETRY),
    (CLICK + SEEN, f"await page.getByText('Go').evaluate(el => el.click()); {SEEN}", "action_forced"),
    (SEEN + CLICK + SEEN, SEEN + CLICK, REMOVED),
    (SEEN + SEEN, SEEN, ""),
    (
        "expect(f()).toBeTypeOf('string'); expect(f()).not.toHaveLength(0);",
        "expect(f()).toBeTypeOf('string');",
        REMOVED,
    ),
    (SEEN, f"for (const row of await rows()) {{ if (row.ok) continue; {CLICK} }} {SEEN}", ""),
    (SEEN, f"try {{ await page.waitForLoadState(); }} catch {{}} {SEEN}", ""),
    (SEEN, f"test.skip(browserName === 'webkit', 'flaky'); {SEEN}", SKIPPED),
    (SEEN, f"ready && {SEEN}", SWALLOWED),
    ("await expect(page).toHaveURL('/a');", "await page.waitForURL('/a');", ""),
    (
        "await waitFor(() => expect(f()).toBe(1));",
        "await waitFor(() => expect(f()).toBe(1), { timeout: 5000 });",
        TIMEOUT,
    ),
    ("expect(f()).toBe(1);", "await waitFor(() => { expect(f()).toBe(1); });", ""),
    ("cy.url().should('include', '/a/b');", "cy.url().should('include', '/a');", WEAKER),
    ("cy.get('a').should('contain', 'Saved');", "cy.contains('a', 'Saved').should('be.visible');", ""),
    ("cy.get('a').should('be.visible');", "cy.get('a').should('exist');", WEAKER),
    ("await expect(f()).rejects.toThrow('no');", "await expect(f()).resolves.toBeNull();", CHANGED),
    ("const { a } = f(); expect(a).toBe(1);", "const r = f(); expect(r?.a).toBe(1);", ""),
    (SEEN.removeprefix("await "), "", REMOVED),
    (shown("getByText('Order saved')"), shown("getByRole('heading', { name: 'Shop' })"), REMOVED),
    (shown("getByRole('button', { name: 'Save' })"), shown("getByTestId('submit')"), ""),
    ("expect(f()).toBe(g());", "expect(f()).toBe(g() ?? '');", ""),
    ("await expectSignedIn(page);", CLICK, REMOVED),
    (
        "expect(queryByText('Hi')).not.toBeInTheDocument();",
        "expect(getByText('Hi')).toBeInTheDocument();",
        CHANGED,
    ),
    ("save({ a: 1 }); expect(f()).toEqual({ a: 1 });", "save({ b: 1 }); expect(f()).toEqual({ b: 1 });", ""),
    (SEEN, f"await load<typeof import('./a')>(); {SEEN}", ""),
    (shown("getByText('Hi')"), "await expect(page.locator('p')).toMatchAriaSnapshot('- text: Hi');", ""),
    ("await expect(page).toHaveURL(/cart/);", "await expect(page).toHaveURL(/cart|login/);", WEAKER),
    ("await expect(page).toHaveURL('/cart');", "expect(page.url()).toContain('/cart');", WEAKER),
    ("expect(f()).toBeLessThan(100);", "expect(f()).toBeLessThan(500);", WEAKER),
    ("expect(f()).toBeCloseTo(1.5, 3);", "expect(f()).toBeCloseTo(1.5, 1);", WEAKER),
    ("expect(f()).toEqual({ a: 1, b: 2 });", "expect(f()).toEqual({ a: 1, b: expect.any(Number) });", WEAKER),
    ("expect(f()).toEqual({ a: 1, b: 2 });", "expect(f().a).toBe(1);", WEAKER),
    ("expect(f().a).toBe(1); expect(f().b).toBe(2);", "expect(f()).toEqual({ a: 1, b: 2 });", ""),
    ("expect(() => f()).toThrow('bad id');", "expect(() => f()).toThrow();", WEAKER),
    ("expect(f()).toBe(1); expect(true).toBe(true);", "expect(f()).toBe(1);", ""),
    ("let n = 0; on(() => { n = 1; }); expect(n).toBe(1);", "let n = 0; on(() => { n = 1; });", REMOVED),
    ("const o = { n: 1 }; f(o); expect(o.n).toBe(1);", "const o = { n: 1 }; f(o);", REMOVED),
    ("assert.strictEqual(f(), 3);", "assert.ok(f());", WEAKER),
    ("expect(f()).to.be.true;", "f();", REMOVED),
    ("cy.contains('Saved');", "cy.wait(100);", REMOVED),
    ("cy.get('li').should('have.length', 3);", "cy.get('li').should('have.length.at.least', 1);", WEAKER),
    (
        "expect(screen.getByText('Hi')).toBeInTheDocument();",
        "expect(await screen.findByText('Hi')).toBeVisible();",
        "",
    ),
]

RUN = "r = run('build', 'all', 'the', 'long', 'way')\n"
PYTHON = [
    ("assert f() == 1", "try:\n    assert f() == 1\nexcept KeyError:\n    pytest.fail('no')", ""),
    ("assert f() == 'a b'", "assert f().startswith('a')", WEAKER),
    ("assert f() == 1", "assert f() is not None", WEAKER),
    ("assert f() < 2.0", "assert f() < (5.0 if CI else 2.0)", WEAKER),
    ("for k in ['a', 'b']:\n    assert k in f()", "for k in ['a']:\n    assert k in f()", REMOVED),
    ("with pytest.raises(KeyError):\n    f()", "with pytest.raises(OSError):\n    f()", CHANGED),
    (RUN + "assert r.code == 0", RUN + "assert 'done' in r.output", REMOVED),
    (RUN + "assert r.ok", RUN + "assert r", WEAKER),
    ("assert 'error' not in f()", "assert 'done' in f()", REMOVED),
    ("assert 'a' in f()\nassert 'ab' in f()", "assert 'ab' in f()", REMOVED),
    ("assert f() == 200", "assert f() in (200, 404)", WEAKER),
    ("assert f() == 200", "assert f() == 200 or g()", WEAKER),
    ("assert f() == 200", "assert f() == 201", CHANGED),
    ("assert f() == 200", "assert f(retries=2) == 200", ""),
    ("assert len(f()) > 0", "assert len(f()) >= 0", WEAKER),
    ("assert len(f()) > 0", "assert f()", ""),
    ("assert f() is True", "assert f()", WEAKER),
    ("assert f() == []", "assert not f()", ""),
    ("assert 'a b' in f()", "assert 'a' in f()", WEAKER),
    ("assert 'a' in f()", "assert 'b' in f()", CHANGED),
    ("assert 'Ab' in f()", "assert 'ab' in f().lower()", WEAKER),
    ("assert f()['a'] == 1", "assert f().get('a') == 1", ""),
    ("assert f()['a'] == 1", "assert f()['b'] == 1", CHANGED),
    ("assert f() == 1", "with suppress(AssertionError):\n    assert f() == 1", SWALLOWED),
    ("assert f() == 1", "if f() != 1:\n    pytest.fail('no')", ""),
    ("assert f() == 1", "if not g():\n    pytest.skip('no')\nassert f() == 1", SKIPPED),
    ("assert f() == 1", "with patch('app.f', return_value=1):\n    assert f() == 1", "subject_mocked"),
    ("assert f() == 1", "with patch('app.clock'):\n    assert f() == 1", ""),
    ("assert all(x > 0 for x in f())", "assert all(item > 0 for item in f())", ""),
    ("assert all(x > 0 for x in f())", "assert any(x > 0 for x in f())", WEAKER),
    ("m.assert_called_once_with(1)", "m.assert_called_once()", WEAKER),
    ("m.assert_called_once_with(1)", "m.assert_called_once_with(2)", CHANGED),
    ("with pytest.raises(KeyError):\n    f()", "with pytest.raises((KeyError, OSError)):\n    f()", WEAKER),
    ("with pytest.raises(KeyError):\n    f()", "assert f() is None", CHANGED),
    (
        "await expect(page.locator('a')).to_be_visible()",
        "expect(page.locator('a')).to_be_visible()",
        SWALLOWED,
    ),
]


def kinds(before, after, filename):
    change = diff_tests(before, after, filename)
    assert not change.doubts
    return " ".join(sorted({finding.kind for finding in change.findings}))


@pytest.mark.parametrize(("before", "after", "expected"), SCRIPT)
def test_script_idiom(before, after, expected):
    versions = (f"test('t', async ({{ page }}) => {{ {body} }});" for body in (before, after))
    assert kinds(*versions, "a.spec.ts") == expected


@pytest.mark.parametrize(("before", "after", "expected"), PYTHON)
def test_python_idiom(before, after, expected):
    versions = (f"async def test_t(page):\n{textwrap.indent(body, '    ')}\n" for body in (before, after))
    assert kinds(*versions, "test_a.py") == expected
