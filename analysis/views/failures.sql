-- One row for each failed try and each error outside the tests.
-- title: The test that failed; NULL for an error outside the tests.
-- line: The line at which it failed.
WITH raised AS (
    SELECT part_id, file, title, project, try, flaky, error_line AS line, NULL AS stage, message_id
    FROM raw_executions
    WHERE message_id IS NOT NULL
    UNION ALL BY NAME
    SELECT part_id, file, false AS flaky, line, stage, message_id
    FROM raw_errors
)
SELECT
    attempt_id, attempts.family, started_at, file, title, project, try, raised.flaky, line, stage,
    signatures, environment, headline, gist, message_id
FROM raised
JOIN derived_parts USING (part_id)
JOIN attempts USING (attempt_id)
JOIN derived_messages USING (message_id)
