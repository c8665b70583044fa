-- One row for surviving elements and one for removed ones, which are never pooled: how often providers agree.
WITH counts AS (
    SELECT element, sum(COLUMNS(* EXCLUDE (element, pool_size, unanimous_rate)))::BIGINT
    FROM heal_consensus_by_pool
    GROUP BY element
)
SELECT *, rate(unanimous, usable) AS unanimous_rate
FROM counts
ORDER BY element DESC
