-- One row for each signature of an attempt, however many of its failures carry it.
-- signature: The failure signature; unclassified for a failure that has none.
SELECT attempt_id, family, unnest(if(signatures = [], ['unclassified'], signatures)) AS signature
FROM failures
UNION
-- An empty report has no message to label, yet it says just this.
SELECT attempt_id, family, 'non_executable_output'
FROM attempts
WHERE status = 'no_artifact'
