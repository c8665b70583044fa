-- One row for each try of one test in one project.
SELECT
    attempt_id, attempts.family, file, title, project, try, tries.status, tries.flaky, tries.duration_ms,
    started_at, message_id
FROM raw_executions AS tries
JOIN derived_parts USING (part_id)
JOIN attempts USING (attempt_id)
