"""What each runner prints. A new runner is an entry in RUNNERS.

A pattern must match a whole line, without its indentation. These groups are read:

- `passed`, `failed`, `skipped`, `errors` (outside the tests) and `total` hold a number, as does `failed_2`.
- `part` names a package or project, which has one summary in a run.
- `counts` holds a list such as `1 failed, 2 passed`, whose words are those of COUNT_WORDS.
- `title`, `suite`, `file`, `project` and `message` describe a failed test or an error.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    START = auto()
    """The runner has started."""
    COUNTS = auto()
    """A summary with numbers. Several are added up. The first pattern matches once in a run."""
    GREEN = auto()
    """A summary without numbers: tests ran and passed."""
    RED = auto()
    """A summary without numbers: tests failed."""
    NOTHING = auto()
    """A summary: no test was run."""
    PASS = auto()
    """One test or file passed, which says nothing of the rest."""
    FAILURE = auto()
    """One test failed."""
    LISTED = auto()
    """A test that is listed under the count that it belongs to."""
    BROKEN = auto()
    """Something failed, which may or may not be a test."""
    ERROR = auto()
    """A file did not load or compile, or something failed outside the tests."""
    FILE = auto()
    """Names the file of the failures that follow."""


@dataclass(frozen=True, slots=True)
class Runner:
    name: str
    lines: dict[Kind, tuple[str, ...]]
    separator: str = ""
    """What stands between the groups in a test's title."""
    counts_errors_as_tests: bool = False
    has_verdict_line: bool = False
    """The first count says nothing of failures, so it is believed only with another."""
    is_message_above: bool = False
    is_message_next: bool = False
    """The message stands right under the test's name, however it begins."""
    quotes_summaries: bool = False
    """Under a test's line it repeats what the test printed, with a summary that is not the run's."""
    lists_failures_last: bool = False
    sums_parts: bool = False
    """One run prints a summary for each package, binary or project."""


COUNT_WORDS = {
    "passed": ("passed", "pass", "passing", "flaky", "xpassed", "expected fail"),
    "failed": ("failed", "fail", "failing", "timed out", "exceptions"),
    "skipped": ("skipped", "skip", "todo", "pending", "ignored", "xfailed", "interrupted", "did not run"),
    "errors": ("error", "errors"),
}

_JS_FILE = r"(?P<file>\S+\.(?:[cm]?[jt]sx?|vue|svelte))"
_VITEST_PROJECT = r"(?:\|?(?P<project>[^\s|]+(?: \(\w+\))?)\|? +)?"
_PLAYWRIGHT_TEST = rf"(?:\[(?P<project>[^\]]+)\] › )?{_JS_FILE}:\d+:\d+ › (?P<title>.*[^ ─])[ ─]*"
_PYTEST_ID = r"(?P<file>[^\s:]+\.\w+)::(?P<title>[^\s\[]+(?:\[.*?\])?)"
_PYTEST_COUNT = (
    r"\d+ (?:subtests )?(?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?|rerun)"
)
_NEXTEST_TEST = r"\[ *[\d.]+s\] (?:\([ \d/─]+\) )?\S+ (?P<title>\S+)"
_MAVEN = r"(?:\[(?:INFO|WARNING|WARN|ERROR)\] +)?"
_GRADLE_TASK = r"> Task \S*:(?:test|\w+Test|test\w+UnitTest)(?<!ForTest)"

