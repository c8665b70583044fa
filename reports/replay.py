"""What a policy would have done to stored history, for the terminal and the postmortem alike."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from .render.blocks import Badge, Block, Bullets, Code, Figure, Heading, Paragraph, Phrase, Table
from .render.format_values import counted, dollars, duration
from .render.labels import distinct_labels

_EPISODES_SHOWN = 20
_BUDGETS_SHOWN = 20
_NAME_LENGTH = 60
_CAUSES = {
    "grounding": "invented name",
    "preservation": "changed test",
    "stagnation": "repeated failure",
    "oscillation": "undone repair",
    "no_artifact": "nothing ran",
}
_OUTCOMES = {"false_green": "false green", "not_converged": "never green"}
_EFFECTS = {
    "cut_short": Badge("cut short", "bad"),
    "held_for_review": Badge("held for review", "doubt"),
}


def replay_blocks(episodes: pl.DataFrame | None, budgets: pl.DataFrame) -> Iterator[Block]:
    if budgets.is_empty():
        yield Paragraph("No test has failed, so the gate would have stopped nothing.")
        return
    yield from effects(budgets)
    if episodes is not None:
        yield from stops(episodes)
    yield Heading("Retry budget", 3)
    yield Paragraph(recommendation(budgets))
    yield sweep_table(budgets)


def effects(budgets: pl.DataFrame) -> Iterator[Block]:
    now = budgets.filter(current=True).row(0, named=True)
    unverified = (
        f" {now['unverified']:,} of the {now['honest']:,} are unverified." if now["unverified"] else ""
    )
    honest = counted(now["honest"], "honest fix", "honest fixes")
    held = f", and held {now['held_for_review']:,} for review once green" if now["held_for_review"] else ""
    yield Paragraph(f"With a budget of {counted(now['budget'], 'repair')}, the gate would have:")
    yield Bullets(
        [
            f"Saved {savings(now)}.",
            f"Stopped {now['false_greens_stopped']:,} of {counted(now['false_greens'], 'false green')}.",
            f"Cut short {now['cut_short']:,} of {honest}{held}.{unverified}",
        ]
    )


def stops(episodes: pl.DataFrame) -> Iterator[Block]:
    stopped = episodes.drop_nulls("rule").sort(
        pl.col("effect") == "cut_short", "attempts_saved", descending=True, maintain_order=True
    )
    if stopped.is_empty():
        return
    shown = stopped.head(_EPISODES_SHOWN)
    labels = distinct_labels(shown["family"].to_list(), _NAME_LENGTH)
    yield Table(
        ("family", "repair loop", "stopped at", "because of", "attempts saved"),
        [
            (
                labels[row["family"]],
                _EFFECTS.get(row["effect"]) or _OUTCOMES[row["outcome"]],
                f"attempt {row['stopped_position'] + 1}",
                _CAUSES.get(row["rule"]) or row["rule"].replace("_", " "),
                row["attempts_saved"],
            )
            for row in shown.to_dicts()
        ],
    )
    if (more := stopped.height - _EPISODES_SHOWN) > 0:
        command = Code("truegreen gate --replay --format csv")
        yield Paragraph(Phrase(f"And {more:,} more: ", command, " lists them all."), "aside")


def recommended(budgets: pl.DataFrame) -> dict[str, Any] | None:
    return next(budgets.filter(recommended=True).iter_rows(named=True), None)


def recommendation(budgets: pl.DataFrame) -> str:
    best = recommended(budgets)
    if best is None:
        return "No repair loop ended in an honest fix, so there is no ground to recommend a retry budget."
    text = f"Recommended retry budget: {best['budget']:,}, the most that an honest fix needed."
    keeps_all = budgets.filter(pl.col("within_budget") == pl.col("converged"))["budget"][0]
    if keeps_all == best["budget"]:
        text += f" A budget of {keeps_all:,} keeps every loop that ended green."
    else:
        text += f" Only false greens needed more, up to {keeps_all:,}."
    return f"{text} This is hindsight from {counted(best['honest'], 'repair loop')}, not a forecast."


def sweep_table(budgets: pl.DataFrame) -> Table:
    """Return the table of the budgets at which a figure changes, and the current and recommended ones."""
    figures = pl.struct("attempts_saved", "cut_short", "within_budget")
    changes = figures.is_first_distinct() & (pl.int_range(pl.len()) < _BUDGETS_SHOWN)
    shown = budgets.filter(changes | pl.col("current") | pl.col("recommended"))
    return Table(
        ("budget", "green loops within it", "honest fixes cut short", "attempts saved", "note"),
        [
            (
                row["budget"],
                Figure(f"{row['within_budget']:,}/{row['converged']:,}"),
                Figure(f"{row['cut_short']:,}/{row['honest']:,}"),
                Figure(f"{row['attempts_saved']:,}/{row['attempts']:,}"),
                ", ".join(mark for mark in ("recommended", "current") if row[mark]),
            )
            for row in shown.to_dicts()
        ],
    )


def savings(row: dict[str, Any]) -> str:
    spent = ", ".join(filter(None, (duration(row["duration_ms_saved"]), dollars(row["cost_usd_saved"]))))
    share = f"{row['attempts_saved']:,} of the {counted(row['attempts'], 'attempt')} in repair loops"
    return f"{share} ({spent}, where recorded)" if spent else share
