"""What a file is read into: tests, each a flat list of steps."""

from dataclasses import dataclass, field, fields
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter

from ....core.names import TITLE_SEPARATOR
from .claims import Claim
from .syntax import Site
from .terms import Term
from .traits import Traits

NOT_AWAITED = "it is not awaited"
UNKNOWN_AMOUNT = -1.0
"""A timeout that is given, but whose value the source does not tell.

Amounts below this rank such timeouts by their names: the lower, the longer.
"""


class Role(Enum):
    ACTION = auto()
    WAIT = auto()
    CHECK = auto()
    MOCK = auto()
    SKIP = auto()
    TIME_LIMIT = auto()
    RETRIES = auto()

    __hash__ = object.__hash__  # an enum's own hash is interpreted code, and every step is hashed


@dataclass(slots=True)
class Step:
    """One thing that a test does or sets, with the conditions under which it runs."""

    role: Role
    term: Term
    """What is done, without the options that the fields below hold; of a skip, its condition."""
    site: Site
    claim: Claim | None = None
    guards: frozenset[Term] = frozenset()
    """The conditions under which the step runs."""
    swallowed: str = ""
    """Why a failure here would not reach the runner, if so."""
    swallowed_at: tuple[Site, ...] = ()
    amount: float | None = None
    """A timeout, or a number of retries."""
    forced: bool = False
    repeated: bool = False
    incidental: bool = False
    """The step fails when its claim is false, so it can stand in for a check, but is not written as one."""
    needs_await: bool = False
    ignores_error: bool = False
    """Of an action: it may return an error, and no check reads that."""
    message: str = ""
    """Of a check: what it reports when it fails, where the front end tells."""
    tests_its_call: bool = False
    """Of a check that a call returns no error: that call is under test, and is no setup."""
    at_build_time: bool = False
    """Of a skip: the test is not even compiled, so no runner reports it."""
    hides_inherited: bool = False
    """Of a skip: its test overrides one of a base class that is not at hand."""
    fails_on_null: bool = False
    """Of a check: it fails too if a value whose member it reads is null."""
    helpers: tuple[str, ...] = ()
    """Of a check: the names of the helpers through which the test reaches it."""
    actions_before: int = 0
    """How many actions precede the step: one claim before and after an action is two checks."""
    called_at: Site | None = None
    """Of a step within a helper: the outermost call that leads to it."""

    def copy(self) -> "Step":
        return Step(*_STEP_FIELDS(self))

    def swallow(self, reason: str, *sites: Site) -> None:
        """Note that a failure of this step would not reach the runner. The first reason is kept."""
        if not self.swallowed:
            self.swallowed, self.swallowed_at = reason, sites

    @property
    def identity(self) -> tuple[object, ...]:
        """What the step does or claims, by which it is recognised in another version."""
        return (self.role, self.claim or self.term)

    @property
    def state(self) -> tuple[object, ...]:
        done = self.claim or self.term
        return (self.role, done, self.guards, self.swallowed, self.amount, self.forced, self.repeated)


_STEP_FIELDS = attrgetter(*(each.name for each in fields(Step)))


@dataclass(eq=False, slots=True)
class StateCache:
    """Holds the state of a test for all its versions that differ only in their line numbers."""

    state: tuple[object, ...] | None = None


@dataclass(eq=False)
class Test:
    groups: tuple[str, ...]
    name: str
    site: Site
    steps: list[Step]
    """With those of its hooks, fixtures and helpers."""
    template: str
    """The name before a parameter case was filled in; `*` stands for what the source does not tell."""
    traits: Traits
    cache: StateCache = field(default_factory=StateCache)
    is_exhaustive: bool = False
    """It runs for every value of its parameter's type, and the source does not list those."""

    @property
    def is_row(self) -> bool:
        return self.template != self.name

    @property
    def declaration(self) -> tuple[object, ...]:
        """What the rows of one test have in common."""
        return self.site.file, self.groups, self.template

    @cached_property
    def title(self) -> str:
        return TITLE_SEPARATOR.join((*self.groups, self.name))

    @cached_property
    def state(self) -> tuple[object, ...]:
        if self.cache.state is None:
            self.cache.state = tuple(step.state for step in self.steps)
        return self.cache.state

    def having(self, role: Role) -> list[Step]:
        return [step for step in self.steps if step.role is role]
