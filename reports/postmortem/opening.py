"""The first screen: what happened, in a few sentences and figures."""

from collections.abc import Iterator

from ...analysis.agent_logs import read_logs
from ...analysis.postmortem.timeline import first_and_last_day
from ...analysis.proofs import read_proofs
from ...analysis.view_reader import Row
from ...core.records import UNASSIGNED
from ..failures import most_wasteful_family
from ..render.blocks import Block, Bullets, Link, Paragraph, Phrase, Tile, Tiles
from ..render.excerpts import shortened
from ..render.format_values import counted, dollars, duration, families_text, percent
from ..summary import false_green_cause, strict_range, verdicts
from .data import OUTCOMES, PostmortemData, filters_text
from .limits import NAME_LENGTH
from .verdicts import weakenings

_VERDICTS = {
    "false_green": "{} only looks fixed: it passes with {false_green_cause}.",
    "not_converged": "{} has not converged.",
    "unverified": "Cannot tell whether {} really got fixed: it is green, but its edits cannot be judged.",
    "repaired": "{} really got fixed: it is green, with no test weakened.",
    "first_pass": "{} passed at its first attempt, and needed no repair.",
}
_WASTE = {
    "no_artifact": "produced nothing runnable",
    "repeated_failure": "repeated an earlier failure",
    "environment": "failed on the environment",
}


def subtitle(data: PostmortemData) -> str:
    first, last = first_and_last_day(data.database)
    parts = (
        first and (f"{first} (UTC)" if first == last else f"{first} to {last} (UTC)"),
        data.families.height > 1 and families_text(data.totals["families"]),
        counted(data.totals["attempts"], "attempt"),
        (asked := filters_text(data.filters | {"family": None})) and f"only {asked}",
    )
    return " · ".join(str(part) for part in parts if part)


def what_happened(data: PostmortemData) -> Iterator[Block]:
    frame = data.database.frame
    yield from verdicts(data.totals, weakenings(data), read_proofs(frame), read_logs(frame))
    yield Tiles([*_rate_tiles(data.totals), _waste_tile(data.waste_totals)])
    if data.totals["families"]:
        yield Bullets([Phrase(*each) if isinstance(each, list) else each for each in _outcomes(data)])
    yield Paragraph(" ".join(_spending(data)))
    if not (unassigned := data.families.filter(family=UNASSIGNED)).is_empty():
        attempts = counted(unassigned["attempts"].item(), "attempt")
        yield Paragraph(
            f"Family counts leave out {attempts} of no known family, listed as {UNASSIGNED}.", "aside"
        )


def what_happened_to_one(data: PostmortemData) -> Iterator[Block]:
    """Yield the opening for a single family: its outcome, in place of rates."""
    family = data.families.row(0, named=True)
    outcome, name = OUTCOMES[family["outcome"]], shortened(family["family"], NAME_LENGTH)
    text = _VERDICTS[family["outcome"]].format(name, false_green_cause=false_green_cause(weakenings(data)))
    yield Paragraph(text, outcome.tone)
    yield Tiles(
        [
            Tile(
                "Outcome", outcome.text, f"last attempt: {family['status'].replace('_', ' ')}", outcome.tone
            ),
            Tile("Attempts", f"{family['attempts']:,}", f"highest retry {family['max_retry']:,}"),
            _waste_tile(data.waste_totals),
        ]
    )
    yield Paragraph(" ".join(_spending(data)))


def time_and_cost(duration_ms: float | None, cost_usd: float | None) -> str:
    """Format whichever of the two is known, such as `41 min and $16.85`."""
    return " and ".join(filter(None, (duration(duration_ms), dollars(cost_usd))))


def _rate_tiles(totals: Row) -> Iterator[Tile]:
    of_all = f"of {totals['families']:,}"
    strict_rate, strict = strict_range(totals)
    yield Tile(
        "Repair convergence",
        percent(totals["repair_convergence"]),
        f"{totals['converged']:,} {of_all} ended green",
    )
    yield Tile(
        "Strict convergence",
        strict_rate.replace("% to ", "\N{EN DASH}"),
        f"{strict} {of_all} with no test weakened",
    )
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


def _waste_tile(waste_totals: Row) -> Tile:
    return Tile(
        "Wasted attempts",
        percent(waste_totals["wasted_share"]),
        f"{waste_totals['wasted_attempts']:,} of {waste_totals['attempts']:,}",
    )


def _outcomes(data: PostmortemData) -> Iterator[str | list[str | Link]]:
    totals = data.totals
    families = families_text(totals["families"])
    yield f"{totals['strict_verified']:,} of {families} really converged: green, with no test weakened."
    for outcome, one, several in (
        ("false_green", "only looks fixed", "only look fixed"),
        ("unverified", "is green but cannot be verified", "are green but cannot be verified"),
        ("not_converged", "has not converged", "have not converged"),
    ):
        if names := data.with_outcome(outcome)["family"].to_list():
            yield [f"{counted(len(names), one, several)}: ", *data.names(names)]
    regressed = data.regressions()["phase"]
    if regressed.len() == 1:
        yield f"{shortened(regressed[0], NAME_LENGTH)} regressed against the phase before it."
    elif regressed.len():
        yield f"{regressed.len():,} phases regressed, most recently {shortened(regressed[-1], NAME_LENGTH)}."


def _spending(data: PostmortemData) -> Iterator[str]:
    waste_totals = data.waste_totals
    attempts = counted(waste_totals["attempts"], "attempt")
    took = time_and_cost(waste_totals["duration_ms"], waste_totals["cost_usd"])
    yield f"The work took {attempts}{took and f' ({took})'}."
    if not waste_totals["wasted_attempts"]:
        yield "No attempt was wasted."
    else:
        causes = (f"{row['attempts']:,} {_WASTE[row['category']]}" for row in data.wasted())
        lost = time_and_cost(waste_totals["wasted_duration_ms"], waste_totals["wasted_cost_usd"])
        count = counted(waste_totals["wasted_attempts"], "was", "were")
        yield f"Of these, {count} wasted{lost and f' ({lost})'}: {', '.join(causes)}."
        if worst := most_wasteful_family(data.families, waste_totals["wasted_attempts"]):
            name = shortened(worst["family"], NAME_LENGTH)
            yield f"{name} accounts for {worst['wasted_attempts']:,} of those."
    if not waste_totals["costed_attempts"]:
        yield "No report states its cost."
    elif waste_totals["costed_attempts"] < waste_totals["attempts"]:
        yield f"The cost is known for only {waste_totals['costed_attempts']:,} of {attempts}."
