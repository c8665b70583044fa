-- One row for each number of repairs that a converged family needed.
-- repairs: The number of repairs.
-- families: Converged families that needed that many.
-- strict: How many of those are strict.
SELECT repairs, count(*) AS families, count(*) FILTER (strict) AS strict
FROM rated_families
WHERE converged
GROUP BY repairs
ORDER BY repairs
