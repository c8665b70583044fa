-- One row for each run of a benchmark scenario that has a mutation kind, with or without a vote. Where a baseline (a
-- log in which no provider was asked at all) holds the scenario, its runs with providers count in consensus only.
-- element: survived or removed. Where the log does not say, a correct pick shows that it survived.
WITH runs AS (
    SELECT *, max(providers) OVER (PARTITION BY log_id) = 0 AND log_id IS NOT NULL AS in_baseline
    FROM heals
    WHERE tier IS NOT NULL AND truth <> 'unknown'
)
SELECT
    heal_id, locator_key, tier, coalesce(element, CASE WHEN pick_correct THEN 'survived' END) AS element,
    accepted, truth, score, threshold, outcome, providers, log_id
FROM runs
QUALIFY coalesce(providers, 0) = 0 OR NOT bool_or(in_baseline) OVER (PARTITION BY locator_key)
