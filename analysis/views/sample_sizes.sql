-- One row: how much independent evidence the attempts amount to.
-- attempts: Attempts.
-- loops: Repair loops: an episode is one, and another each time that its retries start again from 0. An attempt
--   outside any episode is one too.
-- no_artifact_loops: The loops, each counted by the share of its attempts that produced nothing runnable.
-- wasted_loops: The loops, each counted by the share of its attempts that were wasted.
-- flaky_loops: The loops, each counted by the share of its attempts that had a flaky test.
-- effective_attempts: The independent attempts that they are worth if those of one loop always fare alike
--   (Kish's effective sample size).
WITH numbered AS (
    SELECT
        coalesce(episode_id, attempt_id) AS episode,
        count(*) FILTER (retry = 0) OVER (PARTITION BY coalesce(episode_id, attempt_id) ORDER BY position) AS loop,
        category, is_flaky
    FROM attempts
    JOIN attempt_waste USING (attempt_id)
    JOIN truegreen_internal.attempt_flakiness USING (attempt_id)
),
sized AS (
    SELECT
        count(*) AS size,
        count(*) FILTER (category = 'no_artifact') AS no_artifact,
        count(*) FILTER (category <> 'productive') AS wasted,
        count(*) FILTER (is_flaky) AS flaky
    FROM numbered
    GROUP BY episode, loop
)
SELECT
    coalesce(sum(size), 0)::BIGINT AS attempts,
    count(*) AS loops,
    coalesce(sum(no_artifact / size), 0) AS no_artifact_loops,
    coalesce(sum(wasted / size), 0) AS wasted_loops,
    coalesce(sum(flaky / size), 0) AS flaky_loops,
    coalesce(rate(sum(size) * sum(size), sum(size * size)), 0) AS effective_attempts
FROM sized
