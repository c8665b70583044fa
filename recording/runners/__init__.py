"""The runners that can be made to write a report. A new one is a module like these, and a line in RUNNERS."""

from collections.abc import Sequence
from typing import Protocol

from ...core import jest_options, vitest_options
from ...core.command_line import Selection
from . import node, playwright, pytest
from .model import Launch
from .toolchain_options import SELECTIONS


class Runner(Protocol):
    def selection(self, arguments: Sequence[str]) -> Selection:
        """Return which tests and files the arguments select."""


RUNNERS: dict[str, Runner] = {
    "jest": jest_options,
    "playwright": playwright,
    "py.test": pytest,
    "pytest": pytest,
    "vitest": vitest_options,
}
"""By the name of the program."""


def selection_of(runner: str, arguments: Sequence[str]) -> Selection:
    """Return what the arguments select, for a runner that noted its start."""
    return (SELECTIONS.get(runner) or RUNNERS[runner].selection)(arguments)


def prepare_environment(launch: Launch) -> None:
    """Set up the reporting that works without knowing which runner the command will start."""
    launch.reports.mkdir()
    launch.environment["TRUEGREEN_REPORTS"] = str(launch.reports)
    node.prepare(launch)
    playwright.prepare(launch)
    pytest.prepare(launch)
