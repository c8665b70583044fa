-- One row for each test, under its latest name, with its history across renames and moves.
-- family: The family that it is in now.
-- file: The file that it is in now.
-- title: Its title now.
-- former_titles: The other titles that it ran under.
-- attempts: Attempts that list it.
-- executions: Its tries, in all projects.
-- passed: Tries that passed.
-- failed: Tries that failed.
-- flaky: Attempts in which it failed and then passed on the runner's retry.
-- duration_ms: Time spent in its tries.
-- first_seen: When the first of those attempts began.
-- last_seen: When the last of those attempts began.
SELECT
    latest_family AS family,
    latest_file AS file,
    latest_title AS title,
    list_sort(coalesce(list(DISTINCT executions.title) FILTER (executions.title <> latest_title), []))
        AS former_titles,
    count(DISTINCT attempt_id) AS attempts,
    count(*) AS executions,
    count(*) FILTER (status = 'passed') AS passed,
    count(*) FILTER (status = 'failed') AS failed,
    count(DISTINCT attempt_id) FILTER (flaky) AS flaky,
    sum(duration_ms) AS duration_ms,
    min(started_at) AS first_seen,
    max(started_at) AS last_seen
FROM executions
GROUP BY latest_family, latest_file, latest_title
ORDER BY latest_family, latest_file, latest_title
