"""The command that checks a repository's history into the store."""

from typing import Annotated

import typer

from ..reports.render.format_values import counted
from .options import (
    DEFAULT_DB,
    ClusterOption,
    DbOption,
    Format,
    FormatOption,
    GivenOptions,
    RepoOption,
    with_filters,
)
from .output import remark, scan_progress, show_rows
from .stores import open_store


@with_filters
def scan(
    filters: GivenOptions,
    revisions: Annotated[
        str, typer.Argument(metavar="[RANGE]", help="BASE..HEAD, or a branch or commit for all its history.")
    ] = "HEAD",
    repo: RepoOption = None,
    cluster: ClusterOption = None,
    db: DbOption = DEFAULT_DB,
    output: FormatOption = Format.TABLE,
) -> None:
    """Check each commit of a history into the store.

    Prints the commits worth a look, and each agent's rate. Commits are checked newest first, and no test is
    run. Results are saved as they come, so a second call checks only what is left or new. --since and
    --until choose what is checked, and the other filters what is printed. The exit code is 0 whatever is
    found, and 1 if not one commit could be checked.

    \b
    Example:
      truegreen scan --since 2026-01-01
      truegreen scan v1.0..main --repo ../shop --format json
    """
    from ..reports.commits import scan_blocks

    with open_store(db) as store, scan_progress() as progress:
        result = store.scan(revisions, repo or ".", progress=progress, cluster=cluster, **filters)
    show_rows(result.commits, output, lambda _: scan_blocks(result))
    for line in result.remarks:
        remark(line)
    failed = f", {result.failed:,} could not be checked" if result.failed else ""
    remark(f"{counted(result.checked, 'commit')} checked, {result.known:,} already known{failed}.")
    if result.failed and not (result.checked or result.known):
        raise typer.Exit(1)
