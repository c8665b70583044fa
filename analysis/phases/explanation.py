"""What each phase's comparisons come to, and what changed where it began."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import polars as pl

from .comparison import Comparison

VERDICT_COLUMNS = {"phase": pl.String, "verdict": pl.String, "reasons": pl.String, "changed": pl.String}

_NAMES = {
    "convergence": "convergence",
    "strict_convergence": "strict convergence",
    "first_pass_rate": "first-pass rate",
    "no_artifact_rate": "no-artifact rate",
}
_USUAL_SHARE = 0.05
_MOST_NAMED = 3
_NEARBY_ATTEMPTS = 5000


def verdicts(attempts: pl.DataFrame, comparisons: Sequence[Comparison]) -> pl.DataFrame:
    """One row for each phase, in time order. The first has nothing to be compared with."""
    tags = attempts.select("phase", "model", "agent", "commit").drop_nulls("phase")
    phases = {phase: frame for (phase,), frame in tags.partition_by("phase", as_dict=True).items()}
    by_phase: dict[str, list[Comparison]] = {}
    for row in comparisons:
        by_phase.setdefault(row.phase, []).append(row)
    rows: list[tuple[str | None, ...]] = [(phase, None, None, None) for phase in list(phases)[:1]]
    for previous, phase in pairwise(phases):
        found = {row.verdict for row in by_phase[phase]}
        verdict = next(each for each in ("regressed", "improved", "too_few", "no_change") if each in found)
        reasons = "; ".join(_reason(row) for row in by_phase[phase] if row.verdict == "regressed")
        changed = "; ".join(_changes(phases[previous], phases[phase]))
        rows.append((phase, verdict, reasons or None, changed or None))
    return pl.DataFrame(rows, VERDICT_COLUMNS, orient="row")


def _reason(row: Comparison) -> str:
    moved, unit = ("rose", "attempts") if row.metric == "no_artifact_rate" else ("fell", "trials")
    evidence = [f"{100 * (row.difference or 0):+.0f} points"]
    if row.adjusted_p is not None:
        evidence.append("adjusted p " + (f"= {row.adjusted_p:.3f}" if row.adjusted_p >= 0.001 else "< 0.001"))
    if row.note:
        evidence.append(row.note)
    return (
        f"{_NAMES[row.metric]} {moved} from {row.previous_count:,} of {row.previous_total:,} "
        f"to {row.count:,} of {row.total:,} {unit} ({', '.join(evidence)})"
    )


def _changes(before: pl.DataFrame, after: pl.DataFrame) -> Iterator[str]:
    for tag in ("model", "agent"):
        was = _usual(before[tag].tail(min(_NEARBY_ATTEMPTS, (before.height + 1) // 2)))
        now = _usual(after[tag].head(min(_NEARBY_ATTEMPTS, (after.height + 1) // 2)))
        if set(was) != set(now):
            yield f"{tag} {_listed(was)} → {_listed(now)}"
    last, first = before["commit"].drop_nulls().last(), after["commit"].drop_nulls().first()
    if last and first and last != first:
        yield f"commit {last!s:.12} → {first!s:.12}"


def _usual(values: pl.Series) -> list[str]:
    counts = Counter(values.to_list())
    return sorted(value or "(none)" for value, count in counts.items() if count >= _USUAL_SHARE * len(values))


def _listed(values: Sequence[str]) -> str:
    more = f" and {len(values) - _MOST_NAMED} more" if len(values) > _MOST_NAMED else ""
    return (", ".join(values[:_MOST_NAMED]) or "various") + more
