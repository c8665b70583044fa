-- One row for each two signatures that occur in one attempt.
-- signature_a: The first of the two, in alphabetical order.
-- signature_b: The second.
-- attempts: Attempts that carry both.
-- lift: How many times more often they meet, among all attempts, than if they were independent.
WITH pairs AS (
    SELECT a.signature AS signature_a, b.signature AS signature_b, count(*) AS attempts
    FROM attempt_signatures AS a
    JOIN attempt_signatures AS b ON a.attempt_id = b.attempt_id AND a.signature < b.signature
    WHERE 'unclassified' NOT IN (a.signature, b.signature)
    GROUP BY a.signature, b.signature
)
SELECT
    signature_a, signature_b, pairs.attempts,
    rate(pairs.attempts * a.all_attempts, a.attempts * b.attempts) AS lift
FROM pairs
JOIN signature_counts AS a ON a.signature = signature_a
JOIN signature_counts AS b ON b.signature = signature_b
ORDER BY pairs.attempts DESC, signature_a, signature_b
