from dataclasses import asdict

import pytest

from truegreen import diff_tests

CLICK = "await page.getByTestId('pay').click();"
CHECK = "await expect(page.getByTestId('sum')).toHaveText('5');"
BOTH = f"{CLICK}\n{CHECK}"


def spec(body):
    return f"test('pays', async ({{ page }}) => {{\n{body}\n}});\n"


def counters(before, after):
    return {name: n for name, n in asdict(diff_tests(before, after, "a.spec.ts").distance).items() if n}


@pytest.mark.parametrize(
    ("old", "new", "about"),
    [
        (CLICK, CLICK.replace("getByTestId", "getByText"), "locator"),
        (CHECK, CHECK.replace("'sum'", "'total'"), "locator"),
        ("await page.click('#a');", "await page.click('#b');", "locator"),
        ("cy.get('#a').type('x');", "cy.get('#b').type('x');", "locator"),
        ("await page.waitForSelector('#a');", "await page.waitForSelector('#b');", "locator"),
        (CLICK, f"await page.waitForLoadState();\n{CLICK}", "wait"),
        (CLICK, f"await new Promise((r) => setTimeout(r, 50));\n{CLICK}", "wait"),
        (CLICK, CLICK.replace("click()", "click({ timeout: 60000 })"), "wait"),
        (CHECK, CHECK.replace("'5'", "'5', { timeout: 9000 }"), "wait"),
        (CHECK, f"test.setTimeout(90000);\n{CHECK}", "wait"),
        ("await page.goto('/');", "await page.goto('/', { waitUntil: 'commit' });", "wait"),
        (CHECK, CHECK.replace("'5'", "'6'"), "assertion"),
        (BOTH, CLICK, "assertion"),
        ("expect(await rows.count()).toBe(2);", "await expect(rows).toHaveCount(2);", "assertion"),
        (BOTH, f"if (await page.getByText('x').isVisible()) {{\n{BOTH}\n}}", "control_flow"),
        (BOTH, f"try {{\n{BOTH}\n}} catch {{}}", "control_flow"),
        (CLICK, f"for (let i = 0; i < 3; i++) {{ try {{\n{CLICK}\nbreak; }} catch {{}} }}", "control_flow"),
        (BOTH, f"await expect(async () => {{\n{BOTH}\n}}).toPass();", "control_flow"),
    ],
)
def test_each_repair_lands_in_its_counter(old, new, about):
    found = counters(spec(old), spec(new))
    assert {name: n for name, n in found.items() if name.endswith("changes")} == {f"{about}_changes": 1}
    assert any(name.startswith("steps") for name in found)


def test_a_shared_line_counts_once():
    before = f"test.beforeEach(async ({{ page }}) => {{ {CLICK} }});\n" + spec(CHECK)
    more = before + spec(CHECK).replace("pays", "ships")
    assert counters(more, more.replace("'pay'", "'buy'")) == {"steps_modified": 1, "locator_changes": 1}
    assert counters(before, more) == {"steps_added": 1, "assertion_changes": 1}
