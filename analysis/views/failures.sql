-- One row for each failed try and each error outside the tests.
-- title: The test that failed; NULL for an error outside the tests.
-- line: The line at which it failed.
-- stage: The pipeline stage that the report names; else coder if nothing was runnable, and executor otherwise.
-- signatures: Its signatures, by its text and the page snapshot; empty if it is unclassified.
WITH raised AS (
    SELECT part_id, file, title, project, try, flaky, error_line AS line, NULL AS stage, message_id
    FROM raw_executions
    WHERE message_id IS NOT NULL
    UNION ALL BY NAME
    SELECT part_id, file, false AS flaky, line, stage, message_id
    FROM raw_errors
),
invented AS (
    SELECT DISTINCT attempt_id, message_id, ['hallucinated_api_or_selector'] AS by_snapshot
    FROM derived_locators
    WHERE grounding = 'hallucinated'
)
SELECT
    attempt_id, attempts.family, started_at, file, title, project, try, raised.flaky, line,
    coalesce(
        nullif(regexp_replace(lower(trim(stage)), '[ -]+', '_', 'g'), 'load'),
        if(stage = 'load' OR list_contains(signatures, 'non_executable_output'), 'coder', 'executor')
    ) AS stage,
    if(by_snapshot IS NULL OR corrected, signatures, list_sort(list_distinct(signatures || by_snapshot)))
        AS signatures,
    environment, fingerprint, headline, gist, message_id
FROM raised
JOIN derived_parts USING (part_id)
JOIN attempts USING (attempt_id)
JOIN derived_messages USING (message_id)
LEFT JOIN invented USING (attempt_id, message_id)
