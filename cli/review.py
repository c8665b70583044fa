"""The command that lists open findings and records decisions, by flags or by prompt."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import UsageError
from .options import DEFAULT_DB, DbOption, Format, FormatOption, GivenOptions, with_filters
from .output import remark, show_blocks, show_rows
from .stores import open_store, read_views

if TYPE_CHECKING:
    import polars as pl

    from ..store.store import Store

_ANSWERS = {"a": "approved", "r": "rejected"}


def _ids_option(flag: str, text: str) -> object:
    return typer.Option(flag, metavar="ID", help=f"{text} May be repeated.")


@with_filters
def review(
    filters: GivenOptions,
    approve: Annotated[list[str] | None, _ids_option("--approve", "The change is legitimate.")] = None,
    reject: Annotated[list[str] | None, _ids_option("--reject", "The change is not legitimate.")] = None,
    reopen: Annotated[list[str] | None, _ids_option("--reopen", "Withdraw a decision.")] = None,
    correct: Annotated[
        list[str] | None,
        _ids_option(
            "--correct", "A heal picked the right element; with --signature, relabel a failure's fingerprint."
        ),
    ] = None,
    false: Annotated[list[str] | None, _ids_option("--false", "A heal picked the wrong element.")] = None,
    signature: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="With --correct: a signature, environment or none. May be repeated."
        ),
    ] = None,
    reason: Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why you decide so.")] = "",
    reviewer: Annotated[
        str | None, typer.Option("--reviewer", metavar="NAME", help="Who decides; your login by default.")
    ] = None,
    prompt: Annotated[
        bool | None,
        typer.Option("--prompt/--list", help="Ask about each open finding; the default on a terminal."),
    ] = None,
    log: Annotated[bool, typer.Option("--log", help="Show the decisions made so far.")] = False,
    db: DbOption = DEFAULT_DB,
    output: FormatOption = Format.TABLE,
) -> None:
    """Approve or reject findings, heals and trials.

    With no decision, lists the open findings or, on a terminal, asks about each.

    An approved finding stops counting against strict convergence. A rejected one keeps standing until it
    is undone. Decisions are kept with who, when and why, and survive ingesting again. The first few
    characters of an id are enough.

    Flagged trials of a score sheet are listed too. An approved one counts as recovered again, and a rejected
    one is flagged whatever its files show.

    A locator heal from `truegreen heals` is marked --correct or --false. A false one makes its family a
    false green; name the family with --family if the heal has none.

    \b
    Example:
      truegreen review
      truegreen review --approve 3fa9c1 --reason "The coupon was withdrawn"
      truegreen review --correct 77b02e --signature environment --reason "Staging was down"
      truegreen review --false 5d41c8 --family checkout --reason "It clicked Cancel, not Submit"
    """
    from ..reports.reviews import decision_blocks, queue_blocks

    given = {"approved": approve, "rejected": reject, "reopened": reopen}
    decisions = {decision: ids for decision, ids in given.items() if ids}
    if len(decisions) + bool(correct) + bool(false) > 1:
        raise UsageError("give one kind of decision at a time, each with its own reason")
    if log and (decisions or correct or false or filters):
        raise UsageError("--log only shows the decisions made, all of them; leave out decisions and filters")
    if signature and not correct:
        raise UsageError("--correct FINGERPRINT and --signature NAME go together")
    if correct and signature:
        for fingerprint in correct:
            corrected = open_store(db).correct(fingerprint, signature, reason=reason, reviewer=reviewer)
            remark(f"Corrected {corrected}.")
    elif heals := correct or false:
        reviewed = open_store(db).review_heals(
            *heals, correct=bool(correct), reason=reason, reviewer=reviewer, family=filters.get("family")
        )
        for heal_id in reviewed.heal_ids:
            remark(f"Marked heal {heal_id} as {'correct' if correct else 'false'}.")
        for line in reviewed.remarks:
            remark(line)
    elif decisions:
        [(decision, ids)] = decisions.items()
        for subject, subject_id in open_store(db).review(
            *ids, decision=decision, reason=reason, reviewer=reviewer
        ):
            remark(f"{decision.capitalize()} {subject} {subject_id}.")
    elif reason:
        raise UsageError("--reason goes with --approve, --reject, --reopen, --correct or --false")
    elif log:
        show_rows(open_store(db).sql("FROM reviews"), output, decision_blocks)
    else:
        [queue] = read_views(db, filters, "review_queue")
        if prompt is None:
            prompt = output is Format.TABLE and sys.stdin.isatty() and sys.stdout.isatty()
        if prompt and not queue.is_empty():
            _prompt_for_decisions(open_store(db), queue, reviewer)
        else:
            show_rows(queue, output, queue_blocks)
        _show_flagged_trials(open_store(db), filters, output)


def _show_flagged_trials(store: "Store", filters: GivenOptions, output: Format) -> None:
    from ..reports.scorecard.flags import flag_blocks, flag_count

    flagged = store.flagged_trials(**filters)
    if (waiting := flagged.filter(flagged["decision"].is_null())).is_empty():
        return
    if output in (Format.JSON, Format.CSV):
        remark(f"{flag_count(waiting).text} See them with `truegreen compare`.")
    else:
        print()
        show_blocks([flag_count(waiting), *flag_blocks(waiting)], output)


def _prompt_for_decisions(store: "Store", queue: "pl.DataFrame", reviewer: str | None) -> None:
    """Ask for a decision on each finding. Each is stored at once, so stopping halfway loses nothing."""
    from ..reports.findings import finding_edit

    for number, finding in enumerate(queue.to_dicts(), start=1):
        show_blocks([finding_edit(finding)])
        question = f"\n{number} of {queue.height}: [a]pprove, [r]eject, [s]kip or [q]uit"
        while (answer := typer.prompt(question, default="s", err=True).strip().lower()[:1]) not in tuple(
            "arsq"
        ):
            remark("Answer a, r, s or q.")
        if answer == "q":
            return
        if decision := _ANSWERS.get(answer):
            while not (reason := typer.prompt("Why", err=True).strip()):
                remark("A decision needs a reason.")
            store.review(finding["finding_id"], decision=decision, reason=reason, reviewer=reviewer)
            remark(f"{decision.capitalize()}.")
        remark("")
