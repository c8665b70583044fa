"""The program as a whole: its help, its reference page, and how it ends."""

import shlex
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import typer.main
from typer.testing import CliRunner

from truegreen.cli.app import app
from truegreen.cli.reference import command_reference, view_reference

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = typer.main.get_command(app).commands


def test_version():
    result = CliRunner().invoke(app, ["--version"])
    assert (result.exit_code, result.stdout) == (0, f"truegreen {version('truegreen')}\n")


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples_that_parse(name):
    _, examples = CliRunner().invoke(app, [name, "--help"]).stdout.split("Example:\n")
    for example in examples.split("\n\n")[0].splitlines():
        program, command, *arguments = shlex.split(example.split(" > ")[0])
        assert (program, command) == ("truegreen", name)
        COMMANDS[name].make_context(name, arguments)


@pytest.mark.parametrize("arguments", [["--help"], ["summary", "--help"]])
def test_help_loads_no_heavy_module(arguments):
    program = [sys.executable, "-X", "importtime", "-c", "from truegreen.cli.app import main; main()"]
    result = subprocess.run([*program, *arguments], capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"duckdb", "lxml", "polars", "pydantic", "regex", "rich", "tree_sitter"}


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text(encoding="utf-8") == command_reference(), "run make docs"


def test_the_view_reference_is_current():
    assert (ROOT / "docs/views.md").read_text(encoding="utf-8") == view_reference(), "run make docs"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []
