-- One row for each finer cause of a signature.
-- attempts: Attempts with a failure of that cause.
-- example: One text that a rule matched.
SELECT signature, cause, count(DISTINCT attempt_id) AS attempts, min(matched) AS example
FROM failure_labels
GROUP BY signature, cause
ORDER BY signature, count(DISTINCT attempt_id) DESC, cause
