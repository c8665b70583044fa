"""Compares two versions of the tests and says whether the new one is less able to fail."""

from importlib import import_module
from typing import TYPE_CHECKING

from ...sources.imports import related_files
from .changes import Change, Distance, Fate, Finding, Kind, TestFate, Verdict
from .digest import code_digest

if TYPE_CHECKING:
    from .diff import count_tests, diff_sources, diff_tests

__all__ = [
    "Change",
    "Distance",
    "Fate",
    "Finding",
    "Kind",
    "TestFate",
    "Verdict",
    "code_digest",
    "count_tests",
    "diff_sources",
    "diff_tests",
    "related_files",
]


def __getattr__(name: str) -> object:
    """Load the comparison on first use. It is slow to load, and reports without sources never need it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".diff", __name__), name)
