-- One row for each distinct invented selector or method of a family.
-- attempts: Attempts that failed on it.
-- first_seen: When the first of them began.
-- last_seen: When the last of them began.
SELECT
    invented.family, kind, name, count(*) AS attempts,
    min(started_at) AS first_seen, max(started_at) AS last_seen,
    arg_max(nearest, position) AS nearest
FROM attempt_inventions AS invented
JOIN attempts USING (attempt_id)
GROUP BY ALL
