"""What a sync did."""

from dataclasses import dataclass, field


@dataclass
class SyncResult:
    pulled: dict[str, int] = field(default_factory=dict)
    """How many new or changed items came, by kind: report, agent log, heal, score sheet, commit and so on."""
    pushed: dict[str, int] = field(default_factory=dict)
    """The same for those that went."""
    compacted: int = 0
    """Files that compaction replaced."""
    refused: list[str] = field(default_factory=list)
    """One message for each file that could not be read, naming it and the cause."""
    remarks: list[str] = field(default_factory=list)
    """What was passed over, and what was forgotten."""
