"""Puts the heal report together, and the heal section of the other reports."""

from collections.abc import Iterator
from pathlib import PurePath

from ...analysis.filters import Filters, describe_filters
from ...analysis.heals.figures import HealFigures
from ...core.wording import first_few
from ..render.blocks import Block, Code, Document, Facts, Heading, Paragraph, Phrase, Section
from ..render.format_values import counted
from ..report import Report, with_named_charts
from . import benchmark, consensus, production, thresholds
from .formatting import short_names

_TITLE = "Locator heals"
_FILES_NAMED = 3
_TERMINAL_ROWS = 20
_PAGE_ROWS = 200
_WORDS = (
    ("Locator", "How a test finds an element on the page, such as a CSS selector."),
    ("Heal", "A healer's replacement for a broken locator. A false heal picks the wrong element."),
    ("Production", "Real test runs. Their logs say which heals were applied, and not which were right."),
)
_BENCHMARK_WORDS = (
    ("Benchmark", "Pages changed on purpose, so that the right answer is known. Each change is a scenario."),
    ("Surviving, removed", "Whether the element that the test meant is still on the changed page."),
    ("Score, threshold", "How sure the healer is of its pick, and the least score at which it accepts one."),
    ("Declined", "The healer applied no heal, and left the test to a person."),
    ("Provider", "A language model that the healer asks to vote for an element."),
)


def no_heals(filters: Filters) -> str:
    if asked := ", ".join(describe_filters(filters)):
        undated = (
            " A benchmark's votes file has no time." if filters.get("since") or filters.get("until") else ""
        )
        return f"No heal matches {asked}.{undated}"
    return Phrase(
        "The store holds no heals. Run ",
        Code("truegreen ingest"),
        " on Automation Sandbox's healing report or ablation "
        "votes, a Healenium report, or native reports with a heals list. ",
        Code("truegreen demo"),
        " has synthetic ones.",
    )


def heal_report(figures: HealFigures, filters: Filters) -> Report:
    if not figures.exist():
        return Report(Document(_TITLE, "No heals", [Paragraph(no_heals(filters), "doubt")]), {})
    blocks = list(heal_blocks(figures, on_a_page=True))
    sizes = (
        (figures.row("heal_production")["events"], "production event", "production events"),
        (figures.row("heal_totals")["scenarios"], "benchmark scenario", "benchmark scenarios"),
        (int(figures.view("heal_consensus")["asked"].sum()), "vote among providers", "votes among providers"),
    )
    parts = [counted(*size) for size in sizes if size[0]]
    parts += describe_filters(filters)
    return with_named_charts(Document(_TITLE, " · ".join(parts), blocks))


def heal_blocks(figures: HealFigures, *, on_a_page: bool = False) -> Iterator[Block]:
    """Yield each part for which there is data. Production heals come first, since they call for action."""
    yield from _verdicts(figures)
    yield _log_files_note(figures.paths())
    if on_a_page:
        has_benchmark = figures.row("heal_totals")["scenarios"] or figures.view("heal_consensus").height
        yield Section("Words used here", [Facts(_WORDS + (_BENCHMARK_WORDS if has_benchmark else ()))])
    if figures.row("heal_production")["accepted"]:
        yield from production.production(figures, _PAGE_ROWS if on_a_page else _TERMINAL_ROWS)
    if figures.row("heal_totals")["scenarios"]:
        yield from benchmark.tiers(figures)
        yield from thresholds.sweep(figures, charts=on_a_page)
    if not figures.view("heal_consensus").is_empty():
        yield from consensus.consensus(figures)
        yield from consensus.by_pool(figures)
        yield from consensus.by_provider(figures)
    elif not figures.row("heal_totals")["scenarios"]:
        yield Paragraph(
            "Precision, recall and a threshold sweep need a benchmark with known answers.", "aside"
        )


def heal_section(figures: HealFigures) -> Iterator[Block]:
    """Yield the postmortem's section on heals, or nothing if there are none."""
    if not figures.exist():
        return
    yield Heading(_TITLE, anchor="heals")
    yield from _verdicts(figures)
    if figures.row("heal_totals")["scenarios"]:
        yield benchmark.tier_table(figures)
    if not figures.view("heal_consensus").is_empty():
        yield consensus.verdict(figures)
    yield from production.known_false(figures.known_false(), production.SECTION_ROWS)
    yield from production.queue(figures.view("heal_queue"), production.SECTION_ROWS)
    yield Paragraph(Phrase(Code("truegreen heals"), " gives the detail."), "aside")


def _log_files_note(paths: list[str]) -> Paragraph:
    names = list(short_names(PurePath(path).name for path in paths).values())
    return Paragraph(f"From {first_few(names, _FILES_NAMED)}.", "aside")


def _verdicts(figures: HealFigures) -> Iterator[Paragraph]:
    if (real := figures.row("heal_production"))["events"]:
        yield production.verdict(real)
    if (totals := figures.row("heal_totals"))["scenarios"]:
        yield benchmark.verdict(totals)
