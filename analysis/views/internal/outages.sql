-- One row: what outages cost. An outage is a day on which 3 or more families failed on the environment alone.
-- outage_families: The families that failed in one.
-- outage_loops: The repair loops, each counted by the share of its attempts that failed in one.
WITH sized AS (
    SELECT
        attempts.family, category, floor(epoch(ordered_at) / 86400) AS day,
        count(*) OVER (PARTITION BY coalesce(episode_id, attempt_id)) AS size
    FROM main.attempts
    JOIN main.attempt_waste USING (attempt_id)
)
SELECT count(DISTINCT family) AS outage_families, coalesce(sum(1 / size), 0) AS outage_loops
FROM (FROM sized WHERE category = 'environment' QUALIFY count(DISTINCT family) OVER (PARTITION BY day) >= 3)
