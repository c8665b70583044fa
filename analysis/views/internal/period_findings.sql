-- One row for each finding that a verdict rests on, with its attempt: those of the judged attempts, and the
-- weakenings from before the period that still stand in a track that has attempts in it. A family with only
-- partial attempts in it is judged by an earlier one, so all of its tracks count.
SELECT found.*, retry, started_at, branch, agent, model, commit, position, episode_id, agent_log_id
FROM truegreen_internal.judged_findings AS found
JOIN main.derived_attempts AS brought USING (attempt_id)
WHERE attempt_id IN (SELECT attempt_id FROM main.judged_attempts)
    OR breaks_strictness AND is_before_period(ordered_at) AND agent_log_id IS NULL
    AND has_filtered_tags(brought.family, run, branch, agent, model)
    AND EXISTS (
        FROM (
            SELECT family, branch, agent, bool_and(bool_and(status = 'partial')) OVER (PARTITION BY family) AS all_partial
            FROM main.attempts GROUP BY family, branch, agent
        ) AS tracks
        WHERE tracks.family = brought.family AND (
            all_partial
            OR tracks.branch IS NOT DISTINCT FROM brought.branch AND tracks.agent IS NOT DISTINCT FROM brought.agent
        )
    )
