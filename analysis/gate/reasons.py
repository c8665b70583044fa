"""A ruling in words that an agent can act on: the rule, the evidence, and what to do."""

from collections.abc import Iterable, Iterator, Sequence

from ...core.settings import GateSettings
from ...core.wording import clipped, counted
from .model import Concern, Decision, Failure, Invention, Reason, Rule, Ruling, Step
from .rules import Episode

_FAILURES_SHOWN = 5
_EXCERPT_LENGTH = 300
_STAGES = ("explorer", "planner", "coder", "executor", "self_correction")
_NEEDS_A_PERSON = {Rule.GROUNDING, Rule.BUDGET, Rule.STAGNATION, Rule.OSCILLATION}


def explain(
    ruling: Ruling, episode: Episode, standing: Sequence[Concern], doubt: str | None, policy: GateSettings
) -> Iterator[Reason]:
    latest = episode.latest
    for rule in ruling.rules:
        if rule is Rule.PRESERVATION:
            yield from (_blocking(concern) for concern in standing if concern.blocks)
        elif rule is Rule.UNVERIFIED:
            yield Reason(
                f"Rule 3 (semantic preservation): green, but unverified: {doubt}. A verified green is "
                "required, so have a person check the edits, and capture sources with `truegreen record`.",
                rule,
            )
        else:
            yield from _about_the_loop(rule, episode, policy)
    if ruling.rules and ruling.rules[0] in _NEEDS_A_PERSON:
        yield Reason("Stop repairing, and hand this family to a person: the fault may be in the product.")
    elif ruling.decision is Decision.ACCEPT:
        yield _accepted(episode, doubt)
    elif ruling.decision is Decision.RETRY:
        yield _next_try(episode, policy)
    if latest.status != "green":
        reused = episode.reused(policy) if Rule.GROUNDING in ruling.rules else []
        yield from (_first_use(each, episode, policy) for each in latest.inventions if each not in reused)
        yield from _failures(latest.failures)
    yield from (_mention(concern) for concern in standing if not concern.blocks)


def other_tracks(concerns: Iterable[Concern]) -> Iterator[Reason]:
    for concern in concerns:
        track = f"branch {concern.branch or '(none)'}, agent {concern.agent or '(none)'}"
        yield _at(concern, f"Stands in another track ({track}), so it does not block: {_finding(concern)}")


def _about_the_loop(rule: Rule, episode: Episode, policy: GateSettings) -> Iterator[Reason]:
    latest, bounded = episode.latest, "Rule 2 (bounded iteration):"
    if rule is Rule.ENVIRONMENT:
        yield Reason(
            "Rule 4 (environment): every failure lies in the environment. Do not edit the tests; run them "
            "again when it is back. This attempt uses up no retry.",
            rule,
        )
    elif rule is Rule.CONTRACT:
        yield Reason(
            f"Rule 5 (contracts): {counted(episode.without_artifact, 'attempt')} in a row left no artifact, "
            f"the last at the stage {_stage(latest)}. Stop the loop, and fix that stage.",
            rule,
        )
    elif rule is Rule.GROUNDING:
        for invention in episode.reused(policy):
            uses = counted(episode.uses[invention.name], "attempt")
            yield Reason(f"{_invented(invention)} It has been used in {uses}.", rule)
    elif rule is Rule.BUDGET:
        used = counted(episode.repairs, "repair")
        yield Reason(
            f"{bounded} not converged after {used}, and the budget is {policy.max_repairs}.",
            rule,
        )
    elif rule is Rule.STAGNATION:
        by_fingerprint = {failure.fingerprint: failure for failure in reversed(latest.failures)}
        for fingerprint in episode.stagnant(policy)[:_FAILURES_SHOWN]:
            failure = by_fingerprint[fingerprint]
            text = (
                f"{bounded} the same failure {counted(episode.streaks[fingerprint], 'time')} in a row "
                f"(fingerprint {fingerprint}): {_excerpt(failure.gist)}."
            )
            yield Reason(text, rule, failure.file, failure.line)
    elif rule is Rule.OSCILLATION and episode.returned:
        retry, earlier = episode.returned.retry, episode.returned.returns_to_retry
        version = "an earlier attempt" if retry == earlier else f"retry {earlier}"
        yield Reason(f"{bounded} oscillation: retry {retry} went back to the code of {version}.", rule)


def _accepted(episode: Episode, doubt: str | None) -> Reason:
    after = f" after {counted(episode.latest.retry, 'repair')}" if episode.latest.retry else ""
    if doubt is None:
        return Reason(f"Green{after}, and no weakening stands.")
    return Reason(
        f"Green{after}, but unverified: {doubt}, so a weakened test could not be seen. "
        "Capture sources with `truegreen record`."
    )


