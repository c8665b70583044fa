-- One row for each locator that a test did not find in an attempt, where the page was captured.
SELECT attempt_id, attempts.family, title, message_id, locator, grounding, nearest, evidence
FROM derived_locators
JOIN attempts USING (attempt_id)
