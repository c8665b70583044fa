"""Clicks, taps and prints a report page in Chromium and in Firefox. Import the `reader` fixture to use it."""

import base64
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from browser import load, required
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

HEIGHT = 700
_GECKODRIVER = Path(__file__).parents[1] / "runners" / ".geckodriver" / "bin"
_OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
}


class Reader:
    """What the tests do in either browser. An element is the first that matches a CSS selector."""

    def on(self, selector, expression):
        return self.evaluate(f"(it => {expression})(document.querySelector({selector!r}))")

    def top(self, selector):
        return self.on(selector, "it.getBoundingClientRect().top")

    def in_view(self, selector):
        return self.on(selector, "it.checkVisibility()") and -1 < self.top(selector) < HEIGHT

    def click(self, selector):
        self.press(*self._centre(selector), "mouse")

    def tap(self, selector, beside=0):
        x, y = self._centre(selector)
        self.press(x + beside, y, "touch")

    def search(self, selector, text):
        self.on(selector, f"(it.value = {text!r}, it.dispatchEvent(new Event('input')))")

    def printed(self):
        """The text of each printed page."""
        command = [required("poppler-utils", "pdftotext"), "-layout", "-", "-"]
        text = subprocess.run(command, input=self.pdf(), capture_output=True, check=True).stdout
        return text.decode().split("\f")[:-1]

    def _centre(self, selector):
        if not self.in_view(selector):
            self.on(selector, "it.scrollIntoView({block: 'center'})")
        box = self.on(selector, "it.getBoundingClientRect().toJSON()")
        return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)


class ChromiumReader(Reader):
    def __init__(self, browser):
        self.browser = browser

    def open(self, path, fragment, width):
        viewport = {"width": width, "height": HEIGHT}
        self.page = load(self.browser, path, fragment, viewport=viewport, has_touch=True).page

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def press(self, x, y, pointer):
        (self.page.touchscreen.tap if pointer == "touch" else self.page.mouse.click)(x, y)

    def reload(self):
        self.page.reload()

    def pdf(self):
        return self.page.pdf()


class FirefoxReader(Reader):
    def __init__(self, driver):
        self.driver = driver

    def open(self, path, fragment, width):
        # A window of Firefox cannot be as narrow as a phone, but its viewport can.
        viewport = {"width": width, "height": HEIGHT}
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport=viewport
        )
        self.driver.get(path.resolve().as_uri() + fragment)
        eventually(lambda: self.evaluate("!document.querySelector('body:not([data-drawn]) .chart')"))

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def press(self, x, y, pointer):
        actions = ActionBuilder(self.driver, mouse=PointerInput(pointer, pointer), duration=0)
        actions.pointer_action.move_to_location(x, y).pointer_down().pointer_up()
        actions.perform()

    def reload(self):
        self.driver.refresh()

    def pdf(self):
        return base64.b64decode(self.driver.print_page())


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "the page never came to that state"
        time.sleep(0.05)


@pytest.fixture(scope="module")
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = required("firefox-esr", "firefox-esr", "firefox")
    options.add_argument("-headless")
    options.enable_bidi = True
    for name, value in _OFFLINE.items():
        options.set_preference(name, value)
    # Given both programs, Selenium does not start its manager, which would download them.
    program = shutil.which("geckodriver", path=_GECKODRIVER) or required("geckodriver", "geckodriver")
    service = webdriver.FirefoxService(program, env=os.environ | {"MOZ_CRASHREPORTER_DISABLE": "1"})
    with webdriver.Firefox(options, service) as driver:
        yield driver


@pytest.fixture(params=[pytest.param(name, marks=pytest.mark.slow) for name in ("chromium", "firefox")])
def reader(request):
    browser = request.getfixturevalue(request.param)
    if request.param == "firefox":
        yield FirefoxReader(browser)
        return
    yield ChromiumReader(browser)
    for context in browser.contexts:
        context.close()
