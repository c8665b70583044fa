"""Gives each run of a workload its own folder with synthetic sources, of which a few change from run to run.

Usage: python benchmarks/sourced_workload.py REPORTS_FOLDER OUT_FOLDER
"""

import json
import os
import random
import sys
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from workloads import TESTS_IN_A_FILE

EDITED_SHARE = 0.05
WEAKENED_SHARE_OF_EDITS = 0.1

_START = datetime(2026, 1, 5, tzinfo=UTC)
_THINGS = ("order", "invoice", "customer", "product", "coupon", "review", "shipment", "refund", "address")
_VERBS = ("Save", "Submit", "Approve", "Archive", "Publish", "Apply", "Confirm", "Send")
_SHARED = {
    "playwright.config.ts": """\
import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: './tests',
  timeout: 10_000,
  reporter: [['json', { outputFile: 'results.json' }]],
  use: { baseURL: 'http://localhost:4173', actionTimeout: 2000 },
  projects: [{ name: 'chromium' }],
});
""",
    "tests/pages/shop.page.ts": """\
import { expect, type Page } from '@playwright/test';

export class ShopPage {
  constructor(private readonly page: Page) {}

  async open(path: string) {
    await this.page.goto(path);
    await expect(this.page.getByRole('navigation')).toBeVisible();
  }

  async search(words: string) {
    await this.page.getByRole('searchbox').fill(words);
    await this.page.keyboard.press('Enter');
  }

  async expectNotice(text: string) {
    await expect(this.page.getByRole('status')).toHaveText(text);
  }
}
""",
}
_HEAD = """\
import {{ test, expect }} from '@playwright/test';
import {{ ShopPage }} from './pages/shop.page';

test.beforeEach(async ({{ page }}) => {{
  await new ShopPage(page).open('/{screen}');
}});
"""


@dataclass
class _Test:
    """A synthetic test, with the lines that a repair may edit in fields of their own."""

    title: str
    setup: list[str]
    target: str
    checks: list[str]
    wait: str = ""

    def text(self) -> str:
        lines = [*self.setup, self.wait, f"await {self.target}.click();", *self.checks]
        body = "".join(f"  {line}\n" for line in lines if line)
        return f"\ntest({json.dumps(self.title)}, async ({{ page }}) => {{\n{body}}});\n"


def _new_test(title: str, rng: random.Random) -> _Test:
    thing, number = rng.choice(_THINGS), rng.randrange(100, 10_000)
    setup = [
        "const shop = new ShopPage(page);",
        f"await shop.search('{thing} {number}');",
        f"await page.getByLabel('{thing.title()} name').fill('Sample {rng.randrange(1000)}');",
    ]
    checks = [
        f"await expect(page.getByTestId('{thing}-total')).toHaveText('${rng.randrange(5, 900)}.00');",
        f"await expect(page.locator('.{thing}-row')).toHaveCount({rng.randrange(1, 30)});",
        f"await expect(page).toHaveURL(/{thing}s\\/{number}/);",
        f"await expect(page.getByRole('heading', {{ name: '{thing.title()} {number}' }})).toBeVisible();",
        f"await shop.expectNotice('{thing.title()} {number} saved');",
    ]
    return _Test(title, setup, _target(rng), rng.sample(checks, 3))


def _target(rng: random.Random) -> str:
    verb, thing = rng.choice(_VERBS), rng.choice(_THINGS)
    return rng.choice(
        (
            f"page.getByRole('button', {{ name: '{verb} {thing}' }})",
            f"page.getByTestId('{verb.lower()}-{thing}')",
            f"page.locator('#{thing}-form .{verb.lower()}')",
        )
    )


def _edit(test: _Test, rng: random.Random) -> None:
    kind = rng.random()
    if kind < WEAKENED_SHARE_OF_EDITS and len(test.checks) > 1:
        subject, matcher, _ = test.checks[0].partition(".toHaveText(")
        test.checks[:1] = [f"{subject}.toBeVisible();"] if matcher else []
    elif kind < 0.7:
        test.target = _target(rng)
    else:
        test.wait = f"await page.waitForTimeout({rng.randrange(1, 50) * 100});"


def write(reports_folder: Path, out_folder: Path, runs: int | None = None) -> int:
    """Write a folder with sources for each of the first `runs` reports. Return the count of distinct sources.

    The reports must all run the same tests.
    """
    reports = sorted(reports_folder.glob("*.json"))[:runs]
    rng = random.Random(1)
    specs = {
        suite["file"]: [_new_test(spec["title"], rng) for spec in suite["specs"]]
        for suite in json.loads(reports[0].read_bytes())["suites"]
    }
    distinct: set[str] = set()
    for number, report in enumerate(reports):
        sources = dict(_SHARED)
        for name, tests in specs.items():
            if number and rng.random() < EDITED_SHARE:
                _edit(rng.choice(tests), rng)
            head = _HEAD.format(screen=name.partition(".")[0])
            sources[f"tests/{name}"] = head + "".join(test.text() for test in tests)
        folder = out_folder / report.stem
        (folder / "tests" / "pages").mkdir(parents=True)
        os.link(report, folder / "results.json")
        for path, text in sources.items():
            (folder / path).write_text(text, encoding="utf-8")
        distinct.update(sources.values())
    return len(distinct)


def write_episode(out_folder: Path, attempts: range) -> None:
    """Write these attempts at one spec whose first test keeps failing, each with a new locator in it."""
    rng = random.Random(1)
    tests = [_new_test(f"case {number}", rng) for number in range(TESTS_IN_A_FILE)]
    for number in attempts:
        tests[0].target = f"page.getByTestId('save-{number}')"
        spec = _HEAD.format(screen="cart") + "".join(test.text() for test in tests)
        folder = out_folder / f"attempt-{number:05}"
        (folder / "tests" / "pages").mkdir(parents=True)
        for path, text in (_SHARED | {"tests/cart.spec.ts": spec}).items():
            (folder / path).write_text(text, encoding="utf-8")
        (folder / "results.json").write_text(json.dumps(_failed_run(tests, number)), encoding="utf-8")


def _failed_run(tests: list[_Test], number: int) -> dict[str, object]:
    when, file = (_START + timedelta(minutes=10 * number)).isoformat(), "cart.spec.ts"
    error = {
        "message": f"TimeoutError: locator.click: Timeout 2000ms exceeded.\nwaiting for {tests[0].target}"
    }
    passed = {"status": "passed", "duration": 900, "retry": 0, "startTime": when}
    failed = passed | {"status": "failed", "error": error, "errors": [error]}
    runs = [{"status": "unexpected", "results": [failed]}]
    runs += [{"status": "expected", "results": [passed]}] * (len(tests) - 1)
    specs = [
        {"title": test.title, "file": file, "tests": [run]} for test, run in zip(tests, runs, strict=True)
    ]
    return {
        "config": {"rootDir": "/ci/tests"},
        "suites": [{"title": file, "file": file, "specs": specs}],
        "errors": [],
        "stats": {"startTime": when, "duration": 9000, "expected": len(tests) - 1, "unexpected": 1},
    }


if __name__ == "__main__":
    print(write(Path(sys.argv[1]), Path(sys.argv[2])), "distinct sources")
