"""Each family's story: which of its steps the page has room for, and in what order."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from ...analysis.postmortem.story import StoryEntry, add_texts, read_stories
from ...analysis.view_reader import Row
from ..render.anchors import anchor_for
from ..render.blocks import Badge, Block, Code, Facts, Heading, Paragraph, Phrase, Section
from ..render.excerpts import shortened
from ..render.format_values import counted
from . import limits
from .data import OUTCOMES, PostmortemData
from .limits import left_out, take_within_limits
from .opening import time_and_cost
from .steps import Steps, attempt_targets, attempts_text

_OPENING_STEPS = 5
_FEWEST_FOLDED_STEPS = 6


def family_stories(data: PostmortemData) -> Iterator[Block]:
    yield Heading("Stories", anchor="stories")
    yield Paragraph("Each family attempt by attempt, the worst first.")
    yield from left_out(len(data.stories), data.families.height, "families", "postmortem FAMILY")
    yield from data.stories.values()


def one_story(data: PostmortemData) -> Iterator[Block]:
    for story in data.stories.values():
        yield Heading("Attempt by attempt", anchor=story.anchor)
        yield from story.blocks


def build_stories(data: PostmortemData) -> dict[str, Section]:
    """Return the stories that fit on the page, by family.

    Past the limits, a family keeps the attempts that the page's findings lead to, and no others.
    """
    findings = defaultdict(list)
    for finding in data.findings.drop_nulls("attempt_id").iter_rows(named=True):
        findings[finding["attempt_id"]].append(finding)
    with_findings = {found[0]["family"] for found in findings.values()}
    families = {
        family["family"]: family
        for index, family in enumerate(data.families.iter_rows(named=True))
        if index < limits.STORIES or family["family"] in with_findings
    }
    entries = read_stories(data.database, list(families))
    most = limits.STORY_STEPS * (10 if data.families.height == 1 else 1)
    chosen = {name: _chosen(entries[name], findings, most) for name in list(families)[: limits.STORIES]}
    add_texts(data.database, [entry for each in chosen.values() for entry in each])

    steps = Steps(findings, data.labels)
    whole = (_story(data, steps, families[name], entries[name], each) for name, each in chosen.items())
    stories = dict(zip(chosen, take_within_limits(whole, limits.STORIES, limits.STORIES_BYTES), strict=False))
    for name, family in families.items():
        if name in with_findings and name not in stories:
            note = Phrase("These are the attempts with findings. For the rest, run ", _own_postmortem(), ".")
            brief = [steps.brief(entry) for entry in entries[name] if steps.findings_of(entry)]
            stories[name] = _section(data, family, [Paragraph(note, "aside"), *brief])
    return stories


def _chosen(entries: list[StoryEntry], findings: dict[str, list[Row]], most: int) -> list[StoryEntry]:
    """Return up to `most` entries by rank: the last, those with findings, the first few, the latest."""
    with_findings = [each for each in entries if any(row["attempt_id"] in findings for row in each.attempts)]
    ranked = [entries[-1], *reversed(with_findings), *entries[:_OPENING_STEPS], *reversed(entries)]
    return list({id(entry): entry for entry in ranked}.values())[:most]


def _story(
    data: PostmortemData, steps: Steps, family: Row, entries: list[StoryEntry], chosen: list[StoryEntry]
) -> Section:
    alone = data.families.height == 1
    # A step is measured with all of its errors, since which of them are repeats depends on what is kept.
    measured = (Steps(steps.findings, steps.labels).whole(entry, unfolded=False) for entry in chosen)
    fitting = take_within_limits(
        measured, len(chosen), limits.STORIES_BYTES // 2 if alone else limits.STORY_BYTES
    )
    kept = set(map(id, chosen[: len(fitting)]))
    more = Code("truegreen sql") if alone else _own_postmortem()

    def tell(part: list[StoryEntry]) -> Iterator[Block]:
        for is_told, run in groupby(part, lambda entry: id(entry) in kept or bool(steps.findings_of(entry))):
            if is_told:
                for entry in run:
                    is_decisive = entry is entries[-1] or steps.has_standing_finding(entry)
                    yield (
                        steps.whole(entry, unfolded=is_decisive) if id(entry) in kept else steps.brief(entry)
                    )
            else:
                attempts = [attempt for entry in run for attempt in entry.attempts]
                count = counted(len(attempts), "attempt is", "attempts are")
                targets = attempt_targets(attempts[-limits.STEP_ATTEMPTS :])
                yield Paragraph(Phrase(f"{count} left out here (see ", more, "): ", *targets), "aside")

    start = _last_loop_start(entries)
    blocks: list[Block] = [Facts(list(_family_facts(family))), *tell(entries[start:])]
    if earlier := [attempt for entry in entries[:start] for attempt in entry.attempts]:
        loops = len({attempt["episode_id"] for attempt in earlier} - {None})
        badges = [Badge(counted(loops, "repair loop"), "aside")] if loops else []
        blocks.append(
            Section(f"Earlier: {attempts_text(earlier)}", list(tell(entries[:start])), badges=badges)
        )
    return _section(data, family, blocks)


def _last_loop_start(entries: list[StoryEntry]) -> int:
    """Return where the last repair loop begins, or 0 if too little comes before it to be worth folding."""
    loops = [entry.attempts[0]["episode_id"] for entry in entries]
    start = loops.index(next(filter(None, reversed(loops)), None))
    return start if start >= _FEWEST_FOLDED_STEPS else 0


def _section(data: PostmortemData, family: Row, blocks: list[Block]) -> Section:
    name = family["family"]
    badges = [OUTCOMES[family["outcome"]], Badge(counted(family["attempts"], "attempt"), "aside")]
    if name in data.approved["family"]:
        badges.append(Badge("approved edit", "doubt"))
    is_worst = name == data.families["family"][0] and (badges[0].tone == "bad" or data.families.height == 1)
    return Section(data.labels[name], blocks, anchor_for("family", name), badges, is_worst, searchable=True)


def _own_postmortem() -> Code:
    return Code("truegreen postmortem FAMILY")


def _family_facts(family: Row) -> Iterator[tuple[str, str]]:
    facts = {
        "Attempts": f"{family['attempts']:,}, of which {family['wasted_attempts']:,} wasted",
        "Spent": time_and_cost(family["duration_ms"], family["cost_usd"]),
        "Agent": family["agent"],
        "Branch": family["branch"],
        "Unverified": family["unverified_reason"],
    }
    return ((label, shortened(text, 400)) for label, text in facts.items() if text)
