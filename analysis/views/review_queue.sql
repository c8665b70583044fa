-- One row for each standing finding that nobody has decided on, weakenings first. A false heal is itself a decision.
SELECT DISTINCT ON (finding_id)
    finding_id, family, kind, verdict, standing, test, file, line, before, after, reason, hidden_failure,
    retry, started_at, branch, agent, model, attempt_id, tests, explained_by, commit, position
FROM findings
WHERE attempt_id IS NOT NULL AND standing AND decision IS NULL AND kind <> 'false_heal'
ORDER BY verdict DESC, family, started_at, file, line, kind, finding_id
