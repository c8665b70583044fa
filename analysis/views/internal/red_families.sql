-- One row for each run of the default branch in which a family was red.
-- until_run: The next run in which it was red or green or, if it is gone, the branch's next run; NULL if none.
-- until_at: When that run began.
-- green_run: The last run before this one in which it was green; 0 if none.
WITH tried AS MATERIALIZED (
    SELECT tried.*
    FROM truegreen_internal.run_attempts AS tried
    JOIN truegreen_internal.default_branch AS chosen ON tried.branch IS NOT DISTINCT FROM chosen.branch
    WHERE agent_log_id IS NULL AND run_at IS NOT NULL
),
runs AS (
    SELECT
        run_number, run_at, min(commit) AS commit, lead(run_number) OVER (ORDER BY run_number) AS next_run,
        max(run_at) OVER () AS latest_at
    FROM tried
    GROUP BY run_number, run_at
),
vanished AS (
    SELECT attempt_id FROM main.derived_absences
    WHERE vanished_report_id IN (SELECT report_id FROM tried) AND explanation <> 'filtered'
),
outcomes AS (
    SELECT
        family, run_number, bool_or(status <> 'green') AS is_red, bool_or(attempt_id IN (FROM vanished)) AS has_vanished,
        lead(run_number) OVER earlier AS next_outcome,
        coalesce(max(run_number) FILTER (NOT bool_or(status <> 'green')) OVER earlier, 0) AS green_run
    FROM tried
    WHERE status <> 'partial'
    GROUP BY family, run_number
    WINDOW earlier AS (PARTITION BY family ORDER BY run_number)
),
last_listed AS (SELECT family, max(run_at) AS listed_at FROM tried GROUP BY family),
red AS (
    SELECT
        family, run_number, run_at, commit, green_run,
        if(
            family = '(unassigned)' OR has_vanished OR next_outcome IS NULL AND latest_at > listed_at + INTERVAL 336 HOURS,
            next_run, next_outcome
        ) AS until_run
    FROM outcomes
    JOIN runs USING (run_number)
    JOIN last_listed USING (family)
    WHERE is_red
)
SELECT red.*, later.run_at AS until_at
FROM red
LEFT JOIN runs AS later ON later.run_number = until_run
