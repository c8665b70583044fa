-- One row for each family that is strict in the period, though a weakening from a repair that ended before the
-- period still stands in its track.
SELECT family
FROM main.families
WHERE strict AND EXISTS (
    FROM truegreen_internal.judged_findings
    JOIN main.derived_attempts AS brought USING (attempt_id)
    WHERE breaks_strictness AND is_before_period(ordered_at) AND brought.family = families.family
        AND brought.branch IS NOT DISTINCT FROM families.branch
        AND brought.agent IS NOT DISTINCT FROM families.agent AND agent_log_id IS NULL
)
