"""Turns an error text into rows of the label tables. Needs no store, so worker processes do it too."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...core.records import Row
from ...core.settings import Settings
from ...signatures.failure import Label, Labels
from ...signatures.failure.labels import ENVIRONMENT
from ...signatures.failure.user_rules import classifier_for

Labelled = tuple[Row, list[Row]]
"""A row of derived_messages, and its rows of derived_labels."""


class Labeller:
    def __init__(self, settings: Settings, corrections: Mapping[str, list[str]]) -> None:
        self._classifier = classifier_for(settings)
        self._settings, self._corrections = settings, corrections

    def __reduce__(self) -> tuple[object, ...]:
        """A worker builds its own classifier."""
        return Labeller, (self._settings, self._corrections)

    def __call__(self, messages: Iterable[Row]) -> list[Labelled]:
        return [self.label(*row) for row in messages]

    def label(self, message_id: int, message: str) -> Labelled:
        labels = self._classifier.classify(message)
        is_corrected = labels.fingerprint in self._corrections
        if is_corrected:
            labels = _corrected(labels, self._corrections[labels.fingerprint])
        meaning = (
            message_id,
            list(map(str, labels.signatures)),
            labels.environment,
            labels.headline,
            labels.gist,
            labels.fingerprint,
            labels.pattern,
            is_corrected,
        )
        evidence: list[Row] = [
            (message_id, str(label.signature), label.cause, label.rule, label.matched)
            for label in (*labels.evidence, *labels.environment_evidence)
        ]
        return meaning, evidence


def _corrected(labels: Labels, names: list[str]) -> Labels:
    return replace(
        labels,
        signatures=tuple(name for name in names if name != ENVIRONMENT),
        environment=ENVIRONMENT in names,
        evidence=tuple(Label(name, "corrected", "review", labels.headline) for name in names),
        environment_evidence=(),
    )
