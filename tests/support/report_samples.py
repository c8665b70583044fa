"""One small synthetic report of each format, with one failed test."""

import json

FILE, START, START_MS = "tests/cart.spec.ts", "2026-03-02T09:14:00Z", 1772442840000
MESSAGE = f"Error: expect(received).toBe(expected)\n    at /ci/{FILE}:3:9"
SOURCES = {FILE: "test('adds', () => { expect(total()).toBe(2); });"}
PLACE = {"file": f"/ci/{FILE}", "line": 3, "column": 9}
MAPPINGS = [
    {
        "files": ["*.csv", "*.ndjson"],
        "group_by": "try",
        "attempt": {"family": "suite", "started_at": "at", "retry": "try", "cost_usd": "cost"},
        "test": {"title": "name", "status": "result", "duration_ms": "ms", "errors": "error", "file": "file"},
    }
]

_ROW = {"suite": "Cart", "try": 0, "at": START, "cost": 0.5, "file": FILE, "ms": 12}
_RESULT = {"status": "failed", "duration": 12, "startTime": START, "retry": 0, "attachments": []}
_ERROR = {"message": MESSAGE, "stack": MESSAGE, "location": PLACE}
_STEP = {"testId": "t", "resultId": "r"}
_PYTEST_STAGE = {"outcome": "failed", "duration": 0.1, "crash": {"message": "assert 1 == 2"}, "longrepr": "E"}

