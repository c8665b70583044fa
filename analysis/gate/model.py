"""What the rules look at, and what they answer."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Decision(StrEnum):
    """What the gate tells a loop to do, in order of precedence."""

    ESCALATE = "escalate"
    RETRY = "retry"
    SKIP = "skip"
    ACCEPT = "accept"


class Rule(StrEnum):
    GROUNDING = "grounding"
    BUDGET = "retry_budget"
    STAGNATION = "stagnation"
    OSCILLATION = "oscillation"
    PRESERVATION = "preservation"
    UNVERIFIED = "unverified"
    ENVIRONMENT = "environment"
    CONTRACT = "no_artifact"
    INCOMPLETE = "incomplete"
    MIN_STRICT = "min_strict"
    REGRESSION = "regression"


def overall(decisions: Iterable[str]) -> Decision:
    """The first of escalate, retry, skip and accept that occurs."""
    return min(map(Decision, decisions), key=list(Decision).index)


class Failure(NamedTuple):
    fingerprint: str
    environment: bool
    gist: str
    stage: str | None
    title: str | None
    file: str | None
    line: int | None


class Invention(NamedTuple):
    kind: str
    name: str
    nearest: list[str]


class GateFinding(NamedTuple):
    """A finding that nobody has approved, placed among its family's attempts."""

    finding_id: str
    family: str
    branch: str | None
    agent: str | None
    attempt_id: str
    position: int
    undone_position: int | None
    standing: bool
    weakens: bool
    kind: str
    test: str
    file: str
    line: int | None
    before: str
    after: str
    reason: str
    hidden_failure: str | None
    decision: str | None
    review_reason: str | None
    tests: int = 1
    explained_by: str | None = None

    @property
    def blocks(self) -> bool:
        if self.explained_by and self.decision != "rejected":
            return False
        if self.kind == "test_missing":
            return self.hidden_failure is not None
        return self.weakens or self.kind in ("expected_value_changed", "subject_mocked", "input_changed")

    def stood_at(self, position: int) -> bool:
        return self.position <= position and (self.standing or position < (self.undone_position or 0))


@dataclass(slots=True)
class GateAttempt:
    """An attempt, with what the rules need to know about it."""

    attempt_id: str
    family: str
    branch: str | None
    agent: str | None
    position: int
    episode_id: str | None
    status: str
    retry: int
    note: str | None
    tests: int
    unverified_reason: str | None
    duration_ms: float | None
    cost_usd: float | None
    is_rerun: bool
    returns_to_position: int | None
    failures: list[Failure] = field(default_factory=list)
    inventions: list[Invention] = field(default_factory=list)
    findings: list[GateFinding] = field(default_factory=list)
    """Those that it brought in, whether or not they came to stand."""

    @property
    def is_environmental(self) -> bool:
        return bool(self.failures) and all(failure.environment for failure in self.failures)


class Reason(NamedTuple):
    text: str
    rule: Rule | None = None
    """None for a remark, which decides nothing."""
    file: str | None = None
    line: int | None = None
    finding_id: str | None = None


class Ruling(NamedTuple):
    decision: Decision
    rules: tuple[Rule, ...] = ()
    """Every rule that leads to the decision, the deciding one first."""
