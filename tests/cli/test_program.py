"""The program as a whole: its help, and the flags that its commands share."""

import shlex
import subprocess
import sys
from collections import defaultdict
from importlib.metadata import version

import pytest
import typer.main
from typer.testing import CliRunner

from truegreen.cli.app import app

COMMANDS = typer.main.get_command(app).commands
TAGGING = ("ingest", "record")
TAGS = {"--run", "--branch", "--agent", "--model", "--family", "--phase"}
FILTERS = TAGS - {"--phase"} | {"--since", "--until"}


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


def flags_of(name):
    return {flag: option for option in COMMANDS[name].params for flag in option.opts if flag.startswith("-")}


def test_a_flag_means_the_same_in_every_command():
    meanings = defaultdict(set)
    for name in COMMANDS:
        for flag, option in flags_of(name).items():
            sets_a_tag = name in TAGGING and flag in TAGS
            envvar = option.envvar
            if (name, flag) == ("check", "--db"):  # check stores nothing unless the flag itself asks.
                assert envvar is None
                envvar = "TRUEGREEN_DB"
            meanings[flag, sets_a_tag].add((*option.opts, option.metavar, option.help, envvar))
    assert {flag: ways for flag, ways in meanings.items() if len(ways) > 1} == {}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_takes_the_shared_flags_that_suit_it(name):
    flags = flags_of(name).keys()
    assert ("--db" in flags) == (name not in ("classify", "diff", "hook", "init")) or name == "check"
    assert (flags >= TAGS) == (name in TAGGING)
    print_no_rows = (*TAGGING, "demo", "hook", "init", "forget", "export", "sync")
    assert flags >= FILTERS or name in (*print_no_rows, "check", "classify", "diff", "schema")
    assert "--format" in flags or name in (*print_no_rows, "postmortem", "weekly")


def test_the_help_lists_every_command_whole_on_one_line():
    lines = [" ".join(line.split()) for line in CliRunner().invoke(app, ["--help"]).stdout.splitlines()]
    summaries = [f"{name} {command.help.splitlines()[0]}" for name, command in COMMANDS.items()]
    assert [line for line in summaries if line not in lines] == []


@pytest.mark.parametrize("arguments", [["--help"], ["summary", "--help"]])
def test_help_loads_no_heavy_module(arguments):
    program = [sys.executable, "-X", "importtime", "-c", "from truegreen.cli.app import main; main()"]
    result = subprocess.run([*program, *arguments], capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"duckdb", "lxml", "polars", "pydantic", "regex", "rich", "tree_sitter"}
