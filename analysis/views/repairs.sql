-- One row for each repair: the edit between one executable attempt of an episode and the next.
-- status: The status of the attempt that ran the edited tests.
-- oscillates: The edit goes back to an earlier version of the episode.
SELECT
    edits.family, retry, status, strategy, verdict, distance,
    steps_added, steps_removed, steps_modified,
    locator_changes, assertion_changes, wait_changes, control_flow_changes,
    returns_to_attempt_id IS NOT NULL AS oscillates,
    started_at, branch, agent, model, position, episode_id, attempt_id, previous_attempt_id, returns_to_attempt_id
FROM derived_edits AS edits
JOIN judged_attempts USING (attempt_id)
WHERE span = 'repair'
ORDER BY edits.family, position
