"""What a `playwright test` command line selects."""

import re
from dataclasses import dataclass

_PICKS_TESTS = frozenset(
    {"-g", "--grep", "-G", "-gv", "--grep-invert", "--last-failed", "--test-list", "--test-list-invert"}
)
_PICKS_FILES = frozenset({"--only-changed", "--shard", "--project", "--last-failed", "--test-list"})
_TAKES_VALUE = frozenset(
    {
        *(_PICKS_TESTS | _PICKS_FILES) - {"--last-failed"},
        *("-c", "--config", "-j", "--workers", "-u", "--update-snapshots", "--update-source-method"),
        *("--add-reporter", "--reporter", "--browser", "--global-timeout", "--timeout", "--max-failures"),
        *("--last-failed-file", "--output", "--repeat-each", "--retries", "--run-agents", "--shuffle"),
        *("--debug", "--trace", "--tsconfig", "--ui-host", "--ui-port"),
    }
)
_LINE = re.compile(r":\d+(?::\d+)?$")


@dataclass(frozen=True, slots=True)
class Selection:
    tests: bool
    files: bool
    filters: list[str]
    """The arguments that pick files: paths or patterns, perhaps with a line."""


def selection(argv: list[str]) -> Selection:
    """Whether the command picked tests within files, and whether it picked files."""
    words = argv[argv.index("test") + 1 :] if "test" in argv else []
    options, filters = set(), []
    awaiting = None
    for word in words:
        if word.startswith("--"):
            option, equals, _ = word.partition("=")
            options.add(option)
            awaiting = option if option in _TAKES_VALUE and not equals else None
        elif word.startswith("-"):
            options.add(word[:2])
            awaiting = word if word in _TAKES_VALUE else None
        elif awaiting is None:
            filters.append(word)
        elif awaiting != "--project":  # which takes any number of names
            awaiting = None
    return Selection(
        tests=bool(options & _PICKS_TESTS) or any(_LINE.search(word) for word in filters),
        files=bool(options & _PICKS_FILES or filters),
        filters=filters,
    )
