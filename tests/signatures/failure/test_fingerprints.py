import pytest

from truegreen import classify


def expectation(matcher="toBeVisible()", locator="locator('#a')", polls=9, received="hidden"):
    return (
        f"Error: expect(locator).{matcher} failed\n\nLocator:  {locator}\nExpected: visible\n"
        f"Received: {received}\nTimeout:  {polls}00ms\n\nCall log:\n  - waiting for {locator}\n"
        f"    {polls} × locator resolved to <p hidden>\n\n    at /ci/{polls}/a.spec.ts:{polls}:3"
    )


def click(headline, locator="getByRole('button', { name: 'Pay' })"):
    return f"{headline}\nCall log:\n  - waiting for {locator}"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (expectation(polls=9), expectation(polls=15)),
        (expectation(locator="locator('#order-10423')"), expectation(locator="locator('#order-99871')")),
        (
            expectation(),
            expectation().replace(
                "expect(locator).toBeVisible() failed",
                "Timed out 500ms waiting for expect(locator).toBeVisible()",
            ),
        ),
        (
            click("TimeoutError: locator.click: Timeout 500ms exceeded."),
            click(
                "Test timeout of 9000ms exceeded.\n\nError: locator.click: Test timeout of 9000ms exceeded."
            ),
        ),
        (
            "Error: page.goto: net::ERR_CONNECTION_REFUSED at http://localhost:80/cart?s=ab",
            "Error: page.goto: net::ERR_CONNECTION_REFUSED at http://localhost:41730/cart?s=cd",
        ),
        ("Error: connect ECONNREFUSED 127.0.0.1:543", "Error: connect ECONNREFUSED 127.0.0.2:5432"),
        (
            "Error: no order 3f2b8c1e-1111-4abc-9def-0123456789ab at 2026-03-02T09:14:00Z after 3 tries",
            "Error: no order 00aa8c1e-2222-4abc-8def-ba9876543210 at 2026-04-11T19:00:59Z after 12 tries",
        ),
        ("SyntaxError: /ci/a/x.spec.ts: Bad token (11:0)", "SyntaxError: C:\\w\\x.spec.ts: Bad token (9:14)"),
        ("AssertionError: assert 3 == 5", "AssertionError: assert 4 == 5"),
    ],
)
def test_one_failure_has_one_fingerprint(one, other):
    assert classify(one).pattern == classify(other).pattern
    assert classify(one).fingerprint == classify(other).fingerprint


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (expectation(), expectation(matcher="toHaveText(expected)")),
        (expectation(), expectation(matcher="not.toBeVisible()")),
        (expectation(), expectation(locator="locator('#b')")),
        (expectation(), expectation(received="<element(s) not found>")),
        (
            click("locator.click: Timeout 5ms exceeded."),
            click("locator.click: Timeout 5ms exceeded.", "getByText('x')"),
        ),
        ("Error: Request failed with status 500", "Error: Request failed with status 404"),
        ("AssertionError: assert 3 == 5", "AssertionError: assert 3 == 7"),
        ("TypeError: a.open is not a function", "TypeError: a.close is not a function"),
    ],
)
def test_different_failures_never_merge(one, other):
    assert classify(one).fingerprint != classify(other).fingerprint
