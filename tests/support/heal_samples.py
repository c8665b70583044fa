"""Small made-up heal logs, in each healer's format."""

import json


def event(second=1, **fields):
    """An accepted Automation Sandbox heal from Submit to Cancel, a minute into the tests' history."""
    return {
        "HealedAt": f"2026-03-02T09:01:{second:02}.1234567+00:00",
        "LocatorKey": "Cart.Submit",
        "Source": "heuristic",
        "Outcome": "accepted",
        "Score": 0.725,
        "ConfidenceThreshold": 0.5,
        "RunnerUpScore": 0.65,
        "PreviousSnapshot": {"ControlType": "Button", "Name": "Submit", "AutomationId": "btnSubmit"},
        "AcceptedSnapshot": {"ControlType": "Button", "Name": "Cancel", "AutomationId": "btnCancel"},
    } | fields


def lines(*events):
    return "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in events)


def document(*events):
    return json.dumps({"SchemaVersion": 8, "GeneratedAt": "2026-03-02T10:00:00Z", "Events": events}, indent=2)


def scenario(name="save", **fields):
    return {
        "ScenarioId": f"App@1#{name}#remove",
        "MutationKind": "RemovedElement",
        "Outcome": "CorrectDecline",
        "VotePattern": "Partial",
        "ProviderVotes": {"A": "c0", "B": None, "C": None, "D": None},
        "AgreedProviders": [],
        "ProviderErrors": {"C": "HTTP 429"},
        "ProviderMessages": {"A": "ok", "B": "ok", "C": "failed: HTTP 429", "D": "no result"},
        "Score": 0.7,
    } | fields


def votes(*scenarios):
    return json.dumps(scenarios)


def healenium(*, report="r-1", time="2026-03-02T09:01:00.123456", **fields):
    record = {
        "declaringClass": "shop.CartPage",
        "failedLocatorType": "By.id",
        "failedLocatorValue": "apply",
        "healedLocatorType": "By.cssSelector",
        "healedLocatorValue": "button#cancel",
        "score": "0.63",
        "successHealing": True,
        "healingResultId": 2,
    }
    return json.dumps({"id": report, "time": time, "data": [record | fields], "reportLinks": []})


DATASET = json.dumps(
    {
        "SchemaVersion": 2,
        "Scenarios": [
            {
                "ScenarioId": "App@1#save#remove",
                "ApplicationName": "App",
                "MutationKind": "RemovedElement",
                "OriginalAutomationId": "btnSave",
                "GroundTruth": None,
            }
        ],
    }
)
_ANSWERS = [
    {"ProviderName": "A", "Outcome": "answered", "MatchedCandidateId": "c0", "AgreedWithConsensus": True},
    {"ProviderName": "B", "Outcome": "answered", "MatchedCandidateId": "c0", "AgreedWithConsensus": True},
    {"ProviderName": "C", "Outcome": "discarded", "MatchedCandidateId": "c9"},
]
_AGREED = {"ConsensusReached": True, "Outcome": "consensus", "ProviderResults": _ANSWERS}
NIGHTLY = json.dumps(
    {
        "Timestamp": "2026-03-02T03:00:00+00:00",
        "ConfiguredProviders": ["A", "B", "C"],
        "Scenarios": [
            {"ScenarioName": "moved", "GroundTruthAutomationId": "ok", "IsCorrect": True, **_AGREED},
            {"ScenarioName": "twins", "GroundTruthAutomationId": None, "IsCorrect": None, **_AGREED},
        ],
    }
)

HEAL_SAMPLES = {
    "sandbox-report": json.dumps(event(AgreedProviders=["A"], ProviderErrors={"B": "HTTP 429"})),
    "sandbox-votes": votes(scenario()),
    "sandbox-dataset": DATASET,
    "sandbox-consensus": NIGHTLY,
    "healenium": healenium(),
}


def ingest_text(store, text, name="log.json", **options):
    path = store.path.with_name(name)
    path.write_text(text, encoding="utf-8")
    return store.ingest(path, **options)
