-- One row for each test whose last result on the default branch is a failure, and that is still there. A family that
-- is red with no such test, as when it cannot be loaded, has a row with no title.
-- projects: The projects in which it is broken.
-- failed_runs: The runs that it has failed since it last passed.
-- first_failed_at: When the first of them began.
-- last_failed_at: When the last of them began.
-- first_bad_commit: The commit of the first of them.
-- last_good_commit: The commit at which it last passed.
WITH red AS MATERIALIZED (
    FROM truegreen_internal.red_families
    WINDOW same AS (PARTITION BY family)
    QUALIFY green_run = max(green_run) OVER same AND bool_or(until_run IS NULL) OVER same
),
parts AS MATERIALIZED (
    SELECT
        tried.family, attempt_id, part_id, run_number, run_at, commit, roster_id, failing_tests, failing_messages
    FROM truegreen_internal.run_attempts AS tried
    JOIN truegreen_internal.default_branch AS chosen ON tried.branch IS NOT DISTINCT FROM chosen.branch
    JOIN (SELECT DISTINCT family, green_run FROM red) USING (family)
    JOIN main.derived_parts USING (attempt_id)
    JOIN main.raw_parts USING (part_id)
    WHERE run_number >= green_run AND agent_log_id IS NULL AND run_at IS NOT NULL
),
results AS (
    SELECT
        family, coalesce(latest_file, file) AS file, coalesce(latest_title, title) AS title, project, run_number, run_at,
        min(commit) AS commit, min(failing_messages[list_position(failing_tests, position)]) AS message_id
    FROM parts
    JOIN main.raw_rosters USING (roster_id)
    LEFT JOIN main.derived_test_names USING (family, file, title)
    WHERE presence = 'ran'
    GROUP BY ALL
),
since_passing AS (
    SELECT
        *,
        coalesce(max(run_number) FILTER (message_id IS NULL) OVER test, 0) AS passed_run,
        arg_max(commit, run_number) FILTER (message_id IS NULL) OVER test AS passed_commit
    FROM results
    WINDOW test AS (PARTITION BY family, file, title, project)
),
gone AS (
    SELECT family, file, title, max(run_number) AS gone_run
    FROM main.derived_absences
    JOIN parts USING (attempt_id, family)
    WHERE explanation IN ('deleted', 'skipped', 'missing') AND vanished_report_id IS NULL
    GROUP BY ALL
),
tests AS (
    SELECT
        family, nullif(file, '') AS file, title,
        list_sort(coalesce(list(DISTINCT project) FILTER (project <> ''), [])) AS projects,
        count(DISTINCT run_number) AS failed_runs, min(run_at) AS first_failed_at, max(run_at) AS last_failed_at,
        first(commit ORDER BY run_number) AS first_bad_commit,
        first(passed_commit ORDER BY run_number, project) AS last_good_commit,
        last(message_id ORDER BY run_number, project) AS message_id
    FROM since_passing
    LEFT JOIN gone USING (family, file, title)
    WHERE run_number > passed_run
    GROUP BY family, file, title
    HAVING max(run_number) >= coalesce(max(gone_run), 0)
),
families AS (
    SELECT
        family, []::VARCHAR[] AS projects, count(*) AS failed_runs, min(run_at) AS first_failed_at,
        max(run_at) AS last_failed_at, first(commit ORDER BY run_number) AS first_bad_commit,
        (
            SELECT last(message_id ORDER BY parts.run_number, message_id)
            FROM parts JOIN main.raw_errors USING (part_id) WHERE parts.family = red.family
        ) AS message_id
    FROM red
    WHERE family NOT IN (SELECT family FROM tests)
        AND (family <> '(unassigned)' OR run_number > (
            SELECT coalesce(max(until_run), 0) - 1 FROM red WHERE family = '(unassigned)'
                AND until_run NOT IN (SELECT run_number FROM red WHERE family = '(unassigned)')
        ))
    GROUP BY family
)
SELECT broken.* EXCLUDE (message_id), gist
FROM (FROM tests UNION ALL BY NAME FROM families) AS broken
LEFT JOIN main.derived_messages USING (message_id)
