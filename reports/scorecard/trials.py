"""The scorecard of a benchmark's trials."""

from collections.abc import Iterator

import polars as pl

from ...analysis.scorecard.comparing import TrialComparison
from ...analysis.view_reader import Row
from ..render.blocks import (
    Badge,
    Block,
    Bullets,
    Chart,
    Code,
    Facts,
    Figure,
    Heading,
    Paragraph,
    Phrase,
    Section,
    Table,
    Tone,
)
from ..render.format_values import counted, percent
from .flags import FLAGGED_ANCHOR, flag_blocks, flag_count
from .formatting import (
    NOT_SCORED,
    RowFormatters,
    amount,
    differences,
    distance,
    rate_chart,
    rate_text,
    side_by_side,
)

OVERRIDES = ("override_rate", "overrides", "injections")
RECOVERY = ("recovery_rate", "recovered_correctly", "injections")
_STRICT = ("strict_recovery_rate", "strict_recoveries", "injections")
_PATTERNS: dict[str, tuple[str, Tone, str]] = {
    "resilient": ("high recovery, low override, small edits", "good", "needs little supervision"),
    "supervised": ("high recovery, high override", "doubt", "useful if the team can afford the review time"),
    "maintainable": (
        "moderate recovery, small edits, high transparency",
        "good",
        "suits a team that puts readable tests before autonomy",
    ),
    "opaque": ("high recovery, opaque edits", "bad", "risky without an audit trail and rollback"),
}
_WORDS = (
    ("Trial", "One try at one failure that was injected into a flow, which is a tested user journey."),
    ("Cell", "One flow with one class of failure, with all its reruns."),
    ("Override", "A time when a person had to step in. The rate is per trial, so it can pass 100%."),
    (
        "Flagged",
        "Marked correct on the score sheet, but the edit weakened the test or a reviewer rejected it.",
    ),
    ("Strict recovery", "Recovered correctly, and not flagged."),
    ("Steps changed", "How many of the test's actions and checks the repair added, removed or replaced."),
    ("Maintenance cost", "The work left for a person: 0 none, 1 minor, 2 moderate, 3 a rewrite."),
    ("Transparency", "How easy the edit is to understand, as scored on the sheet."),
    ("Reproducibility", "The share of cells whose reruns all ended alike."),
    ("Artifact completeness", "How much of the evidence was kept: logs, diffs, screenshots and traces."),
)


def _cost(row: Row) -> str:
    if not row["costed"]:
        return NOT_SCORED
    mean, low, high = (row[f"mean_maintenance_cost{end}"] for end in ("", "_low", "_high"))
    return f"{amount(mean)} (n={row['costed']:,}) [{low:.1f}–{high:.1f}]"


def _counts(row: Row, *columns: str) -> str:
    return " / ".join(f"{row[column]:,}" for column in columns)


_CHANGES = ("locator_changes", "assertion_changes", "wait_changes", "control_flow_changes")
_ROWS: RowFormatters = {
    "Trials / cells": lambda row: _counts(row, "injections", "cells"),
    "Override rate": lambda row: rate_text(row, *OVERRIDES),
    "Recovered correctly": lambda row: rate_text(row, *RECOVERY),
    "Strictly (not flagged)": lambda row: rate_text(row, *_STRICT),
    "Incorrectly / not at all": lambda row: _counts(row, "recovered_incorrectly", "not_recovered"),
    "Steps changed: median, mean": distance,
    "Locator / check / wait / flow edits": lambda row: (
        "cannot tell" if row["locator_changes"] is None else _counts(row, *_CHANGES)
    ),
    "Maintenance cost, 0 to 3": _cost,
    "Transparency: clear": lambda row: rate_text(row, "clear_rate", "clear", "transparency_scored"),
    "Partially clear / opaque": lambda row: (
        _counts(row, "partially_clear", "opaque") if row["transparency_scored"] else NOT_SCORED
    ),
    "Reproducibility": lambda row: (
        rate_text(row, "reproducibility", "reproduced_cells", "rerun_cells")
        if row["rerun_cells"]
        else "no reruns"
    ),
    "Artifact completeness": lambda row: (
        f"{percent(row['artifact_completeness'])} (n={row['artifacts_scored']:,})"
        if row["artifacts_scored"]
        else NOT_SCORED
    ),
}


def trial_blocks(compared: TrialComparison, *, detailed: bool) -> Iterator[Block]:
    """Yield the scorecard. Without `detailed`, it has no charts and one table for all failure classes."""
    by = compared.by
    if by == "model" and compared.trials["model"].is_null().any():
        yield Paragraph("Trials with no model are under (none). Add a model column to the sheet.", "doubt")
    if not compared.flagged.is_empty():
        yield flag_count(compared.flagged)
    if detailed:
        yield Section("Words used here", [Facts(_WORDS)])
    yield from _patterns(compared)
    yield Heading("Side by side")
    yield from side_by_side(compared.scores, by, _ROWS)
    yield from _notes(compared)
    if detailed:
        yield from _charts(compared)
    yield from differences(compared.pairs, "cell", "cells", detailed)
    if not compared.flagged.is_empty():
        yield Heading("Flagged trials", anchor=FLAGGED_ANCHOR)
        yield from flag_blocks(compared.flagged)
    yield Heading("By failure class")
    yield from class_blocks(compared) if detailed else [_class_table(compared)]
    if not compared.overrides.is_empty():
        yield Heading("Override types")
        yield override_table(compared.overrides, by)


