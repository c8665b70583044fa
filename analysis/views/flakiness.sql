-- One row: how often a test failed that also passed on unchanged code, on the runner's retry or in another run.
-- attempts: Attempts.
-- flaky_attempts: Attempts with at least one such failure.
-- flaky_rate: flaky_attempts over attempts.
SELECT
    count(*) AS attempts,
    count(*) FILTER (is_flaky) AS flaky_attempts,
    rate(count(*) FILTER (is_flaky), count(*)) AS flaky_rate
FROM truegreen_internal.attempt_flakiness
