-- The last $each attempts of each of $families, in the order of that list.
-- The green attempt on which a false green's verdict rests gets a status of its own.
SELECT
    family, position + 1 AS attempt, attempt_id, retry, started_at,
    if(
        list_contains($false_greens::VARCHAR[], family)
            AND position = max(position) FILTER (status = 'green') OVER (PARTITION BY family),
        'false_green',
        status
    ) AS status
FROM attempts
WHERE family IN (SELECT unnest($families))
QUALIFY row_number() OVER (PARTITION BY family ORDER BY position DESC) <= $each
ORDER BY list_position($families, family), position
