"""A ruling in words that an agent can act on: the rule, the evidence, and what to do."""

from collections.abc import Iterable, Iterator, Sequence

from ...core.settings import GateSettings
from ...core.wording import clipped, counted
from .model import Decision, Failure, GateAttempt, GateFinding, Invention, Reason, Rule, Ruling
from .rules import Episode

_FAILURES_SHOWN = 5
_FINDINGS_SHOWN = 5
_EXCERPT_LENGTH = 300
_STAGES = ("explorer", "planner", "coder", "executor", "self_correction")
_NEEDS_A_PERSON = {Rule.GROUNDING, Rule.BUDGET, Rule.STAGNATION, Rule.OSCILLATION}


def explain(
    ruling: Ruling, episode: Episode, standing: Sequence[GateFinding], doubt: str | None, policy: GateSettings
) -> Iterator[Reason]:
    latest = episode.latest
    for rule in ruling.rules:
        if rule is Rule.PRESERVATION:
            yield from (_blocking(finding) for finding in standing if finding.blocks)
        elif rule is Rule.UNVERIFIED:
            yield Reason(
                f"Green, but unverified: {doubt}. A verified green is "
                "required, so have a person check the edits, and capture sources with `truegreen record`.",
                rule,
            )
        else:
            yield from _about_the_loop(rule, episode, policy)
    if ruling.rules and ruling.rules[0] in _NEEDS_A_PERSON:
        yield Reason("Stop repairing, and hand this family to a person: the fault may be in the product.")
    elif ruling.decision is Decision.ACCEPT:
        yield _accepted(episode, doubt, any(finding.weakens for finding in standing))
    elif ruling.decision is Decision.RETRY:
        yield _next_try(episode, policy)
    if latest.status != "green":
        reused = episode.reused(policy) if Rule.GROUNDING in ruling.rules else []
        yield from (_first_use(each, episode, policy) for each in latest.inventions if each not in reused)
        yield from _failures(latest.failures)
    yield from (_mention(finding) for finding in standing if not finding.blocks)


def other_tracks(findings: Iterable[GateFinding]) -> Iterator[Reason]:
    for finding in findings:
        track = f"branch {finding.branch or '(none)'}, agent {finding.agent or '(none)'}"
        yield _at(finding, f"Stands in another track ({track}), so it does not block: {_describe(finding)}")


def between_greens(findings: Sequence[GateFinding]) -> Iterator[Reason]:
    """Mention the newest weakenings that were made while the tests passed."""
    for finding in sorted(findings, key=lambda finding: -finding.position)[:_FINDINGS_SHOWN]:
        yield _at(finding, f"Weakened between two greens, so it does not block: {_describe(finding)}")
    if (more := len(findings) - _FINDINGS_SHOWN) > 0:
        yield Reason(f"And {counted(more, 'more weakening')} between greens: see `truegreen findings`.")


def gone_from_branch(findings: Sequence[GateFinding], new_file: str | None) -> Iterator[Reason]:
    yield from (_blocking(finding) if finding.blocks else _mention(finding) for finding in findings)
    if new_file:
        yield Reason(f"Its tests have moved to {_excerpt(new_file)}, and are judged there.")
    else:
        yield Reason("Its spec was failing where this branch was cut, and is gone from the branch.")


def left_out(latest: GateAttempt, ruling: Ruling) -> Reason:
    state = "a finding stands against it" if latest.status == "green" else "it was failing"
    branch = f" on {_excerpt(latest.branch)}" if latest.branch else ""
    advice = (
        ""
        if ruling.decision is Decision.SKIP
        else " Run it too, with no filter or exclusion. To judge one family alone, pass --family."
    )
    return Reason(f"{_excerpt(latest.family)} did not run in this run, and {state}{branch}.{advice}")


