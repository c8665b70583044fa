-- One row: how many signatures an attempt carries. unclassified is not counted as one.
-- signatures: Signatures of all attempts, each counted once per attempt.
-- attempts: Attempts, of any status.
-- failing_attempts: Attempts that are failed or no_artifact.
-- per_attempt: signatures over attempts.
-- per_failing_attempt: signatures over failing_attempts. Those of flaky tries in green attempts count too.
SELECT
    signatures, attempts, failing_attempts,
    rate(signatures, attempts) AS per_attempt,
    rate(signatures, failing_attempts) AS per_failing_attempt
FROM (SELECT count(*) AS signatures FROM attempt_signatures WHERE signature <> 'unclassified')
CROSS JOIN (
    SELECT count(*) AS attempts, count(*) FILTER (status IN ('failed', 'no_artifact')) AS failing_attempts
    FROM attempts
)
