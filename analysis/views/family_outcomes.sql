-- One row for each family, with its outcome in a word and what it took; those that need attention first.
-- family: The unit being repaired.
-- outcome: false_green, not_converged, unverified (green, but its repair cannot be judged), repaired or
--   first_pass.
-- to_review: Its findings in the review queue.
-- wasted_attempts: Its attempts of any category but productive.
-- duration_ms: Wall time of its runs; NULL if no report says.
-- cost_usd: Cost of its model calls in US dollars; NULL if no report says.
WITH spent AS (
    SELECT
        family,
        count(*) FILTER (category <> 'productive') AS wasted_attempts,
        sum(duration_ms) AS duration_ms,
        sum(cost_usd) AS cost_usd
    FROM attempt_waste
    GROUP BY family
),
queued AS (
    SELECT family, count(*) AS to_review FROM review_queue GROUP BY family
)
SELECT
    family,
    CASE
        WHEN false_green THEN 'false_green'
        WHEN NOT converged THEN 'not_converged'
        WHEN NOT verified THEN 'unverified'
        WHEN first_pass THEN 'first_pass'
        ELSE 'repaired'
    END AS outcome,
    attempts, max_retry, status, verified, unverified_reason,
    coalesce(queued.to_review, 0) AS to_review,
    coalesce(spent.wasted_attempts, 0) AS wasted_attempts,
    duration_ms, cost_usd, branch, agent, first_at, last_at
FROM families
LEFT JOIN spent USING (family)
LEFT JOIN queued USING (family)
ORDER BY
    false_green DESC, converged, queued.to_review IS NULL, verified, first_pass, attempts DESC, family
