"""A family's attempts with their failures and edits, read from the store as the entries of its story."""

from collections import defaultdict
from dataclasses import dataclass, field

from ...core.db.database import Database
from ...core.db.sql_files import read_sql
from ...sources.product_notes import FOLDER
from ..derive.history.product_change import product_change
from ..derive.history.source_rows import StoredSources
from ..derive.history.stored_sources import SourceLibrary
from ..view_reader import Row

_ATTEMPTS = read_sql(__file__, "story_attempts")
_FAILURES = read_sql(__file__, "story_failures")
_MESSAGES = """
    SELECT message_id, any_value(message), list(DISTINCT matched ORDER BY matched) FILTER (matched <> '')
    FROM raw_messages
    LEFT JOIN derived_labels USING (message_id)
    WHERE message_id IN (SELECT unnest($ids))
    GROUP BY message_id
"""
_CHANGED_FILES = read_sql(__file__, "changed_files")
_MOST_OUTPUTS = 200


@dataclass
class Repair:
    attempt: Row
    """The attempt that ran the edited tests."""
    changed_files: list[tuple[str, str, str]] = field(default_factory=list)
    """Each file's path, old text and new text."""
    unread_files: list[str] = field(default_factory=list)
    """The product files that changed, and whose texts were not captured."""
    is_product_same: bool = False
    """Both attempts note the product, and it did not change."""
    earlier: Row | None = None
    """For an attempt that ran nothing, the attempt that the old texts are of, if any."""


@dataclass
class StoryEntry:
    """Attempts in a row that ended alike, with no edit known between them."""

    attempts: list[Row] = field(default_factory=list)
    failures: dict[str, Row] = field(default_factory=dict)
    """By fingerprint, each with the number of the entry's `attempts` that ended on it."""
    repairs: list[Repair] = field(default_factory=list)
    """The edits that followed: several only where several agents started from one attempt."""
    written: Repair | None = None
    """Where nothing ran: its captured sources, against the last ones captured before them in its track."""
    outputs: list[Row] = field(default_factory=list)
    """Where nothing ran: the errors whose text is not that of their fingerprint in `failures`."""


def read_stories(database: Database, families: list[str]) -> dict[str, list[StoryEntry]]:
    """Read each family's entries, without the texts that `add_texts` gives to those that will be shown."""
    failures = defaultdict(list)
    for row in database.frame(_FAILURES, {"families": families}).iter_rows(named=True):
        failures[row["attempt_id"]].append(row)
    entries: dict[str, list[StoryEntry]] = defaultdict(list)
    latest: dict[str, str] = {}
    source_sets: dict[str, object] = {}
    last_captured: dict[tuple[str, ...], Row] = {}
    entry_of: dict[str, StoryEntry] = {}
    last_ending = None
    for attempt in database.frame(_ATTEMPTS, {"families": families}).iter_rows(named=True):
        key, previous, story = (
            attempt["attempt_id"],
            attempt["previous_attempt_id"],
            entries[attempt["family"]],
        )
        if episode := attempt["episode_id"]:
            # An edit to or from code that cannot run is no repair, but it is part of the story.
            previous, latest[episode] = previous or latest.get(episode), key
        ending = _ending(attempt, failures[key])
        track = tuple(attempt[name] for name in ("family", "branch", "agent"))
        ran_nothing = attempt["status"] == "no_artifact"
        if ending != last_ending or attempt["strategy"] not in (None, "rerun"):
            story.append(StoryEntry())
            if ran_nothing and attempt["source_set_id"] is not None:
                earlier = last_captured.get(track)
                attempt["previous_set_id"] = earlier and earlier["source_set_id"]
                story[-1].written = Repair(attempt, earlier=earlier)
            elif previous in entry_of:
                attempt["previous_set_id"] = source_sets[previous]
                entry_of[previous].repairs.append(Repair(attempt))
        source_sets[key], entry_of[key], last_ending = attempt["source_set_id"], story[-1], ending
        if attempt["source_set_id"] is not None:
            last_captured[track] = attempt
        story[-1].attempts.append(attempt)
        for failure in failures[key]:
            failure["position"] = attempt["position"]
            first = story[-1].failures.setdefault(failure["fingerprint"], failure | {"attempts": 0})
            first["attempts"] += 1
            is_other_text = ran_nothing and failure["message_id"] != first["message_id"]
            if is_other_text and len(story[-1].outputs) < _MOST_OUTPUTS:
                story[-1].outputs.append(failure)
    return entries


def add_texts(database: Database, entries: list[StoryEntry]) -> None:
    """Give the entries their failures' full messages and their repairs' changed files."""
    failures = [failure for entry in entries for failure in (*entry.failures.values(), *entry.outputs)]
    if failures:
        found = database.rows(_MESSAGES, {"ids": list({failure["message_id"] for failure in failures})})
        texts = {key: {"message": message, "marks": marks or []} for key, message, marks in found}
        for failure in failures:
            failure.update(texts[failure["message_id"]])

    edited = defaultdict(list)
    repairs = [each for entry in entries for each in entry.repairs if None not in _versions(each)]
    for repair in (*repairs, *(entry.written for entry in entries if entry.written)):
        edited[_versions(repair)].append(repair)
    if edited:
        pairs = dict(zip(("families", "olds", "news"), map(list, zip(*edited, strict=True)), strict=True))
        for family, old_set, new_set, path, old, new in database.rows(
            _CHANGED_FILES, {**pairs, "notes": FOLDER}
        ):
            for repair in edited[family, old_set, new_set]:
                repair.changed_files.append((path, old, new))
        _add_product_edits(database, repairs)


def _versions(repair: Repair) -> tuple[object, ...]:
    return tuple(repair.attempt[name] for name in ("family", "previous_set_id", "source_set_id"))


def _add_product_edits(database: Database, repairs: list[Repair]) -> None:
    library = SourceLibrary(StoredSources(database))
    for repair in repairs:
        sets = repair.attempt["previous_set_id"], repair.attempt["source_set_id"]
        library.load(sets)
        old, new = map(library.source_set, sets)
        product = product_change(old, new)
        repair.is_product_same = not product and all(each and each.note_ids for each in (old, new))
        if product:
            shown = {path for path, _, _ in repair.changed_files}
            repair.unread_files = product.unread
            repair.changed_files += [
                (path, product.before.get(path, ""), product.after.get(path, ""))
                for path in sorted({*product.before, *product.after} - shown)
            ]


def _ending(attempt: Row, failures: list[Row]) -> tuple[object, ...]:
    """What attempts share if they ended alike. Those that ran nothing need only the same sources."""
    facts = tuple(
        attempt[name] for name in ("family", "status", "note", "episode_id", "branch", "agent", "flaky")
    )
    if attempt["status"] == "no_artifact":
        return (*facts, attempt["source_set_id"])
    return (*facts, {each["fingerprint"] for each in failures})
