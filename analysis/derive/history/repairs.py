"""What each repair tried, how large it was, and whether it only went back to an earlier version."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ....signatures.edits.changes import Change, Distance, Kind, Verdict
from .comparison import Comparer, Comparison, unjudged_edits
from .model import Attempt, Status
from .product_change import product_change
from .stored_comparisons import StoredComparisons

_BY_KIND = {
    Kind.ERROR_SWALLOWED: "swallow",
    Kind.TEST_SKIPPED: "skip",
    Kind.TEST_DELETED: "delete",
    Kind.SUBJECT_MOCKED: "mock",
    Kind.ACTION_FORCED: "force",
    Kind.RETRY_ADDED: "retry",
}


@dataclass(slots=True)
class Edit:
    span: str
    previous: Attempt
    attempt: Attempt
    verdict: Verdict
    strategy: str | None
    distance: Distance | None
    returns_to: Attempt | None = None


def measure_repairs(versions: Sequence[Attempt], comparer: Comparer) -> Iterator[Edit]:
    """An edit from each executable version to the next, and one from the first to the last."""
    returns = _returns(versions, comparer.stored)
    for previous, attempt in pairwise(versions):
        yield _edit("repair", previous, attempt, comparer.compare(previous, attempt), returns.get(attempt))
    if len(versions) > 1:
        first, last = versions[0], versions[-1]
        yield _edit("episode", first, last, comparer.compare(first, last), None)


def _edit(span: str, old: Attempt, new: Attempt, comparison: Comparison, returns_to: Attempt | None) -> Edit:
    change = comparison.change
    if change is None or change.doubts:
        is_weakened = comparison.findings and Change(comparison.findings).verdict is Verdict.WEAKENED
        return Edit(span, old, new, Verdict.WEAKENED if is_weakened else Verdict.CANNOT_TELL, None, None)
    verdict = Change(comparison.findings).verdict if comparison.findings else Verdict.CLEAN
    if verdict is not Verdict.WEAKENED and unjudged_edits(old, new):
        return Edit(span, old, new, Verdict.CANNOT_TELL, None, None)
    product = product_change(old.source_set, new.source_set)
    named = [*_strategies(change), *(["product"] if product and product.is_edit else [])]
    if comparison.is_unchanged and not named and not comparison.findings:
        strategy = "filter" if new.status is Status.PARTIAL else "rerun"
    else:
        strategy = "+".join(named) or "other"
    return Edit(span, old, new, verdict, strategy, change.distance, returns_to)


def _strategies(change: Change) -> list[str]:
    distance = change.distance
    kinds = {finding.kind for finding in change.findings}
    named = [name for kind, name in _BY_KIND.items() if kind in kinds]
    # A deleted test takes its waits and checks with it, which is no work on either.
    is_deletion = Kind.TEST_DELETED in kinds and not (distance.steps_added or distance.steps_modified)
    counted = {
        "selector": distance.locator_changes,
        "timeout": distance.wait_changes and not is_deletion,
        "assertion": distance.assertion_changes and not is_deletion,
        "control_flow": distance.control_flow_changes and not named,
    }
    strategies = [name for name, count in counted.items() if count] + named
    return strategies or (["steps"] if distance.total else [])


def _codes(versions: Sequence[Attempt], stored: StoredComparisons) -> Iterator[tuple[Attempt, int]]:
    """Yield each version with a number that is equal for the same code.

    Only texts whose tests do the same are parsed for it.
    """
    read = [(each, each.sources) for each in versions if each.sources]
    behaviours = [stored.behaviour(sources, each.specs) for each, sources in read]
    texts: dict[int | None, set[int]] = {}
    for (each, sources), behaviour in zip(read, behaviours, strict=True):
        texts.setdefault(behaviour, set()).add(sources.version(each.specs))
    for (each, sources), behaviour in zip(read, behaviours, strict=True):
        is_shared = len(texts[behaviour]) > 1
        yield each, stored.code_version(sources, each.specs) if is_shared else sources.version(each.specs)


def _returns(versions: Sequence[Attempt], stored: StoredComparisons) -> dict[Attempt, Attempt]:
    """Map each attempt that changes the code back to the earlier attempt that ran that code."""
    texts = [(version, version.sources.version(version.specs)) for version in versions if version.sources]
    changed = [version for (_, old), (version, new) in pairwise(texts) if old != new]
    if len(changed) < 2:
        return {}
    first_with: dict[int, Attempt] = {}
    returns = {}
    current = None
    for version, code in _codes([texts[0][0], *changed], stored):
        if code != current and code in first_with:
            returns[version] = first_with[code]
        first_with.setdefault(code, version)
        current = code
    return returns
