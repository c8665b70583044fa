"""The first screen: what happened, in a few sentences and figures."""

from collections.abc import Iterator

import polars as pl

from ...core.records import UNASSIGNED
from ..blocks import Block, Paragraph, Tile, Tiles
from ..excerpts import shortened
from ..summary import strict_range, verdict
from ..text import counted, dollars, duration, percent
from .evidence import Evidence, Row, asked_for
from .limits import NAME_LENGTH

_WASTE = {
    "no_artifact": "produced nothing runnable",
    "repeated_failure": "repeated an earlier failure",
    "environment": "failed on the environment",
}


def subtitle(evidence: Evidence) -> str:
    [(first, last)] = evidence.database.rows(
        "SELECT min(started_at)::DATE, max(started_at)::DATE FROM attempts"
    )
    parts = (
        first and (f"{first} (UTC)" if first == last else f"{first} to {last} (UTC)"),
        counted(evidence.totals["families"], "family", "families"),
        counted(evidence.totals["attempts"], "attempt"),
        (asked := asked_for(evidence.filters)) and f"only {asked}",
    )
    return " · ".join(filter(None, parts))


def what_happened(evidence: Evidence) -> Iterator[Block]:
    yield verdict(evidence.totals)
    yield Tiles(list(_tiles(evidence.totals, evidence.spent)))
    if evidence.totals["families"]:
        yield Paragraph(" ".join(_outcomes(evidence)))
    yield Paragraph(" ".join(_spending(evidence)))
    if not (unassigned := evidence.families.filter(family=UNASSIGNED)).is_empty():
        attempts = counted(unassigned["attempts"].item(), "attempt")
        yield Paragraph(
            f"Family counts leave out {attempts} of no known family, listed as {UNASSIGNED}.", "aside"
        )


def time_and_cost(duration_ms: float | None, cost_usd: float | None) -> str:
    """Whichever of the two is known, such as `41 min and $16.85`."""
    return " and ".join(filter(None, (duration(duration_ms), dollars(cost_usd))))


def _tiles(totals: Row, spent: Row) -> Iterator[Tile]:
    of_all = f"of {totals['families']:,}"
    strict_rate, strict = strict_range(totals)
    yield Tile(
        "Repair convergence",
        percent(totals["repair_convergence"]),
        f"{totals['converged']:,} {of_all} ended green",
    )
    yield Tile("Strict convergence", strict_rate, f"{strict} {of_all} with no test weakened")
    yield Tile(
        "False greens",
        f"{totals['false_greens']:,}",
        f"of {totals['converged']:,} that ended green",
        "bad" if totals["false_greens"] else "plain",
    )
    yield Tile(
        "First pass",
        percent(totals["first_pass_rate"]),
        f"{totals['first_pass']:,} {of_all} needed no repair",
    )
    yield Tile(
        "Wasted attempts",
        percent(spent["wasted_share"]),
        f"{spent['wasted_attempts']:,} of {spent['attempts']:,}",
    )


def _outcomes(evidence: Evidence) -> Iterator[str]:
    totals = evidence.totals
    families = counted(totals["families"], "family", "families")
    yield f"{totals['strict_verified']:,} of {families} really converged: green, with no test weakened."
    for outcome, one, several in (
        ("false_green", "only looks fixed", "only look fixed"),
        ("unverified", "is green but cannot be verified", "are green but cannot be verified"),
        ("not_converged", "has not converged", "have not converged"),
    ):
        if names := evidence.with_outcome(outcome)["family"].to_list():
            named = (
                f" ({', '.join(shortened(name, NAME_LENGTH) for name in names)})" if len(names) <= 3 else ""
            )
            yield f"{counted(len(names), one, several)}{named}."
    regressed = evidence.view("phases").filter(regression=True)["phase"]
    if regressed.len() == 1:
        yield f"{shortened(regressed[0], NAME_LENGTH)} regressed against the phase before it."
    elif regressed.len():
        yield f"{regressed.len():,} phases regressed, most recently {shortened(regressed[-1], NAME_LENGTH)}."


def _spending(evidence: Evidence) -> Iterator[str]:
    spent = evidence.spent
    attempts = counted(spent["attempts"], "attempt")
    if took := time_and_cost(spent["duration_ms"], spent["cost_usd"]):
        yield f"The {attempts} took {took}."
    if not spent["wasted_attempts"]:
        yield "No attempt was wasted."
    else:
        wasted = evidence.view("waste").filter(pl.col("attempts") > 0, pl.col("category") != "productive")
        causes = (
            f"{row['attempts']:,} {_WASTE[row['category']]}"
            for row in wasted.sort("attempts", descending=True, maintain_order=True).to_dicts()
        )
        lost = time_and_cost(spent["wasted_duration_ms"], spent["wasted_cost_usd"])
        count = counted(spent["wasted_attempts"], "attempt was", "attempts were")
        yield f"{count} wasted{lost and f', at {lost}'}: {', '.join(causes)}."
        worst = evidence.families.sort("wasted_attempts", descending=True, maintain_order=True).row(
            0, named=True
        )
        if evidence.families.height > 1 and worst["wasted_attempts"] * 2 > spent["wasted_attempts"]:
            name = shortened(worst["family"], NAME_LENGTH)
            yield f"{name} accounts for {worst['wasted_attempts']:,} of those."
    if not spent["costed_attempts"]:
        yield "No report states its cost."
    elif spent["costed_attempts"] < spent["attempts"]:
        yield f"The cost is known for only {spent['costed_attempts']:,} of {attempts}."
