-- One row for each mutation kind, the mildest first.
-- scenarios: Scenarios: correct, false_heals and missed together.
-- correct: Right decisions: a heal onto the true successor, or a decline where the element was removed.
-- false_heals: Heals onto another element.
-- missed: Declines where the element survived.
-- surviving: Scenarios whose element survived.
-- removed: Scenarios whose element was removed.
-- accepted: Heals that were applied.
-- correct_heals: Heals onto the true successor.
-- declined: Scenarios left to a person.
-- false_heals_per_scenario: false_heals over scenarios.
-- false_heals_per_accepted: false_heals over accepted.
-- precision: correct_heals over accepted.
-- recall: correct_heals over surviving.
-- review_rate: declined over scenarios.
-- lowest_score: The lowest score of a pick, accepted or not.
-- highest_score: The highest.
WITH counts AS (
    SELECT
        tier,
        count(*) AS scenarios,
        count(*) FILTER (truth = 'correct') AS correct,
        count(*) FILTER (truth = 'false') AS false_heals,
        count(*) FILTER (truth = 'missed') AS missed,
        count(*) FILTER (element = 'survived') AS surviving,
        count(*) FILTER (element = 'removed') AS removed,
        count(*) FILTER (accepted) AS accepted,
        count(*) FILTER (accepted AND truth = 'correct') AS correct_heals,
        count(*) FILTER (NOT accepted) AS declined,
        min(score) AS lowest_score,
        max(score) AS highest_score
    FROM heal_scenarios
    GROUP BY tier
)
SELECT
    *,
    rate(false_heals, scenarios) AS false_heals_per_scenario,
    rate(false_heals, accepted) AS false_heals_per_accepted,
    unnest(heal_rates(correct_heals, accepted, surviving, declined, scenarios))
FROM counts
ORDER BY removed > 0, list_position(['RenamedAutomationId', 'NameDrift', 'PositionShift', 'CompoundDrift'], tier), tier