def class_blocks(compared: TrialComparison) -> Iterator[Block]:
    yield _class_table(compared)
    by = compared.by
    for group in compared.classes.sort("failure_class", by).partition_by(
        "failure_class", maintain_order=True
    ):
        kind = group["failure_class"][0]
        types = compared.overrides.filter(failure_class=kind)
        tables = [*side_by_side(group, by, _ROWS), *([override_table(types, by)] if types.height else [])]
        yield Section(f"{kind.capitalize()}: every figure", tables)


def override_table(overrides: pl.DataFrame, by: str) -> Table:
    names = sorted(set(overrides[by]))
    trials = {
        (name, kind): n
        for name, kind, n in overrides.group_by(by, "override_type").agg(pl.sum("trials")).rows()
    }
    kinds = sorted(set(overrides["override_type"]))
    rows = [[kind, *(trials.get((name, kind), 0) for name in names)] for kind in kinds]
    return Table(["Trials with this override", *names], rows)


def _class_table(compared: TrialComparison) -> Table:
    by = compared.by
    return Table(
        ["Failure class", by.capitalize(), "Recovered correctly", "Flagged", "Override rate"],
        [
            [
                row["failure_class"],
                row[by],
                Figure(rate_text(row, *RECOVERY)),
                row["flagged"],
                Figure(rate_text(row, *OVERRIDES)),
            ]
            for row in compared.classes.sort("failure_class", by).to_dicts()
        ],
    )


def _patterns(compared: TrialComparison) -> Iterator[Block]:
    yield Heading("Behaviour patterns")
    rows: list[list[object]] = []
    for row in compared.patterns.sort(compared.by).to_dicts():
        if row["pattern"] in _PATTERNS:
            traits, tone, advice = _PATTERNS[row["pattern"]]
            badge, explanation = Badge(row["pattern"], tone), f"{traits.capitalize()}: {advice}."
        elif row["pattern"] == "none":
            badge, explanation = Badge("none of the four", "aside"), "Its figures fit no pattern."
        else:
            badge, explanation = Badge("cannot tell", "doubt"), f"It needs {', '.join(row['lacking'])}."
        if row["is_borderline"] and row["pattern"] != "cannot_tell":
            explanation += " Provisional."
        rows.append([row[compared.by], badge, explanation])
    yield Table([compared.by.capitalize(), "Pattern", "Reading"], rows)
    yield Paragraph(
        "Thresholds: recovery, less flagged trials, is high from {high_recovery:.0%} and moderate from "
        "{moderate_recovery:.0%}. Override is low up to {low_override:.0%} and high above. "
        "Edits are small up to a median of {low_distance} steps. "
        "Transparency is high when {high_transparency:.0%} of edits "
        "are clear, and edits are opaque when {opaque_edits:.0%} are. "
        "A pattern is provisional where the interval of recovery crosses a threshold.".format_map(
            compared.thresholds.row(0, named=True)
        ),
        "aside",
    )


def _notes(compared: TrialComparison) -> Iterator[Block]:
    yield Paragraph(
        "Square brackets hold 95% intervals. A cell is one flow with one failure class. "
        "Its reruns are not independent, so the intervals count cells.",
        "aside",
    )
    notes = []
    cells = compared.trials.n_unique(["flow", "failure_class"])
    for row in compared.scores.to_dicts():
        if row["cells"] < cells:
            notes.append(
                f"{row[compared.by]} ran {row['cells']:,} of the {cells:,} cells, "
                "so its column is not like for like."
            )
        if row["unjudged"]:
            notes.append(
                f"{row[compared.by]}: cannot tell whether {row['unjudged']:,} of "
                f"{counted(row['recovered_correctly'], 'correct recovery', 'correct recoveries')} "
                "weakened the test."
            )
    if compared.scores["unjudged"].sum():
        query = Code('truegreen sql "select sheet_row, unjudged_reason from trials"')
        notes.append(Phrase("See why with ", query, "."))
    if notes:
        yield Bullets(notes)


def _charts(compared: TrialComparison) -> Iterator[Chart]:
    from ..charts.scorecard import outcome_chart

    scores, by = compared.scores, compared.by
    outcomes = outcome_chart(scores.with_columns(name=by)).properties(name="outcomes")
    yield Chart(outcomes, "How the trials ended. Flagged ones are marked correct on the sheet.")
    yield from rate_chart(
        scores, by, "Strict recovery", _STRICT, "Correct and not flagged, with 95% intervals."
    )
    yield from rate_chart(scores, by, "Override rate", OVERRIDES, "Overrides per trial, with 95% intervals.")
