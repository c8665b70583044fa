"""What a scan did, and what it found."""

from dataclasses import dataclass

from ...analysis.commits import CommitFigures


@dataclass(frozen=True)
class ScanResult(CommitFigures):
    """The commits of the range that pass the filters, whichever scan checked them, and their findings."""

    checked: int
    """Commits that this scan checked."""
    known: int
    """Commits that the store already had."""
    failed: int
    """Commits that could not be checked. The next scan tries them again."""
    remarks: tuple[str, ...] = ()
    """What a cluster left to this machine, and why."""
