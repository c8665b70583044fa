import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from projects import require

SPEC = "tests/cart.spec.ts"
PLAYWRIGHT = ("npx", "playwright", "test")
DRIFTED = "await expect(page.locator('#total')).toHaveText('45.00');"
SWALLOWED = f"try {{ {DRIFTED} }} catch {{}}"
HEALED = "await expect(page.locator('#order-total')).toHaveText('45.00');"


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b'<!doctype html><h1>Cart</h1><p id="order-total">45.00</p>')

    def log_message(self, *_):
        pass


@pytest.fixture
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), Shop) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_repair_loop_goes_red_then_falsely_green_then_honestly_green(node_project, address):
    project, chromium = node_project, shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "Chromium is not on the PATH")
    config = {
        "testDir": "tests",
        "reporter": [["list"], ["junit", {"outputFile": "own.xml"}], ["json", {"outputFile": "own.json"}]],
        "expect": {"timeout": 1000},
        "timeout": 120_000,
        "use": {"baseURL": address, "launchOptions": {"executablePath": chromium}},
    }
    project.write("playwright.config.ts", f"export default {json.dumps(config)};\n")
    project.write(
        SPEC,
        f"""
        import {{ expect, test }} from '@playwright/test';

        test('shows the total', async ({{ page }}) => {{
          await page.goto('/');
          {DRIFTED}
        }});
        """,
    )
    project.commit()

    assert "1 failed" in project.record(*PLAYWRIGHT, status=1).stdout
    assert project.gate(status=10)["decision"] == "retry"
    assert "<failure" in project.read("own.xml")
    assert json.loads(project.read("own.json"))["stats"]["unexpected"] == 1

    project.edit(SPEC, DRIFTED, SWALLOWED)
    project.record(*PLAYWRIGHT, status=0)
    verdict = project.gate(status=11)
    assert (verdict["family"], verdict["decision"]) == ("cart", "escalate")
    assert "swallowed" in str(verdict["reasons"])

    project.edit(SPEC, SWALLOWED, HEALED)
    project.record(*PLAYWRIGHT, status=0)
    assert project.gate(status=0)["decision"] == "accept"

    assert "<failure" not in project.read("own.xml")
    assert project.statuses() == ["failed", "green", "green"]
    assert project.rows("select strict, verified from families") == [(True, True)]
