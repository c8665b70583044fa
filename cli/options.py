"""Options that several commands share, declared once so that they mean the same everywhere."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

DEFAULT_DB = Path("truegreen.duckdb")


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


DB_HELP = "The store, one DuckDB file."
DbOption = Annotated[Path, typer.Option("--db", envvar="TRUEGREEN_DB", metavar="FILE", help=DB_HELP)]
FORMAT = typer.Option("--format", case_sensitive=False, help="json and csv hold every column, unrounded.")
FormatOption = Annotated[Format, FORMAT]
OUTPUT = typer.Option(
    "--output", "-o", metavar="FILE", help="Write to this file, in the format of its ending."
)
OutputOption = Annotated[Path | None, OUTPUT]
# Each command has its own choices, so it gives the type.
BY = typer.Option("--by", case_sensitive=False, help="Group by this.")
PairsOption = Annotated[bool, typer.Option("--pairs", help="Show each pair, not each one alone.")]
SweepOption = Annotated[bool, typer.Option("--sweep", help="Show what each value of the limit would do.")]
RepoOption = Annotated[Path | None, typer.Option("--repo", metavar="DIR", help="The git repository to read.")]
ClusterOption = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Do the work on the Dask cluster with this scheduler."),
]
TzOption = Annotated[
    str | None,
    typer.Option("--tz", metavar="ZONE", help="A time zone: Europe/Berlin or +05:30. UTC by default."),
]

GivenOptions = dict[str, Any]
"""The options of a group that the user gave, by name: keyword arguments for the API."""

Command = Callable[..., None]


def _text_option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=text)


def _option_group(parameter: str, options: dict[str, tuple[str, str]]) -> Callable[[Command], Command]:
    """Return a decorator that adds text options to a command and passes them as one parameter."""
    group = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[str | None, _text_option(name, metavar, text)],
        )
        for name, (metavar, text) in options.items()
    ]

    def decorate(command: Command) -> Command:
        declared = inspect.signature(command).parameters
        added = [each for each in group if each.name not in declared]  # A command may have its own.

        @wraps(command)
        def with_group(**arguments: Any) -> None:
            values = {each.name: arguments.pop(each.name, None) for each in added}
            given = {name: value for name, value in values.items() if value is not None}
            command(**arguments, **{parameter: given})

        own = [each for each in declared.values() if each.name != parameter]
        with_group.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        return with_group

    return decorate


_FILTERS = {
    "since": ("TIME", "Only from then on: 2026-03-02 or 2026-03-02T09:30, UTC by default."),
    "until": ("TIME", "Only before this time, or through this date."),
    "run": ("NAME", "Only this run."),
    "branch": ("NAME", "Only this branch."),
    "agent": ("NAME", "Only this agent."),
    "model": ("NAME", "Only this model."),
    "family": ("NAME", "Only this family."),
}


def filter_option(name: str) -> Any:
    """Return the option for one filter, for a command that does not use `with_filters` for it."""
    return _text_option(name, *_FILTERS[name])


with_filters = _option_group("filters", _FILTERS)
with_tags = _option_group(
    "tags",
    {
        "family": ("NAME", "Put all tests in this family, not one for each spec file."),
        "run": ("NAME", "The run or job that the reports belong to."),
        "phase": ("NAME", "The phase of the project that they belong to."),
        "branch": ("NAME", "The branch that was tested."),
        "agent": ("NAME", "The agent that wrote or repaired the tests."),
        "model": ("NAME", "The model behind that agent."),
    },
)
