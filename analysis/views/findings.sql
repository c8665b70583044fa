-- One row for each change that makes a test less able to fail, or that a person should look at.
-- A finding that check recorded has a change_id, and no family, attempt or episode.
-- One from an agent's log has no attempt or episode if the log never runs the file.
-- retry: The retry that brought it in.
-- standing: An episode ended with it, and it has been neither undone since nor approved. Others are history.
-- One that check recorded stands if it blocks, until its branch is checked again from the same base.
-- change_id: The change that check recorded; NULL for the finding of an attempt.
-- proof: What running the tests showed: made_green, follows_product, hides_nothing or unproven; else NULL.
-- evidence: The proof in words, with the old test's failure or the cause of unproven.
-- commit: The commit of the attempt that brought it in, or of the change that check recorded; NULL if unknown.
-- position: The place of the attempt that brought it in among its family's, from 0; NULL if it has none.
-- is_proven: Whether it is a proven false green: its proof is made_green, and it blocks.
WITH together AS (
    SELECT
        found.family, kind, verdict, standing, test, file, line, before, after, reason,
        hidden_failure, retry, started_at, branch, agent, model,
        decision, reviewer, reviewed_at, review_reason,
        finding_id, attempt_id, episode_id, baseline_attempt_id, undone_attempt_id, vanished_report_id,
        found.tests, explained_by, false AS is_proven, position, agent_log_id, commit
    FROM truegreen_internal.period_findings AS found
    UNION ALL BY NAME
    SELECT
        found.family, kind, verdict, standing, test, file, line, before, after, reason, started_at,
        branch, agent, model, decision, reviewer, reviewed_at, review_reason, finding_id, found.tests,
        false AS is_proven, agent_log_id
    FROM truegreen_internal.judged_findings AS found
    JOIN raw_agent_logs ON agent_log_id = attempt_id
    WHERE has_filtered_tags(found.family, run, branch, agent, model) AND is_in_period(started_at)
    UNION ALL BY NAME
    SELECT
        kind, verdict, standing, test, file, line, before, after, reason, hidden_failure, started_at,
        branch, agent, model, decision, review_reason, finding_id, tests, explained_by, is_proven,
        proof, evidence, change_id, commit
    FROM truegreen_internal.recorded_findings
)
SELECT
    family, kind, verdict, standing, test, file, line, before, after, reason,
    hidden_failure, retry, started_at, branch, agent, model,
    decision, reviewer, reviewed_at, review_reason,
    finding_id, attempt_id, episode_id, baseline_attempt_id, undone_attempt_id, vanished_report_id,
    tests, explained_by, proof, evidence, is_proven, change_id, agent_log_id, commit, position
FROM together
ORDER BY standing DESC, is_proven DESC, verdict DESC, family, position, file, line, kind, finding_id, change_id