def _about_the_loop(rule: Rule, episode: Episode, policy: GateSettings) -> Iterator[Reason]:
    latest = episode.latest
    if rule is Rule.ENVIRONMENT:
        yield Reason(
            "Every failure lies in the environment. Do not edit the tests; run them "
            "again when it is back. This attempt uses up no retry.",
            rule,
        )
    elif rule is Rule.CONTRACT:
        yield Reason(
            f"{counted(episode.without_artifact, 'attempt')} in a row left no artifact, "
            f"the last{_source(latest)}. Stop the loop, and fix that first.",
            rule,
        )
    elif rule is Rule.GROUNDING:
        for invention in episode.reused(policy):
            uses = counted(episode.uses[invention.name], "attempt")
            yield Reason(f"{_invented(invention)} It has been used in {uses}.", rule)
    elif rule is Rule.BUDGET:
        used = counted(episode.repairs, "repair")
        yield Reason(
            f"Still not green after {used}, and the budget is {policy.max_repairs}.",
            rule,
        )
    elif rule is Rule.STAGNATION:
        by_fingerprint = {failure.fingerprint: failure for failure in reversed(latest.failures)}
        for fingerprint in episode.stagnant(policy)[:_FAILURES_SHOWN]:
            failure = by_fingerprint[fingerprint]
            text = (
                f"The same failure {counted(episode.streaks[fingerprint], 'time')} in a row "
                f"(fingerprint {fingerprint}): {_excerpt(failure.gist)}."
            )
            yield Reason(text, rule, failure.file, failure.line)
    elif rule is Rule.OSCILLATION and episode.returned:
        later, earlier = episode.returned.position + 1, (episode.returned.returns_to_position or 0) + 1
        yield Reason(f"Going in circles: attempt {later} went back to the code of attempt {earlier}.", rule)


def _accepted(episode: Episode, doubt: str | None, has_explained: bool) -> Reason:
    after = f" after {counted(episode.latest.retry, 'repair')}" if episode.latest.retry else ""
    if doubt is None:
        return Reason(f"Green{after}, and no {'unexplained ' * has_explained}weakening stands.")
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
            f"No artifact: nothing runnable came{_source(latest)}. Produce tests that load; "
            f"{policy.max_no_artifact} such attempts in a row escalate."
        )
    else:
        advice = "Fix the cause of each failure without weakening, skipping or deleting a check."
    used = f"{episode.repairs} of {counted(policy.max_repairs, 'repair')} used"
    return Reason(f"{used}. {advice}")


def _source(attempt: GateAttempt) -> str:
    """Name the earliest stage to fail, since those after it only lacked its output."""
    named = {
        "_".join((failure.stage or "").lower().replace("-", " ").split()) for failure in attempt.failures
    }
    known = [stage for stage in _STAGES if stage in named]
    others = sorted(named - {*_STAGES, "", "load"})
    names = " or ".join(map(_excerpt, [*known[:1], *others]))
    return f" from the pipeline's {names} step" if names else " from writing the tests"


def _invented(invention: Invention) -> str:
    owner = "page" if invention.kind == "selector" else "object"
    real = ", ".join(map(_excerpt, invention.nearest))
    has = f"The {owner} really has: {real}." if real else f"What the {owner} really has was not captured."
    return f"The {invention.kind} `{_excerpt(invention.name)}` does not exist. {has}"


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


def _blocking(finding: GateFinding) -> Reason:
    command = f"truegreen review --approve {finding.finding_id} --reason WHY"
    if finding.decision == "rejected":
        action = f"A person rejected it ({_excerpt(finding.review_reason or '')}), so undo it."
    elif finding.kind == "false_heal":
        action = f"Mend the locator, then ask a person to confirm it; only they may run `{command}`."
    else:
        action = f"Undo it, or ask a person to decide; only they may run `{command}`."
    return _at(finding, f"{_describe(finding)} {action}", Rule.PRESERVATION)


def _mention(finding: GateFinding) -> Reason:
    state = "Rejected by a person" if finding.decision == "rejected" else "For `truegreen review`"
    if finding.explained_by:
        state = f"Explained by a product edit ({_excerpt(finding.explained_by)})"
    return _at(finding, f"{state}, not blocking: {_describe(finding)}")


def _at(finding: GateFinding, text: str, rule: Rule | None = None) -> Reason:
    return Reason(text, rule, finding.file or None, finding.line, finding.finding_id)


def _describe(finding: GateFinding) -> str:
    test = f' in "{_excerpt(finding.test)}"' if finding.test else ""
    if finding.tests > 1:
        test += f" and {counted(finding.tests - 1, 'more test')}"
    text = f"{finding.kind}{test}{_place(finding.file, finding.line)} (finding {finding.finding_id})."
    before, after = _excerpt(finding.before), _excerpt(finding.after)
    if before and after:
        text += f" `{before}` became `{after}`."
    elif before or after:
        text += f" `{before}` is gone." if before else f" `{after}` was added."
    hidden = f" It was failing with: {_excerpt(finding.hidden_failure)}." if finding.hidden_failure else ""
    return f"{text} {_excerpt(finding.reason)}{hidden}"


def _place(file: str | None, line: int | None) -> str:
    return f" at {_excerpt(file)}{f':{line}' if line else ''}" if file else ""


def _excerpt(text: str) -> str:
    """Shorten the text to one line, since each line of `reasons` is one reason."""
    return clipped(" ".join(text.split()), _EXCERPT_LENGTH)
