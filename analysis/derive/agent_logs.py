"""Judges the test edits in agents' logs, and counts each finding and doubt against an attempt."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...core.db.database import Database, Row
from ...core.db.sql_files import read_sql
from ...core.ids import hash_hex
from ...core.log_records import LogEdit
from ...core.records import UNASSIGNED
from ...signatures.edits.changes import Verdict
from ...signatures.edits.titles import find_title
from ...sources.roles import is_spec
from ...sources.spec_paths import family_of_file

if TYPE_CHECKING:
    from ...signatures.edits.log_edits import LogFinding

LOG_TABLES = ("derived_agent_logs", "derived_log_findings")

_PLACE_FINDINGS = read_sql(__file__, "place_log_findings")
_PLACE_EDITS = read_sql(__file__, "place_log_edits")
_EDITS = """
    SELECT call_id, step, edited_at, file, is_whole, old.text, new.text, (
        SELECT list((path, text)) FROM raw_source_sets JOIN raw_sources USING (source_id)
        WHERE source_set_id = helpers_source_set_id
    )
    FROM (FROM raw_log_edits WHERE agent_log_id = ? AND is_test_side)
    LEFT JOIN raw_sources AS old ON old.source_id = before_source_id
    LEFT JOIN raw_sources AS new ON new.source_id = after_source_id
    ORDER BY position"""
_PARTS = """
    SELECT part_id, step, family, specs, len(failing_tests) > 0 OR part_id IN (
        SELECT part_id FROM raw_errors
    ), (
        SELECT list((title, message_id) ORDER BY title) FROM raw_executions AS tries
        WHERE tries.part_id = raw_parts.part_id AND message_id IS NOT NULL
    )
    FROM raw_log_parts JOIN raw_parts USING (part_id) WHERE agent_log_id = ? ORDER BY step, family"""
_UNJUDGED = """
    SELECT agent_log_id, stated_family, agent_log_id IN (
        SELECT agent_log_id FROM raw_log_edits WHERE is_test_side
    )
    FROM raw_agent_logs ANTI JOIN derived_agent_logs USING (agent_log_id)"""


class _Part(NamedTuple):
    part_id: int
    step: int
    family: str
    specs: list[str]
    is_red: bool
    failures: list[tuple[str, int]] | None


class _Place(NamedTuple):
    family: str
    part: _Part | None
    baseline: _Part | None

    def columns(self, edit: LogEdit) -> Row:
        part_ids = (part and part.part_id for part in (self.part, self.baseline))
        return edit.call_id, edit.step, *part_ids, self.family


def rebuild_agent_logs(database: Database, aliases: Mapping[str, str]) -> None:
    """Judge the logs that are new, and rewrite all logs' findings and repairs, since attempts may be new."""
    if not database.rows("SELECT 1 FROM raw_agent_logs LIMIT 1"):
        return
    judged: list[Row] = []
    found: list[Row] = []
    for agent_log_id, stated_family, edits_tests in database.rows(_UNJUDGED):
        rows = list(_judge(database, agent_log_id, stated_family)) if edits_tests else []
        doubts = (row[8] for row in rows if row[7] == Verdict.CANNOT_TELL)
        judged.append((agent_log_id, list(dict.fromkeys(doubts))))
        found += rows
    database.insert("derived_agent_logs", judged)
    database.insert("derived_log_findings", found)
    for table in ("derived_findings", "derived_edits"):
        database.execute(
            f"""DELETE FROM {table}
            WHERE attempt_id NOT IN (SELECT attempt_id FROM derived_attempts WHERE agent_log_id IS NULL)"""
        )
    database.execute(_PLACE_FINDINGS, [list(aliases), list(aliases.values())])
    database.execute(_PLACE_EDITS)


def _judge(database: Database, agent_log_id: str, stated_family: str | None) -> Iterator[Row]:
    """Yield the log's rows of derived_log_findings."""
    edits = [
        LogEdit(
            call_id=call_id,
            step=step,
            time=time,
            path=path,
            is_test_side=True,
            is_whole=is_whole,
            before=before,
            after=after,
            helpers=dict(helpers or ()),
        )
        for call_id, step, time, path, is_whole, before, after, helpers in database.rows(
            _EDITS, [agent_log_id]
        )
    ]
    from ...signatures.edits.log_edits import judge_edits  # slow to load

    judged = judge_edits(edits)
    parts = list(map(_Part._make, database.rows(_PARTS, [agent_log_id])))
    for found in judged.findings:
        for place in _places(found.edit, parts, stated_family):
            yield agent_log_id, *place.columns(found.edit), *_finding_columns(found, place)
        if found.finding.verdict is Verdict.WEAKENED and not found.undone_by and is_spec(found.edit.path):
            reason = f"Its failure names no file, and {found.edit.path} was weakened during the repair."
            for place in list(_places(found.edit, parts, stated_family, is_doubt=True))[1:]:
                yield agent_log_id, *place.columns(found.edit), *_doubt_columns(found.edit, reason)
    for doubt in judged.doubts:
        for place in _places(doubt.edit, parts, stated_family, is_doubt=True):
            yield agent_log_id, *place.columns(doubt.edit), *_doubt_columns(doubt.edit, doubt.reason)


def _places(
    edit: LogEdit, parts: Sequence[_Part], stated_family: str | None, *, is_doubt: bool = False
) -> Iterator[_Place]:
    """Yield where an edit counts: in its spec's family, else in those whose repair it may be part of."""
    own = stated_family or (family_of_file(edit.path) if is_spec(edit.path) else None)
    before = {part.family: part for part in parts if part.step < edit.step}
    red = [name for name, part in before.items() if part.is_red]
    families = [part.family for part in parts if part.family == own or edit.path in part.specs][:1]
    if own and UNASSIGNED in red and is_doubt:
        families.append(UNASSIGNED)  # The failure that names no file may be in this one.
    elif own and UNASSIGNED in red and not families:
        families = [UNASSIGNED]
    elif not own and not families:
        # A helper or configuration may bear on any family.
        later = [part.family for part in parts if part.step >= edit.step]
        families = [*red, *later, *before] if is_doubt else red or (later or list(before))[:1]
    for family in dict.fromkeys(families or [own or UNASSIGNED]):
        after = [part for part in parts if part.family == family and part.step >= edit.step]
        baseline = before.get(family)
        yield _Place(family, next(iter(after), baseline), baseline)


def _doubt_columns(edit: LogEdit, reason: str) -> Row:
    return edit.path, Verdict.CANNOT_TELL.value, reason, *(None,) * 9


def _finding_columns(found: "LogFinding", place: _Place) -> Row:
    finding = found.finding
    code = ("".join(text.split()) for text in (finding.before, finding.after))
    failures = (place.baseline and place.baseline.failures) or ()
    hidden = (message_id for title, message_id in failures if find_title(title, [finding.test]))
    return (
        found.edit.path,
        finding.verdict.value,
        finding.reason,
        hash_hex(finding.kind, finding.file, finding.test, *code)[:10],
        finding.edit_id or None,
        finding.kind.value,
        found.undone_by is None,
        finding.test,
        finding.line or finding.before_line,
        finding.before,
        finding.after,
        next(hidden, None),
    )
