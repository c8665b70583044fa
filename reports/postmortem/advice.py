"""The next steps. Each is given only if a figure supports it."""

from collections.abc import Iterator
from itertools import islice

import polars as pl

from ...analysis.proofs import read_proofs
from ..render.blocks import Block, Bullets, Code, Heading, Link, Phrase
from ..render.format_values import counted, families_text
from ..replay import recommended, savings
from ..summary import false_green_cause
from . import limits
from .data import PostmortemData
from .opening import time_and_cost
from .words import phase_name, regression_text

Advice = Iterator[list[str | Link]]

_REPAIRS_TO_JUDGE_A_SIGNATURE = 10


def next_steps(data: PostmortemData) -> Iterator[Block]:
    advice = (Phrase(*step) for rule in _ADVICE_RULES for step in rule(data))
    if steps := list(islice(advice, limits.NEXT_STEPS)):
        yield Heading("Next steps", anchor="next-steps")
        yield Bullets(steps, ordered=True)


def _fix_proven(data: PostmortemData) -> Advice:
    if standing := read_proofs(data.database.frame).filter("standing").height:
        link = Link(counted(standing, "proven false green"), "proven")
        yield ["Undo the ", link, ", and fix the product so that the old tests pass."]


def _restore_checks(data: PostmortemData) -> Advice:
    if families := data.with_outcome("false_green")["family"].to_list():
        passes = counted(len(families), "family passes", "families pass")
        what = false_green_cause(data.weakenings)
        yield [
            f"Restore the {what}, and treat the failures that they silenced as possible product bugs. "
            f"{passes} with ",
            Link(what, "false-greens"),
            ": ",
            *data.names(families),
        ]


def _explain_regression(data: PostmortemData) -> Advice:
    for phase in data.regressions().tail(1).to_dicts():
        yield [
            "Find out what went wrong in ",
            Link(phase_name(phase), "phases"),
            f". {regression_text(data, phase)}",
        ]


def _finish_open_families(data: PostmortemData) -> Advice:
    if (still_open := data.with_outcome("not_converged")).height:
        count = counted(still_open.height, "family is", "families are")
        attempts = counted(int(still_open["attempts"].sum()), "attempt")
        yield [
            f"Have a person look at what still fails. {count} not green after {attempts}: ",
            *data.names(still_open["family"].to_list()),
        ]


def _stop_waste(data: PostmortemData) -> Advice:
    advice = {
        "no_artifact": (
            "Stop the loop when it yields no test, and fix the generator.",
            "produced nothing runnable",
        ),
        "environment": ("Check the environment before repairing.", "failed for reasons that no edit can fix"),
        "repeated_failure": (
            "Escalate when a failure comes back.",
            "ended just like an earlier one of their repair loop",
        ),
    }
    for row in data.wasted():
        action, what = advice[row["category"]]
        lost = time_and_cost(row["duration_ms"], row["cost_usd"])
        share = f"{row['attempts']:,} of {counted(data.totals['attempts'], 'attempt')}"
        yield [f"{action} ", Link(share, "waste"), f" {what}{lost and f' ({lost})'}."]


def _cap_retries(data: PostmortemData) -> Advice:
    if data.filters.get("family") is not None:
        return
    best = recommended(data.replay.budgets)
    if best and best["budget"] and best["attempts_saved"]:
        yield [
            "Put ",
            Code("truegreen gate"),
            " in the loop, with a ",
            Link("retry budget", "retry-budget"),
            f" of {best['budget']:,}. It would have saved {savings(best)}, and cut short "
            f"{best['cut_short']:,} of {counted(best['honest'], 'honest fix', 'honest fixes')}.",
        ]


def _review_findings(data: PostmortemData) -> Advice:
    if waiting := data.view("review_queue").height:
        count = counted(waiting, "finding waits", "findings wait")
        yield ["Work through the ", Link("review queue", "review-queue"), f". {count} for a decision."]


def _capture_sources(data: PostmortemData) -> Advice:
    if unverified := data.totals["unverified"]:
        families = families_text(data.totals["families"])
        yield [
            Link("Capture the test sources", "unverified"),
            f". The edits of {unverified:,} of {families} cannot be judged.",
        ]


def _improve_persistent_signature(data: PostmortemData) -> Advice:
    persistent = data.view("signature_clearance").filter(
        pl.col("repairs") >= _REPAIRS_TO_JUDGE_A_SIGNATURE,
        pl.col("clearance_rate") < 0.5,
        ~pl.col("signature").is_in(["non_executable_output", "unclassified"]),
    )
    for row in persistent.sort("clearance_rate", "signature").head(1).to_dicts():
        yield [
            "Improve how the agent handles ",
            Link(row["signature"], "signatures"),
            f". The next attempt cleared it {row['cleared']:,} of {row['repairs']:,} times.",
        ]


# The most important first: a false verdict, a failure, a doubt, then a cost.
_ADVICE_RULES = (
    _fix_proven,
    _restore_checks,
    _finish_open_families,
    _explain_regression,
    _capture_sources,
    _review_findings,
    _stop_waste,
    _cap_retries,
    _improve_persistent_signature,
)
