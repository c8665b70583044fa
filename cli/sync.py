"""The command that exchanges history with a shared folder or bucket."""

from typing import Annotated

import typer

from ..core.wording import counted, listed
from .options import DEFAULT_DB, DbOption, GivenOptions, with_filters
from .output import remark
from .stores import open_store


@with_filters
def sync(
    url: Annotated[
        str, typer.Argument(metavar="URL", help="A folder, or s3://, gs:// or az://BUCKET/FOLDER.")
    ],
    filters: GivenOptions,
    push: Annotated[bool, typer.Option("--push", help="Only send what is new here.")] = False,
    pull: Annotated[
        bool, typer.Option("--pull", help="Only fetch what is new there. Takes filters.")
    ] = False,
    compact: Annotated[
        bool, typer.Option("--compact", help="Then merge its small files, and erase what was forgotten.")
    ] = False,
    db: DbOption = DEFAULT_DB,
) -> None:
    """Share one history through a folder or bucket.

    Pulls what the store lacks, and pushes what the shared history lacks. Any number of machines can do
    so at once. What one of them has forgotten is removed on all. A bucket needs the extra truegreen[cloud],
    and takes its credentials from the usual environment variables. A file that cannot be read is named,
    the rest is exchanged, and the exit code is 1.

    \b
    Example:
      truegreen sync s3://acme-ci/truegreen
      truegreen sync /mnt/team/history --pull --since 2026-03-01
    """
    result = open_store(db).sync(url, push=push, pull=pull, compact=compact, **filters)
    for message in result.remarks:
        remark(message)
    for message in result.refused:
        remark(f"Error: {message}")
    done = []
    if pull or not push:
        done.append(f"Pulled {_describe(result.pulled)}.")
    if push or not pull:
        done.append(f"Pushed {_describe(result.pushed)}.")
    if compact:
        done.append(f"Compacted {counted(result.compacted, 'file')}.")
    remark(" ".join(done))
    if result.refused:
        raise typer.Exit(1)


def _describe(counts: dict[str, int]) -> str:
    return listed([counted(count, kind) for kind, count in counts.items()]) or "nothing new"
