-- One row for each test that both failed and passed on unchanged code, within a run or across re-runs.
-- family: The family that it is in now.
-- file: The file that it is in now; NULL if the report names none.
-- title: Its title now.
-- flaky_runs: Runs in which it failed, though it passed on the same code in that run or another.
-- runs: Runs in which it ran.
-- flaky_rate: flaky_runs over runs.
-- red_runs: Those of flaky_runs in which no retry saved it, so that the run was red.
-- projects: The projects in which it was flaky.
-- last_flaky_at: When the last of flaky_runs began.
-- gist: A short account of its latest flaky failure.
WITH flaky AS (
    SELECT
        coalesce(latest_family, family) AS family, coalesce(latest_file, file) AS file,
        coalesce(latest_title, title) AS title,
        count(DISTINCT run_number) AS flaky_runs,
        count(DISTINCT run_number) FILTER (NOT on_retry) AS red_runs,
        list_sort(coalesce(list(DISTINCT project) FILTER (project <> ''), [])) AS projects,
        max(ordered_at) AS last_flaky_at,
        arg_max(gist, (run_number, gist)) AS gist
    FROM truegreen_internal.flaky_failures
    JOIN (SELECT attempt_id, ordered_at FROM derived_attempts) USING (attempt_id)
    LEFT JOIN derived_test_names USING (family, file, title)
    LEFT JOIN derived_messages USING (message_id)
    GROUP BY ALL
),
-- Most runs list the same tests, so they are counted by their lists, not test by test.
listings AS (
    SELECT family, rosters, count(*) AS runs, row_number() OVER () AS listing
    FROM (
        SELECT tried.family, list_sort(list(DISTINCT roster_id)) AS rosters
        FROM truegreen_internal.run_attempts AS tried
        JOIN derived_parts USING (attempt_id)
        JOIN raw_parts USING (part_id)
        WHERE in_period
        GROUP BY tried.family, run_number
    )
    GROUP BY family, rosters
),
ran AS (
    SELECT family, file, title, sum(runs)::BIGINT AS runs
    FROM (
        SELECT DISTINCT
            coalesce(latest_family, family) AS family, coalesce(latest_file, file) AS file,
            coalesce(latest_title, title) AS title, listing, runs
        FROM (SELECT *, unnest(rosters) AS roster_id FROM listings)
        JOIN raw_rosters USING (roster_id)
        LEFT JOIN derived_test_names USING (family, file, title)
        WHERE presence = 'ran'
    )
    GROUP BY ALL
)
SELECT
    nullif(file, '') AS file, title, flaky_runs, runs, rate(flaky_runs, runs) AS flaky_rate, red_runs, family,
    projects, last_flaky_at, gist
FROM flaky
JOIN ran USING (family, file, title)
ORDER BY red_runs DESC, flaky_runs DESC, file, title, family
