-- One row for all the scenarios of heal_tiers together.
-- scenarios: Scenarios.
-- surviving: Scenarios whose element survived.
-- removed: Scenarios whose element was removed.
-- accepted: Heals that were applied.
-- declined: Scenarios left to a person.
-- correct_heals: Heals onto the true successor.
-- false_heals: Heals onto another element.
-- false_on_removed: False heals where the element was removed.
-- voted_on: Scenarios in which providers were asked; the scorer alone decided the rest.
-- set_aside: Runs with providers that are left out, since a baseline holds their scenarios.
-- precision: correct_heals over accepted.
-- recall: correct_heals over surviving.
-- review_rate: declined over scenarios.
-- false_heals_per_accepted: false_heals over accepted.
-- false_heals_per_removed: false_on_removed over removed.
WITH counts AS (
    SELECT
        count(*) AS scenarios,
        count(*) FILTER (element = 'survived') AS surviving,
        count(*) FILTER (element = 'removed') AS removed,
        count(*) FILTER (accepted) AS accepted,
        count(*) FILTER (NOT accepted) AS declined,
        count(*) FILTER (accepted AND truth = 'correct') AS correct_heals,
        count(*) FILTER (truth = 'false') AS false_heals,
        count(*) FILTER (truth = 'false' AND element = 'removed') AS false_on_removed,
        count(*) FILTER (providers > 0) AS voted_on
    FROM heal_scenarios
)
SELECT
    *,
    (SELECT count(*) FROM heals WHERE tier IS NOT NULL AND truth <> 'unknown') - scenarios AS set_aside,
    unnest(heal_rates(correct_heals, accepted, surviving, declined, scenarios)),
    rate(false_heals, accepted) AS false_heals_per_accepted,
    rate(false_on_removed, removed) AS false_heals_per_removed
FROM counts
