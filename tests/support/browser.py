"""Opens report pages in headless Chromium. Import the `open_page` and `chromium` fixtures to use them."""

import os
import shutil
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import Page, sync_playwright


@dataclass
class Opened:
    page: Page
    errors: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    @property
    def text(self):
        """The text of the report, folded sections included."""
        return self.page.evaluate(
            """() => {
                const copy = document.body.cloneNode(true);
                copy.querySelectorAll("script, noscript").forEach(script => script.remove());
                return copy.textContent;
            }"""
        )

    @property
    def charts(self):
        """For each chart, the number of marks that were drawn."""
        return self.page.evaluate(
            """() => [...document.querySelectorAll(".chart")]
                .map(chart => chart.querySelectorAll("svg .role-mark > *").length)"""
        )


def load(browser, path, fragment="", **context):
    """Opens the file with the network off, and waits for its charts. `context` is Playwright's."""
    opened = Opened(browser.new_context(offline=True, **context).new_page())
    page, address = opened.page, path.resolve().as_uri()
    page.on("console", lambda line: line.type == "error" and opened.errors.append(line.text))
    page.on("pageerror", lambda error: opened.errors.append(str(error)))
    page.on("dialog", lambda dialog: (opened.errors.append(f"dialog: {dialog.message}"), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.split("#")[0] != address and opened.requests.append(sent.url))
    page.goto(address + fragment)
    if page.locator(".chart").count():
        page.wait_for_selector("body[data-drawn]", state="attached")
    return opened


def required(package, *names):
    """Returns the first of the programs that is installed. With none, the test is skipped, or fails in CI."""
    if program := next(filter(None, map(shutil.which, names)), None):
        return program
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(
        f"{package} is missing: .ci/run installs it"
    )


@pytest.fixture(scope="module")
def chromium():
    program = required("chromium", "chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(chromium):
    yield lambda path, fragment="", **context: load(chromium, path, fragment, **context)
    for context in chromium.contexts:
        context.close()
