-- One row, if there is a default branch: the one in the filters, else the one that the repository last named, else
-- the first of main, master and trunk to have run, else NULL for the runs that name no branch.
WITH stated AS (SELECT arg_max(default_branch, (started_at, report_id)) AS name FROM main.raw_reports)
SELECT branch
FROM (
    SELECT DISTINCT branch FROM main.derived_attempts
    WHERE has_filtered_tags(family, run, branch, agent, model) AND agent_log_id IS NULL
        AND NOT is_after_period(ordered_at)
), stated
WHERE branch IS NULL OR branch IN (getvariable('branch')::VARCHAR, name, 'main', 'master', 'trunk')
ORDER BY list_position([name, 'main', 'master', 'trunk'], coalesce(branch, '')) NULLS LAST
LIMIT 1
