"""What one run of the tests showed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple


class TestKey(NamedTuple):
    file: str
    """Relative to the repository; empty if the report does not say."""
    title: str
    """As the runner reports it."""
    project: str = ""


@dataclass(frozen=True)
class TestRun:
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    """The failure, with the scratch folder's path taken out."""
    is_flaky: bool = False


@dataclass(frozen=True)
class Run:
    exit_code: int
    tests: Mapping[TestKey, TestRun]
    """Empty where there is only an exit code."""
    load_errors: Mapping[str, str]
    """By test file that did not import or compile. The other files still ran."""
    output: str
    """The end of the console text."""
    fault: str | None
    """Why this run proves nothing, as a clause in lower case without a full stop."""
    is_built: bool = False
    """Whether Go, Cargo, Maven or Gradle started, which report each test that runs."""
