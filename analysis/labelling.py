"""Labels the stored error texts that have no labels yet."""

from dataclasses import replace

from ..core.database import Database, Row
from ..core.settings import Settings
from ..signatures.failure import Label, Labels
from ..signatures.failure.labels import ENVIRONMENT
from ..signatures.failure.own_rules import classifier_for
from .corrections import corrections

LABEL_TABLES = ("derived_messages", "derived_labels")

_MESSAGES_IN_MEMORY = 20_000


def label_messages(database: Database, settings: Settings) -> None:
    classifier = classifier_for(settings)
    corrected = corrections(database)
    while unlabelled := database.rows(
        "SELECT message_id, message FROM raw_messages ANTI JOIN derived_messages USING (message_id) LIMIT ?",
        [_MESSAGES_IN_MEMORY],
    ):
        meanings: list[Row] = []
        evidence: list[Row] = []
        for message_id, message in unlabelled:
            labels = classifier.classify(message)
            if labels.fingerprint in corrected:
                labels = _corrected(labels, corrected[labels.fingerprint])
            meanings.append(
                (
                    message_id,
                    list(map(str, labels.signatures)),
                    labels.environment,
                    labels.headline,
                    labels.gist,
                    labels.fingerprint,
                    labels.pattern,
                    labels.fingerprint in corrected,
                )
            )
            for label in (*labels.evidence, *labels.environment_evidence):
                evidence.append((message_id, str(label.signature), label.cause, label.rule, label.matched))
        database.insert("derived_messages", meanings)
        database.insert("derived_labels", evidence)


def _corrected(labels: Labels, names: list[str]) -> Labels:
    return replace(
        labels,
        signatures=tuple(name for name in names if name != ENVIRONMENT),
        environment=ENVIRONMENT in names,
        evidence=tuple(Label(name, "corrected", "review", labels.headline) for name in names),
        environment_evidence=(),
    )
