"""Agreement with the model-labelled public messages."""

import json

from truegreen.signatures.failure import classify

COVERED_TOOLS = {"playwright", "playwright-python", "agent", "llm-provider"}


def test_playwright_and_pipeline_messages_get_their_labels(shared):
    lines = (shared / "failure-messages" / "messages.jsonl").read_text(encoding="utf-8").splitlines()
    records = [record for record in map(json.loads, lines) if record["tool"] in COVERED_TOOLS]
    assert {record["tool"] for record in records} == COVERED_TOOLS
    given = {r["id"]: (set((labels := classify(r["text"])).signatures), labels.environment) for r in records}
    assert given == {r["id"]: (set(r["signatures"]), r["environment"]) for r in records}
