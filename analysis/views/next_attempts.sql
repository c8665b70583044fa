-- One row for each failed or no_artifact attempt that its episode follows with another, partial ones aside.
-- next_attempt_id: That next attempt.
-- next_status: Its status.
SELECT
    attempt_id, family, status,
    lead(attempt_id) OVER in_episode AS next_attempt_id,
    lead(status) OVER in_episode AS next_status
FROM attempts
WHERE episode_id IS NOT NULL AND status <> 'partial'
WINDOW in_episode AS (PARTITION BY episode_id ORDER BY position)
QUALIFY next_attempt_id IS NOT NULL
