"""The postmortem: what happened to a run, a family or a period, the most important part first."""

from collections.abc import Callable, Iterable

from ...analysis.agent_logs import read_logs
from ...analysis.commits import read_commits
from ...analysis.filters import Filters, check_family, describe_filters, has_attempts
from ...analysis.heals.figures import HealFigures
from ...analysis.proofs import has_checked_changes, read_proofs
from ...analysis.scorecard.overrides import read_overrides
from ...core.db.database import Database
from ...core.settings import GateSettings
from ...core.wording import listed
from ..agent_logs import log_count, log_section
from ..commits import commit_section
from ..heals.page import heal_section
from ..proofs import proof_count, proof_section
from ..render.blocks import Block, Code, Document, Heading, Paragraph, Phrase, anchors_in
from ..report import Report
from ..scorecard.overrides import override_blocks
from . import advice, breakdowns, evidence, families, opening, stories, timeline, words
from .data import PostmortemData, filters_text, read_postmortem_data
from .layout import folded, tidied

Sections = tuple[Callable[[PostmortemData], Iterable[Block]], ...]


def _heals(data: PostmortemData) -> Iterable[Block]:
    return heal_section(HealFigures(data.database.frame))


def _proofs(data: PostmortemData) -> Iterable[Block]:
    return proof_section(read_proofs(data.database.frame))


def _logs(data: PostmortemData) -> Iterable[Block]:
    # A finding of an attempt has its anchor on the card that links to that attempt.
    of_attempts = data.findings.drop_nulls("attempt_id")["finding_id"]
    return tidied(log_section(read_logs(data.database.frame)), of_attempts)


def _commits(data: PostmortemData) -> Iterable[Block]:
    return commit_section(read_commits(data.database.frame))


def _overrides(data: PostmortemData) -> Iterable[Block]:
    return override_blocks(read_overrides(data.database.frame))


SECTIONS: Sections = (
    opening.what_happened,
    timeline.attempt_timeline,
    advice.next_steps,
    evidence.false_greens,
    _proofs,
    evidence.review_queue,
    evidence.approved,
    _logs,
    _commits,
    stories.family_stories,
)
ONE_FAMILY_SECTIONS: Sections = (
    opening.what_happened_to_one,
    timeline.attempt_timeline,
    advice.next_steps,
    evidence.false_greens,
    evidence.review_queue,
    evidence.approved,
    stories.one_story,
)
FOLDED: Sections = (
    families.family_table,
    families.unverified,
    timeline.calendar,
    breakdowns.phases,
    breakdowns.waste,
    breakdowns.replay,
    breakdowns.signatures,
    breakdowns.stages,
    _heals,
    _overrides,
    words.glossary,
)
_ABOUT_SEVERAL = (families.family_table, timeline.calendar, breakdowns.phases)


def build_postmortem(database: Database, filters: Filters, policy: GateSettings) -> Report:
    """Build the postmortem. `database` must be open with `filters` applied."""
    family = filters.get("family")
    title = "Postmortem" if family is None else f"Postmortem: {family}"
    if not has_attempts(database):
        heals = list(heal_section(HealFigures(database.frame)))
        trials = list(override_blocks(read_overrides(database.frame)))
        proofs = read_proofs(database.frame)
        logs = read_logs(database.frame)
        commits = [
            *proof_count(proofs),
            *log_count(logs),
            *proof_section(proofs),
            *log_section(logs),
            *commit_section(read_commits(database.frame)),
        ]
        if commits and not (heals or trials):
            subject = "No test run with a result" if logs else "Checked changes"
            return Report(
                Document(title, " · ".join([subject, *describe_filters(filters)]), tidied(commits)), {}
            )
        if heals or trials:
            parts = {"changes": commits, "heals": heals, "trials": trials}
            present = listed([name for name, blocks in parts.items() if blocks])
            alone = Paragraph(f"There are {present} to report on, but no attempts.", "doubt")
            return Report(Document(title, "No attempts", tidied([alone, *commits, *heals, *trials])), {})
        if family is not None:
            check_family(database, family)
        asked = filters_text(filters)
        empty = Phrase("The store is empty: run ", Code("truegreen ingest"), ".")
        nothing = f"No attempt matches {asked}." if asked else empty
        if has_checked_changes(database):
            none_proven = "No false green is proven, and there is no attempt. See "
            nothing = Phrase(none_proven, Code("truegreen findings"), ".")
        return Report(Document(title, "No attempts", [Paragraph(nothing, "doubt")]), {})
    data = read_postmortem_data(database, filters, policy)
    data.stories = stories.build_stories(data)
    sections = SECTIONS if family is None else ONE_FAMILY_SECTIONS
    blocks = [block for section in sections for block in section(data)]
    details = [part(data) for part in FOLDED if family is None or part not in _ABOUT_SEVERAL]
    details.insert(0, evidence.other_findings(data, anchors_in(blocks)))
    blocks += [
        Heading("Details", anchor="details"),
        *(section for part in details for section in folded(part)),
    ]
    return Report(Document(title, opening.subtitle(data), tidied(blocks)), data.charts)
