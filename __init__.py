"""Did the tests really get fixed? Finds the false greens of agents that write and repair tests."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .analysis.gate.replay import Replay as Replay
    from .analysis.heals.reviews import HealReview as HealReview
    from .analysis.scorecard.comparing import AttemptComparison as AttemptComparison
    from .analysis.scorecard.comparing import TrialComparison as TrialComparison
    from .checking.check import check as check
    from .checking.result import CheckFinding as CheckFinding
    from .checking.result import CheckResult as CheckResult
    from .core.errors import TruegreenError as TruegreenError
    from .core.settings import Settings as Settings
    from .recording.pipeline import Attempt as Attempt
    from .recording.recorder import RecordResult as RecordResult
    from .reports.report import Report as Report
    from .signatures.edits import diff_tests as diff_tests
    from .signatures.edits.changes import Change as Change
    from .signatures.edits.changes import Finding as Finding
    from .signatures.edits.changes import Kind as Kind
    from .signatures.edits.changes import Verdict as Verdict
    from .signatures.edits.diff_paths import diff_git as diff_git
    from .signatures.edits.diff_paths import diff_paths as diff_paths
    from .signatures.failure import Labels as Labels
    from .signatures.failure import Signature as Signature
    from .signatures.failure import classify as classify
    from .store.exchange.export import ExportResult as ExportResult
    from .store.forget import ForgetResult as ForgetResult
    from .store.load import IngestResult as IngestResult
    from .store.scan.result import ScanResult as ScanResult
    from .store.store import Store as Store
    from .store.store import open as open
    from .store.sync.result import SyncResult as SyncResult

# Imported on first use, so that `truegreen --help` loads no database and no parser.
_HOMES = {
    "Attempt": ".recording.pipeline",
    "AttemptComparison": ".analysis.scorecard.comparing",
    "Change": ".signatures.edits.changes",
    "CheckFinding": ".checking.result",
    "CheckResult": ".checking.result",
    "ExportResult": ".store.exchange.export",
    "Finding": ".signatures.edits.changes",
    "ForgetResult": ".store.forget",
    "HealReview": ".analysis.heals.reviews",
    "IngestResult": ".store.load",
    "Kind": ".signatures.edits.changes",
    "Labels": ".signatures.failure",
    "RecordResult": ".recording.recorder",
    "Replay": ".analysis.gate.replay",
    "Report": ".reports.report",
    "ScanResult": ".store.scan.result",
    "Settings": ".core.settings",
    "Signature": ".signatures.failure",
    "Store": ".store.store",
    "SyncResult": ".store.sync.result",
    "TrialComparison": ".analysis.scorecard.comparing",
    "TruegreenError": ".core.errors",
    "Verdict": ".signatures.edits.changes",
    "check": ".checking.check",
    "classify": ".signatures.failure",
    "diff_git": ".signatures.edits.diff_paths",
    "diff_paths": ".signatures.edits.diff_paths",
    "diff_tests": ".signatures.edits",
    "open": ".store.store",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
