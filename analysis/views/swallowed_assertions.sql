-- One row for each assertion that failed inside a test that passed. Only Playwright's blob reports show these.
-- failure: A short account of how it failed.
WITH placed AS (
    SELECT part_id, attempt_id FROM derived_parts
    UNION ALL
    SELECT part_id, attempt_id FROM derived_echoes
)
SELECT DISTINCT
    attempts.family, failed.file, failed.title, failed.project, failed.line, assertion,
    gist AS failure, message, retry, started_at, attempt_id
FROM raw_assertions AS failed
JOIN placed USING (part_id)
JOIN attempts USING (attempt_id)
JOIN raw_messages USING (message_id)
JOIN derived_messages USING (message_id)
WHERE fate = 'swallowed'
ORDER BY attempts.family, started_at, failed.file, failed.line, failed.title, failed.project
