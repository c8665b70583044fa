-- Each item that travels as a whole, with a digest of its state and what the filters look at.
-- A sheet has a row for each agent, model and run in it.
-- The digests leave out NULLs, so that a release which adds a column does not change them.
CREATE OR REPLACE TEMP MACRO state_of(item) AS md5(json_merge_patch('{}', to_json(item)));
CREATE OR REPLACE TEMP TABLE items AS
WITH parts AS (
    SELECT report_id, list(DISTINCT family ORDER BY family) AS families, sum(executions) AS executions,
        list((part_id, roster_id, failing_messages, pages) ORDER BY part_id) AS state,
        any_value(agent_log_id) AS agent_log_id
    FROM raw_parts
    LEFT JOIN (
        SELECT part_id, count(*) AS pages FROM raw_executions WHERE page_snapshot_id IS NOT NULL GROUP BY ALL
    ) USING (part_id)
    LEFT JOIN (SELECT DISTINCT part_id, agent_log_id FROM raw_log_parts) USING (part_id)
    GROUP BY report_id
),
log_parts AS (
    SELECT agent_log_id, list_sort(list_distinct(flatten(list(families)))) AS families,
        sum(executions) AS executions
    FROM parts GROUP BY agent_log_id
),
log_runs AS (
    SELECT agent_log_id, count(*) FILTER (status <> 'unknown') AS runs FROM raw_log_runs GROUP BY ALL
),
sheets AS (
    SELECT sheet_id, md5(string_agg(state, ' ' ORDER BY state)) AS state
    FROM (
        SELECT sheet_id, state_of(item) AS state FROM raw_sheets AS item
        UNION ALL SELECT sheet_id, state_of(item) FROM raw_trials AS item
    )
    GROUP BY sheet_id
),
sheet_tags AS (
    SELECT sheet_id, agent, model, run, list_sort(list_distinct(list(family))) AS families
    FROM raw_trials GROUP BY sheet_id, agent, model, run
),
every_kind AS (
    SELECT 'report' AS kind, report_id AS key, concat(state_of(item), to_json(state)) AS state,
        started_at AS moment, families, run, branch, agent, model, executions
    FROM raw_reports AS item LEFT JOIN parts USING (report_id) WHERE agent_log_id IS NULL
    UNION ALL BY NAME
    SELECT 'agent log' AS kind, agent_log_id AS key, concat(state_of(item), runs) AS state,
        started_at AS moment, coalesce(families, list_distinct([stated_family])) AS families,
        run, branch, agent, model, executions
    FROM raw_agent_logs AS item
    LEFT JOIN log_parts USING (agent_log_id) LEFT JOIN log_runs USING (agent_log_id)
    UNION ALL BY NAME
    SELECT 'heal' AS kind, heal_id AS key, state_of(item) AS state, healed_at AS moment,
        list_distinct([family]) AS families, run, branch, agent, model
    FROM raw_heals AS item WHERE report_id IS NULL
    UNION ALL BY NAME
    SELECT 'heal recipe' AS kind, md5(scenario_id) AS key, state_of(item) AS state FROM raw_heal_recipes AS item
    UNION ALL BY NAME
    SELECT 'score sheet' AS kind, sheet_id AS key, state, families, run, agent, model
    FROM sheets LEFT JOIN sheet_tags USING (sheet_id)
    UNION ALL BY NAME
    SELECT 'commit' AS kind, change_id AS key, state_of(item) AS state, committed_at AS moment,
        branch, agent, model
    FROM raw_commits AS item
    UNION ALL BY NAME
    SELECT 'review decision' AS kind, review_id AS key, state_of(item) AS state FROM raw_reviews AS item
)
SELECT kind, key, md5(concat(kind, key, state)) AS version, epoch_us(moment) AS moment,
    coalesce(families, []) AS families, run, branch, agent, model, coalesce(executions, 0)::BIGINT AS executions
FROM every_kind
