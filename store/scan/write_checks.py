"""Writes the results of `check` to the tables raw_commits and raw_commit_findings."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from ...checking.result import CheckFinding, CheckResult
from ...core.code_hash import code_hash
from ...core.db.database import Database, Row
from ...core.db.delete_rows import remove_commits
from ...core.text import clean
from ...ingest.secrets.mask import Masker
from ...sources.languages import is_judged


@dataclass(frozen=True, slots=True)
class ChangeFacts:
    """What is known of a change apart from its result. The fields are columns of raw_commits."""

    change_id: str
    commit: str | None
    repository: str | None
    branch: str | None
    committed_at: datetime | None
    author: str | None
    agent: str | None
    model: str | None
    subject: str | None
    is_merge: bool
    touches_tests: bool
    is_scanned: bool = True
    ran_tests: bool = False


@dataclass(frozen=True, slots=True)
class CheckRows:
    change_id: str
    change: Row
    findings: list[Row]


def check_rows(facts: ChangeFacts, result: CheckResult | str, masker: Masker) -> CheckRows:
    """Turn one result into masked rows. A text in its place says why the change could not be checked."""
    if isinstance(result, str):
        base, decision, doubts, findings = None, None, [result], []
    else:
        base, decision, doubts = result.base or None, str(result.decision), list(result.doubts)
        findings = [
            (facts.change_id, position, *_finding_row(finding, masker))
            for position, finding in enumerate(result.findings)
        ]
    change = (
        facts.change_id,
        facts.commit,
        *_masked(masker, facts.repository, facts.branch),
        facts.committed_at,
        *_masked(masker, facts.author, facts.agent, facts.model, facts.subject),
        facts.is_merge,
        facts.touches_tests,
        facts.is_scanned,
        facts.ran_tests,
        base,
        decision,
        _masked(masker, *doubts),
        datetime.now(UTC),
        checking_code_hash(),
    )
    return CheckRows(facts.change_id, change, findings)


def write_checks(database: Database, checks: Iterable[CheckRows]) -> None:
    """Store the results in the caller's transaction, in place of any earlier ones for the same changes."""
    latest = {each.change_id: each for each in checks}
    remove_commits(database, list(latest))
    database.insert("raw_commits", [each.change for each in latest.values()])
    database.insert("raw_commit_findings", [row for each in latest.values() for row in each.findings])


def checking_code_hash() -> str:
    """Hash the code and rules that check a commit and name its agent."""
    return code_hash("core", "sources", "signatures", "checking", "store/scan")


def _finding_row(finding: CheckFinding, masker: Masker) -> Row:
    return (
        finding.id,
        str(finding.kind),
        str(finding.verdict),
        clean(finding.file),
        finding.line,
        finding.before_line,
        _masked(masker, *finding.tests),
        *_masked(masker, finding.before, finding.after, is_code=is_judged(finding.file)),
        *_masked(masker, finding.reason),
        finding.blocking,
        *_masked(
            masker, finding.why, finding.explained_by, finding.approval, finding.proof, finding.evidence
        ),
    )


def _masked(masker: Masker, *texts: str | None, is_code: bool = False) -> list[str | None]:
    return [text and masker.text(clean(text), is_code) for text in texts]
