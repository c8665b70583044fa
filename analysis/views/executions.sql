-- One row for each try of one test in one project.
SELECT
    attempt_id, attempts.family, tries.file, tries.title, project, try, tries.status, tries.flaky,
    tries.duration_ms, started_at, message_id,
    coalesce(latest_family, attempts.family) AS latest_family,
    coalesce(latest_file, tries.file) AS latest_file,
    coalesce(latest_title, tries.title) AS latest_title,
    branch
FROM raw_executions AS tries
JOIN derived_parts USING (part_id)
JOIN attempts USING (attempt_id)
LEFT JOIN derived_test_names AS names
    ON names.family = attempts.family AND names.file = tries.file AND names.title = tries.title
