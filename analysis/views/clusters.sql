-- One row for each fingerprint: a failure, wherever and whenever it happened.
-- gist: A short account of its latest occurrence.
-- signatures: The signatures of its occurrences.
-- environment: Every occurrence is environmental.
-- failures: Failed tries and errors.
-- attempts: Attempts in which it occurs.
-- families: The families in which it occurs.
-- first_seen: When the first of those attempts began.
-- last_seen: When the last of those attempts began.
WITH grouped AS (
    SELECT
        fingerprint,
        arg_max(message_id, (started_at, message_id)) AS message_id,
        list_sort(list_distinct(flatten(list(DISTINCT signatures)))) AS signatures,
        bool_and(environment) AS environment,
        count(*) AS failures,
        count(DISTINCT attempt_id) AS attempts,
        list_sort(list(DISTINCT family)) AS families,
        min(started_at) AS first_seen,
        max(started_at) AS last_seen
    FROM failures
    GROUP BY fingerprint
)
SELECT
    grouped.fingerprint, pattern, gist, grouped.signatures, grouped.environment,
    failures, attempts, families, first_seen, last_seen, message_id
FROM grouped
JOIN derived_messages USING (message_id)
ORDER BY attempts DESC, failures DESC, grouped.fingerprint
