-- One row for each failure that decided an attempt of judged_attempts: the last try of a test that failed,
-- or an error outside the tests.
WITH deciding AS (
    SELECT part_id, unnest(failing_messages) AS message_id FROM raw_parts
    UNION ALL
    SELECT part_id, message_id FROM raw_errors
)
SELECT attempt_id, judged_attempts.family, fingerprint, environment, gist, message_id
FROM deciding
JOIN derived_parts USING (part_id)
JOIN judged_attempts USING (attempt_id)
JOIN derived_messages USING (message_id)
