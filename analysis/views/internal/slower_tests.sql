-- One row for each test or file that takes clearly longer in the period's last runs than it did before, and one for
-- the whole suite if most of its tests do.
-- kind: test, file or suite.
-- before_ms: Its median time before.
-- now_ms: Its median time in the last runs.
-- ratio: now_ms over before_ms, over the same for the typical test of those runs.
-- runs_before: The runs that before_ms is from.
-- runs_now: The runs that now_ms is from.
WITH tried AS (
    SELECT
        attempt_id, family, run_number, in_period,
        -- A shard has a machine of its own, but a report of one file is too small to show that machine's speed.
        if(count(*) OVER (PARTITION BY report_id) >= 3, report_id, run_number::VARCHAR) AS machine,
        dense_rank() OVER (PARTITION BY family, in_period ORDER BY run_number DESC) AS age,
        dense_rank() OVER (PARTITION BY family, in_period ORDER BY run_number) AS turn,
        bool_and(in_period) OVER (PARTITION BY family) AS is_new
    FROM truegreen_internal.run_attempts AS tried
    WHERE passed > 0 AND agent_log_id IS NULL AND NOT EXISTS (
        FROM truegreen_internal.default_branch AS chosen WHERE chosen.branch IS DISTINCT FROM tried.branch
    )
),
-- The last 5 runs against the 20 before the period or, if there are none, against the period's first.
sides AS (
    SELECT *, in_period AND age <= 5 AND (age <= turn OR NOT is_new) AS is_now
    FROM tried
    WHERE is_now OR NOT in_period AND age <= 20 OR is_new AND turn <= 20 AND turn < age
),
timed AS (
    SELECT
        sides.family, coalesce(latest_file, tries.file, '') AS file, coalesce(latest_title, tries.title) AS title, project,
        run_number, is_now, min(machine) AS machine, greatest(median(duration_ms), 1) AS ms
    FROM main.raw_executions AS tries
    JOIN main.derived_parts USING (part_id)
    JOIN sides USING (attempt_id)
    LEFT JOIN main.derived_test_names AS names
        ON names.family = sides.family AND names.file = tries.file AND names.title = tries.title
    WHERE status = 'passed' AND isfinite(duration_ms)
    GROUP BY ALL
),
paired AS (
    SELECT *, median(ms) FILTER (NOT is_now) OVER test AS usual_ms
    FROM timed
    WINDOW test AS (PARTITION BY family, file, title, project)
    QUALIFY usual_ms IS NOT NULL AND bool_or(is_now) OVER test
),
paced AS (
    SELECT
        *,
        if(count(*) FILTER (usual_ms >= 5) OVER together >= 3, median(ms / usual_ms) FILTER (usual_ms >= 5) OVER together, 1)
            AS pace
    FROM paired
    WINDOW together AS (PARTITION BY machine, is_now)
),
-- A file is measured by the tests that it has on both sides, so that an added or failing test does not move it.
measures AS MATERIALIZED (
    SELECT
        'test' AS kind, family, file, title, project, run_number, is_now, usual_ms, ms / usual_ms AS raw,
        raw / pace AS ratio
    FROM paced
    UNION ALL
    SELECT
        'file', family, file, NULL, project, run_number, is_now, sum(usual_ms), sum(ms) / sum(usual_ms),
        sum(ms / pace) / sum(usual_ms)
    FROM paced
    GROUP BY family, file, project, run_number, is_now
    HAVING count(*) > 1
    UNION ALL
    SELECT 'suite', NULL, NULL, NULL, '', run_number, is_now, sum(usual_ms), median(pace), median(pace)
    FROM paced
    GROUP BY run_number, is_now
),
-- The last 3 runs are tried as well as the last 5, to find a change that is only that old.
compared AS MATERIALIZED (
    SELECT
        kind, family, file, title, project, max(usual_ms) AS before_ms,
        max(usual_ms) * median(raw) FILTER (is_now) AS now_ms,
        median(measures.ratio) FILTER (is_now) AS ratio,
        min(measures.ratio) FILTER (is_now) AS least_ratio,
        list(measures.ratio) FILTER (NOT is_now) AS own_ratios,
        count(*) FILTER (NOT is_now) AS runs_before, count(*) FILTER (is_now) AS runs_now
    FROM (
        SELECT *, row_number() OVER (PARTITION BY kind, family, file, title, project, is_now ORDER BY run_number DESC) AS age
        FROM measures
    ) AS measures
    JOIN (VALUES (3), (5)) AS spans(span) ON age <= span OR NOT is_now
    GROUP BY kind, family, file, title, project, span
),
candidates AS (
    -- One run alone must stand far above all that came before, in a suite whose tests do not stall.
    SELECT *, if(runs_now = 1, least(least_ratio / 3, 3), least_ratio / 1.25) AS nearly
    FROM compared
    WHERE ratio >= if(kind = 'test', 2, 1.5) * if(runs_before < 3 AND runs_now < 3, 2, 1)
        AND now_ms >= 1.4 * before_ms AND now_ms - before_ms >= if(kind = 'test', 100, 500)
        AND pow(len(list_filter(own_ratios, lambda own: own >= least_ratio / 1.25)) / runs_before, runs_now) <= 0.001
),
-- How often anything of its kind was slow by chance before.
spikes AS (
    SELECT
        kind, list(ratio) FILTER (ratio > 1.1 AND usual_ms * (ratio - 1) >= 50) AS ratios, count(*) AS measured,
        count(DISTINCT (family, file, title, project)) AS units
    FROM measures
    WHERE NOT is_now
    GROUP BY kind
),
clear AS (
    SELECT DISTINCT ON (kind, family, file, title, project) candidates.*
    FROM candidates
    JOIN spikes USING (kind)
    WHERE coalesce(units * pow(len(list_filter(ratios, lambda spike: spike >= nearly)) / measured, runs_now), 0) <= 0.02
    ORDER BY runs_now DESC
)
SELECT kind, family, nullif(file, '') AS file, title, project, before_ms, now_ms, ratio, runs_before, runs_now
FROM clear
-- A file is left out where one of its tests accounts for most of its loss.
QUALIFY kind <> 'file' OR before_ms * (ratio - 1) / 2 > coalesce(
    max(before_ms * (ratio - 1)) FILTER (kind = 'test') OVER (PARTITION BY family, file, project), 0
)
