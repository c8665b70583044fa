-- One row: how often tests failed and then passed on the runner's retry.
-- attempts: Attempts.
-- flaky_attempts: Attempts with at least one flaky test.
-- flaky_rate: flaky_attempts over attempts.
SELECT
    count(*) AS attempts,
    count(*) FILTER (flaky > 0) AS flaky_attempts,
    rate(count(*) FILTER (flaky > 0), count(*)) AS flaky_rate
FROM attempts
