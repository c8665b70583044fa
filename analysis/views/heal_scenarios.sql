-- One row for each benchmark scenario that has a mutation kind, with or without a vote. Every run of it counts.
SELECT heal_id, locator_key, tier, element, accepted, truth, score, threshold, outcome, providers, log_id
FROM heals
WHERE tier IS NOT NULL AND truth <> 'unknown'