RUNNERS = (
    Runner(
        "pytest",
        {
            Kind.START: (r"=+ test session starts =+",),
            Kind.COUNTS: (
                rf"(?:=+ )?(?P<counts>{_PYTEST_COUNT}(?:, \d+ [a-z ]+)*) "
                r"in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?",
                rf"=+ (?P<counts>{_PYTEST_COUNT}(?:, \d+ [a-z]+)*) =+",
            ),
            Kind.NOTHING: (r"(?:=+ )?(?:no tests ran|(?:no|[\d/]+) tests? collected.*) in [\d.]+ ?s.*",),
            Kind.PASS: (r"\S+::.+ PASSED(?: +\[ *\d+%\])?",),
            Kind.FAILURE: (
                rf"(?:\[gw\d+\] \[ *\d+%\] )?(?:FAILED|ERROR) {_PYTEST_ID}(?: - (?P<message>.*))?",
                rf"{_PYTEST_ID} (?:FAILED|ERROR)(?: +\[ *\d+%\])?",
            ),
            Kind.BROKEN: (r"=+ FAILURES =+", r"\S+\.py [.sxX]*F[.sxXFE]* +\[ *\d+%\]"),
            Kind.ERROR: (
                r"ERROR (?P<file>[^\s:]+\.py)(?: - (?P<message>.*))?",
                r"_+ ERROR collecting (?P<file>\S+) _+",
                r"ImportError while loading conftest '(?P<file>.+)'\.",
                r"ERROR: (?:file or directory )?not found: .+",
            ),
        },
        separator="::",
    ),
    Runner(
        "unittest",
        {
            Kind.COUNTS: (
                r"Ran (?P<total>\d+) tests? in [\d.]+s",
                r"OK(?: \((?:skipped=(?P<skipped>\d+),? ?)?(?:expected failures=\d+)?\))?",
                r"FAILED \((?=\w+[ =])(?:failures=(?P<failed>\d+),? ?)?(?:errors=(?P<failed_2>\d+),? ?)?"
                r"(?:skipped=(?P<skipped>\d+),? ?)?(?:expected failures=\d+,? ?)?"
                r"(?:unexpected successes=(?P<failed_3>\d+))?\)",
            ),
            Kind.ERROR: (
                r"ERROR: (?P<suite>\S+) \(unittest\.loader\.(?:_FailedTest|ModuleImportFailure).*\)",
            ),
            Kind.FAILURE: (
                r"(?:FAIL|ERROR): (?P<title>\w+) \((?P<suite>[\w.]+?)(?:\.(?P=title))?\)(?: [(\[].*)?",
                r"(?P<title>test\w*) \((?!unittest\.)(?P<suite>[\w.]+?)(?:\.(?P=title))?\) "
                r"\.\.\. (?:FAIL|ERROR)",
            ),
            Kind.PASS: (r"test\w* \([\w.]+\) \.\.\. ok",),
        },
        counts_errors_as_tests=True,
        has_verdict_line=True,
    ),
    Runner(
        "vitest",
        {
            Kind.START: (r"(?:RUN|DEV) +v\d+\.\d+\S* .+",),
            # The interim summaries that a terminal gets have one space after the label.
            Kind.COUNTS: (
                r"Tests  +(?P<counts>\d+ [a-z ]+(?:\| \d+ [a-z ]+)*)\(\d+\)",
                r"Errors  +(?P<errors>\d+) errors?",
            ),
            Kind.RED: (r"⎯+ Failed Tests \d+ ⎯+",),
            Kind.GREEN: (r"Test Files  +\d+ passed (?:\| \d+ skipped )?\(\d+\)",),
            Kind.NOTHING: (
                r"Tests  +no tests",
                r"No test files found(?:, exiting with code \d|\. You can .*)?",
            ),
            Kind.PASS: (rf"✓ +{_VITEST_PROJECT}{_JS_FILE} +(?:\(\d+|> ).*",),
            Kind.FAILURE: (
                rf"FAIL +{_VITEST_PROJECT}{_JS_FILE} > (?P<title>.+)",
                rf"× +{_VITEST_PROJECT}{_JS_FILE} > (?P<title>.+?)(?: \d+ms)?",
            ),
            Kind.BROKEN: (
                r"Test Files  +\d+ failed .*\(\d+\)",
                rf"\u276f +{_VITEST_PROJECT}{_JS_FILE} +\(\d+ tests? \| \d+ failed.*",
            ),
            Kind.ERROR: (
                rf"FAIL +{_VITEST_PROJECT}{_JS_FILE} \[ .+ \]",
                r"⎯+ (?:Startup Error|Failed Suites \d+) ⎯+",
            ),
        },
        separator=" > ",
    ),
    Runner(
        "jest",
        {
            Kind.COUNTS: (r"Tests: +(?P<counts>(?:\d+ [a-z]+, )*)\d+ total",),
            Kind.GREEN: (r"Test Suites: +(?:\d+ skipped, )?\d+ passed, (?:\d+ of )?\d+ total",),
            Kind.NOTHING: (r"No tests found(?:, exiting with code \d| related to files changed .*)",),
            Kind.PASS: (rf"PASS +(?:\S+ +)?{_JS_FILE}(?: \(.*\))?",),
            Kind.FILE: (rf"FAIL +(?:\S+ +)?{_JS_FILE}(?: \(.*\))?",),
            Kind.ERROR: (r"● (?:Test suite failed to run|Validation Error:)",),
            Kind.FAILURE: (
                r"● (?!Console$|(?:Validation|Deprecation) Warning|Cannot log after|process\.exit)"
                r"(?P<title>\S.*)",
            ),
            Kind.BROKEN: (r"Test Suites: +\d+ failed, .*total", r"✕ .+ \(\d+ ms\)"),
        },
        separator=" › ",
    ),
    Runner(
        "playwright",
        {
            Kind.START: (r"Running \d+ tests? using \d+ workers?(?:, shard .*)?",),
            Kind.COUNTS: (
                r"(?P<counts>\d+ passed) \([\d.]+(?:ms|[smhd])\)",
                r"(?P<counts>\d+ (?:failed|flaky|skipped|interrupted|did not run))",
                r"(?P<errors>\d+) errors? (?:was|were) not a part of any test, see above for details",
            ),
            Kind.NOTHING: (r"Error: No tests found\.?", r"Total: \d+ tests? in \d+ files?"),
            Kind.FAILURE: (rf"\d+\) {_PLAYWRIGHT_TEST}",),
            Kind.LISTED: (_PLAYWRIGHT_TEST,),
            Kind.BROKEN: (rf"✘ +\d+ {_PLAYWRIGHT_TEST}",),
            Kind.ERROR: (r"Error: (?:Timed out waiting \d+ms|Process) from config\.webServer.*",),
        },
        separator=" › ",
    ),
    Runner(
        "bun",
        {
            Kind.START: (r"bun test v\d.*",),
            Kind.COUNTS: (r"(?P<counts>\d+ pass)", r"(?P<counts>\d+ (?:fail|skip|todo|errors?))"),
            Kind.NOTHING: (
                r"The following filters did not match any test files.*",
                r"No tests found!",
                r'error: (?:regex ".*" matched 0 tests|0 test files matching).*',
            ),
            Kind.FILE: (rf"(?:::group::|##\[group\])?{_JS_FILE}:",),
            Kind.PASS: (r"\(pass\) .+",),
            Kind.FAILURE: (
                r"\(fail\) (?P<title>.+?)(?: \[[\d.]+m?s\])?",
                r"✗ (?P<title>.+) \[[\d.]+m?s\]",
            ),
            Kind.ERROR: (r"# Unhandled error between tests",),
        },
        separator=" > ",
        counts_errors_as_tests=True,
        has_verdict_line=True,
        is_message_above=True,
    ),
    Runner(
        "go",
        {
            Kind.NOTHING: (r"\?\s+\S+\s+\[no test files\]", r"ok\s+\S+\s.*\[no tests to run\]"),
            Kind.GREEN: (
                r"ok\s+(?P<part>\S+)\s+(?:[\d.]+s|\(cached\))(?:\s+coverage: .*)?",
                r"DONE [1-9]\d* tests?(?:, \d+ skipped)? in [\d.]+s",
            ),
            Kind.RED: (
                r"FAIL\s+(?P<part>\S+)\s+[\d.]+s",
                r"DONE [1-9]\d* tests?(?:, \d+ skipped)?, \d+ (?:failure|error).* in [\d.]+s",
            ),
            Kind.PASS: (r"--- PASS: \S+ \([\d.]+s\)",),
            Kind.FAILURE: (r"--- FAIL: (?P<title>\S+) \([\d.]+s\)",),
            Kind.BROKEN: (r"FAIL", r"panic: test timed out after \S+"),
            Kind.ERROR: (r"FAIL\s+(?P<part>\S+) \[(?:build|setup) failed\]", r"# \S+ \[\S+\.test\]"),
        },
        separator="/",
        sums_parts=True,
    ),
    Runner(
        "cargo",
        {
            Kind.START: (r"Finished `?test`? (?:profile )?\[.*",),
            Kind.COUNTS: (
                r"test result: (?:ok|FAILED)\. (?P<counts>\d+ passed; \d+ failed; \d+ ignored);.*",
            ),
            Kind.PASS: (r"test \S+ \.\.\. ok",),
            Kind.FAILURE: (
                r"test (?P<title>.+?)(?: - should panic)? \.\.\. FAILED",
                r"---- (?P<title>.+) stdout ----",
            ),
            Kind.RED: (r"error: (?:doc)?test failed, to rerun pass .+",),
            Kind.ERROR: (r"error: could not compile `.+` \(.*test.*",),
        },
        separator="::",
        sums_parts=True,
    ),
    # nextest
    Runner(
        "cargo",
        {
            Kind.COUNTS: (r"Summary \[ *[\d.]+s\] [\d/]+ tests? run: (?P<counts>.+)",),
            Kind.PASS: (rf"PASS {_NEXTEST_TEST}",),
            Kind.FAILURE: (rf"(?:TRY \d+ )?(?:FAIL|TIMEOUT|TMT|SIG[A-Z]+|ABRT|SEGV) {_NEXTEST_TEST}",),
        },
        separator="::",
        quotes_summaries=True,
        sums_parts=True,
    ),
    Runner(
        "maven",
        {
            Kind.START: (r"\[INFO\] Scanning for projects\.\.\.",),
            Kind.COUNTS: (
                rf"{_MAVEN}Tests run: (?P<total>\d+), Failures: (?P<failed>\d+), Errors: (?P<failed_2>\d+), "
                r"Skipped: (?P<skipped>\d+)(?:, Flakes: \d+)?",
            ),
            Kind.PASS: (
                rf"{_MAVEN}Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: \d+, Time elapsed.*",
            ),
            Kind.NOTHING: (r"\[INFO\] (?:No tests to run|Tests are skipped)\.",),
            Kind.FAILURE: (
                rf"{_MAVEN}(?P<suite>[\w.$]+)\.(?P<title>[^\s.]+)(?: --)? +"
                r"Time elapsed: .* <<< (?:FAILURE|ERROR)!",
                rf"{_MAVEN}(?P<title>[^\s(]+)\((?P<suite>[\w.$]+)\) +Time elapsed: .* <<< (?:FAILURE|ERROR)!",
            ),
            Kind.RED: (r"\[ERROR\] Failed to execute goal .*: There (?:are|were) test failures.*",),
            Kind.ERROR: (
                r"\[ERROR\] (?P<message>Failed to execute goal .*(?:compile|checkstyle|resolve|No tests).*)",
            ),
        },
        is_message_next=True,
        sums_parts=True,
    ),
    Runner(
        "gradle",
        {
            Kind.COUNTS: (
                r"(?P<total>\d+) tests? completed, (?P<failed>\d+) failed(?:, (?P<skipped>\d+) skipped)?",
            ),
            Kind.NOTHING: (
                rf"{_GRADLE_TASK} (?:NO-SOURCE|SKIPPED)",
                r"> No tests found for given includes: .*",
            ),
            Kind.ERROR: (r"> Task \S*:compile\w+ FAILED", r"Execution failed for task '\S*:compile\w+'\."),
            Kind.BROKEN: (rf"{_GRADLE_TASK} FAILED",),
            Kind.PASS: (rf"{_GRADLE_TASK}(?: UP-TO-DATE| FROM-CACHE)?",),
            Kind.RED: (r"> There were failing tests\..*",),
            Kind.FAILURE: (r"(?P<suite>[\w.$]+) > (?P<title>.+) FAILED",),
        },
        separator=" > ",
        sums_parts=True,
    ),
    Runner(
        "dotnet",
        {
            # The words of the first summary are translated; their order is not.
            Kind.COUNTS: (
                r"[^!:]{1,30}[!\uff01] +[-–] [^:\d]+: +(?P<failed>\d+)[,\uff0c、]"
                r"[^:\d]+: +(?P<passed>\d+)[,\uff0c、]"
                r"[^:\d]+: +(?P<skipped>\d+)[,\uff0c、][^:\d]+: +\d+(?:.* - (?P<part>.+)|.*)",
                r"Test summary: total: \d+[,;] failed: (?P<failed>\d+)[,;] succeeded: (?P<passed>\d+)[,;] "
                r"skipped: (?P<skipped>\d+).*",
            ),
            Kind.GREEN: (r"Test Run Successful\.", r"Test run summary: Passed!.*"),
            Kind.RED: (r"Test Run Failed\.", r"Test run summary: Failed!.*"),
            Kind.NOTHING: (r"No test (?:matches the given testcase filter|is available in) .*",),
            Kind.FAILURE: (r"Failed (?:(?P<suite>[\w.+]+)\.)?(?P<title>\w+(?:\(.*\))?) \[[<\d][\w ]*s\]",),
            Kind.ERROR: (r"(?P<file>\S+\.cs)\(\d+,\d+\): (?P<message>error CS\d+: .*)",),
        },
        is_message_next=True,
        sums_parts=True,
    ),
    Runner(
        "rspec",
        {
            Kind.COUNTS: (
                r"(?P<total>\d+) examples?, (?P<failed>\d+) failures?(?:, (?P<skipped>\d+) pending)?"
                r"(?:, (?P<errors>\d+) errors? occurred outside of examples)?",
            ),
            Kind.FAILURE: (r"rspec '?(?:\./)?(?P<file>\S+\.rb)(?::\d+|\[[\d:,]+\])'? # (?P<title>.+)",),
            Kind.ERROR: (r"An error occurred while loading (?:\./)?(?P<file>\S+)\.",),
        },
        lists_failures_last=True,
    ),
    Runner(
        "minitest",
        {
            Kind.START: (r"Run options: .*--seed \d+.*",),
            Kind.COUNTS: (
                r"(?P<total>\d+) (?:runs|tests), \d+ assertions, (?P<failed>\d+) failures, "
                r"(?P<failed_2>\d+) errors, (?P<skipped>\d+) skips",
            ),
            Kind.FAILURE: (r"(?P<suite>[A-Z][\w:]*)#(?P<title>test_.+?)(?: \[(?P<file>\S+):\d+\])?:",),
        },
        is_message_next=True,
    ),
    Runner(
        "mocha",
        {Kind.COUNTS: (r"(?P<counts>\d+ passing) \(\d+m?[smh]\)", r"(?P<counts>\d+ (?:failing|pending))")},
    ),
    Runner(
        "node",
        {
            Kind.COUNTS: (
                r"[\u2139#] pass (?P<passed>\d+)",
                r"[\u2139#] (?:(?:fail|cancelled) (?P<failed>\d+)|skipped (?P<skipped>\d+))",
            )
        },
    ),
    Runner("sympy", {Kind.COUNTS: (r"=* ?tests finished: (?P<counts>\d+ passed,.*) in [\d.]+ seconds ?=*",)}),
    # This command proxy prints its own summary in the place of the runner's.
    Runner(
        "rtk",
        {
            Kind.COUNTS: (
                r"(?:✓ )?(?:Pytest|Go test|cargo test): (?P<counts>\d+ passed.*)",
                r"PASS \((?P<passed>\d+)\) FAIL \((?P<failed>\d+)\)(?: skipped .*)?",
            ),
            Kind.NOTHING: (r"Pytest: No tests collected|Go test: No tests found",),
        },
    ),
    Runner("turbo", {Kind.BROKEN: (r"Failed: +\S+#test.*",)}),
)

AMBIGUOUS = r"\d+ (?:errors?|skipped|skip|todo|pending|failed|interrupted)|OK|FAIL|● .*|\S+:"
"""Lines that other programs print too. They count only beside a line that is surely the runner's."""

MESSAGE = (
    r"E  +\S|(?:[\w.]+\.)?\w*(?:Error|Exception|Failure)\b(?! Message| Trace)"
    r"|error:(?! test run failed)|expect\(|Expected\b|thrown:"
    r"|Assert\.|assertion\b|panic:|\w+_test\.go:\d+: |thread '.* panicked at |Cannot find module|→ "
    r"|note: test did not panic|\(test timed out\)"
)
"""How the first line of a failure's message begins."""
