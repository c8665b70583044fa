"""The things to act on, most important first.

All that users wrote is set as Code here, which the chat digest relies on.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from ...analysis.weekly.week_data import Records, WeekData
from ..agent_logs import log_count
from ..render.blocks import Code, Link, Paragraph, Phrase
from ..render.format_values import counted, dollars, families_text
from ..summary import false_green_cause
from .causes import CAUSES, cause_anchor, shared_causes
from .ci_tables import commit_cell
from .false_greens import FALSE_GREENS, OPEN_FINDINGS
from .families import FAMILIES
from .formatting import change_text, day_text, short_names, short_text
from .rates import FIGURES

_CAUSES_NAMED = 2
_NAMES = 2
_LONGEST_NAME = 50
_FEWEST_EMPTY_ATTEMPTS = 5


@dataclass(frozen=True)
class Action:
    """A thing to act on: what it is, where its evidence is, and the first facts about it."""

    title: str
    anchor: str
    detail: tuple[str, ...] = ()

    @property
    def link(self) -> Link:
        return Link(self.title, self.anchor)

    @property
    def text(self) -> Phrase:
        # A full stop after long code would wrap to a line of its own.
        ends_in_code = self.detail and isinstance(self.detail[-1], Code)
        return Phrase(self.link, *self.detail, "" if ends_in_code else ".")


def actions(records: Records) -> list[Action]:
    if not isinstance(records, WeekData):
        return [*_proofs(records), *_commits(records), *_logs(records), *_heals(records)]
    data, causes = records, shared_causes(records)[:_CAUSES_NAMED]
    still_red = [cause for cause in causes if cause["red_families"]]
    over = [cause for cause in causes if not cause["red_families"]]
    widespread = [cause for cause in over if 2 * len(cause["families"]) >= data.families.height]
    return [
        *map(_cause, still_red),
        *_red_branch(data),
        *map(_cause, widespread),
        *_false_greens(data),
        *_proofs(data),
        *_nothing_ran(data),
        *_commits(data),
        *_logs(data),
        *_other_red_families(data, still_red),
        *(_cause(cause) for cause in over if cause not in widespread),
        *_worse_groups(data),
        *_flaky_tests(data),
        *_slower_tests(data),
        *_open_findings(data),
        *_heals(data),
    ]


def _names(names: pl.Series) -> tuple[str, ...]:
    """Name the first few, as `: a, b and 3 more`."""
    labels = list(short_names(names, _LONGEST_NAME).values())
    parts = [part for label in labels[:_NAMES] for part in (", ", Code(label))]
    more = [f" and {len(labels) - _NAMES:,} more"] if labels[_NAMES:] else []
    return (": ", *parts[1:], *more) if labels else ()


def _error(cause: dict[str, Any]) -> Code:
    return Code(short_text(cause["gist"] or "(no message)"))


def _cause(cause: dict[str, Any]) -> Action:
    if red := cause["red_families"]:
        title = f"One error explains {counted(len(red), 'red family', 'red families')}"
    else:
        title = f"One error turned {families_text(len(cause['families']))} red for a time"
    advice = ". The fault is in the environment, not the tests: " if cause["environment"] else ": "
    return Action(title, cause_anchor(cause), (advice, _error(cause)))


def _red_branch(data: WeekData) -> Iterator[Action]:
    ci = data.reliability
    if not (ci.branch and ci.branch.red_since):
        return
    title = "The default branch has been red" if ci.branch.name else "CI has been red"
    detail = [f" since {ci.branch.red_since.astimezone(data.week.zone):%a %d %b}".replace(" 0", " ")]
    if commit := commit_cell(ci.branch.red_periods["first_bad_commit"][-1]):
        detail += [", from commit ", commit]
    if broken := ci.broken_tests.height:
        titles = ci.broken_tests["title"].fill_null(ci.broken_tests["family"])
        detail.append(f", with {counted(broken, 'broken test')}")
        detail += _names(titles) if broken <= _NAMES else ()
    yield Action(title, "broken-tests" if broken else "branch-health", tuple(detail))


def _false_greens(data: WeekData) -> Iterator[Action]:
    false_greens = data.families.filter(outcome="false_green")
    names = false_greens.sort("last_weakened_at", descending=True, maintain_order=True)["family"]
    if names.len():
        weakenings = data.findings.filter(pl.col("family").is_in(names.to_list()), "breaks_strictness")
        verb = "passes" if names.len() == 1 else "pass"
        title = f"{families_text(names.len())} {verb} with {false_green_cause(weakenings)}"
        detail = (*_names(names), *_not_new(data))
        yield Action(title, OPEN_FINDINGS if weakenings.height else FALSE_GREENS, detail)


def _not_new(data: WeekData) -> Iterator[str]:
    """Say how many of the false greens come from earlier weeks, and since when."""
    old = data.old_false_greens
    if old.is_empty():
        return
    if old.height == data.now["false_greens"]:
        which = "This is"
    else:
        which = f"Of these, {old.height:,} {'is' if old.height == 1 else 'are'}"
    days = [day_text(moment, data.week) for moment in old["first_weakened_at"].sort()]
    change = "the weakening" if days[0] == days[-1] else "the oldest weakening"
    yield f". {which} not new: {change} has stood since {days[0]}"


def _proofs(records: Records) -> Iterator[Action]:
    if records.proofs.height and (standing := records.proofs.filter("standing")).height:
        title = f"{counted(standing.height, 'false green is', 'false greens are')} proven by the old tests"
        yield Action(title, "proven", _names(standing["file"]))


def _nothing_ran(data: WeekData) -> Iterator[Action]:
    now = data.now
    if now["no_artifact"] < _FEWEST_EMPTY_ATTEMPTS:
        return
    detail: list[str] = []
    for cause in data.causes.top_k(1, by=["no_artifact", "cause"]).to_dicts():
        detail += [", most often with ", _error(cause)]
    if now["wasted_cost_usd"]:
        detail.append(f". Wasted attempts cost {dollars(now['wasted_cost_usd'])}")
    title = f"Nothing ran in {now['no_artifact']:,} of {counted(now['attempts'], 'attempt')}"
    yield Action(title, CAUSES if data.causes.height else FIGURES, tuple(detail))


def _commits(records: Records) -> Iterator[Action]:
    if records.commits and (escalated := records.commits.escalated).height:
        title = f"{counted(escalated.height, 'commit is', 'commits are')} worth a look"
        yield Action(title, "commits", _names(escalated["subject"]))


def _logs(records: Records) -> Iterator[Action]:
    for block in log_count(records.logs):
        if records.logs and isinstance(block, Paragraph) and block.tone == "bad":
            suspect = records.logs.logs.filter(pl.col("weakened") | ~pl.col("claim_supported"))
            agents = _names(suspect["agent"])
            yield Action(block.text.rstrip("."), "agent-logs", (", by ", *agents[1:]) if agents else ())


def _other_red_families(data: WeekData, causes: list[dict[str, Any]]) -> Iterator[Action]:
    explained = {family for cause in causes for family in cause["red_families"]}
    explained |= set(data.reliability.broken_tests["family"])
    red = data.families.filter(~pl.col("family").is_in(list(explained)), outcome="not_converged")["family"]
    if red.len():
        count = counted(red.len(), "more family", "more families") if explained else families_text(red.len())
        yield Action(f"{count} did not end the week green", FAMILIES, _names(red))


def _worse_groups(data: WeekData) -> Iterator[Action]:
    """Yield the first agent or model that did worse, unless it made all the attempts, and a new bad phase."""
    for each in data.comparisons:
        if each.verdict == "worse" and each.subject and each.now["attempts"] < data.now["attempts"]:
            tag, name = each.subject
            title = f"One {tag} {'still does' if data.is_old_setback(each) else 'did'} worse"
            yield Action(title, FIGURES, (": for ", Code(name), f", {change_text(each)}"))
            break
    for phase in data.regressed_phases.filter(pl.col("started_at") >= data.week.since).to_dicts():
        if changed := phase["changed"]:
            day = f"{phase['started_at'].astimezone(data.week.zone):%A}"
            detail = (". Changed at that time: ", Code(short_text(changed)))
            yield Action(f"Results got worse on {day}", FIGURES, detail)
            break


def _flaky_tests(data: WeekData) -> Iterator[Action]:
    tests = data.reliability.flaky_tests
    if tests.height:
        worst = tests.row(0, named=True)
        detail = (
            ": " if tests.height == 1 else ", above all ",
            Code(short_text(worst["title"])),
            f", which failed in {worst['flaky_runs']:,} of {counted(worst['runs'], 'run')}",
        )
        yield Action(f"{counted(tests.height, 'test is', 'tests are')} flaky", "flaky-tests", detail)


def _slower_tests(data: WeekData) -> Iterator[Action]:
    slower = data.reliability.slower_tests
    for ratio in slower.filter(kind="suite")["ratio"]:
        yield Action(f"Most tests take {ratio:.1f} times as long as before", "slower-tests")
    if (tests := slower.filter(pl.col("kind") != "suite")).height:
        worst = tests.row(0, named=True)
        nouns = ("test", "tests") if (tests["kind"] == "test").all() else ("test or file", "tests or files")
        detail = (
            ": ",
            Code(short_text(worst["title"] or worst["file"] or worst["family"])),
            f" takes {worst['now_ms'] / worst['before_ms']:.1f} times as long",
        )
        yield Action(f"{counted(tests.height, *nouns)} became slower", "slower-tests", detail)


def _open_findings(data: WeekData) -> Iterator[Action]:
    false_greens = data.families.filter(outcome="false_green")["family"].to_list()
    others = data.findings.filter(~pl.col("family").is_in(false_greens), pl.col("agent_log_id").is_null())
    if others.height:
        title = f"{counted(others.height, 'change to a test waits', 'changes to tests wait')} for a decision"
        earlier = others.filter(pl.col("started_at") < data.week.since).height
        which = "" if earlier == others.height else f" {earlier:,} of them"
        yield Action(title, OPEN_FINDINGS, (f",{which} from earlier weeks",) if earlier else ())


def _heals(records: Records) -> Iterator[Action]:
    if records.heals and (suspects := records.heals.suspects.height):
        yield Action(f"{counted(suspects, 'healed locator is', 'healed locators are')} suspect", "heals")
