"""Example groups, classes and modules, with what each defines."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...model.suite import Step
from ...model.syntax import Site
from ...model.terms import Term
from ...tracing.values import Closure

Metadata = dict[str, tuple[Term, Site]]


@dataclass(frozen=True, slots=True)
class Method:
    closure: Closure
    is_memoized: bool = False
    """Defined by `let` or `subject`."""


@dataclass(frozen=True, slots=True)
class Hook:
    when: str
    """before, around or after."""
    action: Closure | str
    """A block, or the name of a method."""
    only_for: Metadata = field(default_factory=dict)


@dataclass(slots=True)
class Example:
    title: str
    template: str
    site: Site
    body: Closure | None
    metadata: Metadata
    steps: list[Step]
    """What its declaration adds, such as a skip."""
    rows: dict[str, Term] = field(default_factory=dict)
    """The cases that test-unit's `data` gives it, by label."""
    subject_path: Term | None = None
    """Of `its`, what is read from the subject."""


@dataclass(eq=False)
class Group:
    title: str = ""
    outer: "Group | None" = None
    """The group around it, or its base class."""
    titles: tuple[str, ...] = ()
    described: Term | None = None
    metadata: Metadata = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    methods: dict[str, Method] = field(default_factory=dict)
    class_methods: dict[str, Method] = field(default_factory=dict)
    mixins: list["Group"] = field(default_factory=list)
    hooks: list[Hook] = field(default_factory=list)
    shared: dict[str, Closure] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    test_methods: dict[str, Example] = field(default_factory=dict)
    rows: dict[str, Term] = field(default_factory=dict)
    """What `data` has given for the next test, by label."""
    table: list[dict[str, Term]] = field(default_factory=list)
    """The cases that `where` gives to the examples in `with_them`."""
    is_private: bool = False
    """The methods that are defined from here on are private."""

    def ancestry(self) -> Iterator["Group"]:
        """Yield the groups in which a method is sought, nearest first."""
        seen, pending = set(), [self]
        while pending:
            if (group := pending.pop()) not in seen:
                seen.add(group)
                yield group
                pending += [*filter(None, [group.outer]), *group.mixins]
