-- One row for each signature that a repair faced.
-- repairs: Attempts with the signature that their episode followed with another.
-- cleared: How many of those next attempts were green, or ran tests and no longer showed it.
-- clearance_rate: cleared over repairs.
SELECT
    earlier.signature,
    count(*) AS repairs,
    count(*) FILTER (next_status = 'green' OR (next_status = 'failed' AND later.signature IS NULL)) AS cleared,
    rate(cleared, count(*)) AS clearance_rate
FROM next_attempts
JOIN attempt_signatures AS earlier USING (attempt_id)
LEFT JOIN attempt_signatures AS later
    ON later.attempt_id = next_attempt_id AND later.signature = earlier.signature
GROUP BY earlier.signature
ORDER BY count(*) DESC, earlier.signature
