"""The ways in which a synthetic test fails, in Playwright's wording."""

from dataclasses import dataclass
from enum import Flag, auto

BASE_URL = "https://staging.example.com"


class Sign(Flag):
    """The signatures that a text is written to show.

    They only serve to reach the paper's counts. They are never written out and owe nothing to the
    classifier, so the corpus remains a check on it.
    """

    CONTRACT = auto()
    NAVIGATION = auto()
    SELECTOR = auto()
    ASSERTION = auto()
    VISIBILITY = auto()
    CLOSED = auto()
    INVENTED = auto()


@dataclass(frozen=True)
class Failure:
    """One error of one try."""

    marker: str
    """The piece of the step's code at which the code frame points."""
    text: str
    signs: Sign
    waited_ms: int = 0
    locator: str = ""

    @property
    def identity(self) -> tuple[str, str]:
        """What stays the same when this failure recurs."""
        return self.text.partition("\n")[0], self.locator


def _logged(headline: str, *calls: str) -> str:
    return "\n".join([headline, "Call log:", *(f"  {call}" for call in calls)])


def _navigating(path: str, until: str) -> str:
    return f'- navigating to "{BASE_URL}{path}", waiting until "{until}"'


def goto_timeout(path: str, until: str) -> Failure:
    """The page never reached the awaited load state."""
    text = _logged("TimeoutError: page.goto: Timeout 60000ms exceeded.", _navigating(path, until))
    return Failure("goto", text, Sign.NAVIGATION, 60_000)


def network_error(path: str, code: str) -> Failure:
    """The server did not answer."""
    headline = f"Error: page.goto: net::{code} at {BASE_URL}{path}"
    return Failure("goto", _logged(headline, _navigating(path, "domcontentloaded")), Sign.NAVIGATION)


def page_crash(path: str) -> Failure:
    """The renderer died while loading."""
    text = _logged("Error: page.goto: Page crashed", _navigating(path, "domcontentloaded"))
    return Failure("goto", text, Sign.CLOSED, 2_000)


def navigation_timeout(method: str, awaited: str) -> Failure:
    """A reload, or a wait for a URL or load state, ran out of time."""
    text = _logged(f"TimeoutError: page.{method}: Timeout 60000ms exceeded.", f"- waiting for {awaited}")
    return Failure(method, text, Sign.NAVIGATION, 60_000)


def closed(call: str, awaited: str) -> Failure:
    """The page was gone when `call`, such as `locator.click`, was made."""
    headline = f"Error: {call}: Target page, context or browser has been closed"
    return Failure(call.partition(".")[2], _logged(headline, f"- waiting for {awaited}"), Sign.CLOSED)


def action_timeout(action: str, locator: str, *log: str) -> Failure:
    """An element never became ready for an action."""
    headline = f"TimeoutError: locator.{action}: Timeout 15000ms exceeded."
    text = _logged(headline, f"- waiting for {locator}", *log)
    return Failure(action, text, Sign.SELECTOR, 15_000, locator)


def obstructed_click(locator: str, element: str, obstacle: str) -> Failure:
    """The element was there, but `obstacle` kept the click from it."""
    return action_timeout(
        "click",
        locator,
        f"  - locator resolved to {element}",
        "- attempting click action",
        "  28 × waiting for element to be visible, enabled and stable",
        f"     - {obstacle}",
        "   - retrying click action",
    )


def ambiguous_click(locator: str, first: str, second: str) -> Failure:
    """The locator matched two elements."""
    headline = (
        f"Error: locator.click: Error: strict mode violation: {locator} resolved to 2 elements:\n"
        f"    1) {first}\n    2) {second}\n"
    )
    return Failure("click", _logged(headline, f"- waiting for {locator}"), Sign.SELECTOR, 0, locator)


def missing_method(method: str) -> Failure:
    """The page object has no such method."""
    return Failure(method, f"TypeError: grid.{method} is not a function", Sign.CONTRACT | Sign.INVENTED)


def unknown_engine(action: str, selector: str) -> Failure:
    """The selector's `engine=` prefix does not exist."""
    engine = selector.partition("=")[0]
    headline = f'Error: locator.{action}: Unknown engine "{engine}" while parsing selector {selector}'
    return Failure(action, _logged(headline, f"- waiting for locator('{selector}')"), Sign.INVENTED)


def wrong_argument(action: str, given: str) -> Failure:
    """A real method got a value of the wrong type."""
    return Failure(action, f"Error: locator.{action}: value: expected string, got {given}", Sign.CONTRACT)


def unequal(expected: int, received: int) -> Failure:
    """A plain `toBe` failed."""
    text = (
        "Error: expect(received).toBe(expected) // Object.is equality\n\n"
        f"Expected: {expected}\nReceived: {received}"
    )
    return Failure("toBe", text, Sign.ASSERTION)


def _expectation(matcher: str, locator: str, facts: list[str], log: list[str], signs: Sign) -> Failure:
    argument = "" if matcher == "toBeVisible" else "expected"
    head = [f"Error: expect(locator).{matcher}({argument}) failed", "", f"Locator: {locator}", *facts, ""]
    calls = [f'- Expect "{matcher}" {locator} with timeout 5000ms', f"- waiting for {locator}", *log]
    return Failure(matcher, _logged("\n".join(head), *calls), signs, 5_000, locator)


def _polled(element: str, value: str) -> list[str]:
    return [f"  9 × locator resolved to {element}", f'     - unexpected value "{value}"']


def hidden(locator: str, element: str) -> Failure:
    """The element exists and is not shown."""
    facts = ["Expected: visible", "Received: hidden", "Timeout: 5000ms"]
    return _expectation("toBeVisible", locator, facts, _polled(element, "hidden"), Sign.VISIBILITY)


def wrong_text(locator: str, element: str, expected: str, received: str) -> Failure:
    """The element says something else."""
    facts = [f'Expected: "{expected}"', f'Received: "{received}"', "Timeout: 5000ms"]
    return _expectation("toHaveText", locator, facts, _polled(element, received), Sign.ASSERTION)


def unresolved(locator: str, expected: str, cause: str = "element(s) not found") -> tuple[Failure, Failure]:
    """A soft visibility check, and the text check after it, found no single element."""
    why = ["Timeout: 5000ms", f"Error: {cause}"]
    visible = ["Expected: visible", *why]
    reads = [f'Expected: "{expected}"', *why]
    return (
        _expectation("toBeVisible", locator, visible, [], Sign.VISIBILITY | Sign.SELECTOR),
        _expectation("toHaveText", locator, reads, [], Sign.ASSERTION | Sign.SELECTOR),
    )
