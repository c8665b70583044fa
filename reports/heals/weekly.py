"""The heal section of the weekly report."""

from collections.abc import Iterator

from ...analysis.heals.week import WeekOfHeals
from ..render.blocks import Block, Code, Heading, Paragraph, Phrase
from ..render.format_values import counted
from . import production


def week_of_heals(heals: WeekOfHeals | None) -> Iterator[Block]:
    if heals is None:
        return
    yield Heading("Locator heals", anchor="heals")
    if heals.totals["events"]:
        yield production.verdict(heals.totals)
    else:
        yield Paragraph("No production heal was logged this week.")
    if earlier := heals.suspects.height - heals.totals["suspects"]:
        yield Paragraph(f"Still unreviewed from earlier weeks: {counted(earlier, 'suspect heal')}.", "doubt")
    yield from production.known_false(heals.known_false, production.SECTION_ROWS)
    yield from production.queue(heals.suspects, production.SECTION_ROWS)
    left_out = {"the benchmark": heals.scenarios, counted(heals.undated, "undated heal"): heals.undated}
    if elsewhere := " and ".join(what for what, count in left_out.items() if count):
        yield Paragraph(
            Phrase(f"For {elsewhere}, which this report leaves out, run ", Code("truegreen heals"), "."),
            "aside",
        )