def _next_try(episode: Episode, policy: GateSettings) -> Reason:
    latest = episode.latest
    if latest.status == "partial":
        advice = f"The run was partial ({latest.note}), so it proves nothing. Run all of the family's tests."
    elif latest.status == "no_artifact":
        advice = (
            f"No artifact: nothing runnable came from the stage {_stage(latest)}. Produce tests that load; "
            f"{policy.max_no_artifact} such attempts in a row escalate (rule 5)."
        )
    else:
        advice = "Fix the cause of each failure without weakening, skipping or deleting a check."
    used = f"{episode.repairs} of {counted(policy.max_repairs, 'repair')} used"
    return Reason(f"Rule 2 (bounded iteration): {used}. {advice}")


def _stage(step: Step) -> str:
    """The earliest to fail, since those after it only lacked its output. Unnamed, it is the coder."""
    named = {"_".join((failure.stage or "").lower().replace("-", " ").split()) for failure in step.failures}
    known = [stage for stage in _STAGES if stage in named]
    others = sorted(named - {*_STAGES, "", "load"})
    return " or ".join(map(_excerpt, [*known[:1], *others])) or "coder"


def _invented(invention: Invention) -> str:
    owner = "page" if invention.kind == "selector" else "object"
    real = ", ".join(map(_excerpt, invention.nearest))
    has = f"The {owner} really has: {real}." if real else f"What the {owner} really has was not captured."
    return f"Rule 1 (grounding): the {invention.kind} `{_excerpt(invention.name)}` does not exist. {has}"


def _first_use(invention: Invention, episode: Episode, policy: GateSettings) -> Reason:
    is_last = episode.uses[invention.name] + 1 >= policy.max_invented
    limit = "using it again escalates" if is_last else f"{policy.max_invented} attempts with it escalate"
    return Reason(f"{_invented(invention)} Use only what exists; {limit}.")


def _failures(failures: Sequence[Failure]) -> Iterator[Reason]:
    for failure in failures[:_FAILURES_SHOWN]:
        outside = f"Error in {_excerpt(failure.stage)}" if failure.stage else "Error outside the tests"
        subject = f'"{_excerpt(failure.title)}" failed' if failure.title else outside
        cause = " (environment)" if failure.environment else ""
        text = f"{subject}{_place(failure.file, failure.line)}{cause}: {_excerpt(failure.gist)}"
        yield Reason(text, None, failure.file, failure.line)
    if (more := len(failures) - _FAILURES_SHOWN) > 0:
        yield Reason(f"And {counted(more, 'more failure')}.")


def _blocking(concern: Concern) -> Reason:
    command = f"truegreen review --approve {concern.finding_id} --reason WHY"
    if concern.decision == "rejected":
        action = f"A person rejected it ({_excerpt(concern.review_reason or '')}), so undo it."
    elif concern.kind == "false_heal":
        action = f"Mend the locator, then ask a person to confirm it; only they may run `{command}`."
    else:
        action = f"Undo it, or ask a person to decide; only they may run `{command}`."
    return _at(concern, f"Rule 3 (semantic preservation): {_finding(concern)} {action}", Rule.PRESERVATION)


def _mention(concern: Concern) -> Reason:
    state = "Rejected by a person" if concern.decision == "rejected" else "For `truegreen review`"
    return _at(concern, f"{state}, not blocking: {_finding(concern)}")


def _at(concern: Concern, text: str, rule: Rule | None = None) -> Reason:
    return Reason(text, rule, concern.file or None, concern.line, concern.finding_id)


def _finding(concern: Concern) -> str:
    test = f' in "{_excerpt(concern.test)}"' if concern.test else ""
    text = f"{concern.kind}{test}{_place(concern.file, concern.line)} (finding {concern.finding_id})."
    before, after = _excerpt(concern.before), _excerpt(concern.after)
    if before and after:
        text += f" `{before}` became `{after}`."
    elif before or after:
        text += f" `{before}` is gone." if before else f" `{after}` was added."
    hidden = f" It was failing with: {_excerpt(concern.hidden_failure)}." if concern.hidden_failure else ""
    return f"{text} {_excerpt(concern.reason)}{hidden}"


def _place(file: str | None, line: int | None) -> str:
    return f" at {_excerpt(file)}{f':{line}' if line else ''}" if file else ""


def _excerpt(text: str) -> str:
    """On one line, since each line of `reasons` is one reason."""
    return clipped(" ".join(text.split()), _EXCERPT_LENGTH)
