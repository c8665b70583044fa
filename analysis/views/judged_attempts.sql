-- One row for each attempt that a verdict rests on: those that pass the filters, and the rest of each
-- episode that reaches into the period.
-- in_period: The attempt itself lies in the period.
SELECT
    attempt_id, family, started_at, retry, status, phase, branch, agent, model, position, episode_id,
    unverified_reason, duration_ms, cost_usd, coalesce(is_in_period(ordered_at), false) AS in_period
FROM derived_attempts
WHERE has_filtered_tags(family, run, branch, agent, model)
    AND (is_in_period(ordered_at) OR episode_id IN (SELECT episode_id FROM attempts))
