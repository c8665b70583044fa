-- One row for each change that makes a test less able to fail, or that a person should look at.
-- standing: An episode ended with it, and it has been neither undone since nor approved. Others are history.
-- hidden_failure: How the test was failing until this change; NULL if it was not.
-- retry: The retry that brought it in.
-- decision: approved or rejected; NULL if nobody has ruled on it.
-- review_reason: Why the reviewer decided so.
SELECT
    found.family, kind, verdict,
    stands AND decision IS DISTINCT FROM 'approved' AS standing,
    test, file, line, before, after, found.reason,
    gist AS hidden_failure, retry, started_at, branch, agent, model,
    decision, reviewer, reviewed_at, reviews.reason AS review_reason,
    finding_id, attempt_id, episode_id, baseline_attempt_id, undone_attempt_id, vanished_report_id
FROM derived_findings AS found
JOIN judged_attempts USING (attempt_id)
LEFT JOIN derived_messages ON message_id = hidden_message_id
LEFT JOIN reviews ON subject = 'finding' AND subject_id = finding_id AND holds
ORDER BY standing DESC, verdict DESC, found.family, position, file, line, kind, finding_id
