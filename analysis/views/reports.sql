-- One row for each report with an attempt that passes the filters.
SELECT
    path, format, started_at, tests, passed, failed, skipped, flaky, duration_ms,
    run, phase, agent, model, branch, commit, command, source_origin, report_id
FROM raw_reports
WHERE report_id IN (
    SELECT raw_parts.report_id
    FROM raw_parts
    JOIN derived_parts USING (part_id)
    JOIN attempts USING (attempt_id)
)
