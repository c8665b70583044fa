-- Tracks that end in a failure, and the first of the later unfiltered runs from which their family is gone.
WITH last_failures AS (
    SELECT attempt_id, family, branch, agent, ordered_at, path_order, report_id
    FROM (
        SELECT arg_max(attempt_id, position) AS attempt_id
        FROM derived_attempts
        WHERE status <> 'partial' AND tests > 0
        GROUP BY family, branch, agent
    )
    JOIN derived_attempts USING (attempt_id)
    WHERE status = 'failed'
),
last_seen AS (
    SELECT family, branch, max((coalesce(ordered_at, '-infinity'), path_order)) AS moment
    FROM derived_attempts
    WHERE family IN (SELECT family FROM last_failures)
    GROUP BY family, branch
),
-- A later run speaks for a spec only if it is of the same suite: it ran something that ran beside the
-- spec, or that lay beside it in the sources.
neighbours AS (
    SELECT failure.attempt_id, beside.family
    FROM last_failures AS failure
    JOIN derived_attempts AS beside USING (report_id)
    UNION
    SELECT failure.attempt_id, known.family
    FROM last_failures AS failure
    JOIN raw_reports USING (report_id)
    JOIN raw_source_sets USING (source_set_id)
    JOIN (
        SELECT DISTINCT derived_parts.family, unnest(specs) AS spec
        FROM raw_parts
        JOIN derived_parts USING (part_id)
    ) AS known ON known.spec = raw_source_sets.path
),
later_runs AS (
    SELECT
        failure.attempt_id, failure.family, later.report_id, later_report.source_set_id,
        (coalesce(later.ordered_at, '-infinity'), later.path_order) AS moment
    FROM last_failures AS failure
    JOIN last_seen ON last_seen.family = failure.family
        AND last_seen.branch IS NOT DISTINCT FROM failure.branch
    JOIN derived_attempts AS later ON later.branch IS NOT DISTINCT FROM failure.branch
        AND (coalesce(later.ordered_at, '-infinity'), later.path_order) > last_seen.moment
    JOIN raw_reports AS later_report ON later_report.report_id = later.report_id
    SEMI JOIN neighbours ON neighbours.attempt_id = failure.attempt_id AND neighbours.family = later.family
    WHERE (failure.agent IS NULL OR later.agent = failure.agent)
        AND stated_family IS NULL AND NOT selects_files AND NOT selects_tests
)
SELECT
    family, attempt_id,
    arg_min(report_id, moment) AS report_id,
    arg_max(source_set_id, moment) AS latest_source_set_id
FROM later_runs
GROUP BY family, attempt_id
ORDER BY family, attempt_id
