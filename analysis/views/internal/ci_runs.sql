-- One row for each run of the period. Those in an agent's log are left out, since they ran in its sandbox.
-- is_red: A test failed in the end, there was an error outside the tests, or nothing could be run.
-- is_green: It is not red, and not partial throughout.
-- has_unknown_code: A test failed on code that cannot be compared with that of another run.
-- by_agent: An agent made it.
-- is_repair: An agent made it after a red attempt.
SELECT
    run_number, run_at, min(branch) AS branch, min(commit) AS commit,
    bool_or(status IN ('failed', 'no_artifact')) AS is_red,
    NOT is_red AND bool_or(status = 'green') AS is_green,
    bool_or(failed > 0 AND code IS NULL) AS has_unknown_code,
    bool_or(by_agent) AS by_agent, bool_or(is_repair) AS is_repair
FROM truegreen_internal.run_attempts
WHERE in_period AND agent_log_id IS NULL
GROUP BY run_number, run_at
