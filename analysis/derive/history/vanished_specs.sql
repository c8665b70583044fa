-- The last attempt of each track whose family is gone from the later unfiltered runs, and the first of those.
WITH unfiltered AS NOT MATERIALIZED (
    SELECT
        family, attempts.branch, attempts.agent, report_id, source_set_id,
        (coalesce(ordered_at, '-infinity'), path_order) AS moment
    FROM derived_attempts AS attempts
    JOIN raw_reports USING (report_id)
    LEFT JOIN derived_runs AS whole USING (report_id)
    WHERE stated_family IS NULL
        AND NOT coalesce(whole.selects_files, raw_reports.selects_files)
        AND NOT coalesce(whole.selects_tests, raw_reports.selects_tests)
),
latest AS (
    SELECT family, branch, (coalesce(ordered_at, '-infinity'), path_order) AS moment
    FROM derived_attempts
    SEMI JOIN (
        SELECT family, max(position) AS position FROM derived_attempts WHERE agent_log_id IS NULL
        GROUP BY family, branch
    ) USING (family, position)
),
not_run_lately AS (
    FROM latest WHERE moment < (SELECT max(moment) FROM latest)
),
last_attempts AS (
    SELECT
        family, attempts.branch, agent, any_value(moment) AS moment,
        arg_max(attempt_id, position) AS attempt_id,
        arg_max(status, position) AS status,
        arg_max(report_id, position) AS report_id
    FROM derived_attempts AS attempts
    JOIN not_run_lately USING (family)
    WHERE attempts.branch IS NOT DISTINCT FROM not_run_lately.branch AND status <> 'partial' AND tests > 0
        AND agent_log_id IS NULL
    GROUP BY family, attempts.branch, agent
),
-- A later run speaks for a spec only if it is of the same suite: it ran something that ran beside the
-- spec, or that lay beside it in the sources. So a suite is a report or a set of sources. Each is looked at
-- once, however many of its specs ask, since pairing them all takes gigabytes for a few thousand files.
asking AS MATERIALIZED (
    SELECT last_attempts.*, unnest(['report ' || report_id, 'sources ' || source_set_id]) AS suite
    FROM last_attempts JOIN raw_reports USING (report_id)
),
members AS (
    SELECT 'report ' || report_id AS suite, family
    FROM derived_attempts SEMI JOIN last_attempts USING (report_id)
    UNION
    SELECT 'sources ' || source_set_id, known.family
    FROM raw_source_sets
    SEMI JOIN (FROM raw_reports SEMI JOIN last_attempts USING (report_id)) USING (source_set_id)
    JOIN (
        SELECT DISTINCT derived_parts.family, unnest(specs) AS spec
        FROM raw_parts
        JOIN derived_parts USING (part_id)
    ) AS known ON known.spec = raw_source_sets.path
),
neighbours AS MATERIALIZED (
    FROM (SELECT suite, branch, agent, min(moment) AS since FROM asking GROUP BY ALL) JOIN members USING (suite)
),
later_runs AS (
    SELECT DISTINCT
        suite, neighbours.branch, neighbours.agent, moment, {'moment': moment, 'id': report_id} AS run,
        CASE WHEN source_set_id IS NOT NULL THEN {'moment': moment, 'id': source_set_id} END AS sources
    FROM neighbours
    JOIN unfiltered AS later ON later.family = neighbours.family
        AND later.branch IS NOT DISTINCT FROM neighbours.branch
        AND later.moment > since
    WHERE neighbours.agent IS NULL OR later.agent = neighbours.agent
),
answers AS (
    SELECT family, attempt_id, status, min(run) OVER later AS first_run, max(sources) OVER later AS latest_sources
    FROM (FROM asking UNION ALL BY NAME FROM later_runs)
    WINDOW later AS (
        PARTITION BY suite, branch, agent ORDER BY moment DESC, attempt_id NULLS LAST ROWS UNBOUNDED PRECEDING
    )
)
SELECT family, attempt_id, status, (min(first_run)).id AS report_id, (max(latest_sources)).id AS source_set_id
FROM answers
WHERE attempt_id IS NOT NULL AND first_run IS NOT NULL
GROUP BY family, attempt_id, status
ORDER BY family, attempt_id
