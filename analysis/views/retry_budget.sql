-- One row for each retry number in use, taken as a budget: what would have converged had
-- every family been stopped after that many repairs.
-- budget: The most repairs allowed.
-- families: Families, (unassigned) aside.
-- converged: Those that converged within the budget.
-- strict: How many of those are strict.
-- strict_verified: How many of the strict ones are verified too.
-- repair_convergence: converged over families.
-- strict_convergence: strict over families.
-- strict_convergence_low: strict_verified over families.
-- attempts_beyond: Attempts with a higher retry, which the budget would have saved.
WITH gains AS (
    SELECT
        repairs AS budget, 1 AS converged, strict::INTEGER AS strict,
        (strict AND verified)::INTEGER AS strict_verified, 0 AS spent
    FROM rated_families
    WHERE converged
    UNION ALL
    SELECT retry, 0, 0, 0, count(*) FROM attempts WHERE family <> '(unassigned)' GROUP BY retry
    UNION ALL
    SELECT 0, 0, 0, 0, 0
),
summed AS (
    SELECT
        budget,
        (SELECT count(*) FROM rated_families) AS families,
        (sum(sum(converged)) OVER within_budget)::BIGINT AS converged,
        (sum(sum(strict)) OVER within_budget)::BIGINT AS strict,
        (sum(sum(strict_verified)) OVER within_budget)::BIGINT AS strict_verified,
        (sum(sum(spent)) OVER () - sum(sum(spent)) OVER within_budget)::BIGINT AS attempts_beyond
    FROM gains
    GROUP BY budget
    WINDOW within_budget AS (ORDER BY budget)
)
SELECT
    budget, families, converged, strict, strict_verified,
    rate(converged, families) AS repair_convergence,
    rate(strict, families) AS strict_convergence,
    rate(strict_verified, families) AS strict_convergence_low,
    attempts_beyond
FROM summed
WHERE families > 0
ORDER BY budget
