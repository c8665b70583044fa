-- One row: all that was spent, and the part of it that went to any category but productive.
-- attempts: Attempts.
-- wasted_attempts: Those that were not productive.
-- wasted_share: wasted_attempts over attempts.
-- duration_ms: Wall time of all runs; NULL if no report says.
-- wasted_duration_ms: Wall time of the wasted ones.
-- cost_usd: Cost in US dollars; NULL if no report says.
-- wasted_cost_usd: Cost of the wasted ones.
-- costed_attempts: Attempts whose report states a cost.
SELECT
    count(*) AS attempts,
    count(*) FILTER (category <> 'productive') AS wasted_attempts,
    rate(count(*) FILTER (category <> 'productive'), count(*)) AS wasted_share,
    sum(spent.duration_ms) AS duration_ms,
    sum(spent.duration_ms) FILTER (category <> 'productive') AS wasted_duration_ms,
    sum(spent.cost_usd) AS cost_usd,
    sum(spent.cost_usd) FILTER (category <> 'productive') AS wasted_cost_usd,
    count(spent.cost_usd) AS costed_attempts
FROM attempt_waste AS spent
