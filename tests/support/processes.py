"""Runs the program in processes of its own."""

import subprocess
import sys


def start(*arguments, prelude="", wrapper=(), **options):
    """`prelude` is Python code that the process runs first."""
    script = f"{prelude}\nfrom truegreen.cli.app import main\nmain()"
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [*wrapper, sys.executable, "-B", "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, text=True, **streams | options)


def finish(process):
    """The exit code, stdout and stderr, which must hold no traceback."""
    try:
        out, err = process.communicate(timeout=240)
    finally:
        process.kill()
    assert "Traceback" not in err, err
    return process.returncode, out, err


def run(*arguments, **options):
    return finish(start(*arguments, **options))
