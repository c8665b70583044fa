"""The words and the methods of the weekly report."""

from collections.abc import Iterator

from ...analysis.weekly.comparison import FEWEST_TO_CALL_STEADY
from ...analysis.weekly.week_data import WeekData
from ..render.blocks import Block, Code, Facts, Paragraph, Phrase, Section
from ..render.format_values import counted

_MEANINGS = {
    "Attempt": "One family's part of one test run.",
    "Ended green": "The family's last complete attempt of the week was green.",
    "None weakened": "No test was weakened, skipped or deleted on the way to green, approved changes aside. "
    "A weakening counts in every week until it is undone or approved.",
    "Unverified": "The tests' sources were not captured, so a weakening cannot be ruled out. "
    "Such families make a rate a range.",
    "First try": "Green with no repair. A family that was still red from an earlier week is left out.",
    "Nothing ran": "The attempt produced no runnable test.",
    "Wasted": "Nothing ran, the attempt repeated an earlier failure, or it failed on the environment.",
    "Flaky": "A test both failed and passed on unchanged code.",
}
_VERDICTS = (
    "Chance is an unlikely cause (Fisher's exact test at 5%, allowing for all the comparisons here by Holm's "
    "method). The attempts from one red to the next green count as one. With fewer than "
    f"{FEWEST_TO_CALL_STEADY} on either side, all but the starkest changes are too few to tell."
)


def words_used(data: WeekData) -> Iterator[Block]:
    meanings = _MEANINGS | ({"Worse, better": _VERDICTS} if data.comparisons else {})
    yield Paragraph("A family is a spec file, or the unit that a report names.", "aside")
    yield Section("Words used here", [Facts(list(meanings.items()))])


def undated_note(attempts: int) -> Iterator[Block]:
    if attempts:
        verbs = "has no time and lies" if attempts == 1 else "have no time and lie"
        text = f"{counted(attempts, 'attempt')} {verbs} in no week: see "
        yield Paragraph(Phrase(text, Code("truegreen summary"), "."), "aside")
