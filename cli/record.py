"""The command that runs the tests and stores the attempt."""

import shlex
import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from .options import DEFAULT_DB, DbOption, GivenOptions, with_tags
from .output import remark
from .stores import open_store

# All that follows the command's first word is the command's, with or without `--`.
RECORD_SETTINGS = {"allow_interspersed_args": False}


@with_tags
def record(
    command: Annotated[
        list[str], typer.Argument(metavar="-- COMMAND...", help="The command that runs the tests.")
    ],
    tags: GivenOptions,
    report: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="The report that the test command writes."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only write the attempt here, for ingest. No store is touched."),
    ] = None,
    db: DbOption = DEFAULT_DB,
) -> None:
    """Run the tests, and store the result with their sources.

    Playwright, pytest, Jest, Vitest, go test, cargo test, nextest, Maven, Gradle, dotnet test, RSpec and
    Minitest need no set-up, and keep their own reporters. For any other command, name its report or folder
    of reports with --report. Output, signals and the exit code pass through. A run that writes no report is
    still an attempt. If storing fails, the attempt is left on disk for ingest.

    \b
    Example:
      truegreen record --agent healer -- npx playwright test
      truegreen record --report junit.xml --out attempts -- make test
    """
    from ..core.records import Tags
    from ..core.settings import load_settings
    from ..recording import recorder

    of_the_store: list[str] = []

    def store(attempt: Path) -> list[str]:
        ingested = open_store(db).ingest(attempt)
        of_the_store.extend(ingested.remarks)
        return ingested.refused

    folder = (out or db.parent).expanduser()
    patterns = load_settings(db.expanduser().parent).secrets.patterns
    result = recorder.record(command, Tags(**tags), folder, report, None if out else store, patterns)
    counts = f"{result.passed:,} passed, {result.failed:,} failed" if result.has_report else "no report"
    lines = [*result.remarks, *of_the_store]
    if result.stored:
        lines.append(f"Recorded the attempt ({counts}) in {db}.")
    elif out:
        lines.append(f"Wrote the attempt ({counts}) to {result.path}")
    else:
        lines.append(f"The attempt is kept. Store it with: truegreen ingest {shlex.quote(str(result.path))}")
    with suppress(OSError):  # The terminal may have hung up.
        for line in lines:
            remark(f"truegreen: {line}")
    if result.exit_code < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-result.exit_code, signal.SIG_DFL)
        signal.raise_signal(-result.exit_code)
    raise typer.Exit(result.exit_code if result.exit_code >= 0 else 128 - result.exit_code)
