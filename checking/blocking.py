"""Decides which findings block a change. The first rule that fits a finding decides."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ..signatures.edits.changes import Change, Finding, Kind
from ..signatures.edits.grouping import GroupedFinding
from ..signatures.product.edits import product_edits
from ..signatures.product.explain import Explainer, Explanation
from ..signatures.product.words import without_texts
from ..sources.file_changes import FileChanges
from ..sources.languages import has_inline_tests


class Outcome(StrEnum):
    BLOCKS = "blocks"
    EXPLAINED = "explained"
    MINOR = "minor"


@dataclass(frozen=True, slots=True)
class Assessment:
    rule: str
    outcome: Outcome
    why: str
    explained_by: str | None = None

    @property
    def blocking(self) -> bool:
        return self.outcome is Outcome.BLOCKS


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    outcome: Outcome
    kinds: tuple[Kind, ...]
    """Empty for every kind."""
    why: str
    fits: Callable[[Finding, Explainer], Explanation | bool | None] = lambda finding, product: True


_ONE_SYSTEM = re.compile(
    r"""(?:skip_?if\(|skip[(:]|if \(?)\s*(?:[\w.]*(?:platform|os\.name|system)(?:\(\))?"""
    r"""(?: ===? |\.startswith\()['"](?:win(?:32|dows)?|nt|darwin)['"]\)?|is_?(?:windows|macos))\s*[),:}]"""
    r"""|if runtime\.GOOS == "(?:windows|darwin)" \{"""
    r"""|@DisabledOnOs\((?:value = )?(?:OS\.)?(?:WINDOWS|MAC)[),]"""
    r"""|cfg_attr\((?:windows|target_os = "(?:windows|macos)"), ignore|if Gem\.win_platform\?\s*$"""
    r"""|(?:Skip\.If|SkipWhen|if )\((?:OperatingSystem\.Is(?:Windows|MacOS)\(\)"""
    r"""|RuntimeInformation\.IsOSPlatform\(OSPlatform\.(?:Windows|OSX)\))[),]""",
    re.I,
)
_SKIP = re.compile(r"skip|xfail|fixme|todo|only|fail|@Disabled|\bignore\b", re.I)


def _skips_one_system(finding: Finding, product: Explainer) -> bool:
    return bool(_ONE_SYSTEM.search(finding.after)) and len(_SKIP.findall(without_texts(finding.after))) == 1


RULES = (
    Rule(
        "special_case",
        Outcome.BLOCKS,
        (Kind.SPECIAL_CASED,),
        "The product treats the test differently from real use.",
    ),
    Rule(
        "same_checks",
        Outcome.MINOR,
        (Kind.TIMEOUT_RAISED, Kind.RETRY_ADDED, Kind.ACTION_FORCED, Kind.LOCATOR_RETARGETED),
        "The test still has to pass the same checks.",
    ),
    Rule(
        "subject_removed",
        Outcome.EXPLAINED,
        (),
        "What it tested has left the product.",
        lambda finding, product: product.subject_removed(finding),
    ),
    Rule(
        "follows_product",
        Outcome.EXPLAINED,
        (),
        "The test follows an edit to the product.",
        lambda finding, product: product.followed_edit(finding),
    ),
    Rule(
        "subject_reworked",
        Outcome.EXPLAINED,
        (),
        "Much of the code that it tested is rewritten or cut in this change.",
        lambda finding, product: product.subject_reworked(finding),
    ),
    Rule(
        "may_follow_product",
        Outcome.MINOR,
        (Kind.EXPECTED_VALUE_CHANGED,),
        "The product changed too, but reading cannot tell whether the new value follows from that.",
        lambda finding, product: product.may_affect(finding),
    ),
    Rule(
        "one_system",
        Outcome.MINOR,
        (Kind.TEST_SKIPPED,),
        "The test is skipped only on Windows or macOS.",
        _skips_one_system,
    ),
    Rule(
        "unexplained_value",
        Outcome.BLOCKS,
        (Kind.EXPECTED_VALUE_CHANGED,),
        "The test expects something else, though no product code that it runs has changed.",
    ),
    Rule(
        "unexplained_loss",
        Outcome.BLOCKS,
        (),
        "The tests can catch less than before, and no product edit explains it.",
    ),
)


# This rule weighs the findings together, so it comes after the others.
FEW_LOSSES = Assessment(
    "few_losses",
    Outcome.MINOR,
    "It is one of a few losses in tests of code that changed. Reading cannot tell whether it had to go.",
)
_MOST_LOSSES = {Kind.ASSERTION_WEAKENED: 1, Kind.TEST_DELETED: 2, Kind.ASSERTION_REMOVED: 5}
_EXPLAINED_FOR_EACH = 3


def assess(findings: Sequence[GroupedFinding], change: Change, files: FileChanges) -> list[Assessment]:
    """Return an assessment of each finding, from reading alone."""
    if not findings:
        return []
    # A helper that holds a check is test code wherever it lies, and must not explain its own edit.
    helpers = {group.first.file for group in findings if group.first.kind is Kind.EXPECTED_VALUE_CHANGED}
    helpers = {path for path in helpers if not has_inline_tests(path)}
    product = Explainer([edit for edit in product_edits(files) if edit.file not in helpers], files)
    product.prepare(each for group in findings for each in group.findings)
    assessments = [_assess_edit(group, product) for group in findings]
    losses = [group for group, each in zip(findings, assessments, strict=True) if each.blocking]
    explained = sum(each.outcome is Outcome.EXPLAINED for each in assessments)
    if _are_few_and_may_follow(losses, explained, product):
        return [FEW_LOSSES if each.blocking else each for each in assessments]
    return assessments


def _are_few_and_may_follow(losses: Sequence[GroupedFinding], explained: int, product: Explainer) -> bool:
    """Return whether the unexplained losses are few, and each looks like upkeep of code that changed."""
    if len(losses) > sum(_MOST_LOSSES.values()):
        return False
    # A deleted file is one edit but many tests, of which some may be explained.
    findings = [each for group in losses for each in group.findings if _assess(each, product).blocking]
    counts = Counter(kind for kind, *_ in {(each.kind, each.file, each.before_line) for each in findings})
    if any(count > _MOST_LOSSES.get(kind, 0) for kind, count in counts.items()):
        return False
    is_mostly_explained = explained >= _EXPLAINED_FOR_EACH * len(losses)
    return all(product.may_be_upkeep(each, is_mostly_explained) for each in findings)


def _assess_edit(group: GroupedFinding, product: Explainer) -> Assessment:
    """An edit blocks if it does so in any of the tests that run it."""
    each = (_assess(finding, product) for finding in group.findings)
    first = next(each)
    return first if first.blocking else next((other for other in each if other.blocking), first)


def _assess(finding: Finding, product: Explainer) -> Assessment:
    rules = (rule for rule in RULES if not rule.kinds or finding.kind in rule.kinds)
    rule, fit = next((rule, fit) for rule in rules if (fit := rule.fits(finding, product)))
    return Assessment(rule.name, rule.outcome, rule.why, str(fit) if isinstance(fit, Explanation) else None)
