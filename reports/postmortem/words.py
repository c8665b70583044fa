"""What a postmortem calls statuses and phases, and what its other words mean."""

from collections.abc import Iterator

from ...analysis.view_reader import Row
from ..phases import plain_reasons
from ..render.blocks import Badge, Block, Facts, Heading
from ..render.excerpts import shortened
from ..render.labels import distinct_labels
from .data import PostmortemData, filters_text
from .limits import NAME_LENGTH

STATUSES = {
    "green": Badge("green", "good"),
    "false_green": Badge("false green", "bad"),
    "failed": Badge("failed", "bad"),
    "partial": Badge("partial", "doubt"),
    "no_artifact": Badge("nothing ran", "aside"),
}
_MEANINGS = {
    "family": "A spec file, or the unit that a report names.",
    "attempt": "One run of a family. They are numbered from 1 in time order, whatever the filters.",
    "repair loop": "The attempts from a red one to the next green one. The views call it an episode.",
    "converged": "The family ended green. Repair convergence is the share of families that did.",
    "strict": "It ended green with no test weakened, or none that a person has not approved.",
    "first pass": "It was green at once, and needed no repair.",
    "unverified": "The sources that ran were not captured, so the edits cannot be judged.",
    "nothing ran": "No runnable test was produced. The views call it no artifact.",
    "partial": "Nothing failed, but nothing passed, or a test that ran before was left out.",
    "finding": "An edit that weakens a test, or that a person should look at.",
    "signature": "A kind of failure, told from the error's text.",
    "phase": "A stretch of attempts that the reports name, or that begins where the results clearly changed.",
}


def glossary(_data: PostmortemData) -> Iterator[Block]:
    yield Heading("Words used here", anchor="words")
    yield Facts(list(_MEANINGS.items()))


def phase_name(phase: Row) -> str:
    """Name a row of the phases view. One that was detected has only a number, so its start names it."""
    if not phase["detected"]:
        return distinct_labels([phase["phase"]], NAME_LENGTH)[phase["phase"]]
    if phase["started_at"]:
        return f"the phase from {phase['started_at']:%Y-%m-%d %H:%M}"
    return f"unnamed phase {phase['phase'].split()[-1]}"


def regressed_text(phase: Row) -> str:
    name = phase_name(phase)
    return f"{name.capitalize() if phase['detected'] else name} regressed"


def regression_text(data: PostmortemData, phase: Row) -> str:
    """Describe why a row of the phases view is a regression, and what changed as it began."""
    changed = f" What changed as it began: {shortened(phase['changed'], 300)}." if phase["changed"] else ""
    whose = "Over the whole store, its" if filters_text(data.filters) else "Its"
    reasons = "; its ".join(plain_reasons(phase["reasons"]))
    return f"{whose} {shortened(reasons, 600)}.{changed}"
