"""The `truegreen` program: its commands, and the one place where errors become exit codes."""

import gc
import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..core.errors import TruegreenError, UsageError
from ..core.gc_tuning import raised_gc_threshold
from . import (
    analyses,
    check,
    classify,
    compare,
    demo,
    diff,
    duplicates,
    export,
    forget,
    gate,
    heals,
    hook,
    ingest,
    init,
    phases,
    postmortem,
    query,
    record,
    review,
    scan,
    sync,
    weekly,
)
from .interrupts import end_on_ctrl_c
from .output import remark
from .streams import guard_streams

# Each heading of the help, by the first command under it.
_HEADINGS = {
    "check": "Start here",
    "demo": "Get results in",
    "gate": "Decide",
    "summary": "Analyse",
    "postmortem": "Report",
    "sql": "Work with the store",
    "diff": "With no store",
}


class _CommandGroup(TyperGroup):
    """Lists the commands under headings, and turns errors into a message and an exit code."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        width = max(map(len, self.commands))
        for name, command in self.commands.items():
            if name in _HEADINGS:
                rows = groups[_HEADINGS[name]] = []
            rows.append((name.ljust(width), command.get_short_help_str(formatter.width)))
        for heading, rows in groups.items():
            with formatter.section(heading):
                formatter.write_dl(rows)

    def main(self, *args: Any, **options: Any) -> Any:
        guard_streams()
        return super().main(*args, **options)

    def invoke(self, ctx: Any) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                print(end="", flush=True)  # A full disk is an error here; at exit, it would be a traceback.
        except (TruegreenError, OSError) as error:
            if isinstance(error, OSError) and error.filename:
                remark(f"Error: {error.filename}: {str(error.strerror).lower()}; check the path")
            else:
                remark(f"Error: {error}")
            raise typer.Exit(2 if isinstance(error, UsageError) else 1) from error


# Help is plain text, since loading rich would double its time.
app = typer.Typer(
    name="truegreen",
    cls=_CommandGroup,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    # With no default for --help, typer loads pydantic just to validate its absence.
    context_settings={"help_option_names": ["-h", "--help"], "default_map": {"help": False}},
)
app.command(cls=check.CheckCommand)(check.check)
app.command()(init.init)
app.command()(demo.demo)
app.command(context_settings=record.RECORD_SETTINGS)(record.record)
app.command()(ingest.ingest)
app.command()(scan.scan)
app.command()(gate.gate)
app.command()(review.review)
app.command()(analyses.summary)
app.command()(analyses.families)
app.command()(analyses.findings)
app.command()(analyses.repairs)
app.command()(analyses.signatures)
app.command()(analyses.waste)
app.command()(phases.phases)
app.command()(heals.heals)
app.command()(compare.compare)
app.command()(duplicates.duplicates)
app.command()(postmortem.postmortem)
app.command()(weekly.weekly)
app.command()(query.sql)
app.command()(query.schema)
app.command()(export.export)
app.command()(sync.sync)
app.command()(forget.forget)
app.command()(diff.diff)
app.command()(classify.classify)
app.command(context_settings=hook.HOOK_SETTINGS)(hook.hook)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"truegreen {version('truegreen')}")
        raise typer.Exit


@app.callback()
def _main_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Did the tests really get fixed? Finds the false greens of agents that write and repair tests.

    \b
    Example:
      truegreen check
      truegreen demo
      truegreen record -- npx playwright test
      truegreen gate
      truegreen summary --help
    """


def main() -> None:
    """Run the program."""
    end_on_ctrl_c()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with raised_gc_threshold():
            app()
    finally:
        gc.freeze()  # or Python would search every loaded module for garbage on its way out
