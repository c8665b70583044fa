"""The first screen: what happened, in a few sentences and figures."""

from collections.abc import Iterator

from ...analysis.agent_logs import read_logs
from ...analysis.postmortem.timeline import first_and_last_day
from ...analysis.proofs import read_proofs
from ...analysis.view_reader import Row
from ...core.records import UNASSIGNED
from ..failures import most_wasteful_family
from ..render.anchors import anchor_for
from ..render.blocks import Block, Bullets, Link, Paragraph, Phrase, Tile, Tiles
from ..render.format_values import counted, dollars, duration, families_text, percent
from ..summary import false_green_cause, strict_range, verdicts
from .data import OUTCOMES, PostmortemData, filters_text
from .words import STATUSES, phase_name, regressed_text

_VERDICTS = {
    "false_green": "{} only looks fixed: it passes with {false_green_cause}.",
    "not_converged": "{} did not end green.",
    "unverified": "Cannot tell whether {} really got fixed: it is green, but its edits cannot be judged.",
    "repaired": "{} really got fixed: it is green, with no test weakened.",
    "first_pass": "{} passed at its first attempt, and needed no repair.",
}
_FIRST_WORDS = (
    "A family is a spec file, or the unit that a report names; it has converged if it ended green. "
    "An attempt is one run of it. "
)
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
    *others, verdict = verdicts(data.totals, data.weakenings, read_proofs(frame), read_logs(frame))
    if _approved_weakenings(data) and isinstance(verdict, Paragraph) and verdict.tone in ("good", "plain"):
        verdict = Paragraph("No false greens, apart from the weakenings that a person approved.", "doubt")
    yield from (*others, verdict)
    yield Tiles([*_rate_tiles(data), _waste_tile(data.waste_totals)])
    if data.totals["families"]:
        yield Bullets([Phrase(*each) for each in _outcomes(data)])
    yield Paragraph(" ".join(_spending(data)))
    yield Paragraph(
        Phrase(_FIRST_WORDS, "The other terms are under ", Link("Words used here", "words"), "."), "aside"
    )
    if not (unassigned := data.families.filter(family=UNASSIGNED)).is_empty():
        attempts = counted(unassigned["attempts"].item(), "attempt")
        yield Paragraph(
            f"Family counts leave out {attempts} of no known family, listed as {UNASSIGNED}.", "aside"
        )


def what_happened_to_one(data: PostmortemData) -> Iterator[Block]:
    """Yield the opening for a single family: its outcome, in place of rates."""
    family = data.families.row(0, named=True)
    outcome, name = OUTCOMES[family["outcome"]], data.labels[family["family"]]
    text = _VERDICTS[family["outcome"]].format(name, false_green_cause=false_green_cause(data.weakenings))
    if _approved_weakenings(data) and outcome.tone == "good":
        yield Paragraph(f"{name} is green, with a weakened test that a person approved.", "doubt")
    else:
        yield Paragraph(text, outcome.tone)
    story = anchor_for("family", family["family"])
    evidence = "false-greens" if family["outcome"] == "false_green" else story
    last = f"last attempt: {STATUSES[family['status']].text}"
    repairs = family["max_retry"] and f"up to {counted(family['max_retry'], 'repair')} in a row"
    yield Tiles(
        [
            Tile("Outcome", outcome.text, last, outcome.tone, evidence),
            Tile("Attempts", f"{family['attempts']:,}", repairs or "no repair", leads_to=story),
            _waste_tile(data.waste_totals),
        ]
    )
    for approvals in _approvals(data):
        yield Paragraph(Phrase(*approvals))
    yield Paragraph(" ".join(_spending(data)))


def time_and_cost(duration_ms: float | None, cost_usd: float | None) -> str:
    """Format whichever of the two is known, such as `41 min and $16.85`."""
    return " and ".join(filter(None, (duration(duration_ms), dollars(cost_usd))))


def _rate_tiles(data: PostmortemData) -> Iterator[Tile]:
    totals = data.totals
    false_greens = "false-greens" if totals["false_greens"] else None
    of_all = f"of {totals['families']:,}"
    strict_rate, strict = strict_range(totals)
    yield Tile(
        "Repair convergence",
        percent(totals["repair_convergence"]),
        f"{totals['converged']:,} {of_all} ended green",
        leads_to="families",
    )
    yield Tile(
        "Strict convergence",
        strict_rate.replace("% to ", "\N{EN DASH}"),
        f"{strict} {of_all} with no test weakened" + " unless approved" * bool(_approved_weakenings(data)),
        leads_to=false_greens or ("unverified" if totals["unverified"] else "families"),
    )
    yield Tile(
        "False greens",
        f"{totals['false_greens']:,}",
        f"of {totals['converged']:,} that ended green",
        "bad" if totals["false_greens"] else "plain",
        false_greens or "families",
    )
    yield Tile(
        "First pass",
        percent(totals["first_pass_rate"]),
        f"{totals['first_pass']:,} of {totals['first_pass_families']:,} needed no repair",
        leads_to="families",
    )


def _waste_tile(waste_totals: Row) -> Tile:
    return Tile(
        "Wasted attempts",
        percent(waste_totals["wasted_share"]),
        f"{waste_totals['wasted_attempts']:,} of {waste_totals['attempts']:,}",
        leads_to="waste",
    )


def _outcomes(data: PostmortemData) -> Iterator[list[str | Link]]:
    totals = data.totals
    families = families_text(totals["families"])
    unless = " without approval" * bool(_approved_weakenings(data))
    yield [
        f"{totals['strict_verified']:,} of {families} really converged: green, with no test weakened{unless}."
    ]
    yield from _approvals(data)
    for outcome, one, several in (
        ("false_green", "only looks fixed", "only look fixed"),
        ("unverified", "is green but cannot be verified", "are green but cannot be verified"),
        ("not_converged", "did not end green", "did not end green"),
    ):
        if names := data.with_outcome(outcome)["family"].to_list():
            yield [f"{counted(len(names), one, several)}: ", *data.names(names)]
    regressed = data.regressions().to_dicts()
    if len(regressed) == 1:
        yield [Link(regressed_text(regressed[0]), "phases"), " against the phase before it."]
    elif regressed:
        latest = Link(phase_name(regressed[-1]), "phases")
        yield [f"{len(regressed):,} phases regressed, most recently ", latest, "."]


def _approved_weakenings(data: PostmortemData) -> int:
    return data.approved.filter(verdict="weakened").height


def _approvals(data: PostmortemData) -> Iterator[list[str | Link]]:
    weakenings = _approved_weakenings(data)
    counts = {"approved weakening": weakenings, "approved doubtful edit": data.approved.height - weakenings}
    if what := " and ".join(counted(count, noun) for noun, count in counts.items() if count):
        verb = "is" if data.approved.height == 1 else "are"
        yield [
            Link(what, "approved"),
            f" {verb} still in the tests: ",
            *data.names(data.approved["family"].unique(maintain_order=True).to_list()),
        ]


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
            name = data.labels[worst["family"]]
            yield f"{name} accounts for {worst['wasted_attempts']:,} of those."
    if not waste_totals["costed_attempts"]:
        yield "No report states its cost."
    elif waste_totals["costed_attempts"] < waste_totals["attempts"]:
        yield f"The cost is known for only {waste_totals['costed_attempts']:,} of {attempts}."
