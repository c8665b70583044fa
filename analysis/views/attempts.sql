-- One row for each attempt that passes the filters.
-- phase: Its label, else the detected phase that it lies in.
SELECT
    attempt_id, family, started_at, retry, status,
    phase_of(phase, ordered_at, path_order, run, agent, model) AS phase,
    run, branch, agent, model, commit,
    position, episode_id, note, tests, passed, failed, skipped, flaky,
    executions, passed_executions, failed_executions,
    duration_ms, input_tokens, output_tokens, cost_usd, has_sources, report_id, ordered_at, path_order
FROM derived_attempts
WHERE has_filtered_tags(family, run, branch, agent, model) AND is_in_period(ordered_at)
