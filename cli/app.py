"""The `truegreen` program: its commands, and the one place where errors become exit codes."""

import errno
import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..core.errors import TruegreenError, UsageError
from . import (
    analyses,
    classify,
    compare,
    demo,
    diff,
    duplicates,
    forget,
    gate,
    heals,
    ingest,
    phases,
    postmortem,
    query,
    record,
    review,
    weekly,
)
from .interrupts import end_on_ctrl_c
from .output import remark


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()  # Here typer ends quietly on a closed pipe; at exit, Python would complain.
        except (TruegreenError, OSError) as error:
            if isinstance(error, OSError) and error.errno == errno.EPIPE:
                raise
            remark(f"Error: {error}")
            raise typer.Exit(2 if isinstance(error, UsageError) else 1) from error
        return result


# Help is plain text, since loading rich would double its time.
app = typer.Typer(
    name="truegreen",
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    # With no default for --help, typer loads pydantic just to validate its absence.
    context_settings={"help_option_names": ["-h", "--help"], "default_map": {"help": False}},
)
app.command()(demo.demo)
app.command()(ingest.ingest)
app.command(context_settings=record.RECORD_SETTINGS)(record.record)
app.command()(gate.gate)
app.command()(analyses.summary)
app.command()(analyses.families)
app.command()(analyses.signatures)
app.command()(analyses.findings)
app.command()(analyses.repairs)
app.command()(analyses.waste)
app.command()(phases.phases)
app.command()(heals.heals)
app.command()(compare.compare)
app.command()(postmortem.postmortem)
app.command()(weekly.weekly)
app.command()(duplicates.duplicates)
app.command()(review.review)
app.command()(forget.forget)
app.command()(classify.classify)
app.command()(diff.diff)
app.command()(query.sql)
app.command()(query.schema)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"truegreen {version('truegreen')}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Did the tests really get fixed? Strict convergence for agents that write and repair tests.

    \b
    Example:
      truegreen ingest runs/
      truegreen summary
    """


def main() -> None:
    end_on_ctrl_c()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    app()