_DOCUMENTS = {
    "native": {
        "schema": 1,
        "family": "Cart",
        "started_at": START,
        "retry": 1,
        "duration_ms": 20,
        "run": "7",
        "tests": [
            {"file": FILE, "title": "adds", "status": "failed", "duration_ms": 12, "errors": [MESSAGE]}
        ],
        "errors": [{"message": "no server", "stage": "executor", "file": FILE, "line": 3}],
        "sources": SOURCES,
        "usage": {"input_tokens": 10, "cost_usd": 0.5},
    },
    "recorded": {
        "truegreen_attempt": 1,
        "id": "a",
        "reports": [
            {
                "format": "jest-json",
                "started_at": START,
                "duration_ms": 20,
                "retry": 0,
                "shard": "1/2",
                "command": ["jest"],
                "tags": {"agent": "healer"},
                "sources": SOURCES,
                "errors": [{"message": "no server", "line": 3}],
                "unlisted": [{"passed": 1, "failed": 0, "skipped": 0}],
                "tests": [
                    {
                        "title": "adds",
                        "outcome": "failed",
                        "file": FILE,
                        "executions": [
                            {
                                "status": "failed",
                                "duration_ms": 12,
                                "message": MESSAGE,
                                "error_line": 3,
                                "failed_assertions": [
                                    {"name": "a", "message": "b", "line": 3, "caught": True}
                                ],
                            }
                        ],
                    }
                ],
            }
        ],
    },
    "playwright-json": {
        "config": {"rootDir": "/ci", "projects": [{"name": "chromium"}], "shard": {"current": 1, "total": 2}},
        "suites": [
            {
                "title": FILE,
                "file": FILE,
                "specs": [
                    {
                        "title": "adds",
                        "file": FILE,
                        "line": 1,
                        "tests": [
                            {
                                "projectName": "chromium",
                                "expectedStatus": "passed",
                                "status": "unexpected",
                                "results": [_RESULT | {"errors": [_ERROR]}],
                            }
                        ],
                    }
                ],
            }
        ],
        "errors": [_ERROR],
        "stats": {"startTime": START, "duration": 20, "expected": 0, "unexpected": 1},
    },
    "jest-json": {
        "numTotalTests": 1,
        "numTotalTestSuites": 1,
        "numFailedTests": 1,
        "success": False,
        "startTime": START_MS,
        "testResults": [
            {
                "name": f"/ci/{FILE}",
                "status": "failed",
                "startTime": START_MS,
                "endTime": START_MS + 20,
                "assertionResults": [
                    {
                        "ancestorTitles": ["Cart"],
                        "title": "adds",
                        "status": "failed",
                        "duration": 12,
                        "failureMessages": [MESSAGE],
                        "invocations": 2,
                        "retryReasons": [MESSAGE],
                    }
                ],
            }
        ],
    },
    "ctrf": {
        "reportFormat": "CTRF",
        "results": {
            "tool": {"name": "playwright"},
            "summary": {"passed": 0, "failed": 1, "start": START_MS, "stop": START_MS + 20},
            "tests": [
                {"name": "adds", "status": "failed", "duration": 12, "message": MESSAGE, "filePath": FILE}
                | {"suite": f"chromium > {FILE}", "retries": 1}
            ],
            "environment": {"branchName": "main"},
        },
    },
    "mochawesome": {
        "stats": {"testsRegistered": 1, "passes": 0, "failures": 1, "start": START, "duration": 20},
        "results": [
            {
                "title": "Cart",
                "file": FILE,
                "fullFile": f"/ci/{FILE}",
                "suites": [],
                "tests": [{"title": "adds", "state": "failed", "duration": 12, "err": _ERROR}],
            }
        ],
    },
    "pytest-json": {
        "created": START_MS / 1000,
        "duration": 0.2,
        "exitcode": 1,
        "root": "/ci",
        "summary": {"failed": 1, "total": 1, "collected": 1},
        "collectors": [{"nodeid": "test_b.py", "outcome": "failed", "longrepr": "E ImportError"}],
        "tests": [{"nodeid": "test_a.py::test_adds", "outcome": "failed", "call": _PYTEST_STAGE}],
    },
    "allure": {
        "uuid": "a",
        "historyId": "h",
        "name": "adds",
        "fullName": f"{FILE}:1:1",
        "status": "failed",
        "start": START_MS,
        "stop": START_MS + 12,
        "statusDetails": {"message": MESSAGE, "trace": MESSAGE},
        "labels": [{"name": "framework", "value": "playwright"}],
        "parameters": [{"name": "Project", "value": "chromium"}],
    },
}
_BLOB_SUITE = {"title": FILE, "location": {"file": FILE}, "entries": [{"testId": "t", "title": "adds"}]}
_BLOB = [
    ("onBlobReportMetadata", {"version": 2, "shard": {"current": 1, "total": 2}}),
    ("onConfigure", {"config": {"rootDir": "/ci", "metadata": {}}}),
    ("onProject", {"project": {"name": "chromium", "suites": [_BLOB_SUITE]}}),
    ("onTestBegin", {"testId": "t", "result": {"id": "r", "startTime": START_MS}}),
    (
        "onStepBegin",
        _STEP | {"step": {"id": "s", "title": "Expect", "category": "expect", "location": PLACE}},
    ),
    ("onStepEnd", _STEP | {"step": {"id": "s", "error": _ERROR}}),
    (
        "onTestEnd",
        {
            "test": {"testId": "t", "expectedStatus": "passed"},
            "result": _RESULT | {"id": "r", "errors": [_ERROR]},
        },
    ),
    ("onEnd", {"result": {"status": "failed", "startTime": START_MS, "duration": 20}}),
]
_JUNIT = f"""<testsuites time="0.2"><testsuite name="{FILE}" timestamp="{START}" tests="1" failures="1">
<testcase name="adds" classname="{FILE}" file="{FILE}" line="3" time="0.1">
<failure message="no" type="Error">{MESSAGE}</failure><system-out>log</system-out></testcase></testsuite>
<testsuite name="b" tests="2" failures="0" skipped="1"/></testsuites>"""
_TRX = f"""<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
<Times start="{START}" finish="{START}"/><Results>
<UnitTestResult testId="a" testName="Shop.Cart.Adds" outcome="Failed" duration="00:00:01" startTime="{START}">
<Output><ErrorInfo><Message>Assert.Equal failed</Message></ErrorInfo></Output></UnitTestResult></Results>
<TestDefinitions><UnitTest id="a"><TestMethod className="Shop.Cart"/></UnitTest></TestDefinitions>
<ResultSummary outcome="Failed"><Counters total="1" failed="1"/></ResultSummary></TestRun>"""

_GO_EVENTS = [
    {"Action": "start"},
    {"Action": "run", "Test": "TestAdds"},
    {"Action": "output", "Test": "TestAdds", "Output": f"    cart_test.go:7: {MESSAGE}\n"},
    {"Action": "fail", "Test": "TestAdds", "Elapsed": 0.012},
    {"Action": "fail", "Elapsed": 0.02},
]

SAMPLES = [
    *((name, ".json", json.dumps(document)) for name, document in _DOCUMENTS.items()),
    ("playwright-blob", ".jsonl", "\n".join(json.dumps({"method": m, "params": p}) for m, p in _BLOB)),
    ("go-json", ".jsonl", "\n".join(json.dumps({"Time": START, **e, "Package": "shop"}) for e in _GO_EVENTS)),
    ("junit-xml", ".xml", _JUNIT),
    ("trx", ".xml", _TRX),
    ("mapped", ".ndjson", json.dumps(_ROW | {"name": "adds", "result": "fail", "error": MESSAGE})),
    (
        "mapped",
        ".csv",
        f'suite,try,at,cost,file,ms,name,error,result\nCart,0,{START},0.5,a.ts,12,adds,"E",fail',
    ),
]
"""Each sample's format, file ending and text."""
