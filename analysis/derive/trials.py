"""Derives what a sheet does not say: each edit's size and verdict, and the attempts that a trial links to."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, replace
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from ...core.db.database import Database, Row
from ...core.settings import Settings
from ...core.trial_records import name_key, word_key
from ...signatures.edits import Change
from ...sources.languages import is_judged

TRIAL_TABLES = ("derived_trial_edits", "derived_trial_findings")

_UNJUDGED = """
    SELECT trial_id, before, after, old.text, new.text
    FROM raw_trials
    JOIN raw_sources AS old ON old.source_id = before_source_id
    JOIN raw_sources AS new ON new.source_id = after_source_id
    ANTI JOIN derived_trial_edits USING (trial_id)
"""


class _Trial(NamedTuple):
    trial_id: str
    agent: str
    model: str | None
    flow: str
    failure_class: str
    family: str | None
    run: str | None


class _Attempt(NamedTuple):
    attempt_id: str
    family: str
    run: str | None
    agent: str | None
    model: str | None


def rebuild_trials(database: Database, settings: Settings) -> None:
    for table in TRIAL_TABLES:
        database.execute(f"DELETE FROM {table} WHERE trial_id NOT IN (SELECT trial_id FROM raw_trials)")
    database.execute("DELETE FROM derived_trial_links; DELETE FROM derived_trial_names")
    if trials := [
        _Trial(*row) for row in database.rows(f"SELECT {', '.join(_Trial._fields)} FROM raw_trials")
    ]:
        _judge_edits(database)
        _link_and_name(database, trials, settings.aliases)


def _judge_edits(database: Database) -> None:
    edits: list[Row] = []
    findings: list[Row] = []
    compared = cache(_compare)
    for trial_id, before, after, old, new in database.rows(_UNJUDGED):
        change = compared(old, new, _source_name(before, after))
        sizes = (change.distance.total, *astuple(change.distance))
        doubt = " ".join(change.doubts) or None
        edits.append((trial_id, str(change.verdict), doubt, *(None if doubt else size for size in sizes)))
        for each in change.findings:
            place = (each.test, after if each.line else before, each.line or each.before_line)
            findings.append(
                (trial_id, str(each.kind), str(each.verdict), *place, each.before, each.after, each.reason)
            )
    database.insert("derived_trial_edits", edits)
    database.insert("derived_trial_findings", findings)


def _source_name(before: str, after: str) -> str:
    """The name that gives the language, even of a copy such as cart.spec.ts.orig."""
    paths = (PurePosixPath(after), PurePosixPath(before))
    names = [path.name for path in paths] + [path.stem for path in paths]
    return next(filter(is_judged, names), names[0])


def _compare(old: str, new: str, name: str) -> Change:
    from ...signatures.edits import count_tests, diff_tests  # slow to load

    change = diff_tests(old, new, name)
    if old != new and not change.doubts and not change.findings and count_tests(old, name) == 0:
        return Change(doubts=(f"The old version of {name} declares no test.",))
    # A benchmark starts from a flow that works, so its old names had all worked.
    return replace(change, findings=(*change.findings, *change.retargets))


def _link_and_name(database: Database, trials: list[_Trial], aliases: Mapping[str, str]) -> None:
    by_family: dict[str, list[_Attempt]] = {}
    by_run: dict[str, list[_Attempt]] = {}
    if any(trial.family or trial.run for trial in trials):
        for row in database.rows(f"SELECT {', '.join(_Attempt._fields)} FROM derived_attempts"):
            attempt = _Attempt(*row)
            by_family.setdefault(name_key(attempt.family), []).append(attempt)
            by_run.setdefault(name_key(attempt.run or ""), []).append(attempt)
    sheet_agents = {name_key(trial.agent) for trial in trials}
    links: list[Row] = []
    linked = []
    for trial in trials:
        family = trial.family and aliases.get(trial.family, trial.family)
        candidates = (
            by_family.get(name_key(family), [])
            if family
            else by_run.get(name_key(trial.run), [])
            if trial.run
            else []
        )
        attempts = _own_attempts(trial, candidates, sheet_agents)
        links += [(trial.trial_id, attempt.attempt_id) for attempt in attempts]
        models = {attempt.model for attempt in attempts} - {None}
        model = trial.model or (models.pop() if len(models) == 1 else None)
        linked.append(trial._replace(model=model, family=attempts[0].family if attempts else family))
    agent = _one_spelling((trial.agent for trial in linked), name_key)
    model_name = _one_spelling((trial.model for trial in linked), name_key)
    flow = _one_spelling((trial.flow for trial in linked), name_key)
    kind = _one_spelling((trial.failure_class for trial in linked), word_key)
    database.insert("derived_trial_links", links)
    database.insert(
        "derived_trial_names",
        [
            (
                t.trial_id,
                agent[t.agent],
                model_name.get(t.model or ""),
                flow[t.flow],
                kind[t.failure_class],
                t.family,
            )
            for t in linked
        ],
    )


def _own_attempts(trial: _Trial, candidates: list[_Attempt], sheet_agents: set[str]) -> list[_Attempt]:
    """Return the attempts that can only be this trial's agent at work on its flow.

    Another agent's edit must never count against it.
    """
    if trial.run:
        candidates = [each for each in candidates if name_key(each.run or "") == name_key(trial.run)]
    if trial.model:
        candidates = [
            each for each in candidates if name_key(each.model or trial.model) == name_key(trial.model)
        ]
    if not trial.family and len({each.family for each in candidates}) > 1:
        candidates = [each for each in candidates if word_key(each.family) == word_key(trial.flow)]
    by_agent: dict[str, list[_Attempt]] = {}
    for each in candidates:
        by_agent.setdefault(name_key(each.agent or ""), []).append(each)
    if len(by_agent) == 1 and not by_agent.keys() & sheet_agents:
        return candidates
    return by_agent.get(name_key(trial.agent), [])


def _one_spelling(names: Iterable[str | None], key: Callable[[str], str]) -> dict[str, str]:
    """Each spelling's commonest equivalent."""
    counts = Counter(filter(None, names))
    chosen: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        chosen.setdefault(key(name), name)
    return {name: chosen[key(name)] for name in counts}
