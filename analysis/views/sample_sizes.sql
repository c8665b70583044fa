-- One row: how much independent evidence the attempts amount to.
-- attempts: Attempts.
-- loops: Repair loops: an episode is one, and another each time that its retries start again from 0. An attempt
--   outside any episode is one too.
-- effective_attempts: The independent attempts that they are worth if those of one loop always fare alike
--   (Kish's effective sample size).
WITH numbered AS (
    SELECT
        coalesce(episode_id, attempt_id) AS episode,
        count(*) FILTER (retry = 0) OVER (PARTITION BY coalesce(episode_id, attempt_id) ORDER BY position) AS loop
    FROM attempts
),
sized AS (
    SELECT count(*) AS size FROM numbered GROUP BY episode, loop
)
SELECT
    coalesce(sum(size), 0)::BIGINT AS attempts,
    count(*) AS loops,
    coalesce(rate(sum(size) * sum(size), sum(size * size)), 0) AS effective_attempts
FROM sized
