"""Runs a rulebook over the parts of a message."""

from functools import cache, lru_cache
from typing import NamedTuple

from ...core.errors import SettingsError
from .fingerprint import fingerprint_of
from .gist import gist_of, headline_of
from .labels import ENVIRONMENT, Label, Labels
from .parts import Error, Part, Reading, blank_numbers, blank_quotations, split
from .rulebook import Rule, Rulebook, builtin_rulebook

PATTERN_TIMEOUT_SECONDS = 2.0
_MEMO_SIZE = 2048
_STATED_PARTS = [part for part in Part if part not in (Part.HEADLINE, Part.CODE_FRAME, Part.STACK)]

_Spans = tuple[tuple[str, int, int], ...]  # a rule's name, and where its match starts and ends


class _Ruling(NamedTuple):
    """A rule whose match precedence has left standing."""

    rule: Rule
    environment: bool


class Classifier:
    """Labels messages by one rulebook. Failures repeat, so each stage remembers its recent answers."""

    def __init__(self, rulebook: Rulebook, timeout: float = PATTERN_TIMEOUT_SECONDS) -> None:
        self._rulebook = rulebook
        self._timeout = timeout
        self._patterns: dict[tuple[Part, Reading], list[Rule]] = {}
        for rule in rulebook.rules:
            for part in [rule.part] if rule.part else _STATED_PARTS:
                self._patterns.setdefault((part, rule.reading), []).append(rule)
        self._parts = {part for part, _ in self._patterns}
        self._matches_in = lru_cache(_MEMO_SIZE)(self._match_part)
        self._steady_spans_in = lru_cache(_MEMO_SIZE)(self._search_steady)
        self._spans_in = lru_cache(_MEMO_SIZE)(self._search)
        self._rulings_on = lru_cache(_MEMO_SIZE)(self._apply_precedence)

    def classify(self, message: str) -> Labels:
        """The labels of every error in the message, with their evidence."""
        errors = split(message)
        evidence: dict[tuple[str, str], Label] = {}
        environment: dict[str, Label] = {}
        telling_error: Error | None = None
        for error in errors:
            matches: dict[str, str] = {}
            for part, lines in error.items():
                if part in self._parts:
                    matches.update(self._matches_in(part, "\n".join(lines)))
            for rule, blames_environment in self._rulings_on(frozenset(matches)):
                matched = matches[rule.name]
                for signature in rule.signatures:
                    label = Label(signature, rule.cause, rule.name, matched)
                    evidence.setdefault((signature, rule.cause), label)
                if blames_environment:
                    environment.setdefault(rule.cause, Label(ENVIRONMENT, rule.cause, rule.name, matched))
            if telling_error is None and (evidence or environment):
                telling_error = error
        headline = headline_of(errors, message)
        fingerprint, pattern = fingerprint_of(errors)
        return Labels(
            signatures=tuple(sorted({signature for signature, _ in evidence})),
            environment=bool(environment),
            evidence=tuple(evidence.values()),
            headline=headline,
            gist=gist_of(telling_error or errors[-1]) or headline,
            environment_evidence=tuple(environment.values()),
            fingerprint=fingerprint,
            pattern=pattern,
        )

    def _match_part(self, part: Part, text: str) -> dict[str, str]:
        """The matched text by rule, cut to one line since only a line is sure to be in the message."""
        spans = self._steady_spans_in(part, blank_numbers(text))
        if (part, Reading.VERBATIM) in self._patterns:
            spans += self._search(part, Reading.VERBATIM, text)
        return {name: text[start:end].strip().partition("\n")[0] for name, start, end in spans}

    def _search_steady(self, part: Part, text: str) -> _Spans:
        """The matches that do not depend on long numbers, which `text` no longer has."""
        blanked = self._spans_in(part, Reading.BLANKED, blank_quotations(text))
        return blanked + self._search(part, Reading.QUOTED, text)

    def _search(self, part: Part, reading: Reading, text: str) -> _Spans:
        spans = []
        for rule in self._patterns.get((part, reading), ()):
            try:
                found = rule.compiled().search(text, timeout=self._timeout)
            except TimeoutError as error:
                raise SettingsError(
                    f"rule {rule.name}: its pattern was stopped after {self._timeout:g} s on one message"
                ) from error
            if found:
                spans.append((rule.name, found.start(), found.end()))
        return tuple(spans)

    def _apply_precedence(self, matched: frozenset[str]) -> tuple[_Ruling, ...]:
        standing = [_Ruling(rule, rule.environment) for rule in self._rulebook.rules if rule.name in matched]
        for entry in self._rulebook.precedence:
            winners = {rule.name for rule, _ in standing if rule.is_named_by(entry.when)}
            remaining = []
            for rule, environment in standing:
                # A rule never overrules itself.
                overruled = bool(winners - {rule.name}) and not rule.is_named_by(entry.keep)
                if not (overruled and rule.is_named_by(entry.drop)):
                    cleared = overruled and rule.is_named_by(entry.not_environment)
                    remaining.append(_Ruling(rule, environment and not cleared))
            standing = remaining
        return tuple(standing)


@cache
def _builtin_classifier() -> Classifier:
    return Classifier(builtin_rulebook())


def classify(message: str) -> Labels:
    """Label a failure message by the built-in rules."""
    return _builtin_classifier().classify(message)
