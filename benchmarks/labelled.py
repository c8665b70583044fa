"""The command line that the benchmarks on labelled files share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

_Judged = TypeVar("_Judged")


def measure(
    about: str, judge: Callable[[str, str], _Judged], report: Callable[[list[_Judged]], None]
) -> None:
    """Judges each line of each file, given its text and its place, and reports on each file."""
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("files", metavar="FILE", nargs="+", type=Path)
    for path in parser.parse_args().files:
        try:
            lines = path.read_text("utf-8-sig").split("\n")
        except (OSError, ValueError) as error:
            raise SystemExit(f"{path}: {error}") from None
        print(path)
        report([judge(line, f"{path}:{at}") for at, line in enumerate(lines, 1) if line.strip()])
