-- One row for each attempt of the period in which a test failed that also passed on the same code.
-- on_retry: It passed on the runner's retry, so it did not turn the run red.
WITH tried AS MATERIALIZED (FROM truegreen_internal.run_attempts),
final_failures_of_tests AS (
    SELECT
        attempt_id, tried.family, run_number, code, in_period, run_passed, run_failed, roster_id,
        unnest(failing_tests) AS position, unnest(failing_messages) AS message_id
    FROM tried
    JOIN main.derived_parts USING (attempt_id)
    JOIN main.raw_parts USING (part_id)
    WHERE failed > 0
        AND run_number IN (
            SELECT unnest(list(DISTINCT run_number)) FROM tried WHERE code IS NOT NULL
            GROUP BY code, family HAVING min(run_number) < max(run_number)
        )
),
-- An outage fails most of a run's tests, or several on the environment. That says nothing about any one of them.
failing AS MATERIALIZED (
    SELECT
        attempt_id, family, run_number, code, in_period, file, title, project, message_id,
        run_failed >= 5 AND run_failed > run_passed OR run_failed >= 3 AND run_passed = 0
            OR environment AND (run_passed = 0 OR count(*) FILTER (environment) OVER (PARTITION BY run_number) >= 3)
            AS is_outage
    FROM final_failures_of_tests
    JOIN main.raw_rosters USING (roster_id, position)
    JOIN main.derived_messages USING (message_id)
),
-- A test passed in a run that lists it as having run, and in which none of the jobs failed it.
passing AS (
    SELECT DISTINCT code, family, file, title, project
    FROM (
        SELECT code, tried.family, run_number, file, title, project
        FROM tried
        JOIN main.derived_parts USING (attempt_id)
        JOIN main.raw_parts USING (part_id)
        JOIN main.raw_rosters USING (roster_id)
        WHERE presence = 'ran' AND (code, tried.family) IN (SELECT (code, family) FROM failing WHERE in_period)
    )
    ANTI JOIN failing USING (run_number, family, file, title, project)
)
SELECT attempt_id, family, run_number, file, title, project, message_id, false AS on_retry
FROM failing
SEMI JOIN passing USING (code, family, file, title, project)
WHERE in_period AND NOT is_outage
UNION ALL
SELECT attempt_id, tried.family, run_number, coalesce(file, ''), title, project, message_id, true
FROM main.raw_executions AS tries
JOIN main.derived_parts USING (part_id)
JOIN tried USING (attempt_id)
WHERE tries.flaky AND try = 0 AND in_period AND tried.flaky > 0
UNION ALL
-- Playwright's titles are unique, so one that it lists again is the same test under --repeat-each.
SELECT
    attempt_id, tried.family, run_number, file, title, project,
    min(failing_messages[list_position(failing_tests, raw_rosters.position)]) AS message_id, false
FROM tried
JOIN main.derived_parts USING (attempt_id)
JOIN main.raw_parts USING (part_id)
JOIN main.raw_rosters USING (roster_id)
WHERE in_period AND failed > 0 AND presence = 'ran' AND starts_with(format, 'playwright')
GROUP BY attempt_id, tried.family, run_number, file, title, project
HAVING count(list_position(failing_tests, raw_rosters.position)) BETWEEN 1 AND count(*) - 1
