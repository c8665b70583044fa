-- One row for each phase, in time order. A family counts in the phase of its last attempt.
-- Filters change the counts, but the boundaries and verdicts are those of the whole store.
-- phase: The label, or the name given to a detected phase.
-- attempts: Attempts in the phase.
-- families: Families whose last attempt is in the phase.
-- converged: How many of those converged.
-- strict: How many of those converged strictly.
-- first_pass: How many of those converged at first pass.
-- no_artifact: Attempts that produced nothing runnable.
-- regression: Its verdict is regressed.
-- detected: It was found among attempts that have no label.
-- started_at: When its first attempt began.
-- ended_at: When its last attempt began.
WITH of_attempts AS (
    SELECT
        phase,
        count(*) AS attempts,
        count(*) FILTER (status = 'no_artifact') AS no_artifact,
        min(started_at) AS started_at,
        max(started_at) AS ended_at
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
    coalesce(verdict = 'regressed', false) AS regression,
    started_at, ended_at,
    coalesce(detected, false) AS detected,
    verdict, reasons, changed
FROM counted
LEFT JOIN derived_phases USING (phase)
ORDER BY position, started_at, phase
