"""Heals in real test runs, which come with no ground truth."""

from collections.abc import Iterator

import polars as pl

from ...analysis.heals.figures import HealFigures
from ...analysis.view_reader import Row
from ..render.blocks import Block, Code, Heading, Paragraph, Phrase, Table, Tile, Tiles
from ..render.excerpts import shortened
from ..render.format_values import counted, percent
from .formatting import score, short_names

SECTION_ROWS = 10
_ID_LENGTH = 10
_REASON_LENGTH = 200
_REPEAT_KEY = ("family", "locator_key", "old_locator", "new_locator", "old_name", "new_name")


def verdict(totals: Row) -> Paragraph:
    if not totals["accepted"]:
        return Paragraph(f"In production, no heal was applied in {counted(totals['events'], 'event')}.")
    parts = [
        f"{totals[key]:,} {'is' if totals[key] == 1 else 'are'} {what}"
        for key, what in (
            ("false_heals", "known to be false"),
            ("correct_heals", "known to be correct"),
            ("unknown", "not yet reviewed"),
        )
        if totals[key]
    ]
    suspects = f", {totals['suspects']:,} of them suspect" if totals["suspects"] else ""
    return Paragraph(
        f"Of {counted(totals['accepted'], 'heal')} applied in production, {'; '.join(parts)}{suspects}.",
        "bad" if totals["false_heals"] else "doubt" if totals["unknown"] else "good",
    )


def production(figures: HealFigures, most: int) -> Iterator[Block]:
    totals = figures.row("heal_production")
    yield Heading("Production heals", anchor="heal-production")
    judged = f"{totals['false_heals']:,} of {counted(totals['judged'], 'judged heal')}"
    yield Tiles(
        [
            Tile(
                "Applied",
                f"{totals['accepted']:,}",
                f"of {counted(totals['events'], 'broken locator')} logged",
            ),
            Tile("Unknown", f"{totals['unknown']:,}", "applied and unreviewed, so not known to be correct"),
            Tile(
                "Suspect",
                f"{totals['suspects']:,}",
                "of the unknown look wrong",
                "doubt" if totals["suspects"] else "plain",
                leads_to="suspect-heals",
            ),
            Tile(
                "False, of judged",
                percent(totals["false_heals_per_judged"]) if totals["judged"] else "unknown",
                judged if totals["judged"] else "no heal has been judged right or false",
                "bad" if totals["false_heals"] else "plain",
                leads_to="false-heals",
            ),
        ]
    )
    if totals["judged"] and totals["unknown"]:
        yield Paragraph(
            "Judged heals are no random sample, so their rate need not hold for the rest.", "aside"
        )
    yield from known_false(figures.known_false(), most)
    yield from queue(figures.view("heal_queue"), most)


def known_false(heals: pl.DataFrame, most: int) -> Iterator[Block]:
    if heals.is_empty():
        return
    yield Heading("Known to be false", 3, "false-heals")
    rows = heals[:most].to_dicts()
    yield Table(
        ("Locator", "Heal", "Says who", "Id"),
        [
            (locator, change, _judged_by(heal), _short_id(heal))
            for heal, (locator, change) in zip(rows, _descriptions(rows), strict=True)
        ],
    ).without_empty_columns()
    if heals.height > most:
        latest = f"These are the latest {most:,} of {heals.height:,}. The view "
        yield Paragraph(Phrase(latest, Code("heals"), " has them all."), "aside")


def queue(suspects: pl.DataFrame, most: int | None) -> Iterator[Block]:
    """Yield the table of suspect heals. With `most`, a repeated heal is listed once, to leave room."""
    if suspects.is_empty():
        return
    shown = suspects
    if most is not None:
        shown = suspects.unique(_REPEAT_KEY, keep="first", maintain_order=True).head(most)
    yield Heading("Suspect heals, worst first", 3, "suspect-heals")
    rows = shown.to_dicts()
    yield Table(
        ("Locator", "Heal", "Why it is suspect", "Id"),
        [
            (
                locator,
                change
                + ("" if heal["score"] is None else f", score {score(heal['score'])}")
                + (f" ({heal['alike']:,} times)" if most and heal["alike"] > 1 else ""),
                "; ".join(heal["reasons"]),
                _short_id(heal),
            )
            for heal, (locator, change) in zip(rows, _descriptions(rows), strict=True)
        ],
    ).without_empty_columns()
    command = Code(f'truegreen review --false {_short_id(rows[0])} --reason "…"')
    parts = ["To record a false heal: ", command, ". For a correct one, use ", Code("--correct"), "."]
    if shown.height < suspects.height:
        parts += [f" For all {suspects.height:,}, run ", Code("truegreen heals --queue"), "."]
    yield Paragraph(Phrase(*parts), "aside")


def _short_id(heal: Row) -> Code:
    return Code(heal["heal_id"][:_ID_LENGTH])


def _descriptions(heals: list[Row]) -> list[tuple[str, str]]:
    """Return each heal's locator, and its change as `Submit → Cancel`: by name where the log has one."""
    texts = [
        (
            " · ".join(filter(None, (heal["family"], heal["locator_key"] or heal["test"]))),
            *(heal[f"{end}_name"] or heal[f"{end}_locator"] or "(not logged)" for end in ("old", "new")),
        )
        for heal in heals
    ]
    places = short_names(locator for locator, _, _ in texts)
    ends = short_names(end for _, *both in texts for end in both)
    return [(places[locator], f"{ends[old]} → {ends[new]}") for locator, old, new in texts]


def _judged_by(heal: Row) -> str:
    if heal["truth_source"] != "review":
        return "the log"
    return shortened(": ".join(filter(None, (heal["reviewer"], heal["review_reason"]))), _REASON_LENGTH)
