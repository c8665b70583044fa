-- One row for each phase, in time order. A family counts in the phase of its last attempt.
-- attempts: Attempts in the phase.
-- families: Families whose last attempt is in the phase.
-- converged: How many of those converged.
-- strict: How many of those converged strictly.
-- first_pass: How many of those converged at first pass.
-- no_artifact: Attempts that produced nothing runnable.
-- regression: Convergence fell, or the no-artifact rate rose, so far that its 95% interval is clear of
--   that of the phase before.
-- started_at: When its first attempt began.
-- ended_at: When its last attempt began.
WITH of_attempts AS (
    SELECT
        phase,
        count(*) AS attempts,
        count(*) FILTER (status = 'no_artifact') AS no_artifact,
        min(started_at) AS started_at,
        max(started_at) AS ended_at,
        min(path_order) AS path_order
    FROM attempts
    WHERE phase IS NOT NULL
    GROUP BY phase
),
counted AS (
    SELECT
        of_attempts.*,
        count(family) AS families,
        count(*) FILTER (converged) AS converged,
        count(*) FILTER (strict) AS strict,
        count(*) FILTER (first_pass) AS first_pass
    FROM of_attempts
    LEFT JOIN rated_families USING (phase)
    GROUP BY ALL
)
SELECT
    phase, attempts, families, converged, strict, first_pass, no_artifact,
    coalesce(
        wilson(no_artifact, attempts, -1) > lag(wilson(no_artifact, attempts, 1)) OVER in_time
        OR wilson(converged, families, 1) < lag(wilson(converged, families, -1)) OVER in_time,
        false
    ) AS regression,
    started_at, ended_at
FROM counted
WINDOW in_time AS (ORDER BY started_at NULLS FIRST, path_order, phase)
ORDER BY started_at NULLS FIRST, path_order, phase
