-- The attempts in the temporary table `chosen`, as the fields of GateAttempt.
SELECT
    attempt_id, own.family, own.branch, own.agent, own.position, own.episode_id, own.status, own.retry,
    own.note, own.tests, own.unverified_reason, own.duration_ms, own.cost_usd,
    coalesce(strategy IN ('rerun', 'filter'), false), earlier.position
FROM chosen AS own
LEFT JOIN (FROM derived_edits WHERE span = 'repair') AS edits USING (attempt_id)
LEFT JOIN (SELECT attempt_id AS earlier_id, position FROM derived_attempts) AS earlier
    ON earlier_id = returns_to_attempt_id
ORDER BY own.family, own.position
