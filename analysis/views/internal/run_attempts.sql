-- One row for each attempt of the period and of the 28 days before it, with the run that it is part of.
-- run_number: The run, in time order. It joins shards, reporters, parallel jobs and reports of one family each.
-- run_at: When the run began.
-- code: The same for attempts that ran the same code; NULL if that cannot be told.
-- run_passed: Tests that passed in the run, in all families.
-- run_failed: Tests that failed in the run, in all families.
-- in_period: The attempt lies in the period.
-- by_agent: It names an agent, or states that it is a retry.
-- is_repair: An agent made it after a red attempt.
WITH stated AS (
    SELECT
        attempt_id, family, position, status, branch, agent, model, run, commit, passed, failed, flaky, ordered_at,
        path_order, agent_log_id, report_id, coalesce(run_id, report_id) AS run_id, retry > 0 AS follows_red
    FROM main.derived_attempts
    LEFT JOIN main.derived_runs USING (report_id)
    WHERE passes('run', run) AND passes('branch', branch) AND passes('agent', agent) AND passes('model', model)
        AND (is_in_period(ordered_at) OR is_before_period(ordered_at) AND NOT is_before_period(ordered_at + INTERVAL 28 DAYS))
),
ids AS (SELECT DISTINCT lower(commit) AS id FROM stated WHERE regexp_full_match(commit, '[0-9a-fA-F]{7,64}')),
-- A short id stands for the longest that begins with it, unless several commits do.
full_ids AS (
    SELECT short.id, max(long.id) AS full_id
    FROM ids AS short
    JOIN ids AS long ON left(long.id, 7) = left(short.id, 7) AND starts_with(long.id, short.id)
    GROUP BY short.id
    HAVING list_bool_and(list_transform(list(long.id), lambda other: starts_with(max(long.id), other)))
),
recent AS (
    SELECT stated.* REPLACE (coalesce(full_id, commit) AS commit) FROM stated LEFT JOIN full_ids ON id = lower(commit)
),
-- A job is a report, or the shards and reporters' reports that were joined when they were stored.
jobs AS (
    SELECT
        run_id, min(ordered_at) AS began_at, min(recent.path_order) AS path_order, min(file_position) AS file_position,
        min(epoch(started_at)) AS began, max(epoch(started_at) + coalesce(duration_ms, 0) / 1000) AS ended,
        min(recent.run) AS run, min(stated_retry) AS retry, sum(recent.passed) AS passed, sum(recent.failed) AS failed,
        hash(min(recent.run), min(recent.branch), min(recent.agent), min(recent.commit), min(agent_log_id)) AS tags
    FROM recent
    JOIN main.raw_reports USING (report_id)
    GROUP BY run_id
),
placed AS (
    SELECT
        *,
        row_number() OVER (ORDER BY tags, began_at NULLS FIRST, retry, path_order, file_position, run_id) AS place,
        -- With no name for the run, only time joins reports.
        coalesce(lag(tags) OVER earlier IS NULL OR run IS NULL AND NOT began <= max(ended) OVER earlier + 600, true)
            AS stands_apart
    FROM jobs
    WINDOW earlier AS (
        PARTITION BY tags ORDER BY began_at NULLS FIRST, retry, path_order, file_position, run_id
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
),
-- The last job to have run one of its families, unless the two ran side by side. Some times are cut to seconds.
repeats AS (
    SELECT place, if(bool_or(stands_apart), place - 1, coalesce(max(repeated), -1)) AS repeated
    FROM (
        SELECT
            place, stands_apart,
            if(began < lag(ended) OVER same - 1 AND retry IS NOT DISTINCT FROM lag(retry) OVER same, NULL, lag(place) OVER same)
                AS repeated
        FROM recent
        JOIN placed USING (run_id)
        WINDOW same AS (PARTITION BY tags, family ORDER BY place)
    )
    GROUP BY place
),
-- A job begins a run if it repeats one of the current run. Those that surely do so cut the work into short lists.
-- The fold starts from the first job's pair, whose second number is dropped below.
beginnings AS (
    SELECT unnest(list_reduce(
        list([place, repeated] ORDER BY place),
        lambda found, job: if(job[2] >= greatest(found[1], found[-1]), list_append(found, job[1]), found)
    )) AS place, min(place) AS first_place
    FROM (SELECT *, count(*) FILTER (repeated = place - 1) OVER (ORDER BY place) AS stretch FROM repeats)
    GROUP BY stretch
),
runs AS (
    SELECT
        run_id, first_job, min(began_at) OVER whole AS run_at, sum(passed) OVER whole AS run_passed,
        sum(failed) OVER whole AS run_failed, min(path_order) OVER whole AS run_path
    FROM (
        SELECT *, max(place) FILTER (begins) OVER (ORDER BY place) AS first_job
        FROM (SELECT *, place IN (SELECT place FROM beginnings WHERE place >= first_place) AS begins FROM placed)
    )
    WINDOW whole AS (PARTITION BY first_job)
),
numbered AS (
    SELECT *, dense_rank() OVER (ORDER BY run_at NULLS FIRST, run_path, first_job) AS run_number FROM runs
),
-- Sources that were read from the commit add nothing to it.
versions AS (
    SELECT
        report_id, format, source_set_id, stated_retry,
        source_origin IS DISTINCT FROM 'repo' AND source_set_id IS NOT NULL AS has_own_sources
    FROM main.raw_reports
)
SELECT
    attempt_id, family, position, status, branch, commit, passed, failed, flaky, agent_log_id, report_id, format,
    run_number, run_at, run_passed::BIGINT AS run_passed, run_failed::BIGINT AS run_failed,
    agent IS NOT NULL OR coalesce(stated_retry, 0) > 0 AS by_agent, by_agent AND follows_red AS is_repair,
    CASE
        WHEN agent_log_id IS NOT NULL THEN NULL
        WHEN has_own_sources THEN hash(lower(commit), source_set_id)
        -- An agent edits the working tree, which the commit does not show.
        WHEN commit IS NOT NULL AND NOT by_agent THEN hash(lower(commit))
    END AS code,
    coalesce(is_in_period(ordered_at), false) AS in_period
FROM recent
JOIN numbered USING (run_id)
JOIN versions USING (report_id)
WHERE passes('family', family)
