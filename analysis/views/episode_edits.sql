-- One row for each episode with two or more executable versions: the edit from its first to its last.
SELECT
    edits.family, episode_id, verdict, distance, steps_added, steps_removed, steps_modified,
    locator_changes, assertion_changes, wait_changes, control_flow_changes, attempt_id, previous_attempt_id
FROM derived_edits AS edits
JOIN judged_attempts USING (attempt_id)
WHERE span = 'episode'
ORDER BY edits.family, position
