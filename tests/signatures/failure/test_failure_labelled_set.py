"""Agreement with the model-labelled public messages."""

import json

from truegreen.signatures.failure import Signature, classify

CORE = set(list(Signature)[:8])


def test_every_message_gets_its_labels(shared):
    lines = (shared / "failure-messages" / "messages.jsonl").read_text(encoding="utf-8").splitlines()
    records = list(map(json.loads, lines))
    labels = {r["id"]: classify(r["text"]) for r in records}
    given = {name: (CORE & set(found.signatures), found.environment) for name, found in labels.items()}
    assert given == {r["id"]: (set(r["signatures"]), r["environment"]) for r in records}
