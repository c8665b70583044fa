"""What the source of a check tells beyond its claim, in which names are resolved and synonyms are one."""

import re

from ..model.suite import Step
from ..model.terms import Term, overlap, split_words
from ..model.vocabulary import lookup, spellings

_SELF_COMPARISON = re.compile(r"(?<![\w.])([\w.]+)(?: ==+ |, |\)\.\w+\()\1(?![\w.(\[])")
_TOKEN = re.compile(r'"[^"]*"|\w+|[^\s,]')
_MIN_MESSAGE_WORDS = 4
_SHARED_PART = 0.8
_CALLBACK_ARGUMENT = re.compile(r"argument\d")


def is_rewritten(old: Step, new: Step) -> bool:
    return "".join(old.site.text.split()) != "".join(new.site.text.split())


def shares_message(old: Step, new: Step) -> bool:
    """Whether the message of a new check has nearly all the words of the old one's, which are several."""
    was, now = (split_words(re.sub(r"%\S+", "", step.message)) for step in (old, new))
    return len(was & now) >= max(_MIN_MESSAGE_WORDS, _SHARED_PART * len(was))


def compares_with_itself(step: Step) -> bool:
    """Whether the check is `x == x`.

    `x == before` is not, where an action may have changed `x` since it was noted.
    """
    claim = step.claim
    if claim is None or claim.subject != claim.expected or claim.relation != "equals" or claim.negated:
        return False
    repeats = _SELF_COMPARISON.search(step.site.text) is not None
    return claim.subject.op != "call" and (step.actions_before == 0 or repeats)


def may_be_another_value(old: Step, new: Step) -> bool:
    """Whether two checks may differ although their targets read alike, as two new mocks' or callbacks' do."""
    if not (old.claim and new.claim):
        return False
    target = old.claim.target
    if _CALLBACK_ARGUMENT.fullmatch(target.path) and target.op == "name":
        return True
    is_mock = target.op == "call" and target.label in spellings("mock_makers")
    return is_mock and _checked_name(old) != _checked_name(new)


def _checked_name(step: Step) -> str:
    written = re.search(lookup("patterns")["checked_mock"], step.site.text)
    return written[written.lastindex or 0] if written else ""


def differs_only_in_value(old: Step, new: Step) -> bool:
    """Whether two checks are written alike but for what they expect."""
    outlines = set()
    for step in (old, new):
        expected = step.claim.expected if step.claim else None
        if (
            expected is None
            or expected.op != "lit"
            or expected.text == ""
            or str(expected.value) not in step.site.text
        ):
            return False
        outlines.add("".join(step.site.text.rsplit(str(expected.value), 1)))
    return len(outlines) == 1


def follows_rename(old: Step, new: Step) -> bool:
    """Whether two checks are written alike but for one name, which keeps most of its words."""
    had, has = (_TOKEN.findall(step.site.text) for step in (old, new))
    renames = {pair for pair in zip(had, has, strict=False) if pair[0] != pair[1]}
    if len(had) != len(has) or len(renames) != 1 or not all(map(str.isidentifier, min(renames))):
        return False
    return overlap(*map(split_words, min(renames))) >= 0.5


def differs_only_in_setup(old: Step, new: Step) -> bool:
    """Whether two checks are written alike, and only the arguments of their objects' constructors differ."""
    if is_rewritten(old, new) or not (old.claim and new.claim):
        return False
    same_reading = _readings(old.claim.subject) == _readings(new.claim.subject)
    return same_reading and old.claim.requirement == new.claim.requirement


def _readings(subject: Term) -> list[object]:
    return [
        link.label if link.label[:1].isupper() else (link.value, link.label, link.args[1:])
        for link in subject.chain()
    ]


def drops_boolean_comparison(old: Step, new: Step) -> bool:
    """Whether `assert x == True` became `assert x`, as linters ask."""
    if not (old.claim and new.claim and new.claim.relation == "truthy"):
        return False
    value = "False" if new.claim.negated else "True"
    return old.claim.subject == new.claim.subject and f"== {value}" in old.site.text
