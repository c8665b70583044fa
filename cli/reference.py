"""Writes the command reference from the program's own help: `make docs`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import typer.main
from typer.core import TyperGroup

from ..reports.dictionary import view_blocks
from ..reports.render.markdown import to_markdown
from .app import app
from .stores import open_store

_INTRODUCTION = """\
# Commands

Generated from `--help` by `make docs`.

## Output

Results go to stdout; errors, remarks and progress go to stderr.

| `--format` | Gives |
| --- | --- |
| `table` | The main columns, for a person. Wrapped to fit a terminal; in a pipe, nothing is wrapped or cut. |
| `markdown` | The same, for a pull request or a job summary. |
| `json` | An array of objects with every column. Times are ISO 8601; NaN and infinity are `null`. |
| `csv` | Every column. Lists are JSON. Text that starts with `=`, `+`, `-` or `@` gets a leading `'`. |

JSON keeps text exactly as stored. The other formats drop colour codes and spell other control characters
as escapes, such as `\\x07`.

## Exit codes

| Code | Meaning |
| ---: | --- |
| 0 | Done. Outside `check`, `gate` and `diff`, a false green is a result, not an error. |
| 1 | Bad input or a failure, such as a refused report, a missing store or a failed query. |
| 2 | Misuse, such as an unknown option or a date that cannot be read. |
| 10 | `check` or `gate` says retry. |
| 11 | `check` or `gate` says escalate, or `diff` found a weakening. |
| 12 | `gate` says skip. |
| 130 | Stopped with Ctrl-C. |
"""


_VIEWS_INTRODUCTION = """\
# Views

Generated from the store's own comments by `make docs`; `truegreen schema --all` prints the same.
[Concepts and metrics](../concepts.md) explains the terms, and the [cookbook](cookbook.md) has examples.

"""


def command_reference() -> str:
    program = typer.main.get_command(app)
    assert isinstance(program, TyperGroup)
    root = program.make_context("truegreen", [], resilient_parsing=True, terminal_width=100)
    sections = [_INTRODUCTION]
    for name, command in program.commands.items():
        context = command.make_context(name, [], parent=root, resilient_parsing=True)
        sections.append(f"## `{name}`\n\n```text\n{command.get_help(context)}\n```\n")
    return "\n".join(sections)


def view_reference() -> str:
    with TemporaryDirectory() as folder:
        store = open_store(Path(folder, "empty.duckdb"))
        store.ingest()
        return _VIEWS_INTRODUCTION + to_markdown(view_blocks(store.schema()))


if __name__ == "__main__":
    page = Path(sys.argv[1])
    page.write_text(view_reference() if page.stem == "views" else command_reference(), encoding="utf-8")
