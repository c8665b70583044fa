"""Judges a file of helpers whose tests are out of sight."""

from collections.abc import Mapping

from .changes import Finding, Kind
from .comparison.suites import compare
from .languages import front_end_of


def helper_findings(path: str, before: Mapping[str, str], after: Mapping[str, str]) -> list[Finding] | None:
    """Return what the file's helpers have lost, each taken alone; None if its language cannot tell."""
    front_end = front_end_of(path)
    if front_end is None or front_end.helpers is None:
        return None
    had, has = (front_end.helpers(sources.get(path, ""), path) for sources in (before, after))
    if had is None or has is None:
        return None
    if (change := compare(had, has)).doubts:
        return None
    # A helper that is gone has lost its callers, and those are judged in their own files.
    return [finding for finding in change.findings if finding.kind is not Kind.TEST_DELETED]
