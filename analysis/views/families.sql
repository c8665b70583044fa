-- One row for each family, with its verdict as it stood at the end of the period.
-- attempts: Its attempts that pass the filters.
-- max_retry: Its highest retry.
-- converged: Its latest attempt, partial ones aside, is green.
-- strict: Converged, with no standing weakened finding in the track of that attempt.
-- first_pass: Converged, green at its first attempt, and with no repairs.
-- verified: The sources needed to judge that track were captured.
-- repairs: max_retry if it converged, else NULL.
-- false_green: Converged, but not strictly.
-- status: The status of its very last attempt.
-- weakenings: Standing weakened findings in that track.
-- unverified_reason: Why it is not verified.
-- phase: The phase of its last attempt.
-- branch: The branch of that track.
-- agent: The agent of that track.
-- first_at: When its first attempt began.
-- last_at: When its last attempt began.
-- carried_over: A repair that began before the period went on in it, so first_pass_rate leaves it out.
WITH histories AS (
    SELECT
        family,
        count(*) FILTER (in_period) AS attempts,
        max(retry) AS max_retry,
        arg_min(status, position) AS first_status,
        arg_max(status, position) AS status,
        arg_max_null(phase, position) AS phase,
        max(position) AS last_position,
        min(started_at) AS first_at,
        max(started_at) AS last_at
    FROM judged_attempts
    GROUP BY family
),
complete AS (
    SELECT family, max(position) AS complete_position
    FROM derived_attempts
    WHERE status <> 'partial' AND has_filtered_tags(family, run, branch, agent, model)
        AND NOT is_after_period(ordered_at)
    GROUP BY family
),
carried AS (
    -- A repair that takes up the failure of another track shares no episode with it.
    SELECT family
    FROM (
        SELECT episode_id AS attempt_id FROM attempts
        UNION ALL
        SELECT previous_attempt_id FROM derived_edits SEMI JOIN attempts USING (attempt_id)
    )
    JOIN derived_attempts USING (attempt_id)
    WHERE is_before_period(ordered_at)
),
deciding AS (
    SELECT
        histories.*, latest.status = 'green' AS converged, latest.branch, latest.agent, agent_log_id,
        histories.family IN (FROM carried) AS carried_over
    FROM histories
    LEFT JOIN complete USING (family)
    JOIN derived_attempts AS latest
        ON latest.family = histories.family AND position = coalesce(complete_position, last_position)
),
weakened AS (
    SELECT family, branch, agent, agent_log_id, count(*) AS weakenings
    FROM truegreen_internal.period_findings
    WHERE breaks_strictness
    GROUP BY family, branch, agent, agent_log_id
),
doubted AS (
    SELECT family, branch, agent, agent_log_id, arg_max(unverified_reason, position) AS unverified_reason
    FROM judged_attempts
    WHERE unverified_reason IS NOT NULL
    GROUP BY family, branch, agent, agent_log_id
)
SELECT
    deciding.family,
    attempts,
    max_retry,
    converged,
    converged AND weakenings IS NULL AS strict,
    converged AND first_status = 'green' AND max_retry = 0 AND NOT carried_over AS first_pass,
    unverified_reason IS NULL AS verified,
    CASE WHEN converged THEN max_retry END AS repairs,
    converged AND weakenings IS NOT NULL AS false_green,
    status,
    coalesce(weakenings, 0) AS weakenings,
    unverified_reason,
    phase,
    deciding.branch,
    deciding.agent,
    first_at,
    last_at,
    carried_over
FROM deciding
LEFT JOIN weakened ON weakened.family = deciding.family
    AND weakened.branch IS NOT DISTINCT FROM deciding.branch
    AND weakened.agent IS NOT DISTINCT FROM deciding.agent
    AND weakened.agent_log_id IS NOT DISTINCT FROM deciding.agent_log_id
LEFT JOIN doubted ON doubted.family = deciding.family
    AND doubted.branch IS NOT DISTINCT FROM deciding.branch
    AND doubted.agent IS NOT DISTINCT FROM deciding.agent
    AND doubted.agent_log_id IS NOT DISTINCT FROM deciding.agent_log_id
ORDER BY deciding.family
