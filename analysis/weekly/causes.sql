-- One row for each cause that made an attempt red; those that leave most families red come first.
-- A cause is one fingerprint, except that a fault of the environment is one cause at whichever page a test meets it.
WITH faults AS (
    SELECT message_id, min(cause) AS fault FROM derived_labels WHERE signature = 'environment' GROUP BY message_id
),
tried AS (
    SELECT
        attempt_id, family, status, ordered_at,
        position = max(position) FILTER (status <> 'partial') OVER (PARTITION BY family) AS is_last
    FROM attempts
),
failed AS (
    SELECT
        *,
        coalesce(
            nullif(regexp_extract(gist, '(?:://[^/\s]*|\d|localhost):(\d{2,5})\b', 1), ''),
            regexp_extract(gist, '://([^/\s]+)', 1)
        ) AS server,
        if(environment AND fault IS NOT NULL, concat(fault, ' ', server), fingerprint) AS cause
    FROM final_failures
    JOIN tried USING (attempt_id, family)
    LEFT JOIN faults USING (message_id)
)
SELECT
    cause,
    first(gist ORDER BY ordered_at DESC, family, message_id) AS gist,
    bool_and(environment) AS environment,
    count(DISTINCT attempt_id) AS attempts,
    count(DISTINCT attempt_id) FILTER (status = 'no_artifact') AS no_artifact,
    list_sort(list(DISTINCT family)) AS families,
    list_sort(coalesce(list(DISTINCT family) FILTER (is_last), [])) AS red_families,
    min(ordered_at) AS first_seen,
    max(ordered_at) AS last_seen
FROM failed
GROUP BY cause
ORDER BY len(red_families) DESC, len(families) DESC, attempts DESC, cause
