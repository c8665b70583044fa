"""The command that permanently removes attempts from the store."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from ..reports.render.format_values import counted
from .options import DEFAULT_DB, DbOption, filter_option
from .output import remark
from .stores import open_store

if TYPE_CHECKING:
    from ..store.forget import ForgetResult

_FAMILIES_NAMED = 5


def forget(
    run: Annotated[str | None, filter_option("run")] = None,
    family: Annotated[str | None, filter_option("family")] = None,
    before: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help="Only before then: 2026-03-02 or 2026-03-02T09:30, UTC by default."
        ),
    ] = None,
    sheet: Annotated[
        str | None,
        typer.Option("--sheet", metavar="FILE", help="Only the trials of this score sheet. Goes alone."),
    ] = None,
    commits: Annotated[
        bool, typer.Option("--commits", help="Only scanned commits: all, or those --before a time.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be removed.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first on a terminal.")] = False,
    db: DbOption = DEFAULT_DB,
) -> None:
    """Remove a run, a family or all before a date.

    Removes the attempts, heals and trials that match every option given, and the messages, sources and
    page snapshots that only they used. The store is rewritten, so that text is gone from the file. This
    cannot be undone. A family goes with its aliases. --before, given alone, removes scanned commits too.
    If nothing matches, the exit code is 1. A later sync removes the same on every machine that shares
    the history.

    \b
    Example:
      truegreen forget --run nightly-412
      truegreen forget --family checkout --before 2026-03-01 --dry-run
    """
    remove = partial(
        open_store(db).forget, run=run, family=family, before=before, sheet=sheet, commits=commits
    )
    if dry_run or (not yes and sys.stdin.isatty() and sys.stderr.isatty()):
        remark(f"Would remove {_describe_removal(remove(dry_run=True))}")
        if dry_run:
            return
        typer.confirm("Remove them for good?", abort=True, err=True)
    remark(f"Removed {_describe_removal(remove())}")


def _describe_removal(result: "ForgetResult") -> str:
    families = ", ".join(result.families[:_FAMILIES_NAMED])
    if others := result.families[_FAMILIES_NAMED:]:
        families += f" and {len(others):,} more"
    counts = {
        "commit": result.commits,
        "agent log": result.agent_logs,
        "trial": result.trials,
        "whole report": result.reports,
        "message": result.messages,
        "source text": result.sources,
        "page snapshot": result.page_snapshots,
        "heal": result.heals,
        "review decision": result.reviews,
    }
    related = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    attempts = f"{counted(result.attempts, 'attempt')} of {families}{related and f', with {related}'}"
    description = f"{attempts if result.attempts else related or 'an empty sheet'}."
    if result.trimmed_reports:
        description += f" Kept for other families: the rest of {counted(result.trimmed_reports, 'report')}."
    if result.is_shared:
        description += " The next sync removes the same from the shared history, for every machine."
    return description
