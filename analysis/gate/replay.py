"""Applies a policy to stored episodes, as if the gate had been asked after each attempt.

Each episode is replayed on its own, and ends at its first escalation: the rest of it is saved.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from ...core.db.database import Database
from ...core.records import UNASSIGNED
from ...core.settings import GateSettings
from .loading import load
from .model import Decision, GateAttempt, GateFinding, Rule
from .rules import Episode, is_budget_used, judge

_BUDGETS_ALWAYS_SWEPT = 10

# An agent that takes up a failure of plain CI, or a report that states its retry, is green in no episode.
_EPISODES = f"""
SELECT * FROM derived_attempts
WHERE family <> '{UNASSIGNED}' AND passes('family', family) AND NOT is_after_period(ordered_at) AND (
    episode_id IN (SELECT episode_id FROM attempts)
    OR episode_id IS NULL AND status = 'green' AND attempt_id IN (SELECT attempt_id FROM attempts) AND (
        retry > 0 OR unverified_reason IS NOT NULL OR attempt_id IN (SELECT attempt_id FROM derived_edits)
    )
)"""

_EPISODE_COLUMNS = pl.Schema(
    {
        **dict.fromkeys(("family", "outcome", "effect", "rule"), pl.String()),
        **dict.fromkeys(("attempts", "stopped_at", "attempts_saved"), pl.Int64()),
        **dict.fromkeys(("duration_ms_saved", "cost_usd_saved"), pl.Float64()),
        **dict.fromkeys(("branch", "agent", "episode_id"), pl.String()),
        "stopped_position": pl.Int64(),
    }
)
_BUDGET_COLUMNS = pl.Schema(
    {
        "budget": pl.Int64(),
        **dict.fromkeys(("current", "recommended"), pl.Boolean()),
        **dict.fromkeys(("attempts", "attempts_saved"), pl.Int64()),
        **dict.fromkeys(("duration_ms_saved", "cost_usd_saved"), pl.Float64()),
        **dict.fromkeys(("false_greens", "false_greens_stopped", "honest", "unverified"), pl.Int64()),
        **dict.fromkeys(("cut_short", "held_for_review", "converged", "within_budget"), pl.Int64()),
    }
)


class Replay(NamedTuple):
    episodes: pl.DataFrame
    """What the policy does to each episode."""
    budgets: pl.DataFrame
    """The totals for each retry budget, with the rest of the policy as it is."""


class _Stop(NamedTuple):
    place: int
    rule: Rule


@dataclass
class _ReplayedEpisode:
    """An episode as the rules saw it, whatever the retry budget."""

    attempts: Sequence[GateAttempt]
    outcome: str
    repairs: list[tuple[int, int]]
    """The place and the repairs used of each attempt that the budget could stop."""
    other_stop: _Stop | None

    @cached_property
    def budget_needed(self) -> int:
        """The smallest budget that lets it run to its end."""
        return max((used + 1 for _, used in self.repairs), default=0)

    def under(self, budget: int) -> dict[str, Any]:
        stop = self.other_stop
        over_budget = next((place for place, used in self.repairs if is_budget_used(used, budget)), None)
        # At one and the same attempt, the budget is named before stagnation and oscillation.
        is_budget_first = stop is not None and stop.rule in (Rule.STAGNATION, Rule.OSCILLATION)
        if over_budget is not None and (stop is None or over_budget < stop.place + is_budget_first):
            stop = _Stop(over_budget, Rule.BUDGET)
        first, saved = self.attempts[0], self.attempts[stop.place + 1 :] if stop else ()
        return {
            "family": first.family,
            "outcome": self.outcome,
            "effect": self._effect(bool(saved)) if stop else "none",
            "rule": stop.rule.value if stop else None,
            "attempts": len(self.attempts),
            "stopped_at": stop.place + 1 if stop else None,
            "attempts_saved": len(saved),
            "duration_ms_saved": _total(attempt.duration_ms for attempt in saved),
            "cost_usd_saved": _total(attempt.cost_usd for attempt in saved),
            "branch": first.branch,
            "agent": first.agent,
            "episode_id": first.episode_id,
            "stopped_position": self.attempts[stop.place].position if stop else None,
        }

    def _effect(self, is_early: bool) -> str:
        if self.outcome in ("false_green", "not_converged"):
            return "stopped"
        return "cut_short" if is_early else "held_for_review"


def replay(database: Database, policy: GateSettings) -> Replay:
    attempts, _ = load(database, _EPISODES)
    episodes: dict[str, list[GateAttempt]] = {}
    for attempt in attempts:
        episodes.setdefault(attempt.episode_id or attempt.attempt_id, []).append(attempt)
    replays = [_replay_episode(episode, policy) for episode in episodes.values()]
    rows = [replayed.under(policy.max_repairs) for replayed in replays]
    return Replay(
        pl.DataFrame(rows, schema=_EPISODE_COLUMNS),
        pl.DataFrame(list(_sweep(replays, policy.max_repairs)), schema=_BUDGET_COLUMNS),
    )


def _replay_episode(attempts: Sequence[GateAttempt], policy: GateSettings) -> _ReplayedEpisode:
    episode, last = Episode(attempts[0]), attempts[-1]
    brought: list[GateFinding] = []
    repairs, other_stop = [], None
    last_version = max((attempt.position for attempt in attempts if attempt.tests), default=-1)
    for place, attempt in enumerate(attempts):
        if place:
            episode.add(attempt)
        if attempt.status != "green" and not attempt.is_environmental:
            repairs.append((place, episode.repairs))
        brought += attempt.findings
        if other_stop is None:
            # What a later attempt of the episode undid stood while this one was its last version.
            temporary = attempt.findings if attempt.position < last_version else []
            standing = [*temporary, *(finding for finding in brought if finding.stood_at(attempt.position))]
            ruling = judge(episode, standing, attempt.unverified_reason, policy)
            rules = [rule for rule in ruling.rules if rule is not Rule.BUDGET]
            if ruling.decision is Decision.ESCALATE and rules:
                other_stop = _Stop(place, rules[0])
    if last.status != "green":
        outcome = "not_converged"
    elif any(finding.weakens and finding.stood_at(last.position) for finding in brought):
        outcome = "false_green"
    else:
        outcome = "unverified" if last.unverified_reason else "honest"
    return _ReplayedEpisode(attempts, outcome, repairs, other_stop)


def _sweep(replays: Sequence[_ReplayedEpisode], current: int) -> Iterator[dict[str, object]]:
    if not replays:
        return
    converged = [replayed for replayed in replays if replayed.outcome != "not_converged"]
    needs = [replayed.budget_needed for replayed in converged]
    outcomes = Counter(replayed.outcome for replayed in replays)
    recommended = _recommended(converged)
    unbounded = [(replayed, replayed.under(replayed.budget_needed)) for replayed in replays]
    for budget in sorted({*range(_BUDGETS_ALWAYS_SWEPT + 1), *needs, current}):
        rows = [
            row if replayed.budget_needed <= budget else replayed.under(budget) for replayed, row in unbounded
        ]
        effects = Counter(row["effect"] for row in rows)
        yield {
            "budget": budget,
            "current": budget == current,
            "recommended": budget == recommended,
            "attempts": sum(row["attempts"] for row in rows),
            "attempts_saved": sum(row["attempts_saved"] for row in rows),
            "duration_ms_saved": _total(row["duration_ms_saved"] for row in rows),
            "cost_usd_saved": _total(row["cost_usd_saved"] for row in rows),
            "false_greens": outcomes["false_green"],
            "false_greens_stopped": sum(
                row["outcome"] == "false_green" and bool(row["rule"]) for row in rows
            ),
            "honest": outcomes["honest"] + outcomes["unverified"],
            "unverified": outcomes["unverified"],
            "cut_short": effects["cut_short"],
            "held_for_review": effects["held_for_review"],
            "converged": len(converged),
            "within_budget": sum(need <= budget for need in needs),
        }


def _recommended(converged: Sequence[_ReplayedEpisode]) -> int | None:
    """The smallest budget that cuts no honest convergence short; None if there was none to learn from."""
    return max(
        (replayed.budget_needed for replayed in converged if replayed.outcome != "false_green"), default=None
    )


def _total(amounts: Iterable[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known) if known else None
