-- One row for each attempt that a verdict rests on: those that pass the filters, and the beginning of each
-- episode that reaches into the period. Nothing after the period is among them.
-- in_period: The attempt itself lies in the period.
-- phase: Its label, else the detected phase that it lies in.
SELECT
    attempt_id, family, started_at, retry, status,
    phase_of(phase, ordered_at, path_order, run, agent, model) AS phase,
    branch, agent, model, position, episode_id,
    -- The reason is stored with an episode's last version, which may lie after the period.
    coalesce(unverified_reason, CASE
        WHEN tests > 0 AND NOT has_sources AND agent_log_id IS NULL
            AND episode_id IN (SELECT episode_id FROM derived_attempts WHERE is_after_period(ordered_at))
        THEN 'no sources were captured'
    END) AS unverified_reason,
    duration_ms, cost_usd, coalesce(is_in_period(ordered_at), false) AS in_period,
    agent_log_id
FROM derived_attempts
WHERE has_filtered_tags(family, run, branch, agent, model) AND NOT is_after_period(ordered_at)
    AND (is_in_period(ordered_at) OR episode_id IN (SELECT episode_id FROM attempts))
