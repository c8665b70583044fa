-- One row for each time that the default branch was red: from a red run until no family is red any more.
-- began_at: When its first red run began.
-- ended_at: When the run began that made it green; NULL if it is still red.
-- red_runs: Its red runs.
-- first_bad_commit: The commit of its first red run.
-- families: The families that were red in it.
WITH runs AS (
    SELECT
        run_number, run_at, min(commit) AS commit, list(family) AS families,
        max(coalesce(until_run, 1e18::BIGINT)) AS until_run, max(coalesce(until_at, 'infinity')) AS until_at
    FROM truegreen_internal.red_families
    GROUP BY run_number, run_at
),
marked AS (
    SELECT
        *,
        coalesce(run_number > max(until_run) OVER (ORDER BY run_number ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), true)
            AS begins
    FROM runs
)
SELECT
    min(run_at) AS began_at, nullif(max(until_at), 'infinity') AS ended_at, count(*) AS red_runs,
    first(commit ORDER BY run_number) AS first_bad_commit, list_sort(list_distinct(flatten(list(families)))) AS families
FROM (SELECT *, count(*) FILTER (begins) OVER (ORDER BY run_number) AS period FROM marked)
GROUP BY period
