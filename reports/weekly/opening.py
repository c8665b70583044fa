"""The first screen: how the week went, what to act on, and a few figures.

All that users wrote is set as Code here, which the chat digest relies on.
"""

from collections.abc import Iterator

from ...analysis.filters import describe_filters
from ...analysis.weekly.comparison import Comparison
from ...analysis.weekly.week_data import NoData, WeekData
from ...core.wording import listed
from ..render.blocks import Block, Bullets, Link, Paragraph, Phrase, Tiles, Tone
from ..render.format_values import counted, families_text
from .actions import Action, actions
from .formatting import branch_name, change_text, previous_text
from .notes import undated_note, words_used
from .tiles import tiles

_MOST_ACTIONS = 5


def opening(data: WeekData | NoData) -> Iterator[Block]:
    to_do = actions(data)
    yield _verdict(data) if isinstance(data, WeekData) else _without_runs(data, to_do)
    if to_do:
        yield Bullets([action.text for action in to_do[:_MOST_ACTIONS]], ordered=True)
    if rest := to_do[_MOST_ACTIONS:]:
        links: list[str | Link] = [part for action in rest for part in (action.link, ". ")]
        yield Paragraph(Phrase("Also: ", *links[:-1], "."))
    if figures := list(tiles(data)):
        yield Tiles(figures)
    yield from undated_note(data.undated_attempts)
    if isinstance(data, WeekData):
        yield from words_used(data)


def _verdict(data: WeekData) -> Paragraph:
    worse, better = data.changes("worse"), data.changes("better")
    now = data.now
    is_mostly_red = 2 * now["converged"] < now["families"]
    sentences = []
    if worse:
        lead = "An earlier setback remains" if data.is_old_setback(worse[0]) else "A worse week"
        sentences.append(f"{lead}: {change_text(worse[0])}.")
    elif better:
        lead = "A better week" if data.is_branch_red or data.recovered.is_empty() else "A recovery"
        sentences.append(f"{lead}: {change_text(better[0])}.")
    if not _is_about_green(worse or better):
        sentences.append(("A bad week: " if is_mostly_red and not sentences else "") + _outcomes(data))
    if recovered := data.recovered.height:
        verb = "is" if recovered == 1 else "are"
        sentences.append(
            f"{families_text(recovered)} that ended red {previous_text(data)} {verb} green again."
        )
    if not worse and (flaws := _flaws(data)):
        sentences.append(f"{'And' if is_mostly_red and not better else 'But'} {listed(flaws)}.")
    if not (worse or better):
        sentences.append(_no_change(data))
    tone: Tone = "good" if better or now["strict_verified"] == now["families"] > 0 else "plain"
    return Paragraph(" ".join(sentences), "bad" if worse or is_mostly_red or _flaws(data) else tone)


def _is_about_green(changes: list[Comparison]) -> bool:
    return bool(changes) and changes[0].rate.name == "repair_convergence"


def _flaws(data: WeekData) -> list[str]:
    """Return what makes a week's greens less than they seem."""
    flaws = []
    if data.is_branch_red:
        flaws.append(f"{branch_name(data)} is still red")
    if false_greens := data.now["false_greens"]:
        age = " (not new this week)" if data.old_false_greens.height == false_greens else ""
        flaws.append(f"{false_greens:,} of the greens {'is' if false_greens == 1 else 'are'} false{age}")
    elif data.proofs.height and data.proofs["standing"].any():
        flaws.append("a checked change is a false green")
    return flaws


def _outcomes(data: WeekData) -> str:
    now, last = data.now, data.last
    if not now["families"]:
        return "No report names a test file, so there is no family to judge."
    before = f", against {last['converged']:,} of {last['families']:,} last week" if last else ""
    return f"{now['converged']:,} of {families_text(now['families'])} ended green{before}."


def _no_change(data: WeekData) -> str:
    comparisons = [each for each in data.comparisons if each.subject is None]
    if data.previous is None:
        return "There is no earlier week to compare with."
    if not comparisons:
        return f"There is no recent week to compare with: the last data is from {data.previous.name}."
    if all(each.verdict == "too few to tell" for each in comparisons if each.rate.higher_is_better):
        return "The families are too few to tell a change from chance."
    return "No rate is clearly worse or better."


def _without_runs(data: NoData, to_do: list[Action]) -> Paragraph:
    within = " within these filters" if describe_filters(data.filters) else ""
    held = [
        data.commits and counted(data.commits.commits.height, "scanned commit"),
        data.logs and counted(data.logs.logs.height, "agent log"),
        data.proofs.height and counted(data.proofs.height, "proven false green"),
        data.approvals.height and counted(data.approvals.height, "approved weakening"),
        data.heals and counted(data.heals.totals["events"], "locator heal"),
        data.overrides and "score sheets",
    ]
    if parts := [part for part in held if part]:
        found = f"{counted(len(to_do), 'thing')} to act on" if to_do else "Nothing to act on"
        return Paragraph(
            f"{found} in {listed(parts)}. No test run is stored for this week{within}.",
            "bad" if to_do else "plain",
        )
    if data.week is None:
        return Paragraph(f"No data for any week: there is no test run with a time{within}.", "doubt")
    text = f"No data for {data.week.name}: no test run is stored for that week{within}."
    if nearest := [week.name for week in (data.earlier, data.later) if week]:
        text += (
            f" The nearest {'weeks with data are' if nearest[1:] else 'week with data is'} {listed(nearest)}."
        )
    return Paragraph(text, "doubt")
