"""Labels the stored error texts that have no labels yet."""

from collections.abc import Collection
from itertools import chain

from ...core.db.database import Database
from ...core.settings import Settings
from ...core.workers import Workers
from .label_corrections import corrections
from .label_rows import Labelled, Labeller

LABEL_TABLES = ("derived_messages", "derived_labels")

_MESSAGES_IN_MEMORY = 20_000
_MESSAGES_IN_A_JOB = 250
_MESSAGES_FOR_A_WORKER = 10_000
_JOBS_AHEAD_FOR_EACH = 8
_UNLABELLED = "raw_messages ANTI JOIN derived_messages USING (message_id)"


def label_messages(database: Database, settings: Settings, workers: Workers) -> None:
    labeller = Labeller(settings, corrections(database))
    [(total,)] = database.rows(f"SELECT count(*) FROM {_UNLABELLED}")
    count = workers.count(total // _MESSAGES_FOR_A_WORKER)
    for _ in range(0, total, _MESSAGES_IN_MEMORY):
        unlabelled = database.rows(
            f"""SELECT message_id, message FROM raw_messages
            WHERE message_id IN (SELECT message_id FROM {_UNLABELLED} LIMIT {_MESSAGES_IN_MEMORY})"""
        )
        jobs = (
            unlabelled[at : at + _MESSAGES_IN_A_JOB] for at in range(0, len(unlabelled), _MESSAGES_IN_A_JOB)
        )
        results = workers.map(labeller, jobs, count, ahead_for_each=_JOBS_AHEAD_FOR_EACH)
        write_labels(database, list(chain.from_iterable(results)))


def write_labels(database: Database, labelled: Collection[Labelled]) -> None:
    """Store the labels of the messages that have none yet. Each message may be given only once."""
    database.insert(
        "derived_labels", [row for _, rows in labelled for row in rows], unless_known="message_id"
    )
    database.insert("derived_messages", [meaning for meaning, _ in labelled], unless_known="message_id")
