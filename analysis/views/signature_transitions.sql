-- One row for each signature and what the episode's next attempt showed.
-- from_signature: A signature of the earlier attempt.
-- to_signature: A signature of the next one, or green.
-- transitions: How often that happened.
WITH pairs AS (
    SELECT DISTINCT
        step.attempt_id,
        earlier.signature AS from_signature,
        if(next_status = 'green', 'green', later.signature) AS to_signature
    FROM next_attempts AS step
    JOIN attempt_signatures AS earlier USING (attempt_id)
    LEFT JOIN attempt_signatures AS later ON later.attempt_id = next_attempt_id
)
SELECT from_signature, to_signature, count(*) AS transitions
FROM pairs
GROUP BY from_signature, to_signature
ORDER BY transitions DESC, from_signature, to_signature
