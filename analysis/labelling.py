"""Labels the stored error texts that have no labels yet."""

from ..core.database import Database, Row
from ..signatures.failure import classify

LABEL_TABLES = ("derived_messages", "derived_labels")

_MESSAGES_IN_MEMORY = 20_000


def label_messages(database: Database) -> None:
    while unlabelled := database.rows(
        "SELECT message_id, message FROM raw_messages ANTI JOIN derived_messages USING (message_id) LIMIT ?",
        [_MESSAGES_IN_MEMORY],
    ):
        meanings: list[Row] = []
        evidence: list[Row] = []
        for message_id, message in unlabelled:
            labels = classify(message)
            signatures = list(map(str, labels.signatures))
            meanings.append((message_id, signatures, labels.environment, labels.headline, labels.gist))
            evidence += [(message_id, str(e.signature), e.cause, e.rule, e.matched) for e in labels.evidence]
        database.insert("derived_messages", meanings)
        database.insert("derived_labels", evidence)
