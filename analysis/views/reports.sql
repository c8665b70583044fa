-- One row for each report of a run with an attempt that passes the filters.
-- run_id: The same for the shards of one run, and for its several reporters' reports.
SELECT
    path, format, started_at, tests, passed, failed, skipped, flaky, duration_ms,
    run, phase, agent, model, branch, commit, command, shard, source_origin, report_id,
    coalesce(run_id, report_id) AS run_id
FROM raw_reports
LEFT JOIN derived_runs USING (report_id)
WHERE coalesce(run_id, report_id) IN (
    SELECT coalesce(run_id, report_id) FROM attempts LEFT JOIN derived_runs USING (report_id)
)
