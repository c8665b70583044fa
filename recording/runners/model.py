"""What the modules of the runners have in common."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

HOOKS = Path(__file__).parent / "hooks"
"""Code that is loaded into the runners."""


@dataclass(slots=True)
class Launch:
    """The command as it is really started."""

    command: list[str]
    environment: dict[str, str]
    scratch: Path
    """A folder that lasts as long as the run."""
    added: list[str] = field(default_factory=list)
    """Further arguments for the runner."""
    own_report: Path | None = None
    """The user's own report, where the runner can write only one."""
    printed_report: Path | None = None
    """A report that the user asked to have on standard output."""

    @property
    def reports(self) -> Path:
        """Where the hooks write."""
        return self.scratch / "reports"


@dataclass(frozen=True, slots=True)
class Arguments:
    options: frozenset[str]
    operands: list[str]


def split_arguments(
    words: Sequence[str], takes_value: Collection[str], takes_many: Collection[str] = ()
) -> Arguments:
    """A runner's options, by name, and the words that belong to none of them."""
    options, operands = set(), []
    awaiting = None
    for word in words:
        if word.startswith("-"):
            name = word.partition("=")[0] if word.startswith("--") else word[:2]
            options.add(name)
            awaiting = name if word == name and (name in takes_value or name in takes_many) else None
        elif awaiting is None:
            operands.append(word)
        elif awaiting not in takes_many:
            awaiting = None
    return Arguments(frozenset(options), operands)
