-- One row for everything that passes the filters.
-- attempts: Attempts.
-- no_artifact: Attempts that produced nothing runnable.
-- green: Green attempts.
-- executions: Tries of tests.
-- passed: Tries that passed.
-- failed: Tries that failed.
-- families: Families, (unassigned) aside.
-- converged: Families that converged.
-- strict: Families that converged with no standing weakening, verified or not.
-- first_pass: Families that converged at first pass.
-- unverified: Families whose sources were not captured or could not be judged.
-- false_greens: Families that converged, but not strictly.
-- strict_verified: Strict families that are verified too.
-- converged_later: Always 0, as nothing after the period counts. It is kept for older queries.
-- strict_later: Always 0, likewise.
-- repair_convergence: converged over families.
-- strict_convergence: strict over families; the upper end of the range where some are unverified.
-- strict_convergence_low: strict_verified over families; the lower end of that range.
-- first_pass_rate: first_pass over first_pass_families.
-- no_artifact_rate: no_artifact over attempts.
-- mean_repairs: Mean repairs of the converged families.
-- median_repairs: Median repairs of the converged families.
-- first_pass_families: Families, but for those whose repair began before the period.
WITH of_attempts AS (
    SELECT
        count(*) AS attempts,
        count(*) FILTER (status = 'no_artifact') AS no_artifact,
        count(*) FILTER (status = 'green') AS green,
        coalesce(sum(executions), 0)::BIGINT AS executions,
        coalesce(sum(passed_executions), 0)::BIGINT AS passed,
        coalesce(sum(failed_executions), 0)::BIGINT AS failed
    FROM attempts
),
of_families AS (
    SELECT
        count(*) AS families,
        count(*) FILTER (converged) AS converged,
        count(*) FILTER (strict) AS strict,
        count(*) FILTER (first_pass) AS first_pass,
        count(*) FILTER (NOT verified) AS unverified,
        count(*) FILTER (false_green) AS false_greens,
        count(*) FILTER (strict AND verified) AS strict_verified,
        count(*) FILTER (NOT carried_over) AS first_pass_families,
        avg(repairs) AS mean_repairs,
        median(repairs) AS median_repairs
    FROM rated_families
)
SELECT
    attempts, no_artifact, green, executions, passed, failed,
    families, converged, strict, first_pass, unverified, false_greens, strict_verified,
    0::BIGINT AS converged_later, 0::BIGINT AS strict_later,
    rate(converged, families) AS repair_convergence,
    rate(strict, families) AS strict_convergence,
    rate(strict_verified, families) AS strict_convergence_low,
    rate(first_pass, first_pass_families) AS first_pass_rate,
    rate(no_artifact, attempts) AS no_artifact_rate,
    mean_repairs, median_repairs, first_pass_families
FROM of_attempts
CROSS JOIN of_families
