-- One row for each attempt, with what it was good for.
-- category: no_artifact; environment if all its final failures are environmental; repeated_failure if an
--   earlier attempt of its episode ended on just the same fingerprints; else productive.
-- fingerprints: Those of its final failures.
-- environment: It has final failures, and all are environmental.
WITH endings AS (
    SELECT attempt_id, list_sort(list(DISTINCT fingerprint)) AS fingerprints, bool_and(environment) AS environment
    FROM final_failures
    GROUP BY attempt_id
),
compared AS (
    SELECT
        attempt_id, fingerprints, environment,
        row_number() OVER (PARTITION BY episode_id, fingerprints ORDER BY position) > 1 AS is_repeat
    FROM endings
    JOIN judged_attempts USING (attempt_id)
)
SELECT
    attempt_id, family, started_at, status,
    CASE
        WHEN status = 'no_artifact' THEN 'no_artifact'
        WHEN environment THEN 'environment'
        WHEN is_repeat THEN 'repeated_failure'
        ELSE 'productive'
    END AS category,
    coalesce(fingerprints, []) AS fingerprints,
    coalesce(environment, false) AS environment,
    duration_ms, input_tokens, output_tokens, cost_usd, agent, model
FROM attempts
LEFT JOIN compared USING (attempt_id)
