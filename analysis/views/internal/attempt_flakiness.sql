-- One row for each attempt.
-- is_flaky: A test failed in it that also passed on the same code. A report may count such tests and not name them.
SELECT
    attempt_id,
    flaky > 0 OR attempt_id IN (SELECT attempt_id FROM truegreen_internal.flaky_failures WHERE NOT on_retry) AS is_flaky
FROM main.attempts
