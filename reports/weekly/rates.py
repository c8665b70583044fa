"""The week's figures beside those of the weeks before, overall and for each agent and model."""

from collections.abc import Callable, Iterator

from ...analysis.weekly.comparison import Comparison, Reference
from ...analysis.weekly.digest import Digest, Group
from ...analysis.weekly.figures import BASELINE_WEEKS, RATES, Figures
from ..blocks import Block, Figure, Heading, Paragraph, Section, Table
from ..text import counted, dollars, duration
from .families import FamilyLinks
from .words import LABELS, RATE_NAMED, comparison_of, cost_text, rate_with_count, shortened, verdict_badge

_AT_A_GLANCE = ("repair_convergence", "strict_convergence", "no_artifact_rate", "wasted_share")


def _repairs(figures: Figures) -> str:
    if figures["mean_repairs"] is None:
        return "none converged"
    return f"{figures['mean_repairs']:.1f} (over {figures['converged']:,})"


def _wasted_cost(figures: Figures) -> str:
    if figures["cost_usd"] is None or (figures["wasted_attempts"] and figures["wasted_cost_usd"] is None):
        return "unknown"
    return dollars(figures["wasted_cost_usd"] or 0)


_AMOUNTS: dict[str, Callable[[Figures], str]] = {
    "Mean repairs": _repairs,
    "Run time": lambda figures: duration(figures["duration_ms"]) or "unknown",
    "Cost": cost_text,
    "Wasted cost": _wasted_cost,
}


def against_earlier_weeks(digest: Digest, link: FamilyLinks) -> Iterator[Block]:
    references: dict[Reference, Figures | None] = {"last week": digest.last, "baseline": digest.baseline}
    yield Heading("This week against earlier weeks" if any(references.values()) else "This week's figures")
    yield _table(
        digest.now, references, lambda name, reference: comparison_of(digest, RATE_NAMED[name], reference)
    )
    note = "The first three rates count families, the other three attempts."
    if digest.baseline:
        note += (
            f" The baseline adds up the {BASELINE_WEEKS} weeks before this one"
            + (
                f", of which {digest.baseline['weeks']} had data"
                * (digest.baseline["weeks"] < BASELINE_WEEKS)
            )
            + "; its time and cost are weekly means."
        )
    yield Paragraph(note, "aside")


def by_agent_and_model(digest: Digest, link: FamilyLinks) -> Iterator[Block]:
    for tag, groups in digest.groups.items():
        if not groups:
            continue
        yield Heading(f"By {tag}")
        yield Table(
            (tag.capitalize(), *(LABELS[name] for name in _AT_A_GLANCE), "Cost"),
            [
                (
                    shortened(group.name),
                    *(Figure(rate_with_count(RATE_NAMED[name], group.now)) for name in _AT_A_GLANCE),
                    Figure(cost_text(group.now)),
                )
                for group in groups
            ],
        )
        if others := digest.now["attempts"] - sum(group.now["attempts"] for group in groups):
            yield Paragraph(
                f"Left out of this table: {counted(others, 'attempt')} with no {tag} or a less busy one.",
                "aside",
            )
        yield from (_group_section(digest, tag, group) for group in groups)


def _group_section(digest: Digest, tag: str, group: Group) -> Section:
    subject = None if (group.now, group.last) == (digest.now, digest.last) else (tag, group.name)
    comparisons = {rate.name: comparison_of(digest, rate, "last week", subject) for rate in RATES}
    moved = {
        each.verdict: each for each in comparisons.values() if each and each.verdict in ("worse", "better")
    }
    return Section(
        f"{shortened(group.name)}: all figures" + (", against last week" if group.last else ""),
        [_table(group.now, {"last week": group.last}, lambda name, reference: comparisons[name])],
        badges=list(filter(None, map(verdict_badge, moved.values()))),
    )


def _table(
    now: Figures,
    references: dict[Reference, Figures | None],
    compared: Callable[[str, Reference], Comparison | None],
) -> Table:
    known = {reference: figures for reference, figures in references.items() if figures}
    columns = ["Figure", "This week"]
    for reference in known:
        columns += [reference.capitalize(), f"Against {reference}"]
    rows: list[list[object]] = []
    for rate in RATES:
        rows.append([LABELS[rate.name], Figure(rate_with_count(rate, now))])
        for reference, figures in known.items():
            rows[-1] += [
                Figure(rate_with_count(rate, figures)),
                verdict_badge(compared(rate.name, reference)),
            ]
    for label, spell in _AMOUNTS.items():
        rows.append([label, Figure(spell(now))])
        for figures in known.values():
            rows[-1] += [Figure(spell(figures)), None]
    return Table(columns, rows)
