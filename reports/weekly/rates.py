"""The week's figures beside those of the weeks before, overall and for each agent and model."""

from collections.abc import Callable, Iterator
from typing import Any

from ...analysis.weekly.comparison import Comparison, Subject
from ...analysis.weekly.figures import BASELINE_WEEKS, Figures, Rate, WeekWithReferences
from ...analysis.weekly.week_data import MOST_GROUPS, WeekData
from ..phases import plain_reasons
from ..render.blocks import Badge, Block, Bullets, Facts, Figure, Heading, Paragraph, Section, Table
from ..render.format_values import counted, dollars, families_text, p_value
from .formatting import (
    LABELS,
    TONES,
    change_text,
    comparison_of,
    cost_text,
    day_text,
    rate_with_count,
    red_branch_note,
    short_names,
    short_text,
    shown_rates,
    time_text,
    verdict_badge,
)

FIGURES = "figures"
_GROUP_RATES = ("repair_convergence", "strict_convergence", "no_artifact_rate", "wasted_share")
_REFERENCES = {"last week": "Last week", "baseline": f"{BASELINE_WEEKS} weeks before"}


def _repairs(figures: Figures) -> str:
    if figures["mean_repairs"] is None:
        return "none ended green"
    return f"{figures['mean_repairs']:.1f} ({families_text(figures['converged'])})"


def _wasted_cost(figures: Figures) -> str:
    if figures["cost_usd"] is None or (figures["wasted_attempts"] and figures["wasted_cost_usd"] is None):
        return "unknown"
    return dollars(figures["wasted_cost_usd"] or 0)


_AMOUNTS: dict[str, tuple[str, Callable[[Figures], str]]] = {
    "Mean repairs": ("mean_repairs", _repairs),
    "Run time": ("duration_ms", time_text),
    "Cost": ("cost_usd", cost_text),
    "Wasted cost": ("wasted_cost_usd", _wasted_cost),
}


def against_earlier_weeks(data: WeekData) -> Iterator[Block]:
    yield Heading("Against earlier weeks" if data.overall.references else "This week's figures", 2, FIGURES)
    regressions = [_rate_regression(data, each) for each in _worse_rates(data)]
    regressions += [_phase_regression(data, phase) for phase in data.regressed_phases.to_dicts()]
    if regressions:
        yield Bullets(regressions)
    yield _table(data, data.overall, None)
    note = "Rates of green count families, and the others count attempts."
    if baseline := data.overall.baseline:
        gaps = f", of which {baseline['weeks']} had data," if baseline["weeks"] < BASELINE_WEEKS else ""
        note += (
            f" The {BASELINE_WEEKS} weeks before{gaps} are added up; their time and cost are weekly means."
        )
    yield Paragraph(note, "aside")


def _worse_rates(data: WeekData) -> list[Comparison]:
    worse: dict[object, Comparison] = {}
    for each in data.comparisons:
        # An agent or model that made all the week's attempts adds nothing to the overall figure.
        repeats_overall = each.now["attempts"] == data.now["attempts"] and (None, each.rate) in worse
        if each.verdict == "worse" and not repeats_overall:
            worse.setdefault((each.subject, each.rate), each)
    return list(worse.values())


def _rate_regression(data: WeekData, each: Comparison) -> str:
    whose = f" for {each.subject[0]} {short_text(each.subject[1])}" if each.subject else ""
    chance = p_value(each.p_value or 0)
    lead = "Still worse" if data.is_old_setback(each) else "Worse"
    return f"{lead}{whose}: {change_text(each)} (p {f'< {chance[1:]}' if '<' in chance else f'= {chance}'})."


def _phase_regression(data: WeekData, phase: dict[str, Any]) -> str:
    began = day_text(phase["started_at"], data.week)
    text = (
        f"The runs since {began} are worse than those before"
        if phase["detected"]
        else f"The phase “{short_text(phase['phase'])}”, begun on {began}, is worse than the one before it"
    )
    text += f": the {'; the '.join(plain_reasons(phase['reasons']))}." if phase["reasons"] else "."
    return text + (f" Changed at its start: {phase['changed']}." if phase["changed"] else "")


def by_agent_and_model(data: WeekData) -> Iterator[Block]:
    # One agent or model that did all the work would only repeat the overall figures.
    tags = {
        tag: groups
        for tag, groups in data.groups.items()
        if not all(group.matches(data.overall) for group in groups.values())
    }
    if tags:
        yield Heading(f"By {' and '.join(tags)}")
    for tag, groups in tags.items():
        labels = short_names(groups)
        shown = shown_rates([group.now for group in groups.values()])
        rates = [rate for rate in shown if rate.name in _GROUP_RATES]
        yield Table(
            (tag.capitalize(), *(LABELS[rate.name] for rate in rates), "Cost"),
            [
                (
                    labels[name],
                    *(_this_week(data, rate, group.now) for rate in rates),
                    None if group.now["cost_usd"] is None else Figure(cost_text(group.now)),
                )
                for name, group in groups.items()
            ],
        )
        if others := data.now["attempts"] - sum(group.now["attempts"] for group in groups.values()):
            why = f"no {tag} named" + (", or a less busy one" if len(groups) == MOST_GROUPS else "")
            yield Paragraph(f"This table leaves out {counted(others, 'attempt')} with {why}.", "aside")
        for name, group in groups.items():
            yield _group_section(data, labels[name], group, (tag, name))


def _group_section(data: WeekData, label: str, group: WeekWithReferences, subject: Subject) -> Section:
    verdicts = {each.verdict for each in data.comparisons if each.subject == subject}
    return Section(
        f"{label}: {'against earlier weeks' if group.references else 'all figures'}",
        [_table(data, group, subject)],
        badges=[Badge(verdict, TONES[verdict]) for verdict in sorted(verdicts & {"worse", "better"})],
    )


def _this_week(data: WeekData, rate: Rate, figures: Figures) -> str:
    text, note = rate_with_count(rate, figures), red_branch_note(data, rate, figures)
    return f"{text}, {note}" if note else Figure(text)


def _table(data: WeekData, week: WeekWithReferences, subject: Subject) -> Table | Facts:
    sides = [week.now, *week.references.values()]
    columns = ["Figure", "This week"]
    for reference in week.references:
        columns += [_REFERENCES[reference], f"Against {'last week' if reference == 'last week' else 'those'}"]
    rows: list[list[object]] = []
    for rate in shown_rates(sides):
        rows.append([LABELS[rate.name], _this_week(data, rate, week.now)])
        for reference, figures in week.references.items():
            comparison = comparison_of(data, rate, reference, subject)
            rows[-1] += [Figure(rate_with_count(rate, figures)), verdict_badge(comparison)]
    for label, (column, formatter) in _AMOUNTS.items():
        if any(side[column] for side in sides) and (data.has_agents or column != "mean_repairs"):
            rows.append([label, Figure(formatter(week.now))])
            for figures in week.references.values():
                rows[-1] += [Figure(formatter(figures)), None]
    return Table(columns, rows) if week.references else Facts([list(map(str, row)) for row in rows])
