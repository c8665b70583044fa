"""The postmortem: what happened to a run, a family or a period, the most important part first."""

from collections.abc import Callable, Iterable

from ...analysis.scope import Filters
from ...core.database import Database
from ..blocks import Block, Document, Paragraph
from ..report import Report
from . import advice, opening, patterns, stories, verdicts
from .evidence import Evidence, asked_for, check_family, read_evidence

# Markdown is cut from the end, so the order is also one of importance.
SECTIONS: tuple[Callable[[Evidence], Iterable[Block]], ...] = (
    opening.what_happened,
    advice.next_steps,
    verdicts.false_greens,
    verdicts.timeline,
    verdicts.family_table,
    verdicts.review_queue,
    verdicts.unverified,
    patterns.phases,
    patterns.waste,
    patterns.retry_budget,
    patterns.signatures,
    patterns.stages,
    stories.family_stories,
)


def build_postmortem(database: Database, filters: Filters) -> Report:
    """`database` is open with these filters applied."""
    family = filters.get("family")
    title = "Postmortem" if family is None else f"Postmortem: {family}"
    if not database.rows("SELECT 1 FROM attempts LIMIT 1"):
        if family is not None:
            check_family(database, family)
        asked = asked_for(filters)
        nothing = f"No attempt matches {asked}." if asked else "The store is empty: run truegreen ingest."
        return Report(Document(title, "No attempts", [Paragraph(nothing, "doubt")]), {})
    evidence = read_evidence(database, filters)
    evidence.stories = stories.tell(evidence)
    blocks = [block for section in SECTIONS for block in section(evidence)]
    return Report(Document(title, opening.subtitle(evidence), blocks), evidence.charts)
